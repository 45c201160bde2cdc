import numpy as np
import pytest

from linkreview.core.errors import InputError
from linkreview.core.settings.files import FileSettings
from linkreview.project.store.passphrases import WrongPassphrase
from linkreview.review.batches import team
from linkreview.review.batches.agreement import agreement
from linkreview.review.batches.batch_file import BatchReview
from linkreview.review.batches.shares import Plan, needed_columns
from linkreview.review.desk import Desk
from linkreview.review.lists import ListName, View
from linkreview.review.project_review import open_desk, outstanding
from tests.project.made import awaiting, draw_audit, written
from tests.review.made import SETTINGS, answer_truly, contested, linked, listed, messy, project, true_pairs


def hand_out(desk, folder, reviewers=("Bo", "Cy", "Di"), columns=None, **options):
    plan = Plan(reviewers, columns or needed_columns(desk.review), **options)
    made = written(desk.review, plan, folder)
    team.note_handouts(desk.review.linkage, made)
    return [folder / handout.name for handout in made]


def in_project(desk, batch, pairs):
    rows = [
        own.rows_of_keys(some.keys(pairs[:, side]))
        for side, (own, some) in enumerate(zip(desk.journal.records, batch.records, strict=True))
    ]
    return [tuple(pair) for pair in np.column_stack(rows).tolist()]


def review(desk, path, verdict, most=1000):
    with team.open_batch(desk.review.linkage, path) as review:
        theirs = Desk(review, review.batch.reviewer)
        for _ in range(most):
            if theirs.subject:
                theirs.decide(theirs.rule(verdict(*in_project(desk, review.batch, np.array([theirs.subject])))))


def truly(pair):
    return "accept" if pair in true_pairs() else "reject"


def merge(linkage, *paths):
    return team.merge(linkage, [team.read_returned(linkage, path) for path in paths])


def test_the_queue_is_dealt_by_whole_blocks_with_a_share_twice(linkage, desk, tmp_path):
    queue, shares = listed(desk), []
    for path in hand_out(desk, tmp_path, twice=0.3):
        with team.open_batch(desk.review.linkage, path) as review:
            shares.append(set(in_project(desk, review.batch, review.awaiting())))
    holders = {pair: [pair in share for share in shares] for pair in queue}
    assert set().union(*shares) == set(queue)
    assert np.mean([sum(held) == 2 for held in holders.values()]) == pytest.approx(0.3, abs=0.15)
    assert all(
        holders[one] == holders[other] for one in queue for other in queue if one[0] == other[0] or one[1] == other[1]
    )
    assert max(map(len, shares)) < 1.3 * min(map(len, shares))
    assert (open_desk(linkage, "Ann").subject, len(outstanding(linkage))) == (None, 3)
    team.take_back(linkage, team.handouts(linkage)[0].uid)
    assert set(listed(open_desk(linkage, "Ann"))) == shares[0] - shares[1] - shares[2]


def test_a_batch_holds_only_its_own_records_and_the_chosen_columns(desk, tmp_path):
    desk.decide(desk.rule("accept"), note="a private note")
    columns = ("first_name", "last_name")
    few = {"twice": 0, "most_pairs": 5, "households": False}
    (path,) = hand_out(desk, tmp_path, ("Bo",), (columns, columns), encrypted=False, **few)
    contents, records = path.read_bytes(), desk.journal.records[0]
    with team.open_batch(desk.review.linkage, path) as review:
        own = {a for a, _ in in_project(desk, review.batch, review.batch.pairs)}
        assert (len(review.fields), review.journal.actions) == (2, [])
    assert len(own) < 40
    assert {row for row, name in enumerate(records.ids) if name.encode() in contents} == own
    assert not [
        text
        for text in [*records.table["address"].values, "a private note"]
        if len(text) > 8 and text.encode() in contents
    ]


@pytest.mark.parametrize("work", ["queue", "audit"])
def test_no_fingerprint_leaves_and_decisions_still_find_records_that_have_no_id(work, tmp_path):
    no_id = FileSettings(id=())
    with linked(messy().a, messy().b, SETTINGS.replace(a=no_id, b=no_id)) as linkage:
        draw_audit(linkage, 5, 0)
        desk = open_desk(linkage, "Ann")
        (path,) = hand_out(desk, tmp_path, ("Bo",), twice=0, most_pairs=5, encrypted=False, work=work)
        prints, contents = np.concatenate([own.fingerprints for own in desk.journal.records]), path.read_bytes()
        assert not [each for each in prints if each.tobytes() in contents or b"%016x" % each in contents]
        with team.open_batch(linkage, path) as theirs:
            bo = theirs.desk()
            rows = [
                int(own.ids[row]) - 1 if row >= 0 else -1
                for own, row in zip(bo.journal.records, bo.subject, strict=True)
            ]
            bo.decide(bo.none_of_them()[:1])
        merge(linkage, path)
        (entry,) = linkage.journal.history(tuple(rows), audit=int(work == "audit"))
        assert entry.action.reviewer == "Bo" and not entry.outdated


