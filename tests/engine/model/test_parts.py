"""Each part of the model against enumeration, simulation or a dense solver."""

import itertools

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from linkreview.engine.compare.comparators import levels_of
from linkreview.engine.compare.scale import build_scale
from linkreview.engine.model.assignment import best_assignment
from linkreview.engine.model.belief_propagation import BeliefPropagation
from linkreview.engine.model.context import context_weights
from linkreview.engine.model.level_index import LevelIndex
from linkreview.engine.model.m_distribution import LinkCounts, fit_couplings, fit_matches, match_prior
from linkreview.engine.model.parameter_draws import Parameters, WeightChain
from linkreview.engine.model.u_tree import fit_tree
from tests.engine.compare.made import field

FIELDS = [field("p", "code"), field("q", "edit_distance"), field("r", "edit_distance"), field("s", "code")]
LAYOUT = LevelIndex.of([build_scale(levels_of(own), np.ones(1))[0] for own in FIELDS])
PATTERNS = np.array(list(itertools.product(*map(range, np.diff(LAYOUT.starts)))), np.uint8)
FLAT = LAYOUT.normalised(np.ones(LAYOUT.size))
PRIOR = match_prior(LAYOUT, FIELDS, FLAT)


@pytest.mark.parametrize("seed", range(150))
def test_the_assignment_matches_a_dense_solver(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 25, 2)
    gains = rng.normal(1, 2, shape).round(seed % 3) * (rng.random(shape) < rng.uniform(0.05, 1))
    a, b = np.nonzero(gains)
    order = rng.permutation(len(a))
    a, b = a[order], b[order]
    chosen = best_assignment(a, b, gains[a, b])
    assert len(set(a[chosen])) == len(set(b[chosen])) == len(chosen)
    soft = np.maximum(gains, 0)
    assert gains[a, b][chosen].sum() == pytest.approx(soft[linear_sum_assignment(soft, maximize=True)].sum())


def test_beliefs_are_exact_without_loops():
    beliefs = BeliefPropagation(np.int32([0, 1, 0]), np.int32([0, 0, 1]), np.int32([0, 1, 2]), 2, 2)
    assert beliefs.probabilities(np.log([20, 10, 5]), 5) == pytest.approx(np.array([20, 60, 55]) / 86)


def random_links(seed):
    return np.random.default_rng(seed).gamma(0.3, 200, len(PATTERNS)) * 0.3 ** LAYOUT.inexact(PATTERNS) * 50


def test_m_sums_to_one_and_has_the_links_margins_and_messiness():
    counts = PRIOR.plus(LinkCounts.of(LAYOUT, PATTERNS, random_links(1)))
    matches = fit_matches(LAYOUT, counts, True, FLAT)
    m = np.exp(matches.log_density(LAYOUT, PATTERNS))
    assert m.sum() == pytest.approx(1)
    assert LAYOUT.margins(PATTERNS, m) == pytest.approx(LAYOUT.normalised(counts.levels), abs=1e-3)
    assert np.bincount(LAYOUT.inexact(PATTERNS), m) == pytest.approx(counts.inexact / counts.inexact.sum())


def test_couplings_raise_what_goes_wrong_together_and_keep_m_proper():
    both_different = (PATTERNS[:, 1] == 4) & (PATTERNS[:, 2] == 4)
    links = 0.3 ** LAYOUT.inexact(PATTERNS) * np.where(both_different, 30_000, 1000)
    matches = fit_matches(LAYOUT, LinkCounts.of(LAYOUT, PATTERNS, links), True, FLAT)
    couplings = fit_couplings(LAYOUT, LAYOUT.joint_margins(PATTERNS, links))
    plain = np.exp(matches.log_density(LAYOUT, PATTERNS))
    coupled = plain * np.exp(couplings.total(LAYOUT, PATTERNS))
    assert list(couplings.parents) == [0, 1, 1, 3]
    assert coupled.sum() == pytest.approx(1)
    seen = links[both_different].sum() / links.sum()
    assert abs(coupled[both_different].sum() - seen) < abs(plain[both_different].sum() - seen) / 3


