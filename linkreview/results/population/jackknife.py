"""The stratified delete-one-cluster jackknife, which deletes groups of clusters where they are very many."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints

MOST_UNITS = 1000


@dataclass(frozen=True, eq=False)
class Jackknife:
    """A unit is what one replicate leaves out. `unit` has an entry for each record, and `stratum` for each unit."""

    unit: Ints
    stratum: Ints
    clusters: int
    strata_merged: int

    @classmethod
    def of(cls, stratum: Ints, cluster: Ints, most_units: int = MOST_UNITS) -> "Jackknife":
        """From a value for each record. Clusters are numbered within strata, and strata of one cluster are merged."""
        span = int(cluster.max()) + 1
        keys, cluster = np.unique(stratum.astype(np.int64) * span + cluster, return_inverse=True)
        stratum = keys // span
        sizes = np.bincount(stratum)
        alone = np.flatnonzero(sizes[stratum] == 1)
        if len(alone) == 1 and len(stratum) > 1:
            stratum[alone] = np.where(sizes > 1, sizes, len(stratum)).argmin()
        elif len(alone):
            stratum[alone] = stratum[alone[0]]
        merged = len(alone) * (np.count_nonzero(sizes) > 1)
        _, stratum, sizes = np.unique(stratum, return_inverse=True, return_counts=True)

        # Each stratum's clusters are dealt in turn to its share of the units.
        units = np.minimum(sizes, np.maximum(most_units * sizes // len(stratum), 2))
        rank = np.argsort(np.argsort(stratum, kind="stable")) - (np.cumsum(sizes) - sizes)[stratum]
        unit = (np.cumsum(units) - units)[stratum] + rank % units[stratum]
        return cls(unit[cluster], np.repeat(np.arange(len(units)), units), len(stratum), int(merged))

    def __len__(self) -> int:
        return len(self.stratum)

    def replicates(self, total: Floats, by_unit: Floats) -> Floats:
        """The total as each replicate estimates it. `by_unit` is (units, ...) and `total` is (...)."""
        size = np.bincount(self.stratum)[self.stratum].reshape(-1, *[1] * total.ndim)
        in_stratum = np.add.reduceat(by_unit, np.unique(self.stratum, return_index=True)[1])[self.stratum]
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(total + (in_stratum - size * by_unit) / (size - 1))

    def deviations(self, estimate: Floats, replicated: Floats) -> Floats:
        """(units, ...), scaled so that their squares add up to the variance."""
        size = np.bincount(self.stratum)[self.stratum].reshape(-1, *[1] * estimate.ndim)
        with np.errstate(invalid="ignore"):
            return np.asarray((replicated - estimate) * np.sqrt((size - 1) / size))

    def quantiles(self, holds: Flags) -> Floats:
        """Student's t for a 95% interval of each domain, from the units that hold it: (units, domains)."""
        from scipy.special import stdtrit

        strata = np.logical_or.reduceat(holds, np.unique(self.stratum, return_index=True)[1]).sum(axis=0)
        units = holds.sum(axis=0)
        return np.where(units > 1, stdtrit(np.maximum(units - strata, 1), 0.975), np.nan)
