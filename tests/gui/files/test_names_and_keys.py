import csv

import pytest

from linkreview.core.settings.fields_and_passes import Field
from linkreview.engine.compare.blocking import key_names
from linkreview.engine.compare.comparators import COMPARATORS
from linkreview.gui.files.key_labels import key_label, pass_label
from linkreview.project.state import Stage
from tests.engine.suggest.made_up import people


@pytest.fixture
def wholes(analyst, tmp_path):
    rows = [[f"{p['given']} {p['family']}", p["born"], p["street"], p["postcode"], p["district"]] for p in people(300)]
    rows[0][0] = "Frau Ute Roth Berger"
    for name, last in (("a.csv", "note"), ("b.csv", "old_street")):
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(
                [["name", "dob", "street", "zip", "district", last], *([*own, ""] for own in rows)]
            )
    analyst.drop(tmp_path / "a.csv", tmp_path / "b.csv")
    return analyst


def first_row(analyst, table):
    return [analyst.column(table, place)[0] for place in range(table.model().columnCount())]


def test_a_split_is_shown_and_corrected_for_one_name_and_for_the_file(wholes):
    tab = wholes.page.names
    wholes.turn_to(wholes.page.tabs, tab)
    wholes.pick(tab.file, "File B")
    assert first_row(wholes, tab.table) == ["Frau Ute Roth Berger", "Ute", "Berger"]
    wholes.type(tab.search, "roth b")
    wholes.click_cell(tab.table, 0)
    wholes.click(tab.correct)
    wholes.type(wholes.dialog.family, "")
    wholes.click(wholes.dialog.ok)
    assert "family name" in wholes.dialog.notice.text
    wholes.type(wholes.dialog.family, "Roth Berger")
    wholes.click(wholes.dialog.ok)
    assert first_row(wholes, tab.table) == ["Frau Ute Roth Berger", "Ute", "Roth Berger"]

    wholes.type(tab.search, "")
    wholes.pick(tab.order, "Family name first")
    typed, given, family = (wholes.column(tab.table, place)[5] for place in range(3))
    assert typed == f"{family} {given}"
    assert wholes.linkage.is_current(Stage.COMPARE)
    assert [field.kind for field in wholes.linkage.settings.fields].count("family_name") == 1


def test_files_with_no_whole_names_have_no_names_tab(loaded):
    assert not loaded.page.tabs.isTabVisible(loaded.page.tabs.indexOf(loaded.page.names))


def test_an_alternative_is_added_to_a_field(wholes):
    fields = wholes.page.fields
    row = wholes.column(fields.table, 0).index("street")
    wholes.click_cell(fields.table, row)
    wholes.click(fields.edit)
    wholes.pick(wholes.dialog.others["b"].boxes[0], "old_street")
    wholes.click(wholes.dialog.ok)
    assert wholes.column(fields.table, 2)[row] == "street or old_street"
    assert "old_street" not in wholes.column(fields.table, 2)


def test_any_shared_column_can_be_a_key(wholes):
    blocking = wholes.page.blocking
    assert "district" not in [field.name for field in wholes.linkage.settings.fields]
    wholes.turn_to(wholes.page.tabs, blocking)
    wholes.click(blocking.add)
    wholes.pick(wholes.dialog.keys.boxes[0], "district")
    wholes.pick(wholes.dialog.keys.boxes[1], "the year of dob")
    wholes.click(wholes.dialog.ok)
    assert wholes.column(blocking.table, 0) == ["district and the year of dob"]
    assert 300 < blocking.workload.pairs < 1000


def test_every_key_has_plain_words():
    fields = [Field("x", ("x",), ("x",), kind, swaps_with="y", list_separator=";") for kind in COMPARATORS]
    assert not [key for field in fields for key in key_names(field) if ":" in key_label(key, [field])]
    assert pass_label(["a", "b", "x:sound"], fields) == "a, b and the sound of x"
