"""Roughly how likely each pair is to be a link when a record can have only one: belief propagation.

It is quick and good enough to fit with, but overconfident between near ties, so its figures are never reported.
"""

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, for_kernel
from linkreview.core.groups import looked_up, tally
from linkreview.core.kernels import kernel
from linkreview.engine.compare.hashes import compact, renumbered

_LARGEST_LOG_ODDS = 150.0


class BeliefPropagation:
    """Messages are kept between calls, so a few rounds are enough when the odds have changed little."""

    def __init__(self, a: Ints, b: Ints) -> None:
        self._contested = np.flatnonzero(have_rivals(a, b))
        self._a, self._b = (renumbered(rows.take(self._contested))[1] for rows in (a, b))
        self._a_is_free: Floats = np.ones(len(self._contested))

    def probabilities(self, log_odds: Floats, rounds: int) -> Floats:
        result = np.exp(np.minimum(log_odds, _LARGEST_LOG_ODDS))
        odds = result.take(self._contested)
        for _ in range(rounds):
            claims = odds * free_of_others(self._b, odds * self._a_is_free)
            self._a_is_free = free_of_others(self._a, claims)
        result[self._contested] = claims * self._a_is_free
        return result / (1 + result)


def have_rivals(a: Ints, b: Ints) -> Flags:
    """Which pairs share a record with another."""
    in_a, in_b = (looked_up(tally(rows, int(rows.max(initial=0)) + 1), rows) for rows in (compact(a), compact(b)))
    return np.asarray((in_a > 1) | (in_b > 1))


def free_of_others(owners: Ints, claims: Floats) -> Floats:
    """For each claim, which is the odds of taking its owner, the chance that no other claim takes that owner."""
    free = np.empty(len(claims))
    _free_of_others(for_kernel(owners, np.int32), claims, np.zeros((int(owners.max(initial=0)) + 1, 2)), free)
    return free


def strongest_rivals(a: Ints, b: Ints, weights: Floats) -> Floats:
    """For each pair, the greatest weight of the other pairs that have either of its records; -inf if there is none."""
    result = np.full(len(weights), -np.inf)
    for owners in (for_kernel(compact(rows), np.int32) for rows in (a, b)):
        _raise_to_rivals(owners, weights, np.full((int(owners.max(initial=0)) + 1, 2), -np.inf), result)
    return result


@kernel
def _raise_to_rivals(owners: Ints, weights: Floats, best_two: Floats, result: Floats) -> None:
    for place in range(len(owners)):
        owner = np.uint32(owners[place])
        best_two[owner, 1] = max(min(weights[place], best_two[owner, 0]), best_two[owner, 1])
        best_two[owner, 0] = max(weights[place], best_two[owner, 0])
    for place in range(len(owners)):
        owner = np.uint32(owners[place])
        result[place] = max(result[place], best_two[owner, int(weights[place] == best_two[owner, 0])])


@kernel
def _free_of_others(owners: Ints, claims: Floats, totals: Floats, free: Floats) -> None:
    """An owner's largest claim is kept apart from the rest, as taking it from their total would round them away."""
    for place in range(len(owners)):
        owner = np.uint32(owners[place])
        totals[owner, 1] += min(claims[place], totals[owner, 0])
        totals[owner, 0] = max(claims[place], totals[owner, 0])
    for place in range(len(owners)):
        owner = np.uint32(owners[place])
        free[place] = 1 / (1 + totals[owner, 1] + (totals[owner, 0] - claims[place]))
