"""A figure with its interval."""

from typing import NamedTuple


class Estimate(NamedTuple):
    """With its 95% interval. An end that cannot be estimated is NaN."""

    value: float
    low: float
    high: float
