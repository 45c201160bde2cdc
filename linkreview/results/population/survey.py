"""Census coverage as a ratio estimate from a stratified cluster sample, with its delete-one-cluster jackknife."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints
from linkreview.core.estimate import Estimate
from linkreview.results.population.estimates import (
    Breakdown,
    Listing,
    Population,
    between_draws,
    counted,
    rate,
    share_out,
)
from linkreview.results.variables import UNCLASSIFIED

# The sampling variance hardly differs between draws, and it is the costly part.
RESAMPLED_DRAWS = 10


@dataclass(frozen=True, eq=False)
class Sample:
    """`weight` and `cluster` are for each record of the survey, and `stratum` is for each cluster."""

    weight: Floats
    cluster: Ints
    stratum: Ints
    strata_merged: int

    @classmethod
    def of(cls, weight: Floats, stratum: Ints, cluster: Ints) -> "Sample":
        """From a value for each record. Clusters are numbered within strata, and strata of one cluster are merged."""
        span = int(cluster.max()) + 1
        keys, cluster = np.unique(stratum.astype(np.int64) * span + cluster, return_inverse=True)
        stratum = keys // span
        sizes = np.bincount(stratum)
        alone = np.flatnonzero(sizes[stratum] == 1)
        if len(alone) == 1 and len(stratum) > 1:
            stratum[alone] = np.where(sizes > 1, sizes, len(stratum)).argmin()
        elif len(alone):
            stratum[alone] = stratum[alone[0]]
        return cls(weight, cluster, np.unique(stratum, return_inverse=True)[1], len(alone) * (len(sizes) > 1))

    def ratio_variance(self, above: Flags, below: Flags) -> float:
        """The jackknife variance of a ratio of weighted counts, leaving out one cluster at a time."""
        size = np.bincount(self.stratum)[self.stratum]

        def replicates(flags: Flags) -> tuple[float, Floats]:
            own = np.bincount(self.cluster[flags], self.weight[flags], len(self.stratum))
            stratum = np.bincount(self.stratum, own)[self.stratum]
            return own.sum(), own.sum() - stratum + (stratum - own) * size / (size - 1)

        with np.errstate(divide="ignore", invalid="ignore"):
            (top, tops), (bottom, bottoms) = replicates(above), replicates(below)
            return float(((size - 1) / size * (tops / bottoms - np.divide(top, bottom)) ** 2).sum())

    def quantile(self, records: Flags) -> float:
        """Student's t for the clusters that hold these records; NaN if they are too few to show any variance."""
        from scipy.special import stdtrit

        clusters = np.flatnonzero(np.bincount(self.cluster[records]))
        freedom = len(clusters) - len(np.unique(self.stratum[clusters]))
        return float(stdtrit(max(freedom, 1), 0.975)) if len(clusters) > 1 else math.nan


def survey_estimate(
    census: Listing, survey: Listing, sample: Sample, draws: Iterable[Ints], groups: int = 0, by_census: bool = False
) -> Breakdown:
    """Each draw is a set of links, (n, 2), with the census first, as it is in the result.

    With `groups`, a linked pair takes its group from the survey, or from the census if `by_census`.
    """
    counted_total = float(census.counts.sum())
    own_sizes = census.group_sizes(groups) if census.group is not None else None
    overall, grouped = _Tallies(sample, survey.counts, 1), _Tallies(sample, survey.counts, groups)
    census_sizes: list[Floats | None] = []
    share_variances: list[list[float]] = []
    for draw in draws:
        in_census, in_survey = counted(draw, census, survey)
        linked = np.zeros(len(survey.counts), bool)
        linked[in_survey] = True
        overall.add(linked, np.zeros(len(linked), np.intp))
        group, sizes = survey.group, own_sizes
        if group is not None and by_census and census.group is not None:
            group = group.copy()
            group[in_survey] = census.group[in_census]
        elif group is not None and own_sizes is not None:
            sizes = census.regrouped(own_sizes, in_census, group[in_survey])
        elif group is not None and len(share_variances) < RESAMPLED_DRAWS:
            share_variances.append([sample.ratio_variance(survey.counts & (group == g), linked) for g in range(groups)])
        if group is not None:
            grouped.add(linked, group)
        census_sizes.append(sizes)

    coverage = overall.coverage(0)
    assert coverage is not None
    rates = overall.rates()[:, 0]
    with np.errstate(divide="ignore"):
        size = counted_total / rates
        high, low = np.divide(counted_total, [coverage.low, coverage.high])
    total = Population(
        Estimate(float(size.mean()), float(low), float(high)), {census.side: coverage}, overall.mean_links(0)
    )
    linkage_share = float(between_draws(rates) / (overall.variance(0) or 1))
    if not groups or not rates.all():
        return Breakdown(total, (), total.size.value, linkage_share)
    separate = total.size.value
    if own_sizes is None:
        sizes_by_group = _shared_as_the_survey(grouped, size, counted_total**2 * np.mean(share_variances, axis=0))
    elif survey.group is None:
        sizes_by_group = [Estimate(*(end * own / counted_total for end in total.size)) for own in own_sizes]
    else:
        sizes_by_group, separate = _each_by_its_coverage(grouped, np.array(census_sizes), size, coverage)
    parts = (
        Population(each, {census.side: grouped.coverage(g)}, grouped.mean_links(g))
        for g, each in enumerate(sizes_by_group)
    )
    return Breakdown(total, tuple(parts), separate, linkage_share)


