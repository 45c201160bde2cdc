import itertools
from collections import Counter

import networkx
import numpy as np
import pytest
from scipy.stats import binom

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.results.bounds import close_pairs
from linkreview.results.bounds.close_pairs import (
    contested_pairs,
    find_close_pairs,
    largest_matching,
    looks_deduplicated,
)
from linkreview.results.bounds.confidence_set import ConfidenceSet, confidence_set, error_rate_limit, membership
from linkreview.results.bounds.mean_programme import coefficient_factors, mean_bounds
from linkreview.results.bounds.permutation import permutation_test
from tests.results.simulations import confidence_set_coverage, noisy_files, section_six


def close_of(a, b, epsilon=0):
    return find_close_pairs(np.array(a), np.array(b), epsilon, Progress())


def test_section_six_of_the_paper():
    bounds = confidence_set(close_of(*section_six()), 0.15)
    assert (bounds.unique_pairs, bounds.within_file_pairs, bounds.close_matching) == (8798, 202, 9273)
    assert (bounds.most_left_out, bounds.most_far, bounds.links_interval) == (262, 1723, (8536, 10996))


@pytest.mark.parametrize("epsilon", [0, 1, 2])
def test_close_pairs_match_a_comparison_of_every_pair(epsilon):
    rng = np.random.default_rng(epsilon)
    for _ in range(25):
        codes = rng.integers(-1, [3, 7, 25][epsilon], (50, 4))
        near = ((codes[:, None] != codes) | (codes < 0)).sum(axis=2) <= epsilon
        np.fill_diagonal(near, False)
        alone = near.sum(axis=1) == 1
        close = close_of(codes[:22], codes[22:], epsilon)
        assert close.isolated.tolist() == np.argwhere(np.triu(near) & alone & alone[:, None]).tolist()
        across = np.argwhere(near[:22, 22:])
        listed = np.concatenate([close.unique_pairs, contested_pairs(close)])
        assert set(map(tuple, listed)) == set(map(tuple, across))
        graph = networkx.Graph([(a, 22 + b) for a, b in across])
        assert largest_matching(close) == len(networkx.max_weight_matching(graph, maxcardinality=True))


@pytest.mark.parametrize(("c", "rate"), [(0, 0.1), (7, 0.5), (300, 0.02), (300, 0.0)])
def test_most_far_follows_its_definition(c, rate):
    first = next(b for b in itertools.count(1) if b > binom.ppf(0.975, b + c, rate))
    assert ConfidenceSet(0, 0, c, 1000, rate).most_far == first - 1


def test_an_error_rate_of_one_allows_every_record_a_link():
    assert ConfidenceSet(3, 0, 3, 40, 1.0).links_interval == (0, 40)


def test_blank_keys_are_close_to_nothing():
    bounds = confidence_set(close_of([[-1, 1], [-1, -1]], [[-1, 1], [-1, -1]]), 0.1)
    assert (bounds.unique_pairs, bounds.close_matching) == (0, 0)


def test_requests_past_a_limit_are_refused(monkeypatch):
    with pytest.raises(InputError, match="0 to 1 disagreements"):
        close_of([[1, 1]], [[1, 1]], 2)
    with pytest.raises(InputError, match="fewer columns"):
        close_of([[1] * 20], [[1] * 20], 6)
    monkeypatch.setattr(close_pairs, "MOST_LISTED_PAIRS", 8)
    with pytest.raises(InputError, match="9 close pairs"):
        contested_pairs(close_of([[1]] * 3, [[1]] * 3))


def test_membership_checks_each_condition():
    codes = np.arange(100)[:, None].repeat(3, axis=1)
    close, rows = close_of(codes, codes), np.arange(100)
    bounds = confidence_set(close, 0.1)
    assert membership(close, bounds, rows, rows).inside
    assert membership(close, bounds, rows[:50], rows[:50]).left_out == 50
    assert not membership(close, bounds, rows[:50], rows[:50]).inside
    crossed = membership(close, bounds, rows, np.array([1, 0, *rows[2:]]))
    assert (crossed.left_out, crossed.far, crossed.disagree_everywhere, crossed.inside) == (2, 2, 2, False)


def test_the_error_rate_limit_is_clopper_and_pearsons():
    codes = np.arange(100)[:, None]
    close, rows = close_of(codes, np.where(codes < 10, codes + 100, codes)), np.arange(100)
    limit = error_rate_limit(close, rows, rows, np.ones(100), unfound=5)
    assert binom.cdf(15, 105, limit) == pytest.approx(0.025)


