"""Synthetic estimates: each group takes its share of every post-stratum's estimate, whether or not it was sampled."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Floats, Ints, sums_by
from linkreview.core.estimate import Estimate
from linkreview.results.population.dual_system import CORRECT, SIZE, UNSEEN, CellEstimates, DualSystem
from linkreview.results.population.intervals import count_margins, weighted_rates
from linkreview.results.tallies import cross_table

_NOT_KNOWN = Estimate(np.nan, np.nan, np.nan)


@dataclass(frozen=True)
class Figures:
    """Of everybody or of one group. What the files cannot give is NaN.

    `coverage` is the share of the population that the census holds, and then the share that a second list holds.
    """

    census_count: float = np.nan
    population: Estimate = _NOT_KNOWN
    standard_error: float = np.nan
    omissions: Estimate = _NOT_KNOWN
    erroneous: Estimate = _NOT_KNOWN
    coverage: tuple[Estimate, Estimate] = (_NOT_KNOWN, _NOT_KNOWN)
    linkage_share_of_variance: float = np.nan

    @property
    def net_undercount(self) -> Estimate:
        return Estimate(*(end - self.census_count for end in self.population))

    @property
    def net_undercount_rate(self) -> Estimate:
        return Estimate(*(1 - self.census_count / end if end else np.nan for end in self.population))


@dataclass(frozen=True, eq=False)
class Domains:
    """Each record's group in the census and in the survey; None for a file that does not record it.

    `imputed` is how many of each group's records were put there because they were blank.
    """

    in_census: Ints | None
    in_survey: Ints | None
    groups: int
    imputed: Floats | float = 0


def everybody(system: DualSystem, cells: CellEstimates) -> Figures:
    census, survey = (np.broadcast_to(np.uint8(0), len(each.counts)) for each in (system.census, system.survey))
    return estimate_domains(system, cells, Domains(census, survey, 1))[0]


def estimate_domains(system: DualSystem, cells: CellEstimates, domains: Domains) -> list[Figures]:
    """The figures of each group. They add up to the total, because each post-stratum is shared out whole.

    A group's shares of each post-stratum's population and correct enumerations are `of_size` and `of_correct`, both
    (groups, cells). Every estimate and variance below has one value for each group.
    """
    rates = _match_rates(system, cells, domains)
    if system.is_sample and domains.in_census is None:
        return [Figures(coverage=own) for own in rates]
    count, correct, surveyed, matched = _counts(system, cells, domains)
    base = correct
    if not system.is_sample:
        base = correct + surveyed - matched * (domains.in_census is not None and domains.in_survey is not None)
    of_size, of_correct = (each / np.where(each.sum(axis=0) > 0, each.sum(axis=0), 1) for each in (base, correct))
    size, unseen, right = of_size @ cells.value[SIZE], of_size @ cells.value[UNSEEN], of_correct @ cells.value[CORRECT]

    def variance(shared: Floats, apart: Floats, kind: int, less_correct: bool = False) -> Floats:
        """Of SIZE, CORRECT or UNSEEN, or of that less the correct enumerations.

        The `shared` errors move all the post-strata together, and those `apart` move each by itself.
        """
        own, taken = of_correct if kind == CORRECT else of_size, of_correct * less_correct
        jointly = ((shared[:, kind] @ own.T - shared[:, CORRECT] @ taken.T) ** 2).sum(axis=0)
        return np.asarray(jointly + sum(((own * one[kind] - taken * one[CORRECT]) ** 2).sum(axis=1) for one in apart))

    def whole_variance(kind: int, less_correct: bool = False) -> Floats:
        shared, apart = np.concatenate([cells.sampling, cells.common]), np.concatenate([cells.chance, cells.linkage])
        return variance(shared, apart, kind, less_correct)

    # By chance, a group holds more or less than its share of the people whom its post-strata missed or counted
    # wrongly. That variance is binomial, times the number of people who are missed together.
    chance_missed = cells.together * (of_size * (1 - of_size)) @ cells.value[UNSEEN]
    erroneous = (cells.count - cells.value[CORRECT]) * system.is_sample
    chance_erroneous = cells.together * (of_correct * (1 - of_correct)) @ erroneous
    squared_bias = _unlike_their_post_strata(system, cells, surveyed, matched, domains) * unseen**2
    size_variance = whole_variance(SIZE) + chance_missed + chance_erroneous + domains.imputed
    squared_error = size_variance + squared_bias

    # A group's degrees of freedom come from the units of the jackknife that hold any of its post-strata.
    in_units = np.zeros((len(system.jackknife), system.cells), np.float32)
    in_units[system.survey.unit[system.survey.counts], system.survey_cell[system.survey.counts]] = 1
    quantile = system.jackknife.quantiles(in_units @ (base > 0).T.astype(np.float32) > 0)
    # One more record in the sample would move a group by its weight, times the group's share of that post-stratum.
    reach = (of_size * base).sum(axis=1) / np.maximum(base.sum(axis=1), 1e-9)
    lump = reach * system.survey.weight[system.survey.counts].mean()
    sampled = variance(cells.sampling, cells.chance, UNSEEN) + chance_missed
    size_margins = count_margins(unseen, sampled, lump, quantile, size_variance, squared_bias)
    omitted_margins = count_margins(
        unseen, sampled, lump, quantile, whole_variance(SIZE, less_correct=True) + chance_missed, squared_bias
    )
    counted, sampled = count.sum(axis=1), variance(cells.sampling, cells.chance, CORRECT)
    # Erroneous enumerations have sampling error only if the E-sample is less than the whole census.
    lump = lump * (system.is_sample and (system.census.unit >= 0).any())
    erroneous_margins = count_margins(
        counted - right, sampled, lump, quantile, whole_variance(CORRECT) + chance_erroneous
    )
    linkage = variance(cells.common, cells.linkage, SIZE) / np.where(squared_error > 0, squared_error, 1)

    figures = []
    for group, (of_census, of_list) in enumerate(rates):
        population = _around(size[group], size_margins[:, group])
        omissions = _around(size[group] - right[group], omitted_margins[:, group])
        error, share = float(np.sqrt(squared_error[group])), float(linkage[group])
        if domains.in_census is None:
            figures.append(Figures(population=population, standard_error=error, coverage=(of_census, of_list)))
            continue
        of_census = _share(right[group], Estimate(*(right[group] + end for end in omissions)))
        if domains.in_survey is not None and not system.is_sample:
            of_list = _share(surveyed[group].sum(), population)
        wrong = _around(counted[group] - right[group], erroneous_margins[:, group], counted[group])
        figures.append(Figures(float(counted[group]), population, error, omissions, wrong, (of_census, of_list), share))
    return figures


def _around(value: float, margins: Floats, most: float = np.inf) -> Estimate:
    """People are whole, so the interval reaches out to whole numbers."""
    ends = np.floor(value - margins[0] + 1e-6), np.ceil(value + margins[1] - 1e-6)
    return Estimate(*np.clip([value, *ends], 0, most).tolist())


def _share(part: float, whole: Estimate) -> Estimate:
    ends = (whole.value, whole.high, whole.low)
    return Estimate(*(min(float(part / end), 1.0) if end > 0 else np.nan for end in ends))


def _counts(system: DualSystem, cells: CellEstimates, domains: Domains) -> list[Floats]:
    """Each (groups, cells): the census's records and its people, and the survey's weighted people and matches."""
    shape = domains.groups, system.cells

    def table(group: Ints | None, cell: Ints, values: Floats) -> Floats:
        if group is None:
            return np.zeros(shape)
        return sums_by(group.astype(np.int64) * system.cells + cell, values, shape[0] * shape[1]).reshape(shape)

    if domains.in_census is None:
        count: Floats = np.zeros(shape)
    elif domains.groups == 1:
        count = system.count[None]
    else:
        count = cross_table([domains.in_census, system.census_cell], shape, system.census.counts).astype(float)
    # Only a sample of a survey's census is examined, so its people are shared out as its records are.
    tables = [count, count if system.is_sample else table(domains.in_census, system.census_cell, system.census.person)]
    portions = cells.portions
    group = None if domains.in_survey is None else portions.classified(domains.in_census, domains.in_survey)
    cell = portions.classified(system.census_cell, system.survey_cell)
    for values in portions.people, portions.matched:
        tables.append(table(group, cell, (system.survey.weight * cells.in_p_sample)[portions.row] * values))
    return tables


def _unlike_their_post_strata(
    system: DualSystem, cells: CellEstimates, surveyed: Floats, matched: Floats, domains: Domains
) -> Floats:
    """The squared relative error of each group's synthetic estimate of the unseen, by the method of moments.

    Where the survey records the groups, it shows how far their non-matches depart from their post-strata's, beyond
    chance. A group is given the average of that, or its own if that is larger.
    """
    unmatched, everyone = surveyed - matched, surveyed.sum(axis=0)
    expected = surveyed @ (unmatched.sum(axis=0) / np.where(everyone > 0, everyone, 1))
    if not (known := expected > 1e-9).any():
        return np.zeros(domains.groups)
    weight = system.survey.weight[system.survey.counts]
    chance = cells.together * (weight @ weight) / weight.sum()
    excess = np.where(known, (unmatched.sum(axis=1) - expected) ** 2 / np.where(known, expected, 1) - chance, 0)
    average = max(excess.sum() / expected[known].sum(), 0)
    return np.maximum(excess / np.maximum(expected, chance), average)


def _match_rates(system: DualSystem, cells: CellEstimates, domains: Domains) -> list[tuple[Estimate, Estimate]]:
    """Where only one file records the groups, its match rate in each is the other file's coverage of that group."""
    census, survey, portions = system.census, system.survey, cells.portions
    if domains.in_census is None and domains.in_survey is not None:
        rows, weight = portions.row, (survey.weight * cells.in_p_sample)[portions.row]
        amounts = weight * portions.matched, weight * portions.people, weight**2 * portions.variance
        rates = weighted_rates(system.jackknife, survey.unit[rows], domains.in_survey[rows], domains.groups, *amounts)
        return [(rate or _NOT_KNOWN, _NOT_KNOWN) for rate in rates]
    if domains.in_survey is None and domains.in_census is not None and not system.is_sample:
        seen = portions.partner >= 0
        matched = sums_by(portions.partner[seen], portions.matched[seen], len(census.person))
        unmatched = np.maximum(census.person - matched, 0)
        matched += unmatched * portions.matched[~seen].sum() / (unmatched.sum() or 1)
        rates = weighted_rates(system.jackknife, census.unit, domains.in_census, domains.groups, matched, census.person)
        return [(_NOT_KNOWN, rate or _NOT_KNOWN) for rate in rates]
    return [(_NOT_KNOWN, _NOT_KNOWN)] * domains.groups
