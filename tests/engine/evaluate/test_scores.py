import numpy as np

from linkreview.engine.evaluate.scores import pairs_completeness, score_links

TRUTH = np.column_stack([np.arange(10), np.arange(10)[::-1]])


def test_pairs_lost_to_blocking_count_against_recall():
    score = score_links(*TRUTH[:8].T, TRUTH)
    assert (score.recall, score.precision, score.errors) == (0.8, 1.0, 2)
    assert pairs_completeness(*TRUTH[:8].T, TRUTH) == 0.8


def test_a_wrong_partner_is_both_a_false_and_a_missed_link():
    score = score_links(TRUTH[:, 0], np.r_[TRUTH[:9, 1], 77], TRUTH)
    assert (score.correct, score.false_links, score.missed_links, score.f1) == (9, 1, 1, 0.9)


def test_no_links_and_no_truth_is_no_error():
    none = TRUTH[:0]
    assert score_links(*none.T, none).figures()["f1"] == 1.0
    assert score_links(*none.T, TRUTH).f1 == 0.0
