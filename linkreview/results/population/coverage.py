"""Coverage and population size under the declared design, following the review decisions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints
from linkreview.core.errors import InputError
from linkreview.core.estimate import Estimate
from linkreview.core.progress import Progress
from linkreview.core.settings.design import Design, Side
from linkreview.engine.records.numbers import read_numbers
from linkreview.engine.records.prepare import Records
from linkreview.project.state import SIDES
from linkreview.results.population.estimates import Breakdown, Listing, Population
from linkreview.results.population.survey import Sample, survey_estimate
from linkreview.results.population.two_lists import two_lists
from linkreview.results.run_results import Results, facing, other
from linkreview.results.sheets import Sheet, count_cells, percent, rate_cells, whole
from linkreview.results.variables import Grouping, check_groups, grouping, one_of
from linkreview.results.writers.table_formats import Columns

# Few draws are enough while linkage gives less than this share of the variance.
FEW_DRAWS, MANY_DRAWS, SMALL_SHARE = 40, 200, 0.15
ASSUMES = {
    "two_lists": "This assumes two complete lists of one population, made independently, in which everybody had the "
    "same chance of being listed and nobody is listed wrongly or twice. If those whom one list misses tend to be "
    "missed by the other, the estimate is too low.",
    "survey": "Coverage is the weighted share of the survey that is linked, and the population is the census count "
    "divided by it. This assumes that the survey was taken independently of the census, and that the census lists "
    "nobody wrongly or twice.",
}
_LINKAGE_ASSUMES = (
    "Intervals are 95%, for sampling and linkage together; the linkage part assumes that the model is right."
)


@dataclass(frozen=True, eq=False)
class Coverage:
    """`each_way` is the population with the pairs that await review all accepted, and all rejected."""

    design: Design
    names: dict[Side, str]
    counted: dict[Side, int]
    overall: Breakdown
    awaiting: int
    each_way: tuple[Population, Population]
    by_group: tuple[tuple[Grouping, Breakdown], ...]
    notes: tuple[str, ...]

    @property
    def covered(self) -> tuple[Side, ...]:
        """The files whose coverage is estimated."""
        return (other(self.design.survey),) if self.design.kind == "survey" else SIDES

    def summary(self) -> dict[str, Any]:
        accepted, rejected = (_number(each.size.value) for each in self.each_way)
        by = {
            groups.column: [{"group": label, **self._summary_of(part)} for label, part in _parts(groups, breakdown)]
            for groups, breakdown in self.by_group
        }
        return self._summary_of(self.overall.total) | {
            "design": self.design.kind,
            "awaiting_review": {"pairs": self.awaiting, "all_accepted": accepted, "all_rejected": rejected},
            "groups": by,
        }

    def sheets(self) -> list[Sheet]:
        rows = [("Estimate", *self._cells(self.overall.total))]
        for way, part in zip(("accepted", "rejected"), self.each_way if self.awaiting else (), strict=False):
            rows.append((f"If all pairs awaiting review are {way}", *self._cells(part)))
        sheets = [Sheet("Population and coverage", self._headers(""), tuple(rows), self.notes)]
        for groups, breakdown in self.by_group:
            rows = [(label, *self._cells(part)) for label, part in _parts(groups, breakdown)]
            rows.append(("Total", *self._cells(breakdown.total)))
            title = f"Population by {groups.column} of {self.names[groups.side]}"
            sheets.append(Sheet(title, self._headers(groups.column), tuple(rows), (self._method(groups, breakdown),)))
        return sheets

    def table(self) -> Columns:
        """The total and then every group, as numbers."""
        lines = [("", "Total", self.overall.total)]
        lines += [(groups.column, *part) for groups, breakdown in self.by_group for part in _parts(groups, breakdown)]
        estimates = {"population": [part.size for *_, part in lines]}
        for side in self.covered:
            unknown = Estimate(math.nan, math.nan, math.nan)
            estimates[f"coverage_{side}"] = [part.coverage.get(side) or unknown for *_, part in lines]
        table: dict[str, Any] = {"column": [line[0] for line in lines], "group": [line[1] for line in lines]}
        for name, values in estimates.items():
            for end, suffix in ("value", ""), ("low", "_low"), ("high", "_high"):
                table[name + suffix] = np.array([_number(getattr(each, end)) for each in values], float)
        return table

    def _headers(self, first: str) -> tuple[str, ...]:
        coverages = [each for side in self.covered for each in (f"Coverage of {self.names[side]}", "Interval")]
        return first, "Population", "Interval", *coverages

    def _cells(self, part: Population) -> tuple[str, ...]:
        return *count_cells(part.size), *(cell for side in self.covered for cell in rate_cells(part.coverage.get(side)))

    def _summary_of(self, part: Population) -> dict[str, Any]:
        coverages = {f"coverage_{side}": _interval(part.coverage.get(side)) for side in self.covered}
        return (_interval(part.size) or {}) | coverages

    def _method(self, groups: Grouping, breakdown: Breakdown) -> str:
        named, unnamed = self.names[groups.side], self.names[other(groups.side)]
        if groups.others is None:
            return (
                f"{unnamed} has no column that says the same, so the total is shared out as the records of {named} "
                f"are. That assumes that {named} covers every group equally well."
            )
        return (
            f"A linked pair takes its group from {named}, and blanks are unclassified. Estimated apart, the groups "
            f"come to {whole(breakdown.sum_before_reconciling)}; the people missed are scaled to fit the total."
        )


def _parts(groups: Grouping, breakdown: Breakdown) -> list[tuple[str, Population]]:
    """The groups that hold anybody, with the unclassified last."""
    parts = list(zip(groups.labels, breakdown.groups, strict=False))
    return [(label, part) for label, part in parts[1:] + parts[:1] if part.size.value > 0]


def _number(value: float) -> float | None:
    return round(value, 6) if math.isfinite(value) else None


def _interval(estimate: Estimate | None) -> dict[str, Any] | None:
    if estimate is None:
        return None
    return {"estimate": _number(estimate.value), "interval": [_number(estimate.low), _number(estimate.high)]}


def check_design(design: Design, a: Records, b: Records) -> None:
    """Refuse a design that does not fit the files, before any long work."""
    records = {"a": a, "b": b}
    counts = {side: in_scope(design, side, records[side]) for side in SIDES}
    for name in design.group_by:
        check_groups(records[design.group_file], name)
    if design.kind == "survey":
        _sample(design, records[design.survey], counts[design.survey])


def in_scope(design: Design | None, side: Side, records: Records) -> Flags:
    flags = np.ones(len(records), bool)
    for rule in design.who_counts if design else ():
        if rule.file == side:
            flags &= one_of(records.table[rule.column], rule.values)
    if not flags.any():
        raise InputError(f"Nobody in {records.table.name} counts under the design. Check the values that count.")
    return flags


def who_counts(results: Results, side: Side) -> Flags:
    """Those in scope under the design, unless a reviewer found them out of scope or duplicates."""
    by_design = in_scope(results.finished_run.settings.design, side, results.records(side))
    return by_design & ~results.coded(side, "out_of_scope", "duplicate")


def estimate_coverage(results: Results, progress: Progress, groupings: Sequence[Grouping] | None = None) -> Coverage:
    """By the design's own groups, unless others are given."""
    design = results.finished_run.settings.design
    if design is None:
        raise InputError("No design has been declared. Say whether the files are two full lists or one is a survey.")
    if groupings is None:
        groupings = [grouping(results, design.group_file, name) for name in design.group_by]
    counts = {side: who_counts(results, side) for side in SIDES}
    for side in SIDES:
        if not counts[side].any():
            raise InputError(f"Nobody in {results.name(side)} is in scope, so there is nothing to estimate.")
    survey = design.survey
    sample = _sample(design, results.records(survey), counts[survey]) if design.kind == "survey" else None

    def estimate(draws: Sequence[Ints], groups: Grouping | None = None) -> Breakdown:
        progress.report("Estimating the population")
        first = other(survey) if sample else groups.side if groups else "a"
        one, another = (
            Listing(counts[side], groups.of(side) if groups else None, side) for side in (first, other(first))
        )
        size, faced = len(groups.labels) if groups else 0, (facing(links, first) for links in draws)
        if sample:
            return survey_estimate(one, another, sample, faced, size, groups is not None and groups.side == first)
        return two_lists(one, another, faced, size)

    for count in FEW_DRAWS, MANY_DRAWS:
        draws = results.draw(min(count, results.most_draws), progress)
        overall = estimate(draws)
        if overall.linkage_share_of_variance < SMALL_SHARE:
            break
    each_way = estimate([_with_awaiting_accepted(results)]).total, estimate([results.accepted_pairs]).total
    names = {side: results.name(side) for side in SIDES}
    counted = {side: int(counts[side].sum()) for side in SIDES}
    notes = [ASSUMES[design.kind], _LINKAGE_ASSUMES]
    notes[1] += f" Linkage gives {percent(overall.linkage_share_of_variance, 0)} of the variance."
    if any(not each.all() for each in counts.values()):
        notes.append(" and ".join(f"{counted[side]:,} records of {names[side]}" for side in SIDES) + " count.")
    if overall.total.links < 10:
        notes.insert(0, "With fewer than 10 links these figures mean very little.")
    if sample and not design.cluster:
        notes.append("No cluster column is named. If areas or households were sampled, the intervals are too narrow.")
    if sample and sample.strata_merged:
        notes.append(f"Strata with only one cluster ({sample.strata_merged:,}) were merged to estimate the variance.")
    by_group = tuple((groups, estimate(draws, groups)) for groups in groupings)
    awaiting = len(results.accepted.awaiting)
    return Coverage(design, names, counted, overall, awaiting, each_way, by_group, tuple(notes))


