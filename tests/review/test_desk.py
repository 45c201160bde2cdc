import random

import numpy as np
import pytest

from linkreview.core.progress import Progress
from linkreview.core.settings.review import ReviewSettings
from linkreview.engine.compare.levels import Agreement
from linkreview.engine.records.table import Table
from linkreview.project.households import Households
from linkreview.review.candidates import Candidates
from linkreview.review.differences import marked, shown
from linkreview.review.lists import Filter, ListName, View
from linkreview.review.project_review import band_costs, open_desk, outstanding, send_to_review
from linkreview.review.search import SearchIndex
from tests.project.made import awaiting, statuses, write_pairs
from tests.review.made import answer_truly, contested, listed, messy, true_pairs


def show(desk, *view, **options):
    desk.show(desk.listing_for(View(*view, **options)))


@pytest.mark.parametrize(
    "view", [View(), View(most_useful_first=True), View(ListName.UNSURE), View(ListName.UNLINKED_B)]
)
def test_a_list_kept_step_by_step_equals_one_made_afresh(linkage, desk, view):
    rng, pairs = random.Random(1), listed(desk)[:60]
    desk.show(desk.listing_for(view))
    for _ in range(50):
        desk.go_to(rng.choice(pairs))
        if rng.random() < 0.2:
            desk.undo()
        else:
            desk.decide(desk.rule(rng.choice(["accept", "reject", "unsure", "refer"])))
        if view.name != ListName.UNLINKED_B:
            assert set(listed(desk)) == set(map(tuple, desk.listing_for(view).items.subjects.tolist()))
    if view.name == ListName.UNLINKED_B:
        assert desk.items.done.tolist() == np.isin(desk.items.subjects[:, 1], linkage.links().b).tolist()
    elif view.name == ListName.QUEUE:
        assert set(listed(desk)) == awaiting(linkage) - desk.journal.subjects("unsure", "refer")
        found = desk.review.candidates.find(desk.items.subjects)
        removed = desk.review.candidates.errors_removed(found, linkage.probability)
        assert (np.diff(removed if view.most_useful_first else linkage.probability[found]) <= 1e-12).all()


@pytest.mark.parametrize("seed", range(5))
def test_errors_removed_is_exact_when_all_rivals_share_a_record(seed):
    """With one record of A, the states are its partners and no partner."""
    odds = np.random.default_rng(seed).lognormal(0, 1.5, 4)
    probability = odds / (1 + odds.sum())

    def risk(p):
        return np.minimum(p, 1 - p).sum()

    after_reject = [risk(np.delete(odds, i) / (1 + odds.sum() - odds[i])) for i in range(4)]
    removed = Candidates(np.zeros(4, int), np.arange(4), 1, 4).errors_removed(np.arange(4), probability)
    assert removed == pytest.approx(risk(probability) - (1 - probability) * after_reject)


def test_picking_a_rival_links_it_settles_the_pair_and_undoes_in_one_step(linkage, desk):
    pair, rival = contested(desk)
    before = linkage.probability.copy()
    desk.decide(desk.pick(1), "Twin", "rang them")
    assert statuses(linkage)[rival] == "accepted"
    assert not {pair, rival} & set(listed(desk))
    decision = desk.journal.status(rival).entries[0].decision
    assert (decision.reason, decision.note) == ("Twin", "rang them")
    assert decision.probability == before[desk.review.candidates.find(np.array([rival]))[0]]
    desk.undo()
    assert desk.subject == pair
    assert (linkage.probability == before).all()


def test_a_change_of_mind_is_logged_at_the_probability_before_review(linkage, desk):
    pair, _ = contested(desk)
    for verdict in ("reject", "accept"):
        desk.go_to(pair)
        desk.decide(desk.rule(verdict))
    first, second = (action.decisions[0].probability for action in linkage.log)
    assert 0 < first == second < 1


def test_rejecting_a_rival_keeps_the_case_and_its_numbers(desk):
    pair, rival = contested(desk)
    numbered, before = [option.subject for option in desk.options], desk.options[0].probability
    desk.look_at(1)
    desk.decide(desk.rule("reject"))
    if pair in listed(desk):
        assert (desk.subject, [option.subject for option in desk.options]) == (pair, numbered)
    own, theirs = desk.review.probability_of(np.array([pair, rival]))
    assert own > before and theirs == 0
    assert desk.journal.subjects("reject") == {rival}


def test_work_goes_on_from_the_reviewers_place_and_comes_round_to_what_was_passed(desk):
    first = desk.subject
    desk.go_to(desk.items[len(desk.items) - 3])
    seen = []
    while desk.subject != first and len(seen) < 10:
        seen.append(desk.subject)
        desk.decide(desk.rule("unsure"))
    assert len(seen) == 3


def test_the_unlinked_queue_is_by_household_and_finds_partners_beyond_the_blocks(linkage):
    linkage.set_w0(float(np.quantile(linkage.fit.weights[linkage.fit.rough_probability > 0.9], 0.2)))
    linkage.run()
    desk = open_desk(linkage, "Ann", View(ListName.UNLINKED_B))
    homes = messy().b["household"].codes[desk.items.subjects[:, 1]]
    assert np.count_nonzero(np.diff(homes)) + 1 == len(set(homes))
    total, found = desk.items.left, []
    for _ in range(40):
        record = desk.subject
        desk.offer(record, desk.look_for(record, "", Progress()))
        if desk.pair in true_pairs():
            found.append(desk.pair)
        desk.decide(desk.pick(0) if desk.pair in true_pairs() else desk.none_of_them())
    assert (desk.review.candidates.find(np.array(found)) < 0).sum() >= 3
    assert {statuses(linkage)[pair] for pair in found} == {"accepted"}
    assert len(linkage.constraints.closed_b) == 40 - len(found)
    assert desk.items.left == total - 40
    show(desk, ListName.UNLINKED_B)
    assert desk.items.done.sum() == 40


