"""A field's distinct tidy values in both files, and each record's place among them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from linkreview.core.arrays import Flags, Ints
from linkreview.core.groups import looked_up, tally
from linkreview.core.progress import Item, Progress, Result
from linkreview.core.settings.fields_and_passes import Field
from linkreview.core.settings.files import FileSettings
from linkreview.engine.compare.clean_text import plain
from linkreview.engine.compare.comparators import comparator_of
from linkreview.engine.compare.comparators.quantities import date_numbers, date_texts, number_texts
from linkreview.engine.compare.hashes import Numbering, representatives
from linkreview.engine.compare.scripts import Rules, across_scripts, rules_across
from linkreview.engine.compare.spans import Batch, Spans, batches
from linkreview.engine.records.arrow import to_numpy
from linkreview.engine.records.dates import date_column, likeliest_centuries, read_dates
from linkreview.engine.records.numbers import read_numbers
from linkreview.engine.records.strings import Strings
from linkreview.engine.records.table import Column, Table

# Two lists make a pair for every two items, so a long list would cost its square.
MOST_LIST_ITEMS = 8


@dataclass(frozen=True, eq=False)
class Values:
    """`texts[0]` is the blank. `a` and `b` are (items, records): one row, unless there are lists or alternatives.

    A record's items come before its blanks. `groups` says, in the same shapes, which of the field's groups of columns
    each item is from, if it has alternatives. `unread` counts each file's filled cells that gave no value.
    """

    texts: Strings
    hashes: Ints
    a: Ints
    b: Ints
    groups: tuple[Ints, Ints] | None = None
    unread: tuple[int, int] = (0, 0)

    @property
    def memo_shape(self) -> tuple[int, int]:
        """A's values are numbered first, so a table of levels needs rows for them alone."""
        return int(self.a.max(initial=0)) + 1, len(self.hashes)

    def counts(self, item: int = 0) -> Ints:
        """(2, values): how many records of A and of B have each value as this item."""
        return np.array([tally(codes[item : item + 1].ravel(), len(self.hashes)) for codes in (self.a, self.b)])


class _Items(NamedTuple):
    """What one group of columns holds. `codes` is (items, records) of places in `cells`; dates are numbers."""

    codes: Ints
    cells: Any
    filled: Flags
    short_year: Flags | None = None


def read_values(
    field: Field,
    a: Table,
    b: Table,
    settings_a: FileSettings,
    settings_b: FileSettings,
    *,
    progress: Progress | None = None,
) -> Values:
    items_a = [_items(field, a, columns, settings_a) for columns in field.groups("a")]
    items_b = [_items(field, b, columns, settings_b) for columns in field.groups("b")]
    sizes = [len(items.cells) for items in (*items_a, *items_b)]
    texts, hashes, numbers = distinct_values(_tidy(field, items_a, items_b, progress or Progress()), max(sizes))
    by_group = np.split(numbers, np.cumsum(sizes))
    codes_a, groups_a, unread_a = _stacked(field, items_a, by_group)
    codes_b, groups_b, unread_b = _stacked(field, items_b, by_group[len(items_a) :])
    groups = (groups_a, groups_b) if field.or_a or field.or_b else None
    return Values(texts, hashes, codes_a, codes_b, groups, (unread_a, unread_b))


