"""What the estimates of population share under either design."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints
from linkreview.core.estimate import Estimate
from linkreview.core.settings.design import Side
from linkreview.results.variables import UNCLASSIFIED

Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Population:
    """Of everybody or of one group. A file's coverage is the share of the population that it holds."""

    size: Estimate
    coverage: dict[Side, Estimate | None]
    links: float


@dataclass(frozen=True)
class Breakdown:
    """The groups' sizes add up to the total's. `sum_before_reconciling` is what their separate estimates came to."""

    total: Population
    groups: tuple[Population, ...]
    sum_before_reconciling: float
    linkage_share_of_variance: float


@dataclass(frozen=True, eq=False)
class Listing:
    """One file: who `counts`, and each record's group, or None if the file does not record the group."""

    counts: Flags
    group: Ints | None = None
    side: Side = "a"

    def group_sizes(self, groups: int) -> Floats:
        assert self.group is not None
        return np.bincount(self.group[self.counts], minlength=groups).astype(float)

    def regrouped(self, sizes: Floats, rows: Ints, new_group: Ints) -> Floats:
        """The group sizes once these linked records have taken their partners' groups."""
        assert self.group is not None
        gained, lost = (np.bincount(group, minlength=len(sizes)) for group in (new_group, self.group[rows]))
        return sizes + gained - lost


def counted(links: Ints, a: Listing, b: Listing) -> tuple[Ints, Ints]:
    """The rows of the links whose records both count."""
    kept = a.counts[links[:, 0]] & b.counts[links[:, 1]]
    return links[kept, 0], links[kept, 1]


def between_draws(values: Floats) -> Floats:
    """The variance that linkage adds. Draws lie along the first axis."""
    return np.asarray(values.var(axis=0, ddof=min(1, len(values) - 1)))


def share_out(seen: Floats, missed: Floats, total: Floats) -> Floats:
    """Scale each group's missed people so that the groups add up to the total, in each draw (row).

    People who were missed have no blanks, and blank records link badly, so the unclassified get none of them.
    """
    missed, fallback = missed.copy(), seen.copy()
    if seen[:, UNCLASSIFIED + 1 :].any():
        missed[:, UNCLASSIFIED] = fallback[:, UNCLASSIFIED] = 0
    missed = np.where(missed.sum(axis=1, keepdims=True) > 0, missed, fallback)
    return missed * ((total - seen.sum(axis=1)) / missed.sum(axis=1))[:, None]


def rate(value: float, variance: float, records: float, quantile: float = Z) -> Estimate:
    """Wilson's interval at the sample size that gives this variance, or at `records` if the rate is 0 or 1."""
    size = value * (1 - value) / variance if variance > 1e-18 and 0 < value < 1 else records
    pull = quantile**2 / size
    centre = (value + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * max(value * (1 - value), 0) + pull**2 / 4) / (1 + pull)
    low, high = np.clip([centre - margin, centre + margin], [0, value], [value, 1])
    return Estimate(float(value), float(low), float(high))