def test_batches_are_encrypted_each_with_its_own_passphrase_which_the_project_knows(linkage, desk, tmp_path):
    paths = hand_out(desk, tmp_path, ("Bo", "Cy"))
    bo, cy = (handout.passphrase for handout in team.handouts(linkage))
    for wrong in ("", cy):
        with pytest.raises(WrongPassphrase):
            BatchReview.open(paths[0], passphrase=wrong)
    with BatchReview.open(paths[0], passphrase=f" {bo.upper().replace('-', ' ')}\n") as theirs:
        names = [name.encode() for name in theirs.batch.records[0].table["last_name"].values if len(name) > 5]
    contents = paths[0].read_bytes()
    assert names and not [name for name in [*names, bo.encode(), b"SQLite"] if name in contents]
    review(desk, paths[0], truly, most=2)
    assert merge(linkage, paths[0].rename(tmp_path / "returned (1).linkbatch")).steps == 2


def test_rivals_update_in_a_batch_as_in_the_project_and_reopening_carries_on(desk, tmp_path):
    (path,) = hand_out(desk, tmp_path, ("Bo",), twice=0)
    with team.open_batch(desk.review.linkage, path) as review:
        theirs = Desk(review, "Bo")
        pair, rival = contested(theirs)
        here = in_project(desk, review.batch, np.array([pair, rival]))
        theirs.decide(theirs.rule("reject"))
        probability = review.probability.copy()
        desk.go_to(here[0])
        desk.decide(desk.rule("reject"))
        expected = desk.review.probability_of(np.array(here))
        assert review.probability_of(np.array([pair, rival])) == pytest.approx(expected, abs=0.05)
    with team.open_batch(desk.review.linkage, path) as review:
        assert (review.probability == probability).all()
        assert Desk(review, "Bo").undo().decisions[0].verdict == "reject"


def test_merged_disagreements_wait_for_someone_who_had_no_say(linkage, desk, tmp_path):
    first, second = hand_out(desk, tmp_path, ("Bo", "Cy"), twice=1, most_pairs=30)
    review(desk, first, truly)
    review(desk, second, lambda pair: "reject", most=8)
    assert merge(linkage, second, first).to_adjudicate > 0
    assert merge(linkage, first, second).steps == 0
    disputed, found = linkage.journal.subjects("disputed"), agreement(linkage.journal)
    assert disputed <= awaiting(linkage) & true_pairs()
    assert 5 < found.compared <= 8 and found.compared - found.agreed == len(disputed)

    party = open_desk(linkage, "bo", View(ListName.ADJUDICATION))
    assert party.subject is None
    party.go_to(min(disputed))
    with pytest.raises(InputError, match="someone else"):
        party.decide(party.rule("accept"))
    judge = open_desk(linkage, "Ann", View(ListName.ADJUDICATION))
    assert set(listed(judge)) == disputed
    assert "by Bo" in judge.case().remarks[0] and "by Cy" in judge.case().remarks[0]
    while judge.subject:
        answer_truly(judge)
    assert linkage.journal.subjects("accept") >= disputed
    assert outstanding(linkage) == ["Bo took 0.0 seconds a case, which is too little to read one."]


def test_files_are_never_overwritten_and_strangers_are_not_merged(linkage, desk, tmp_path):
    (tmp_path / "other").mkdir()
    with project(tmp_path / "other") as other:
        (stranger,) = hand_out(open_desk(other, "Ann"), tmp_path, ("Cy",), twice=0)
    with pytest.raises(InputError, match="not handed out from this project"):
        merge(linkage, stranger)
    with pytest.raises(InputError, match="not a batch"):
        merge(linkage, tmp_path / "other" / "messy.linkreview")
    (tmp_path / "messy-2-Di.linkbatch").write_text("work")
    with pytest.raises(InputError, match="exists"):
        hand_out(desk, tmp_path, ("../Bo", "Di"))
    assert {path.name for path in tmp_path.glob("*.linkbatch")} == {stranger.name, "messy-2-Di.linkbatch"}
    with pytest.raises(InputError, match="same name"):
        hand_out(desk, tmp_path, ("Bo", " bo"))
    assert team.handouts(linkage) == ()
