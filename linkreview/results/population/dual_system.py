"""The dual-system estimate within post-strata, from arrays.

With a survey, a post-stratum's population is its census count, times the E-sample's rate of correct enumeration, over
the P-sample's match rate. With two full lists it is Chapman's estimate from the lists' correct enumerations.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, sums_by
from linkreview.core.settings.design import Procedure
from linkreview.results.matches import Matches
from linkreview.results.population.jackknife import Jackknife
from linkreview.results.tallies import cross_table

NON_MOVER, IN_MOVER, OUT_MOVER = range(3)
# Below this many out-movers in a post-stratum, procedure C gives way to procedure A.
FEWEST_OUT_MOVERS = 10
# The prior standard deviation of an error that the log odds of all doubtful duplicates in a file have in common.
MISCALIBRATION = 0.5
# A post-stratum's weighted counts. Those of the P-sample come once for each kind of mover.
_ENUMERATED, _CORRECT, _SURVEYED, _MATCHED, _TALLIES = 0, 1, 2, 5, 8
# What is estimated of it. The unseen are those whom a survey says the census missed, or whom both lists missed.
SIZE, CORRECT, UNSEEN = range(3)


@dataclass(frozen=True, eq=False)
class System:
    """One file. `counts` has an entry for each record, and the other arrays one for each of `rows`, which rise.

    Those are all of a survey or a list, but few of a survey's census: any other record that counts is one person.
    `person` is how much of a person a record stands for: 1, or 0 if it is erroneous or does not count, or a half if
    it is one of two returns. `doubt` is the variance of that. `weight` is 0 outside the sample. `unit` is the
    jackknife's, or -1 for a record that no replicate leaves out.
    """

    counts: Flags
    rows: Ints
    person: Floats
    doubt: Floats
    weight: Floats
    unit: Ints

    def person_of(self, rows: Ints) -> Floats:
        """For any records. The row -1 is one person."""
        if len(self.rows) == len(self.counts):
            return np.append(self.person, 1)[rows]
        places = np.searchsorted(self.rows[:-1], rows)
        return np.where(self.rows[places] == rows, self.person[places], self.counts[rows] | (rows < 0))


@dataclass(frozen=True, eq=False)
class DualSystem:
    """`census_cell` and `survey_cell` give each record's post-stratum. The second of two lists is called the survey.

    `home` and `mover` are of the survey's records. `e_sample` says how the census's records were chosen.
    """

    census: System
    survey: System
    home: Ints
    mover: Ints
    census_cell: Ints
    survey_cell: Ints
    cells: int
    jackknife: Jackknife
    is_sample: bool
    e_sample: Literal["all", "areas", "random"] = "all"

    @cached_property
    def count(self) -> Floats:
        """Of the census in each post-stratum."""
        return cross_table([self.census_cell], [self.cells], self.census.counts).astype(float)

    @cached_property
    def examined_cell(self) -> Ints:
        """The post-stratum of each of the census's `rows`."""
        return self.census_cell[self.census.rows]


@dataclass(frozen=True, eq=False)
class Portions:
    """The survey's records, cut into the parts that match a census record and what is left of each.

    A matched part is classified as its `partner` is, so that the two files cannot disagree about one person.
    `partner` is -1 for what is left, and for a hidden link.
    """

    row: Ints
    partner: Ints
    people: Floats
    matched: Floats
    variance: Floats
    common: Floats

    @classmethod
    def of(cls, system: DualSystem, matches: Matches) -> "Portions":
        census, survey = system.census, system.survey
        theirs, own = census.person_of(matches.partner), survey.person[matches.row]
        # A person who is twice in both files can be linked twice.
        worth = np.maximum(theirs, own) * (theirs > 0) * (own > 0)
        matched, nothing = matches.amount * worth, np.zeros(len(survey.person))
        return cls(
            np.append(matches.row, np.arange(len(nothing))),
            np.append(matches.partner, np.full(len(nothing), -1)),
            np.append(matched, survey.person - sums_by(matches.row, matched, len(nothing))),
            np.append(matched, nothing),
            np.append(matches.variance * worth**2, nothing),
            np.append(matches.common * worth, nothing),
        )

    def classified(self, in_census: Ints | None, in_survey: Ints) -> Ints:
        own = in_survey[self.row]
        return own if in_census is None else np.where(self.partner >= 0, in_census[self.partner], own)


