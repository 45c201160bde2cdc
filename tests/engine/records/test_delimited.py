import csv
import gzip
import hashlib
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkreview.core.errors import Cancelled, InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.files import FileSettings, FixedColumn, Reading
from linkreview.engine.records import limits
from linkreview.engine.records import text as text_files
from linkreview.engine.records.readers import read_table

CLEAN = "id,name,born\n007,Müller,1955\n07,Zoë O'Neil,1961\n7,García,\n1E5,Null,1972\n9007199254740993,NA,1980\n"
CELLS = {
    "id": ["007", "07", "7", "1E5", "9007199254740993"],
    "name": ["Müller", "Zoë O'Neil", "García", "Null", "NA"],
    "born": ["1955", "1961", "", "1972", "1980"],
}


def cells(source):
    return {name: column.cells().tolist() for name, column in source.table.columns.items()}


@pytest.fixture
def read(tmp_path):
    def read(content, name="a.csv", **reading):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name, FileSettings(reading=Reading(**reading)))

    return read


RESAVINGS = {
    "clean": CLEAN,
    "semicolons, Windows-1252": CLEAN.replace(",", ";").encode("cp1252"),
    "UTF-16, tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "UTF-16 with no byte-order mark": CLEAN.encode("utf-16-le"),
    "unit separators, Windows-1252": CLEAN.replace(",", "\x1f").encode("cp1252"),
    "Windows-1252, with the end mark of DOS": CLEAN.encode("cp1252") + b"\x1a",
    "BOM, CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR, no last line end": CLEAN.replace("\n", "\r")[:-1],
    "gzip": gzip.compress(CLEAN.encode()),
    "declared separator": "sep=|\n" + CLEAN.replace(",", "|"),
    "padded": CLEAN.replace(",", " , "),
    "quoted after spaces": "".join('"' + line.replace(",", '", "') + '"\n' for line in CLEAN.splitlines()),
    "trailing commas": CLEAN.replace("\n", ",,\n"),
    "trailing commas on records": CLEAN.replace("\n", ",\n").replace("born,", "born"),
    "trailing comma on the header": CLEAN.replace("born", "born,"),
    "title": "Census 2021, North\n\n" + CLEAN,
    "title saved by Excel": "Census,,\nRegion,North,\n,,\n" + CLEAN + ",,\nTotal,5,\n",
    "title with a comma": "Census, North\n" + CLEAN,
    "comments": "# made, by, hand\n# in 2021\n" + CLEAN + "EOF\n",
    "empty rows": CLEAN.replace("7,G", "\n,,\n  \n7,G") + "\n\n",
    "footer": CLEAN + "Total: 5\n",
    "notes": CLEAN + ",,\nProvisional,,\n",
    "header again": CLEAN.replace("7,G", "id,name,born\n7,G"),
    "units": CLEAN.replace("born\n", "born\n,,(year)\n"),
    "guarded zeros": CLEAN.replace("\n007", '\n="007"'),
}


@pytest.mark.parametrize("name", RESAVINGS)
def test_any_ordinary_saving_gives_the_same_table(read, name):
    assert cells(read(RESAVINGS[name])) == CELLS


def test_skipped_rows_are_reported(read):
    source = read("Census\n\n" + CLEAN.replace("7,G", "\n7,G") + "Total: 5\n")
    assert source.understood.header_row == 3
    assert source.understood.notes() == [
        "a.csv: skipped lines 1 to 2 (above the table), line 10 (below the table), 1 row (empty)."
    ]
    assert read(CLEAN + "\n").understood.notes() == []


@pytest.mark.parametrize("last", ["8,,", "\n8,,", "Sum,Bo,", "8,Total,", "Total,Ann,1990"])
def test_a_sparse_or_odd_last_record_is_no_footer(read, last):
    assert [column[5] for column in read(CLEAN + last).table.columns.values()] == last.strip().split(",")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Zoë O", "Zoë, O", "line 3 has 4 cells where the table has 3"),
        ("Müller", "Müller, Jo", "line 2 has 4 cells"),
        ("NA,1980", "NA,Jo,1980", "line 6 has 4 cells"),
        ("NA,1980\n", "N", "line 6 has 2 cells"),
        ("Null,", "", "line 5 has 2 cells"),
        (",1961", ',"1961', "line 3 opens a quotation mark"),
        (",1980", ',"1980', "line 6 opens a quotation mark"),
        ("Müller,1955\n07,", '"Müller,1955\n07,"', "line 2 opens a quotation mark"),
    ],
)
def test_a_broken_row_is_named(read, old, new, message):
    with pytest.raises(InputError, match=f"a.csv, {message}"):
        read(CLEAN.replace(old, new))


def test_a_comma_in_a_row_that_ends_blank_does_not_shift_it(read):
    with pytest.raises(InputError, match="line 4 has 4 cells"):
        read("id,name,born\n1,Ann,\n2,Bob,1960\n3,Cy,Jr,\n")


