"""Score intervals, which are lopsided as a small count or a rate near its limit is."""

import numpy as np

from linkreview.core.arrays import Floats, Ints, sums_by
from linkreview.core.estimate import Estimate
from linkreview.results.population.jackknife import Jackknife


def count_margins(
    count: Floats, variance: Floats, lump: Floats, quantile: Floats, total: Floats, squared_bias: Floats | float = 0
) -> Floats:
    """(2, n): how far an interval reaches below and above an estimate, of which this `count` is one term.

    The estimate's variance is `total`, and `variance` is the part that comes from sampling the count. That part gets
    the score interval of an overdispersed Poisson count, which comes in lumps of at least `lump`. The count's
    `squared_bias` and the rest of the variance are added by the method of variance estimates recovery (MOVER).
    """
    shift = quantile**2 * np.maximum(variance / np.maximum(count, 1e-9), lump) / 2
    reach = np.sqrt(quantile**2 * variance + shift**2)
    below, above = np.array([reach - shift, reach + shift]) ** 2 + quantile**2 * squared_bias
    # However biased the count may be, it cannot be less than nobody.
    below = np.minimum(below, count**2)
    return np.sqrt(np.array([below, above]) + quantile**2 * np.maximum(total - variance, 0))


def wilson(value: float, variance: float, records: float, quantile: float) -> Estimate:
    """Wilson's interval at the sample size that gives this variance, or at `records` if the rate is 0 or 1."""
    size = value * (1 - value) / variance if variance > 1e-18 and 0 < value < 1 else records
    pull = quantile**2 / size
    centre = (value + pull / 2) / (1 + pull)
    margin = np.sqrt(pull * max(value * (1 - value), 0) + pull**2 / 4) / (1 + pull)
    low, high = np.clip([centre - margin, centre + margin], [0, value], [value, 1])
    return Estimate(float(value), float(low), float(high))


def weighted_rates(
    jackknife: Jackknife,
    unit: Ints,
    group: Ints,
    groups: int,
    above: Floats,
    below: Floats,
    doubt: Floats | None = None,
) -> list[Estimate | None]:
    """Each group's ratio of two weighted counts, given record by record. `doubt` is further variance of `above`."""
    place = unit.astype(np.int64) * groups + group
    by_unit = np.stack(
        [sums_by(place, each, len(jackknife) * groups).reshape(-1, groups) for each in (above, below)], 1
    )
    total = by_unit.sum(axis=0)
    replicates = jackknife.replicates(total, by_unit)
    with np.errstate(divide="ignore", invalid="ignore"):
        rate = total[0] / total[1]
        variance = np.nansum(jackknife.deviations(rate, replicates[:, 0] / replicates[:, 1]) ** 2, axis=0)
        variance += 0 if doubt is None else sums_by(group, doubt, groups) / total[1] ** 2
    records, quantiles = np.bincount(group[below > 0], minlength=groups), jackknife.quantiles(by_unit[:, 1] > 0)
    each = zip(np.clip(rate, 0, 1), variance, records, quantiles, strict=True)
    return [wilson(*own) if total[1, place] > 1e-9 else None for place, own in enumerate(each)]
