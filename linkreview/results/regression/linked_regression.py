"""A column of one file regressed on columns of the other, across plausible sets of links."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Floats
from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.design import Side
from linkreview.results.link_totals import FEWEST_DRAWS, Results, each_facing, facing, other
from linkreview.results.population.estimates import UNCLASSIFIED
from linkreview.results.regression.least_squares import Pooled, regress
from linkreview.results.sheets import Sheet, percent, span, to_precision, whole
from linkreview.results.variables import grouping, numbers, required_numbers
from linkreview.results.writers.table_file import Columns

MOST_TERMS = 60
REGRESSION_ASSUMES = (
    "Ordinary least squares, without survey weights, is fitted to each plausible set of links, and the fits are pooled "
    "by Rubin's rules. This assumes that the model's probabilities are right and that linked people are like the rest. "
    "The sets are drawn without regard to these columns, so doubtful links pull slopes a little towards zero."
)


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
    sets = each_facing(results.draw(draws, progress), other(side), progress)
    fit = regress(np.column_stack(list(terms.values())), y, sets)
    return Regression(response, ("(intercept)", *terms), fit, tuple(baselines))
