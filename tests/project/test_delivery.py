"""Decisions stay with the same people through new deliveries and new settings."""

import random
from datetime import date
from types import SimpleNamespace

import numpy as np
import pytest

from linkreview.api import Result
from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.fields_and_passes import Pass
from linkreview.core.settings.files import Condition
from linkreview.duplicates.resolution import Duplicates, search
from linkreview.engine.records import date_shapes
from linkreview.project.journal.decisions import NO_ROW, Decision
from linkreview.project.linkage import Linkage
from linkreview.project.state import Stage
from linkreview.results.releases.draft import differences
from linkreview.results.run_results import Results
from linkreview.review.audit.project_audits import latest_audit
from linkreview.review.batches import team
from linkreview.review.batches.shares import Plan, needed_columns
from linkreview.review.case import remarks_on
from linkreview.review.project_review import ProjectReview
from tests.project.made import awaiting, draw_audit, read_rows, say, say_within, statuses, write_rows, written
from tests.results.made import sign_off


@pytest.fixture
def rows(example_files):
    return read_rows(example_files / "b.csv")


def surest(linkage, count):
    return list(zip(linkage.fit.a[:count].tolist(), linkage.fit.b[:count].tolist(), strict=True))


def deliver(linkage, rows, columns=None):
    delivery = linkage.delivery(b=write_rows(linkage.path.with_name("new.csv"), rows, columns)).run()
    linkage.accept_delivery(delivery)
    return delivery


def hand_out(linkage, folder):
    review = ProjectReview(linkage)
    made = written(review, Plan(("Bo",), needed_columns(review), 0), folder)
    team.note_handouts(linkage, made)
    return folder / made[0].name


def test_a_delivery_is_previewed_before_anything_changes(linkage, rows, tmp_path):
    kept, changed, gone, lost = surest(linkage, 4)
    for pair in (kept, changed, gone):
        say(linkage, *pair, "accept")
    before = statuses(linkage)
    rows[changed[1]]["occupation"] = "astronaut"
    new = [row for number, row in enumerate(rows) if number not in (gone[1], lost[1])][::-1]
    new.append(rows[lost[1]] | {"id": "newcomer"})
    delivery = linkage.delivery(b=write_rows(tmp_path / "new.csv", new)).run()
    assert statuses(linkage) == before and linkage.file("b").name == "b.csv"

    changes, ids_a = delivery.changes["b"], linkage.records("a").ids
    assert (changes.added, tuple(changes.changed)) == (("newcomer",), (rows[changed[1]]["id"],))
    assert set(changes.removed) == {rows[gone[1]]["id"], rows[lost[1]]["id"]}
    assert (delivery.decisions_kept, delivery.decisions_reopened, delivery.decisions_dropped) == (1, 1, 1)
    assert (ids_a[lost[0]], "newcomer") in delivery.links_gained
    assert (ids_a[lost[0]], rows[lost[1]]["id"]) in delivery.links_lost

    linkage.accept_delivery(delivery)
    linkage.close()
    with Linkage.open(linkage.path) as again:
        kept, changed = ((a, int(again.records("b").rows_of([rows[b]["id"]])[0])) for a, b in (kept, changed))
        assert statuses(again)[kept] == "accepted"
        assert statuses(again)[changed] == "unreviewed" and changed in awaiting(again)
        assert again.journal.status(changed).earlier.decision.verdict == "accept"


def test_a_record_with_no_match_is_checked_against_the_newcomers(linkage, rows):
    (a, b), (other, _) = surest(linkage, 2)
    deliver(linkage, rows[:b] + rows[b + 1 :])
    say(linkage, a, NO_ROW, "no_match")
    say(linkage, other, NO_ROW, "no_match")
    assert deliver(linkage, rows).no_match_reopened == 1
    assert statuses(linkage)[a, b] == "unreviewed" and (a, b) in awaiting(linkage)
    assert linkage.journal.state((other, NO_ROW)) == "no_match"


