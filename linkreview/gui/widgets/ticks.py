"""Axis ticks in the form that pyqtgraph takes, written as an analyst would write the numbers."""

import math

import numpy as np

from linkreview.core.arrays import Floats

Ticks = list[list[tuple[float, str]]]

_POWERS = ("1", "10", "100", "1k", "10k", "100k", "1M", "10M", "100M")


def round_ticks(low: float, high: float, most: int, unit: str = "") -> Ticks:
    """No more than about `most` round numbers."""
    least_step = max(high - low, 1e-6) / most
    magnitude = 10.0 ** math.floor(math.log10(least_step))
    step = next(magnitude * factor for factor in (1, 2, 5, 10) if magnitude * factor >= least_step)
    values = (step * count for count in range(math.ceil(low / step), math.floor(high / step) + 1))
    return [[(value, f"{value:,.10g}{unit}") for value in values], []]


def power_ticks(highest: float, most: int) -> Ticks:
    """For an axis that holds log10 of a count."""
    powers = _thinned(range(int(highest) + 1), most)
    return [[(power, _POWERS[power] if power < len(_POWERS) else f"1e{power}") for power in powers], []]


def nines(share: Floats, most: float) -> Floats:
    """99% is 2 and 99.99% is 4, so that shares close to 1 can be told apart."""
    return -np.log10(np.maximum(1 - share, 10**-most))


def nines_ticks(low: float, high: float, most: int) -> Ticks:
    counts = _thinned(range(math.floor(low), math.ceil(high) + 1), most)
    return [[(count, f"{1 - 10.0**-count:.{max(count - 2, 0)}%}") for count in counts], []]


def percent(share: float) -> str:
    """With as many decimals as it takes to show how far it is from 100%."""
    return "100%" if share >= 1 else f"{share:.{min(max(math.ceil(-math.log10(1 - share)) - 1, 1), 7)}%}"


def _thinned(values: range, most: int) -> range:
    return values[:: max(math.ceil(len(values) / most), 1)]
