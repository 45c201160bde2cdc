import itertools
import random

import numpy as np
import pytest

from linkreview.core.errors import InputError
from linkreview.core.settings.files import FileSettings
from linkreview.engine.records.prepare import prepare
from linkreview.engine.records.table import Table
from linkreview.project.journal.decisions import Decision
from linkreview.project.journal.log_table import log_rows
from linkreview.project.journal.replay import Journal
from linkreview.review.batches.agreement import agreement

NAMES = ["Ann", "Bo", "Cy", "Di"]
SUBJECTS = [subject for subject in itertools.product(range(-1, 4), repeat=2) if subject != (-1, -1)]


def records(names=NAMES, ids="0123", with_id=True):
    columns = {"id": list(ids), "name": names} if with_id else {"name": names}
    return prepare(Table.of("people.csv", columns), FileSettings(id=("id",) if with_id else ()))


def journal_of(actions=(), **options):
    return Journal(records(), records(), actions, **options)


def say(journal, a, b, verdict, reviewer="Ann"):
    action = journal.draft([Decision(a, b, verdict)], reviewer)
    journal.apply(action)
    return action


def state_of(journal):
    constraints = {name: value.tolist() for name, value in vars(journal.constraints()).items()}
    return constraints, [journal.state(subject) for subject in SUBJECTS], journal.partner_b[:].tolist()


def random_step(journal, rng, reviewer="Ann"):
    a, b = rng.choice(SUBJECTS)
    verdicts = (
        ["no_match", "too_little", "clear"] if -1 in (a, b) else ["accept", "accept", "reject", "unsure", "refer"]
    )
    step = {0: journal.draft_undo, 1: journal.draft_redo}.get(rng.randrange(6), lambda _: None)(reviewer)
    journal.apply(step or journal.draft([Decision(a, b, rng.choice(verdicts))], reviewer))


@pytest.mark.parametrize("seed", range(12))
def test_step_by_step_equals_a_replay_and_stays_one_to_one(seed):
    rng, prelinks = random.Random(seed), np.array([[0, 1], [2, 2]])
    journal = journal_of(prelinks=prelinks)
    for _ in range(40):
        random_step(journal, rng)
        assert state_of(journal) == state_of(journal_of(journal.actions, prelinks=prelinks))
        found = journal.constraints()
        assert len({*found.accepted[:, 1], *found.closed_b}) == len(found.accepted) + len(found.closed_b)
        assert len({*found.accepted[:, 0], *found.closed_a}) == len(found.accepted) + len(found.closed_a)
        assert journal.partner_b[found.accepted[:, 1]].tolist() == found.accepted[:, 0].tolist()
        assert not journal.subjects("disputed"), "one reviewer cannot dispute with themself"
        a, b = np.array([rng.choices(range(4), k=5), rng.choices(range(4), k=5)])
        assert (journal.is_open(a, b) == found.open(a, b)).all()
    while step := journal.draft_undo("Ann"):
        journal.apply(step)
    assert state_of(journal) == state_of(journal_of(prelinks=prelinks))


@pytest.mark.parametrize("seed", range(6))
def test_merging_is_repeatable_and_in_any_order(seed):
    rng, logs = random.Random(seed), []
    for name in ("Bo", "Cy", "Di"):
        batch = journal_of(batch=name)
        for _ in range(12):
            random_step(batch, rng, name)
        logs += [batch.actions[:6], batch.actions]
    results = []
    for _ in range(8):
        journal = journal_of()
        for log in rng.sample(logs * 2, 2 * len(logs)):
            journal.apply(*log)
        results.append(state_of(journal))
        assert len(journal.actions) == 36
    assert all(result == results[0] for result in results)


def test_a_new_accept_overturns_its_rival_in_one_step_that_undo_takes_back():
    journal = journal_of()
    say(journal, 0, 0, "accept")
    say(journal, -1, 1, "no_match")
    conflicts = journal.conflicts([Decision(0, 1, "accept")])
    assert {(each.subject, each.verdict) for each in conflicts} == {((0, 0), "accept"), ((-1, 1), "no_match")}
    say(journal, 0, 1, "accept")
    assert [journal.state(subject) for subject in [(0, 0), (-1, 1), (0, 1)]] == ["reject", None, "accept"]
    journal.apply(journal.draft_undo("Ann"))
    assert [journal.state(subject) for subject in [(0, 0), (-1, 1), (0, 1)]] == ["accept", "no_match", None]
    assert journal.draft_undo("Bo") is None
    log = log_rows(journal)
    assert log["action"] == ["decide"] * 5 + ["undo"] * 3
    assert log["in_force"] == ["yes", "yes"] + ["no"] * 6