@pytest.mark.parametrize("id_columns", [("id",), ()])
@pytest.mark.parametrize("redelivered", [False, True])
def test_decisions_stand_when_a_new_year_moves_short_years(linkage, rows, monkeypatch, id_columns, redelivered):
    for row in rows:
        row["moved_in"] = f"{13 + len(row['last_name'])}/03/{(date.today().year + 1) % 100:02}"
    linkage.choose(linkage.chosen.replace(b=linkage.chosen.b.replace(id=id_columns)))
    deliver(linkage, rows)
    (pair,) = surest(linkage, 1)
    say(linkage, *pair, "reject")
    linkage.close()
    monkeypatch.setattr(date_shapes, "date", SimpleNamespace(today=lambda: date(date.today().year + 1, 1, 2)))
    with Linkage.open(linkage.path) as again:
        assert again.journal.subjects("reject") == {pair}
        if redelivered:
            deliver(again, rows[::-1])
            pair = pair[0], len(rows) - 1 - pair[1]
        else:
            again.choose(again.chosen.replace(b=again.chosen.b.replace(filter=(Condition("moved_in", "filled"),))))
            again.run()
        assert again.journal.subjects("reject") == {pair}


@pytest.mark.parametrize("id_columns", [("id",), ()])
def test_a_new_column_reopens_only_records_that_changed(linkage, rows, id_columns):
    chosen = linkage.chosen
    linkage.choose(chosen.replace(b=chosen.b.replace(id=id_columns)))
    linkage.run()
    same, changed = surest(linkage, 2)
    say(linkage, *same, "reject")
    say(linkage, *changed, "reject")
    rows[changed[1]]["occupation"] = "astronaut"
    for extra in ({"remark": "checked"}, {}):
        deliver(linkage, [row | extra for row in rows[::-1]])
        assert linkage.journal.subjects("reject") == {(same[0], len(rows) - 1 - same[1])}


@pytest.mark.parametrize("id_columns", [("id",), ()])
def test_weights_and_unrelated_columns_reopen_nothing(linkage, rows, id_columns):
    def delivered(number):
        extra = {"interviewer": f"Clerk {number}", "sent": f"2031-04-0{number}"}
        return [
            row | extra | {"weight": f"{number}.{n}1", "household": f"{number}{row['household']}"}
            for n, row in enumerate(rows)
        ]

    chosen = linkage.chosen
    linkage.choose(chosen.replace(b=chosen.b.replace(id=id_columns, household=("household",))))
    deliver(linkage, delivered(1))
    linkage.run()
    pairs = set(surest(linkage, 20))
    linkage.record([linkage.journal.draft([Decision(*pair, "accept") for pair in pairs], "Ann")])
    for number in 2, 3, 1:
        delivery = deliver(linkage, delivered(number))
        assert (delivery.decisions_kept, delivery.decisions_reopened, delivery.decisions_dropped) == (20, 0, 0)
        assert linkage.journal.subjects("accept") == pairs
    assert f"weight ({len(rows)})" in delivery.describe()[1] and "no decision rests" in delivery.describe()[1]
    assert not linkage._state.aliases


@pytest.mark.parametrize("renamed", [("last_name",), ("first_name", "last_name", "birth_date", "address", "postcode")])
def test_a_renamed_column_keeps_decisions_only_if_its_values_are_the_same(linkage, rows, renamed):
    def headed(rows, ending):
        return [{name + ending * (name in renamed): cell for name, cell in row.items()} for row in rows]

    pairs = [pair for pair in surest(linkage, 30) if rows[pair[1]]["last_name"]][:20]
    linkage.record([linkage.journal.draft([Decision(*pair, "accept") for pair in pairs], "Ann")])
    assert deliver(linkage, headed(rows, "_2")).decisions_kept == 20
    strangers = [row | {name: row[name][::-1] for name in renamed} for row in rows]
    assert deliver(linkage, headed(strangers, "_3")).decisions_reopened == 20
    assert "accepted" not in statuses(linkage).values()
    assert (
        f"last_name_2 in B was “{rows[pairs[0][1]]['last_name']}”, and has gone"
        in remarks_on(linkage.journal, pairs[0])[0]
    )


