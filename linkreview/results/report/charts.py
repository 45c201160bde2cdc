"""Charts as coordinates, for the report's template to draw as SVG."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Floats
from linkreview.results.sheets import IntervalChart

WIDTH, HEIGHT = 330, 190
LEFT, RIGHT, TOP, BOTTOM = 58, 316, 10, 152
_MOST_POINTS = 300
LABELS_RIGHT, _LONGEST_LABEL = 96, 20


@dataclass(frozen=True)
class Chart:
    """`lines` are SVG points by name, ticks are (place, label), and `mark` is where an upright line goes."""

    title: str
    x_label: str
    lines: dict[str, str]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    mark: float | None


def plain_number(value: float) -> str:
    return f"{value:z,.10g}"


def chart(
    title: str,
    x_label: str,
    x: Floats,
    lines: Mapping[str, Floats],
    mark: float | None = None,
    y_text: Callable[[float], str] = plain_number,
    whole_y: bool = False,
) -> Chart:
    """With `whole_y`, ticks on the upright axis fall on whole numbers."""
    shown = np.unique(np.linspace(0, len(x) - 1, _MOST_POINTS).astype(int))
    x_ticks = _ticks(np.append(x, x[0] if mark is None else mark), whole=False)
    y_ticks = _ticks(np.concatenate(list(lines.values())), whole_y)

    def across(values: Floats | float) -> Floats:
        return np.asarray(np.interp(values, x_ticks[[0, -1]], [LEFT, RIGHT])).round(1)

    def up(values: Floats) -> Floats:
        return np.interp(values, y_ticks[[0, -1]], [BOTTOM, TOP]).round(1)

    points = {
        name: " ".join(f"{left},{top}" for left, top in zip(across(x[shown]), up(y[shown]), strict=True))
        for name, y in lines.items()
    }
    return Chart(
        title,
        x_label,
        points,
        list(zip(across(x_ticks).tolist(), map(plain_number, x_ticks), strict=True)),
        list(zip(up(y_ticks).tolist(), map(y_text, y_ticks), strict=True)),
        None if mark is None else float(across(mark)),
    )


@dataclass(frozen=True)
class IntervalDrawing:
    """Each series has a (y, low, value, high) for each of its estimates. `zero` is where 0% lies across."""

    title: str
    bottom: float
    labels: list[tuple[float, str]]
    series: dict[str, list[tuple[float, ...]]]
    ticks: list[tuple[float, str]]
    zero: float


def interval_drawing(chart: IntervalChart) -> IntervalDrawing:
    percentages = [100 * end for own in chart.series.values() for estimate in own.values() for end in estimate]
    ticks, step = _ticks(np.array([0, *percentages]), whole=False), 8 + 6 * len(chart.series)

    def across(values: Floats) -> list[float]:
        return list(np.interp(values, ticks[[0, -1]], [LABELS_RIGHT + 6, RIGHT]).round(1).tolist())

    middle = {label: step * (place + 0.5) for place, label in enumerate(chart.labels)}
    series = {
        name: [
            (middle[label] + 6 * place - 3 * (len(chart.series) - 1), *across(100 * np.array([low, value, high])))
            for label, (value, low, high) in own.items()
        ]
        for place, (name, own) in enumerate(chart.series.items())
    }
    labels = [
        (y, label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}…") for label, y in middle.items()
    ]
    named = list(zip(across(ticks), (f"{plain_number(tick)}%" for tick in ticks), strict=True))
    return IntervalDrawing(chart.title, step * len(middle), labels, series, named, across(np.zeros(1))[0])


def _ticks(values: Floats, whole: bool) -> Floats:
    """Round numbers that enclose the values."""
    low, high = float(values.min()), float(values.max())
    rough = max((high - low) / 5 or 1, 1 if whole else 1e-9)
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    first = math.floor(low / step + 1e-9)
    return np.arange(first, max(math.ceil(high / step - 1e-9), first + 1) + 1) * float(step)
