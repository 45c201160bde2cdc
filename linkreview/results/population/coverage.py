"""The coverage estimate of a linkage under its declared design, following the review decisions and the audit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import product

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.design import SIDES, Design, Procedure, Side
from linkreview.duplicates.probable_pairs import can_tell_duplicates
from linkreview.results.audit_correction import Correction, corrected_matches
from linkreview.results.matches import Matches
from linkreview.results.population import classification
from linkreview.results.population.collapse import PostStrata
from linkreview.results.population.design import check_design, design_question
from linkreview.results.population.domains import Domains, Figures, estimate_domains, everybody
from linkreview.results.population.dual_system import (
    IN_MOVER,
    OUT_MOVER,
    CellEstimates,
    DualSystem,
    estimate_cells,
)
from linkreview.results.population.households import HouseholdCoverage, household_coverage
from linkreview.results.population.samples import dual_system
from linkreview.results.run_results import Results
from linkreview.results.tallies import narrowed
from linkreview.results.variables import UNCLASSIFIED, Grouping

MOST_TABLE_CELLS = 10_000_000
FEWEST_LINKS = 10
_NO_DUPLICATES = (
    "The compared columns cannot tell duplicates from namesakes, so only those that reviewers have found are counted."
)


@dataclass(frozen=True, eq=False)
class Breakdown:
    """The groups of one column that hold anybody. `blanks` were imputed. `sides` are the files that record it."""

    column: str
    groups: dict[str, Figures]
    sides: tuple[Side, ...]
    blanks: int
    is_post_stratum: bool


@dataclass(frozen=True, eq=False)
class Coverage:
    """`each_way` has the pairs that await review all accepted, and all rejected. `procedures` are the other ways in
    which these movers could be counted. `by_age_and_sex` has a breakdown by age for each sex.
    """

    design: Design
    names: dict[Side, str]
    total: Figures
    breakdowns: tuple[Breakdown, ...]
    by_age_and_sex: dict[str, dict[str, Figures]]
    households: HouseholdCoverage | None
    awaiting: int
    each_way: tuple[Figures, Figures]
    procedures: dict[Procedure, Figures]
    cautions: tuple[str, ...]
    system: DualSystem
    strata: PostStrata
    cells: CellEstimates
    links: Correction


def _classify(results: Results, design: Design) -> tuple[list[Grouping], list[Grouping]]:
    """The design's breakdowns and the columns of its post-strata. This refuses any that the files cannot support."""
    check_design(design, results.records("a"), results.records("b"))
    domains = [
        classification.domain(results, design, design.group_file, name) for name in dict.fromkeys(design.group_by)
    ]
    if design.post_strata:
        columns = classification.declared_post_strata(results, design)
        return domains or columns, columns
    return domains, classification.serving_post_strata(results, design, domains)


def estimate_coverage(results: Results, progress: Progress, shown: Sequence[Grouping] | None = None) -> Coverage:
    """`shown` replaces the design's breakdowns, but not its post-strata."""
    if (design := results.finished_run.settings.design) is None:
        raise InputError("No design has been declared. Say whether the files are two full lists or one is a survey.")
    domains, columns = _classify(results, design)
    imputed = cache(partial(classification.imputed, results))
    system, strata = dual_system(results, design, list(map(imputed, columns)), progress)
    progress.report("Estimating the population")
    survey = design.sides[1]
    links = corrected_matches(results, survey)
    procedure, *others = _procedures(design, system)
    cells = estimate_cells(system, links.matches, procedure, links.modelled)
    total = everybody(system, cells)

    def instead(matches: Matches, way: Procedure = procedure) -> Figures:
        progress.check()
        return everybody(system, estimate_cells(system, matches, way, links.modelled if way != procedure else None))

    def breakdown(groups: Grouping) -> Breakdown:
        progress.check()
        complete = imputed(groups)
        moved = (system.census if groups.side != survey else system.survey).counts & (complete.named != groups.named)
        figures = _by_group(design, system, cells, complete, complete.sizes(groups.side, moved))
        sides = tuple(side for side in design.sides if groups.of(side) is not None)
        is_post_stratum = any(
            (groups.column, groups.is_age_bands) == (each.column, each.is_age_bands) for each in columns
        )
        return Breakdown(groups.column, figures, sides, int(moved.sum()), is_post_stratum)

    accepted, rejected = (Matches.certain(survey, each) for each in (_with_awaiting(results), results.accepted_pairs))
    households = household_coverage(system, cells, total.omissions)
    age_and_sex = classification.age_and_sex(results, design, columns)
    return Coverage(
        design,
        {side: results.name(side) for side in SIDES},
        total,
        tuple(map(breakdown, domains if shown is None else shown)),
        _by_age_and_sex(design, system, cells, *map(imputed, age_and_sex)) if age_and_sex else {},
        households,
        len(results.accepted.awaiting),
        (instead(accepted), instead(rejected)),
        {way: instead(links.matches, way) for way in others},
        _cautions(results, design, links),
        system,
        strata,
        cells,
        links,
    )


