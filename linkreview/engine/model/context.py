"""How much more, or less, a record needs a partner than the average record of its file does.

u describes all records, but the alternative to a link is that both records are among the unlinked. Where records
like this one nearly all have partners (a census's records in the surveyed areas),
that alternative is rarer than u makes it, by (the file's share unlinked) / (the share unlinked among such records).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from linkreview.core.arrays import Floats, Ints, Levels, for_kernel, stretches, sums_by
from linkreview.core.groups import gather, tally
from linkreview.core.kernels import kernel
from linkreview.engine.model.pattern_counts import evenly_chosen

_LARGEST = 3.0
_SWEEPS = 2
_STRENGTHS = np.array([1.0, 4.0, 16.0, 64.0])[:, None]
_TRIAL_RECORDS, _LEAST_TRIAL_POOL = 4000, 100_000
_SMOOTHING = 0.1
# What a field must add to the log-likelihood of who is linked, in all and for each link.
_LEAST_GAIN, _LEAST_GAIN_PER_RECORD = 15.0, 0.01
# Records are ranked by twice their log odds, which lie within half of this on either side of 0.
_RANKS, _LEAST_RATE = 68, 1e-7


@dataclass(frozen=True, eq=False)
class LinkedRates:
    """Of the records like record i, the share `rates[group[i]]` have a link. `mean` is over all the records."""

    group: Levels
    rates: Floats
    mean: float

    @classmethod
    def alike(cls, records: int, rate: float) -> "LinkedRates":
        return cls(np.zeros(records, np.uint8), np.array([rate]), rate)

    def weights(self, step: float = 0.0) -> Floats:
        """What each record adds to the weights of its pairs, rounded to any `step`."""
        if len(self.rates) == 1:
            return np.zeros(len(self.group), np.float32)
        weights = np.clip(np.log((1 - self.mean) / (1 - self.rates)), -_LARGEST, _LARGEST)
        weights = np.round(weights / step) * step if step else weights
        return weights.astype(np.float32)[self.group]


def linked_rates(fields: Sequence[Ints], linked: Floats, shuffled: Ints, homes: Ints) -> LinkedRates:
    """Learned from the `shuffled` rows, of which no other record has a link.

    `fields` holds each record's code in each field, `linked` its probability of having a link, and `homes` its
    household. The links of a record and of its housemates never count towards its own rate.
    """
    records = len(shuffled)
    overall = (float(linked.sum()) + 1) / (records + 2)
    # The trial takes linked and unlinked records alike, however rare either is.
    pool = shuffled[: max(_LEAST_TRIAL_POOL, int(_TRIAL_RECORDS / 2 / min(overall, 1 - overall)))]
    own = linked[pool].astype(np.float64)
    chance = np.minimum(_TRIAL_RECORDS / 2 / len(pool) * (own / overall + (1 - own) / (1 - overall)), 1)
    picked, stands_for = evenly_chosen(chance)
    trial, own, stands_for = pool[picked], own[picked], stands_for * records / len(pool)
    least = max(_LEAST_GAIN, _LEAST_GAIN_PER_RECORD * records * overall * (1 - overall))

    def fit_of(rates: Floats) -> Floats:
        return (own * np.log(rates) + (1 - own) * np.log1p(-rates)) @ stands_for

    rates, renewals, tried = np.zeros(len(linked), np.float32), 0, dict[int, int]()
    rates[shuffled if records < len(linked) else slice(None)] = overall
    known = for_kernel(linked, np.float32), for_kernel(homes, np.int32), *gather(homes, int(homes.max()) + 1)
    absent, partly_linked = np.flatnonzero(rates == 0), np.flatnonzero(linked)
    counts = [tally(codes, int(codes.max()) + 1) for codes in fields]
    for number in sorted(range(len(fields)), key=lambda number: np.count_nonzero(counts[number])) * _SWEEPS:
        if tried.get(number) == renewals:
            continue
        tried[number] = renewals
        codes, size = for_kernel(fields[number], np.int32), len(counts[number])
        totals = np.empty((size, 3))
        totals[:, 0] = counts[number] - tally(codes[absent], size)
        totals[:, 1] = sums_by(codes[partly_linked], linked[partly_linked], size)
        totals[:, 2] = _totals_by(codes, rates, size) if renewals else totals[:, 0] * np.float32(overall)
        updated = partial(_updated, codes, rates, known, totals)
        gains = fit_of(updated(trial, _STRENGTHS)) - fit_of(rates[trial].astype(np.float64))
        if gains.max() > least:
            rates, renewals = rates.copy(), renewals + 1
            for rows in _taking_part(rates):
                rates[rows] = updated(rows, _STRENGTHS[gains.argmax()])
    return _calibrated(rates, linked, overall) if renewals else LinkedRates.alike(len(linked), overall)


def _totals_by(codes: Ints, rates: Floats, size: int) -> Floats:
    """In stretches, as numpy would make 64-bit copies of a whole census's codes and rates."""
    return sum((sums_by(codes[some], rates[some], size) for some in stretches(len(codes), 1 << 22)), np.zeros(size))


