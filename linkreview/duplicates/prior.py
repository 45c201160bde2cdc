"""From the weights of pairs within a file to their probabilities, when nobody knows how many duplicates there are."""

import numpy as np

from linkreview.core.arrays import Floats, Ints

_STEPS = 40


def prior_log_odds(weights: Floats, counts: Ints, all_pairs: float, imagined: float) -> float:
    """The odds that any two records are one person, by expectation-maximisation. `counts` pairs have each weight.

    The `imagined` duplicates keep the odds above 0 in a file that has none.
    """
    expected = 1.0
    for _ in range(_STEPS):
        log_odds = float(np.log((expected + imagined) / max(all_pairs - expected, 1)))
        near = weights + log_odds > -20
        expected = float(counts[near] @ expit(weights[near] + log_odds))
    return log_odds


def expit(log_odds: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -log_odds))