def test_a_household_is_decided_and_undone_as_one(linkage, desk):
    for pair in listed(desk):
        desk.go_to(pair)
        if len(ticked := [line.subject for line in desk.household() if line.ticked]) > 1:
            break
    assert len(ticked) > 1
    desk.decide(desk.accept_household())
    assert desk.journal.subjects("accept") == set(ticked)
    desk.undo()
    assert (desk.subject, desk.journal.count("accept")) == (pair, 0)
    desk.decide(desk.reject_household())
    assert desk.journal.subjects("reject") >= set(ticked)
    assert len(linkage.log) == 3


def test_institutions_are_no_households():
    homes = Households.of(np.array([0, 1, 0, 2, *[3] * 30])).of_row
    assert homes[0] == homes[2]
    assert len(set(homes)) == 33


def test_a_filtered_list_is_decided_in_bulk_without_its_rivals(linkage, desk):
    # Every candidate is queued, so that some are rivals however sure the model is.
    send_to_review(linkage, np.column_stack(desk.review.candidates.rows), "All of them")
    field = next(i for i, field in enumerate(desk.review.fields) if field.columns[0] == ("postcode",))
    show(desk, filter=Filter(field=desk.review.fields[field].name, agreement=Agreement.SAME))
    pairs = listed(desk)
    assert {
        messy().a["postcode"][a].replace(" ", "") == messy().b["postcode"][b].replace(" ", "") for a, b in pairs
    } == {True}
    alone = {(a, b) for a, b in pairs if sum(a == c or b == d for c, d in pairs) == 1}
    decisions, left_out = desk.bulk("accept")
    desk.decide(decisions)
    assert desk.journal.subjects("accept") == alone
    assert left_out == len(pairs) - len(alone) > 0
    desk.undo()
    assert set(listed(desk)) == set(pairs)


def test_search_forgives_case_accents_and_a_typo():
    people = {
        "name": ["Anna MÜLLER", "Anna Miller", "Bert Mullerson", "Cora Ng"],
        "born": ["1955-04-03", "", "", "1955"],
    }
    index = SearchIndex(Table.of("t", people), Progress())
    assert index.search("muller anna", 9).tolist() == [0, 1, 2]
    assert index.search("1955/04/03", 1).tolist() == [0]
    assert index.search("Croa", 9).tolist() == [3]
    assert index.search("%*[", 9).tolist() == []
    assert index.holding("mull").tolist() == [True, False, True, False]


def test_a_census_is_searched_in_steps_and_its_ids_without_an_index(monkeypatch):
    monkeypatch.setattr("linkreview.review.word_index.MOST_CODES_INDEXED", 1500)
    monkeypatch.setattr("linkreview.review.search._ROWS_AT_ONCE", 300)
    ids, names = [f"EW-K{row:05}" for row in range(2000)], ["Ann Lee", "Bo Ng"] * 999 + ["Ann Ng", ""]
    index = SearchIndex(Table.of("t", {"id": ids, "name": names}), Progress())
    assert index.search("ng ann", 1).tolist() == [1998]
    assert index.search("ew-k01234", 5).tolist() == [1234]
    assert np.flatnonzero(index.holding("k0123")).tolist() == list(range(1230, 1240))


def test_differences_are_marked_letter_by_letter():
    assert marked("Smith", "SMYTHE") == (((2, 3),), ((2, 3), (5, 6)))
    assert shown(Table.of("t", {"y": ["1967"], "m": [""], "d": ["11"]}), "ymd", 0) == "1967/–/11"


@pytest.mark.parametrize("band", [(0.05, 0.95), (0.5, 0.5), (0.0, 1.0), (0.3, 0.999)])
def test_the_bands_figures_are_what_choosing_it_gives(linkage, desk, band):
    for _ in range(10):
        answer_truly(desk)
    desk.decide(desk.rule("unsure"))
    figures = band_costs(linkage.finished_run).figures(*band)
    linkage.choose(linkage.chosen.replace(review=ReviewSettings(*band)))
    final = linkage.links().final()
    assert (figures.links, figures.queue) == (len(final), len(awaiting(linkage)))
    assert figures.false_links == pytest.approx((1 - final.probability).sum())


def test_pairs_sent_to_review_join_the_queue_and_stop_being_automatic(linkage):
    pair = next(pair for pair, status in statuses(linkage).items() if status == "auto")
    assert [send_to_review(linkage, np.array([pair]), "It moves with the prior") for _ in range(2)] == [1, 0]
    desk = open_desk(linkage, "Ann")
    assert (statuses(linkage)[pair], pair in listed(desk)) == ("unreviewed", True)
    desk.go_to(pair)
    assert desk.case().remarks == ["It moves with the prior."]
    desk.decide(desk.rule("refer"))
    assert outstanding(linkage) == ["Referrals awaiting adjudication: 1."]


def test_a_doubted_link_made_beforehand_is_queued_until_its_record_is_settled(linkage, tmp_path):
    (a, b), (_, other) = [pair for pair, status in statuses(linkage).items() if status == "auto"][::50][:2]
    linkage.set_prior_links(write_pairs(tmp_path / "prior.csv", [(messy().a["id"][a], messy().b["id"][other])]))
    linkage.run()
    desk = open_desk(linkage, "Ann")
    assert (a, other) in listed(desk)
    desk.go_to((a, other))
    assert "doubts" in desk.case().remarks[0]
    desk.decide(desk.pick([option.subject for option in desk.options].index((a, b))))
    assert set(listed(desk)) == awaiting(linkage)
    assert (a, other) not in listed(desk)
