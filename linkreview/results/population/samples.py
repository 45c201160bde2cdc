"""The two files of a linkage as the dual-system estimate takes them: the E-sample and the P-sample."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, sums_by
from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.design import Design, Side
from linkreview.results.population.collapse import PostStrata, post_stratify
from linkreview.results.population.design import movers, survey_columns
from linkreview.results.population.dual_system import DualSystem, System
from linkreview.results.population.jackknife import Jackknife
from linkreview.results.population.overcount import duplicate_pairs, shares_among_duplicates
from linkreview.results.run_results import Results, facing
from linkreview.results.scope import in_scope, who_counts
from linkreview.results.variables import Grouping
from linkreview.review.e_sample import e_sample

# The search for duplicates within a whole census grows as the square of its size.
MOST_EXAMINED = 200_000


class _Sample(NamedTuple):
    """Rows of one file, which rise, with their weights and their units of the jackknife."""

    rows: Ints
    weight: Floats
    unit: Ints
    how: Literal["all", "areas", "random"] = "all"

    @classmethod
    def whole(cls, unit: Ints) -> "_Sample":
        return cls(np.arange(len(unit)), np.ones(len(unit)), unit)


def dual_system(
    results: Results, design: Design, columns: Sequence[Grouping], progress: Progress
) -> tuple[DualSystem, PostStrata]:
    first, second = design.sides
    enumerated, correct = in_scope(design, first, results.records(first)), who_counts(results, first)
    surveyed, is_sample = who_counts(results, second), design.kind == "survey"
    if is_sample:
        # Like a household that gave no interview, such a person is taken to match as the post-stratum does.
        surveyed &= ~results.coded(second, "too_little")
    for side, counts in (first, correct), (second, surveyed):
        if not counts.any():
            raise InputError(f"Nobody in {results.name(side)} is in scope, so there is nothing to estimate.")
    home, links = results.homes(second), facing(results.accepted_pairs, first)
    if is_sample:
        weight, stratum, cluster = survey_columns(design, results.records(second), surveyed)
        jackknife = Jackknife.of(stratum, home if cluster is None else cluster)
        p_sample = _Sample(np.arange(len(weight)), weight, jackknife.unit)
        in_areas = None if cluster is None else _in_sampled_areas(results, p_sample, stratum, cluster)
        examined = in_areas or _anywhere(results, first, enumerated & ~correct, jackknife)
    else:
        cluster = _joint_households((results.homes(first), home), links)
        jackknife = Jackknife.of(np.zeros(len(cluster), np.intp), cluster)
        examined, p_sample = map(_Sample.whole, np.split(jackknife.unit, [len(enumerated)]))

    census = _system(results, first, enumerated, correct, examined, progress)
    survey = _system(results, second, surveyed, surveyed, p_sample, progress)
    counted = links[correct[links[:, 0]] & surveyed[links[:, 1]], 1]
    linked_in = np.full(len(surveyed), -1)
    linked_in[counted] = survey.unit[counted]
    strata = post_stratify(columns, len(enumerated), surveyed, linked_in, design.smallest_cell)
    cells = strata.in_census, strata.in_survey, len(strata.labels)
    return DualSystem(census, survey, home, movers(results, design), *cells, jackknife, is_sample, examined.how), strata


def _in_sampled_areas(results: Results, survey: _Sample, stratum: Ints, cluster: Ints) -> _Sample | None:
    """Each census record has the mean weight of the survey's people in its area."""
    if not (found := e_sample(results.finished_run)):
        return None
    area = np.unique(stratum.astype(np.int64) * (cluster.max() + 1) + cluster, return_inverse=True)[1]
    weight = sums_by(area, survey.weight) / np.maximum(sums_by(area, survey.weight > 0), 1)
    return _Sample(found.rows, weight[area[found.survey_rows]], survey.unit[found.survey_rows], "areas")


def _anywhere(results: Results, side: Side, erroneous: Flags, jackknife: Jackknife) -> _Sample:
    """The whole census, or a random sample of a large one. The records known to be `erroneous` stand for themselves."""
    if len(erroneous) <= MOST_EXAMINED:
        return _Sample.whole(np.full(len(erroneous), -1))
    # Fingerprints are as good as random, and do not change when the file is sorted.
    chance = results.records(side).fingerprints
    rows = np.flatnonzero((chance < np.uint64(2**64 * MOST_EXAMINED // len(chance))) | erroneous)
    drawn = ~erroneous[rows]
    weight = np.where(drawn, np.count_nonzero(~erroneous) / max(drawn.sum(), 1), 1)
    return _Sample(rows, weight, np.where(drawn, (chance[rows] % len(jackknife)).astype(np.intp), -1), "random")


def _system(results: Results, side: Side, counts: Flags, correct: Flags, sample: _Sample, progress: Progress) -> System:
    """Besides the sample, it lists every record that is known to be less than a whole person."""
    is_whole = len(sample.rows) == len(counts)
    pairs, probability = duplicate_pairs(results, side, correct, None if is_whole else sample.rows, progress)
    listed = counts & ~correct
    listed[sample.rows] = listed[pairs] = True
    rows = np.flatnonzero(listed)
    share, doubt = shares_among_duplicates(len(rows), np.searchsorted(rows, pairs), probability)
    weight, unit, places = np.zeros(len(rows)), np.full(len(rows), -1), np.searchsorted(rows, sample.rows)
    weight[places], unit[places] = sample.weight, sample.unit
    return System(counts, rows, share * correct[rows], doubt, weight, unit)


def _joint_households(homes: tuple[Ints, Ints], links: Ints) -> Ints:
    """A number for each record of both lists. A household of the second takes that of one that it is linked to."""
    number = homes[0].max() + 1 + np.arange(homes[1].max() + 1)
    number[homes[1][links[:, 1]]] = homes[0][links[:, 0]]
    return np.append(homes[0], number[homes[1]])
