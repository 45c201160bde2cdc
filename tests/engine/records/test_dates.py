from datetime import date, timedelta

import numpy as np
import pytest

from linkreview.core.errors import InputError
from linkreview.engine.records.dates import date_column, month_number, read_dates
from linkreview.engine.records.table import Table


@pytest.mark.parametrize(
    ("text", "iso"),
    [
        ("1846----", "1846"),
        ("184603--", "1846-03"),
        ("----1026", "0000-10-26"),
        ("1980", "1980"),
        ("nov 1953", "1953-11"),
        ("jul 18sat 1953", "1953-07-18"),
        ("April 3rd, 1955", "1955-04-03"),
        ("3. März 1955", "1955-03-03"),
        ("1er août 1955", "1955-08-01"),
        ("3 de abril de 1955", "1955-04-03"),
        ("03APR1955:00:00:00", "1955-04-03"),
        ("03-Apr-55", "1955-04-03"),
        ("1955-04-03T10:20:30Z", "1955-04-03"),
        ("12/25/1955 12:00:00 AM", "1955-12-25"),
        ("??/04/1955", "1955-04"),
        ("1955-99-99", "1955"),
        ("19550403", "1955-04-03"),
        ("25041955", "1955-04-25"),
        ("04/1955", "1955-04"),
        ("1955-13-45", "1955-13-45"),
        ("195S-O4-03", "1955-04-03"),
        ("Ann", ""),
        ("12 May Street", ""),
        ("8888", ""),
        ("00/00/00", ""),
        ("9" * 100_000, ""),
        ("", ""),
    ],
    ids=lambda text: text[:24],
)
def test_one_value(text, iso):
    assert read_dates([text]).iso() == [iso]


@pytest.mark.parametrize(
    "form", ["%d/%m/%Y", "%m/%d/%Y", "%Y-%m-%d", "%d.%m.%y", "%m-%d-%y", "%y%m%d", "%Y%m%d", "%d%m%Y", "%d %B %Y"]
)
def test_a_column_in_any_form_gives_its_dates(form):
    dates = [date(1935, 1, 1) + timedelta(days) for days in range(0, 30_000, 37)]
    assert read_dates([day.strftime(form) for day in dates]).iso() == [day.isoformat() for day in dates]


def test_two_digit_years_are_not_in_the_future():
    assert read_dates(["03/04/55", "25/12/03"]).iso() == ["1955-04-03", "2003-12-25"]


def test_an_order_that_the_values_do_not_settle_is_asked_for():
    table = Table.of("a.csv", {"born": ["03/04/1955", "01/02/1960"]})
    with pytest.raises(InputError, match=r"a.csv, column 'born'.*03/04/1955.*date_orders"):
        date_column(table, ["born"], {})
    assert date_column(table, ["born"], {"born": "mdy"})[1].iso() == ["1955-03-04", "1960-01-02"]


def test_a_few_swapped_values_do_not_unsettle_a_column_but_a_mixture_does():
    day_first = [f"{day}/03/1955" for day in range(10, 30)]
    dates = read_dates([*day_first, "04/25/1955"])
    assert (dates.order, dates.iso()[0], dates.iso()[-1]) == ("dmy", "1955-03-10", "1955-04-25")
    assert not read_dates(day_first + [f"03/{day}/1955" for day in range(13, 30)]).settled


def test_a_stray_ambiguous_value_is_left_unread():
    dates = read_dates([f"{year}-04-03" for year in range(1800, 2000)] + ["03/04/1955"])
    assert dates.settled
    assert dates.iso()[-2:] == ["1999-04-03", ""]


def test_three_columns():
    table = Table.of("b", {"y": ["1841", "1893", "99", "1900"], "m": ["APR", "09", "", "99"], "d": ["3", "", "", "1"]})
    codes, dates = date_column(table, ["y", "m", "d"], {})
    assert np.array(dates.iso())[codes].tolist() == ["1841-04-03", "1893-09", "", "1900-00-01"]


def test_month_numbers():
    names = ["APR", "März", "04", "juil.", "mar", "jui", "13", "²"]
    assert [month_number(name) for name in names] == [4, 3, 4, 7, 3, 0, 0, 0]
