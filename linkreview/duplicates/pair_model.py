"""The probability that a given pair is one person, learned with no labels.

Given pairs were picked by someone, often for being alike, so their non-matches are no random strangers. A pair is
one person, or one of several kinds of two people. Each kind has its chance that a field holds one underlying value,
written twice (whose levels follow m), and not two values (whose levels follow u). Expectation-maximisation moves all
of these from priors that are strong enough to stand alone when there are only a few pairs.
"""

from collections.abc import Sequence

import numpy as np

from linkreview.core.arrays import Floats, Levels
from linkreview.core.settings.fields_and_passes import Field
from linkreview.duplicates.pair_levels import FIELDS
from linkreview.engine.compare.comparators import comparator_of, levels_of
from linkreview.engine.compare.scale import build_scale
from linkreview.engine.model.level_index import LevelIndex
from linkreview.engine.model.look_alikes import (
    GENERATIONS,
    HOUSEMATES,
    NAMESAKES,
    PERSONAL,
    STRANGERS,
    SUCCESSORS,
    TWINS,
)

# The prior share of the pairs that are of each kind of two people. The rest are one person.
_TWO_PEOPLE = {STRANGERS: 0.15, HOUSEMATES: 0.12, TWINS: 0.06, SUCCESSORS: 0.02, NAMESAKES: 0.1, GENERATIONS: 0.1}
# The chance that a field holds one value: if it is personal, if people move or change it, and if it is not shared.
_KEPT, _UNCHANGED, _COINCIDENCE = 0.997, 0.65, 0.002
# Levels that two different values reach more easily than one miswritten value does, with their shares of u.
LEVELS_OF_TWO_VALUES = {
    "other_sex": 0.1,
    "other_name": 0.02,
    "sound": 0.03,
    "letters_0.2": 0.03,
    "letters_0.34": 0.08,
    "word_and_initials": 0.04,
    "word": 0.4,
    "similar_mailbox": 0.2,
    "edits_2": 0.02,
    "street": 0.03,
    "similar_words": 0.03,
    "similar_street": 0.03,
    "number": 0.01,
    "two_parts": 0.01,
    "one_part_near": 0.005,
    "near_year": 0.02,
    "one_part": 0.01,
    "lone_part": 0.01,
    "one_of_two": 0.01,
    "too_little": 0.1,
    "different": 1.0,
}
_EXACT_SHARE, _CHANCE_LIKENESS = 0.65, 0.001
_PRIOR_PAIRS, _PRIOR_SHARE_OF_PAIRS = 100, 0.1
_ROUNDS = 40


def pair_probabilities(levels: Levels) -> Floats:
    """A pair with too little in common to stand alone, such as a bare name, stays below 0.5."""
    _, first, pattern, counts = np.unique(
        np.ravel_multi_index(tuple(levels.T), (32,) * len(FIELDS)),
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    patterns = levels[first]
    scales = [build_scale(levels_of(field), np.ones(1))[0] for field in FIELDS]
    layout = LevelIndex.of(scales)
    known, places = ~layout.missing, layout.places(patterns)
    of_two = np.array([LEVELS_OF_TWO_VALUES.get(level, 0.0) for scale in scales for level in scale.ids])
    prior_u = layout.normalised(known * np.maximum(of_two, _CHANCE_LIKENESS / np.where(layout.same, 100, 1)))
    miswritten = layout.normalised(layout.share * ~layout.same * np.where(of_two > 0, 0.05 * (1.01 - of_two), 1))
    prior_m = np.where(layout.same, _EXACT_SHARE, (1 - _EXACT_SHARE) * miswritten)
    prior_shares = np.array([1 - sum(_TWO_PEOPLE.values()), *_TWO_PEOPLE.values()])
    everything = tuple(field.kind for field in FIELDS)
    prior_one = np.array(
        [[_chance_of_one_value(field, shared) for field in FIELDS] for shared in (everything, *_TWO_PEOPLE)]
    )
    # The prior grows with the file, or a large file would bend the kinds into whatever fits it, named or not.
    strength = _PRIOR_PAIRS + _PRIOR_SHARE_OF_PAIRS * len(levels)

    shares, one, m, u = prior_shares, prior_one, prior_m, prior_u
    for _ in range(_ROUNDS):
        as_one = one[:, None, :] * m[places]
        either = np.where(known[places], as_one + (1 - one[:, None, :]) * u[places], 1.0)
        by_kind = shares[:, None] * either.prod(axis=2)
        by_kind /= by_kind.sum(axis=0)
        present = (by_kind * counts)[:, :, None] * known[places]
        ones = present * as_one / either
        shares = (by_kind @ counts + _PRIOR_PAIRS * prior_shares) / (len(levels) + _PRIOR_PAIRS)
        one = (ones.sum(axis=1) + strength * prior_one) / (present.sum(axis=1) + strength)
        m, u = (
            layout.normalised(np.bincount(places.ravel(), seen.sum(axis=0).ravel(), layout.size) + strength * prior)
            for seen, prior in ((ones, prior_m), (present - ones, prior_u))
        )
        # A file full of Daniels beside Danielles must not teach the model that this is how one name is miswritten.
        m = layout.normalised(np.where(of_two > 0, np.minimum(m, 3 * prior_m), m))

    identifying = np.array([comparator_of(field).identifying for field in FIELDS])[layout.field] & layout.same
    support = layout.total(patterns, (known & (of_two == 0)) * np.where(identifying, 2.0, 1.0))
    return (by_kind[0] * np.where(support >= 2, 1.0, 0.49))[pattern]


def _chance_of_one_value(field: Field, shared: Sequence[str | None]) -> float:
    if field.kind in PERSONAL:
        # Otherwise two people who share everything else would be one person over again.
        return _KEPT if field.kind in shared else 0.0 if "phone" in shared else _COINCIDENCE
    # Those who share a telephone may well share a mailbox.
    return _UNCHANGED if field.kind in shared or (field.kind == "email" and "phone" in shared) else _COINCIDENCE
