import threading
import time
from dataclasses import replace

import numpy as np
import pytest

from linkreview.core.constraints import Constraints
from linkreview.core.errors import Cancelled
from linkreview.core.progress import Progress
from linkreview.core.settings import Settings
from linkreview.engine.blocks import make_blocks
from linkreview.engine.posterior import bayes_estimate, draw_link_sets, moves, sweep_theta
from linkreview.engine.posterior.chain import SamplingPlan
from linkreview.engine.posterior.diagnostics import rhat_and_ess
from linkreview.engine.posterior.pair_graph import LinkState
from tests.engine.posterior.problems import (
    FLOOR,
    decisions,
    enumerate_posterior,
    make_fit,
    random_decisions,
    random_fit,
    run,
)

# Every pair a bridge; stars summed exactly and the rest bridges; the real limits.
ROOMS = {"moves": (0,), "mixed": (0, 3), "default": moves.CELL_ROOM}
ONE_CORE = Progress(workers=1)


@pytest.fixture(params=ROOMS)
def room(request, monkeypatch):
    monkeypatch.setattr(moves, "CELL_ROOM", ROOMS[request.param])


def linked(fit, posterior):
    pairs = bayes_estimate(posterior.probability)
    return set(zip(fit.a[pairs].tolist(), fit.b[pairs].tolist(), strict=True))


def assert_matches_enumeration(fit, constraints, posterior, tolerance):
    probability, of_count = enumerate_posterior(fit, constraints)
    assert posterior.probability == pytest.approx(probability, abs=tolerance)
    drawn = np.bincount(posterior.link_draws, minlength=len(of_count)) / len(posterior.link_draws)
    assert drawn == pytest.approx(of_count, abs=0.035)


