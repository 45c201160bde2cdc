"""Roughly how likely each pair is to be a link when a record can have only one: belief propagation.

It is quick and good enough to fit with, but overconfident between near ties, so its figures are never reported.
"""

import numpy as np

from linkreview.core.arrays import Floats, Ints
from linkreview.core.kernels import kernel

_LARGEST_LOG_ODDS = 150.0


class BeliefPropagation:
    """Messages are kept between calls, so a few rounds are enough when the odds have changed little."""

    def __init__(self, a: Ints, b: Ints, pattern: Ints, n_a: int, n_b: int) -> None:
        self._a, self._b, self._pattern = a, b, pattern
        self._b_is_free, self._a_is_free = np.ones(len(a)), np.ones(len(a))
        self._context = np.ones(1)
        self._claims_a, self._claims_b = np.empty((n_a, 2)), np.empty((n_b, 2))

    def set_context(self, context_a: Floats, context_b: Floats) -> None:
        """Log odds that each record adds to all its pairs."""
        self._context = np.exp(context_a)[self._a] * np.exp(context_b)[self._b]

    def probabilities(self, log_odds: Floats, rounds: int) -> Floats:
        """`log_odds` has one entry a pattern; the result, one a pair."""
        odds = np.exp(np.minimum(log_odds, _LARGEST_LOG_ODDS)).take(self._pattern)
        odds *= self._context
        for _ in range(rounds):
            _pass_messages(self._b, odds, self._a_is_free, self._claims_b, self._b_is_free)
            _pass_messages(self._a, odds, self._b_is_free, self._claims_a, self._a_is_free)
        odds *= self._b_is_free
        odds *= self._a_is_free
        return odds / (1 + odds)


@kernel
def _pass_messages(rows: Ints, odds: Floats, other_is_free: Floats, claims: Floats, is_free: Floats) -> None:
    """How free each pair's record is, but for that pair. A record's largest claim is kept apart from the sum of the
    rest, as taking it from their total would lose them to rounding."""
    for row in range(len(claims)):
        claims[row, 0], claims[row, 1] = 0.0, 1.0
    for pair in range(len(rows)):
        record, claim = np.uint32(rows[pair]), odds[pair] * other_is_free[pair]
        claims[record, 1] += min(claim, claims[record, 0])
        claims[record, 0] = max(claim, claims[record, 0])
    for pair in range(len(rows)):
        record, claim = np.uint32(rows[pair]), odds[pair] * other_is_free[pair]
        is_free[pair] = 1 / (claims[record, 1] + (claims[record, 0] - claim))
