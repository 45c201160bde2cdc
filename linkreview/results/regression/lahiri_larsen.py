"""Lahiri and Larsen's estimator: least squares on each record's expected predictors, given its possible partners.

A record's response is that of its true partner, so its mean is the sum over its candidates of their probability times
their fitted value. With the probability that is left, its partner is none of them. That case gets a line of its own,
because false candidates resemble a record, and so say something of any column that the files were linked on.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from linkreview.core.arrays import Floats, Ints, sums_by
from linkreview.core.errors import InputError


@dataclass(frozen=True, eq=False)
class Coefficients:
    """Each array has the intercept first and then a value for each predictor. The intervals are 95%."""

    estimate: Floats
    standard_error: Floats
    low: Floats
    high: Floats
    linkage_share_of_variance: Floats
    records: int


def regress(predictors: Floats, response: Floats, pairs: Ints, probability: Floats, doubt: float = 0.0) -> Coefficients:
    """`pairs` is (n, 2): a row of `predictors` and one of `response`. Pairs that hold a NaN are left out.

    `doubt` is the standard error of the share of the links that are false, beyond what the probabilities say.
    """
    kept = ~np.isnan(predictors.sum(axis=1))[pairs[:, 0]] & ~np.isnan(response)[pairs[:, 1]]
    kept &= sums_by(pairs[kept, 1], probability[kept], len(response))[pairs[:, 1]] > 0.5
    rows, record = np.unique(pairs[kept, 1], return_inverse=True)
    x, y, chance, terms = predictors[pairs[kept, 0]], response[rows], probability[kept], predictors.shape[1] + 1
    if len(rows) <= terms:
        raise InputError(
            f"Only {len(rows)} linked pairs have every value, too few for {terms} terms. Use fewer columns."
        )
    centre = np.average(x, axis=0, weights=chance)
    spread = np.sqrt(np.average((x - centre) ** 2, axis=0, weights=chance))
    constant = spread <= 1e-12 * np.abs(centre)
    x = np.column_stack([np.ones(len(x)), (x - centre) / np.where(constant, np.inf, spread)])
    expected = np.column_stack([sums_by(record, chance * column) for column in x.T])
    if np.linalg.matrix_rank(expected, rtol=1e-10) < terms:
        raise InputError(
            "Among the linked pairs one predictor is constant or follows from the others. Leave that column out."
        )

    # The line of the false candidates is shrunk to no relation by one record's worth, so that it can always be fitted.
    linked = expected[:, :1]
    design = np.column_stack([expected, expected * np.maximum(1 - linked, 0) / linked])
    shrinkage = np.diag(np.repeat([0.0, 1.0], terms))
    inverse = np.linalg.inv(design.T @ design + shrinkage)
    fitted = inverse @ design.T @ (y - y.mean())
    squares = (y - y.mean() - design @ fitted) ** 2 * len(y) / (len(y) - terms)
    # White's sandwich, since a doubtful link has a larger residual than a sure one.
    covariance = (inverse @ ((design.T * squares) @ design + squares.mean() * shrinkage) @ inverse)[:terms, :terms]
    slopes = fitted[:terms] * (np.arange(terms) > 0)
    # The covariance that certain links would give, from the residuals of the records whose links are nearly certain.
    # The high power picks those out. This serves only to say what share of the variance is due to linkage.
    sure = np.linalg.inv(expected.T @ expected)
    weight = sums_by(record, chance**2) ** 8
    if_certain = sure @ ((expected.T * (squares * weight)) @ expected) @ sure / weight.mean()

    # From the standardised predictors back to their own units.
    rescale = np.diag(np.append(1, 1 / spread))
    rescale[0, 1:] = -centre / spread
    estimate = rescale @ fitted[:terms] + y.mean() * (np.arange(terms) == 0)
    variance = np.diag(rescale @ covariance @ rescale.T) + (doubt * rescale @ slopes) ** 2
    share = np.clip(1 - np.diag(rescale @ if_certain @ rescale.T) / np.where(variance > 0, variance, np.inf), 0, 1)
    error = np.sqrt(variance)
    margin = stdtrit(len(y) - terms, 0.975) * error
    return Coefficients(estimate, error, estimate - margin, estimate + margin, share * (variance > 0), len(y))
