"""Files that once went wrong, each with its right reading."""

import random
import uuid
from datetime import date, datetime, time
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pyreadstat
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings import Settings
from linkreview.core.settings.files import FileSettings, Reading
from linkreview.engine.records.id_pairs import read_pairs
from linkreview.engine.records.prepare import prepare
from linkreview.engine.records.readers import read_table
from linkreview.project.linkage import Linkage
from linkreview.project.state import Stage
from linkreview.results.writers.table_formats import writer_for

HEADER = ["ref", "first name", "surname", "sex", "born", "address"]
PEOPLE = [
    [f"P{number:03}", given, family, "FM"[number % 2], f"19{number + 40}-03-{number + 10}", f"{number + 1} Mill Road"]
    for number, (given, family) in enumerate(
        zip(
            ["Ann", "Bob", "Cara", "Dev", "Eve", "Finn", "Gail", "Hugh", "Iris", "Jon"],
            ["Lee", "Ray", "Cox", "Rao", "Fox", "Orr", "Day", "Kay", "Low", "May"],
            strict=True,
        )
    )
]


def saved(path, rows):
    if path.suffix == ".csv":
        path.write_text("".join(",".join(row) + "\n" for row in rows), "utf-8")
    else:
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append([cell or None for cell in row])
        book.save(path)
    return path


def rows_of(source):
    return [list(row) for row in zip(*(column.cells() for column in source.table.columns.values()), strict=True)]


@pytest.fixture(params=["a.csv", "a.xlsx"])
def path(request, tmp_path):
    return tmp_path / request.param


@pytest.mark.parametrize("other", [[], [""] * 6, HEADER, ["Subtotal", "5"]])
def test_row_numbers_count_the_rows_that_are_skipped(path, other):
    rows = [*PEOPLE[:5], other, *PEOPLE[5:]]
    records = prepare(read_table(saved(path, [["Census"], HEADER, *rows])).table, FileSettings(id=()))
    assert [rows[int(number) - 1][1] for number in records.ids] == records.table["first name"].cells().tolist()
    pairs = read_pairs(saved(path.with_name("p.csv"), [["id_a", "id_b"], [], ["7", "1"]]), records, records)
    assert (pairs.rows.tolist(), pairs.numbers.tolist()) == ([[5, 0]], [2])


def test_row_numbers_last_through_saving_and_dropping_a_column(tmp_path):
    path = saved(tmp_path / "a.csv", [HEADER, *PEOPLE[:5], [], *PEOPLE[5:]])
    with Linkage() as linkage:
        for side in "ab":
            linkage.set_file(side, path)
        linkage.run(Stage.READ)
        linkage.save_as(tmp_path / "p.linkreview")
    with Linkage.open(tmp_path / "p.linkreview") as linkage:
        linkage.choose(Settings(a=FileSettings(id=(), columns=tuple(HEADER[1:]))))
        linkage.run(Stage.PREPARE)
        assert linkage.records("a").ids.tolist() == ["1", "2", "3", "4", "5", "7", "8", "9", "10", "11"]


def test_labels_and_totals_are_skipped_and_reported(path):
    labels = ["Reference", "Given name(s)", "Family name", "Sex at birth", "Date of birth", "Usual residence in 2021"]
    totals = [["Subtotal", "298"], ["", "North total", "", "4", "", ""]]
    source = read_table(saved(path, [HEADER, labels, *PEOPLE[:5], *totals, *PEOPLE[5:], ["Total", "600", "persons"]]))
    assert rows_of(source) == PEOPLE
    skipped = "line 15 (below the table), 1 row (labels or units under the header), 2 rows (totals)"
    assert source.understood.notes() == [f"{path.name}: skipped {skipped}."]


@pytest.mark.parametrize(
    "first", [["X", "Zed", "Noname", "F", "unknown", "no fixed abode"], ["P999", "", "", "", "", ""]]
)
def test_an_odd_first_record_is_no_row_of_labels(path, first):
    assert rows_of(read_table(saved(path, [HEADER, first, *PEOPLE]))) == [first, *PEOPLE]


@pytest.mark.parametrize(
    ("upper", "lower", "names"),
    [
        ("ID,Name,,Sex,Born,Address", ",First,Last,,,", "ID,Name First,Name Last,Sex,Born,Address"),
        (
            "ID,Name,,Birth,,Address",
            ",First name,Surname,Sex,Date,",
            "ID,First name,Surname,Birth Sex,Birth Date,Address",
        ),
        (
            "ID,Person,,,,",
            ",First,Last,Sex,Born,Home",
            "ID,Person First,Person Last,Person Sex,Person Born,Person Home",
        ),
        (",Person,,,Other,", "ID,First,Last,Sex,Born,Home", "ID,First,Last,Sex,Born,Home"),
    ],
)
def test_a_header_of_two_rows_with_merged_cells(path, upper, lower, names):
    source = read_table(saved(path, [upper.split(","), lower.split(","), *PEOPLE]))
    assert (list(source.table.columns), rows_of(source)) == (names.split(","), PEOPLE)


