"""How much more, or less, a record needs a partner than the average record of its file does.

u describes all records, but the alternative to a link is that both records are among the unlinked. Where records
like this one nearly all have partners (a census's records in the surveyed areas),
that alternative is rarer than u makes it, by (the file's share unlinked) / (the share unlinked among such records).
"""

from collections.abc import Sequence

import numpy as np

from linkreview.core.arrays import Floats, Ints, for_kernel, sums_by
from linkreview.core.kernels import kernel
from linkreview.engine.model.pattern_counts import evenly_chosen

_LARGEST = 3.0
_SWEEPS = 2
_STRENGTHS = np.array([1.0, 4.0, 16.0, 64.0])[:, None]
_TRIAL_RECORDS = 4000
_SMOOTHING = 0.1
# What a field must add to the log-likelihood of who is linked, in all and for each link.
_LEAST_GAIN, _LEAST_GAIN_PER_RECORD = 15.0, 0.01


def linked_rates(fields: Sequence[Ints], linked: Floats, shuffled: Ints, homes: Ints) -> Floats:
    """For each record, the share of records like it that have a link.

    `fields` holds each record's code in each field, `linked` its probability of having a link, and `homes` its
    household. The links of a record and of its housemates never count towards its own rate.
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

    rates, by_home = np.full(len(linked), overall), np.argsort(homes, kind="stable")
    for codes in sorted(fields, key=lambda codes: np.count_nonzero(np.bincount(codes))) * _SWEEPS:
        others = np.empty((3, len(codes)))
        totals = np.array([np.bincount(codes), sums_by(codes, linked), sums_by(codes, rates)])
        _sum_other_homes(
            for_kernel(codes, np.int32), linked, rates, for_kernel(homes, np.int32), by_home, totals, others
        )
        gains = fit_of(_updated(others[:, trial], rates[trial], _STRENGTHS)) - fit_of(rates[trial])
        if gains.max() > least:
            rates = _updated(others, rates, _STRENGTHS[gains.argmax()])
    # The rates rank records well but overstate, so each takes the share that is seen among records ranked alike.
    ranks = np.round(2 * np.log(rates / (1 - rates))).astype(np.int64)
    ranks -= ranks.min()
    nearby = _SMOOTHING ** np.abs(np.subtract.outer(*[np.arange(ranks.max() + 1)] * 2))
    return ((nearby @ np.bincount(ranks, linked) + 2 * overall) / (nearby @ np.bincount(ranks) + 2))[ranks]


def context_weights(rates: Floats) -> Floats:
    return np.clip(np.log((1 - rates.mean()) / (1 - rates)), -_LARGEST, _LARGEST)


def _updated(others: Floats, rates: Floats, strength: Floats) -> Floats:
    """Each record's rate, moved by how the `others` with its value compare with what was expected of them."""
    records, seen, expected = others
    yes, no = strength * rates, strength * (1 - rates)
    for_link = rates * (np.maximum(seen, 0) + yes) / (np.maximum(expected, 0) + yes)
    against = (1 - rates) * (np.maximum(records - seen, 0) + no) / (np.maximum(records - expected, 0) + no)
    return np.clip(for_link / (for_link + against), 1e-7, 1 - 1e-7)


@kernel
def _sum_other_homes(
    codes: Ints, linked: Floats, rates: Floats, homes: Ints, by_home: Ints, totals: Floats, others: Floats
) -> None:
    """`totals` is (3, codes) of records, links and rates. `others` gets each record's code's, less its home's."""
    first = 0
    while first < len(by_home):
        stop = first + 1
        while stop < len(by_home) and homes[by_home[stop]] == homes[by_home[first]]:
            stop += 1
        for record in by_home[first:stop]:
            code = codes[record]
            records, seen, expected = totals[0, code], totals[1, code], totals[2, code]
            for mate in by_home[first:stop]:
                if codes[mate] == code:
                    records, seen, expected = records - 1, seen - linked[mate], expected - rates[mate]
            others[0, record], others[1, record], others[2, record] = records, seen, expected
        first = stop