@pytest.mark.parametrize("decided", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_small_blocks_are_exact(seed, decided):
    fit = random_fit(seed, (4, 5), density=(0.3, 0.6)[seed % 2], theta=1.0)
    constraints = random_decisions(fit, seed) if decided else None
    assert_matches_enumeration(fit, constraints, run(fit, constraints, 1000, progress=ONE_CORE), 1e-9)


@pytest.mark.parametrize("decided", [False, True])
@pytest.mark.parametrize("learned", [False, True])
def test_the_sampler_matches_enumeration(room, learned, decided):
    fit = random_fit(3, (6, 7), 0.45, theta=1.0, learned=learned, prior=3.0 if learned else None, prior_offset=-0.7)
    constraints = random_decisions(fit, 5) if decided else None
    assert_matches_enumeration(fit, constraints, run(fit, constraints, 2500, progress=ONE_CORE), 0.025)


def test_faint_pairs_are_linked_at_their_odds_but_do_not_steer_the_weights():
    fit = make_fit(range(4010), range(4010), [8.0] * 10 + [-6.0] * 4000, prior=10.0)
    posterior = run(fit, sweeps=400)
    assert posterior.expected_links == pytest.approx(posterior.probability.sum(), abs=0.6)
    assert posterior.probability[10:].sum() == pytest.approx(4000 * np.exp(-6), rel=0.05)
    links = posterior.traces.links[0]
    assert abs(np.corrcoef(links[1:], links[:-1])[0, 1]) < 0.15


def test_single_pairs_match_enumeration_with_everything_learned():
    fit = make_fit(range(8), range(8), [0, 0, 0, 1, 1, 3, 3, 5], learned=True, shape=(9, 12), prior=1.0)
    constraints = decisions(accepted=[(7, 7), (8, 11)], rejected=[(0, 0)])
    assert_matches_enumeration(fit, constraints, run(fit, constraints, 3000, progress=ONE_CORE), 0.025)


@pytest.mark.parametrize("seed", range(3))
def test_the_moves_have_no_bias_that_a_long_run_can_find(room, seed):
    fit = random_fit(seed, (6, 6), 0.55)
    problem = SamplingPlan.of(fit, len(fit.a), Constraints(), ONE_CORE)
    links = LinkState(problem.graph, np.zeros(len(problem.contested), bool), len(problem.patterns))
    links.sweep(problem.graph.everything, np.exp(fit.pattern_weights), np.random.default_rng(seed), 100_000)
    probability, expected = links.take_probability(), enumerate_posterior(fit)[0][problem.contested]
    assert probability == pytest.approx(expected, abs=0.006)
    assert probability.sum() == pytest.approx(expected.sum(), rel=0.002)
    assert links.counts.tolist() == problem.count_patterns(problem.contested[links.linked]).tolist()


def test_faint_bridges_of_a_large_block_match_enumeration(monkeypatch):
    monkeypatch.setattr(moves, "CELL_ROOM", (0, 1))
    a, b = [0, 1, 2, 0, 1, 2, 3, 4, 3], [0, 1, 2, 1, 2, 3, 0, 3, 4]
    fit = make_fit(a, b, [5.5, 6.0, 5.2, 0.5, 0.2, -2.6, -2.5, -5.1, -5.2])
    posterior = run(fit, sweeps=3000, progress=ONE_CORE)
    assert posterior.probability == pytest.approx(enumerate_posterior(fit)[0], abs=0.004)


def test_restricted_and_unrestricted_samplers_agree():
    """Appendix C's design: 34 by 45 records, three fields compared exactly, theta = 2 and w0 = 0."""
    rng = np.random.default_rng(2)
    categories = np.array([339, 2, 17])
    people = rng.integers(categories, size=(50, 3))
    second = np.where(rng.random((45, 3)) < 0.06, rng.integers(categories, size=(45, 3)), people[5:])
    agree = people[:34, None] == second[None]
    weights = np.where(agree, np.log(0.94 * categories), np.log(0.06 / (1 - 1 / categories))).sum(axis=2)
    fit = make_fit(*np.indices(weights.shape).reshape(2, -1), weights.ravel(), theta=2.0)
    full, restricted = run(fit, sweeps=1000), run(fit, sweeps=1000, w0=0.0)
    kept = len(restricted.probability)
    assert kept < 0.1 * len(full.probability)
    assert linked(fit, restricted) == linked(fit, full)
    assert restricted.probability == pytest.approx(full.probability[:kept], abs=0.06)


def test_the_best_pair_gives_way_to_two_that_are_better_together():
    fit = make_fit([0, 1, 0], [0, 0, 1], np.log([20, 10, 5]))
    posterior = run(fit)
    assert posterior.probability == pytest.approx([0.233, 0.698, 0.640], abs=5e-4)
    assert linked(fit, posterior) == {(1, 0), (0, 1)}


@pytest.mark.parametrize("b", [[0, 1], [1, 0]])
def test_two_identical_rivals_are_both_left_for_review(b):
    fit = make_fit([0, 0], b, np.log([100, 100]))
    posterior = run(fit)
    assert posterior.probability == pytest.approx([0.4975, 0.4975], abs=5e-5)
    assert not linked(fit, posterior)


@pytest.mark.parametrize("weight", [np.log(1e9), 90.0, 900.0])
@pytest.mark.parametrize("seed", range(3))
def test_two_identical_records_in_each_file_are_tied(room, weight, seed):
    fit = make_fit([0, 0, 1, 1], [0, 1, 0, 1], [weight] * 4)
    posterior = run(fit, seed=seed, progress=ONE_CORE)
    assert posterior.probability == pytest.approx([0.5] * 4, abs=0.06)
    assert not linked(fit, posterior)


def test_no_record_has_more_than_one_link_in_a_large_tied_block():
    fit = make_fit(*np.indices((12, 12)).reshape(2, -1), [25.0] * 144)
    probability = run(fit).probability
    assert probability == pytest.approx(1 / 12, abs=0.05)
    assert max(np.bincount(fit.a, probability).max(), np.bincount(fit.b, probability).max()) <= 1 + 1e-12


def test_a_seed_gives_the_same_bytes_on_any_number_of_workers():
    fit = random_fit(1, (40, 40), 0.1, learned=True, prior=2.0)
    one, three = (run(fit, progress=Progress(workers=workers), chains=3) for workers in (1, 3))
    assert one.probability.tobytes() == three.probability.tobytes()
    assert one.link_draws.tobytes() == three.link_draws.tobytes()
    assert run(fit, seed=2, chains=3).probability.tobytes() != one.probability.tobytes()


@pytest.mark.parametrize("w0", [FLOOR, 10.0])
def test_one_record_in_each_file_gives_finite_figures(w0):
    posterior = run(make_fit([0], [0], [3.0], learned=True), w0=w0)
    assert posterior.probability == pytest.approx([1 / (1 + np.exp(-3))] if w0 < 3 else [], abs=0.05)
    assert np.isfinite([*posterior.diagnostics.rhat, *posterior.diagnostics.ess, posterior.held_theta]).all()


def test_reported_errors_are_of_the_size_of_the_real_ones():
    fit = random_fit(4, (7, 7), 0.6)
    expected = enumerate_posterior(fit)[0]
    runs = [run(fit, sweeps=320, seed=seed, progress=ONE_CORE) for seed in range(4)]
    real = np.sqrt(np.mean([(posterior.probability - expected) ** 2 for posterior in runs]))
    assert np.sqrt(np.mean([posterior.error**2 for posterior in runs])) == pytest.approx(real, rel=0.5)


def test_a_run_is_watched_and_continued():
    fit = random_fit(1, (30, 30), 0.15, learned=True)
    seen = []
    first = run(fit, watch=seen.append)
    assert first.diagnostics.converged
    assert len(seen) > 2
    assert np.array_equal(seen[-1].links, first.traces.links)

    second = run(fit, earlier=first)
    assert second.traces.sweeps == 2 * first.traces.sweeps
    before, after = np.split(second.traces.theta, [first.traces.theta.shape[1]], axis=1)
    assert np.array_equal(before, first.traces.theta)
    assert not np.isin(after[:, 1:], before).any()


def test_continuing_shrinks_the_errors():
    fit = random_fit(1, (30, 30), 0.15)
    first = run(fit)
    assert run(fit, earlier=first).error.mean() < 0.9 * first.error.mean()


def test_continuing_after_a_decision_starts_afresh():
    fit = random_fit(1)
    constraints = decisions(rejected=[(fit.a[0], fit.b[0])])
    continued = run(fit, constraints, 100, earlier=run(fit, sweeps=100))
    assert np.array_equal(continued.probability, run(fit, constraints, 100).probability)


def test_cancelling_stops_a_long_run():
    fit, progress = random_fit(1, (30, 30), 0.2), Progress()
    run(fit, sweeps=10)
    threading.Timer(0.05, progress.cancel).start()
    started = time.monotonic()
    with pytest.raises(Cancelled):
        run(fit, sweeps=1_000_000, progress=progress)
    assert time.monotonic() - started < 5


def test_diagnostics_match_theory():
    rng = np.random.default_rng(0)
    draws = rng.normal(size=(4, 5000))
    for sweep in range(1, draws.shape[1]):
        draws[:, sweep] += 0.8 * draws[:, sweep - 1]
    rhat, ess = rhat_and_ess(draws)
    assert rhat < 1.01
    assert ess == pytest.approx(draws.size * 0.2 / 1.8, rel=0.15)
    assert rhat_and_ess(draws + np.arange(4)[:, None])[0] > 1.15
    assert rhat_and_ess(draws + np.linspace(0, 5, 5000))[0] > 1.15
    assert rhat_and_ess(np.full((2, 50), 7.4)) == (1.0, 100.0)
    assert 10 < rhat_and_ess(np.repeat([[1.0], [2.0]], 50, axis=1))[0] < np.inf


@pytest.mark.parametrize(("memory", "apart"), [(0.0, 0.0), (0.8, 0.0), (0.5, 0.3)])
def test_rhat_and_effective_sample_size_agree_with_arviz(memory, apart):
    from arviz_stats.base import array_stats

    draws = np.random.default_rng(3).normal(size=(4, 600))
    for sweep in range(1, draws.shape[1]):
        draws[:, sweep] += memory * draws[:, sweep - 1]
    draws += apart * np.arange(4)[:, None]
    rhat, ess = rhat_and_ess(draws)
    assert rhat == pytest.approx(max(array_stats.rhat(draws, method="split"), 1), abs=1e-9)
    assert ess == pytest.approx(min(array_stats.ess(draws, method="mean"), draws.size), rel=0.03)


def test_link_sets_honour_later_decisions_and_follow_the_posterior():
    fit = random_fit(2, (8, 8), 0.22, learned=True)
    constraints = random_decisions(fit, 1)
    sets = draw_link_sets(fit, make_blocks(fit, FLOOR), run(fit), constraints, 401, 7, ONE_CORE)
    assert len(sets) == 401
    share = np.zeros((8, 8))
    for links in sets:
        assert len(set(links[:, 0])) == len(set(links[:, 1])) == len(links)
        share[tuple(links.T)] += 1 / len(sets)
    assert share[tuple(constraints.accepted.T)] == pytest.approx(1)
    assert not share[tuple(constraints.rejected.T)].any()
    assert share[fit.a, fit.b] == pytest.approx(enumerate_posterior(fit, constraints)[0], abs=0.08)


def test_further_chains_keep_to_the_weights_at_which_a_saved_run_was_made():
    fit = make_fit(range(50), range(50), [9.0] * 50, theta=5.0)
    saved, blocks = run(replace(fit, pattern_weights=fit.pattern_weights - 4)), make_blocks(fit, FLOOR)
    sets = draw_link_sets(fit, blocks, saved, Constraints(), 40, 7, ONE_CORE)
    swept = sweep_theta(fit, blocks, saved, Constraints(), Settings(), ONE_CORE)
    assert np.mean([len(links) for links in sets]) == pytest.approx(25, abs=2)
    assert swept.expected_links[len(swept.thetas) // 2] == pytest.approx(25, abs=2)
    assert run(fit, earlier=saved).probability == pytest.approx(0.5)


def test_the_theta_sweep_finds_the_pairs_that_depend_on_the_prior():
    fit = make_fit([0, 1, 2, 3, 3], [0, 1, 2, 3, 4], [20.0, 7.5, 5.5, 19.0, 19.0], theta=5.0)
    found = sweep_theta(fit, make_blocks(fit, FLOOR), run(fit), Constraints(), Settings(), ONE_CORE)
    assert fit.a[found.pairs].tolist() == [2, 1]
    assert fit.a[found.crossing].tolist() == [2]
    assert found.probability[:, 0] == pytest.approx(1 / (1 + np.exp(found.thetas - 5.5)), abs=1e-6)
    assert found.expected_links[0] > found.expected_links[-1]