def distinct_values(parts: Iterable[tuple[Spans, Ints]], expected: int = 0) -> tuple[Strings, Ints, Ints]:
    """Of texts with their hashes: the distinct ones after a blank, their hashes, and each text's place among them."""
    numbering, distinct, places = Numbering(expected * 3 // 2), [Strings.of([""])], []
    for texts, hashes in parts:
        known = len(numbering)
        numbers = numbering.add(hashes)
        distinct.append(texts.take(representatives(np.maximum(numbers - known, -1), len(numbering) - known)).strings())
        places.append(numbers + 1)
    return Strings.together(distinct), np.append(0, numbering.keys), np.concatenate(places)


def in_batches(
    work: Callable[[Item], Result], texts: Strings, field: Field, progress: Progress, part: Callable[[Batch], Item]
) -> Iterator[Result]:
    """What the work gives for the `part` of each batch of texts. Only what is compared leaves the machine."""
    if comparator_of(field).whole_column or len(next(batches(texts)).texts) == len(texts):
        return map(work, [part(Batch(slice(0, len(texts)), texts))])
    return (progress.distribute if field.use == "compare" else progress.map)(work, map(part, batches(texts)))


def _tidy(
    field: Field, items_a: list[_Items], items_b: list[_Items], progress: Progress
) -> Iterable[tuple[Spans, Ints]]:
    """The tidy form of every cell of A, then of B, and its hash."""
    if field.kind == "date":
        a, b = (np.concatenate([items.cells for items in side]) for side in (items_a, items_b))
        years, days = np.divmod(np.append(a, b), 10_000)
        years = likeliest_centuries(years, np.concatenate([items.short_year for items in (*items_a, *items_b)]))
        years[len(a) :] -= int(field.shift or 0) * (years[len(a) :] > 0)
        return [_hashed(date_texts(years.clip(0, 9999) * 10_000 + days))]
    in_a, in_b = (Strings.together(items.cells for items in side) for side in (items_a, items_b))
    if field.kind == "number":
        return [_hashed(number_texts(np.append(read_numbers(in_a), read_numbers(in_b) - (field.shift or 0))))]
    rules = rules_across(in_a, in_b) if comparator_of(field).transliterated else ()
    return in_batches(
        _tidied, Strings.together([in_a, in_b]), field, progress, lambda batch: (field, rules, batch.texts)
    )


def _tidied(part: tuple[Field, Rules, Strings]) -> tuple[Spans, Ints]:
    field, rules, cells = part
    return _hashed(across_scripts(comparator_of(field).tidied, Spans.of(cells), rules))


def _hashed(texts: Spans) -> tuple[Spans, Ints]:
    return texts, texts.hashes()


def _stacked(field: Field, side: list[_Items], numbers: Sequence[Ints]) -> tuple[Ints, Ints, int]:
    """One file's codes and groups, as Values holds them, and how many of its main cells gave no value."""
    each = [looked_up(own, items.codes) for items, own in zip(side, numbers, strict=False)]
    is_unread = side[0].filled & (numbers[0] == 0)
    unread = int(tally(side[0].codes[0], len(is_unread))[is_unread].sum()) if is_unread.any() else 0
    rows = [(group, row) for group, own in enumerate(each) for row in own]
    if len(rows) == 1:
        return each[0], np.broadcast_to(np.uint8(0), each[0].shape), unread
    main = each[0][0]
    codes, groups = (np.zeros((len(rows), len(main)), kind) for kind in (np.int32, np.uint8))
    codes[0], taken = main, (main > 0).astype(np.uint16)
    for group, row in rows[1:]:
        records = np.flatnonzero((row > 0) & (row != main))
        places = taken[records], records
        codes[places], groups[places] = row[records], group
        taken[records] += 1
    most = 1 if comparator_of(field).only_one and not field.list_separator else taken.max(initial=1)
    return codes[:most].copy(), groups[:most].copy(), unread


def _items(field: Field, table: Table, columns: tuple[str, ...], file: FileSettings) -> _Items:
    missing = field.missing or ()
    table = Table(table.name, {name: blanked(table[name], missing) for name in columns})
    if field.kind == "date" and not field.list_separator:
        codes, dates = date_column(table, columns, file.date_orders)
        codes, filled = codes[None, :], table[columns[0]].values != "" if len(columns) == 1 else dates.readable
    else:
        column = table.joined(columns, field.list_separator or " ")
        codes, cells = column.codes[None, :], column.values
        if field.list_separator:
            codes, cells = _split(column, field.list_separator, missing)
        if field.kind != "date":
            return _Items(codes, cells, cells != "")
        dates, filled = read_dates(cells, file.date_orders.get(columns[0])), cells != ""
    numbers = date_numbers(dates)
    # A placeholder date is blank however it is spelled.
    if spelled := [value for value in missing if len(value) >= 6]:
        is_filler = np.isin(numbers, date_numbers(read_dates(spelled, "dmy"))) & (numbers > 0)
        numbers, filled = numbers * ~is_filler, filled & ~is_filler
    return _Items(codes, numbers, filled, dates.short_year)


def blanked(column: Column, missing: Sequence[str]) -> Column:
    """The column with these placeholders, in any case, made blank."""
    return Column(column.codes, _without(missing, column.values)) if missing else column


def _without(missing: Sequence[str], cells: Strings) -> Strings:
    placeholders = plain(Spans.of(missing)).tolist()
    parts = (Spans.of(batch.texts) for batch in batches(cells))
    return Strings.together(part.where(~plain(part).among(placeholders)).strings() for part in parts)


def _split(column: Column, separator: str, missing: Sequence[str]) -> tuple[Ints, Strings]:
    """(items, records) of places among all the items of the column's lists, and those items, after one blank."""
    lists = pc.split_pattern(column.values.arrow(), separator)
    items = pc.list_flatten(lists)
    kept = np.flatnonzero(Strings.from_arrow(pc.utf8_trim_whitespace(items)).sizes())
    owners = to_numpy(pc.list_parent_indices(lists), np.int64)[kept]
    ranks = np.arange(len(owners)) - np.searchsorted(owners, owners)
    kept, owners, ranks = (own[ranks < MOST_LIST_ITEMS] for own in (kept, owners, ranks))
    places = np.zeros((ranks.max(initial=0) + 1, len(lists)), np.int32)
    places[ranks, owners] = np.arange(1, len(kept) + 1)
    cells = Strings.together([Strings.of([""]), Strings.from_arrow(items).take(kept)])
    return np.array([looked_up(row, column.codes) for row in places]), _without(missing, cells)
