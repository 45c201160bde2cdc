"""Pairs of records in one file that are likely to be one person.

The file is dealt at random into two halves, which makes an ordinary linkage that half of all duplicates lie across.
The model fitted to that linkage then weighs the pairs of the whole file.
"""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, Levels
from linkreview.core.constraints import Constraints, pair_keys
from linkreview.core.errors import InputError
from linkreview.core.groups import tally
from linkreview.core.progress import Progress
from linkreview.core.settings import Settings
from linkreview.core.settings.design import Side
from linkreview.core.settings.estimation import ModelSettings
from linkreview.core.settings.fields_and_passes import Pass
from linkreview.duplicates.alike_pairs import alike_pairs, check_count
from linkreview.duplicates.prior import expit, prior_log_odds
from linkreview.duplicates.relatives import (
    agreements,
    are_two_housemates,
    could_be_namesakes_at_home,
    could_be_relatives,
)
from linkreview.engine.compare.blocking import plan
from linkreview.engine.compare.comparison import Comparison
from linkreview.engine.compare.encode import encode
from linkreview.engine.compare.levels import Agreement
from linkreview.engine.model.fit import fit
from linkreview.engine.model.link_model import LinkModel
from linkreview.engine.records.prepare import Records, prepare
from linkreview.engine.records.table import Table
from linkreview.engine.suggest.columns import suggest_columns
from linkreview.engine.suggest.passes import suggest_passes

MOST_PAIRS = 5_000_000
_LEAST_PROBABILITY = 0.05
_CLEAR_LEAD = 3.0
# Up to this many records, namesakes with one date of birth are far rarer than a record entered twice.
_SMALL_FILE, _ODDS_OF_A_COPY = 300, 5.0
_MOST_DEALS, _MOST_RELATIVES, _FEW_LINKS = 4, 0.12, 20


@dataclass(frozen=True, eq=False)
class Found:
    """`pairs` is (n, 2) rows of `records`, the lower row on the left and the likeliest pair first.

    However likely the model finds it, a pair is never merged without a reviewer if it `needs_review`: it could be
    `relatives`, too little of it is filled in, or one of its records could as well be someone else.
    """

    records: Records
    comparison: Comparison
    pairs: Ints
    probability: Floats
    relatives: Flags
    needs_review: Flags
    warnings: tuple[str, ...]


def find_duplicates(table: Table, settings: Settings, side: Side, progress: Progress) -> Found:
    """`table` is the file as read. Of `settings`, only what bears on `side` is used, and the rest is suggested."""
    if len(table) < 2:
        raise InputError(f"{table.name} has only one record, so it has no duplicates.")
    settings, warnings = suggest_columns(table, table, _for_one_file(settings, side), progress)
    records = prepare(table, settings.a)
    if len(records) < 2:
        raise InputError(f"Only one record of {table.name} passes the filter, so it has no duplicates.")
    comparison = encode(records.compared, records.compared, settings, progress).within("a")
    model, passes = _fitted_model(comparison, progress)

    planned = plan(comparison, passes, progress)
    # A pair that is this light would be unlikely even if everybody had a copy.
    least = np.log(len(records) / 2 * _LEAST_PROBABILITY)
    a, b, pattern, patterns = alike_pairs(planned, [table.weights for table in model.tables], least, progress)
    weights = model.weigh(patterns)
    log_odds = weights + prior_log_odds(weights, tally(pattern, len(patterns)), planned.all_pairs, imagined=1)
    copies = _plain_copies(comparison, patterns)
    log_odds[copies] = np.maximum(log_odds[copies], _ODDS_OF_A_COPY)
    wanted = (expit(log_odds) >= _LEAST_PROBABILITY)[pattern]
    check_count(int(wanted.sum()), MOST_PAIRS)
    a, b, pattern, rank = a[wanted], b[wanted], pattern[wanted], comparison.ranks_a
    order = np.lexsort((rank[b], rank[a], -log_odds[pattern]))
    pairs, pattern = np.sort(np.stack([a[order], b[order]], axis=1), axis=1), pattern[order]
    listed = ~are_two_housemates(comparison, pairs, patterns[pattern])
    pairs, pattern = pairs[listed], pattern[listed]
    levels = patterns[pattern]
    relatives = could_be_relatives(comparison, model, pairs, levels)
    relatives |= could_be_namesakes_at_home(comparison, pairs, levels)
    needs_review = relatives | ~(model.stands_alone(levels) | copies[pattern])
    needs_review |= _torn(pairs, log_odds[pattern], ~needs_review & (log_odds[pattern] > 0))
    return Found(records, comparison, pairs, expit(log_odds[pattern]), relatives, needs_review, warnings)


