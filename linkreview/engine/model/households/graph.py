"""The odds of pairs of people, given the rest of their households.

Two households can be joined in two ways. As a WHOLE they are one household seen twice, which a household can be with
one other at most. In PART, some people have gone from one to the other. Either way, a set of links between them has
odds exp(shared) x the product over its links of stay x exp(own): what the members share counts once, and each link's
own weight is measured against a housemate's. The sum over the sets of links is exact. Competition between pairs of
households is by belief propagation.

A pair's odds are then those of linking it when both of its people are free, which is what the one-to-one sampler takes.
"""

from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Floats, Ints, running_total
from linkreview.core.kernels import kernel
from linkreview.engine.compare.hashes import renumbered
from linkreview.engine.model.belief_propagation import free_of_others
from linkreview.engine.model.households.members import LARGEST_HOUSEHOLD, Members

WHOLE, PART = range(2)
# The sum runs over subsets of this many members. In a larger household the rest take support but give none.
_MOST_SUMMED = 8
# These keep a product over a household within floating point, and are far beyond any doubt.
SUREST, _MOST_SHARED = 35.0, 25.0


class Sums(NamedTuple):
    """Sums over the sets of links that are not empty, each (2, n) for WHOLE and PART.

    There is one for each pair of households, one with each pair's two people left out, and one with each seat's
    person left out. `with_seat` sums the sets that link that person.
    """

    total: Floats
    without_pair: Floats
    without_seat: Floats
    with_seat: Floats


class HouseholdGraph:
    """Some pairs of people, gathered into groups: the pairs of households that they lie between.

    A seat is one member of one of a group's two households. Arrays of pairs are in the order `order`.
    """

    def __init__(self, members: Members, a: Ints, b: Ints) -> None:
        groups, b = members.groups(a, b), b + members.n_a
        # With each pair's number in the low bits, a plain sort puts the pairs in order of group and then of A's seat.
        self.order = np.sort((groups.astype(np.int64) << 5 | members.places[a]) << 28 | np.arange(len(a)))
        self.order &= (1 << 28) - 1
        a, b, self.group = a[self.order], b[self.order], groups[self.order].astype(np.int64)
        self.starts = np.append(np.flatnonzero(np.diff(self.group, prepend=-1)), len(a))
        self.homes = np.column_stack([members.home[rows[self.starts[:-1]]] for rows in (a, b)])
        self.sizes = members.sizes[self.homes]
        self.seated, self._seat_side = members.in_homes(self.homes.ravel())
        self._seat_starts = running_total(self.sizes.ravel(), np.int64)
        firsts = self._seat_starts[:-1].reshape(-1, 2).take(self.group, 0)
        self._seats = firsts + np.column_stack([members.places[a], members.places[b]])
        self._seat_group = self._seat_side >> 1
        self._person, self._home = renumbered(self.seated)[1], [renumbered(own)[1] for own in self.homes.T]

    def sums(self, shared: Floats, links: Floats) -> Sums:
        """`shared` is (2, groups) of log odds, and `links` (2, pairs) of what each link multiplies a set's odds by."""
        odds, seats = np.exp(np.minimum(shared, _MOST_SHARED)), len(self.seated)
        sums = Sums(np.empty(odds.shape), np.empty(links.shape), np.empty((2, seats)), np.zeros((2, seats)))
        for way in WHOLE, PART:
            _sum_links(
                self.starts, self._seat_starts, self._seats, odds[way], links[way], Sums(*(s[way] for s in sums))
            )
        return sums

    def log_odds(self, shared: Floats, stay: Floats, sums: Sums, homes_free: Floats) -> tuple[Floats, Floats, Floats]:
        """What to add to each pair's own weight, and the probability that its housemates join its two households.

        Last comes, for each seat, the chance that its household has no WHOLE link once that person is left out.
        `homes_free` is (groups, 2): the chance that each household has no WHOLE link but for this group's.
        """
        claims = sums.without_seat[WHOLE] / (1 + sums.without_seat[PART]) * homes_free.ravel()[self._seat_side ^ 1]
        free = free_of_others(self._person, claims)
        both_free = free[self._seats[:, 0]] * free[self._seats[:, 1]]
        odds = np.exp(np.minimum(shared, _MOST_SHARED)).take(self.group, 1) + sums.without_pair
        others = 1 + sums.without_pair[PART] + both_free * sums.without_pair[WHOLE]
        linked = stay[WHOLE] * both_free * odds[WHOLE] + stay[PART] * odds[PART]
        return np.log(linked / others + 1e-300), 1 - 1 / others, free / (1 + free * claims)

    def homes_free(self, sums: Sums, before: Floats) -> Floats:
        claims, free_a = sums.total[WHOLE] / (1 + sums.total[PART]), before[:, 0]
        for _ in range(2):
            free_b = free_of_others(self._home[1], claims * free_a)
            free_a = free_of_others(self._home[0], claims * free_b)
        return np.column_stack([free_a, free_b])

    def seats_free(self, sums: Sums, homes_free: Floats, before: Floats) -> Floats:
        """(2, seats): the chance that no other group takes the person. Rival WHOLE links compete for the household."""
        both_free = (homes_free[:, 0] * homes_free[:, 1])[self._seat_group]
        taken = sums.with_seat / before / (1 + sums.without_seat[PART] + both_free * sums.without_seat[WHOLE])
        claims = taken[PART], taken[PART] + both_free * taken[WHOLE]
        return np.maximum([free_of_others(self._person, own) for own in claims], 1e-100)

    def pairs_free(self, seats_free: Floats) -> Floats:
        return seats_free.take(self._seats[:, 0], 1) * seats_free.take(self._seats[:, 1], 1)

    def probabilities(self, sums: Sums, homes_free: Floats) -> tuple[Floats, Floats]:
        """(2, groups): each group's probability of being joined in each way, and the links expected that way."""
        scale = np.array([homes_free.prod(axis=1), np.ones(len(homes_free))])
        scale /= 1 + (scale * sums.total).sum(axis=0)
        return scale * sums.total, scale * np.add.reduceat(sums.with_seat, self._seat_starts[:-1:2], axis=1) / 2


