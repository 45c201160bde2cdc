"""Seeded fuzzing of what is parsed by hand: a table's outline, fixed-width columns, dates and names."""

import csv
import io
from collections import Counter
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkreview.core.errors import InputError
from linkreview.core.settings.files import Derived, FileSettings, FixedColumn, Reading
from linkreview.engine.records.dates import read_dates
from linkreview.engine.records.names.columns import NameSplitter
from linkreview.engine.records.names.split_column import beside_name
from linkreview.engine.records.readers import read_table
from linkreview.engine.records.table import Table

QUICK = settings(max_examples=60, deadline=None, derandomize=True, database=None)
HEADER = ["id", "first_name", "last_name", "born", "town"]
GIVEN = ["Ann", "Bob", "Sum", "Zoë", "Mary Jo", "Count", "Age", "李"]
FAMILY = ["Lee", "O'Neil", "Page", "Null", "de la Cruz", "Müller", "Note", ""]
TOWNS = ["Leeds", "Totale", "Newport, Gwent", 'The "Elms"', "Ayr; north", "Two\nlines", ""]
PIECES = [
    *",;\t|\"\n\r #='\0¦é",
    "  ",
    '""',
    "\n\n",
    "id",
    "name",
    "Ann",
    "7",
    "1955",
    "Total",
    "sep=",
    "(years)",
    "--",
]


def people(towns):
    person = st.tuples(*map(st.sampled_from, (GIVEN, FAMILY)), st.integers(1900, 2020).map(str), st.sampled_from(towns))
    lists = st.lists(person, min_size=4, max_size=12)
    return lists.map(lambda found: [[f"R{number:03}", *each] for number, each in enumerate(found)])


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz")

    def read(text, name, **reading):
        (folder / name).write_bytes(text.encode())
        return read_table(folder / name, FileSettings(reading=Reading(**reading))).table

    return read


def rows_of(table):
    return [list(row) for row in zip(*(column.cells() for column in table.columns.values()), strict=True)]


@QUICK
@given(
    people(TOWNS),
    st.lists(st.sampled_from([[], ["Census 2021"], ["Region", "North"], ["Printed: 1 May, 2021"]]), max_size=3),
    st.lists(st.tuples(st.integers(1, 3), st.sampled_from([[], [""] * 5, HEADER, ["Subtotal", "12"]])), max_size=2),
    st.lists(st.sampled_from([[], ["Total", "12"], ["Total", "12", "persons"], ["Source: the register"]]), max_size=2),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.booleans(),
    st.booleans(),
)
def test_the_records_are_found_within_any_outline(read, records, above, within, below, mark, quoting, padded, headed):
    body = list(records)
    for place, row in within:
        body.insert(place, row if headed or row != HEADER else [])
    rows = [*above, HEADER, *body, *below] if headed else [*body, *below]
    text = io.StringIO()
    csv.writer(text, delimiter=mark, quoting=quoting).writerows(row + [""] * (5 - len(row)) * padded for row in rows)
    table = read(text.getvalue(), "a.csv")
    filled = [place for place in range(5) if headed or any(record[place] for record in records)]
    assert rows_of(table) == [[record[place] for place in filled] for record in records]
    assert [body[row][0] for row in table.file_rows(list(range(len(table))))] == [record[0] for record in records]


@settings(QUICK, max_examples=150)
@given(
    st.lists(st.sampled_from(PIECES), max_size=40).map("".join),
    st.sampled_from(["a.csv", "a.txt", "a.fwf"]),
    st.fixed_dictionaries(
        {},
        optional={
            "header_row": st.integers(0, 6),
            "footer_rows": st.integers(0, 3),
            "separator": st.sampled_from(", ¦\0"),
            "layout": st.just((FixedColumn("a", 1, 2), FixedColumn("b", 2, 9))),
        },
    ),
)
def test_any_text_is_read_or_refused_in_words(read, text, name, reading):
    try:
        table = read(text, name, **reading)
    except InputError as error:
        assert name in str(error)
    else:
        assert {len(column) for column in table.columns.values()} == {len(table)} != {0}


