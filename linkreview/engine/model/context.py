"""How much more, or less, a record needs a partner than the average record of its file does.

u describes all records, but the alternative to a link is that both records are among the unlinked. Where records
like this one nearly all have partners (a census's records in the surveyed areas, the rest of a linked household),
that alternative is rarer than u makes it, by (the file's share unlinked) / (the share unlinked among such records).
"""

from collections.abc import Sequence

import numpy as np

from linkreview.core.arrays import Floats, Ints, sums_by
from linkreview.engine.model.pattern_counts import evenly_chosen

_LARGEST = 3.0
_SWEEPS = 2
_STRENGTHS = np.array([1.0, 4.0, 16.0, 64.0])[:, None]
_TRIAL_RECORDS = 4000
_SMALLEST_POOL = 30
# What a field must add to the log-likelihood of who is linked, in all and for each link.
_LEAST_GAIN, _LEAST_GAIN_PER_RECORD = 15.0, 0.01


def context_weights(fields: Sequence[Ints], linked: Floats, shuffled: Ints) -> Floats:
    """`fields` holds each record's code in each field, and `linked` each record's probability of having a link.

    A record's own link never counts towards its own weight.
    """
    overall = (linked.sum() + 1) / (len(linked) + 2)
    # The trial takes linked and unlinked records alike, however rare either is.
    chance = np.minimum(_TRIAL_RECORDS / 2 / len(linked) * (linked / overall + (1 - linked) / (1 - overall)), 1)[
        shuffled
    ]
    picked, stands_for = evenly_chosen(chance)
    trial = shuffled[picked]
    least = max(_LEAST_GAIN, _LEAST_GAIN_PER_RECORD * len(linked) * overall * (1 - overall))

    def fit_of(rates: Floats) -> Floats:
        return (linked[trial] * np.log(rates) + (1 - linked[trial]) * np.log1p(-rates)) @ stands_for

    rates = np.full(len(linked), overall)
    for codes in sorted(fields, key=lambda codes: np.count_nonzero(np.bincount(codes))) * _SWEEPS:
        sums = np.bincount(codes), sums_by(codes, linked), sums_by(codes, rates)
        gains = fit_of(_updated(sums, codes[trial], linked[trial], rates[trial], _STRENGTHS)) - fit_of(rates[trial])
        if gains.max() > least:
            rates = _updated(sums, codes, linked, rates, _STRENGTHS[gains.argmax()])
    return np.clip(np.log((1 - overall) / _unlinked_shares(rates, linked, overall)), -_LARGEST, _LARGEST)


def _unlinked_shares(rates: Floats, linked: Floats, overall: float) -> Floats:
    """The rates rank records well but overstate, so each takes the share that is seen among records ranked alike.

    Neighbouring ranks are pooled until the shares never rise.
    """
    ranks = np.round(2 * np.log(rates / (1 - rates))).astype(np.int64)
    ranks -= ranks.min()
    pools: list[tuple[float, float, float]] = []
    for unlinked, records in zip(np.bincount(ranks, 1 - linked), np.bincount(ranks), strict=True):
        width = 1.0
        while pools and (pools[-1][1] < _SMALLEST_POOL or unlinked * pools[-1][1] >= pools[-1][0] * records):
            unlinked, records, width = map(sum, zip(pools.pop(), (unlinked, records, width), strict=True))
        pools.append((unlinked, records, width))
    unlinked, records, widths = np.array(pools).T
    return np.repeat((unlinked + 2) / (records + 2 / (1 - overall)), widths.astype(np.int64))[ranks]


def _updated(sums: tuple[Ints, Floats, Floats], codes: Ints, linked: Floats, rates: Floats, strength: Floats) -> Floats:
    """Each record's rate, moved by how the other records with its value compare with what was expected of them."""
    others, seen, expected = sums[0][codes] - 1, sums[1][codes] - linked, sums[2][codes] - rates
    yes, no = strength * rates, strength * (1 - rates)
    for_link = rates * (np.maximum(seen, 0) + yes) / (np.maximum(expected, 0) + yes)
    against = (1 - rates) * (np.maximum(others - seen, 0) + no) / (np.maximum(others - expected, 0) + no)
    return np.clip(for_link / (for_link + against), 1e-7, 1 - 1e-7)
