from itertools import combinations

import numpy as np
import pytest

from linkreview.core.progress import Progress
from linkreview.project.journal.decisions import Decision, is_pair
from linkreview.review.audit import accuracy
from linkreview.review.audit.accuracy import Tally, allocate, estimate, sample_size
from linkreview.review.audit.project_audits import audit_estimate, latest_audit
from linkreview.review.lists import ListName, View
from linkreview.review.offers import Offer
from linkreview.review.outcomes import as_duplicate
from linkreview.review.pairing import blind_pairing
from linkreview.review.project_review import open_desk, outstanding
from tests.project.made import draw_audit, say, statuses
from tests.review.made import listed, true_pairs

# For each stratum its size, and its shares of right, other partner and no partner. The last is the unlinked records.
POPULATIONS = [
    [(50_000, (0.995, 0.002, 0.003)), (5_000, (0.97, 0.03, 0))],
    [(20_000, (0.999, 0, 0.001)), (1_000, (0.9, 0.05, 0.05)), (3_000, (0.98, 0, 0.02)), (30_000, (0.999, 0.001, 0))],
    [(2_000, (0.7, 0.2, 0.1)), (500, (0.9, 0.1, 0)), (2_000, (0.6, 0.4, 0))],
]


@pytest.mark.parametrize("population", POPULATIONS)
def test_the_intervals_cover_the_truth(population, monkeypatch):
    monkeypatch.setattr(accuracy, "_DRAWS", 2000)
    rng, sizes = np.random.default_rng(1), [size for size, _ in population]
    counts = [np.round(np.array(shares) * size).astype(int) for size, shares in population]
    found, missed = sum(each[0] for each in counts[:-1]), sum(each[1] for each in counts)
    truth, covered, values = np.array([found / sum(sizes[:-1]), found / (found + missed)]), [], []
    for _ in range(300):
        strata = [
            Tally("", i < len(sizes) - 1, sizes[i], n, *rng.multivariate_hypergeometric(counts[i], n).tolist())
            for i, n in enumerate([*allocate(sizes[:-1], 400), 200])
        ]
        result = estimate(strata)
        value, low, high = np.array([result.precision, result.recall]).T
        covered.append((low <= truth) & (truth <= high))
        values.append(value)
    assert (np.mean(covered, axis=0) >= 0.95).all()
    assert np.mean(values, axis=0) == pytest.approx(truth, abs=0.005)


def test_one_stratum_gives_clopper_and_pearsons_interval_and_unsure_widens_it():
    precision = estimate([Tally("", True, 10**6, 100, right=95, no_partner=5)]).precision
    assert precision == pytest.approx((0.95, 0.8872, 0.9836), abs=1e-4)
    unsure = estimate([Tally("", True, 10**6, 100, right=95, unsure=5)]).precision
    assert unsure == pytest.approx((1, precision.low, 1))


def test_a_small_stratum_of_unsure_answers_does_not_withhold_the_estimate():
    strata = [Tally("", True, 998, 998, right=998), Tally("", True, 2, 2, unsure=2)]
    assert estimate(strata).precision == pytest.approx((0.999, 0.998, 1))


def test_sample_sizes():
    assert sample_size([10**6], 0.999) == np.ceil(np.log(0.025) / np.log(0.999)) == 3688
    assert 3688 < sample_size([10**6, 10**5], 0.999) < 2 * 3688
    assert sample_size([10**6], 0.99, errors=1) == 555
    assert sample_size([500], 0.999) == 500
    assert sample_size([500], 0.999, errors=1) is sample_size([0], 0.9) is None


