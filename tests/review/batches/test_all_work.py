from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from msgspec.structs import replace

from linkreview.core.progress import Progress
from linkreview.duplicates.resolution import Duplicates, search
from linkreview.project.journal.decisions import Decision
from linkreview.project.journal.replay import Journal
from linkreview.review.audit.project_audits import latest_audit
from linkreview.review.batches import progress, team
from linkreview.review.lists import ListName, View
from linkreview.review.project_review import open_desk
from tests.duplicates.repeated import file_with_repeats
from tests.project.journal.test_replay import records
from tests.project.made import awaiting, draw_audit
from tests.review.batches.test_team import hand_out, in_project, merge
from tests.review.made import linked, listed, messy, pair_truly, true_pairs


def truth_in(desk, batch):
    keys = [own.keys(rows) for own, rows in zip(desk.journal.records, messy().truth.T, strict=True)]
    rows = np.column_stack([some.rows_of_keys(own) for some, own in zip(batch.records, keys, strict=True)])
    return {(a, b) for a, b in rows.tolist() if min(a, b) >= 0}


def search_truly(theirs, truth):
    theirs.offer(theirs.subject, theirs.look_for(theirs.subject, "", Progress()))
    true = [place for place, option in enumerate(theirs.options) if option.subject in truth]
    theirs.decide(theirs.pick(true[0]) if true else theirs.none_of_them())


def test_households_go_out_whole_and_a_half_done_batch_says_so(linkage, desk, tmp_path):
    cases = len(open_desk(linkage, "Ann", View(ListName.HOUSEHOLDS)).items)
    first, second = hand_out(desk, tmp_path, ("Bo", "Cy"), twice=0, work=ListName.HOUSEHOLDS, encrypted=False)
    assert sum(handout.pairs for handout in team.handouts(linkage)) == cases
    assert open_desk(linkage, "Ann").subject is None
    with team.open_batch(linkage, first) as review:
        theirs, truth = review.desk(), truth_in(desk, review.batch)
        assert len(theirs.items) == team.handouts(linkage)[0].pairs
        while theirs.subject:
            theirs.decide(theirs.rule("accept" if pair_truly(theirs, truth)[0] else "reject"))
    assert merge(linkage, first, second).left == team.handouts(linkage)[1].left == team.handouts(linkage)[1].pairs
    assert set() < linkage.journal.subjects("accept") <= true_pairs()
    assert set(listed(open_desk(linkage, "Ann"))) == awaiting(linkage) != set()


def test_a_search_batch_carries_its_areas_and_the_projects_best_candidates(linkage, tmp_path):
    linkage.choose(linkage.chosen.replace(review=linkage.chosen.review.replace(area=("postcode",))))
    desk = open_desk(linkage, "Ann", View(ListName.UNLINKED_B))
    options = {"twice": 0, "most_pairs": 30, "work": ListName.UNLINKED_B, "by_area": True, "encrypted": False}
    paths, areas = hand_out(desk, tmp_path, ("Bo", "Cy"), **options), []
    out = sum(handout.pairs for handout in team.handouts(linkage))
    assert open_desk(linkage, "Ann", desk.view).items.left == desk.items.left - out
    for path in paths:
        with team.open_batch(linkage, path) as review:
            theirs, truth, (census, survey) = review.desk(), truth_in(desk, review.batch), review.batch.records
            areas.append(set(survey.table["postcode"].cells(review.batch.cases[:, 1])))
            assert {
                x
                for x, area in zip(messy().a["id"].cells(), messy().a["postcode"].cells(), strict=True)
                if area in areas[-1] - {""}
            } < set(census.ids)
            while record := theirs.subject:
                offered = theirs.look_for(record, "", Progress()).rows[:9]
                here = in_project(desk, review.batch, np.array([(row, record[1]) for row in offered]))
                assert [a for a, _ in here] == desk.look_for((-1, here[0][1]), "", Progress()).rows[:9].tolist()
                search_truly(theirs, truth)
    assert areas[0].isdisjoint(areas[1])
    assert merge(linkage, *paths).left == 0
    assert open_desk(linkage, "Ann", desk.view).items.left == desk.items.left - out
    assert linkage.journal.count("no_match", "accept") == out


