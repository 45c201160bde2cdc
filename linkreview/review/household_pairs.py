"""Which households of the two files are the same household, from the probabilities of their members' pairs."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, raise_to, sums_by
from linkreview.core.constraints import pair_keys, pairs_of_keys
from linkreview.core.groups import tally


@dataclass(frozen=True, eq=False)
class HouseholdPairs:
    """One entry for each two households that have a possible member in common, by their numbers `a` and `b`.

    `probability` is that of their likeliest pair of members. Housemates stand or fall together, so it is close to the
    probability that the two share anyone, and never above it. `linked` counts the pairs of members above one half, and
    `expected` adds up all their probabilities. `of_pair` gives the entry for each of the pairs of people.
    """

    a: Ints
    b: Ints
    probability: Floats
    linked: Ints
    expected: Floats
    of_pair: Ints

    @property
    def matched(self) -> Flags:
        """One-to-one: each shares a linked member with the other, and more members than with any third household."""
        likely = np.flatnonzero(self.linked)
        ranked = likely[np.lexsort((-self.expected[likely], -self.linked[likely]))]
        firsts = (ranked[np.unique(own[ranked], return_index=True)[1]] for own in (self.a, self.b))
        return tally(np.concatenate(list(firsts)), len(self.a)) == 2


def household_pairs(homes: tuple[Ints, Ints], a: Ints, b: Ints, probability: Floats) -> HouseholdPairs:
    """`homes` numbers the household of each record of A and of B. `a`, `b` and `probability` are pairs of people."""
    keys, of_pair = np.unique(pair_keys(homes[0][a], homes[1][b]), return_inverse=True)
    likeliest = np.zeros(len(keys))
    raise_to(likeliest, of_pair, probability)
    linked = np.bincount(of_pair[probability > 0.5], minlength=len(keys))
    homes_a, homes_b = pairs_of_keys(keys).T
    return HouseholdPairs(homes_a, homes_b, likeliest, linked, sums_by(of_pair, probability, len(keys)), of_pair)
