"""The dual-system (capture-recapture) estimate from two full, independent lists of one population."""

import math
from collections.abc import Iterable

import numpy as np

from linkreview.core.arrays import Floats, Ints
from linkreview.core.estimate import Estimate
from linkreview.results.population.estimates import (
    Breakdown,
    Listing,
    Population,
    Z,
    between_draws,
    counted,
    rate,
    share_out,
)
from linkreview.results.run_results import other


def chapman(n_a: Floats, n_b: Floats, links: Floats) -> tuple[Floats, Floats]:
    """Chapman's estimate of the population, and Seber's of its variance."""
    size = (n_a + 1) * (n_b + 1) / (links + 1)
    return size - 1, size * (n_a - links) * (n_b - links) / ((links + 1) * (links + 2))


def two_lists(a: Listing, b: Listing, draws: Iterable[Ints], groups: int = 0) -> Breakdown:
    """Each draw is a set of links, (n, 2). With `groups`, a linked pair takes its group from `a`."""
    n_a, n_b = float(a.counts.sum()), float(b.counts.sum())
    own_b = b.group_sizes(groups) if b.group is not None else None
    totals, group_links, group_b = [], [], []
    for draw in draws:
        rows_a, rows_b = counted(draw, a, b)
        totals.append(len(rows_a))
        if a.group is not None:
            group_links.append(np.bincount(a.group[rows_a], minlength=groups))
            if own_b is not None:
                group_b.append(b.regrouped(own_b, rows_b, a.group[rows_a]))
    links = np.array(totals, float)
    all_a, all_b = np.full(len(links), n_a), np.full(len(links), n_b)
    size, variance = chapman(all_a, all_b, links)
    total = _population(a, size, variance, all_a, all_b, links)
    linkage_share = float(between_draws(size) / (between_draws(size) + variance.mean() or 1))
    if not groups:
        return Breakdown(total, (), total.size.value, linkage_share)

    linked = np.array(group_links, float)
    in_a = np.broadcast_to(a.group_sizes(groups), linked.shape)
    if own_b is None:
        # Only A knows the groups, so the people whom it missed are shared out as its own records are.
        in_b, share, missed = None, in_a / n_a, (size - n_a)[:, None]
        sizes = separate = share * size[:, None]
        variances = share**2 * variance[:, None] + share * (1 - share) * missed * (1 + missed / n_a)
    else:
        in_b = np.array(group_b)
        separate, variances = chapman(in_a, in_b, linked)
        seen = in_a + in_b - linked
        sizes = seen + share_out(seen, separate - seen, size)
        variances[sizes == seen] = 0
    parts = tuple(
        _population(a, sizes[:, g], variances[:, g], in_a[:, g], None if in_b is None else in_b[:, g], linked[:, g])
        for g in range(groups)
    )
    return Breakdown(total, parts, float(separate.sum(axis=1).mean()), linkage_share)


def _population(
    a: Listing, size: Floats, variance: Floats, n_a: Floats, n_b: Floats | None, links: Floats
) -> Population:
    """Every array has a value for each draw."""
    value, margin = float(size.mean()), Z * math.sqrt(variance.mean() + between_draws(size))
    seen = n_a if n_b is None else n_a + n_b - links
    estimate = Estimate(value, max(value - margin, float(seen.min())), value + margin)
    coverage = {a.side: _match_rate(links, n_b, value), other(a.side): _match_rate(links, n_a, value)}
    return Population(estimate, coverage, float(links.mean()))


def _match_rate(links: Floats, records: Floats | None, population: float) -> Estimate | None:
    """The other file's coverage, with this file as a sample drawn from the population without replacement."""
    if records is None or not records.all():
        return None
    rates, sampled = links / records, float(records.mean())
    sampling = (rates * (1 - rates)).mean() / sampled * max(1 - sampled / population, 0)
    return rate(float(rates.mean()), float(sampling + between_draws(rates)), sampled)