@dataclass(frozen=True, eq=False)
class CellEstimates:
    """`value` is (3, cells): SIZE, CORRECT and UNSEEN. Errors are (n, 3, cells), and their squares add to variances.

    The `sampling` and `common` errors move all the post-strata together. The `chance` of who was missed by both lists
    and the `linkage` errors move each by itself. `together` is how many people are missed along with a missed person,
    counting that person. `in_p_sample` is how much each record of the survey counts under the procedure for movers.
    """

    count: Floats
    value: Floats
    sampling: Floats
    chance: Floats
    common: Floats
    linkage: Floats
    together: float
    portions: Portions
    match_rate: Floats
    in_p_sample: Floats


def estimate_cells(
    system: DualSystem, matches: Matches, procedure: Procedure = "B", resampled: Matches | None = None
) -> CellEstimates:
    """The jackknife is of the `resampled` matches, if these carry an audit, whose own variance is counted apart."""
    census, survey, cells, count = system.census, system.survey, system.cells, system.count
    out_movers = sums_by(system.survey_cell, survey.person * (system.mover == OUT_MOVER), cells)
    enough_out_movers = out_movers >= FEWEST_OUT_MOVERS

    def estimate(tallies: Floats) -> Floats:
        return _estimate(tallies, count, system.is_sample, procedure, enough_out_movers)

    portions = Portions.of(system, matches)
    by_unit = _tallies(system, portions)
    total = by_unit.sum(axis=0)
    value = estimate(total)
    if resampled is not None and resampled is not matches:
        by_unit = _tallies(system, Portions.of(system, resampled))
    whole = by_unit.sum(axis=0)
    sampling = system.jackknife.deviations(estimate(whole), estimate(system.jackknife.replicates(whole, by_unit[1:])))

    unmatched = np.maximum(sums_by(system.home[portions.row], portions.people - portions.matched), 0)
    together = max(float(np.minimum(unmatched, np.bincount(system.home)) @ unmatched / (unmatched.sum() or 1)), 1)
    chance = np.zeros((1, 3, cells))
    if not system.is_sample:
        # Those whom either list holds are counted, not estimated. How many both missed is also a matter of chance.
        sampling[:, SIZE], sampling[:, CORRECT] = sampling[:, UNSEEN], 0
        # The jackknife takes the number of households that were seen for fixed, which it is not.
        scale = value[UNSEEN] * np.array([[1], [0], [1]]) / np.sqrt(system.jackknife.clusters)
        sampling = np.concatenate([sampling, scale[None]])
        chance[0, [SIZE, UNSEEN]] = np.sqrt(together * value[UNSEEN])

    def moved(tally: int, by: Floats) -> Floats:
        """What one standard deviation of a tally does, by a small step towards fewer, where no limit is near."""
        step = np.zeros_like(total)
        step[tally] = 1e-4 * by
        with np.errstate(invalid="ignore"):
            return (value - estimate(total - step)) / 1e-4

    cell, weight = portions.classified(system.census_cell, system.survey_cell), survey.weight[portions.row]
    linkage = [
        moved(_MATCHED, np.sqrt(sums_by(cell, weight**2 * portions.variance, cells))),
        moved(_CORRECT, np.sqrt(sums_by(system.examined_cell, census.weight**2 * census.doubt, cells))),
        moved(_SURVEYED, np.sqrt(sums_by(system.survey_cell, survey.weight**2 * survey.doubt, cells))),
    ]
    common = [
        moved(_MATCHED, sums_by(cell, weight * portions.common, cells)),
        moved(_CORRECT, MISCALIBRATION * sums_by(system.examined_cell, census.weight * census.doubt, cells)),
        moved(_SURVEYED, MISCALIBRATION * sums_by(system.survey_cell, survey.weight * survey.doubt, cells)),
    ]
    surveyed, matched = _p_sample(total, procedure, enough_out_movers)
    rate = matched / np.where(surveyed > 0, surveyed, np.nan)
    in_p_sample = _mover_factors(total, procedure, enough_out_movers)[system.mover, system.survey_cell]
    errors = sampling, chance, np.array(common), np.array(linkage)
    return CellEstimates(count, value, *errors, together, portions, rate, in_p_sample)


