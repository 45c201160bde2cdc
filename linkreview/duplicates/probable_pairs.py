"""Duplicates within a linked file, with probabilities that can be added up to an overcount.

`detection` fits a model to one file alone, and lists whatever a reviewer should look at. A count needs more than that.
The linkage has learned from all its links how two records of one person differ, so its model weighs these pairs.
"""

from threading import Lock
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import expit

from linkreview.core.arrays import Flags, Floats, Ints, sums_by
from linkreview.core.constraints import pair_keys
from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.design import Side
from linkreview.duplicates.detection import MOST_PAIRS
from linkreview.duplicates.relatives import agreements, could_be_relatives
from linkreview.engine.compare.blocking import plan
from linkreview.engine.compare.encode import encode
from linkreview.engine.compare.levels import Agreement
from linkreview.engine.compare.scan import count_patterns
from linkreview.engine.model.fit_result import Fit
from linkreview.engine.model.look_alikes import ADDRESS
from linkreview.project.view import LinkageView
from linkreview.project.weigher import Weigher

# A pair that is this much lighter than the log of the file's size would be unlikely even if everybody had a copy.
_HOPELESS = 3.0
_STEPS = 40


class ProbableDuplicates(NamedTuple):
    """`pairs` is (n, 2), with the lower row on the left."""

    pairs: Ints
    probability: Floats


_found: WeakKeyDictionary[Fit, dict[tuple[Side, bytes], ProbableDuplicates]] = WeakKeyDictionary()
_searching = Lock()


def probable_duplicates(linkage: LinkageView, side: Side, rows: Ints | None, progress: Progress) -> ProbableDuplicates:
    """Those of these `rows`, or of all, anywhere in their file. The search is made once for each fit."""
    fit, a, b = linkage.fit, linkage.records("a"), linkage.records("b")
    assert fit and a and b
    with _searching:
        known, key = _found.setdefault(fit, {}), (side, b"" if rows is None else rows.tobytes())
        if key not in known:
            weigher = linkage.weigher or Weigher(fit, encode(a.compared, b.compared, linkage.settings, progress))
            known[key] = _search(weigher, linkage, side, rows, progress)
        return known[key]


def _search(
    weigher: Weigher, linkage: LinkageView, side: Side, rows: Ints | None, progress: Progress
) -> ProbableDuplicates:
    comparison, model = weigher.comparison, weigher.fit.model
    within, homes = comparison.within(side), comparison.homes[side == "b"]
    size = within.n_a
    compared = within if rows is None else comparison.between(side, rows, np.arange(size))
    planned = plan(compared, linkage.settings.passes or (), progress)
    if size < 2 or not sum(planned.pairs_by_pass):
        return ProbableDuplicates(np.empty((0, 2), np.intp), np.empty(0))
    scan = count_patterns(planned.tiles(), len(comparison.fields), progress, "Looking for duplicates")
    weights = model.weigh(weigher.translated(scan.patterns.T))
    at_address = np.isin([field.kind for field in comparison.fields], ADDRESS)
    elsewhere, moved = _all_different(agreements(within, scan.patterns)[:, at_address]), _share_moved(weigher)
    wanted = weights > np.log(size * np.where(elsewhere, moved, 1)) - _HOPELESS
    if (count := scan.counts[wanted].sum()) > max(MOST_PAIRS, 20 * size):
        raise InputError(
            f"{count:,} pairs of records within file {side.upper()} look alike, too many to tell its duplicates. "
            "Filter out the rows that repeat many times, or compare more columns."
        )
    a, b, pattern = scan.pairs(wanted, progress)
    a = a if rows is None else rows[a]
    pairs = np.sort(np.column_stack([a, b]), axis=1)
    kept = np.unique(pair_keys(pairs[:, 0], pairs[:, 1]), return_index=True)[1]
    kept = kept[a[kept] != b[kept]]
    pairs, pattern = pairs[kept], pattern[kept]

    # People are seldom listed twice on one form, and twins or a son named after his father look as if they were.
    together = homes[pairs[:, 0]] == homes[pairs[:, 1]]
    doubtful = np.zeros(len(pairs), bool)
    levels = scan.patterns[pattern[together]]
    doubtful[together] = could_be_relatives(within, model, pairs[together], levels)
    # Far more second returns than links are from another address, so their share is learned apart.
    elsewhere = elsewhere[pattern] & ~together
    searched = size if rows is None else len(rows)
    all_pairs, larger = searched * (size - searched / 2), max(comparison.n_a, comparison.n_b)
    weights, probability = weights[pattern], np.zeros(len(pairs))
    for kind, among in (
        (~together & ~elsewhere, all_pairs),
        (elsewhere, all_pairs * moved),
        # The model takes housemates to be as rare among pairs as they are across the two files.
        (together & ~doubtful, all_pairs * larger / size),
    ):
        probability[kind] = _with_learned_prior(weights[kind], among)
    return ProbableDuplicates(pairs, _with_housemates(pairs, weights - np.log(larger), probability, homes))


def _all_different(agreement: Ints) -> Flags:
    """From (pairs, fields): whether some of these fields differ, and none is the same."""
    return np.asarray((agreement == Agreement.DIFFERENT).any(axis=1) & ~(agreement == Agreement.SAME).any(axis=1))


def _share_moved(weigher: Weigher) -> float:
    """Of the links, those whose addresses differ."""
    fit, addresses = weigher.fit, [field.name for field in weigher.comparison.fields if field.kind in ADDRESS]
    index = fit.model.layout
    moved = _all_different(index.agreement[index.places(fit.patterns)][:, np.isin(fit.model.names, addresses)])
    return float((fit.rough_probability[moved[fit.pattern]].sum() + 1) / (fit.rough_probability.sum() + 2))


def _with_learned_prior(weights: Floats, all_pairs: float) -> Floats:
    """By expectation-maximisation of the share of all pairs that are one person."""
    expected = 1.0
    for _ in range(_STEPS):
        probability = expit(weights + np.log((expected + 0.1) / all_pairs))
        expected = float(probability.sum())
    return np.asarray(probability)


def _with_housemates(pairs: Ints, log_odds: Floats, probability: Floats, homes: Ints) -> Floats:
    """A household often answers twice as a whole.

    Given that two returns share someone else, a pair of their members has the `log_odds` that it would have across the
    linked files, and each member is in the other return at most once.
    """
    one, other = homes[pairs[:, 0]], homes[pairs[:, 1]]
    apart = np.flatnonzero(one != other)
    one, other, own = one[apart], other[apart], probability[apart]
    returns = np.unique(pair_keys(np.minimum(one, other), np.maximum(one, other)), return_inverse=True)[1]
    # Each end of a pair has rivals: that record's other pairs with the same return.
    ends = [
        np.unique(pair_keys(rows, returns), return_inverse=True)[1]
        for rows in np.where(one < other, pairs[apart].T, pairs[apart].T[::-1])
    ]
    none = np.log1p(-np.minimum(own, 1 - 1e-12))
    of_others = sums_by(returns, none)[returns] - sum(sums_by(end, none)[end] for end in ends) + none
    odds = np.exp(np.minimum(log_odds[apart], 30))
    paired = odds / (1 + sum(sums_by(end, odds)[end] for end in ends) - odds)
    shared = -np.expm1(np.minimum(of_others, 0))
    result = probability.copy()
    result[apart] = shared * paired + (1 - shared) * np.minimum(own, paired)
    return result