def test_the_preview_and_the_desk_say_which_values_changed(linkage, rows):
    pair = surest(linkage, 1)[0]
    say(linkage, *pair, "accept")
    row, first = rows[pair[1]], dict(rows[pair[1]])
    row |= {"last_name": "Zebedee", "sex": ""}
    delivery = deliver(linkage, rows)
    assert delivery.describe()[1] == "  Changed or gone: last_name (1), sex (1)."
    said = f"last_name in B was “{first['last_name']}”, and is “Zebedee”; sex in B was “{first['sex']}”, and is blank"
    assert [cells[0] for cells in delivery.table().values()] == ["record changed", "", row["id"], said]
    row |= {"last_name": "Zed", "sex": first["sex"]}
    deliver(linkage, rows)
    linkage.close()
    with Linkage.open(linkage.path) as again:
        said = (
            f"Changed since it was decided: last_name in B was “{first['last_name']}”, and is “Zed”. Earlier: accepted"
        )
        assert remarks_on(again.journal, pair)[0].startswith(said)
        say(again, *pair, "accept")
        assert statuses(again)[pair] == "accepted"


def test_a_decision_stands_again_once_the_values_are_put_back(linkage, rows):
    pair = surest(linkage, 1)[0]
    say(linkage, *pair, "accept")
    for weight, (spoilt, state) in enumerate([("Zed", "reopen"), ("", "accept")]):
        deliver(linkage, [row | {"last_name": row["last_name"] + spoilt, "weight": f"{weight}"} for row in rows])
        assert linkage.journal.state(pair) == state


def test_verdicts_on_duplicates_outlast_new_weights_even_when_merged_away(linkage, rows):
    def duplicates():
        return Duplicates(linkage, "b", search(linkage, "b")(Progress()))

    rows += [row | {"id": f"again{n}"} for n, row in enumerate(rows[:30:10])]
    deliver(linkage, [row | {"weight": "1"} for row in rows])
    first, answers = duplicates(), {(0, len(rows) - 3): "accept", (10, len(rows) - 2): "reject"}
    for pair, verdict in answers.items():
        say_within(first, pair, verdict, "Ann")
    first.adopt(first.propose()(Progress()))
    linkage.run(Stage.PREPARE)
    assert len(linkage.records("b")) < len(rows)
    deliver(linkage, [row | {"weight": "2"} for row in rows])
    assert duplicates().answers == answers


def test_a_batch_that_is_out_rests_on_the_same_evidence(linkage, rows, tmp_path):
    linkage.choose(linkage.chosen.replace(review=linkage.chosen.review.replace(high=1.0)))
    linkage.run(Stage.COMPARE)
    path = hand_out(linkage, tmp_path)
    with team.open_batch(linkage, path) as batch:
        pairs = batch.awaiting()[:2]
        batch.record([batch.journal.draft([Decision(*pair, "reject") for pair in pairs.tolist()], "Bo")])
        ids = [records.ids[pairs[:, side]] for side, records in enumerate(batch.journal.records)]
    same, changed = zip(
        *(own.rows_of(some).tolist() for own, some in zip(linkage.journal.records, ids, strict=True)), strict=True
    )
    rows[changed[1]]["first_name"] = "Zebedee"
    for weight in "12":
        deliver(linkage, [row | {"weight": weight} for row in rows])
    team.merge(linkage, [team.read_returned(linkage, path)])
    assert linkage.journal.subjects("reject") == {same}
    assert "and is “Zebedee”" in remarks_on(linkage.journal, changed)[0]


def test_the_previews_links_gained_and_lost_are_those_of_the_exports(linkage, rows):
    def exported():
        return set(map(tuple, Result(linkage).accepted()[["id_a", "id_b"]].to_numpy()))

    for pair in surest(linkage, 5):
        say(linkage, *pair, "accept")
    blurred = [row | {"first_name": "", "birth_date": ""} if n % 3 else row for n, row in enumerate(rows)]
    for new in blurred, rows[5:]:
        before, delivery = exported(), deliver(linkage, new)
        assert (set(delivery.links_gained), set(delivery.links_lost)) == (exported() - before, before - exported())
        assert len(delivery.links_gained) + len(delivery.links_lost) > 10


def test_choosing_another_id_keeps_the_decisions(linkage):
    pair = surest(linkage, 1)[0]
    say(linkage, *pair, "reject")
    for columns in ((), ("household", "id"), ("id",)):
        linkage.choose(linkage.chosen.replace(a=linkage.chosen.a.replace(id=columns)))
        linkage.adopt(linkage.job(Stage.PREPARE).run())
        assert linkage.journal.subjects("reject") == {pair}