class _Tallies:
    """Gathers, draw by draw, each group's weighted counts in the survey."""

    def __init__(self, sample: Sample, counts: Flags, groups: int) -> None:
        self._sample, self._counts, self._groups = sample, counts, groups
        self.surveyed: list[np.ndarray] = []
        self._matched: list[np.ndarray] = []
        self._links: list[Ints] = []
        self._sampling: list[list[float]] = []
        self.quantiles: list[float] = []
        self._records: list[int] = []

    def add(self, linked: Flags, group: Ints) -> None:
        weight = self._sample.weight
        self.surveyed.append(np.bincount(group, weight * self._counts, self._groups))
        self._matched.append(np.bincount(group, weight * linked, self._groups))
        self._links.append(np.bincount(group[linked], minlength=self._groups))
        if len(self._sampling) >= RESAMPLED_DRAWS:
            return
        self._sampling.append([])
        for g in range(self._groups):
            members = self._counts & (group == g)
            self._sampling[-1].append(self._sample.ratio_variance(members & linked, members))
            if len(self._sampling) == 1:
                self.quantiles.append(self._sample.quantile(members))
                self._records.append(int(members.sum()))

    def rates(self) -> Floats:
        """(draws, groups); 0 where the survey holds nobody of the group."""
        surveyed = np.array(self.surveyed)
        return np.array(self._matched) / np.where(surveyed > 0, surveyed, 1)

    def mean_links(self, group: int) -> float:
        return float(np.mean([links[group] for links in self._links] or math.nan))

    def variance(self, group: int) -> float:
        return float(np.mean([each[group] for each in self._sampling]) + between_draws(self.rates()[:, group]))

    def coverage(self, group: int) -> Estimate | None:
        if not (self._records and self._records[group]):
            return None
        value = float(self.rates()[:, group].mean())
        return rate(value, self.variance(group), self._records[group], self.quantiles[group])


def _shared_as_the_survey(tallies: _Tallies, size: Floats, sampling: Floats) -> list[Estimate]:
    surveyed = np.array(tallies.surveyed)
    sizes = surveyed * (size / surveyed.sum(axis=1))[:, None]
    margins = np.array(tallies.quantiles) * np.sqrt(sampling + between_draws(sizes))
    values = sizes.mean(axis=0)
    ends = zip(values.tolist(), np.maximum(values - margins, 0).tolist(), (values + margins).tolist(), strict=True)
    return [Estimate(*each) for each in ends]


def _each_by_its_coverage(
    tallies: _Tallies, seen: Floats, size: Floats, overall: Estimate
) -> tuple[list[Estimate], float]:
    """A group in which the survey matched nobody borrows the overall coverage, and has no interval."""
    rates = tallies.rates()
    separate = seen / np.where(rates > 0, rates, overall.value)
    sizes = (seen + share_out(seen, separate - seen, size)).mean(axis=0)
    parts = []
    for g, (value, counted_here) in enumerate(zip(sizes.tolist(), seen.mean(axis=0).tolist(), strict=True)):
        coverage, low, high = tallies.coverage(g), math.nan, math.nan
        if math.isclose(value, counted_here) and g == UNCLASSIFIED:
            low = high = value
        elif coverage and coverage.low > 0:
            moved = value - counted_here / coverage.value
            low, high = max(counted_here / coverage.high + moved, counted_here), counted_here / coverage.low + moved
        parts.append(Estimate(value, low, high))
    return parts, float(separate.sum(axis=1).mean())