def test_a_broken_row_far_down_is_named(read):
    lines = ["id,name", *(f"{number},Ann" for number in range(3000))]
    lines[2500] += ",Smith"
    with pytest.raises(InputError, match="line 2,501 has 3 cells"):
        read("\n".join(lines))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.tuples(*[st.text('ab ,;"\n', max_size=6).map(str.strip)] * 2), min_size=1, max_size=6))
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    rows = [(f"r{number}", *row, "x") for number, row in enumerate(rows)]
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("id", "one", "two", "end"), *rows])
    assert list(zip(*cells(read_table(path)).values(), strict=True)) == rows


def test_any_column_name_works(read):
    assert list(cells(read("by,select,id_a,a b,,by\n1,2,3,4,5,6\n"))) == [
        "by",
        "select",
        "id_a",
        "a b",
        "column_5",
        "by_2",
    ]


def test_a_header_may_hold_years(read):
    assert list(cells(read("id,2019,2020\na,1,2\nb,3,4\n"))) == ["id", "2019", "2020"]


def test_a_file_with_no_header_loses_no_record(read):
    source = read("1,Ann,1955\n2,Bob,1961\n")
    assert cells(source)["column_2"] == ["Ann", "Bob"]
    assert "no header" in source.understood.notes()[0]


def test_overrides(read):
    text = "a:b\nimię:wiek\nŁukasz:1\nŻaneta:2\nkoniec:2\n".encode("cp1250")
    source = read(text, encoding="cp1250", separator=":", header_row=2, footer_rows=1)
    assert cells(source) == {"imię": ["Łukasz", "Żaneta"], "wiek": ["1", "2"]}
    assert len(read(CLEAN + "Total,5,\n", footer_rows=0).table) == 6
    with pytest.raises(InputError, match="line 2 is not utf-8"):
        read(text, encoding="utf-8")
    with pytest.raises(InputError, match="'base64' is not an encoding"):
        read(text, encoding="base64")


@pytest.mark.parametrize("name", ["Müller", "José", "François", "Søren", "Peña", "Weiß", "Åsa", "O’Neil", "Zoë"])
def test_one_accent_in_a_windows_file(read, name):
    assert read(f"id;name\n1;Ann\n2;{name}\n".encode("cp1252")).table["name"][1] == name


@pytest.mark.parametrize(
    ("encoding", "name"), [("cp1251", "Смирнова"), ("cp1250", "Wiśniewski"), ("cp1252", "José"), ("utf-16", "上田")]
)
def test_a_few_accented_names_among_many_english_ones(read, encoding, name):
    names = (["Smith", "Taylor", "Brown", "Wilson"] * 500 + [name]) * 4
    text = "id,name\n" + "\n".join(f"{number},{own}" for number, own in enumerate(names))
    assert cells(read(text.encode(encoding)))["name"] == names


def test_excel_day_numbers_are_dates_only_where_that_is_certain(read):
    source = read("dob,birth_postcode,date\n20182,20182,20182\n36477,36477,21000\n")
    assert [column[0] for column in source.table.columns.values()] == ["1955-04-03", "20182", "20182"]
    assert ["read as dates" in note for note in source.understood.notes()] == [True, False]


def test_shortened_numbers_are_reported(read):
    assert (
        "'phone' holds numbers that a spreadsheet has shortened" in read("id,phone\n1,4.47E+11\n").understood.notes()[0]
    )


def test_fixed_width_is_guessed_from_gaps(read):
    rows = [list(CELLS), *zip(*CELLS.values(), strict=True)]
    source = read("Census\n" + "".join(f"{a:<17}{b:<12}{c:>4}\n" for a, b, c in rows), "a.txt")
    assert (cells(source), source.understood.format) == (CELLS, "fixed_width")
    assert source.understood.layout[1] == FixedColumn("name", 18, 12)


def test_fixed_width_padded_by_bytes(read):
    rows = [list(CELLS), *zip(*CELLS.values(), strict=True)]
    assert cells(read(b"".join(b"".join(c.encode().ljust(17) for c in row) + b"\n" for row in rows), "a.txt")) == CELLS