def _taking_part(rates: Floats) -> Iterator[Ints]:
    """The rows that have a rate, a stretch at a time."""
    return (some.start + np.flatnonzero(rates[some]) for some in stretches(len(rates)))


def _updated(
    codes: Ints, rates: Floats, known: tuple[Floats, Ints, Ints, Ints], totals: Floats, rows: Ints, strength: Floats
) -> Floats:
    """These records' rates, moved by how the other households with their code compare with what was expected.

    `totals` is (codes, 3) of records, links and expected links.
    """
    others = np.empty((3, len(rows)))
    _in_other_homes(codes, for_kernel(rows, np.int32), rates, known, totals, others)
    (records, seen, expected), own = others, rates[rows].astype(np.float64)
    yes, no = strength * own, strength * (1 - own)
    for_link = own * (np.maximum(seen, 0) + yes) / (np.maximum(expected, 0) + yes)
    against = (1 - own) * (np.maximum(records - seen, 0) + no) / (np.maximum(records - expected, 0) + no)
    return np.clip(for_link / (for_link + against), _LEAST_RATE, 1 - _LEAST_RATE)


def _calibrated(rates: Floats, linked: Floats, overall: float) -> LinkedRates:
    """The rates rank records well but overstate, so each takes the share that is seen among records ranked alike."""

    def rank_of(rates: Floats) -> Floats:
        return np.round(2 * np.log(rates / (1 - rates))).clip(-_RANKS // 2, _RANKS // 2 - 1) + _RANKS // 2

    group, (links, records) = np.full(len(rates), rank_of(np.array(overall)), np.uint8), np.zeros((2, _RANKS))
    for some in _taking_part(rates):
        group[some] = ranks = rank_of(rates[some]).astype(np.uint8)
        links += sums_by(ranks, linked[some], _RANKS)
        records += np.bincount(ranks, minlength=_RANKS)
    nearby = _SMOOTHING ** np.abs(np.subtract.outer(np.arange(_RANKS), np.arange(_RANKS)))
    shares = (nearby @ links + 2 * overall) / (nearby @ records + 2)
    return LinkedRates(group, shares, float(shares @ records / records.sum()))


@kernel
def _in_other_homes(
    codes: Ints, rows: Ints, rates: Floats, known: tuple[Floats, Ints, Ints, Ints], totals: Floats, others: Floats
) -> None:
    """`others` (3, rows) gets the `totals` of each row's code, less its home's. A record with no rate is in neither."""
    linked, homes, starts, by_home = known
    for place in range(len(rows)):
        code, home = codes[rows[place]], homes[rows[place]]
        records, seen, expected = totals[code, 0], totals[code, 1], totals[code, 2]
        for member in range(starts[home], starts[home + 1]):
            mate = by_home[member]
            if codes[mate] == code and rates[mate] > 0:
                records, seen, expected = records - 1, seen - linked[mate], expected - rates[mate]
        others[0, place], others[1, place], others[2, place] = records, seen, expected
