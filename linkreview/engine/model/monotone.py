"""Agreeing more closely never weighs less, whatever was learned."""

from collections.abc import Callable, Sequence

import numpy as np

from linkreview.core.arrays import Floats, Levels
from linkreview.engine.model.error_chain import CLOSE, GROSS, SAME, ErrorChain
from linkreview.engine.model.level_index import LevelIndex

# Lighter patterns than this are not worth putting in order.
_LEAST_ORDERED = 2.0


def in_order_of_agreement(layout: LevelIndex, counts: Floats, u: Floats) -> Floats:
    """Counts of links at each level, moved so that no level weighs more than "same" or less than "different".

    "Same" is taken in the level's own band, or at its heaviest for a level that has no bands.
    """
    ratios = counts / u
    heaviest = np.maximum.reduceat(ratios * layout.same, layout.starts[:-1])[layout.field]
    ceiling = np.where(layout.bands > 1, ratios[layout.first_same + layout.band], heaviest)
    ratios = np.where(layout.same | layout.missing, ratios, np.minimum(ratios, ceiling))
    different = ratios[layout.different][layout.field]
    return np.where(layout.missing, counts, np.maximum(ratios, different) * u)


def credit_for_agreeing(layout: LevelIndex, chain: ErrorChain, level_weights: Floats, patterns: Levels) -> Floats:
    """What raises a pattern to the weight that it would have with more errors, where true pairs seldom lack errors."""
    states, places = layout.distinct(chain.states_of(layout, patterns))
    strangers, same = chain.with_independent_errors(1 - 1e-9), np.exp(chain.log_within) * layout.same
    # Agreeing must be no lighter even on the commonest values, which weigh this much less than the state as a whole.
    lightest = np.minimum.reduceat(np.where(layout.same, level_weights, np.inf), layout.starts[:-1])
    common = np.minimum(lightest + np.log(layout.by_field(same * np.exp(-level_weights))), 0)

    def weigh(states: Levels) -> Floats:
        return chain.log_state_density(states) - strangers.log_state_density(states) + (states == SAME) @ common

    worse = np.zeros((layout.fields, 4), np.uint8)
    worse[:, [SAME, CLOSE]] = GROSS
    weights = weigh(states)
    return (_climb(layout, states, weights, weigh, worse) - weights)[places]


def no_heavier_than_agreeing(
    layout: LevelIndex, chain: ErrorChain, patterns: Levels, weigh: Callable[[Levels], Floats], fields: Sequence[int]
) -> Floats:
    """Each weight, lowered to the lightest that is reached by mending one gross error of these fields after another.

    A level with no bands is held against the commonest values, so that it is lighter than agreeing on any.
    """
    bands, first = layout.bands, layout.starts[layout.field]
    same = layout.first_same + np.where(bands > 1, layout.band, bands[layout.first_same] - 1)
    mended = np.zeros((layout.fields, np.diff(layout.starts).max()), np.uint8)
    mended[layout.field, np.arange(layout.size) - first] = (same - first) * (chain.states == GROSS)
    mended[np.setdiff1d(np.arange(layout.fields), fields)] = 0
    weights = weigh(patterns)
    some = np.flatnonzero(weights > _LEAST_ORDERED)
    weights[some] = -_climb(layout, patterns[some], -weights[some], lambda tried: -weigh(tried), mended)
    return weights


def no_lighter_than_differing(
    layout: LevelIndex, patterns: Levels, weigh: Callable[[Levels], Floats], fields: Sequence[int]
) -> Floats:
    """Each weight, raised to the heaviest that is reached by making one partial agreement after another "different"."""
    sizes, own = np.diff(layout.starts), np.arange(layout.size) - layout.starts[layout.field]
    partial = np.isin(layout.field, fields) & ~layout.same & ~layout.missing & (own < sizes[layout.field] - 1)
    different = np.zeros((layout.fields, sizes.max()), np.uint8)
    different[layout.field, own] = (sizes[layout.field] - 1) * partial
    return _climb(layout, patterns, weigh(patterns), weigh, different)


def _climb(
    layout: LevelIndex, rows: Levels, scores: Floats, score: Callable[[Levels], Floats], changes: Levels
) -> Floats:
    """Each row's highest score by steepest ascent. `changes[field, entry]` is what an entry may become, or 0."""
    scores, rising = scores.copy(), np.arange(len(rows))
    while len(rising):
        some, field = np.nonzero(changes[np.arange(rows.shape[1]), rows])
        tried = rows[some]
        tried[np.arange(len(some)), field] = changes[field, rows[some, field]]
        distinct, places = layout.distinct(tried)
        found = score(distinct)[places]
        order = np.flatnonzero(found > scores[rising[some]] + 1e-9)
        order = order[np.lexsort((-found[order], some[order]))]
        best = order[np.diff(some[order], prepend=-1) > 0]
        rising, rows = rising[some[best]], tried[best]
        scores[rising] = found[best]
    return scores
