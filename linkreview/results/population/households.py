"""The census's coverage of households, and its omissions split by whether the rest of the household was counted."""

from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import sums_by
from linkreview.core.estimate import Estimate
from linkreview.results.population.dual_system import CellEstimates, DualSystem
from linkreview.results.population.intervals import weighted_rates


class HouseholdCoverage(NamedTuple):
    """The weighted share of the survey's households that the census holds someone of, and people omitted each way."""

    match_rate: Estimate
    in_missed_households: Estimate
    in_counted_households: Estimate


def household_coverage(system: DualSystem, cells: CellEstimates, omissions: Estimate) -> HouseholdCoverage | None:
    """A household is counted as surely as its likeliest member is. None if the survey has no households."""
    survey, portions = system.survey, cells.portions
    person = survey.person * (cells.in_p_sample > 0)
    members = sums_by(system.home, person)
    if np.bincount(system.home).max() < 2:
        return None
    matched = np.clip(sums_by(portions.row, portions.matched), 0, person)
    counted = np.zeros(len(members))
    np.maximum.at(counted, system.home, matched / np.where(person > 0, person, 1))
    one_group = np.zeros(len(matched), np.intp)

    def rate(above: np.ndarray, below: np.ndarray) -> Estimate | None:
        weighted = survey.weight * above, survey.weight * below
        return weighted_rates(system.jackknife, survey.unit, one_group, 1, *weighted)[0]

    # Members share their household between them, and second returns share it again.
    part = person**2 / np.where(members > 0, members, 1)[system.home]
    match_rate = rate(part * counted[system.home], part)
    whole = rate(person * (1 - counted[system.home]), person - matched) or Estimate(0, 0, 1)
    within = Estimate(1 - whole.value, 1 - whole.high, 1 - whole.low)
    return match_rate and HouseholdCoverage(match_rate, _product(omissions, whole), _product(omissions, within))


def _product(count: Estimate, share: Estimate) -> Estimate:
    """The two are taken to be independent, and their margins are added in quadrature."""
    value = count.value * share.value
    low, high = (
        float(np.hypot((count[end] - count.value) * share.value, (share[end] - share.value) * count.value))
        for end in (1, 2)
    )
    return Estimate(value, max(value - low, 0), value + high)
