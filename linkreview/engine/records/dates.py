"""Dates, whole or partial, from free text or from three columns."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import cast

import numpy as np

from linkreview.core.arrays import Flags, Ints, Texts
from linkreview.core.errors import InputError
from linkreview.core.settings.files import DateOrder
from linkreview.engine.records import date_shapes
from linkreview.engine.records.date_shapes import FIRST_YEAR, LAST_YEAR, ORDERS, full_year, possible
from linkreview.engine.records.date_words import month_words, plain
from linkreview.engine.records.numbers import WESTERN_DIGITS
from linkreview.engine.records.table import Column, Table

ORDER_NAMES: dict[DateOrder, str] = {"dmy": "day, month, year", "mdy": "month, day, year", "ymd": "year, month, day"}
EXCEL_DAY_ZERO = date(1899, 12, 30).toordinal()
_LONGEST = 48
_BUDDHIST_YEAR = re.compile(r"(?<!\d)2[45]\d\d(?=(?:0\d|1[0-2])\d\d$|\D|$)|(?<=^\d{4})2[45]\d\d$")
_PLAIN = "0123456789-/. "
_TO_SHAPE = str.maketrans("012345678", "999999999")
# Chinese, Japanese and Korean put a word after the year, the month and the day.
_WESTERN = WESTERN_DIGITS | str.maketrans("年月日년월일–", "-------")
# Scanning reads some digits as letters.
_LOOK_ALIKES = str.maketrans("OoIl|ZzSsGB", "00111225568")
_MISREAD = re.compile(r"(?=.*[A-Za-z|])(?=(?:.*\d){5})(?:..([-/.])..\1....|....([-/.])..\2..)")
# Clerks swap day and month now and then, so an order needs to outvote its rivals, not to be unopposed.
_MAJORITY = 4
_STRAYS = 0.01


@dataclass(frozen=True, eq=False)
class ParsedDates:
    """0 is unknown. An impossible part, such as month 13, is kept as written, so that a typo can still be compared.

    `order` is None if no value needs one. If the values cannot settle it, `ambiguous` is one that reads two ways.
    `short_year` marks the values whose century is a guess.
    """

    year: Ints
    month: Ints
    day: Ints
    short_year: Flags
    order: DateOrder | None = None
    ambiguous: str = ""

    @property
    def settled(self) -> bool:
        return not self.ambiguous

    @property
    def readable(self) -> Flags:
        return (self.year | self.month | self.day) > 0

    @property
    def valid(self) -> Flags:
        return possible(self.year, self.month, self.day)

    def iso(self) -> list[str]:
        """`1955-04-03`, `1953-11`, `1980`, or "" for what is no date."""
        parts = zip(self.year.tolist(), self.month.tolist(), self.day.tolist(), strict=True)
        return [
            f"{y:04}-{m:02}-{d:02}" if d else f"{y:04}-{m:02}" if m else f"{y:04}" if y else "" for y, m, d in parts
        ]


def read_dates(values: Texts | Sequence[str], order: DateOrder | None = None) -> ParsedDates:
    """Read the distinct values of one column. Unless it is given, the order is settled from all of them."""
    texts = np.array(_without_day_numbers(_gregorian(list(map(_legible, values)))), dtype=object)
    parts = _all_readings(texts)
    valid = possible(*parts)
    chosen = ORDERS.index(order) if order else int(np.argmax(valid.sum(axis=1)))
    differs = (parts != parts[:, [chosen]]).any(axis=0)
    in_doubt = np.zeros(len(texts), bool)
    for rival in range(len(ORDERS)) if order is None else ():
        votes, against = np.sum(valid[chosen] & ~valid[rival]), np.sum(valid[rival] & ~valid[chosen])
        if votes <= _MAJORITY * against:
            in_doubt |= valid[chosen] & valid[rival] & differs[rival]
    # A value that is a date only in another order, like 25/03/1955 among American dates, is read in that order.
    fallback = np.where(parts[0, chosen] == date_shapes.IMPOSSIBLE, 0, chosen)
    reading = np.where(valid[chosen], chosen, np.where(valid.any(axis=0), valid.argmax(axis=0), fallback))
    year, month, day = parts[:, reading, np.arange(len(texts))]
    wrong_year = (year != 0) & ((year < FIRST_YEAR) | (year > LAST_YEAR))
    unread = wrong_year & ~(possible(0 * year, month, day) & (month > 0) & (day > 0))
    # A few strays in a column that is otherwise plain are no reason to stop. They are left unread, not guessed.
    strays = in_doubt.sum() <= _STRAYS * valid[chosen].sum()
    unread |= in_doubt & strays
    year, month, day = (np.where(unread, 0, part).astype(np.int16) for part in (year, month, day))
    ambiguous = "" if strays else str(values[int(np.argmax(in_doubt))])
    needed = (differs & valid.any(axis=0)).sum() > _STRAYS * valid[chosen].sum() and not in_doubt.any()
    if order != "ymd":
        month, day = _unswapped(month, day, differs.any(axis=0) & (day > 0))
    short = np.array([str(own) not in text for own, text in zip(year.tolist(), texts, strict=True)], bool) & (year > 0)
    return ParsedDates(year, month, day, short, cast(DateOrder, ORDERS[chosen]) if needed else None, ambiguous)


def likeliest_centuries(years: Ints, short: Flags) -> Ints:
    """The years, with each that is `short` in the century where most of the others, written in full, lie near it."""
    near = np.convolve(np.bincount(years[~short], minlength=10_000)[:10_000], np.ones(5), "same")
    near[:FIRST_YEAR] = 0
    choices = years[short] - np.array([[0], [100], [200], [300]])
    result = years.copy()
    result[short] -= 100 * near[choices].argmax(axis=0)
    return result


def date_column(table: Table, columns: Sequence[str], date_orders: Mapping[str, DateOrder]) -> tuple[Ints, ParsedDates]:
    """The code of each row's date, and the dates. `columns` is one of free text, or year, month and perhaps day."""
    if len(columns) > 3:
        raise InputError(
            f"{table.name}: a date is one column, or year, month and day columns; not {', '.join(columns)}."
        )
    if len(columns) > 1:
        return _from_parts([table[name] for name in columns])
    column = table[columns[0]]
    dates = read_dates(column.values, date_orders.get(columns[0]))
    if not dates.settled:
        raise InputError(
            f"{table.name}, column '{columns[0]}': the values do not show whether the day or the month comes first, "
            f"as in {dates.ambiguous}. Choose the date order on the Files page, or put "
            f'date_orders = {{ "{columns[0]}" = "dmy" }} (or "mdy" or "ymd") in this file\'s part of the settings.'
        )
    return column.codes, dates


