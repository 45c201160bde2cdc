"""Bounds on the mean of h = x·y over the links, for every set of links in the confidence set.

The paper's greedy search finds a mean that can be reached, which is no bound. This uses the dual of the linear
programme: any multipliers give a true bound, so tuning them can only make it tighter or looser, never wrong.
"""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints
from linkreview.core.progress import Progress
from linkreview.results.bounds.close_pairs import ClosePairs, contested_pairs
from linkreview.results.bounds.confidence_set import TEST_SIZE, ConfidenceSet

TUNING_RECORDS = 4000
TUNING_STEPS = 350


@dataclass(frozen=True, eq=False)
class _Programme:
    """Close pairs are sorted by their record of A. A tuning sample stands for `scale_a` and `scale_b` times itself."""

    x: Floats
    y: Floats
    pair_a: Ints
    pair_y: Floats
    is_unique: Flags
    fewest_unique: float
    most_far: int
    scale_a: float = 1
    scale_b: float = 1

    def sample(self) -> "_Programme":
        step_a, step_b = (math.ceil(len(values) / TUNING_RECORDS) for values in (self.x, self.y))
        kept = self.pair_a % step_a == 0
        share = step_a * self.is_unique[kept].sum() / self.is_unique.sum()
        pairs = self.pair_a[kept] // step_a, self.pair_y[kept], self.is_unique[kept]
        fewest = max(self.fewest_unique * share, 1)
        return _Programme(self.x[::step_a], self.y[::step_b], *pairs, fewest, self.most_far, step_a, step_b)

    def bound(self, values: Floats) -> float:
        """An upper bound on the mean, from the dual at these multipliers.

        `level` is a trial mean. `mu` prices the unique pairs that must be kept, and `nu` the far pairs that are
        allowed. The rest shape the offers, which are each record's dual variable.
        """
        level, kappa, mu, nu, centre_x, centre_y, log_stretch = values
        mu, nu, stretch = abs(mu), abs(nu), math.exp(np.clip(log_stretch, -20, 20))

        # f + g ≥ xy for every pair, because 2uv ≤ u² + v² for u = (x - centre_x)·√stretch and v likewise.
        def offer_b(y: Floats) -> Floats:
            return np.maximum((y - centre_y) ** 2 / (2 * stretch) + centre_x * (y - centre_y) - kappa, 0)

        f = (self.x - centre_x) ** 2 * (stretch / 2) + centre_y * self.x
        offer_a = np.maximum(f - level - nu + kappa, 0)
        gain = self.x[self.pair_a] * self.pair_y - level + mu * self.is_unique - offer_b(self.pair_y)
        np.maximum.at(offer_a, self.pair_a, gain)
        total = self.scale_a * offer_a.sum() + self.scale_b * offer_b(self.y).sum()
        return float(level + max(total - mu * self.fewest_unique + nu * self.most_far, 0) / self.fewest_unique)


def mean_bounds(
    close: ClosePairs, bounds: ConfidenceSet, x: Floats, y: Floats, progress: Progress, sampling_error: bool = False
) -> tuple[float, float]:
    """`x` has a value for each record of A and `y` for each of B.

    With `sampling_error` the interval is for the mean in the population that the links are a sample of.
    """
    pairs = np.concatenate([close.unique_pairs, contested_pairs(close)])
    is_unique = np.arange(len(pairs)) < bounds.unique_pairs
    low = -_highest_mean(-x, y, pairs, is_unique, bounds, progress)
    high = _highest_mean(x, y, pairs, is_unique, bounds, progress)
    if not sampling_error:
        return low, high
    # The largest variance over the confidence set, with its fewest links.
    nearest_zero = min(max(low, 0), high)
    variance = max(_highest_mean(x**2, y**2, pairs, is_unique, bounds, progress) - nearest_zero**2, 0)
    margin = NormalDist().inv_cdf(1 - TEST_SIZE) * math.sqrt(variance / max(bounds.links_interval[0], 1))
    corners = _corners(x, y)
    return max(low - margin, min(corners)), min(high + margin, max(corners))


def _corners(x: Floats, y: Floats) -> list[float]:
    return [float(one * other) for one in (x.min(), x.max()) for other in (y.min(), y.max())]


def _highest_mean(
    x: Floats, y: Floats, pairs: Ints, is_unique: Flags, bounds: ConfidenceSet, progress: Progress
) -> float:
    from scipy.optimize import minimize

    ceiling, fewest = max(_corners(x, y)), bounds.links_interval[0]
    if not fewest or not x.any() or not y.any():
        return ceiling
    unit_x, unit_y = (float(values.std() or abs(values[0])) for values in (x, y))
    x, y = x / unit_x, y / unit_y
    whole = _Programme(x, y, pairs[:, 0], y[pairs[:, 1]], is_unique, fewest, bounds.most_far)
    sample = whole.sample()
    h = (x[whole.pair_a] * whole.pair_y)[is_unique]
    spread, centre = float(h.std()) or 1.0, float(x.mean() * y.mean())
    best = np.array([h.mean(), 0, 2 * spread, spread, x.mean(), y.mean(), 0])
    best[1] = max(best[0] + spread - centre, 0) / 2
    # The simplex shrinks onto a kink of this piecewise function, so it is opened up again from the best point.
    for size in (1, 0.5, 0.2):
        progress.report("Bounding the mean")
        steps = size * np.diag([spread, spread, 2 * spread, spread, 1, 1, 1])
        options = {"initial_simplex": np.vstack([best, best + steps]), "maxfev": TUNING_STEPS, "adaptive": True}
        best = minimize(sample.bound, best, method="Nelder-Mead", options=options).x
    return min(ceiling, whole.bound(best) * unit_x * unit_y)


def coefficient_factors(predictors: Floats, response: Floats) -> tuple[Floats, Floats]:
    """The paper's approximate regression coefficient of the first predictor, as the two factors of h.

    The predictors' covariance is taken over their whole file, since it must not depend on the links.
    """
    centred = predictors - predictors.mean(axis=0)
    return centred @ np.linalg.pinv(centred.T @ centred / len(centred))[0], response - response.mean()
