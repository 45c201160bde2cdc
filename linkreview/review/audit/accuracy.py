"""Precision and recall from a blind, stratified sample of one file's records.

The auditor looks for each sampled record's partner without being told whether it has a link. So one sample finds false
links, missed links, and records that were linked to the wrong partner, which are both.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Floats
from linkreview.core.estimate import Estimate

_DRAWS = 40_000
_SMALLEST_STRATUM_SAMPLE = 10


@dataclass(frozen=True)
class Tally:
    """The answers in one stratum. `right`: the auditor found what the links say, a partner or none.

    `other_partner`: they found a partner that the links lack. `no_partner`: they found none for a linked record.
    """

    name: str
    linked: bool
    size: int
    sampled: int
    right: int = 0
    other_partner: int = 0
    no_partner: int = 0
    unsure: int = 0

    @property
    def errors(self) -> int:
        return self.other_partner + self.no_partner

    @property
    def answered(self) -> int:
        return self.right + self.errors + self.unsure


@dataclass(frozen=True)
class AuditEstimate:
    """A figure is None until every stratum that it rests on has an answer."""

    precision: Estimate | None
    recall: Estimate | None
    strata: tuple[Tally, ...]

    @property
    def complete(self) -> bool:
        return all(stratum.answered >= stratum.sampled for stratum in self.strata)


def estimate(strata: Sequence[Tally]) -> AuditEstimate:
    """An unsure answer is left out of the estimate, and counts against it at one end and for it at the other."""
    strata = [stratum for stratum in strata if stratum.size]
    links = sum(stratum.size for stratum in strata if stratum.linked)
    if not links or not all(stratum.answered for stratum in strata if stratum.linked):
        return AuditEstimate(None, None, tuple(strata))
    found, missed = _totals(strata, [_observed(stratum) for stratum in strata])
    rng = np.random.default_rng(0)
    found_low, missed_high = _totals(strata, [_drawn(stratum, rng, worst=True) for stratum in strata])
    found_high, missed_low = _totals(strata, [_drawn(stratum, rng, worst=False) for stratum in strata])
    precision = _interval(found / links, found_low / links, found_high / links)
    if len(linked := [stratum for stratum in strata if stratum.linked]) == 1 and linked[0].answered < links:
        precision = precision._replace(**_clopper_pearson(linked[0]))
    recall = None
    if all(stratum.answered for stratum in strata) and found[0] + missed[0] > 0:
        recall = _interval(_recall(found, missed), _recall(found_low, missed_high), _recall(found_high, missed_low))
    return AuditEstimate(precision, recall, tuple(strata))


def allocate(sizes: Sequence[int], wanted: int) -> list[int]:
    """Exactly `wanted` in all, or everything if there are fewer.

    Each stratum first gets enough to say something, as far as that goes. The rest is in proportion to what the strata
    have left, by largest remainders.
    """
    size, counts = np.array(sizes, np.int64), np.zeros(len(sizes), np.int64)
    for _ in range(_SMALLEST_STRATUM_SAMPLE):
        counts[np.flatnonzero(counts < size)[: wanted - counts.sum()]] += 1
    rest = min(wanted, size.sum()) - counts.sum()
    whole, remainder = np.divmod((size - counts) * rest, max((size - counts).sum(), 1))
    whole[np.argsort(-remainder, kind="stable")[: rest - whole.sum()]] += 1
    return (counts + whole).tolist()


def sample_size(sizes: Sequence[int], target: float, errors: int = 0) -> int | None:
    """How many links to draw from strata of these sizes to show a precision of `target`, if `errors` turn up.

    None if even checking every link could not show it.
    """
    sizes = sorted((size for size in sizes if size), reverse=True)

    def shows_it(wanted: int) -> bool:
        counts = allocate(sizes, wanted)
        wrong = [min(errors, counts[0])] + [0] * (len(sizes) - 1)
        strata = [
            Tally("", True, size, count, right=count - bad, no_partner=bad)
            for size, count, bad in zip(sizes, counts, wrong, strict=True)
        ]
        precision = estimate(strata).precision
        return precision is not None and precision.low >= target

    low, high = 0, sum(sizes)
    if not sizes or not shows_it(high):
        return None
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if shows_it(middle) else (middle, high)
    return high


def _clopper_pearson(stratum: Tally) -> dict[str, float]:
    """What the draws approximate when there is one stratum."""
    from scipy.special import betaincinv

    right, wrong, unsure = stratum.right, stratum.errors, stratum.unsure
    low = float(betaincinv(right, wrong + unsure + 1, 0.025)) if right else 0.0
    return {"low": low, "high": float(betaincinv(right + unsure + 1, wrong, 0.975)) if wrong else 1.0}


def _observed(stratum: Tally) -> Floats:
    counts = np.array([[stratum.right, stratum.other_partner, stratum.no_partner]], float)
    # With only unsure answers, the estimate takes the middle of what the interval allows.
    return counts / counts.sum() if counts.any() else np.array([[0.5, 0.5 * bool(stratum.unsure), 0]])


def _drawn(stratum: Tally, rng: np.random.Generator, worst: bool) -> Floats:
    """Shares (right, other partner, no partner), whose margins are Clopper and Pearson's beta distributions."""
    counts = np.array([stratum.right, stratum.other_partner, stratum.no_partner], float)
    counts[1 if worst else 0] += stratum.unsure
    if stratum.answered == stratum.size:
        return counts[None] / stratum.size
    counts[1 if worst else 0] += 1
    draws = rng.standard_gamma(counts, (_DRAWS, 3))
    return draws / draws.sum(axis=1, keepdims=True)


def _totals(strata: Sequence[Tally], shares: Sequence[Floats]) -> tuple[Floats, Floats]:
    """True links found, and true links missed, in the whole file."""
    found, missed = np.zeros(1), np.zeros(1)
    for stratum, share in zip(strata, shares, strict=True):
        found = found + stratum.linked * stratum.size * share[:, 0]
        missed = missed + stratum.size * share[:, 1]
    return found, missed


def _recall(found: Floats, missed: Floats) -> Floats:
    return found / np.maximum(found + missed, 1e-300)


def _interval(value: Floats, low: Floats, high: Floats) -> Estimate:
    middle = float(value[0])
    return Estimate(middle, min(middle, float(np.quantile(low, 0.025))), max(middle, float(np.quantile(high, 0.975))))
