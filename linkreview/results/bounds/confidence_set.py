"""Hall & Fienberg's confidence set for the true links, and the interval for their number."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from scipy.special import betainc, betaincinv

from linkreview.core.arrays import Floats, Ints
from linkreview.core.constraints import pair_keys
from linkreview.results.bounds.close_pairs import ClosePairs, largest_matching

# Each of the two tests is wrong at most this often, so together they give 95% confidence.
TEST_SIZE = 0.025


@dataclass(frozen=True)
class ConfidenceSet:
    """Every one-to-one set of links that leaves out at most `most_left_out` unique pairs, holds at most `most_far`
    pairs that are not close, and, if it `excludes` them, holds no pair that disagrees on every field.

    In the paper's letters: X, s, c and ξ, which is the share of true pairs that are not close.
    """

    unique_pairs: int
    within_file_pairs: int
    close_matching: int
    smaller_file: int
    error_rate: float
    excludes: bool = True

    @property
    def most_left_out(self) -> int:
        """T_max solves t = (s + t + 1)/2 + z √((s + t)/2). The paper's equation 6 is too small at small s."""
        s, z2 = self.within_file_pairs, NormalDist().inv_cdf(1 - TEST_SIZE) ** 2
        return math.floor(s + 1 + z2 + math.sqrt(z2**2 + 2 * z2 + 4 * z2 * s))

    @property
    def most_far(self) -> int:
        """S_max is one less than the first b above the upper quantile of Binomial(b + c, ξ)."""

        def above_quantile(b: int) -> bool:
            return bool(betainc(self.close_matching + 1, b, 1 - self.error_rate) >= 1 - TEST_SIZE)

        return bisect_left(range(1, self.smaller_file + 1), True, key=above_quantile)

    @property
    def links_interval(self) -> tuple[int, int]:
        fewest = max(0, self.unique_pairs - self.most_left_out)
        return fewest, min(self.smaller_file, self.close_matching + self.most_far)


@dataclass(frozen=True)
class Membership:
    """How one set of links stands against the three conditions."""

    left_out: int
    far: int
    disagree_everywhere: int
    inside: bool


def confidence_set(close: ClosePairs, error_rate: float) -> ConfidenceSet:
    unique = len(close.unique_pairs)
    smaller = min(close.n_a, close.n_b)
    return ConfidenceSet(unique, len(close.isolated) - unique, largest_matching(close), smaller, error_rate)


def membership(close: ClosePairs, bounds: ConfidenceSet, a: Ints, b: Ints) -> Membership:
    left_out = int((~np.isin(pair_keys(*close.unique_pairs.T), pair_keys(a, b), assume_unique=True)).sum())
    far = int((~close.are_close(a, b)).sum())
    excluded = int(close.disagree_everywhere(a, b).sum())
    inside = left_out <= bounds.most_left_out and far <= bounds.most_far and not (excluded and bounds.excludes)
    return Membership(left_out, far, excluded, inside)


def error_rate_limit(close: ClosePairs, a: Ints, b: Ints, probability: Floats, unfound: float) -> float:
    """An upper limit for ξ from pairs with their probabilities. The `unfound` links all count as far."""
    near = float(probability[close.are_close(a, b)].sum())
    far = max(float(probability.sum()) - near, 0) + unfound
    return float(betaincinv(far + 1, near, 1 - TEST_SIZE)) if near > 0 else 1.0
