import math
from dataclasses import replace
from itertools import product

import numpy as np
import polars as pl
import pytest
import svy

from linkreview.results.matches import Matches
from linkreview.results.population.collapse import post_stratify
from linkreview.results.population.domains import Domains, estimate_domains, everybody
from linkreview.results.population.dual_system import IN_MOVER, NON_MOVER, OUT_MOVER, estimate_cells
from linkreview.results.population.households import household_coverage
from linkreview.results.population.jackknife import Jackknife
from linkreview.results.population.overcount import shares_among_duplicates
from linkreview.results.variables import Grouping
from tests.results.population.worlds import first, intervals_held, survey, total, two_lists


def diagonal(links):
    return np.column_stack([np.arange(links)] * 2)


def test_two_lists_give_chapmans_estimate_with_sebers_variance():
    found = total(two_lists(599, 499, diagonal(399)), first(399))
    assert found.population.value == pytest.approx(600 * 500 / 400 - 1)
    assert found.standard_error == pytest.approx(math.sqrt(600 * 500 * 200 * 100 / (400**2 * 401)), rel=0.01)
    assert (found.omissions.value, found.erroneous.value) == (pytest.approx(150), 0)


def test_the_estimate_and_its_jackknife_equal_those_of_svy():
    """The survey's people and the sampled census records go to svy as one sample, and it makes the replicates."""
    rng, people, census = np.random.default_rng(1), 600, 4000
    area, census_area = rng.integers(0, 12, people), rng.integers(0, 60, census)
    linked = np.arange(people) < 520
    cell, census_cell = rng.integers(0, 3, people), rng.integers(0, 3, census)
    census_cell[:520] = cell[:520]
    weights, correct = np.append(np.repeat([4.0, 7.0, 2.5], 4), np.zeros(48)), np.ones(census)
    correct[520:] = rng.choice([1, 0.5, 0], census - 520, p=[0.94, 0.04, 0.02])
    world = survey(census, weights[area], area // 4, area, (census_cell, cell))
    unit = np.where(census_area < 12, census_area, -1)
    world = replace(world, census=replace(world.census, person=correct, weight=weights[census_area], unit=unit))

    e = census_area < 12
    areas, no_p, no_e = np.append(area, census_area[e]), np.zeros(e.sum()), np.zeros(people)
    columns = {"area": areas, "stratum": areas // 4, "weight": weights[areas], "cell": np.append(cell, census_cell[e])}
    columns |= {"p": np.append(no_e + 1, no_p), "m": np.append(linked, no_p)}
    columns |= {"e": np.append(no_e, no_p + 1), "ce": np.append(no_e, correct[e])}
    outside = svy.Sample(pl.DataFrame(columns), svy.Design(stratum="stratum", psu="area", wgt="weight"))
    outside = outside.weighting.create_jk_wgts(rep_prefix="jk")
    counts = np.bincount(census_cell)

    def ratios(above, below):
        estimates = outside.estimation.ratio(above, below, by="cell", method="replication").estimates
        return np.array([each.est for each in sorted(estimates, key=lambda each: each.by_level)])

    def replicated(weight):
        sums = outside.data.group_by("cell").agg(pl.col("p", "m", "e", "ce").mul(pl.col(weight)).sum()).sort("cell")
        return counts @ (sums["ce"] / sums["e"] * sums["p"] / sums["m"]).to_numpy()

    expected = counts @ (ratios("ce", "e") / ratios("m", "p"))
    replicates = np.array([replicated(name) for name in outside.data.columns if name.startswith("jk")])
    found = total(world, first(520))
    assert len(replicates) == 12 and found.population.value == pytest.approx(expected)
    assert found.standard_error == pytest.approx(math.sqrt(3 / 4 * ((replicates - expected) ** 2).sum()))
    assert found.erroneous.value == pytest.approx(counts @ (1 - ratios("ce", "e")))

    (rate,) = outside.estimation.ratio("m", "p", method="replication", variance_center="estimate").estimates
    by_unit = np.column_stack([np.bincount(area, weights[area] * each) for each in (linked, 1)])
    each = world.jackknife.replicates(by_unit.sum(axis=0), by_unit)
    deviations = world.jackknife.deviations(np.array(rate.est), each[:, 0] / each[:, 1])
    assert (deviations**2).sum() == pytest.approx(rate.se**2)


@pytest.mark.parametrize(
    ("procedure", "out_movers", "rate"),
    [("A", 20, 190 / 220), ("B", 20, 212 / 240), ("C", 20, (180 + 40 * 10 / 20) / 240), ("C", 8, 184 / 208)],
)
def test_movers_by_hand(procedure, out_movers, rate):
    mover = np.repeat([NON_MOVER, IN_MOVER, OUT_MOVER], [200, 40, out_movers])
    matched = np.r_[:180, 200:232, 240 : 240 + out_movers // 2]
    world = survey(1000, np.ones(len(mover)), 0 * mover, np.arange(len(mover)) % 10, mover=mover)
    cells = estimate_cells(world, Matches.certain("b", np.column_stack([matched, matched])), procedure)
    assert everybody(world, cells).population.value == pytest.approx(1000 / rate)
    # A group that only the survey records counts the movers in the same way.
    (group,) = estimate_domains(world, cells, Domains(None, 0 * mover, 1))
    assert group.coverage[0].value == pytest.approx(rate)


@pytest.mark.parametrize(("procedure", "rate"), [("A", 30 / 40), ("B", 30 / 50)])
def test_households_of_movers_count_only_under_their_procedure(procedure, rate):
    mover = np.repeat([NON_MOVER, OUT_MOVER, IN_MOVER], [60, 20, 40])
    home = np.arange(120) // 2
    world = survey(1000, np.ones(120), 0 * mover, home % 10, mover=mover, home=home)
    cells = estimate_cells(world, first(60), procedure)
    assert household_coverage(world, cells, everybody(world, cells).omissions).match_rate.value == pytest.approx(rate)


def test_a_linked_person_is_in_the_post_stratum_that_the_census_gives():
    # B has the groups of the linked people the wrong way round, so by its own word nobody would be in both lists.
    in_a = np.arange(100) % 2
    in_b = np.append(1 - in_a[:80], in_a[80:])
    found = total(two_lists(100, 100, diagonal(80), (in_a, in_b)), first(80))
    assert found.population.value == pytest.approx(2 * (51 * 51 / 41 - 1))


@pytest.mark.parametrize("known", ["both", "census", "survey"])
def test_groups_add_up_to_the_total_without_being_scaled(known):
    rng = np.random.default_rng(0)
    cells = rng.integers(0, 3, 900), rng.integers(0, 3, 200)
    groups = Domains(
        None if known == "survey" else rng.integers(0, 5, 900),
        None if known == "census" else rng.integers(0, 4, 200),
        5,
    )
    sample = survey(900, rng.uniform(1, 9, 200), np.zeros(200, int), np.arange(200) % 20, cells)
    for world in sample, two_lists(900, 200, diagonal(170), cells):
        found = estimate_cells(world, first(170))
        parts = estimate_domains(world, found, groups)
        if world.is_sample and known == "survey":
            assert all(math.isnan(part.population.value) and 0.7 < part.coverage[0].value < 1 for part in parts[:4])
        else:
            assert sum(part.population.value for part in parts) == pytest.approx(
                everybody(world, found).population.value
            )
            assert not any(part.population.low > part.population.value + 1e-6 for part in parts)


def test_doubt_about_the_links_widens_the_interval_as_redrawing_them_would():
    rng, world = np.random.default_rng(0), two_lists(3000, 3000, diagonal(2900))
    chance = np.append(np.ones(2500), np.full(400, 0.5))
    doubtful = replace(first(2900), amount=chance, variance=chance * (1 - chance))
    redrawn = [3001**2 / (links + 1) - 1 for links in 2500 + rng.binomial(400, 0.5, 4000)]
    found = total(world, doubtful)
    assert found.population.value == pytest.approx(np.mean(redrawn), abs=1)
    assert found.standard_error**2 * found.linkage_share_of_variance == pytest.approx(np.var(redrawn), rel=0.06)


def test_a_survey_that_matches_everybody_still_allows_for_an_undercount():
    world = survey(1000, np.full(100, 10.0), np.zeros(100, int), np.arange(100))
    assert total(world, first(100)).population == pytest.approx((1000, 1000, 1040), abs=1)


def test_one_cluster_gives_no_interval_and_no_links_give_no_population():
    one = total(survey(400, np.ones(50), np.zeros(50, int), np.zeros(50, int)), first(40)).population
    assert one.value == 500 and math.isnan(one.low) and math.isnan(one.high)
    assert math.isnan(total(survey(400, np.ones(50), np.zeros(50, int), np.arange(50)), first(0)).population.value)


def test_strata_of_one_cluster_are_merged_and_many_clusters_are_grouped():
    small = Jackknife.of(np.array([0, 0, 0, 1, 1, 2]), np.arange(6))
    assert (small.stratum.tolist(), small.strata_merged) == ([0, 0, 0, 1, 1, 1], 1)
    stratum = np.arange(9000) % 3 // 2
    large = Jackknife.of(stratum, np.arange(9000), 300)
    assert len(large) == 300 and (large.stratum[large.unit] == stratum).all() and set(np.bincount(large.unit)) == {30}


def test_shares_among_duplicates_are_those_of_every_possible_outcome():
    pairs, chance = np.array([[0, 1], [0, 2], [1, 2], [3, 4]]), np.array([0.9, 0.5, 0.3, 1])
    expected = np.zeros(6)
    for outcome in map(np.array, product([False, True], repeat=4)):
        expected += np.where(outcome, chance, 1 - chance).prod() / (
            1 + np.bincount(pairs[outcome].ravel(), minlength=6)
        )
    assert shares_among_duplicates(6, pairs, chance)[0] == pytest.approx(expected)


def crossed(*columns, least=50, cluster=None):
    size = len(columns[0][1])
    groupings = [Grouping("a", name, ("Unclassified", *labels), own, own) for (name, *labels), own in columns]
    return post_stratify(groupings, size, np.ones(size, bool), np.arange(size) if cluster is None else cluster, least)


def test_thin_cells_join_a_neighbour_or_the_next_smallest_and_the_last_column_goes_first():
    age = ("age", "0-9", "10-19", "20-29", "30+"), np.repeat([1, 2, 3, 4], [30, 200, 60, 20])
    assert crossed(age).labels == ("age 0-9 or 10-19", "age 20-29 or 30+")
    region = ("region", "N", "E", "S", "W"), np.repeat([1, 2, 3, 4], [30, 200, 55, 25])
    assert crossed(region).labels == ("region N or W", "region S", "region E")
    both = crossed(region, (("sex", "F", "M"), np.arange(310) % 2 + 1))
    assert both.labels == ("region N or W", "region S", "region E, sex F", "region E, sex M") and both.crossed == 8
    assert np.bincount(both.in_census).tolist() == [55, 55, 100, 100]
    # However large, a cell whose links are all in one cluster cannot stand alone.
    assert len(crossed(region, cluster=np.where(region[1] == 3, 0, np.arange(310))).labels) == 2


@pytest.mark.parametrize("sampled", [None, (20, 30)])
def test_intervals_hold_the_truth(sampled):
    # The benchmark runs enough repeats to tell 93% from 97%.
    held, errors, _ = intervals_held(100, sampled, areas=200)
    assert min(held.values()) >= 0.89 and (abs(errors) < [0.003, 0.012]).all()


@pytest.mark.parametrize("sampled", [None, (60, 60)])
def test_intervals_of_very_small_areas_hold_the_truth_and_nothing_impossible(sampled):
    held, _, areas = intervals_held(10, sampled, homes_per_area=5)
    assert min(share for name, share in held.items() if name.startswith("areas")) >= 0.95
    # That the census missed much of an area is no reason to think that those whom it counted do not exist.
    assert min(area.net_undercount_rate.low for area in areas if area.census_count >= 5) > -0.7
    assert all(area.erroneous.high <= area.census_count for area in areas)


def test_without_post_strata_a_group_that_is_missed_more_gets_a_wider_interval():
    held, errors, _ = intervals_held(40, (60, 60), areas=200, post_stratified=False)
    assert errors[1] < -0.05 and held["minority"] > 0.8
