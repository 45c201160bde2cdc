"""A column of one file regressed on columns of the other, by least squares on each plausible set of links.

The fits are pooled by Rubin's rules for multiple imputation.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from linkreview.core.arrays import Floats, Ints
from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.design import Side
from linkreview.results.run_results import FEWEST_DRAWS, Results, facing, other
from linkreview.results.sheets import Sheet, percent, span, to_precision, whole
from linkreview.results.variables import UNCLASSIFIED, grouping, numbers, required_numbers
from linkreview.results.writers.table_formats import Columns

MOST_TERMS = 60
REGRESSION_ASSUMES = (
    "Ordinary least squares, without survey weights, is fitted to each plausible set of links, and the fits are pooled "
    "by Rubin's rules. This assumes that the model's probabilities are right and that linked people are like the rest. "
    "The sets are drawn without regard to these columns, so doubtful links pull slopes a little towards zero."
)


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


@dataclass(frozen=True, eq=False)
class Regression:
    response: str
    terms: tuple[str, ...]
    fit: Pooled
    baselines: tuple[str, ...]

    def table(self) -> Columns:
        figures = ("estimate", "standard_error", "low", "high", "linkage_share_of_variance")
        return {"term": list(self.terms)} | {name: getattr(self.fit, name) for name in figures}

    def sheet(self) -> Sheet:
        fit = self.fit
        rows = []
        for place, term in enumerate(self.terms):
            values = (fit.estimate, fit.standard_error, fit.low, fit.high)
            estimate, error, low, high = (to_precision(each[place], fit.standard_error[place]) for each in values)
            rows.append((term, estimate, error, span(low, high), percent(fit.linkage_share_of_variance[place], 0)))
        used = f"{fit.draws} sets of links, each with about {whole(fit.pairs)} pairs that have every value."
        if self.baselines:
            used += f" Categories are compared with {', '.join(self.baselines)}."
        headers = ("Term", "Estimate", "Standard error", "95% interval", "Variance from linkage")
        return Sheet(f"Regression of {self.response}", headers, tuple(rows), (used, REGRESSION_ASSUMES))


def fit_regression(
    results: Results,
    side: Side,
    response: str,
    predictors: Sequence[str],
    categories: Sequence[str],
    progress: Progress,
    draws: int = FEWEST_DRAWS,
) -> Regression:
    """`response` is a column of file `side`. `categories`, and `predictors` that hold text, become indicators."""
    if not predictors and not categories:
        raise InputError(f"Choose at least one column of {results.name(other(side))} to regress on.")
    results.check_draws(draws, fewest=2)
    y = required_numbers(results, side, response)
    terms: dict[str, Floats] = {}
    baselines = []
    for name in dict.fromkeys([*predictors, *categories]):
        values = None if name in categories else numbers(results, other(side), name)
        if values is not None:
            terms[name] = values
            continue
        groups = grouping(results, other(side), name)
        rows, partners = facing(results.accepted_pairs, other(side)).T
        sizes = np.bincount(groups.named[rows[~np.isnan(y[partners])]], minlength=len(groups.labels))
        sizes[UNCLASSIFIED] = 0
        seen = np.flatnonzero(sizes)
        if not 2 <= len(seen) <= MOST_TERMS - len(terms):
            raise InputError(
                f"'{name}' has {len(seen):,} categories among the links. It needs at least 2, and a regression may "
                f"have {MOST_TERMS} terms in all. Choose another column."
            )
        baselines.append(f"{name} = {groups.labels[sizes.argmax()]}")
        # A category that no accepted link has cannot be estimated in every draw, so its records are left out.
        for group in seen[seen != sizes.argmax()]:
            terms[f"{name} = {groups.labels[group]}"] = np.where(sizes[groups.named], groups.named == group, np.nan)
    sets = results.draw(draws, progress)
    fit = regress(np.column_stack(list(terms.values())), y, (facing(links, other(side)) for links in sets))
    return Regression(response, ("(intercept)", *terms), fit, tuple(baselines))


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
    linkage = (1 + 1 / draws) * estimates.var(axis=0, ddof=1)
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
