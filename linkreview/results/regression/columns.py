"""The columns of the two files as the terms of a regression, and its coefficients as a sheet and a table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Floats
from linkreview.core.errors import InputError
from linkreview.core.settings.design import Side
from linkreview.project.journal.decisions import NO_ROW
from linkreview.results.matches import Matches, modelled_matches
from linkreview.results.regression.lahiri_larsen import Coefficients, regress
from linkreview.results.run_results import Results, facing, other
from linkreview.results.sheets import Sheet, percent, span, to_precision
from linkreview.results.variables import UNCLASSIFIED, grouping, numbers, required_numbers
from linkreview.results.writers.cells import Columns

MOST_TERMS = 60
REGRESSION_ASSUMES = (
    "This is Lahiri and Larsen's estimator: each record is regressed on its possible partners' values, weighted by "
    "their probabilities, so that false links do not pull slopes towards zero. It assumes that linked people are like "
    "the rest, and that links which the model is sure of are right. Survey weights are not used."
)


@dataclass(frozen=True, eq=False)
class Regression:
    response: str
    terms: tuple[str, ...]
    fit: Coefficients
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
        used = f"{fit.records:,} records are probably linked and have every value."
        if self.baselines:
            used += f" Categories are compared with {', '.join(self.baselines)}."
        headers = ("Term", "Estimate", "Standard error", "95% interval", "Variance from linkage")
        return Sheet(f"Regression of {self.response}", headers, tuple(rows), (used, REGRESSION_ASSUMES))


def fit_regression(
    results: Results, side: Side, response: str, predictors: Sequence[str], categories: Sequence[str]
) -> Regression:
    """`response` is a column of file `side`. `categories`, and `predictors` that hold text, become indicators."""
    if not predictors and not categories:
        raise InputError(f"Choose at least one column of {results.name(other(side))} to regress on.")
    matches = modelled_matches(results, side)
    matches = matches.where(matches.partner != NO_ROW)
    y = required_numbers(results, side, response)
    # Each term has a value for each of the matches, since most of a census is in none.
    terms: dict[str, Floats] = {}
    baselines = []
    for name in dict.fromkeys([*predictors, *categories]):
        if name not in categories and (found := numbers(results, other(side), name)):
            terms[name] = found.at(matches.partner)
            continue
        groups = grouping(results, other(side), name)
        rows, partners = facing(results.accepted_pairs, other(side)).T
        sizes = np.bincount(groups.named[rows[~np.isnan(y.at(partners))]], minlength=len(groups.labels))
        sizes[UNCLASSIFIED] = 0
        seen = np.flatnonzero(sizes)
        if not 2 <= len(seen) <= MOST_TERMS - len(terms):
            raise InputError(
                f"'{name}' has {len(seen):,} categories among the links. It needs at least 2, and a regression may "
                f"have {MOST_TERMS} terms in all. Choose another column."
            )
        baselines.append(f"{name} = {groups.labels[sizes.argmax()]}")
        # A category that no accepted link has cannot be estimated, so its records are left out.
        own = groups.named[matches.partner]
        for group in seen[seen != sizes.argmax()]:
            terms[f"{name} = {groups.labels[group]}"] = np.where(sizes[own], own == group, np.nan)
    fit = regress_on_matches(matches, np.column_stack(list(terms.values())), y.at(matches.row))
    return Regression(response, ("(intercept)", *terms), fit, tuple(baselines))


def regress_on_matches(matches: Matches, predictors: Floats, response: Floats) -> Coefficients:
    """Each match has a row of `predictors`, which are its partner's, and its own record's `response`."""
    # The error that the probabilities have in common makes all slopes too large or too small together.
    doubt = float((matches.common @ matches.amount) / (matches.amount @ matches.amount or 1))
    _, first, record = np.unique(matches.row, return_index=True, return_inverse=True)
    pairs = np.column_stack([np.arange(len(record)), record])
    return regress(predictors, response[first], pairs, matches.amount, doubt)
