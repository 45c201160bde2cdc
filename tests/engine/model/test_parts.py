"""Each part of the model against enumeration, simulation or a dense solver."""

import itertools

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from linkreview.core.settings.estimation import ModelSettings
from linkreview.engine.compare.comparators import levels_of
from linkreview.engine.compare.scale import build_scale
from linkreview.engine.model.assignment import best_assignment
from linkreview.engine.model.belief_propagation import BeliefPropagation
from linkreview.engine.model.context import linked_rates
from linkreview.engine.model.error_chain import GROSS
from linkreview.engine.model.error_chain_fit import ChainFit
from linkreview.engine.model.further_parents import FurtherParents
from linkreview.engine.model.level_index import LevelIndex
from linkreview.engine.model.m_distribution import match_prior
from linkreview.engine.model.parameter_draws import WeightChain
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
    beliefs = BeliefPropagation(np.int32([0, 1, 0]), np.int32([0, 0, 1]))
    assert beliefs.probabilities(np.log([20, 10, 5]), 5) == pytest.approx(np.array([20, 60, 55]) / 86)


RARE = LAYOUT.normalised(np.where(LAYOUT.alike, 0.002, 1.0))
KNOWN = (PATTERNS > 0).all(axis=1)
IS_DIFFERENT = np.diff(LAYOUT.starts) - 1 == PATTERNS


def random_links(seed):
    inexact = LAYOUT.total(PATTERNS, ~LAYOUT.same * 1.0)
    return np.random.default_rng(seed).gamma(0.3, 200, len(PATTERNS)) * 0.3**inexact * 50


def fitted_chain(links):
    fit = ChainFit(LAYOUT, match_prior(LAYOUT, FIELDS, RARE), RARE, ["code"] * 4, ModelSettings())
    for _ in range(30):
        fit.step(fit.chain.states_of(LAYOUT, PATTERNS), links, LAYOUT.margins(PATTERNS, links))
    return fit.chain


def test_m_sums_to_one_for_each_set_of_blanks():
    m = np.exp(fitted_chain(random_links(1)).log_density(LAYOUT, PATTERNS))
    assert np.bincount((PATTERNS == 0) @ 2 ** np.arange(4), m) == pytest.approx(np.ones(16))


def test_one_event_counts_once_however_many_fields_it_changes():
    slips = np.prod(np.where(PATTERNS == 1, 0.97, 0.01), axis=1) * KNOWN
    moved = IS_DIFFERENT[:, 1:].all(axis=1) & (PATTERNS[:, 0] == 1)
    chain = fitted_chain(9000 * slips / slips.sum() + 1000 * moved)
    assert np.exp(chain.log_density(LAYOUT, PATTERNS[moved])) == pytest.approx(0.1, rel=0.1)


def test_links_are_drawn_with_the_chains_own_density():
    chain = fitted_chain(random_links(2) / 20).messier(1.0)
    drawn = chain.draw(LAYOUT, np.tile([False, False, False, True], (200_000, 1)), np.random.default_rng(0))
    patterns, counts = np.unique(drawn, axis=0, return_counts=True)
    assert counts / len(drawn) == pytest.approx(np.exp(chain.log_density(LAYOUT, patterns)), abs=0.003)


def test_a_field_in_which_links_always_differ_never_weighs_for_differing():
    chain = fitted_chain(1000.0 * (KNOWN & (PATTERNS[:, 1:] == 1).all(axis=1) & IS_DIFFERENT[:, 0]))
    m = np.exp(chain.log_density(LAYOUT, np.uint8([[2, 0, 0, 0]])))
    assert chain.states[2] == GROSS and m <= RARE[2] / (1 - RARE[0])


