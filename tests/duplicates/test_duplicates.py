import csv
import json
from dataclasses import replace

import numpy as np
import pytest

from linkreview.cli import execute
from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings import Settings
from linkreview.core.settings.files import FileSettings
from linkreview.duplicates import alike_pairs, detection
from linkreview.duplicates.clusters import cluster
from linkreview.duplicates.detection import find_duplicates
from linkreview.duplicates.merge import MergeRules, kept_rows, merge
from linkreview.duplicates.resolution import Duplicates, merged_note, search, source_ids
from linkreview.engine.records.prepare import prepare
from linkreview.engine.records.table import Table
from linkreview.example import Recipe, generate
from linkreview.project.linkage import Linkage
from linkreview.project.state import Stage
from tests.benchmarks.duplicates import clustered_pairs, public_stack
from tests.duplicates.repeated import COLUMNS, NARROW_BAND, TWICE, file_with_repeats
from tests.engine.suggest.made_up import people, table
from tests.project.made import QUICK, say_within
from tests.public_sets import public_set
from tests.tables import write_table


def find(file):
    return find_duplicates(file, Settings(), "a", Progress())


def with_record(file, like, **changed):
    return Table.of("f", {name: [*c.cells(), changed.get(name, c[like])] for name, c in file.columns.items()})


def as_read_from(file, found):
    """What was found, on another reading of its file. The log of answers knows only the records."""
    return replace(found, records=prepare(file, found.comparison.settings.a))


@pytest.fixture(scope="module")
def found():
    return find(file_with_repeats()[0])


def test_repeats_are_clustered_and_twins_and_namesake_sons_are_not(found):
    assert clustered_pairs(cluster(found, 0.5)) == file_with_repeats()[1]


@pytest.mark.parametrize("count", [2, 30, 1500])
def test_a_file_of_households_has_no_duplicates(count):
    assert not clustered_pairs(cluster(find(table("f", people(count, seed=4), **COLUMNS)), 0.5))


def test_housemates_are_neither_listed_nor_merged_even_if_the_model_takes_them_for_duplicates(monkeypatch):
    monkeypatch.setattr(detection, "prior_log_odds", lambda *_, imagined: 100.0)
    made = generate(Recipe(400, 10, noise=0, duplicates=0.05))
    # The last record is the first one's child, with the same name and no date of birth.
    result = find(with_record(made.a, 0, id="child", birth_date=""))
    listed, homes = result.pairs, result.records.table["household"].codes
    housemates = sum(size * (size - 1) // 2 for size in np.bincount(homes))
    assert set(map(tuple, np.sort(made.duplicates).tolist())) <= set(map(tuple, listed.tolist()))
    assert np.equal(*homes[listed].T).sum() < 0.1 * housemates
    assert result.relatives[(listed == [0, len(made.a)]).all(axis=1)].tolist() == [True]


def test_a_vague_record_joins_neither_father_nor_son_nor_a_twin_of_the_other_sex(found):
    file = found.records.source
    other_sex = next(sex for sex in file["sex"].values if sex != file["sex"][305])
    result = find(with_record(with_record(file, 636, id="new", born=""), 305, id="twin", first_name="", sex=other_sex))
    assert cluster(result, 0.5)[[636, 637, 640, 641]].tolist() == [636, 637, 640, 641]
    assert {(636, 640), (637, 640)} <= set(map(tuple, result.pairs[result.needs_review].tolist()))


def test_a_file_of_very_many_copies_is_refused(found, monkeypatch):
    monkeypatch.setattr(alike_pairs, "_MOST_PAIRS", 0)
    with pytest.raises(InputError, match="rows that repeat many times"):
        find(found.records.source.only(COLUMNS).take(np.arange(400) % 200 * (np.arange(400) >= 200)))


def test_row_order_changes_nothing(found):
    order = np.random.default_rng(0).permutation(len(found.records))
    shuffled = find(Table.of("f", {name: column.cells(order) for name, column in found.records.table.columns.items()}))

    def by_id(result):
        ids = result.records.ids
        return dict(zip(ids, ids[kept_rows(result, cluster(result, 0.5), MergeRules())], strict=True))

    assert by_id(shuffled) == by_id(found)


@pytest.mark.parametrize(("name", "share"), [("ons_census_cis", 0.05), ("febrl4", 1.0)])
def test_public_sets(name, share):
    file, truth = public_stack(public_set(name), share)
    pairs = clustered_pairs(cluster(find(file), 0.5))
    assert len(pairs & truth) >= max(0.95 * len(truth), 0.99 * len(pairs))


def test_a_vague_record_does_not_chain_two_people_and_answers_overrule(found):
    relatives = np.array([False, False, True])
    pairs, probability = np.array([[0, 2], [1, 2], [0, 1]]), np.array([0.99, 0.98, 0.9])
    three = replace(found, pairs=pairs, probability=probability, relatives=relatives, needs_review=relatives)
    assert cluster(three, 0.5)[:3].tolist() == [0, 1, 0]
    assert cluster(three, 0.5, {(0, 2): "reject"})[:3].tolist() == [0, 1, 1]
    assert cluster(three, 0.5, {(0, 2): "unsure", (1, 2): "unsure"})[:3].tolist() == [0, 1, 2]
    assert cluster(three, 0.5, {(0, 1): "accept"})[:3].tolist() == [0, 0, 0]


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        (MergeRules(), ["r2", "Liz", "Hull", "2020-01-01"]),
        (MergeRules("most_recent", dated_by="seen"), ["r3", "Elizabeth", "UNKNOWN", "2022-01-01"]),
        (MergeRules(rule="most_complete"), ["r2", "Elizabeth", "Hull", "2020-01-01"]),
        (MergeRules("most_recent", "most_frequent", dated_by="seen"), ["r3", "Liz", "Hull", "2022-01-01"]),
        (MergeRules(by_column={"name": "most_recent"}, dated_by="seen"), ["r2", "Elizabeth", "Hull", "2020-01-01"]),
    ],
)
def test_golden_records(rules, expected):
    rows = [
        ["r1", "Liz", "", "2021-01-01"],
        ["r2", "Liz", "Hull", "2020-01-01"],
        ["r3", "Elizabeth", "UNKNOWN", "2022-01-01"],
        ["r4", "Tom", "York", "2020-06-01"],
    ]
    small = find(Table.of("f", dict(zip(["id", "name", "town", "seen"], zip(*rows, strict=True), strict=True))))
    merged = merge(small, kept_rows(small, np.array([0, 0, 0, 3]), rules), rules)
    assert [[column[row] for column in merged.columns.values()] for row in range(len(merged))] == [expected, rows[3]]