@pytest.mark.parametrize("other", [Decision(0, 1, "accept"), Decision(0, 0, "reject"), Decision(1, -1, "accept")])
def test_decisions_that_contradict_each_other_are_refused(other):
    with pytest.raises(InputError):
        journal_of().draft([Decision(0, 0, "accept"), other], "Ann")


def test_disagreeing_batches_leave_a_pair_open_until_an_adjudication_that_later_batches_cannot_move():
    def said(batch, b, verdict):
        return say(journal_of(batch=batch), 0, b, verdict, batch)

    journal = journal_of([said("Bo", 0, "accept"), said("Cy", 1, "accept")])
    assert journal.pending_pairs().tolist() == [[0, 0], [0, 1]]
    assert not len(journal.constraints().accepted)
    say(journal, 0, 1, "accept")
    journal.apply(said("Di", 1, "reject"), said("Ed", 0, "accept"))
    assert journal.constraints().accepted.tolist() == [[0, 1]]
    assert not len(journal.pending_pairs())


def test_a_reopened_pair_can_be_decided_by_a_later_batch():
    journal = journal_of([say(journal_of(batch="1"), 0, 0, "accept", "Bo")])
    say(journal, 0, 0, "reopen")
    assert journal.status((0, 0)).earlier.decision.verdict == "accept"
    journal.apply(say(journal_of(batch="2"), 0, 0, "reject", "Cy"))
    assert journal.state((0, 0)) == "reject"


@pytest.mark.parametrize("with_id", [True, False])
def test_decisions_follow_their_people_when_the_file_is_reordered(with_id):
    action = say(Journal(records(with_id=with_id), records()), 0, 1, "reject")
    journal = Journal(records(NAMES[::-1], "3210", with_id), records(), [action])
    assert journal.constraints().rejected.tolist() == [[3, 1]]


def test_a_changed_record_reopens_its_pair_and_a_vanished_one_keeps_its_place_in_the_log():
    journal = journal_of()
    actions = [say(journal, 0, 0, "accept"), say(journal, 3, 3, "accept")]
    journal = Journal(records(["Anne", "Bo", "Cy"], "012"), records(), actions)
    assert (journal.state((0, 0)), journal.status((0, 0)).earlier.decision.verdict) == ("reopen", "accept")
    assert (len(journal.constraints().accepted), log_rows(journal)["id_a"]) == (0, ["0", "3"])


def test_kappa_is_cohens():
    """The table [[20, 5], [10, 15]] has an agreement of 0.7, of which chance explains 0.5."""
    people = records([str(i) for i in range(50)], [str(i) for i in range(50)])
    verdicts = ["aa"] * 20 + ["ar"] * 5 + ["ra"] * 10 + ["rr"] * 15
    actions = [
        Journal(people, people, batch=name).draft(
            [Decision(i, i, "accept" if both[side] == "a" else "reject") for i, both in enumerate(verdicts)], name
        )
        for side, name in enumerate(["Bo", "Cy"])
    ]
    found = agreement(Journal(people, people, actions))
    assert (found.compared, found.agreed, found.kappa) == (50, 35, pytest.approx(0.4))


def test_accepting_different_rivals_counts_as_disagreeing():
    actions = [say(journal_of(batch=name), 0, b, "accept", name) for b, name in enumerate(["Bo", "Cy"])]
    found = agreement(journal_of(actions))
    assert (found.compared, found.agreed) == (2, 0)


@pytest.mark.parametrize("kind", ["within_a", "within_b", "households"])
def test_other_subjects_share_the_undo_and_the_export_and_constrain_no_link(kind):
    journal = Journal(records(), records(ids="wxyz"))
    say(journal, 0, 1, "reject")
    journal.apply(journal.draft([Decision(0, 1, "accept", kind=kind)], "Ann"))
    assert (journal.said[kind][0, 1].state, journal.state((0, 1)), journal.count("accept")) == ("accept", "reject", 0)
    log = log_rows(journal)
    named = {"within_a": ("0", "1", "pair within A"), "within_b": ("w", "x", "pair within B")}
    assert (log["id_a"][1], log["id_b"][1], log["subject"][1]) == named.get(kind, ("0", "x", "households"))
    assert log["in_force"] == ["yes", "yes"]
    journal.apply(journal.draft_undo("Ann"))
    assert (journal.said[kind], journal.state((0, 1))) == ({}, "reject")
