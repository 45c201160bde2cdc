"""A figure with its interval."""

from typing import NamedTuple

# The normal quantile of a 95% interval.
Z = 1.959963984540054


class Estimate(NamedTuple):
    """With its 95% interval. An end that cannot be estimated is NaN."""

    value: float
    low: float
    high: float
