"""Projects and batches that earlier versions saved. Each JSON file holds what the version that saved them showed."""

import json
import re
import shutil
from contextlib import closing

import pytest
from msgspec import msgpack

from linkreview.core.version import version
from linkreview.project.journal.decisions import Decision
from linkreview.project.linkage import Linkage
from linkreview.project.state import Stage
from linkreview.project.store.connection import connect
from linkreview.project.store.schema import current_version
from linkreview.review.batches import team
from tests.project.made import say
from tests.project.store import shown
from tests.project.store.make_fixture import FIXTURES

FULL = ["format-1-full", *(f"format-{number}" for number in range(2, current_version() + 1))]
# The rows of the report that give saved results. Its estimates are worked out afresh, and may improve.
SAVED_ROWS = ("Automatic ", "All accepted", "Links that the", "Pairs compared", "Threshold", "Candidate", "Number of")
CHOSEN = "linkage/chosen"


def expected_of(name):
    return json.loads((FIXTURES / f"{name}.json").read_text())


def copy_of(name, folder):
    return shutil.copyfile(FIXTURES / name, folder / name)


def assert_shows(found, expected):
    for key, value in found.items():
        assert value == expected[key], key


def figures(row):
    return re.findall(r"[-+]?\d[\d,.]*", row)


@pytest.mark.parametrize("name", ["format-1", *FULL])
def test_a_project_keeps_its_decisions_through_more_review_and_another_run(name, tmp_path):
    expected = expected_of(name)
    with Linkage.open(copy_of(f"{name}.linkreview", tmp_path)) as linkage:
        assert_shows(shown.work(linkage), expected)
        before = shown.results(linkage)
        pair = next(pair for pair in linkage.links().awaiting.tolist() if not linkage.journal.state(tuple(pair)))
        say(linkage, *pair, "accept")
        assert shown.work(linkage)["links"][shown.named(linkage.journal, pair)] == "accepted"
        linkage.record([linkage.journal.draft_undo("Ann")])
        assert shown.results(linkage)["candidates"] == before["candidates"]
        linkage.run(again=Stage.FIT)
        assert shown.states(linkage.journal) == expected["states"] and linkage.fit_version == version()
    assert all(found for state, found in expected["states"].items() if state not in ("clear", "prelinked"))
    assert set(expected["links"].values()) == {"auto", "accepted", "prelinked", "unreviewed"}


@pytest.mark.parametrize("read_only", [False, True])
@pytest.mark.parametrize("name", FULL)
def test_a_project_opens_whole_and_shows_the_results_it_was_saved_with(name, read_only, tmp_path):
    expected, path = expected_of(name), copy_of(f"{name}.linkreview", tmp_path)
    with Linkage.open(path, read_only) as linkage:
        assert_shows(shown.work(linkage) | shown.more_work(linkage) | shown.results(linkage), expected)
        assert shown.project_review_page(linkage) == expected["review page"]
        report = list(map(figures, shown.report_rows(linkage)))
        assert (linkage.fit_version == "0.1.0") == name.startswith("format-1")
        labels = (*SAVED_ROWS, *(field.name for field in linkage.settings.fields))
        saved = [row for row in expected["report"] if row.startswith(labels)]
        assert len(saved) > 12 and [row for row in saved if figures(row) not in report] == []
    assert not read_only or path.read_bytes() == (FIXTURES / path.name).read_bytes()


@pytest.mark.parametrize("name", FULL)
def test_a_batch_opens_takes_more_decisions_and_merges_though_the_ids_have_changed(name, tmp_path):
    expected, path = expected_of(name), copy_of(f"{name}.linkbatch", tmp_path)
    with Linkage.open(copy_of(f"{name}.linkreview", tmp_path)) as linkage:
        team.merge(linkage, [team.read_returned(linkage, path)])
        assert shown.states(linkage.journal) == expected["states once merged"]
        with team.open_batch(linkage, path) as review:
            assert_shows(shown.batch(review), expected["batch"])
            review.record([review.journal.draft([Decision(*review.awaiting()[-1].tolist(), "accept")], "Di")])
        assert team.merge(linkage, [team.read_returned(linkage, path)]).decisions == 1
        assert len(shown.states(linkage.journal)["accept"]) == len(expected["states once merged"]["accept"]) + 1


def test_a_household_key_that_was_changed_after_a_run_of_format_1_leaves_its_results_current(tmp_path):
    path = copy_of("format-1-full.linkreview", tmp_path)
    with closing(connect(path)) as connection:
        chosen = msgpack.decode(
            connection.execute("SELECT body FROM documents WHERE name = ?", (CHOSEN,)).fetchone()[0]
        )
        chosen["a"]["household"] = ["address"]
        connection.execute("UPDATE documents SET body = ? WHERE name = ?", (msgpack.encode(chosen), CHOSEN))
    with Linkage.open(path) as linkage:
        assert linkage.settings.a.household == ("address",)
        assert_shows(shown.results(linkage), expected_of("format-1-full"))