@pytest.mark.parametrize("header", [[], [["id_a", "id_b"]]])
def test_ids_that_look_like_headings_are_records(path, header):
    pairs = [["id1", "id2"], ["id30", "id41"], ["id52", "id63"]]
    assert rows_of(read_table(saved(path, header + pairs))) == pairs


def test_invisible_padding_is_trimmed_in_every_format(path):
    assert rows_of(read_table(saved(path, [HEADER, *([f"{cell}\u200b" for cell in row] for row in PEOPLE)]))) == PEOPLE


def test_a_cell_merged_over_a_household_holds_for_each_member(tmp_path):
    book = openpyxl.load_workbook(saved(tmp_path / "a.xlsx", [["", *row] for row in [HEADER, *PEOPLE]]))
    book.active.merge_cells("G2:G4")
    book.save(tmp_path / "a.xlsx")
    addresses = read_table(tmp_path / "a.xlsx").table["address"].cells().tolist()
    assert addresses[:4] == ["1 Mill Road"] * 3 + ["4 Mill Road"]


@pytest.mark.parametrize(
    "first",
    [
        PEOPLE[0],
        ["P000", "Ann", "Lee", "F", "unknown", "1 Mill Road"],
        ["P000", "Ann", "No name", "F", "1950-01-01", "Suriname"],
        ["P000", "Ann", "Lee", "", "3 April 1955", "Flat 2 Mill Road"],
    ],
)
def test_no_record_is_taken_for_a_header(path, first):
    for columns in (slice(None), slice(1, None)):
        rows = [row[columns] for row in (first, *PEOPLE[1:])]
        source = read_table(saved(path, rows))
        assert (rows_of(source), source.understood.header_row) == (rows, 0)


@pytest.mark.parametrize("separator", ";\t|")
def test_commas_within_cells_do_not_outvote_the_separator(tmp_path, separator):
    rows = [[str(number), f"{row[2]}, {row[1]}", f"Hauptstraße, {number}, Köln"] for number, row in enumerate(PEOPLE)]
    lines = [["Nr", "Name, Vorname", "Straße, Nr, Ort"], *rows]
    (tmp_path / "a.csv").write_text("\n".join(map(separator.join, lines)), "utf-8")
    assert rows_of(read_table(tmp_path / "a.csv")) == rows


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("windows-1254", "Yılmaz Şahin Çelik Öztürk Aydın Doğan Ayşe Mehmet Kaya Demir"),
        ("windows-1250", "Łukasz Wiśniewski Wójcik Dąbrowski Małgorzata Nowak Kowalski Piotr Paweł"),
        ("windows-1257", "Bērziņš Kalniņš Jānis Līga Krūmiņa Andris Anna Māris Ilze"),
        ("windows-1252", "José García Núñez Peña María Muñoz Juan Carlos Ruiz Moreno Carmen Alonso Pilar Vega"),
        ("windows-1252", "Smith Jones Brown Taylor Wilson Zoë Müller O’Neil Renée"),
        ("windows-1251", "Иванов Петров Сергей Анна Ольга Смирнова"),
    ],
)
def test_names_in_a_windows_code_page_are_read_and_the_encoding_is_named(tmp_path, encoding, names):
    chosen = random.Random(1).choices(names.split(), k=300)
    lines = [f"{number},{name},1955-04-03,{number} High Street\n" for number, name in enumerate(chosen)]
    (tmp_path / "a.csv").write_text("id,last_name,birth_date,address\n" + "".join(lines), encoding)
    source = read_table(tmp_path / "a.csv")
    assert source.table["last_name"].cells().tolist() == chosen
    assert f"its encoding seems to be {source.understood.encoding}" in source.understood.notes()[0]


def test_the_sheet_of_people_is_read_and_not_a_larger_one(tmp_path):
    book = openpyxl.load_workbook(saved(tmp_path / "a.xlsx", [HEADER, *PEOPLE]))
    postcodes = book.create_sheet("Postcodes", 0)
    for row in [["postcode", "name", "region"], *([f"AB{n} 1CD", f"Ward {n}", "North"] for n in range(100))]:
        postcodes.append(row)
    book.save(tmp_path / "a.xlsx")
    assert rows_of(read_table(tmp_path / "a.xlsx")) == PEOPLE
    assert len(read_table(tmp_path / "a.xlsx", FileSettings(reading=Reading(sheet="Postcodes"))).table) == 100


def test_a_far_cell_that_has_only_a_style_is_no_stray(tmp_path):
    book = openpyxl.load_workbook(saved(tmp_path / "a.xlsx", [HEADER, *PEOPLE]))
    book.active["Z1048576"].number_format = "0.00"
    book.save(tmp_path / "a.xlsx")
    assert rows_of(read_table(tmp_path / "a.xlsx")) == PEOPLE


