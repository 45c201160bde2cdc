"""A coverage estimate as sheets and charts to read."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from linkreview.core.estimate import Estimate
from linkreview.results.population.coverage import Breakdown, Coverage
from linkreview.results.population.domains import Figures
from linkreview.results.population.dual_system import CORRECT, SIZE
from linkreview.results.population.method import breakdown_method
from linkreview.results.population.numbers import coverage_by_file, sex_and_age_groups
from linkreview.results.sheets import IntervalChart, Sheet, count_cells, percent, rate_cells, whole

MOST_CHARTED = 24
_INTERVAL = "95% interval"


def overall_sheet(coverage: Coverage) -> Sheet:
    total = coverage.total
    rows = [
        ("Census count", whole(total.census_count), ""),
        ("Population", *count_cells(total.population)),
        ("Net undercount", *count_cells(total.net_undercount)),
        ("Net undercount rate", *rate_cells(total.net_undercount_rate)),
        ("Omissions", *count_cells(total.omissions)),
    ]
    if homes := coverage.households:
        rows.append(("… in households that were missed whole", *count_cells(homes.in_missed_households)))
        rows.append(("… in households that were counted", *count_cells(homes.in_counted_households)))
    rows.append(("Erroneous enumerations", *count_cells(total.erroneous)))
    for side, rate in coverage_by_file(coverage, total).items():
        rows.append((f"Coverage of {coverage.names[side]}", *rate_cells(rate)))
    if homes:
        rows.append(("Household match rate" + ", weighted" * coverage.system.is_sample, *rate_cells(homes.match_rate)))
    return Sheet("The whole population", ("Figure", "Estimate", _INTERVAL), tuple(rows))


def alternatives_sheet(coverage: Coverage) -> Sheet | None:
    ways = {f"Movers follow procedure {way}": figures for way, figures in coverage.procedures.items()}
    if coverage.awaiting:
        for way, figures in zip(("accepted", "rejected"), coverage.each_way, strict=True):
            ways[f"All {coverage.awaiting:,} pairs awaiting review are {way}"] = figures
    rows = tuple((way, *count_cells(figures.population)) for way, figures in ways.items())
    notes = ("The rows for pairs awaiting review count no hidden link.",) * bool(coverage.awaiting)
    return Sheet("The population if, instead…", ("", "Population", _INTERVAL), rows, notes) if rows else None


def post_strata_sheet(coverage: Coverage) -> Sheet:
    cells, system = coverage.cells, coverage.system
    surveyed = np.bincount(system.survey_cell[system.survey.counts], minlength=system.cells)
    correct, factor = cells.value[[CORRECT, SIZE]] / np.where(cells.count > 0, cells.count, np.nan)
    lines = zip(coverage.strata.labels, cells.count, surveyed, correct, cells.match_rate, factor, strict=True)
    rows = tuple(
        (label, whole(count), whole(sample), percent(right), percent(rate), f"{own:.4f}" if math.isfinite(own) else "–")
        for label, count, sample, right, rate, own in lines
    )
    second = "Surveyed" if system.is_sample else "Second list"
    return Sheet("Post-strata", ("Post-stratum", "Census count", second, "Correct", "Match rate", "Factor"), rows)


def _by(title: str, column: str, groups: dict[str, Figures], cells: dict[str, Callable[[Figures], Any]]) -> Sheet:
    """`cells` gives, under each header, a count or else a figure and its interval."""
    first = next(iter(groups.values()))
    headers = [each for name, cell in cells.items() for each in (name, _INTERVAL)[: len(cell(first))]]
    rows = tuple((label, *(text for cell in cells.values() for text in cell(own))) for label, own in groups.items())
    return Sheet(title, (column, *headers), rows)


_POPULATION: dict[str, Callable[[Figures], Any]] = {
    "Census count": lambda own: (whole(own.census_count),),
    "Population": lambda own: count_cells(own.population),
    "Net undercount": lambda own: rate_cells(own.net_undercount_rate),
}
_COMPONENTS: dict[str, Callable[[Figures], Any]] = {
    "Omissions": lambda own: count_cells(own.omissions),
    "Erroneous": lambda own: count_cells(own.erroneous),
}


def breakdown_sheets(coverage: Coverage, breakdown: Breakdown) -> list[Sheet]:
    """With only the figures that the files support."""
    (census, _), name = coverage.design.sides, breakdown.column
    groups = {**breakdown.groups, "Total" + " " * ("Total" in breakdown.groups): coverage.total}
    covered = {f"Coverage of {coverage.names[census]}": lambda own: rate_cells(own.coverage[0])}
    if census in breakdown.sides:
        sheets = [
            _by(f"Population by {name}", name, groups, _POPULATION),
            _by(f"Omissions and erroneous enumerations by {name}", name, groups, _COMPONENTS),
        ]
    elif coverage.system.is_sample:
        sheets = [_by(f"Coverage by {name}", name, groups, covered)]
    else:
        sheets = [_by(f"Population by {name}", name, groups, {"Population": _POPULATION["Population"], **covered})]
    return [replace(sheets[0], notes=(breakdown_method(coverage, breakdown),)), *sheets[1:]]


def group_sheets(coverage: Coverage) -> list[Sheet]:
    sheets = [sheet for breakdown in coverage.breakdowns for sheet in breakdown_sheets(coverage, breakdown)]
    if groups := sex_and_age_groups(coverage):
        sheets.insert(0, _by("Population by sex and age", "Sex and age", groups, _POPULATION))
    return sheets


def charts(coverage: Coverage) -> list[IntervalChart]:
    """Of the net undercount rate. Of many groups, only the most undercounted are drawn."""

    def rates(groups: dict[str, Figures]) -> dict[str, Estimate]:
        known = ((label, own.net_undercount_rate) for label, own in groups.items())
        return {label: rate for label, rate in known if np.isfinite(rate).all()}

    made = []
    by_sex = {sex: own for sex, ages in coverage.by_age_and_sex.items() if (own := rates(ages))}
    if by_sex:
        ages = dict.fromkeys(age for own in sorted(by_sex.values(), key=len, reverse=True) for age in own)
        made.append(IntervalChart("Net undercount by age and sex", tuple(ages), by_sex))
    for breakdown in coverage.breakdowns:
        own, title = rates(breakdown.groups), f"Net undercount by {breakdown.column}"
        if len(own) > MOST_CHARTED:
            title += f": the highest {MOST_CHARTED // 2} of {len(own):,}"
            own = dict(sorted(own.items(), key=lambda entry: -entry[1].value)[: MOST_CHARTED // 2])
        if own:
            made.append(IntervalChart(title, tuple(own), {"": own}))
    return made
