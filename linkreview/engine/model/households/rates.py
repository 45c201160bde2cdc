"""The prior on how households are joined, learned with the links by matching its moments."""

import math
from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Floats, Ints, sums_by
from linkreview.engine.model.households.graph import PART, WHOLE
from linkreview.engine.model.households.homes import MOVED, SORTS, UNKNOWN
from linkreview.engine.model.households.members import LARGEST_HOUSEHOLD

SIZES = LARGEST_HOUSEHOLD + 1
# The odds that a free housemate went along with someone who left their household.
_WENT_ALONG, _PRIOR_PARTIES = 0.25, 5.0
# The odds that two leftover members of one household are one person, before their values are seen, and how many such
# pairs that prior is worth. The limit keeps one person's leaving and another's coming possible, however seldom seen.
_PRIOR_STAY, _PRIOR_LEFTOVERS, _MOST_STAY = 10.0, 1.0, 200.0
# Before any is seen, a household is this much less likely to have changed size by each further member.
_PRIOR_CHANGE_OF_SIZE, _PRIOR_PAIRS_OF_SIZES = 0.3, 2.0
# The prior on the share of links that are not in whole households, and how many links it is worth.
_PRIOR_SHARE_APART, _PRIOR_LINKS = 0.1, 10.0
_NEVER = -50.0
_CHOICES = np.array([[math.comb(size, count) for count in range(1, SIZES)] for size in range(SIZES)], float)
_ORDERS = np.array([math.factorial(count) for count in range(1, SIZES)], float)


@dataclass(frozen=True, eq=False)
class HouseholdCounts:
    """What the links now say. The first three have a row for each sort of home that is known, such as MOVED.

    `whole` is (sorts, size in A, size in B) of pairs of households, `parts` counts the people who went elsewhere alone,
    and `links` all links. `together` counts the links that have company, and `leftovers` the pairs of unlinked members
    in joined households; both are (WHOLE or PART, sorts). `homes` is (file, size). `free[file, size, k - 1]` counts the
    households that have no whole link, each as the chance that k given members have no link at all.
    """

    whole: Floats
    parts: Floats
    links: Floats
    together: Floats
    leftovers: Floats
    homes: Floats
    free: Floats
    by_address: bool = False


@dataclass(frozen=True, eq=False)
class HouseholdRates:
    """What the first link between two households adds to its log odds, and the odds `stay` of each further link.

    `whole` is (sorts, size in A, size in B), `part` has an entry a sort of home, and `stay` is (2, sorts).
    """

    whole: Floats
    part: Floats
    stay: Floats

    def first_link(self, sorts: Ints, sizes_a: Ints, sizes_b: Ints) -> Floats:
        """(2, pairs), for WHOLE and PART."""
        return np.array([self.whole[sorts, sizes_a, sizes_b], self.part[sorts]])


def first_rates(links: float, theta: float, homes: Floats) -> HouseholdRates:
    """From the number of links alone, taking most of them to be in whole households. `homes` is (file, size)."""
    people = homes @ np.arange(SIZES)
    share, each = np.minimum(links / people, 0.99), np.full(UNKNOWN, links / UNKNOWN)
    whole = _likely_sizes(homes) * (1 - _PRIOR_SHARE_APART) / (people / homes.sum(axis=1)).min()
    parts, free = each * _PRIOR_SHARE_APART, (homes * (1 - share[:, None]))[..., None]
    none = np.zeros((2, len(SORTS)))
    return fit_rates(HouseholdCounts(each[:, None, None] * whole, parts, each, none, none, homes, free), theta)


def fit_rates(counts: HouseholdCounts, theta: float) -> HouseholdRates:
    """Each rate is the links that were made, over the chances that there were to make them."""

    def shrunk(seen: Floats, shape: Floats, total: Floats) -> Floats:
        expected = shape * total + 1e-9
        return expected * (seen + _PRIOR_PAIRS_OF_SIZES) / (expected + _PRIOR_PAIRS_OF_SIZES)

    stay = np.empty((2, len(SORTS)))
    stay[WHOLE] = (counts.together[WHOLE].sum() + _PRIOR_STAY * _PRIOR_LEFTOVERS) / (
        counts.leftovers[WHOLE].sum() + _PRIOR_LEFTOVERS
    )
    stay[PART] = (counts.together[PART] + _WENT_ALONG * _PRIOR_PARTIES) / (counts.leftovers[PART] + _PRIOR_PARTIES)
    # Where the key is an address, a slip or a blank takes a member out of their household, and the rest are joined
    # in PART at one home. Anywhere else, a rate that was learned would let households escape being one to one.
    stay[PART, MOVED if counts.by_address else 0 :] = _WENT_ALONG
    stay = np.minimum(stay, min(stay[WHOLE, 0], _MOST_STAY))
    subsets_a, subsets_b = (counts.free + 1) * _CHOICES
    chances = subsets_a * _ORDERS * stay[WHOLE, 0] ** np.arange(SIZES - 1) @ subsets_b.T + 1e-9

    share = ((counts.links + 0.5) / (counts.links.sum() + 0.5 * UNKNOWN))[:, None, None]
    pooled = shrunk(counts.whole.sum(axis=0), _likely_sizes(counts.homes), counts.whole.sum() + 1)
    pairs = shrunk(counts.whole, pooled / pooled.sum(), counts.whole.sum(axis=(1, 2), keepdims=True) + share)
    whole = np.log(pairs / share / chances) + theta
    part = np.log((counts.parts + _PRIOR_LINKS * _PRIOR_SHARE_APART) / (counts.links + _PRIOR_LINKS))
    # A pair with an unknown home keeps the odds that it has with no households.
    return HouseholdRates(np.concatenate([whole, np.full_like(whole[:1], _NEVER)]), np.append(part, 0), stay)


def by_sizes(sorts: Ints, sizes: Ints, counts: Floats) -> Floats:
    """(known sorts, size in A, size in B), from (groups, 2) sizes."""
    cells = (sorts * SIZES + sizes[:, 0]) * SIZES + sizes[:, 1]
    return sums_by(cells, counts, len(SORTS) * SIZES**2).reshape(-1, SIZES, SIZES)[:UNKNOWN]


def _likely_sizes(homes: Floats) -> Floats:
    shares = np.outer(*homes) * _PRIOR_CHANGE_OF_SIZE ** np.abs(np.subtract.outer(range(SIZES), range(SIZES)))
    # Each household of A has one size in B, so that large ones are not made rarer by having few of their like.
    shares *= homes[0][:, None] / (shares.sum(axis=1, keepdims=True) + 1e-300)
    return shares / shares.sum()
