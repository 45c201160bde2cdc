from PySide6.QtCore import QPoint, Qt

from linkreview.core.settings.files import Condition, Derived, FixedColumn
from linkreview.project.state import Stage


def set_up(analyst, tab=None):
    analyst.click(analyst.page.cards["a"].set_up)
    dialog = analyst.dialog
    if tab:
        analyst.turn_to(dialog.tabs, getattr(dialog, tab))
    return dialog


def test_what_was_understood_is_shown_and_overridden(analyst, tmp_path):
    (tmp_path / "a.csv").write_bytes("Spis\nid;name\n1;Müller\n2;Søren\n3;last\n".encode("cp1252"))
    analyst.drop(tmp_path / "a.csv")
    dialog = set_up(analyst)
    assert dialog.reading.separator.currentText() == "Automatic: Semicolon"
    assert "Skipped line 1 (above the table).\nIts encoding seems to be windows-1252" in dialog.reading.notes.text()
    assert dialog.reading.accents.text() == "Müller,  Søren"
    analyst.pick(dialog.reading.encoding, "Central European (Windows-1250)")
    assert dialog.reading.accents.text() == "Müller,  Sřren"
    for _ in range(2):
        analyst.press(dialog.reading.footer, Qt.Key.Key_Up)
    analyst.click(dialog.ok)
    assert analyst.column(analyst.page.cards["a"].preview, 1) == ["Müller", "Sřren"]


def test_an_unsettled_date_order_leads_to_the_place_to_settle_it(analyst, tmp_path):
    names = ["Ann Lee", "Bob Fox", "Cy Day", "Di Poe", "Ed Roe"]
    for side in "ab":
        rows = [f"{name},0{number}/0{number + 1}/19{50 + number}" for number, name in enumerate(names, 1)]
        (tmp_path / f"{side}.csv").write_text("\n".join(["name,birth_date", *rows]))
    analyst.drop(tmp_path / "a.csv", tmp_path / "b.csv")
    for side in "ab":
        assert f"{side}.csv, column 'birth_date'" in analyst.page.notice.text
        analyst.click(analyst.page.notice.button)
        analyst.pick(analyst.dialog.reading.orders["birth_date"], "day, month, year")
        analyst.click(analyst.dialog.ok)
    assert analyst.linkage.is_current(Stage.COMPARE)


def test_a_fixed_width_layout_is_drawn_on_the_preview(analyst, tmp_path):
    (tmp_path / "a.dat").write_text("001Ann1955\n002Bob1961\n")
    analyst.drop(tmp_path / "a.dat")
    dialog = set_up(analyst, "fixed_layout")
    ruler = dialog.fixed_layout.ruler
    for place in (4, 5, 7, 5):
        analyst.click(ruler, QPoint(round(ruler.x_of(place)), 20))
    analyst.type_in_cell(dialog.fixed_layout.grid, 1, 0, "name")
    assert analyst.column(dialog.table, 2) == ["1955", "1961"]
    analyst.click(dialog.ok)
    assert analyst.linkage.chosen.a.reading.layout[1] == FixedColumn("name", 4, 3)


def test_a_repeated_id_is_refused_and_a_column_is_kept_out(loaded):
    dialog = set_up(loaded, "columns")
    loaded.pick(dialog.columns.id.boxes[0], "household")
    loaded.click(dialog.ok)
    assert dialog.is_open
    assert "is in rows" in dialog.notice.text
    loaded.pick(dialog.columns.id.boxes[1], "id")
    loaded.click_cell(dialog.columns.grid, dialog.columns.grid.texts(0).index("occupation"))
    loaded.press(dialog.columns.grid, Qt.Key.Key_Space)
    loaded.click(dialog.ok)
    records = loaded.linkage.records("a")
    assert records.id_columns == ("household", "id")
    assert "occupation" not in records.source.columns


def test_recodes_derived_columns_and_the_filter_show_in_the_preview(loaded, example):
    dialog = set_up(loaded, "recodes")
    loaded.pick(dialog.recodes.column, "sex")
    loaded.type_in_cell(dialog.recodes.grid, dialog.recodes.grid.texts(0).index("F"), 3, "2")
    loaded.turn_to(dialog.tabs, dialog.derived)
    loaded.click(dialog.derived.add)
    loaded.pick(dialog.derived.lines[-1].columns.boxes[0], "birth_date")
    loaded.turn_to(dialog.tabs, dialog.filter)
    loaded.click(dialog.filter.add)
    loaded.pick(dialog.filter.lines[0].column.boxes[0], "sex")
    loaded.type(dialog.filter.lines[0].values, "F")
    women = int((example.a["sex"].cells() == "F").sum())
    assert dialog.caption.text().startswith(f"{women} of 600 records")
    assert set(loaded.column(dialog.table, list(example.a.columns).index("sex"))) == {"2"}
    loaded.click(dialog.ok)
    chosen = loaded.linkage.chosen.a
    assert chosen.derived[-1] == Derived("birth_date_year", "year", ("birth_date",))
    assert chosen.filter == (Condition("sex", "is", ("F",)),)
    assert len(loaded.linkage.records("a")) == women


def test_looking_changes_nothing(loaded):
    before = loaded.linkage.chosen
    loaded.click(set_up(loaded).ok)
    loaded.click_cell(loaded.page.fields.table, 0)
    loaded.click(loaded.page.fields.edit)
    loaded.click(loaded.dialog.ok)
    assert loaded.dialog is None
    assert loaded.linkage.chosen == before