def test_the_tree_recovers_a_known_dependence():
    rng = np.random.default_rng(2)
    table = rng.dirichlet(np.ones(25)).reshape(5, 5)
    truth = table[PATTERNS[:, 1], PATTERNS[:, 2]] * np.array([0.1, 0.2, 0.7])[PATTERNS[:, 0]] / 3
    joint = LAYOUT.joint_margins(PATTERNS, truth * 1e9)
    tree = fit_tree(
        LAYOUT, LAYOUT.normalised(np.diag(joint)), np.array([joint, 0 * joint]), 0.0, 0 * joint, np.diag(joint) / 1e9
    )
    assert np.exp(tree.log_density(LAYOUT, PATTERNS)) == pytest.approx(truth, rel=1e-3)


def draws(messiness, links, u_counts, count):
    counts = PRIOR.plus(LinkCounts.of(LAYOUT, PATTERNS, links))
    start = Parameters(
        LAYOUT, PRIOR, messiness, fit_matches(LAYOUT, counts, messiness, FLAT), u_counts, np.zeros(4, bool)
    )
    chain = WeightChain(start, PATTERNS, np.arange(len(PATTERNS)), np.zeros(len(PATTERNS)), 0.0, np.ones(len(PATTERNS)))
    rng = np.random.default_rng(3)
    return np.array([chain.draw(links, rng) for _ in range(count)]), counts


def test_the_chain_draws_m_from_its_posterior():
    links = np.random.default_rng(4).poisson(random_links(4) / 200)
    weights, counts = draws(True, links, np.empty(0), 3000)
    m = np.exp(weights)
    assert m.sum(axis=1) == pytest.approx(1)
    # Under a conjugate prior, the posterior mean of a sufficient statistic's expectation is its observed share.
    assert LAYOUT.margins(PATTERNS, m.mean(axis=0)) == pytest.approx(LAYOUT.normalised(counts.levels), abs=0.004)
    share = counts.inexact[0] / counts.inexact.sum()
    clean = m[:, LAYOUT.inexact(PATTERNS) == 0].sum(axis=1)
    assert clean.var() == pytest.approx(share * (1 - share) / (counts.inexact.sum() + 1), rel=0.12)


def test_the_papers_chain_draws_m_and_u_from_their_dirichlets():
    from scipy.special import digamma

    links = np.random.default_rng(5).poisson(random_links(5) / 200)
    linked = LAYOUT.margins(PATTERNS, links)
    weights, counts = draws(False, links, linked + 40, 3000)

    def mean_logs(alpha):
        return (digamma(alpha) - digamma(LAYOUT.by_field(alpha * ~LAYOUT.missing))[LAYOUT.field]) * ~LAYOUT.missing

    expected = LAYOUT.total(PATTERNS, mean_logs(counts.levels) - mean_logs(np.full(LAYOUT.size, 40.0)))
    assert weights.mean(axis=0) == pytest.approx(expected, abs=0.06)


def test_context_is_the_log_ratio_of_unlinked_shares():
    rng = np.random.default_rng(6)
    area, noise = rng.integers(0, 100, 20_000), rng.integers(0, 3000, 20_000)
    surveyed = area < 10
    linked = (surveyed & (rng.random(20_000) < 0.9)) * 1.0
    weights = context_weights([noise, area], linked, np.arange(20_000))
    assert weights[surveyed].mean() == pytest.approx(np.log(0.91 / 0.1), abs=0.15)
    assert weights[~surveyed].mean() == pytest.approx(np.log(0.91), abs=0.02)


def test_context_is_nothing_where_no_field_tells_who_is_linked():
    rng = np.random.default_rng(7)
    fields = [rng.integers(0, size, 5000) for size in (2, 50, 2000)] + [np.arange(5000)]
    assert np.abs(context_weights(fields, (rng.random(5000) < 0.6) * 1.0, np.arange(5000))).max() < 0.01