def test_fixed_width_with_a_layout(read):
    layout = (FixedColumn("id", 1, 3), FixedColumn("name", 4, 6), FixedColumn("born", 10, 4))
    source = read("001Müller1955\n002Li    1961\n003Wu\n", "a.dat", layout=layout)
    assert cells(source) == {"id": ["001", "002", "003"], "name": ["Müller", "Li", "Wu"], "born": ["1955", "1961", ""]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n\n", "holds no records"),
        ("id,name\n", "holds no records"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "not copied to its end"),
        (bytes(range(256)) * 20, "not a table"),
        (",".join(f"c{n}" for n in range(limits.COLUMNS + 1)) + "\n1\n", "2,001 columns"),
        ("id,name\n1," + "x" * (limits.CELL_LENGTH + 1) + "\n", "row 1, column 'name': a cell is longer"),
        ("id,name\n" + "1,a\n" * 400 + "1," + "x" * (limits.CELL_LENGTH + 1) + "\n1,a\n", "row 401, column 'name'"),
    ],
    ids=lambda value: str(value[:12]),
)
def test_refusals(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_too_many_rows_and_too_much_unpacked(read, monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 4)
    with pytest.raises(InputError, match="more rows than the limit of 4"):
        read(CLEAN)
    monkeypatch.setattr(limits, "TEXT_BYTES", 2**20)
    with pytest.raises(InputError, match="holds more than 1 MB"):
        read(gzip.compress(b"a,b\n" * 2**20))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_file_of_many_chunks_with_a_late_accent(read, monkeypatch, encoding):
    monkeypatch.setattr(text_files, "_CHUNK", 64)
    names = ["Ann"] * 99 + ["Müller"] * 400
    source = read(
        "".join(f"{number},{name}\r\n" for number, name in [("id", "name"), *enumerate(names)]).encode(encoding)
    )
    assert cells(source)["name"] == names
    assert len(source.understood.notes()) == (encoding == "cp1252")


def test_a_long_cell_is_kept(read):
    assert len(read("id,note\n1," + "x" * 100_000 + "\n").table["note"][0]) == 100_000


def test_a_vanished_file_a_folder_and_cancelling(tmp_path):
    with pytest.raises(InputError, match="was not found"):
        read_table(tmp_path / "gone.xlsx")
    with pytest.raises(InputError, match="cannot be read"):
        read_table(tmp_path)
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        read_table(tmp_path / "a.csv", progress=progress)


def test_csv_needs_no_pandas(tmp_path):
    (tmp_path / "a.csv").write_text(CLEAN.replace("García", '"Gar\ncía"'), encoding="utf-8")
    script = (
        "import sys, pathlib; from linkreview.engine.records.readers import read_table;"
        "from tests.tables import write_table;"
        "write_table(pathlib.Path('b.csv'), read_table(pathlib.Path('a.csv')).table.columns);"
        "sys.exit('pandas' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=False).returncode == 0


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("name,age\nAnn,3\nSum Wong,44\nCount Basie,70\n", ["Ann", "Sum Wong", "Count Basie"]),
        ("name,age\nAnn,3\nCount: 1\n", ["Ann"]),
        ("name,age\nAnn,3\n合计,1\n", ["Ann"]),
        ("name,age\nAnn,3\n\nTotal: 1\nSource: the register, 2021, table 3\n", ["Ann"]),
        ("Ann,F,Leeds\nBob,M,Leeds\nCara,F,Hull\n", ["Ann", "Bob", "Cara"]),
    ],
)
def test_people_are_told_from_totals_notes_and_headers(tmp_path, text, names):
    (tmp_path / "a.csv").write_text(text, "utf-8")
    assert next(iter(read_table(tmp_path / "a.csv").table.columns.values())).cells().tolist() == names


LONG = "id,name,note\n" + "".join(f"{number},Ann {number % 7},n{number % 3}\n" for number in range(700))
FAULTS_FAR_DOWN = {
    "cells over many lines": LONG.replace(",n1\n", ',"one\n\n""two"", é"\n'),
    "a cell longer than a block": LONG.replace("\n500,Ann", '\n500,"' + "word\n" * 300 + '"Ann'),
    "stray quotation marks": LONG.replace("Ann 3", "5'10\""),
    "title, totals and CRLF": ("Census\n\n" + LONG + "\n" * 150 + "Total: 700\n").replace("\n", "\r\n"),
    "stray separators": LONG.replace("\n500,", ",,,\n500,"),
    "a pushed blank": LONG.replace("\n300,", ",\n300,") + "700,Bo,\n",
    "a short row": LONG.replace("\n450,", "\n"),
    "an open quotation mark": LONG.replace("\n450,", '\n450,"'),
    "swallowed records": LONG.replace("\n450,", '\n450,"').replace("\n480,", '\n480,"'),
    "fixed width": "".join(f"{number:<6}Ann   {'x' * (1 + number // 300)}\n" for number in range(700)),
}


@pytest.mark.parametrize("name", FAULTS_FAR_DOWN)
def test_the_size_of_blocks_changes_nothing(read, monkeypatch, name):
    def outcome():
        try:
            source = read(FAULTS_FAR_DOWN[name], "a.txt")
        except InputError as error:
            return str(error)
        return cells(source), source.understood

    whole = outcome()
    for size in (397, 1000):
        monkeypatch.setattr(text_files, "_CHUNK", size)
        assert outcome() == whole


def test_a_stray_zero_byte_does_not_decide_the_encoding(read, monkeypatch):
    monkeypatch.setattr(text_files, "_CHUNK", 1000)
    source = read(LONG.replace("Ann 2", "A\0nn", 1) + "700,Zoë,n1\n")
    assert (source.table["name"][700], source.understood.encoding) == ("Zoë", "utf-8")


def test_the_checksum_is_that_of_the_file_as_it_is_stored(read):
    for content in (CLEAN.encode("utf-16"), gzip.compress(CLEAN.encode())):
        assert read(content).understood.checksum == hashlib.sha256(content).hexdigest()