def test_an_audit_batch_knows_no_link_and_nobody_gets_their_own_decision(linkage, desk, tmp_path):
    desk.reviewer = "Bo"
    for _ in range(12):
        desk.decide(desk.rule("accept"))
    audit = draw_audit(linkage, 23, 5)
    assert len(audit.rows) == 28 and audit.had_a_hand("Bo").sum() >= 10
    paths = hand_out(desk, tmp_path, ("Bo", "Cy"), work=ListName.AUDIT, encrypted=False)
    for path in paths:
        with team.open_batch(linkage, path) as review:
            batch, theirs = review.batch, review.desk()
            assert not (
                len(batch.pairs) or batch.records[0].linked or any(x.partner or x.stratum for x in batch.audit.items)
            )
            own = set(linkage.records("b").keys(audit.rows[audit.had_a_hand(batch.reviewer)]))
            assert own.isdisjoint(item.key for item in batch.audit.items)
            truth = truth_in(desk, batch)
            while theirs.subject:
                search_truly(theirs, truth)
    merge(linkage, *paths)
    assert not latest_audit(linkage).still_to_check().any() and linkage.journal.count("accept") == 12


def test_duplicates_go_out_and_their_verdicts_come_back(tmp_path):
    file, _ = file_with_repeats()
    linkage = linked(file, file.take(np.arange(200)))
    desk = open_desk(linkage, "Ann")
    (path,) = hand_out(desk, tmp_path, ("Bo",), twice=0, work="within_a", encrypted=False)
    with team.open_batch(linkage, path) as review:
        check = review.duplicates()
        check.answer(0, "accept", "Bo")
        ids, left = set(review.batch.records[0].ids[check.pairs[0]]), check.left
    assert merge(linkage, path).left == left
    ((pair, verdict),) = Duplicates(linkage, "a", search(linkage, "a")(Progress())).answers.items()
    assert ({file["id"][row] for row in pair}, verdict) == (ids, "accept")


@pytest.mark.parametrize(("seconds", "flagged"), [(0.3, True), (6, False)])
def test_haste_disagreement_and_being_overruled_are_flagged(seconds, flagged):
    people = records([str(i) for i in range(30)], [str(i) for i in range(30)])
    journal, start = Journal(people, people), datetime.now(UTC)
    for name, gap, verdicts in (("Bo", 8, "ar" * 10), ("Cy", seconds, "aarr" * 5 + "a" * 4 if flagged else "ar" * 12)):
        batch = Journal(people, people, batch=name)
        for i, letter in enumerate(verdicts):
            action = batch.draft([Decision(i, i, "accept" if letter == "a" else "reject")], name)
            batch.apply(replace(action, time=(start + timedelta(seconds=i * gap)).isoformat()))
        journal.apply(*batch.actions)
    for a, b in journal.subjects("disputed"):
        journal.apply(journal.draft([Decision(a, b, "reject" if a % 2 else "accept")], "Ann"))
    bo, cy = progress.by_reviewer(journal)
    assert (bo.seconds, cy.seconds, bo.overruled, cy.overruled) == pytest.approx((8, seconds, 0, 10 * flagged))
    assert cy.agreement.kappa == (0 if flagged else 1)
    assert progress.concerns(journal) == flagged * [
        "Cy took 0.3 seconds a case, which is too little to read one.",
        "Cy agrees with others on 10 of 20 cases (κ 0.00).",
        "Cy was overruled on 10 of 24 decisions.",
    ]
    journal.apply(progress.reopening(journal, cy))
    assert (journal.subjects("reopen"), progress.concerns(journal)) == ({(i, i) for i in range(20, 24)}, [])