def _with_awaiting_accepted(results: Results) -> Ints:
    """The accepted links, and as many of the pairs awaiting review as can be links at once."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_bipartite_matching

    linked_a, linked_b = (results.holding(side, results.accepted_pairs) for side in SIDES)
    a, b = results.accepted.awaiting.T
    free = ~linked_a[a] & ~linked_b[b]
    graph = csr_array((np.ones(free.sum()), (a[free], b[free])), shape=(len(linked_a), len(linked_b)))
    partner = maximum_bipartite_matching(graph, perm_type="column")
    rows = np.flatnonzero(partner >= 0)
    return np.concatenate([results.accepted_pairs, np.column_stack([rows, partner[rows]])])


def _sample(design: Design, survey: Records, counts: Flags) -> Sample:
    def refuse(name: str, faulty: Flags, fault: str) -> None:
        if len(rows := survey.source_rows[faulty & counts]):
            raise InputError(
                f"{survey.table.name}, column '{name}': {fault} in row {rows[0] + 1:,} (counting from the first "
                f"record; {len(rows):,} in all). Fill it in, or leave those records out of who counts."
            )

    def labels(name: str) -> Ints:
        refuse(name, one_of(survey.table[name], [""]), "the design needs a value, but there is none")
        return survey.table[name].codes

    weight: Floats = np.ones(len(survey))
    if design.weight:
        column = survey.table[design.weight]
        weight = read_numbers(column.values)[column.codes]
        refuse(design.weight, ~(np.isfinite(weight) & (weight > 0)), "the weight is not a number above 0")
    stratum = labels(design.stratum) if design.stratum else np.zeros(len(survey), np.int32)
    cluster = labels(design.cluster) if design.cluster else np.arange(len(survey))
    return Sample.of(np.where(counts, weight, 0), stratum, cluster)