def test_further_parents_recover_a_dependence_on_two_fields_and_keep_u_proper():
    rng = np.random.default_rng(8)
    on_q, on_r = rng.uniform(0.3, 3, (2, 5, 3))
    conditional = on_q[PATTERNS[:, 1]] * on_r[PATTERNS[:, 2]] * [0, 1, 1]
    truth = conditional[np.arange(len(PATTERNS)), PATTERNS[:, 3]] / conditional.sum(axis=1) * KNOWN / 32
    given = np.tile(np.exp(LAYOUT.log_known_shares(FLAT)), (LAYOUT.size, 1))
    parents, counts = np.array([[-1] * 3] * 3 + [[1, 2, 0]]), np.column_stack([truth * 1e9, truth * 0 + 1])
    further = FurtherParents.fit(LAYOUT, np.zeros(4, int), given, parents, PATTERNS, counts)
    fitted = np.exp(further.log_corrections(LAYOUT, PATTERNS[KNOWN])) / 64
    assert fitted.sum() == pytest.approx(1)
    # One round of scaling is made, which takes out most of the error.
    assert np.abs(fitted - truth[KNOWN]).sum() < 0.1 * np.abs(1 / 64 - truth[KNOWN]).sum()


def test_the_tree_recovers_a_known_dependence():
    rng = np.random.default_rng(2)
    table = rng.dirichlet(np.ones(25)).reshape(5, 5)
    truth = table[PATTERNS[:, 1], PATTERNS[:, 2]] * np.array([0.1, 0.2, 0.7])[PATTERNS[:, 0]] / 3
    joint = LAYOUT.joint_margins(PATTERNS, truth * 1e9)
    tree = fit_tree(
        LAYOUT, LAYOUT.normalised(np.diag(joint)), np.array([joint, 0 * joint]), 0.0, 0 * joint, np.diag(joint) / 1e9
    )
    assert np.exp(tree.log_density(LAYOUT, PATTERNS)) == pytest.approx(truth, rel=1e-3)


def test_the_papers_chain_draws_m_and_u_from_their_dirichlets():
    from scipy.special import digamma

    links = np.random.default_rng(5).poisson(random_links(5) / 200)
    linked = LAYOUT.margins(PATTERNS, links)
    chain, rng = WeightChain(LAYOUT, PRIOR.levels, linked + 40, PATTERNS), np.random.default_rng(3)
    weights = np.array([chain.draw(links, rng) for _ in range(3000)])

    def mean_logs(alpha):
        return (digamma(alpha) - digamma(LAYOUT.by_field(alpha * ~LAYOUT.missing))[LAYOUT.field]) * ~LAYOUT.missing

    expected = LAYOUT.total(PATTERNS, mean_logs(PRIOR.levels + linked) - mean_logs(np.full(LAYOUT.size, 40.0)))
    assert weights.mean(axis=0) == pytest.approx(expected, abs=0.06)


def test_context_is_the_log_ratio_of_unlinked_shares():
    rng = np.random.default_rng(6)
    area, noise = rng.integers(0, 100, 20_000), rng.integers(0, 3000, 20_000)
    surveyed = area < 10
    linked = (surveyed & (rng.random(20_000) < 0.9)) * 1.0
    weights = linked_rates([noise, area], linked, np.arange(20_000), np.arange(20_000)).weights()
    assert weights[surveyed].mean() == pytest.approx(
        np.log((1 - linked.mean()) / (1 - linked[surveyed].mean())), abs=0.15
    )
    assert weights[~surveyed].mean() == pytest.approx(np.log(0.91), abs=0.02)


def test_context_is_nothing_where_no_field_tells_who_is_linked():
    rng = np.random.default_rng(7)
    fields = [rng.integers(0, size, 5000) for size in (2, 50, 2000)] + [np.arange(5000)]
    rates = linked_rates(fields, (rng.random(5000) < 0.6) * 1.0, np.arange(5000), np.arange(5000))
    assert np.abs(rates.weights()).max() < 0.01


def test_housemates_links_are_no_part_of_a_records_context():
    homes = np.arange(6000) // 3
    linked = (np.random.default_rng(9).random(2000) < 0.6)[homes] * 1.0
    assert np.abs(linked_rates([homes], linked, np.arange(6000), homes).weights()).max() < 0.01
