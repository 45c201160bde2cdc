"""The number of all true links, and its interval, on generated files whose truth is known."""

import numpy as np
import pytest

from linkreview.engine.model.sparse_records import Grades, unseen_factors
from linkreview.example import Recipe, generate
from tests.engine.model.outcomes import MESSY, generated, linked


def holds(outcome):
    low, high = outcome.count.interval
    return low <= len(outcome.truth) <= high


@pytest.fixture(scope="module")
def half_blank():
    return generated(1500, blanks=0.5)


def test_the_interval_mostly_holds_the_truth_of_messy_files_and_is_of_the_size_of_the_errors():
    outcomes = [generated(700, seed, **MESSY) for seed in range(6)]
    assert sum(map(holds, outcomes)) >= 5
    assert all(np.ptp(outcome.count.interval) <= 1.5 * outcome.errors + 20 for outcome in outcomes)


def test_the_interval_is_narrow_on_clean_files():
    outcome = generated(1500)
    assert holds(outcome) and np.ptp(outcome.count.interval) <= 12
    assert outcome.count.hidden < 2 and not outcome.count.caveat


def test_links_that_are_not_candidates_are_counted(half_blank):
    lost = len(half_blank.truth) - half_blank.candidates[3].sum()
    assert lost > 20
    assert lost / 2 < half_blank.count.hidden < 2 * lost
    assert holds(half_blank)


def test_the_records_said_to_hide_a_link_do(half_blank):
    _, b, _, is_true = half_blank.candidates
    hides = np.isin(np.arange(1500), np.setdiff1d(half_blank.truth[:, 1], b[is_true]))
    unlinked = np.setdiff1d(np.arange(1500), half_blank.links.b)
    likeliest = unlinked[np.argsort(-half_blank.count.hidden_b[unlinked])[: hides.sum()]]
    assert hides[likeliest].mean() > 2 * hides[unlinked].mean()


def test_files_that_say_too_little_say_so_and_give_a_range_that_holds():
    made, columns = generate(Recipe(600, 400)), ("sex", "occupation")
    outcome = linked(made.a.only(columns), made.b.only(columns), made.truth)
    assert "too little" in outcome.count.caveat
    assert holds(outcome)


def test_sparse_records_show_that_three_times_as_many_links_are_hidden():
    rng, odds, records = np.random.default_rng(0), np.geomspace(0.01, 1, 12), np.full(12, 5000)
    grades = Grades(records, rng.binomial(records, 0.9 / (1 + 3 * odds)), odds)
    assert np.quantile(unseen_factors([grades], 2000, rng), 0.025) == pytest.approx(3, rel=0.15)


def test_swapping_the_files_changes_few_links():
    made = generate(Recipe(1500, 1500, noise=2, movers=0.2, proxies=0.1))
    first, swapped = linked(made.a, made.b), linked(made.b, made.a)
    changed = first.auto_pairs ^ {pair[::-1] for pair in swapped.auto_pairs}
    assert len(changed) < 0.01 * len(first.auto_pairs)
    assert first.count.interval[0] < swapped.count.expected < first.count.interval[1]
    assert first.linkage.fit.converged
