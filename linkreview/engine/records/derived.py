"""Columns made from other columns."""

from collections.abc import Mapping

import numpy as np
import pyarrow.compute as pc

from linkreview.core.arrays import Ints, unique_inverse
from linkreview.core.errors import InputError
from linkreview.core.settings.files import DateOrder, Derived
from linkreview.engine.records.dates import date_column, read_dates
from linkreview.engine.records.names.columns import NAME_PARTS, NameSplitter
from linkreview.engine.records.names.split_column import beside_name
from linkreview.engine.records.numbers import read_numbers
from linkreview.engine.records.strings import Strings
from linkreview.engine.records.table import Column, Table

# Larger ages are codes for "not known", such as 999.
_OLDEST = 125


def derive(table: Table, derived: Derived, date_orders: Mapping[str, DateOrder], names: NameSplitter) -> Column:
    where = f"{table.name}, derived column '{derived.name}'"
    if derived.name in table.columns:
        raise InputError(f"{where}: the file has a column of that name already. Choose another name.")
    if derived.how in NAME_PARTS:
        return names.part(table, derived)
    if derived.how in ("suffix", "sex"):
        return beside_name(table.joined(derived.columns), derived.how)
    if derived.how == "join":
        return table.joined(derived.columns, derived.separator, skip_blanks=True)
    if derived.how == "split":
        if len(derived.columns) != 1 or derived.part == 0:
            raise InputError(f"{where}: give one column to split, and a part from 1 up, or from -1 down.")
        column = table[derived.columns[0]]
        return column.mapped(_parts(column.values, derived.separator, derived.part))
    if derived.how == "year_minus_age":
        *date, age = derived.columns
        if bool(date) == (derived.year is not None):
            raise InputError(f"{where}: give a date or year column and an age column, or an age column and a year.")
        years = _date_part(table, date, "year", date_orders) if date else np.full(len(table), derived.year)
        ages = read_numbers(table[age].values)[table[age].codes]
        known = (years > 0) & (ages >= 0) & (ages <= _OLDEST)
        return _whole_numbers(np.where(known, years - np.floor(ages), 0).astype(np.int32))
    return _whole_numbers(_date_part(table, list(derived.columns), derived.how, date_orders))


def _parts(values: Strings, separator: str, part: int) -> Strings:
    """With no separator, each character is a part."""
    place, texts = part - (part > 0), values.arrow()
    if not separator:
        found = Strings.from_arrow(pc.utf8_slice_codeunits(texts, place, place + 1 or None))
    else:
        mark = separator.strip(" ")
        split = pc.split_pattern(texts, mark) if mark else pc.utf8_split_whitespace(texts)
        ends = np.frombuffer(split.buffers()[1], np.int32, len(values) + 1)
        pieces = Strings.together([Strings.of([""]), Strings.from_arrow(split.flatten())])
        found = pieces.take((1 + place + (ends[:-1] if part > 0 else ends[1:])) * (np.diff(ends) >= abs(part)))
    return Strings.from_arrow(pc.utf8_trim_whitespace(found.arrow()))


def _date_part(table: Table, columns: list[str], part: str, date_orders: Mapping[str, DateOrder]) -> Ints:
    if part == "year" and len(columns) == 1:
        # The year needs no choice between day first and month first.
        column = table[columns[0]]
        years = read_dates(column.values, date_orders.get(columns[0])).year
        if np.array_equal(years, read_dates(column.values, "ymd").year):
            return years[column.codes]
    codes, dates = date_column(table, columns, date_orders)
    return {"year": dates.year, "month": dates.month, "day": dates.day}[part][codes]


def _whole_numbers(numbers: Ints) -> Column:
    """0 becomes a blank."""
    lowest = int(numbers.min(initial=0))
    distinct, codes = unique_inverse(numbers - lowest, int(numbers.max(initial=0)) - lowest + 1)
    return Column(codes, [str(number or "") for number in (distinct + lowest).tolist()])
