"""decide, update, refresh and export."""

import json
import random

import pytest

from linkreview.example import Recipe, generate
from linkreview.project.linkage import Linkage
from tests.project.made import read_links, read_rows, write_decisions, write_rows


@pytest.fixture
def sure(here):
    """The heaviest pairs."""
    return [(row["id_a"], row["id_b"]) for row in read_rows(here / "candidates.csv")[:50]]


@pytest.fixture
def decide(run, tmp_path):
    def decide(*rows, options="", code=0):
        write_decisions(tmp_path / "d.csv", rows)
        return run(f"decide job.linkreview d.csv {options}", code).err

    return decide


@pytest.fixture
def exported(run, tmp_path):
    def exported(options=""):
        run(f"export job.linkreview -o out.csv {options}")
        return read_links(tmp_path / "out.csv")

    return exported


def log(folder):
    with Linkage.open(folder / "job.linkreview", read_only=True) as linkage:
        return list(linkage.log)


def test_an_untouched_project_exports_what_link_wrote(exported, here):
    exported("--include-unreviewed --candidates again.csv")
    assert (here / "out.csv").read_bytes() == (here / "first.csv").read_bytes()
    assert (here / "again.csv").read_bytes() == (here / "candidates.csv").read_bytes()


def test_decisions_reach_the_export(run, decide, exported, here, sure):
    decide((*sure[0], "Accept"), (*sure[1], "reject"), (*sure[2], "unsure"), (*sure[3], ""), options="--reviewer Bo")
    final = exported("--summary s.json")
    assert [final.get(pair) for pair in sure[:4]] == ["accepted", None, None, "auto"]
    assert "unreviewed" not in final.values() and exported("--include-unreviewed")[sure[2]] == "unreviewed"
    figures = json.loads((here / "s.json").read_text())["links"]
    assert figures["written"] == len(final) and figures["awaiting_review"] >= 1
    assert f"await review: {figures['awaiting_review']}" in run("export job.linkreview -o out.csv").err
    [action] = log(here)
    assert action.reviewer == "Bo" and action.time and all(one.probability > 0.9 for one in action.decisions)


def test_importing_twice_adds_nothing_and_a_new_word_replaces_the_old(decide, exported, here, sure):
    decide((*sure[0], "accept"))
    assert "Already there: 1" in decide((*sure[0], "accept")) and len(log(here)) == 1
    assert "Overturned: 1" in decide((*sure[0], "reject"))
    assert sure[0] not in exported() and len(log(here)) == 2


def test_a_faulty_file_imports_nothing(decide, here, sure):
    good, rival = (*sure[0], "accept"), (sure[0][0], sure[1][1], "accept")
    assert "d.csv, row 2" in decide(good, (*sure[1], "maybe"), code=2)
    assert "share a record" in decide(good, rival, code=2)
    assert "both 'accept' and 'reject'" in decide(good, (*sure[0], "reject"), code=2)
    assert "'nobody'" in decide(good, ("nobody", sure[1][1], "accept"), code=2)
    assert not log(here)
    assert "Decisions saved: 1" in decide(good, ("nobody", sure[1][1], "accept"), options="--skip-unknown")


def test_an_earlier_link_gives_way_only_when_asked(decide, exported, sure):
    rival = sure[0][0], sure[1][1]
    decide((*sure[0], "accept"))
    assert "already accepted" in decide((*rival, "accept"), code=2)
    decide((*rival, "accept"), options="--overrule")
    assert [exported().get(pair) for pair in (rival, sure[0], sure[1])] == ["accepted", None, None]
    decide((*rival, "reject"), (*sure[0], "accept"))
    assert exported()[sure[0]] == "accepted"


def test_a_project_that_is_open_elsewhere_can_be_exported_but_not_changed(run, decide, exported, here, sure):
    with Linkage.open(here / "job.linkreview"):
        assert "open in another window" in decide((*sure[0], "reject"), code=2)
        assert "open in another window" in run("update job.linkreview --b b.csv", 2).err
        assert "open in another window" in run("link a.csv b.csv -o l.csv --project job.linkreview", 2).err
        assert sure[0] in exported()


