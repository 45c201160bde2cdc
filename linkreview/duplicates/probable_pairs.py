"""Duplicates within a linked file, with probabilities that can be added up to an overcount.

`detection` fits a model to one file alone, and lists whatever a reviewer should look at. A count needs more than that.
The linkage has learned from all its links how two records of one person differ, so its model weighs these pairs.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from threading import Lock
from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, sums_by
from linkreview.core.constraints import pair_keys
from linkreview.core.progress import Progress
from linkreview.core.settings import Settings
from linkreview.core.settings.design import SIDES, Side
from linkreview.core.settings.fields_and_passes import Pass
from linkreview.duplicates.alike_pairs import alike_pairs
from linkreview.duplicates.prior import expit, prior_log_odds
from linkreview.duplicates.relatives import agreements, could_be_relatives
from linkreview.engine.compare.blocking import plan
from linkreview.engine.compare.encode import encode
from linkreview.engine.compare.levels import Agreement
from linkreview.engine.model.look_alikes import ADDRESS, BIRTH, NAME
from linkreview.project.documents import Document
from linkreview.project.linkage import Linkage
from linkreview.project.weigher import Weigher

# A pair that is this much lighter than the log of the file's size would be unlikely even if everybody had a copy.
_HOPELESS = 3.0
# On less than two of these, a learned share of duplicates would take in whatever the model gets wrong about strangers.
_SIGNS, _FEWEST_SIGNS = (NAME, BIRTH, (*ADDRESS, "phone", "email"), ("identifier",)), 2


class ProbableDuplicates(NamedTuple):
    """`pairs` is (n, 2), with the lower row on the left."""

    pairs: Ints
    probability: Floats


@dataclass(frozen=True, eq=False)
class _Search:
    """`asked` names the fit and the rows that were searched for."""

    asked: str
    pairs: Ints
    probability: Floats


_NONE = ProbableDuplicates(np.empty((0, 2), np.intp), np.empty(0))
_SEARCHES: dict[Side, Document[_Search]] = {side: Document(f"cache/duplicates/{side}", _Search) for side in SIDES}
_searching = Lock()


def can_tell_duplicates(settings: Settings) -> bool:
    kinds = {field.kind for field in settings.fields or () if field.use == "compare"}
    return sum(not kinds.isdisjoint(sign) for sign in _SIGNS) >= _FEWEST_SIGNS


def probable_duplicates(linkage: Linkage, side: Side, rows: Ints | None, progress: Progress) -> ProbableDuplicates:
    """Those of these `rows`, or of all, anywhere in their file. The project keeps each file's latest search."""
    fit, a, b = linkage.fit, linkage.records("a"), linkage.records("b")
    assert fit and a and b
    if not can_tell_duplicates(linkage.settings):
        return _NONE
    asked = f"{linkage.fit_token} {'all' if rows is None else sha256(rows.astype(np.int64).tobytes()).hexdigest()}"
    with _searching:
        if not (done := _SEARCHES[side].read(linkage)) or done.asked != asked:
            weigher = linkage.weigher or Weigher(fit, encode(a.compared, b.compared, linkage.settings, progress))
            done = _Search(asked, *_search(weigher, linkage.settings.passes or (), side, rows, progress))
            _SEARCHES[side].write(linkage, done)
    return ProbableDuplicates(done.pairs, done.probability)


def _search(
    weigher: Weigher, passes: Sequence[Pass], side: Side, rows: Ints | None, progress: Progress
) -> ProbableDuplicates:
    comparison, model, moved = weigher.comparison, weigher.fit.model, _share_moved(weigher)
    within, homes = comparison.within(side), comparison.homes[side == "b"]
    size, kinds = within.n_a, [field.kind for field in comparison.fields]
    planned = plan(within if rows is None else comparison.between(side, rows, None), passes, progress)
    if size < 2 or not sum(planned.pairs_by_pass):
        return _NONE
    least = np.log(size * moved) - _HOPELESS
    a, b, pattern, patterns = alike_pairs(planned, weigher.level_weights(), least, progress)
    weights, agreement = model.weigh(weigher.translated(patterns.T)), agreements(within, patterns)
    elsewhere = _all_different(agreement[:, np.isin(kinds, ADDRESS)])
    wanted = (weights > np.log(size * np.where(elsewhere, moved, 1)) - _HOPELESS)[pattern]
    pairs, pattern = _each_once(a[wanted], b[wanted], pattern[wanted], rows)
    weights, elsewhere, together = weights[pattern], elsewhere[pattern], homes[pairs[:, 0]] == homes[pairs[:, 1]]

    alike = (agreement == Agreement.SAME) | (agreement == Agreement.CLOSE)
    signs = np.array([alike[:, np.isin(kinds, sign)].any(axis=1) for sign in _SIGNS])[:, pattern]
    firm = signs.sum(axis=0) >= _FEWEST_SIGNS
    # People are seldom listed twice on one form, and housemates of one name look as if they were.
    relatives = could_be_relatives(within, model, pairs[together], patterns[pattern[together]])
    exact = (agreement[:, np.isin(kinds, (*BIRTH, "identifier"))] == Agreement.SAME).any(axis=1)[pattern]
    firm[together] &= (signs[0] & exact)[together] & ~relatives

    searched, larger = size if rows is None else len(rows), max(comparison.n_a, comparison.n_b)
    all_pairs, probability = searched * (size - searched / 2), np.zeros(len(pairs))
    for kind, among in (
        (~together & ~elsewhere, all_pairs),
        # Far more second returns than links are from another address, so their share is learned apart.
        (~together & elsewhere, all_pairs * moved),
        # The model takes housemates to be as rare among pairs as they are across the two files.
        (together, all_pairs * larger / size),
    ):
        own = weights[kind & firm]
        probability[kind & firm] = expit(own + prior_log_odds(own, np.ones(len(own), int), among, imagined=0.1))
    return ProbableDuplicates(pairs, _with_housemates(pairs, weights - np.log(larger), probability, homes))


def _each_once(a: Ints, b: Ints, pattern: Ints, rows: Ints | None) -> tuple[Ints, Ints]:
    """Some `rows` against their whole file meet themselves, and each other twice."""
    pairs = np.sort(np.column_stack([a if rows is None else rows[a], b]), axis=1)
    kept = np.unique(pair_keys(pairs[:, 0], pairs[:, 1]), return_index=True)[1]
    kept = kept[pairs[kept, 0] != pairs[kept, 1]]
    return pairs[kept], pattern[kept]


def _all_different(agreement: Ints) -> Flags:
    """From (pairs, fields): whether some of these fields differ, and none is the same."""
    return np.asarray((agreement == Agreement.DIFFERENT).any(axis=1) & ~(agreement == Agreement.SAME).any(axis=1))


def _share_moved(weigher: Weigher) -> float:
    """Of the links, those whose addresses differ."""
    fit, addresses = weigher.fit, [field.name for field in weigher.comparison.fields if field.kind in ADDRESS]
    index = fit.model.layout
    moved = _all_different(index.agreement[index.places(fit.patterns)][:, np.isin(fit.model.names, addresses)])
    return float((fit.rough_probability[moved[fit.pattern]].sum() + 1) / (fit.rough_probability.sum() + 2))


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
