import dataclasses

import networkx as nx
import numpy as np
import pytest

from linkreview.core.settings.estimation import BlockSettings
from linkreview.engine.blocks import QUANTILES, choose_w0, curves, make_blocks
from tests.engine.posterior.problems import make_fit


@pytest.fixture(params=range(3))
def fit(request):
    rng = np.random.default_rng(request.param)
    a, b = np.nonzero(rng.random((150, 120)) < 0.02)
    return make_fit(a, b, rng.normal(0, 4, len(a)).round(0) + 0.123456, theta=3.0, shape=(150, 120))


def components(fit, w0):
    """Sets of records, with those of B numbered after those of A."""
    above = fit.weights > w0
    graph = nx.Graph(zip(fit.a[above].tolist(), (fit.b[above] + fit.n_a).tolist(), strict=True))
    return [frozenset(nodes) for nodes in nx.connected_components(graph)]


def longest_side(fit, w0):
    sides = [(sum(n < fit.n_a for n in nodes), sum(n >= fit.n_a for n in nodes)) for nodes in components(fit, w0)]
    return np.max([*sides, (0, 0)], axis=0)


def test_blocks_and_curves_match_networkx_at_every_threshold(fit):
    is_true = fit.a % 3 == 0
    found = curves(fit, is_true, true_links=200)
    for w0 in [*fit.pattern_weights, *(fit.pattern_weights - 0.5), fit.floor]:
        expected, blocks, step = components(fit, w0), make_blocks(fit, w0), found.step(w0)
        sizes, above = [len(nodes) for nodes in expected], fit.weights > w0
        members = [np.flatnonzero(blocks.block == block) for block in range(blocks.count)]
        assert {frozenset([*fit.a[pairs], *(fit.b[pairs] + fit.n_a)]) for pairs in members} == set(expected)
        assert sum(blocks.largest) == found.largest_size[step] == max(sizes, default=0)
        assert found.candidates[step] == blocks.candidates == above.sum()
        assert found.blocks[step] == blocks.count == len(expected)
        assert found.single_pair[step] == blocks.single_pair == sizes.count(2)
        assert [found.largest_a[step], found.largest_b[step]] == longest_side(fit, w0).tolist()
        assert found.size_quantiles[step].tolist() == np.quantile(sizes or 0, QUANTILES, method="inverted_cdf").tolist()
        assert found.reduction_ratio[step] == blocks.reduction_ratio == 1 - above.sum() / (150 * 120)
        assert found.completeness[step] == (is_true & above).sum() / 200

        runs = np.split(found.order, np.flatnonzero(found.joined >= blocks.candidates) + 1)
        assert {frozenset(run) for run in runs if len(run) > 1} == set(expected)
    assert sorted(found.order) == list(range(270))


@pytest.mark.parametrize("limit", [1, 3, 10])
def test_the_papers_rule_takes_the_lowest_threshold_that_keeps_blocks_small(fit, limit):
    w0 = choose_w0(fit, BlockSettings(largest_block=limit))
    assert w0 == round(w0, 2)
    assert longest_side(fit, w0).max() <= limit < longest_side(fit, w0 - 0.01).max()


def test_the_default_threshold_loses_few_links_and_a_given_one_wins(fit):
    w0 = choose_w0(fit, BlockSettings())
    lost = fit.rough_probability[fit.weights <= w0].sum()
    assert 0 < lost <= 0.25 * np.sqrt(fit.rough_probability.sum())
    assert w0 <= fit.theta - 3
    assert choose_w0(fit, BlockSettings(w0=1.5, largest_block=1)) == 1.5


def test_estimated_completeness_counts_the_links_beyond_the_kept_pairs():
    fit = dataclasses.replace(make_fit([0, 1], [0, 1], [40.0, 0.0]), links_beyond=0.5)
    assert curves(fit).completeness.tolist() == [0, 0.5, 0.75]
    assert not curves(fit).from_truth
    assert make_blocks(fit, 1.0).completeness_estimate == 0.5


def test_a_fit_that_kept_nothing_has_no_blocks():
    fit = make_fit([], [], [], shape=(1, 1))
    for settings in (BlockSettings(), BlockSettings(largest_block=5)):
        blocks = make_blocks(fit, choose_w0(fit, settings))
        assert (blocks.count, blocks.largest, blocks.reduction_ratio) == (0, (0, 0), 1.0)
    assert curves(fit).step(0.0) == 0
