import numpy as np
import pytest

from linkreview.core.constraints import Constraints
from linkreview.engine.blocks import make_blocks
from linkreview.engine.posterior import Reviser, SampledPairs, bayes_estimate, count_links
from tests.engine.posterior.problems import (
    FLOOR,
    decisions,
    enumerate_posterior,
    make_fit,
    random_decisions,
    random_fit,
    run,
)


def reviser_of(fit, constraints=None, sweeps=None):
    return Reviser(SampledPairs.of(fit, make_blocks(fit, FLOOR), run(fit, constraints, sweeps)))


@pytest.fixture(scope="module")
def giant():
    """A thousand people, whom weak pairs chain into one block."""
    rng = np.random.default_rng(0)
    people = np.arange(700)
    a = rng.integers(1000, size=3000)
    b = (a + rng.integers(1, 25, size=3000)) % 1000
    a, b = np.unique(np.column_stack([a, b]), axis=0).T
    weights = np.concatenate([rng.normal(6, 4, 700), rng.exponential(2.5, len(a)) - 5]).round(1)
    fit = make_fit(np.concatenate([people, a]), np.concatenate([people, b]), weights)
    blocks = make_blocks(fit, FLOOR)
    assert blocks.size_pairs.max() > 3000
    return fit, blocks, run(fit, sweeps=1000)


def review(fit, posterior, count):
    """Constraints after each of many decisions, most of them on doubtful pairs and some against strong ones."""
    rng = np.random.default_rng(1)
    accepted, rejected, steps = [], [], []
    chance = posterior.probability * (1.05 - posterior.probability)
    for pair in rng.choice(len(chance), count, replace=False, p=chance / chance.sum()):
        a, b = fit.a[pair], fit.b[pair]
        is_free = all(a != x and b != y for x, y in accepted)
        (accepted if is_free and rng.random() < 0.5 else rejected).append((a, b))
        steps.append(decisions(accepted, rejected))
    return steps


@pytest.mark.parametrize(("shape", "tolerance"), [((4, 5), 1e-9), ((7, 7), 0.03)])
@pytest.mark.parametrize("seed", range(4))
def test_decisions_and_their_withdrawal_match_enumeration(seed, shape, tolerance):
    fit = random_fit(seed, shape, 0.5, theta=0.5)
    sampled_with = random_decisions(fit, 9) if seed % 2 else None
    posterior = run(fit, sampled_with, 1000)
    reviser = Reviser(SampledPairs.of(fit, make_blocks(fit, FLOOR), posterior))
    for constraints in (random_decisions(fit, 1), random_decisions(fit, 2), Constraints()):
        before = reviser.probability.copy()
        changed = reviser.update(constraints)
        probability, of_count = enumerate_posterior(fit, constraints)
        assert reviser.probability == pytest.approx(probability, abs=tolerance)
        assert changed.tolist() == np.flatnonzero(before != reviser.probability).tolist()
        if not constraints.same_as(posterior.constraints):
            counted = count_links(fit, posterior, reviser.probability, constraints)
            assert counted.expected == pytest.approx(of_count @ np.arange(len(of_count)), abs=5 * tolerance)


@pytest.mark.parametrize(("shape", "density", "tolerance"), [((4, 5), 0.5, 1e-9), ((8, 8), 0.3, 0.03)])
def test_plain_arrays_with_no_run_behind_them_are_revised_alike(shape, density, tolerance):
    fit = random_fit(1, shape, density)
    reviser = Reviser(SampledPairs(fit.a, fit.b, shape, fit.weights, enumerate_posterior(fit)[0]))
    rejected = decisions(rejected=[(fit.a[0], fit.b[0])])
    reviser.update(rejected)
    assert reviser.probability == pytest.approx(enumerate_posterior(fit, rejected)[0], abs=tolerance)


def test_rejecting_a_certain_link_wakes_its_faint_rival():
    fit = make_fit([0, 0, 1], [0, 1, 2], [30.0, 2.0, 1.0])
    reviser = reviser_of(fit)
    reviser.update(decisions(rejected=[(0, 0)]))
    assert reviser.probability == pytest.approx([0, 1 / (1 + np.exp(-2)), 1 / (1 + np.exp(-1))])


def test_local_updates_in_a_giant_block_match_a_whole_new_run(giant):
    fit, blocks, posterior = giant
    reviser, steps = Reviser(SampledPairs.of(fit, blocks, posterior)), review(fit, posterior, 150)
    assert max(len(reviser.update(constraints)) for constraints in steps[:20]) < 0.1 * blocks.candidates
    for constraints in (steps[80], steps[-1]):
        reviser.update(constraints)
        expected = run(fit, constraints, 1500).probability
        assert np.abs(expected - posterior.probability)[constraints.open(fit.a, fit.b)].max() > 0.3
        assert reviser.probability == pytest.approx(expected, abs=0.04)
        links = bayes_estimate(reviser.probability)
        assert len(set(fit.a[links])) == len(set(fit.b[links])) == len(links)


def test_one_by_one_all_at_once_and_undoing_give_the_same_bytes(giant):
    fit, blocks, posterior = giant
    steps = [Constraints(), *review(fit, posterior, 120)]
    reviser, history = Reviser(SampledPairs.of(fit, blocks, posterior)), []
    for constraints in steps:
        reviser.update(constraints)
        history.append(reviser.probability.tobytes())
    reopened = Reviser(SampledPairs.of(fit, blocks, posterior))
    reopened.update(steps[-1])
    assert reopened.probability.tobytes() == history[-1]
    for constraints, expected in zip(steps[::-1], history[::-1], strict=True):
        reviser.update(constraints)
        assert reviser.probability.tobytes() == expected
    assert history[0] == posterior.probability.tobytes()


def test_pairs_are_found_by_their_rows():
    fit = make_fit([0, 0, 2], [1, 0, 1], [3.0, 2.0, 1.0])
    reviser = reviser_of(fit)
    assert reviser.find(np.array([2, 1, 0, 2]), np.array([1, 1, 0, 0])).tolist() == [2, -1, 1, -1]


def test_draws_of_the_link_count_close_in_as_decisions_are_made():
    fit = make_fit(range(40), range(40), [0.0] * 40)
    reviser, posterior = reviser_of(fit), run(fit)

    def draws(**decided):
        reviser.update(decisions(**decided))
        return count_links(fit, posterior, reviser.probability, decisions(**decided)).draws

    some = draws(accepted=[(i, i) for i in range(30)])
    assert (some.mean(), some.var()) == pytest.approx((35, 2.5), rel=0.15)
    assert set(draws(accepted=[(i, i) for i in range(30)], closed_b=range(30, 40))) == {30}


def test_an_accept_stands_when_there_are_no_candidates():
    fit, accepted = make_fit([0], [0], [1.0]), decisions(accepted=[(0, 0)])
    posterior = run(fit, w0=5.0)
    reviser = Reviser(SampledPairs.of(fit, make_blocks(fit, 5.0), posterior))
    assert not len(reviser.update(accepted))
    assert count_links(fit, posterior, reviser.probability, accepted).interval == (1, 1)