def _procedures(design: Design, system: DualSystem) -> list[Procedure]:
    """The declared one, and then the others that these movers allow."""
    came, left = ((system.mover[system.survey.counts] == kind).any() for kind in (IN_MOVER, OUT_MOVER))
    if not system.is_sample:
        return ["B"]
    if design.procedure == "C" and not (came and left):
        raise InputError(
            "Procedure C needs both in-movers and out-movers among those who count. Name the column of residence "
            "status and the values that mark each, or choose another procedure."
        )
    allowed: dict[Procedure, bool] = {"A": came or left, "B": came or left, "C": came and left}
    return [design.procedure, *(way for way in allowed if allowed[way] and way != design.procedure)]


def _by_group(
    design: Design, system: DualSystem, cells: CellEstimates, groups: Grouping, imputed: Ints | int = 0
) -> dict[str, Figures]:
    """Only the groups that hold anybody, with the unclassified last."""
    size = len(groups.labels)
    if size * system.cells > MOST_TABLE_CELLS:
        raise InputError(
            f"'{groups.column}' has {size:,} groups and there are {system.cells:,} post-strata, which is too many "
            "of both at once. Choose a coarser column, or fewer post-strata."
        )
    in_census, in_survey = map(groups.of, design.sides)
    figures = estimate_domains(system, cells, Domains(in_census, in_survey, size, imputed * 1.0))
    named = system.census if groups.side == design.sides[0] else system.survey
    held = groups.sizes(groups.side, named.counts) > 0
    order = [*range(UNCLASSIFIED + 1, size), UNCLASSIFIED]
    return {groups.labels[each]: figures[each] for each in order if held[each] or figures[each].population.value >= 0.5}


def _by_age_and_sex(
    design: Design, system: DualSystem, cells: CellEstimates, age: Grouping, sex: Grouping
) -> dict[str, dict[str, Figures]]:
    pairs = list(product(sex.labels, age.labels))
    both = narrowed(np.arange(len(pairs))).reshape(len(sex.labels), -1)
    others = None if age.others is None or sex.others is None else both[sex.others, age.others]
    crossed = replace(age, labels=tuple(map(str, range(len(pairs)))), named=both[sex.named, age.named], others=others)
    table: dict[str, dict[str, Figures]] = {}
    for place, figures in _by_group(design, system, cells, crossed).items():
        its_sex, its_age = pairs[int(place)]
        table.setdefault(its_sex, {})[its_age] = figures
    return table


def _cautions(results: Results, design: Design, links: Correction) -> tuple[str, ...]:
    """What should be read before any figure."""
    few = links.matches.amount.sum() < FEWEST_LINKS
    cautions = (
        f"With fewer than {FEWEST_LINKS} links these figures mean very little." * bool(few),
        "" if links.is_audited else results.link_count.caveat,
        design_question(design, results.records("a"), results.records("b")),
        "" if can_tell_duplicates(results.finished_run.settings) else _NO_DUPLICATES,
        *links.contradictions,
    )
    return tuple(filter(None, cautions))


def _with_awaiting(results: Results) -> Ints:
    """The accepted links, and as many of the pairs awaiting review as can be links at once."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_bipartite_matching

    linked_a, linked_b = (results.holding(side, results.accepted_pairs) for side in SIDES)
    a, b = results.accepted.awaiting.T
    free = ~linked_a[a] & ~linked_b[b]
    (rows_a, a), (rows_b, b) = (np.unique(each[free], return_inverse=True) for each in (a, b))
    graph = csr_array((np.ones(len(a)), (a, b)), shape=(len(rows_a), len(rows_b)))
    partner = maximum_bipartite_matching(graph, perm_type="column")
    more = np.column_stack([rows_a[partner >= 0], rows_b[partner[partner >= 0]]])
    return np.concatenate([results.accepted_pairs, more])