@pytest.mark.parametrize("epoch", [CALENDAR_WINDOWS_1900, CALENDAR_MAC_1904])
def test_excel_dates_before_the_first_day_of_the_workbook(tmp_path, epoch):
    born = [date(1846, 5, 17), date(1899, 12, 25), date(1902, 1, 1), date(1904, 1, 1), date(1955, 4, 3)]
    book = openpyxl.Workbook()
    book.epoch = epoch
    for row in [["id", "born", "seen at"], *([number, day, time(9, 30)] for number, day in enumerate(born))]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert [row[1:] for row in rows_of(read_table(tmp_path / "a.xlsx"))] == [[str(day), "09:30:00"] for day in born]


@pytest.mark.parametrize("serial", [1e8, 1e10, 1e300, -1e7, -1e300])
@pytest.mark.parametrize("style", ["yyyy-mm-dd", "[h]:mm:ss"])
def test_an_absurd_excel_date_gets_a_message(tmp_path, serial, style):
    book = openpyxl.Workbook()
    for row in (["id", "born"], [1, date(1955, 4, 3)], [2, serial]):
        book.active.append(row)
    book.active["B3"].number_format = style
    book.save(tmp_path / "a.xlsx")
    try:
        source = read_table(tmp_path / "a.xlsx")
    except InputError as error:
        assert "impossible date" in str(error)
    else:
        assert source.table["born"].cells().tolist() == ["1955-04-03", ""]
        assert "'born' has dates that are out of range" in source.understood.notes()[0]


_STATA_DAYS = (date(1955, 4, 3) - date(1960, 1, 1)).days
_SPSS_SECONDS = (datetime(1955, 4, 1) - datetime(1582, 10, 14)).total_seconds()


@pytest.mark.parametrize(
    ("kind", "style", "number", "text"),
    [
        ("dta", "%tdDD/NN/CCYY", _STATA_DAYS, "1955-04-03"),
        ("dta", "%-td", _STATA_DAYS, "1955-04-03"),
        ("dta", "%dD_m_Y", _STATA_DAYS, "1955-04-03"),
        ("dta", "%tc", _STATA_DAYS * 86_400_000, "1955-04-03"),
        ("dta", "%tcDDmonCCYY_HH:MM", _STATA_DAYS * 86_400_000 + 60_000, "1955-04-03 00:01:00"),
        ("dta", "%tm", -57, "1955-04"),
        ("dta", "%ty", 1955, "1955"),
        ("sav", "MOYR8", _SPSS_SECONDS, "1955-04"),
        ("sav", "ADATE8", _SPSS_SECONDS, "1955-04-01"),
        ("sav", "DATETIME17", _SPSS_SECONDS, "1955-04-01"),
        ("xport", "DDMMYYS10", _STATA_DAYS, "1955-04-03"),
    ],
)
def test_dates_in_any_display_format_of_a_statistical_package(tmp_path, kind, style, number, text):
    path, frame = (
        tmp_path / f"a.{kind.replace('xport', 'xpt')}",
        pd.DataFrame({"id": ["a", "b"], "born": [number, None]}),
    )
    getattr(pyreadstat, f"write_{kind}")(frame, path, variable_format={"born": style})
    assert read_table(path).table["born"].cells().tolist() == [text, ""]


def test_unusual_parquet_columns(tmp_path):
    key, long_id = uuid.UUID(int=7), 123456789012345678901234567890
    columns = [
        ("key", pa.array([key.bytes, None], pa.uuid()), [str(key), ""]),
        ("about", pa.array(['{"a": 1}', None], pa.json_()), ['{"a": 1}', ""]),
        ("name", pa.array(["Ann", None]), ["Ann", ""]),
        ("name", pa.array(["Lee", "Lee"]), ["Lee", "Lee"]),
        ("name.first", pa.array([{"x": 1, "y": 2}, None]), ["{'x': 1, 'y': 2}", ""]),
        ("id", pa.array([Decimal(long_id), Decimal(long_id + 10)]), [str(long_id), str(long_id + 10)]),
        ("small", pa.array([0.5, None], pa.float16()), ["0.5", ""]),
        ("seen", pa.array([1, None], pa.timestamp("ns")), ["1970-01-01", ""]),
    ]
    names, arrays, texts = zip(*columns, strict=True)
    pyarrow.parquet.write_table(pa.table(list(arrays), list(names)), tmp_path / "a.parquet", row_group_size=1)
    table = read_table(tmp_path / "a.parquet").table
    assert list(table.columns)[2:4] == ["name", "name_2"]
    assert tuple(column.cells().tolist() for column in table.columns.values()) == texts

    pd.DataFrame({"id": [1, 2], "born": pd.PeriodIndex(["1955-04", None], freq="M")}).to_parquet(tmp_path / "b.parquet")
    assert read_table(tmp_path / "b.parquet").table["born"].cells().tolist() == ["1955-04", ""]


def test_stata_files_are_written_in_the_format_that_every_edition_opens(tmp_path):
    path, names = tmp_path / "a.dta", ["Zoë", "x" * 3000]
    writer_for(path)(path, path.name, {"name": names}, Progress())
    assert b"<release>118</release>" in path.read_bytes()[:100]
    assert pd.read_stata(path)["name"].tolist() == names
