"""A coverage estimate as numbers: a table to export, and the summary's keys."""

import math
from typing import Any

import numpy as np

from linkreview.core.estimate import Estimate
from linkreview.core.settings.design import Side
from linkreview.results.population.coverage import Coverage
from linkreview.results.population.domains import Figures
from linkreview.results.writers.cells import Columns


def coverage_by_file(coverage: Coverage, figures: Figures) -> dict[Side, Estimate]:
    """By the letter of each file whose coverage is estimated."""
    sides = coverage.design.sides[: 1 if coverage.system.is_sample else 2]
    return dict(zip(sides, figures.coverage, strict=False))


def sex_and_age_groups(coverage: Coverage) -> dict[str, Figures]:
    return {f"{sex}, {age}": own for sex, ages in coverage.by_age_and_sex.items() for age, own in ages.items()}


def _estimates(coverage: Coverage, figures: Figures) -> dict[str, Estimate]:
    """Under the names that the table and the summary give them."""
    return {
        "population": figures.population,
        **{f"coverage_{side}": rate for side, rate in coverage_by_file(coverage, figures).items()},
        "net_undercount": figures.net_undercount,
        "net_undercount_rate": figures.net_undercount_rate,
        "omissions": figures.omissions,
        "erroneous_enumerations": figures.erroneous,
    }


def coverage_table(coverage: Coverage) -> Columns:
    """The total and then every group, as numbers."""
    lines = [("", "Total", coverage.total)]
    lines += [(each.column, *group) for each in coverage.breakdowns for group in each.groups.items()]
    lines += [("sex and age", *group) for group in sex_and_age_groups(coverage).items()]
    columns, labels, figures = zip(*lines, strict=True)
    estimates = [_estimates(coverage, own) for own in figures]
    numbers = {
        name + suffix: [own[name][end] for own in estimates]
        for name in estimates[0]
        for end, suffix in enumerate(("", "_low", "_high"))
    }
    numbers["census_count"] = [own.census_count for own in figures]
    numbers["population_standard_error"] = [own.standard_error for own in figures]
    return {"column": columns, "group": labels} | {name: np.round(own, 6) for name, own in numbers.items()}


def coverage_summary(coverage: Coverage) -> dict[str, Any]:
    def of(figures: Figures) -> dict[str, Any]:
        estimates = {name: _interval(each) for name, each in _estimates(coverage, figures).items()}
        population = estimates.pop("population") or {"estimate": None, "interval": [None, None]}
        counts = {"standard_error": _number(figures.standard_error), "census_count": _number(figures.census_count)}
        return population | counts | estimates

    accepted, rejected = (_number(each.population.value) for each in coverage.each_way)
    homes, by_sex = coverage.households, coverage.by_age_and_sex
    return of(coverage.total) | {
        "design": coverage.design.kind,
        "awaiting_review": {"pairs": coverage.awaiting, "all_accepted": accepted, "all_rejected": rejected},
        "groups": {
            each.column: [{"group": label, **of(own)} for label, own in each.groups.items()]
            for each in coverage.breakdowns
        },
        "age_and_sex": [{"sex": sex, "age": age, **of(own)} for sex in by_sex for age, own in by_sex[sex].items()],
        "households": homes and {name: _interval(each) for name, each in homes._asdict().items()},
        "other_procedures": {way: _interval(each.population) for way, each in coverage.procedures.items()},
        "post_strata": {"columns": list(coverage.strata.columns), "cells": len(coverage.strata.labels)},
        "corrected_by_audit": coverage.links.is_audited,
        "warnings": list(coverage.cautions),
    }


def _number(value: float) -> float | None:
    return round(value, 6) if math.isfinite(value) else None


def _interval(estimate: Estimate) -> dict[str, Any] | None:
    value, *ends = map(_number, estimate)
    return None if value is None else {"estimate": value, "interval": ends}
