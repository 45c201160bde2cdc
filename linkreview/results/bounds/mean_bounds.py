"""A mean over the links that the analyst asks for, from columns of the two files, and its bounds."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from linkreview.core.arrays import Floats
from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.design import Side
from linkreview.results.bounds.link_count import Bounds
from linkreview.results.bounds.mean_programme import coefficient_factors, mean_bounds
from linkreview.results.run_results import Results, other
from linkreview.results.sheets import FIGURES, Sheet, figure, percent
from linkreview.results.variables import one_of, required_numbers


@dataclass(frozen=True)
class Statistic:
    """A mean over linked pairs, of a function of `columns` of file `side` and `column_of_other` of the other file.

    product: of two numbers. cell: 1 where the two columns hold `values`. coefficient: of the first of `columns`, when
    the other file's column is regressed on them all.
    """

    kind: Literal["product", "cell", "coefficient"]
    side: Side
    columns: tuple[str, ...]
    column_of_other: str
    values: tuple[str, str] = ("", "")

    def __str__(self) -> str:
        first, *controls = self.columns
        first, second = f"{self.side.upper()}'s {first}", f"{other(self.side).upper()}'s {self.column_of_other}"
        if self.kind == "product":
            return f"Mean of {first} × {second}"
        if self.kind == "cell":
            return f"Share of links with {first} = {self.values[0]} and {second} = {self.values[1]}"
        return f"Slope of {second} on {first}" + (f", given {', '.join(controls)}" if controls else "")


@dataclass(frozen=True)
class MeanBounds:
    statistic: Statistic
    accepted: float
    low: float
    high: float
    widened: bool
    blanks: int

    def summary(self) -> dict[str, Any]:
        accepted = self.accepted if np.isfinite(self.accepted) else None
        return {"of": str(self.statistic), "accepted_links": accepted, "interval": [self.low, self.high]}

    def sheet(self) -> Sheet:
        shown = percent if self.statistic.kind == "cell" else figure
        rows = (
            ("Over the accepted links", shown(self.accepted)),
            ("Lowest possible", shown(self.low)),
            ("Highest possible", shown(self.high)),
        )
        notes = ["These are worst cases over every set of links in the confidence set, so they are wide."]
        if self.widened:
            notes.append("With sampling error they hold for the population, with at least 90% confidence.")
        if self.statistic.kind == "coefficient":
            notes.append("The slope is approximate: it takes the predictors' spread from their whole file.")
        if self.blanks:
            notes.append(f"{self.blanks:,} cells that are not numbers count as the mean of their column.")
        return Sheet(str(self.statistic), FIGURES, rows, tuple(notes))


def bound_mean(
    results: Results, bounds: Bounds, statistic: Statistic, progress: Progress, sampling_error: bool = False
) -> MeanBounds:
    side = statistic.side
    wanted = [*((side, name) for name in statistic.columns), (other(side), statistic.column_of_other)]
    if statistic.kind == "cell":
        cells = zip(wanted, statistic.values, strict=True)
        columns = [_indicator(results, *where, value) for where, value in cells]
    else:
        columns = [required_numbers(results, *where).at() for where in wanted]
    blanks = sum(int(np.isnan(column).sum()) for column in columns)
    *own, theirs = (np.where(np.isnan(column), np.nanmean(column), column) for column in columns)
    factors = coefficient_factors(np.column_stack(own), theirs) if statistic.kind == "coefficient" else (own[0], theirs)
    x, y = factors if side == "a" else factors[::-1]
    low, high = mean_bounds(bounds.close, bounds.safe, x, y, progress, sampling_error)
    links = results.accepted
    accepted = float((x[links.a] * y[links.b]).mean()) if len(links) else np.nan
    return MeanBounds(statistic, accepted, low + 0.0, high, sampling_error, blanks)


def _indicator(results: Results, side: Side, name: str, value: str) -> Floats:
    holds = one_of(results.records(side).table[name], [value])
    if not holds.any():
        raise InputError(f"No record of {results.name(side)} has '{value}' in '{name}'. Check the value.")
    return holds.astype(float)