@kernel
def _sum_links(starts: Ints, seat_starts: Ints, seats: Ints, odds: Floats, links: Floats, sums: Sums) -> None:
    """Forward-backward sums over A's members, whose state is the subset of B's members that is taken."""
    total, without_pair, without_seat, with_seat = sums
    bits = np.empty(LARGEST_HOUSEHOLD, np.int64)
    after = np.empty((LARGEST_HOUSEHOLD + 1, 1 << _MOST_SUMMED))
    before = np.empty(1 << _MOST_SUMMED)
    for group in range(len(odds)):
        first, stop, shared = starts[group], starts[group + 1], odds[group]
        first_a, first_b, end = seat_starts[2 * group], seat_starts[2 * group + 1], seat_starts[2 * group + 2]
        subsets, rows, left_out = 1, first_b - first_a, 0.0
        for column in range(end - first_b):
            bits[column] = 0
        # Members with a likely link get their place in the sum first, and those with a negligible one get none.
        for least in (1.0, 1e-4 / max(shared, 1.0)):
            for pair in range(first, stop):
                if links[pair] > least and bits[seats[pair, 1] - first_b] == 0 and subsets < 1 << _MOST_SUMMED:
                    bits[seats[pair, 1] - first_b] = subsets
                    subsets *= 2
        for taken in range(subsets):
            after[rows, taken], before[taken] = 1.0, taken == 0
        pair = stop - 1
        for row in range(rows - 1, -1, -1):
            for taken in range(subsets):
                after[row, taken] = after[row + 1, taken]
            while pair >= first and seats[pair, 0] == first_a + row:
                bit = bits[seats[pair, 1] - first_b]
                left_out += links[pair] * (bit == 0)
                for taken in range(subsets if bit else 0):
                    if not taken & bit:
                        after[row, taken] += links[pair] * after[row + 1, taken | bit]
                pair -= 1
        total[group] = shared * (after[0, 0] - 1 + left_out)
        pair = first
        for row in range(rows):
            skipped, row_first = 0.0, pair
            for taken in range(subsets):
                skipped += before[taken] * after[row + 1, taken]
            without_seat[first_a + row] = shared * max(skipped - 1, 0.0)
            while pair < stop and seats[pair, 0] == first_a + row:
                bit, rest = bits[seats[pair, 1] - first_b], 0.0
                for taken in range(subsets):
                    if not taken & bit:
                        rest += before[taken] * after[row + 1, taken | bit]
                without_pair[pair] = shared * max(rest - 1, 0.0)
                with_seat[first_a + row] += shared * links[pair] * rest
                with_seat[seats[pair, 1]] += shared * links[pair] * rest
                pair += 1
            for taken in range(subsets - 1, 0, -1):
                for own in range(row_first, pair):
                    bit = bits[seats[own, 1] - first_b]
                    if taken & bit:
                        before[taken] += links[own] * before[taken ^ bit]
        for column in range(end - first_b):
            unused = 0.0
            for taken in range(1, subsets):
                unused += before[taken] * (not taken & bits[column])
            without_seat[first_b + column] = shared * unused