def test_the_truth_follows_its_records(linkage, rows, example_files, example):
    linkage.set_truth(example_files / "truth.csv")
    order = random.Random(1).sample(range(len(rows)), len(rows))
    deliver(linkage, [rows[row] for row in order])
    assert sorted([a, order[b]] for a, b in linkage.truth.tolist()) == example.truth.tolist()


def test_a_delivery_with_a_repeated_id_is_refused(linkage, rows):
    before = statuses(linkage)
    with pytest.raises(InputError, match=f"the id '{rows[0]['id']}'"):
        deliver(linkage, [*rows, rows[0]])
    assert statuses(linkage) == before


def test_a_preview_that_has_been_overtaken_is_not_accepted(linkage, example_files):
    delivery = linkage.delivery(b=example_files / "b.csv").run()
    say(linkage, 0, NO_ROW, "no_match")
    with pytest.raises(InputError, match="Preview it again"):
        linkage.accept_delivery(delivery)


@pytest.mark.parametrize("columns", [("occupation",), ("occupation", "first_name")])
def test_with_no_id_a_changed_record_is_recognised_and_reopened(linkage, rows, columns):
    rows = [{name: cell for name, cell in row.items() if name != "id"} for row in rows]
    linkage.choose(linkage.chosen.replace(b=linkage.chosen.b.replace(id=())))
    deliver(linkage, rows)
    linkage.run()
    changed, gone = surest(linkage, 2)
    say(linkage, *changed, "reject")
    say(linkage, *gone, "reject")
    rows[changed[1]] |= dict.fromkeys(columns, "Zebedee")
    rows[gone[1]] = dict.fromkeys(rows[0], "") | {"first_name": "Someone", "occupation": "else"}
    delivery = deliver(linkage, rows[::-1])
    assert (delivery.decisions_kept, delivery.decisions_reopened, delivery.decisions_dropped) == (0, 1, 1)
    assert linkage.journal.status((changed[0], len(rows) - 1 - changed[1])).earlier.decision.verdict == "reject"


def test_a_newcomer_is_found_even_where_the_blocking_misses_it(linkage, rows):
    a, b = surest(linkage, 1)[0]
    alone = linkage.chosen.model.replace(households=False)  # or housemates would propose the pair
    linkage.choose(linkage.chosen.replace(passes=(Pass(("postcode",)),), model=alone))
    deliver(linkage, rows[:b] + rows[b + 1 :])
    say(linkage, a, NO_ROW, "no_match")
    rows[b]["postcode"] = ""
    assert deliver(linkage, rows).no_match_reopened == 1
    assert (a, b) in awaiting(linkage) and linkage.live.update().find(np.int32([a]), np.int32([b]))[0] < 0


def test_all_work_follows_a_change_of_id(linkage, example_files, tmp_path):
    linkage.choose(linkage.chosen.replace(review=linkage.chosen.review.replace(high=1.0)))
    linkage.run(Stage.COMPARE)
    path = hand_out(linkage, tmp_path)
    with team.open_batch(linkage, path) as batch:
        pair = batch.awaiting()[0]
        batch.record([batch.journal.draft([Decision(*pair.tolist(), "reject")], "Bo")])
        ids = [records.ids[row] for records, row in zip(batch.journal.records, pair, strict=True)]
    rejected = tuple(int(records.rows_of([id])[0]) for records, id in zip(linkage.journal.records, ids, strict=True))
    linkage.choose(linkage.chosen.replace(review=linkage.chosen.review.replace(high=0.95)))
    linkage.set_truth(example_files / "truth.csv")
    audit, truth, away = draw_audit(linkage, 20, 5), linkage.truth, team.rows_away(linkage)
    released = sign_off(linkage, "Ann").links

    for columns in ((), ("household", "id")):
        chosen = linkage.settings
        linkage.choose(chosen.replace(a=chosen.a.replace(id=columns), b=chosen.b.replace(id=columns)))
        assert linkage.adopt(linkage.job(Stage.SAMPLE).run())
        placed = latest_audit(linkage)
        assert (placed.rows == audit.rows).all() and (placed.partners == audit.partners).all()
        assert np.array_equal(linkage.truth, truth) and (team.rows_away(linkage) == away).all()
        assert released and differences(Results(linkage), 1).is_released
    team.merge(linkage, [team.read_returned(linkage, path)])
    assert linkage.journal.subjects("reject") == {rejected}