def test_deduplicated_files_are_noticed():
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 40, (600, 2))
    assert looks_deduplicated(np.unique(codes, axis=0))
    assert not looks_deduplicated(codes)
    assert not looks_deduplicated(rng.integers(0, 10**6, (600, 2)))


@pytest.mark.parametrize(("epsilon", "levels"), [(0, (12, 12, 12, 2)), (1, (40, 40, 40, 12))])
def test_the_set_covers_at_least_at_its_nominal_rate(epsilon, levels):
    assert (confidence_set_coverage(100, 300, 350, 150, levels, epsilon) >= 0.95).all()


def test_the_permutation_test_matches_enumeration():
    rng = np.random.default_rng(5)
    for _ in range(60):
        n_a, n_b = rng.integers(3, 7, 2)
        keys = rng.permutation(np.arange(n_a + n_b + 1) // 2)[: n_a + n_b, None]
        close, links = close_of(keys[:n_a], keys[n_a:]), rng.integers(0, min(n_a, n_b) + 1)
        a, b = rng.permutation(n_a)[:links], rng.permutation(n_b)[:links]
        linked = set(zip(a, n_a + b, strict=True))
        edges = [edge for edge in map(tuple, close.isolated) if edge not in linked]
        counts = Counter()
        for in_a in map(set, itertools.combinations(range(n_a + n_b), n_a)):
            if all((u in in_a) != (v in in_a) for u, v in linked):
                counts[sum((u in in_a) != (v in in_a) for u, v in edges)] += 1
        test = permutation_test(close, a, b)
        assert test.distribution == pytest.approx([counts[t] / counts.total() for t in range(len(edges) + 1)])
        assert test.observed == sum(u < n_a <= v for u, v in edges)


def test_the_permutation_test_gives_the_papers_figure_one_and_leaves_large_cases():
    codes = np.arange(300)[:, None]
    assert permutation_test(close_of(codes, codes), np.arange(10), np.arange(10)) is None
    # Two unlinked pairs cross in 4 of the 6 ways to deal four records between two files.
    assert permutation_test(close_of(codes[:3], codes[:3]), codes[0], codes[0]).p_value == pytest.approx(4 / 6)


class Tight(ConfidenceSet):
    """Small cases leave out every unique pair at the real threshold, which would test nothing."""

    most_left_out = 1


@pytest.mark.parametrize("seed", range(12))
def test_bounds_on_a_mean_contain_the_exact_optimum(seed):
    rng, epsilon = np.random.default_rng(seed), seed % 2
    close = close_of(*noisy_files(rng, 5, 5, 4, (30, 30, 30) if epsilon else (4, 4), 0.1), epsilon)
    bounds = Tight(len(close.unique_pairs), 0, largest_matching(close), 5, 0.1)
    x, y = (rng.integers(0, 2, (2, 5)) * 1.0) if seed % 3 == 0 else rng.normal(seed % 4, 2, (2, 5))
    means = []
    for size in range(1, 6):
        for a, b in itertools.product(itertools.combinations(range(5), size), itertools.permutations(range(5), size)):
            kept = len(set(zip(a, b, strict=True)) & set(map(tuple, close.unique_pairs)))
            far = (~close.are_close(np.array(a), np.array(b))).sum()
            if bounds.unique_pairs - kept <= 1 and far <= bounds.most_far:
                means.append((x[list(a)] * y[list(b)]).mean())
    low, high = mean_bounds(close, bounds, x, y, Progress())
    assert low <= min(means) + 1e-9 and max(means) - 1e-9 <= high


def test_bounds_on_a_regression_coefficient_are_informative_and_widen_for_sampling():
    rng = np.random.default_rng(0)
    close = close_of(*noisy_files(rng, 3000, 3000, 2900, (300, 300, 300), 0.002))
    predictors = rng.normal(size=(3000, 2)) @ [[1, 0.5], [0, 1]] + 40
    x, y = coefficient_factors(predictors, 2 * predictors[:, 0] - predictors[:, 1] + rng.normal(size=3000))
    assert (x * y).mean() == pytest.approx(2, abs=0.1)
    bounds = confidence_set(close, 0.015)
    low, high = mean_bounds(close, bounds, x, y, Progress())
    assert 1.4 < low < (x * y)[:2900].mean() < high < 2.6
    wide_low, wide_high = mean_bounds(close, bounds, x, y, Progress(), sampling_error=True)
    assert min(low - wide_low, wide_high - high) > 1.96 * (x * y)[:2900].std() / np.sqrt(2900)
