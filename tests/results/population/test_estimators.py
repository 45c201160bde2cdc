import math

import numpy as np
import polars as pl
import pytest
import svy

from linkreview.results.population.estimates import Listing
from linkreview.results.population.survey import Sample, survey_estimate
from linkreview.results.population.two_lists import two_lists
from tests.results.simulations import survey_coverage, two_list_coverage


def everyone(size, group=None):
    return Listing(np.ones(size, bool), None if group is None else np.array(group))


def first(links):
    return np.column_stack([np.arange(links)] * 2)


def test_two_lists_by_hand():
    size = two_lists(everyone(99), everyone(79), [first(49), first(39)]).total.size
    sampling = (8000 * 50 * 30 / (50**2 * 51) + 8000 * 60 * 40 / (40**2 * 41)) / 2
    assert size.value == pytest.approx((159 + 199) / 2)
    assert size.high - size.value == pytest.approx(1.959964 * math.sqrt(sampling + 800))


def test_records_that_do_not_count_take_their_links_with_them():
    total = two_lists(Listing(np.arange(109) >= 10), everyone(79), [first(59)]).total
    assert (total.links, total.size.value) == (49, pytest.approx(159))


def test_a_linked_pair_takes_its_group_from_the_named_file():
    # B has the two groups the wrong way round; by each record's own group nobody would be in both lists.
    group = np.arange(100) % 2 + 1
    result = two_lists(everyone(100, group), everyone(100, 3 - group), [first(80)], 3)
    assert [part.links for part in result.groups] == [0, 40, 40]
    assert result.sum_before_reconciling == pytest.approx(result.total.size.value, rel=0.01)


@pytest.mark.parametrize("known", ["both", "census", "survey"])
@pytest.mark.parametrize("by_census", [True, False])
def test_groups_add_up_to_the_total(known, by_census):
    rng = np.random.default_rng(0)
    census = everyone(900, None if known == "survey" else rng.integers(0, 5, 900))
    survey = everyone(200, None if known == "census" else rng.integers(0, 4, 200))
    sample = Sample.of(rng.uniform(1, 9, 200), np.zeros(200, int), np.arange(200) % 20)
    draws = [first(170), first(160)]
    named, other = (survey, census) if known == "survey" else (census, survey)
    for result in survey_estimate(census, survey, sample, draws, 5, by_census), two_lists(named, other, draws, 5):
        assert sum(part.size.value for part in result.groups) == pytest.approx(result.total.size.value)
        assert not any(part.size.low > part.size.value or part.size.high < part.size.value for part in result.groups)


def test_unclassified_records_that_never_link_invent_nobody():
    group = [1] * 100 + [0] * 30
    result = two_lists(everyone(130, group), everyone(130, group), [first(90)], 2)
    assert result.groups[0].size.value == 60


def test_the_jackknife_equals_that_of_svy():
    rng = np.random.default_rng(1)
    weight, stratum, cluster = rng.uniform(1, 5, 300), rng.integers(0, 3, 300), rng.integers(0, 4, 300)
    linked = rng.random(300) < 0.8
    data = pl.DataFrame(
        {"weight": weight, "stratum": stratum, "cluster": 4 * stratum + cluster, "linked": 1.0 * linked}
    )
    outside = svy.Sample(data, svy.Design(stratum="stratum", psu="cluster", wgt="weight")).weighting.create_jk_wgts()
    (expected,) = outside.estimation.mean("linked", method="replication", variance_center="estimate").estimates
    variance = Sample.of(weight, stratum, cluster).ratio_variance(linked, np.ones(300, bool))
    assert variance == pytest.approx(expected.se**2)


def test_strata_of_one_cluster_are_merged():
    sample = Sample.of(np.ones(6), np.array([0, 0, 0, 1, 1, 2]), np.arange(6))
    assert (sample.stratum.tolist(), sample.strata_merged) == ([0, 0, 0, 1, 1, 1], 1)


def test_one_cluster_gives_no_interval_and_no_links_give_no_population():
    sample = Sample.of(np.ones(50), np.zeros(50, int), np.zeros(50, int))
    size = survey_estimate(everyone(400), everyone(50), sample, [first(40)]).total.size
    assert size.value == 500 and math.isnan(size.low) and math.isnan(size.high)
    sample = Sample.of(np.ones(50), np.zeros(50, int), np.arange(50))
    assert survey_estimate(everyone(400), everyone(50), sample, [first(0)]).total.size.value == math.inf


def test_intervals_cover_under_both_designs():
    # The benchmark runs enough repeats to tell 93% from 97%.
    assert two_list_coverage(250, True, draws=20) == pytest.approx(0.95, abs=0.035)
    assert survey_coverage(120, True, areas=1500, draws=10) == pytest.approx(0.95, abs=0.045)