def _tallies(system: DualSystem, portions: Portions) -> Floats:
    """(1 + units, tallies, cells). The first holds the records that are in no unit."""
    census, survey = system.census, system.survey
    shape = 1 + len(system.jackknife), _TALLIES, system.cells

    def summed(unit: Ints, tally: Ints | int, cell: Ints, values: Floats) -> Floats:
        place = ((unit.astype(np.int64) + 1) * _TALLIES + tally) * system.cells + cell
        return sums_by(place, values, int(np.prod(shape))).reshape(shape)

    rows = portions.row
    unit, mover, weight = survey.unit[rows], system.mover[rows], survey.weight[rows]
    cell = portions.classified(system.census_cell, system.survey_cell)
    tallies = summed(unit, _SURVEYED + mover, cell, weight * portions.people)
    tallies += summed(unit, _MATCHED + mover, cell, weight * portions.matched)
    for tally, values in (_ENUMERATED, census.counts[census.rows]), (_CORRECT, census.person):
        tallies += summed(census.unit, tally, system.examined_cell, census.weight * values)
    return tallies


def _mover_factors(tallies: Floats, procedure: Procedure, enough_out_movers: Flags) -> Floats:
    """(..., kinds of mover, cells): what a person counts for. In procedure C, out-movers stand for the in-movers."""
    came, left = (tallies[..., _SURVEYED + kind, :] for kind in (IN_MOVER, OUT_MOVER))
    factors = np.ones_like(tallies[..., _SURVEYED:_MATCHED, :])
    factors[..., OUT_MOVER if procedure == "B" else IN_MOVER, :] = 0
    if procedure == "C":
        np.divide(came, left, out=factors[..., OUT_MOVER, :], where=enough_out_movers & (left > 0))
    return factors


def _p_sample(tallies: Floats, procedure: Procedure, enough_out_movers: Flags) -> tuple[Floats, Floats]:
    """The people of the P-sample and its matches, with movers counted by this procedure."""
    factors = _mover_factors(tallies, procedure, enough_out_movers)
    people, matches = tallies[..., _SURVEYED:_MATCHED, :], tallies[..., _MATCHED:, :]
    return (factors * people).sum(axis=-2), (factors * matches).sum(axis=-2)


def _estimate(tallies: Floats, count: Floats, is_sample: bool, procedure: Procedure, enough: Flags) -> Floats:
    """From (..., tallies, cells) to (..., 3, cells). With no match in a survey's post-stratum, its size is NaN."""
    enumerated = tallies[..., _ENUMERATED, :]
    surveyed, matched = _p_sample(tallies, procedure, enough)
    if is_sample:
        sampled = enumerated > 1e-9
        correct = count * np.where(sampled, tallies[..., _CORRECT, :] / np.where(sampled, enumerated, 1), 1)
        unseen = correct * np.maximum(surveyed / np.where(matched > 1e-9, matched, np.nan) - 1, 0)
        return np.stack([correct + unseen, correct, unseen], axis=-2)
    correct = tallies[..., _CORRECT, :]
    matched = np.clip(matched, 0, np.minimum(correct, surveyed))
    unseen = (correct - matched) * (surveyed - matched) / (matched + 1)
    return np.stack([correct + surveyed - matched + unseen, correct, unseen], axis=-2)
