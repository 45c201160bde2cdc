import csv
import errno
import os
import sqlite3

import numpy as np
import openpyxl
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from linkreview.core.errors import InputError
from linkreview.engine.records.readers import read_table
from linkreview.results.writers import table_formats, workbook
from linkreview.results.writers.outputs import Outputs
from tests.tables import write_table

IDS = ["007", "<r>&</r>", "9007199254740993", "=1+1", "'=1", "-5", "@a", '<b>"Zoë",\nAnn</b>']
SHARES = [0.5, np.nan, 1, 0.25, 0.125, 0, 0, 0]
TABLE = {"id_a": np.array(IDS, object), "by": np.array(SHARES, np.float32), "a b": np.arange(8)}
READERS = {
    ".xlsx": lambda path: pd.read_excel(path, dtype={"id_a": str}, engine="openpyxl"),
    ".parquet": pd.read_parquet,
    ".dta": pd.read_stata,
    ".sav": pd.read_spss,
}


@pytest.mark.parametrize("extension", READERS)
def test_another_reader_finds_the_same_table(tmp_path, extension):
    write_table(tmp_path / f"t{extension}", TABLE)
    frame = READERS[extension](tmp_path / f"t{extension}")
    assert frame["id_a"].tolist() == IDS
    np.testing.assert_array_equal(frame.iloc[:, 1:].to_numpy(), np.column_stack([SHARES, range(8)]))


@pytest.mark.parametrize("extension", table_formats.WRITERS)
def test_ids_come_back_as_typed_and_an_empty_table_is_valid(tmp_path, extension):
    path = tmp_path / f"t{extension}"
    write_table(path, TABLE)
    assert read_table(path).table["id_a"].cells().tolist() == IDS
    write_table(path, {name: cells[:0] for name, cells in TABLE.items()})
    empty = READERS.get(extension, pd.read_csv)(path)
    assert (empty.shape, empty.columns[0]) == ((0, 3), "id_a")


@pytest.mark.parametrize(("extension", "stamp"), [(".dta", b"01 Jan 2000 00:00"), (".sav", b"01 Jan 0000:00:00")])
def test_the_bytes_do_not_depend_on_the_time(tmp_path, extension, stamp):
    write_table(tmp_path / f"t{extension}", TABLE)
    assert stamp in (tmp_path / f"t{extension}").read_bytes()


def test_no_cell_is_a_formula(tmp_path):
    write_table(tmp_path / "t.csv", TABLE)
    with (tmp_path / "t.csv").open(encoding="utf-8", newline="") as file:
        assert [row[0] for row in csv.reader(file)][4:8] == ["'=1+1", "''=1", "-5", "'@a"]
    write_table(tmp_path / "t.xlsx", TABLE)
    assert {cell.data_type for cell in openpyxl.load_workbook(tmp_path / "t.xlsx").active["A"]} == {"s"}


def test_a_workbook_of_many_batches_keeps_odd_texts_blanks_and_styles(tmp_path):
    texts = ["a\x01b", "_x0041_", "", " & ", "one\rtwo", "007"] * 400
    table = {f"c{place}": np.full(len(texts), np.inf) for place in range(200)} | {"<n>": np.arange(2400), "t": texts}
    write_table(tmp_path / "t.xlsx", table)
    header, *rows = (
        CalamineWorkbook.from_path(tmp_path / "t.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()
    )
    assert (header, [row[-3:] for row in rows]) == (list(table), [["", n, text] for n, text in enumerate(texts)])
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx").active
    assert (sheet["A1"].font.b, sheet["GT2"].font.b, sheet["GT2"].number_format) == (True, False, "@")


@pytest.mark.parametrize(
    ("name", "columns", "message"),
    [
        ("t.xlsx", {"n": np.zeros(workbook.EXCEL_ROWS + 1)}, "Excel holds 1,048,575"),
        ("t.xlsx", {"note": ["x" * 40_000]}, "'note' has a cell longer"),
        ("t.txt", TABLE, "must end in one of .csv"),
        ("x" * 300 + ".csv", TABLE, "cannot be written"),
        ("nowhere/t.csv", TABLE, "there is no folder"),
    ],
)
def test_refusals_leave_nothing(tmp_path, name, columns, message):
    with pytest.raises(InputError, match=message):
        write_table(tmp_path / name, columns)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("number", "message"), [(errno.ENOSPC, "disk is full"), (errno.EROFS, "read-only")])
def test_when_one_output_fails_none_appears(tmp_path, monkeypatch, number, message):
    def fail(handle):
        raise OSError(number, os.strerror(number))

    (tmp_path / "links.csv").write_text("earlier")
    with pytest.raises(InputError, match=message), Outputs() as outputs:
        outputs.table(tmp_path / "links.csv", TABLE)
        monkeypatch.setattr(os, "fsync", fail)
        outputs.text(tmp_path / "summary.json", "{}")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("links.csv", "earlier")]


def test_inputs_projects_and_other_outputs_are_not_replaced(tmp_path):
    (tmp_path / "a.csv").write_text("input")
    project = sqlite3.connect(tmp_path / "job.linkreview")
    project.execute("create table t (x)")
    project.close()
    for name, message in (("a.csv", "is an input"), ("job.linkreview", "is a project"), ("new", "two outputs")):
        with pytest.raises(InputError, match=message), Outputs([tmp_path / "a.csv"]) as outputs:
            outputs.text(tmp_path / "new", "")
            outputs.text(tmp_path / name, "")
    assert (tmp_path / "a.csv").read_text() == "input"