def month_number(text: str) -> int:
    """4 for `APR`, `avril` or `04`; 0 for what is no month."""
    return _whole(text, 12) or month_words().get(plain(text.strip(". ")), 0)


def _legible(value: str) -> str:
    if not value.isascii():
        value = value.translate(_WESTERN).strip(" -")
    if len(value) == 10 and value.strip(_PLAIN) and _MISREAD.fullmatch(value):
        value = value.translate(_LOOK_ALIKES)
    return value.replace("\n", " ") if len(value) <= _LONGEST else ""


def _gregorian(texts: list[str]) -> list[str]:
    """The values, with their years moved back if most are of the Buddhist era, as in Thailand."""
    some = [text for text in texts[:: len(texts) // 200 + 1] if text]
    if sum(map(bool, map(_BUDDHIST_YEAR.search, some))) <= 0.7 * len(some):
        return texts
    return [_BUDDHIST_YEAR.sub(lambda year: str(int(year[0]) - 543), text, 1) for text in texts]


def _without_day_numbers(texts: list[str]) -> list[str]:
    """Among dates that are written out, a number of five digits is a spreadsheet's count of days."""
    counts = sum(len(text) == 5 and text.isdecimal() for text in texts)
    if not counts or sum(len(text) > 7 and not text.isdecimal() for text in texts) < max(0.05 * len(texts), 1):
        return texts
    last = date.today().toordinal() - EXCEL_DAY_ZERO

    def read(text: str) -> str:
        days = int(text) if text.isdecimal() and 3 <= len(text) <= 5 else 0
        is_year = FIRST_YEAR <= days <= LAST_YEAR
        return date.fromordinal(EXCEL_DAY_ZERO + days).isoformat() if 99 < days <= last and not is_year else text

    return list(map(read, texts))


def _unswapped(month: Ints, day: Ints, as_typed: Flags) -> tuple[Ints, Ints]:
    """A spreadsheet set to the other order converts just the dates whose day could be a month, and swaps the two."""
    converted = (day > 0) & ~as_typed
    enough = min(converted.sum(), as_typed.sum()) >= 12
    if enough and np.mean(day[converted] > 12) < _STRAYS and np.mean(day[as_typed] <= 12) < _STRAYS:
        return np.where(converted, day, month), np.where(converted, month, day)
    return month, day


def _all_readings(texts: Texts) -> Ints:
    """(part, order, value): the year, month and day of every value under each order."""
    parts = np.zeros((3, len(ORDERS), len(texts)), np.int32)
    shapes = Column.of("\n".join([*texts, ""]).translate(_TO_SHAPE).split("\n")[:-1])
    by_shape = np.argsort(shapes.codes, kind="stable")
    stops = np.cumsum(shapes.counts()).tolist()
    for shape, start, stop in zip(shapes.values, [0, *stops], stops, strict=False):
        found = date_shapes.tokens(shape) if shape and len(shape.lower()) == len(shape) else None
        if found is None:
            continue
        rows = by_shape[start:stop]
        characters = texts[rows].astype(f"U{len(shape)}").view(np.int32).reshape(len(rows), -1) - ord("0")
        readings = date_shapes.readings(np.where((characters >= 0) & (characters <= 9), characters, 0), *found)
        for order, reading in enumerate(readings * len(ORDERS) if len(readings) == 1 else readings):
            for part, numbers in enumerate(reading):
                parts[part, order, rows] = numbers
    parts[1:][parts[1:] == 99] = 0
    return parts


def _whole(text: str, largest: int) -> int:
    text = text.strip().removesuffix(".0")
    return int(text) if text.isdecimal() and len(text) <= 4 and int(text) <= largest else 0


def _year(text: str) -> int:
    year = _whole(text, LAST_YEAR)
    if len(text) <= 2 and text.isdecimal():
        return int(full_year(np.array(year)))
    return year if year >= FIRST_YEAR else 0


def _from_parts(columns: list[Column]) -> tuple[Ints, ParsedDates]:
    readers = (_year, lambda text: month_number(text) or _whole(text, 98), lambda text: _whole(text, 98))
    packed = np.zeros(len(columns[0]), np.int32)
    in_full = np.mean([len(value) == 4 for value in columns[0].values if value] or [False]) > 0.5
    for column, read, scale in zip(columns, readers, (10_000, 100, 1), strict=False):
        numbers = np.array([read(value) for value in _gregorian(column.values.tolist())], np.int32)
        if read is _year and in_full:
            # Among four-digit years, 99 or 00 says "not known".
            numbers[[len(value) <= 2 for value in column.values]] = 0
        packed += numbers[column.codes] * scale
    distinct, codes = np.unique(packed, return_inverse=True)
    year, month, day = (part.astype(np.int16) for part in (distinct // 10_000, distinct // 100 % 100, distinct % 100))
    return codes.astype(np.int32), ParsedDates(year, month, day, (year > 0) & (not in_full))
