"""Figures laid out for reading. The window, the commands and the report all show the same sheets."""

import math
import textwrap
from dataclasses import dataclass

from linkreview.core.estimate import Estimate

NOT_KNOWN = "–"
# The headers of a plain list of figures.
FIGURES = ("Figure", "Value")


@dataclass(frozen=True)
class Sheet:
    """The first `labels` columns hold words and the rest hold figures. `notes` say what the figures assume."""

    title: str = ""
    headers: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()
    notes: tuple[str, ...] = ()
    labels: int = 1

    def as_text(self) -> str:
        lines = [self.headers, *self.rows] if self.rows else []
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        aligned = (
            "  ".join(
                cell.ljust(width) if place < self.labels else cell.rjust(width)
                for place, (cell, width) in enumerate(zip(line, widths, strict=True))
            ).rstrip()
            for line in lines
        )
        return "\n".join([self.title, *aligned, *(textwrap.fill(note, 110) for note in self.notes), ""])


def whole(value: float) -> str:
    return f"{value:z,.0f}" if math.isfinite(value) else NOT_KNOWN


def percent(value: float, decimals: int = 1) -> str:
    """Only the whole is 100%: anything less is given the decimals that show it."""
    if not math.isfinite(value):
        return NOT_KNOWN
    while value < 1 - 1e-9 and round(100 * value, decimals) == 100:
        decimals += 1
    return f"{value:z.{decimals}%}"


def figure(value: float) -> str:
    return whole(value) if not abs(value) < 10_000 else f"{value:z.4g}"


def to_precision(value: float, error: float) -> str:
    """With the decimals that show two figures of its standard error."""
    if not error > 1e-12:
        return figure(value)
    return f"{value:z,.{max(1 - math.floor(math.log10(error)), 0)}f}"


def span(low: str, high: str) -> str:
    if low in (NOT_KNOWN, high):
        return low
    return f"{low} or more" if high == NOT_KNOWN else f"{low} to {high}"


def count_cells(estimate: Estimate) -> tuple[str, str]:
    return whole(estimate.value), span(whole(estimate.low), whole(estimate.high))


def rate_cells(estimate: Estimate | None) -> tuple[str, str]:
    if estimate is None:
        return NOT_KNOWN, NOT_KNOWN
    decimals = 2 if estimate.high - estimate.low < 0.01 else 1
    value, low, high = (percent(each, decimals) for each in (estimate.value, estimate.low, estimate.high))
    return value, span(low, high)


def moment(time: str) -> str:
    """A stored time, which is in UTC, to the minute."""
    return f"{time[:10]} {time[11:16]} UTC"


@dataclass(frozen=True)
class IntervalChart:
    """Rates with their intervals, one row for each label. Each series has an estimate for some of the labels."""

    title: str
    labels: tuple[str, ...]
    series: dict[str, dict[str, Estimate]]
