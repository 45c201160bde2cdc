"""The two files of a linkage as the dual-system estimate takes them: the E-sample and the P-sample."""

from collections.abc import Sequence

import numpy as np

from linkreview.core.arrays import Floats, Ints, sums_by
from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.design import Design
from linkreview.results.population.collapse import PostStrata, post_stratify
from linkreview.results.population.design import in_scope, movers, survey_columns, who_counts
from linkreview.results.population.dual_system import DualSystem, System
from linkreview.results.population.jackknife import Jackknife
from linkreview.results.population.overcount import person_shares
from linkreview.results.run_results import Results, facing
from linkreview.results.variables import Grouping
from linkreview.review.e_sample import e_sample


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
    homes = results.homes(first), results.homes(second)
    sample = e_sample(results.finished_run)
    links = facing(results.accepted_pairs, first)
    weight: Floats = np.ones(len(surveyed))
    census_weight = np.ones(len(enumerated))
    if is_sample:
        weight, stratum, cluster = survey_columns(design, results.records(second), surveyed)
        jackknife = Jackknife.of(stratum, homes[1] if cluster is None else cluster)
        census_unit, unit = np.full(len(enumerated), -1), jackknife.unit
        if sample:
            assert cluster is not None
            area = np.unique(stratum.astype(np.int64) * (cluster.max() + 1) + cluster, return_inverse=True)[1]
            area_weight = sums_by(area, weight) / np.maximum(sums_by(area, surveyed * 1.0), 1)
            census_weight = np.zeros(len(enumerated))
            census_weight[sample.rows] = area_weight[area[sample.survey_rows]]
            census_unit[sample.rows] = unit[sample.survey_rows]
    else:
        cluster = _joint_households(homes, links)
        jackknife = Jackknife.of(np.zeros(len(cluster), np.intp), cluster)
        census_unit, unit = np.split(jackknife.unit, [len(enumerated)])

    census = System(
        enumerated,
        *person_shares(results, first, correct, sample.rows if sample else None, progress),
        census_weight,
        census_unit,
        homes[0],
    )
    survey = System(surveyed, *person_shares(results, second, surveyed, None, progress), weight, unit, homes[1])
    counted = links[correct[links[:, 0]] & surveyed[links[:, 1]], 1]
    linked_in = np.full(len(surveyed), -1)
    linked_in[counted] = unit[counted]
    strata = post_stratify(columns, len(enumerated), surveyed, linked_in, design.smallest_cell)
    cells = strata.in_census, strata.in_survey, len(strata.labels)
    return DualSystem(census, survey, movers(results, design), *cells, jackknife, is_sample), strata


def _joint_households(homes: tuple[Ints, Ints], links: Ints) -> Ints:
    """A number for each record of both lists. A household of the second takes that of one that it is linked to."""
    number = homes[0].max() + 1 + np.arange(homes[1].max() + 1)
    number[homes[1][links[:, 1]]] = homes[0][links[:, 0]]
    return np.append(homes[0], number[homes[1]])
