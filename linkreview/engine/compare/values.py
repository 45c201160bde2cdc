"""A field's distinct tidy values in both files, and each record's place in it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.core.settings.fields_and_passes import Field
from linkreview.core.settings.files import FileSettings
from linkreview.engine.compare.clean_text import plain
from linkreview.engine.compare.comparators import comparator_of
from linkreview.engine.compare.comparators.quantities import date_texts, number_texts
from linkreview.engine.compare.hashes import Numbering, hashes, representatives
from linkreview.engine.records.dates import date_column, read_dates
from linkreview.engine.records.numbers import read_numbers
from linkreview.engine.records.table import Column, Table

# Two lists make a pair for every two items, so a long list would cost its square.
MOST_LIST_ITEMS = 8


@dataclass(frozen=True, eq=False)
class Values:
    """`texts[0]` is the blank. `a` and `b` are (items, records): one row, unless the cells hold lists."""

    texts: list[str]
    hashes: Ints
    a: Ints
    b: Ints

    @property
    def memo_shape(self) -> tuple[int, int]:
        """A's values are numbered first, so a table of levels needs rows for them alone."""
        return int(self.a.max(initial=0)) + 1, len(self.texts)


def read_values(field: Field, a: Table, b: Table, settings_a: FileSettings, settings_b: FileSettings) -> Values:
    codes_a, texts_a = _tidy_items(field, a, field.a, settings_a)
    codes_b, texts_b = _tidy_items(field, b, field.b, settings_b)
    if field.kind == "number" and field.shift:
        texts_b = number_texts(read_numbers(texts_b) - field.shift)
    texts = texts_a + texts_b
    numbering = Numbering()
    numbers = numbering.add(hashes(texts))
    distinct = ["", *(texts[place] for place in representatives(numbers, len(numbering)).tolist())]
    numbers += 1
    return Values(distinct, np.append(0, numbering.keys), numbers[codes_a], numbers[len(texts_a) :][codes_b])


def _tidy_items(field: Field, table: Table, columns: tuple[str, ...], file: FileSettings) -> tuple[Ints, list[str]]:
    missing = field.missing or ()
    if missing:
        table = Table(table.name, {name: blanked(table[name], missing) for name in columns})
    if field.kind == "date" and not field.list_separator:
        codes, dates = date_column(table, columns, file.date_orders)
        return codes[None, :], _known_dates(date_texts(dates.year, dates.month, dates.day), field)
    column = table.joined(columns, field.list_separator or " ")
    codes, items = column.codes[None, :], column.values
    if field.list_separator:
        places, listed = _split(column, field.list_separator)
        codes, items = places[:, column.codes], blanked(listed, missing).cells()
    if field.kind == "date":
        dates = read_dates(items, file.date_orders.get(columns[0]))
        return codes, _known_dates(date_texts(dates.year, dates.month, dates.day), field)
    return codes, comparator_of(field).tidy(items.tolist())


def blanked(column: Column, missing: Sequence[str]) -> Column:
    """The column with these placeholders, in any case, made blank."""
    if not missing:
        return column
    values, placeholders = column.values.copy(), {value.lower() for value in plain(missing)}
    values[np.array([value.lower() in placeholders for value in plain(values)], bool)] = ""
    return Column(column.codes, values)


def _known_dates(texts: list[str], field: Field) -> list[str]:
    """A placeholder date is blank however it is spelled."""
    if not field.missing:
        return texts
    dates = read_dates(np.array([value for value in field.missing if len(value) >= 6], object), "dmy")
    placeholders = set(date_texts(dates.year, dates.month, dates.day))
    return ["" if text in placeholders else text for text in texts]


def _split(column: Column, separator: str) -> tuple[Ints, Column]:
    """All the items of the column's values, after one blank, and for each value the places of its own."""
    lists = [[item for item in value.split(separator) if item.strip()][:MOST_LIST_ITEMS] for value in column.values]
    sizes = np.array([len(items) for items in lists], np.int64)
    rank = np.arange(max(sizes.max(initial=0), 1))[:, None]
    places = np.where(rank < sizes, 1 + np.cumsum(sizes) - sizes + rank, 0)
    return places, Column.of(["", *(item for items in lists for item in items)])
