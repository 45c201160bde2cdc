"""The groups and post-strata of a population estimate: which columns serve, age bands, and what becomes of blanks."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.core.errors import InputError
from linkreview.core.settings.design import Design, Side
from linkreview.engine.compare.comparators.quantities import date_numbers
from linkreview.engine.records.dates import date_column
from linkreview.engine.records.numbers import read_numbers
from linkreview.engine.suggest.headings import Role, read_heading
from linkreview.project.state import of_side
from linkreview.results.population.design import MOST_AREAS, required_census_day
from linkreview.results.run_results import Results, other
from linkreview.results.scope import who_counts
from linkreview.results.tallies import narrowed
from linkreview.results.variables import (
    UNCLASSIFIED,
    Grouping,
    Numbers,
    as_compared,
    columns_of,
    counterpart,
    fields_with,
    grouping,
    mean_the_same,
    numbers,
)

# With more blanks than this, a blank means something, such as "no occupation", and is a group of its own.
MOST_IMPUTED = 0.1
# A post-stratum needs a sample, so the survey must reach the groups of all but this share of the census.
MOST_UNREACHED = 0.1
_OLDEST = 130


def domain(results: Results, design: Design, side: Side, name: str) -> Grouping:
    """The groups of this column as the census has them, unsampled ones included, or else as the survey has them."""
    census = design.sides[0]
    if _is_date(results, side, name) and design.census_day:
        return age_bands(results, design, side, name) or grouping(results, side, name)
    groups = grouping(results, side, name, MOST_AREAS)
    if side != census and groups.others is not None and (theirs := counterpart(results, side, name)):
        return replace(grouping(results, census, theirs, MOST_AREAS), column=name)
    return groups


def age_bands(results: Results, design: Design, side: Side, name: str) -> Grouping | None:
    """None unless the census has this column, and it holds ages or dates of birth."""
    census, survey = design.sides
    names = {side: name, other(side): counterpart(results, side, name)}
    ages = [_ages(results, design, each, column) if (column := names[each]) else None for each in (census, survey)]
    starts = sorted({0, *design.age_bands})

    def banded(age: Numbers | None) -> Ints | None:
        if age is None:
            return None
        is_age = (age.values >= 0) & (age.values <= _OLDEST)
        return narrowed(np.where(is_age, np.searchsorted(starts, age.values, "right"), UNCLASSIFIED))[age.codes]

    named, others = map(banded, ages)
    if named is None:
        return None
    bands = (f"{start}–{end - 1}" if end > start + 1 else str(start) for start, end in pairwise(starts))
    groups = Grouping(census, "age", ("Unclassified", *bands, f"{starts[-1]} and over"), named, others, True)
    return groups if mean_the_same(results, groups) else replace(groups, others=None)


def _is_date(results: Results, side: Side, name: str) -> bool:
    kinds = (field.kind for field in fields_with(results.finished_run.settings, side, name))
    return read_heading(name).role != Role.AGE and ("date" in kinds or read_heading(name).role == Role.DATE)


def _ages(results: Results, design: Design, side: Side, name: str) -> Numbers | None:
    """In completed years. A date with no month or day is taken to be in the middle of its year or month."""
    if not _is_date(results, side, name):
        return numbers(results, side, name) if read_heading(name).role == Role.AGE else None
    census_day, births = required_census_day(design, name), _dates(results, side, name)
    year, month, day = births.values // 10_000, births.values // 100 % 100, births.values % 100
    to_come = 100 * np.where(month, month, 7) + np.where(day, day, 15) > 100 * census_day.month + census_day.day
    return Numbers(births.codes, np.where(year > 0, census_day.year - year - to_come, np.nan))


def _dates(results: Results, side: Side, name: str) -> Numbers:
    """As YYYYMMDD. A column that is part of a field is read as that is, with its placeholders and its centuries."""
    settings = results.finished_run.settings
    if field := next((field for field in fields_with(settings, side, name) if field.kind == "date"), None):
        texts, codes = as_compared(results, field)
        return Numbers(codes[side], read_numbers(texts))
    own, dates = date_column(results.records(side).compared, [name], of_side(settings, side).date_orders)
    return Numbers(own, date_numbers(dates).astype(float))


def declared_post_strata(results: Results, design: Design) -> list[Grouping]:
    columns = []
    for name in dict.fromkeys(design.post_strata):
        side = _side_with(results, design, name)
        groups = age_bands(results, design, side, name) or domain(results, design, side, name)
        if fault := _fault(results, design, groups):
            raise InputError(f"'{name}' cannot be a post-stratum: {fault}. Use it as a breakdown, or choose another.")
        columns.append(groups)
    return columns


def serving_post_strata(results: Results, design: Design, domains: Sequence[Grouping]) -> list[Grouping]:
    """Those of the breakdown that can be post-strata, with the one whose link rates differ most first."""
    survey = design.sides[1]
    counts, linked = who_counts(results, survey), results.holding(survey, results.accepted_pairs)
    columns = [_banded(results, design, groups) for groups in domains]

    def excess_chi_square(groups: Grouping) -> float:
        sizes, links = (groups.sizes(survey, kept)[UNCLASSIFIED + 1 :] for kept in (counts, counts & linked))
        sizes, links, rate = sizes[sizes > 0], links[sizes > 0], links.sum() / max(sizes.sum(), 1)
        return float(((links - rate * sizes) ** 2 / sizes).sum() - len(sizes) * rate * (1 - rate))

    usable = [groups for groups in columns if not _fault(results, design, groups)]
    return sorted(usable, key=excess_chi_square, reverse=True)


def _banded(results: Results, design: Design, groups: Grouping) -> Grouping:
    if groups.is_age_bands or read_heading(groups.column).role != Role.AGE:
        return groups
    return age_bands(results, design, _side_with(results, design, groups.column), groups.column) or groups


def _side_with(results: Results, design: Design, name: str) -> Side:
    return next((side for side in design.sides if name in results.records(side).table.columns), design.sides[0])


def _fault(results: Results, design: Design, groups: Grouping) -> str:
    census, survey = design.sides
    if groups.side != census or groups.others is None:
        return f"{results.name(other(groups.side))} has no column that says the same"
    if design.kind == "survey" and design.cluster in (groups.column, counterpart(results, census, groups.column)):
        return "it names the clusters, and one cluster cannot show its own variance"
    reached = groups.sizes(survey, who_counts(results, survey)) > 0
    reached[UNCLASSIFIED] = True
    if (unreached := 1 - reached[groups.named].mean()) > MOST_UNREACHED:
        return f"{results.name(survey)} has nobody in groups that hold {unreached:.0%} of {results.name(census)}"
    return ""


def imputed(results: Results, groups: Grouping) -> Grouping:
    """With each file's blanks dealt among the groups in proportion to their sizes, unless blanks are common."""
    sizes = groups.sizes(groups.side, who_counts(results, groups.side))
    if sizes[UNCLASSIFIED] > MOST_IMPUTED * sizes.sum():
        return groups

    def dealt(side: Side, group: Ints) -> Ints:
        blank, sizes = np.flatnonzero(group == UNCLASSIFIED), groups.sizes(side, who_counts(results, side))
        ends = np.cumsum(sizes) - sizes[UNCLASSIFIED]
        if not (len(blank) and ends[-1]):
            return group
        # The order of the fingerprints is as good as random, and does not change when the file is sorted.
        blank = blank[np.argsort(results.records(side).fingerprints[blank], kind="stable")]
        group = group.copy()
        group[blank] = np.searchsorted(ends, (np.arange(len(blank)) + 0.5) / len(blank) * ends[-1])
        return group

    others = None if groups.others is None else dealt(other(groups.side), groups.others)
    return replace(groups, named=dealt(groups.side, groups.named), others=others)


def age_and_sex(results: Results, design: Design, columns: Sequence[Grouping]) -> tuple[Grouping, Grouping] | None:
    """The age bands among these post-strata, if there are any, and the census's column of sex."""
    census, settings = design.sides[0], results.finished_run.settings
    compared = (name for field in settings.fields or () if field.kind == "sex" for name in columns_of(field, census))
    headed = (name for name in results.records(census).table.columns if read_heading(name).role == Role.SEX)
    age, name = next((each for each in columns if each.is_age_bands), None), next(chain(compared, headed), None)
    if age is None or name is None or len(results.records(census).compared[name].values) > 10:
        return None
    return age, grouping(results, census, name)
