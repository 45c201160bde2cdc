"""Least squares on each plausible set of links, pooled by Rubin's rules."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from linkreview.core.arrays import Floats, Ints
from linkreview.core.errors import InputError
from linkreview.results.population.estimates import between_draws


@dataclass(frozen=True, eq=False)
class Pooled:
    """Each array has the intercept first and then a value for each predictor. The intervals are 95%."""

    estimate: Floats
    standard_error: Floats
    low: Floats
    high: Floats
    linkage_share_of_variance: Floats
    pairs: float
    draws: int


def regress(predictors: Floats, response: Floats, draws: Iterable[Ints]) -> Pooled:
    """Each draw is a set of links, (n, 2), with the predictors' file first. Pairs that hold a NaN are left out."""
    complete = ~np.isnan(predictors.sum(axis=1))
    fits, sizes = [], []
    for draw in draws:
        rows, partners = draw[complete[draw[:, 0]] & ~np.isnan(response[draw[:, 1]])].T
        fits.append(_least_squares(np.column_stack([np.ones(len(rows)), predictors[rows]]), response[partners]))
        sizes.append(len(rows))
    estimates, variances = np.array(fits).transpose(1, 0, 2)
    return pool(estimates, variances, float(np.mean(sizes)))


def pool(estimates: Floats, variances: Floats, pairs: float) -> Pooled:
    """Rubin's rules over (draws, terms), with Barnard and Rubin's degrees of freedom."""
    draws, terms = estimates.shape
    linkage = (1 + 1 / draws) * between_draws(estimates)
    total = variances.mean(axis=0) + linkage
    share = linkage / np.where(total > 0, total, 1)
    complete = pairs - terms
    observed = np.maximum((complete + 1) / (complete + 3) * complete * (1 - share), 1)
    freedom = 1 / (share**2 / (draws - 1) + 1 / observed)
    estimate, error = estimates.mean(axis=0), np.sqrt(total)
    margin = stdtrit(freedom, 0.975) * error
    return Pooled(estimate, error, estimate - margin, estimate + margin, share, pairs, draws)


def _least_squares(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    pairs, terms = x.shape
    if pairs <= terms:
        raise InputError(f"Only {pairs} linked pairs have every value, too few for {terms} terms. Use fewer columns.")
    # Columns of one length, so that the test of rank does not depend on their units.
    length = np.linalg.norm(x, axis=0)
    length[length == 0] = 1
    left, singular, right = np.linalg.svd(x / length, full_matrices=False)
    if singular[-1] < 1e-10 * singular[0]:
        raise InputError(
            "Among the linked pairs one predictor is constant or follows from the others. Leave that column out."
        )
    inverse = right.T / singular / length[:, None]
    estimate = inverse @ (left.T @ y)
    return estimate, ((y - x @ estimate) ** 2).sum() / (pairs - terms) * (inverse**2).sum(axis=1)
