"""Households that were counted twice, so that merging keeps one return whole and not some people from each."""

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, sums_by
from linkreview.core.constraints import pair_keys

# One person in two households may be a student with two homes. It takes this many to make a second return.
_SHARED_MEMBERS = 2


def in_second_returns(homes: Ints, rows: Ints, clusters: Ints) -> Flags:
    """For the clustered `rows`, whether theirs is one of several clusters that join the same two households.

    `homes` and `clusters` have an entry for every record. Most of the smaller household must be in the other.
    """
    own, cluster = homes[rows], clusters[rows]
    first = np.full(len(homes), len(homes))
    np.minimum.at(first, cluster, own)
    _, which, shared = np.unique(pair_keys(first[cluster], own), return_inverse=True, return_counts=True)
    smaller = np.bincount(homes)[[first[cluster], own]].min(axis=0)
    repeats = (own != first[cluster]) & (shared[which] >= _SHARED_MEMBERS) & (2 * shared[which] >= smaller)
    return np.isin(cluster, cluster[repeats])


def merits_of_returns(homes: Ints, rows: Ints, returned: Flags, merits: list[np.ndarray]) -> list[Floats]:
    """Each of the rows' merits, added up over the return that it is in. They are 0 for the rows in none."""
    own = homes[rows]
    return [sums_by(own, merit * returned)[own].round(6) * returned for merit in merits]


def strays(homes: Ints, rows: Ints, kept: Ints) -> tuple[Ints, Ints]:
    """The records that only a discarded return holds, and for each a record of the return that was kept."""
    returned = rows[in_second_returns(homes, rows, kept)]
    dropped = returned[~np.isin(homes[returned], homes[kept[returned]])]
    host = np.full(len(homes), -1)
    host[homes[dropped]] = kept[dropped]
    found = np.flatnonzero((host[homes] >= 0) & (kept == np.arange(len(kept))))
    return found, host[homes[found]]
