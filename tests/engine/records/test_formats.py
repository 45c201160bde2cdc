from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from linkreview.core.errors import InputError
from linkreview.core.settings.files import FileSettings, Reading
from linkreview.engine.records import statistical
from linkreview.engine.records.fingerprints import fingerprints
from linkreview.engine.records.frames import source_from_frame, table_from_frame
from linkreview.engine.records.readers import read_table

TYPED = {
    "id": ["007", "07", "1E5"],
    "name": ["Müller", "NA", ""],
    "code": [101.0, np.nan, 2.5],
    "born": [date(1955, 4, 3), date(1961, 12, 25), None],
}
CELLS = TYPED | {"code": ["101", "", "2.5"], "born": ["1955-04-03", "1961-12-25", ""]}
SAVERS = {
    ".xlsx": lambda frame, path: frame.to_excel(path, index=False, startrow=2, startcol=1),
    ".parquet": lambda frame, path: frame.set_axis([5, 3, 9]).to_parquet(path),
    ".dta": pyreadstat.write_dta,
    ".sav": pyreadstat.write_sav,
    ".xpt": pyreadstat.write_xport,
}


def cells(table):
    return {name: column.cells().tolist() for name, column in table.columns.items()}


@pytest.mark.parametrize("extension", SAVERS)
def test_every_format_gives_the_same_text_and_fingerprints(tmp_path, extension, monkeypatch):
    monkeypatch.setattr(statistical, "_CELLS_AT_ONCE", 8)
    path = tmp_path / f"a{extension}"
    SAVERS[extension](pd.DataFrame(TYPED), path)
    table = read_table(path).table
    assert cells(table) == CELLS
    (tmp_path / "a.csv").write_text(
        "born;ID;name;code\n03.04.1955;007;Mu\u0308ller;101,0\n25.12.1961;07;NA;\n;1E5;;2,5\n", encoding="utf-8"
    )
    assert fingerprints(table).tolist() == fingerprints(read_table(tmp_path / "a.csv").table).tolist()


@pytest.mark.parametrize("extension", [*SAVERS, ".sas7bdat"])
def test_a_foreign_or_truncated_file_is_refused(tmp_path, extension):
    path = tmp_path / f"a{extension}"
    contents = [b"", b"this is something else" * 50]
    if extension in (".xlsx", ".parquet", ".dta", ".sav"):
        SAVERS[extension](pd.concat([pd.DataFrame(TYPED)] * (1 if extension == ".parquet" else 200)), path)
        contents.append(path.read_bytes()[: path.stat().st_size * 2 // 3])
    for content in contents:
        path.write_bytes(content)
        with pytest.raises(InputError, match=path.name):
            read_table(path)


def test_labels_and_declared_missing_codes(tmp_path):
    path = tmp_path / "a.sav"
    pyreadstat.write_sav(
        pd.DataFrame({"sex": [1.0, 2.0, 9.0], "age": [30.0, 998.0, 40.0], "town": ["Ayr", "UNK", "Ely"]}),
        path,
        column_labels={"sex": "Sex of person"},
        variable_value_labels={"sex": {1: "Male", 2: "Female", 9: "Refused"}},
        missing_ranges={"sex": [9], "age": [{"lo": 990, "hi": 999}], "town": ["UNK"]},
    )
    source = read_table(path)
    assert cells(source.table) == {"sex": ["1", "2", ""], "age": ["30", "", "40"], "town": ["Ayr", "", "Ely"]}
    assert source.understood.column_labels == {"sex": "Sex of person"}
    assert "a.sav: column 'age' declares 990 to 999 as missing, read as blank." in source.understood.notes()
    labelled = read_table(path, FileSettings(reading=Reading(labelled=("sex",))))
    assert cells(labelled.table)["sex"] == ["Male", "Female", ""]


def test_stata_lettered_missing_values_are_blank(tmp_path):
    frame = pd.DataFrame({"id": ["x", "y"], "age": [30, "a"]})
    pyreadstat.write_dta(frame, tmp_path / "a.dta", missing_user_values={"age": ["a"]})
    assert cells(read_table(tmp_path / "a.dta").table)["age"] == ["30", ""]


def test_a_portable_spss_file(tmp_path):
    pyreadstat.write_por(pd.DataFrame({"ID": ["007", "07"], "CODE": [101.0, np.nan]}), tmp_path / "a.por")
    assert cells(read_table(tmp_path / "a.por").table) == {"ID": ["007", "07"], "CODE": ["101", ""]}


def test_sheets_titles_and_totals(tmp_path):
    book = openpyxl.Workbook()
    for row in (["about"], ["Read me"]):
        book.active.append(row)
    people = book.create_sheet("People")
    for row in (["Census"], [], ["id", "name", "age"], [1, "Ann", 30], [], [2, "Bob", 40], ["Total", None, 70]):
        people.append(row)
    book.save(tmp_path / "a.xlsx")
    source = read_table(tmp_path / "a.xlsx")
    assert cells(source.table) == {"id": ["1", "2"], "name": ["Ann", "Bob"], "age": ["30", "40"]}
    assert (source.understood.sheets, source.understood.header_row) == (("Sheet", "People"), 3)
    assert "only 'People' was read" in source.understood.notes()[1]
    chosen = read_table(tmp_path / "a.xlsx", FileSettings(reading=Reading(sheet="Sheet")))
    assert cells(chosen.table) == {"about": ["Read me"]}
    with pytest.raises(InputError, match="Choose from: Sheet, People"):
        read_table(tmp_path / "a.xlsx", FileSettings(reading=Reading(sheet="people")))


def test_parquet_types(tmp_path):
    frame = pd.DataFrame(
        {
            "id": pd.array([9007199254740993, None], "Int64"),
            "share": np.array([0.1, 2], np.float32),
            "sex": pd.Categorical(["F", None]),
            "born": pd.to_datetime(["1955-04-03", None]),
        }
    )
    expected = {"id": ["9007199254740993", ""], "share": ["0.1", "2"], "sex": ["F", ""], "born": ["1955-04-03", ""]}
    frame.to_parquet(tmp_path / "a.parquet")
    assert cells(read_table(tmp_path / "a.parquet").table) == expected
    assert cells(table_from_frame(frame, "a")) == expected


def test_a_frame_with_a_named_index_and_chosen_columns():
    frame = pd.DataFrame(TYPED).set_index("id")
    assert cells(table_from_frame(frame, "a")) == CELLS
    source = source_from_frame(frame, "a", FileSettings(columns=("id", "born")))
    assert (list(source.table.columns), source.understood.all_columns) == (["id", "born"], tuple(CELLS))


def test_a_short_float_of_stata_reads_as_it_was_entered(tmp_path):
    numbers = pd.Series([5.1, 123456792, None], dtype="float32")
    pd.DataFrame({"id": ["a", "b", "c"], "size": numbers}).to_stata(tmp_path / "a.dta", write_index=False)
    assert read_table(tmp_path / "a.dta").table["size"].cells().tolist() == ["5.1", "123456792", ""]