@QUICK
@given(
    people(["Leeds", "Long Eaton", "Newport, Gwent", ""]),
    st.integers(1, 4),
    st.booleans(),
    st.booleans(),
    st.booleans(),
)
def test_fixed_width_columns_are_found_from_their_gaps(read, records, gap, titled, by_bytes, trimmed):
    rows = [HEADER, *records]
    length = (lambda cell: len(cell.encode())) if by_bytes else len
    widths = [max(length(row[place]) for row in rows) + gap for place in range(5)]
    lines = ["".join(cell + " " * (w - length(cell)) for cell, w in zip(row, widths, strict=True)) for row in rows]
    table = read("Census\n" * titled + "\n".join(map(str.rstrip, lines) if trimmed else lines), "a.txt")
    assert (list(table.columns), rows_of(table)) == (HEADER, records)


FORMS = {
    "dmy": ["%d/%m/%Y", "%d.%m.%Y", "%d %B %Y", "%d%b%Y", "%d-%m-%Y 00:00", "%d%m%Y"],
    "mdy": ["%m/%d/%Y", "%B %d, %Y", "%m-%d-%Y 12:00:00 AM"],
    "ymd": ["%Y-%m-%d", "%Y%m%d", "%Y/%m/%d", "%Y-%m-%dT00:00:00Z", "%Y年%m月%d日"],
}


@QUICK
@given(st.lists(st.dates(date(1800, 1, 1), date(2025, 1, 1)), min_size=1, max_size=8), st.data())
def test_a_date_is_read_rightly_or_its_order_is_asked_for(days, data):
    order = data.draw(st.sampled_from(sorted(FORMS)))
    form = data.draw(st.sampled_from(FORMS[order]))
    texts, right = [day.strftime(form) for day in days], [day.isoformat() for day in days]
    assert read_dates(texts, order).iso() == right
    unaided = read_dates(texts)
    assert not unaided.settled or unaided.iso() == right


@settings(QUICK, max_examples=80)
@given(
    st.lists(
        st.lists(st.sampled_from([*"0139-/. :T?x\0\n年İ²٣", "19", "55", "apr", "99"]) | st.characters(), max_size=12)
    )
)
def test_any_text_gives_a_date_or_none(values):
    dates = read_dates(["".join(value) for value in values])
    assert len(dates.iso()) == len(values)
    assert all(part.min(initial=0) >= 0 for part in (dates.year, dates.month, dates.day))


def split_names(values, **layout):
    table = Table.of("a", {"name": values})
    parts = [Derived(how, how, ("name",), **layout) for how in ("given_name", "middle_names", "family_name")]
    splitter = NameSplitter([(table, part) for part in parts])
    return list(zip(*(splitter.part(table, part).cells().tolist() for part in parts), strict=True))


NAME_PIECES = [
    *",.-'()\"/ \u3000\0王김İß",
    " ",
    " ",
    ", ",
    "Mr",
    "Mrs",
    "M.",
    "Jr",
    "III",
    "van",
    "de la",
    "al-",
    "bin",
]
NAME_PIECES += ["Ann", "LEE", "J", "J.R.", "秀英", "عبد", "née", "Baby Boy", "Unknown"]


@settings(QUICK, max_examples=80)
@given(
    st.lists(
        st.lists(st.sampled_from(NAME_PIECES), max_size=7).map(lambda each: "".join(each).strip()),
        min_size=1,
        max_size=4,
    ),
    st.sampled_from(["given_first", "family_first", "either"]),
    st.sampled_from([1, 2]),
)
def test_any_text_splits_into_names_made_of_its_own_letters(values, order, family_names):
    for value, parts in zip(values, split_names(values, order=order, family_names=family_names), strict=True):
        assert not Counter(filter(str.isalpha, "".join(parts))) - Counter(value)
    for what in ("suffix", "sex"):
        assert len(beside_name(Table.of("a", {"name": values})["name"], what)) == len(values)


@QUICK
@given(
    st.sampled_from(["", "Mr ", "Mrs. ", "Dr "]),
    st.sampled_from(["Ann", "José", "Mary-Jo", "Wei"]),
    st.sampled_from(["", "Beth", "K"]),
    st.sampled_from(["Lee", "O'Neil", "van der Berg", "de la Cruz", "Smith-Jones", "Müller"]),
    st.sampled_from(["", " Jr", ", Jr.", " III"]),
    st.sampled_from(["{0}{1} {2} {3}{4}", "{3}, {0}{1} {2}{4}"]),
    st.sampled_from([str, str.upper, str.lower]),
)
def test_the_parts_of_a_name_are_found_however_it_is_written(title, given, middle, family, suffix, form, case):
    written = case(" ".join(form.format(title, given, middle, family, suffix).split()))
    assert split_names([written]) == [tuple(map(case, (given, middle, family)))]