def test_most_recent_needs_a_date(found):
    for dated_by, message in ((None, "name the column"), ("last_name", "holds no dates")):
        with pytest.raises(InputError, match=message):
            kept_rows(found, cluster(found, 0.5), MergeRules("most_recent", dated_by=dated_by))


def test_the_command(tmp_path, monkeypatch):
    file, truth = file_with_repeats()
    monkeypatch.chdir(tmp_path)
    write_table(tmp_path / "in.csv", file.columns)
    options = ["--merged", "m.csv", "--rule", "most_frequent", "--pairs", "p.csv", "--summary", "s.json"]
    assert execute(["duplicates", "in.csv", "-o", "c.csv", *options]) == 0
    header, *rows = csv.reader((tmp_path / "c.csv").read_text("utf-8-sig").splitlines())
    assert header == ["id", "cluster"]
    assert [row[0] for row in rows] == file["id"].cells().tolist()
    assert clustered_pairs(np.array([row[1] for row in rows])) == truth
    merged = list(csv.DictReader((tmp_path / "m.csv").read_text("utf-8-sig").splitlines()))
    assert {row["id"] for row in merged} == {row[1] for row in rows}
    assert all(row["born"] and row["postcode"] for row in merged)
    assert json.loads((tmp_path / "s.json").read_text())["duplicates"] == TWICE
    assert execute(["duplicates", "in.csv", "-o", "in.csv"]) == 2


@pytest.mark.parametrize("with_id", [True, False])
def test_linking_on_the_merged_file_keeps_the_source_ids(tmp_path, with_id):
    file, _ = file_with_repeats(with_id=with_id)
    with Linkage() as linkage:
        linkage.choose(NARROW_BAND.replace(sampler=QUICK.sampler))
        linkage.set_table("a", file)
        linkage.set_table("b", file.take(np.arange(600)))
        linkage.save_as(tmp_path / "job.linkreview")
        duplicates = Duplicates(linkage, "a", search(linkage, "a")(Progress()))
        say_within(duplicates, (0, 600), "reject", "ann")
        duplicates.keep(601, duplicates.propose()(Progress()))
        assert not linkage.is_merged("a")
        duplicates.adopt(duplicates.propose()(Progress()))
    with Linkage.open(tmp_path / "job.linkreview") as linkage:
        assert merged_note(linkage, "a") == f"{TWICE - 1} duplicates merged"
        assert Duplicates(linkage, "a", as_read_from(linkage.source("a").table, duplicates.found)).answers == {
            (0, 600): "reject"
        }
        linkage.run(Stage.SAMPLE)
        links, back = linkage.links(), source_ids(linkage, "a")
        assert back["cluster"][10] == back["id"][601] == ("p0601" if with_id else "602")
        linked = dict(zip(links.b.tolist(), linkage.records("a").ids[links.a], strict=True))
        assert [linked[row] for row in range(1, 600)] == back["cluster"].cells()[1:600].tolist()


def test_an_answer_lapses_when_its_record_changes(found):
    file = found.records.source
    changed = Table.of(
        "f",
        {
            name: ["X", *column.cells()[1:]] if name == "sex" else column.cells()
            for name, column in file.columns.items()
        },
    )
    with Linkage() as linkage:
        first = Duplicates(linkage, "a", found)
        say_within(first, (0, 600), "reject", "ann")
        say_within(first, (10, 601), "reject", "ann")
        assert Duplicates(linkage, "a", as_read_from(changed, found)).answers == {(10, 601): "reject"}


def test_a_household_that_is_counted_twice_keeps_one_return_and_all_its_people():
    rows = [
        ("1", "first", "Ann", ""),
        ("2", "first", "Bo", "cook"),
        ("3", "first", "Cy", "pupil"),
        ("4", "second", "Ann", "nurse"),
        ("5", "second", "Bo", ""),
        ("6", "second", "Di", "pupil"),
        ("7", "parents", "Ed", ""),
        ("8", "parents", "Flo", "clerk"),
        ("9", "hall", "Ed", "student"),
    ]
    file = Table.of("f", dict(zip(["id", "home", "name", "job"], zip(*rows, strict=True), strict=True)))
    small = find_duplicates(file, Settings(a=FileSettings(id=("id",), household=("home",))), "a", Progress())
    clusters, rules = np.array([0, 1, 2, 0, 1, 5, 6, 7, 6]), MergeRules(rule="most_complete")
    for preferred, home, ids in (([0], "first", "123"), ([4], "second", "345")):
        merged = merge(small, kept_rows(small, clusters, MergeRules(), np.array(preferred)), rules)
        assert "".join(merged["id"].cells()) == ids + "689"
        assert merged["home"].cells().tolist() == [home] * 4 + ["parents", "hall"]
    assert len({file["home"][row] for row in kept_rows(small, clusters, rules)[:2]}) == 1