def test_auditing_every_record_gives_the_true_figures_and_moves_no_link(linkage):
    a, b = min(true_pairs())
    say(linkage, a + 1, b, "accept")
    before = statuses(linkage)
    links = {pair for pair, status in before.items() if status != "unreviewed"}
    sample = draw_audit(linkage, 1000, 1000)
    desk = open_desk(linkage, "Zoe", View(ListName.AUDIT))
    desk.offer(desk.subject, desk.look_for(desk.subject, "", Progress()))
    assert {(option.probability, option.state, option.elsewhere) for option in desk.options} == {(None, None, "")}
    assert outstanding(linkage) == ["Audit 1 is not finished."]
    partner = {b: a for a, b in true_pairs()}
    decisions = []
    for record in listed(desk):
        desk.go_to(record)
        desk.offer(record, Offer(np.array([partner.get(record[1], 0)])))
        decisions += desk.pick(0) if record[1] in partner else desk.none_of_them()
    desk.decide(decisions)
    result, right = audit_estimate(linkage), len(links & true_pairs())
    assert (result.complete, desk.subject) == (True, None)
    assert result.precision == pytest.approx([right / len(links)] * 3)
    assert result.recall == pytest.approx([right / len(true_pairs())] * 3)
    assert set(sample.disagreements()) == links ^ true_pairs()
    assert (statuses(linkage), outstanding(linkage)) == (before, [])
    say(linkage, a + 1, b, "reject")
    assert outstanding(linkage) == ["The links have changed since audit 1 was drawn."]


def test_in_a_team_nobody_audits_their_own_decision(linkage):
    (a, b), (c, d) = sorted(true_pairs())[:2]
    say(linkage, a, b, "accept", "Ann")
    draw_audit(linkage, 20, 0)
    assert (-1, b) in listed(open_desk(linkage, "Ann", View(ListName.AUDIT)))
    say(linkage, c, d, "accept", "Bo")
    assert (-1, b) not in listed(open_desk(linkage, "Ann", View(ListName.AUDIT)))
    assert (-1, b) in listed(open_desk(linkage, "Bo", View(ListName.AUDIT)))


@pytest.mark.parametrize("wanted", [0, 1, 7, 25, 400, 3041, 9999])
def test_exactly_the_number_asked_for_is_drawn(wanted):
    sizes = [3000, 37, 0, 4]
    counts = allocate(sizes, wanted)
    assert sum(counts) == min(wanted, sum(sizes)) and all(np.less_equal(counts, sizes))
    assert wanted < 24 or all(np.greater_equal(counts, np.minimum(sizes, 10)))


def test_an_auditor_who_picks_the_partners_known_duplicate_finds_no_error(linkage):
    audit = draw_audit(linkage, 1, 0)
    row, partner = int(audit.rows[0]), int(audit.partners[0])
    copy = min(set(range(700)) - set(linkage.links().a.tolist()))
    linkage.record([linkage.journal.draft([Decision(copy, row, "accept")], "Bo", audit=1)])
    assert latest_audit(linkage).outcomes() == ["other_partner"]
    linkage.record([linkage.journal.draft(as_duplicate((copy, -1), partner), "Ann")])
    assert latest_audit(linkage).outcomes() == ["right"] and not latest_audit(linkage).disagreements()


def test_an_auditor_is_not_shown_two_people_on_one_line_for_sharing_a_home(desk, monkeypatch):
    review, truth = desk.review, true_pairs()
    crossed = review.crossed
    # As in a large town, where any two people at one address have some weight.
    monkeypatch.setattr(review, "crossed", lambda homes: (crossed(homes)[0], np.maximum(crossed(homes)[1], 1)))
    lines = [line.subject for pair in sorted(truth) for line in blind_pairing(review, pair, None)]
    paired = set(filter(is_pair, lines))
    assert len(paired & truth) > 0.9 * len(truth) and len(paired - truth) <= 0.02 * len(truth)
    # Looking at the wrong member does not part two who belong together.
    one, other = next(
        (x, y)
        for x, y in combinations(sorted(paired & truth), 2)
        if y[0] in review.households[0].members(x[0]) and y[1] in review.households[1].members(x[1])
    )
    assert {one, other} <= {line.subject for line in blind_pairing(review, one, (one[0], other[1]))}