def test_decisions_outlast_a_higher_w0_and_other_settings(run, decide, exported, here, sure):
    lightest = [row for row in read_rows(here / "candidates.csv") if float(row["probability"]) > 0.5][-1]
    accepted = lightest["id_a"], lightest["id_b"]
    decide((*accepted, "accept"), (*sure[0], "reject"))
    with Linkage.open(here / "job.linkreview") as linkage:
        linkage.choose(linkage.chosen.replace(fields=linkage.settings.fields[:-1], seed=3))
        linkage.set_w0(float(lightest["weight"]) + 8)
    assert "out of date" in run("export job.linkreview -o out.csv", 2).err and not (here / "out.csv").exists()
    for options in ("", "--learn"):
        run(f"refresh job.linkreview {options}")
        links = exported("--include-unreviewed --candidates now.csv")
        assert links[accepted] == "accepted" and sure[0] not in links
        assert accepted not in {(row["id_a"], row["id_b"]) for row in read_rows(here / "now.csv")}


def test_a_rejection_follows_its_records_in_files_with_no_id(run, decide, exported, here):
    for name in ("a.csv", "b.csv"):
        rows = read_rows(here / name)
        write_rows(here / name, rows, list(rows[0])[1:])
        write_rows(here / f"new-{name}", rows[::-1], list(rows[0])[1:])
    run("link a.csv b.csv -o links.csv --candidates c.csv --project job.linkreview")
    (a, b), other = ((int(row["id_a"]), int(row["id_b"])) for row in read_rows(here / "c.csv")[:2])
    decide((a, b, "reject"), (*other, "accept"))
    assert "0 records added, 0 removed, 0 changed" in run("update job.linkreview --a new-a.csv --b new-b.csv").out
    links = exported("--include-unreviewed")
    assert (str(601 - a), str(401 - b)) not in links and links[str(601 - other[0]), str(401 - other[1])] == "accepted"
    with Linkage.open(here / "job.linkreview") as linkage:
        assert [600 - a, 400 - b] not in linkage.links().awaiting.tolist()


def test_500_decisions_survive_a_re_sorted_delivery_with_2_percent_changed(run, decide, exported, tmp_path):
    generate(Recipe(size_a=900, size_b=800)).write(tmp_path)
    run("link a.csv b.csv -o links.csv --project job.linkreview")
    rng = random.Random(1)
    pairs = rng.sample(sorted(read_links(tmp_path / "links.csv")), 500)
    said = {pair: rng.choice(["accept", "reject"]) for pair in pairs}
    decide(*((*pair, verdict) for pair, verdict in said.items()))
    changed = set()
    for name in ("a.csv", "b.csv"):
        rows = read_rows(tmp_path / name)
        rng.shuffle(rows)
        for row in rng.sample(rows, len(rows) // 50):
            row["last_name"] += "x"
            changed.add(row["id"])
        write_rows(tmp_path / f"new-{name}", rows)
    reopened = {pair for pair in pairs if changed & set(pair)}
    update = "update job.linkreview --a new-a.csv --b new-b.csv"

    before = (tmp_path / "job.linkreview").read_bytes()
    preview = run(f"{update} --preview --changes changes.csv").out
    assert (tmp_path / "job.linkreview").read_bytes() == before
    listed = [row for row in read_rows(tmp_path / "changes.csv") if row["change"] == "record changed"]
    assert {row["id_a"] or row["id_b"] for row in listed} == changed
    assert f"{500 - len(reopened)} kept, {len(reopened)} reopened" in preview and len(reopened) > 5

    assert run(update).out == preview
    links = exported("--include-unreviewed")
    for pair, verdict in said.items():
        if pair in reopened:
            assert links.get(pair, "unreviewed") == "unreviewed"
        else:
            assert links.get(pair) == ("accepted" if verdict == "accept" else None)
    with Linkage.open(tmp_path / "job.linkreview") as linkage:
        a, b = linkage.links().awaiting.T
        queue = set(zip(linkage.records("a").ids[a], linkage.records("b").ids[b], strict=True))
        assert queue & set(pairs) == reopened