def _for_one_file(settings: Settings, side: Side) -> Settings:
    file = getattr(settings, side)
    fields = settings.fields and tuple(
        field.replace(a=main, b=main, or_a=tuple(others) or None, or_b=tuple(others) or None, shift=0.0)
        for field in settings.fields
        for main, *others in [field.groups(side)]
    )
    left_out = tuple(
        entry.replace(file=each) for entry in settings.left_out if entry.file == side for each in ("a", "b")
    )
    # Which records tend to have a partner says nothing when any record may have been entered twice.
    model = ModelSettings(context=False, households=False)
    return Settings(seed=settings.seed, a=file, b=file, fields=fields, left_out=left_out, model=model)


def _fitted_model(comparison: Comparison, progress: Progress) -> tuple[LinkModel, tuple[Pass, ...]]:
    """Housemates outnumber duplicates, so a fit can take them for links. The file is then dealt again, with the
    duplicates found so far kept across the halves, where they stand out better."""
    rng = np.random.default_rng(comparison.settings.seed)
    rows = _with_two_copies_at_most(comparison)
    across, passes, tries = np.empty((0, 2), np.int32), None, []
    for _ in range(_MOST_DEALS):
        rest = rng.permutation(rows[~np.isin(rows, across)])
        left, right = np.append(across[:, 0], rest[::2]), np.append(across[:, 1], rest[1::2])
        halves = comparison.between("a", left, right)
        passes = suggest_passes(halves, progress) if passes is None else passes
        fitted = fit(halves, halves.settings.replace(passes=passes), Constraints(), progress)
        pairs, chances = np.stack([fitted.a, fitted.b], axis=1), fitted.rough_probability
        relatives = could_be_relatives(halves, fitted.model, pairs, fitted.patterns[fitted.pattern])
        tries.append((chances[relatives].sum() / (chances.sum() + _FEW_LINKS), fitted.model))
        if tries[-1][0] <= _MOST_RELATIVES:
            break
        links = pairs[fitted.best_links[~relatives[fitted.best_links]]]
        across = np.stack([left[links[:, 0]], right[links[:, 1]]], axis=1)
    _, model = min(tries, key=lambda entry: entry[0])
    return model, passes or ()


def _with_two_copies_at_most(comparison: Comparison) -> Ints:
    """Only one pair of a record's many copies can be a link, so the rest would teach that strangers often agree."""
    rows = comparison.shuffled_a
    # The shuffled order follows from the values, so copies stand together in it.
    codes = np.array([field.values.a[0][rows] for field in comparison.fields])
    return np.delete(rows, 2 + np.flatnonzero((codes[:, 2:] == codes[:, :-2]).all(axis=0)))


def _plain_copies(comparison: Comparison, patterns: Levels) -> Flags:
    """The same name and date, and nothing different. A small file cannot show the model how rare that is by chance."""
    agreement = agreements(comparison, patterns)

    def same(kind: str) -> Flags:
        return (agreement[:, [field.kind == kind for field in comparison.fields]] == Agreement.SAME).any(axis=1)

    named = same("full_name") | (same("given_name") & same("family_name"))
    alike = ((agreement == Agreement.SAME) | (agreement == Agreement.MISSING)).all(axis=1)
    return named & same("date") & alike & (comparison.n_a <= _SMALL_FILE)


def _torn(pairs: Ints, log_odds: Floats, likely: Flags) -> Flags:
    """The likely pairs of a record that is about as like two others, which are not like each other."""
    places = np.flatnonzero(likely).repeat(2)
    record, partner = pairs[likely].ravel(), pairs[likely, ::-1].ravel()
    _, first, which = np.unique(record, return_index=True, return_inverse=True)
    best = first[which]
    between = pair_keys(np.minimum(partner, partner[best]), np.maximum(partner, partner[best]))
    alike = (partner == partner[best]) | np.isin(between, pair_keys(*pairs[likely].T))
    rivals = ~alike & (log_odds[places[best]] - log_odds[places] < _CLEAR_LEAD)
    torn = np.zeros(len(pairs), bool)
    torn[places[rivals]] = torn[places[best[rivals]]] = True
    return torn
