"""A field's distinct tidy values in both files, and each record's place among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Flags, Ints, Texts
from linkreview.core.settings.fields_and_passes import Field
from linkreview.core.settings.files import FileSettings
from linkreview.engine.compare.clean_text import plain
from linkreview.engine.compare.comparators import comparator_of
from linkreview.engine.compare.comparators.quantities import date_texts, number_texts
from linkreview.engine.compare.hashes import Numbering, hashes, representatives
from linkreview.engine.compare.scripts import across_scripts
from linkreview.engine.records.dates import date_column, likeliest_centuries, read_dates
from linkreview.engine.records.numbers import read_numbers
from linkreview.engine.records.table import Column, Table

# Two lists make a pair for every two items, so a long list would cost its square.
MOST_LIST_ITEMS = 8


@dataclass(frozen=True, eq=False)
class Values:
    """`texts[0]` is the blank. `a` and `b` are (items, records): one row, unless there are lists or alternatives.

    A record's items come before its blanks. `groups` says, in the same shapes, which of the field's groups of columns
    each item is from, if it has alternatives. `unread` counts each file's filled cells that gave no value.
    """

    texts: list[str]
    hashes: Ints
    a: Ints
    b: Ints
    groups: tuple[Ints, Ints] | None = None
    unread: tuple[int, int] = (0, 0)

    @property
    def memo_shape(self) -> tuple[int, int]:
        """A's values are numbered first, so a table of levels needs rows for them alone."""
        return int(self.a.max(initial=0)) + 1, len(self.texts)


class _Items(NamedTuple):
    """What one group of columns holds. `codes` is (items, records) of places in `texts`; dates are tidy already."""

    codes: Ints
    texts: list[str]
    filled: Flags
    short_year: Flags | None = None


def read_values(field: Field, a: Table, b: Table, settings_a: FileSettings, settings_b: FileSettings) -> Values:
    items_a = [_items(field, a, columns, settings_a) for columns in field.groups("a")]
    items_b = [_items(field, b, columns, settings_b) for columns in field.groups("b")]
    texts = _tidy(field, items_a, items_b)
    numbering = Numbering()
    numbers = numbering.add(hashes(texts))
    distinct = ["", *(texts[place] for place in representatives(numbers, len(numbering)).tolist())]
    by_group = np.split(numbers + 1, np.cumsum([len(items.texts) for items in (*items_a, *items_b)]))
    codes_a, groups_a, unread_a = _stacked(field, items_a, by_group)
    codes_b, groups_b, unread_b = _stacked(field, items_b, by_group[len(items_a) :])
    groups = (groups_a, groups_b) if field.or_a or field.or_b else None
    return Values(distinct, np.append(0, numbering.keys), codes_a, codes_b, groups, (unread_a, unread_b))


def _tidy(field: Field, items_a: list[_Items], items_b: list[_Items]) -> list[str]:
    """The tidy form of every text of A, then of B."""
    a, b = ([text for items in side for text in items.texts] for side in (items_a, items_b))
    comparator = comparator_of(field)
    if field.kind == "date":
        dates = np.array([int(text or 0) for text in a + b], np.int64)
        short = np.concatenate([items.short_year for items in (*items_a, *items_b)])
        years = likeliest_centuries(dates // 10_000, short)
        years[len(a) :] -= int(field.shift or 0) * (years[len(a) :] > 0)
        return date_texts(years.clip(0, 9999), dates // 100 % 100, dates % 100)
    if field.kind == "number":
        return number_texts(np.append(read_numbers(a), read_numbers(b) - (field.shift or 0)))
    return across_scripts(comparator.tidy, a, b) if comparator.transliterated else comparator.tidy(a + b)


def _stacked(field: Field, side: list[_Items], numbers: Sequence[Ints]) -> tuple[Ints, Ints, int]:
    """One file's codes and groups, as Values holds them, and how many of its main cells gave no value."""
    each = [own[items.codes] for items, own in zip(side, numbers, strict=False)]
    unread = int((side[0].filled[side[0].codes[0]] & (each[0][0] == 0)).sum())
    codes = np.concatenate(each)
    groups = np.repeat(np.arange(len(each), dtype=np.uint8), list(map(len, each)))[:, None]
    if len(codes) == 1:
        return codes, np.broadcast_to(groups, codes.shape), unread
    codes[1:] *= codes[1:] != codes[0]
    order = np.argsort(codes == 0, axis=0, kind="stable")
    order = order[
        : 1 if comparator_of(field).only_one and not field.list_separator else (codes > 0).sum(axis=0).max(initial=1)
    ]
    return np.ascontiguousarray(np.take_along_axis(codes, order, axis=0)), groups[order, 0], unread


def _items(field: Field, table: Table, columns: tuple[str, ...], file: FileSettings) -> _Items:
    missing = field.missing or ()
    table = Table(table.name, {name: blanked(table[name], missing) for name in columns})
    if field.kind == "date" and not field.list_separator:
        codes, dates = date_column(table, columns, file.date_orders)
        codes, filled = codes[None, :], table[columns[0]].values != "" if len(columns) == 1 else dates.readable
    else:
        column = table.joined(columns, field.list_separator or " ")
        codes, cells = column.codes[None, :], column.values.texts()
        if field.list_separator:
            codes, cells = _split(column, field.list_separator, missing)
        if field.kind != "date":
            return _Items(codes, cells.tolist(), cells != "")
        dates, filled = read_dates(cells, file.date_orders.get(columns[0])), cells != ""
    # A placeholder date is blank however it is spelled.
    fillers = read_dates([value for value in missing if len(value) >= 6], "dmy")
    texts = np.array(date_texts(dates.year, dates.month, dates.day), object)
    is_filler = np.isin(
        hashes(texts.tolist()), hashes([*filter(None, date_texts(fillers.year, fillers.month, fillers.day))])
    )
    return _Items(codes, np.where(is_filler, "", texts).tolist(), filled & ~is_filler, dates.short_year)


def blanked(column: Column, missing: Sequence[str]) -> Column:
    """The column with these placeholders, in any case, made blank."""
    if not missing:
        return column
    values, placeholders = column.values.texts(), {value.lower() for value in plain(missing)}
    values[np.array([value.lower() in placeholders for value in plain(values)], bool)] = ""
    return Column(column.codes, values)


def _split(column: Column, separator: str, missing: Sequence[str]) -> tuple[Ints, Texts]:
    """(items, records) of places among all the items of the column's lists, and those items, after one blank."""
    lists = [[item for item in value.split(separator) if item.strip()][:MOST_LIST_ITEMS] for value in column.values]
    sizes = np.array([len(items) for items in lists], np.int64)
    rank = np.arange(max(sizes.max(initial=0), 1))[:, None]
    places = np.where(rank < sizes, 1 + np.cumsum(sizes) - sizes + rank, 0)
    listed = Column.of(["", *(item for items in lists for item in items)])
    return places[:, column.codes], blanked(listed, missing).cells()
