"""From a table as it was read to the records that are linked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linkreview.core.arrays import Ints, Texts
from linkreview.core.errors import InputError
from linkreview.core.settings import Settings
from linkreview.core.settings.files import FileSettings, Recode
from linkreview.engine.records.column_profiles import Profile, profile
from linkreview.engine.records.derived import derive
from linkreview.engine.records.filters import meets
from linkreview.engine.records.fingerprints import Hashes, fingerprints
from linkreview.engine.records.names.columns import NameSplitter
from linkreview.engine.records.strings import Bytes, Strings
from linkreview.engine.records.table import Column, Table

ID_SEPARATOR = "|"


@dataclass(frozen=True, eq=False)
class Records:
    """`table` has the rows of `source` that pass the filter, and the derived columns. `compared` is that, recoded."""

    source: Table
    table: Table
    compared: Table
    source_rows: Ints
    id_columns: tuple[str, ...]
    id_column: Column | None

    def __len__(self) -> int:
        return len(self.source_rows)

    @cached_property
    def ids(self) -> Strings:
        """As typed. With no id column, the rows of the file are numbered from 1. Only those asked for are made."""
        return _Ids(self.source, self.source_rows, self.id_column)

    @cached_property
    def fingerprints(self) -> Hashes:
        every = fingerprints(self.source)
        return every if len(every) == len(self) else every[self.source_rows]

    @cached_property
    def repeats(self) -> Ints:
        """(2, n): in order, the rows that have no id and the fingerprint of earlier rows; and how many of those."""
        if self.id_column is not None:
            return np.empty((2, 0), np.int64)
        ordered = np.sort(self.fingerprints)
        shared, prints = ordered[1:][ordered[1:] == ordered[:-1]], self.fingerprints
        # A table of the fingerprints' last bits rules out nearly every row of a census without a search.
        could_be = np.zeros(1 << 24, bool)
        could_be[shared & 0xFFFFFF] = True
        rows = np.flatnonzero(could_be[prints.astype(np.uint32) & 0xFFFFFF])
        rows = rows[np.argsort(self.fingerprints[rows], kind="stable")]
        earlier = np.arange(len(rows)) - np.searchsorted(self.fingerprints[rows], self.fingerprints[rows])
        repeats = np.array([rows, earlier])[:, earlier > 0]
        return repeats[:, np.argsort(repeats[0])]

    @cached_property
    def profiles(self) -> dict[str, Profile]:
        return {name: profile(column) for name, column in self.table.columns.items()}

    def keys(self, rows: Ints | Sequence[int]) -> Texts:
        """What names a record in every delivery: its id, or else its fingerprint, numbered among identical records."""
        rows = np.asarray(rows, np.int64)
        if self.id_column is not None:
            return self.id_column.cells(rows)
        repeated, earlier = np.asarray(self.repeats)
        copies, (first, stop) = np.zeros(len(rows), np.int64), np.searchsorted(repeated, [rows, rows + 1])
        copies[stop > first] = earlier[first[stop > first]]
        named = zip(self.fingerprints[rows].tolist(), copies.tolist(), strict=True)
        return np.array([f"{number:016x}" + (f"-{copy + 1}" if copy else "") for number, copy in named], object)

    def rows_of(self, ids: Iterable[str]) -> Ints:
        """-1 for an id that is not here."""
        wanted = Column.of(map(str.strip, ids))
        column = self.id_column or Column(np.arange(len(self), dtype=np.int32), self.ids)
        # The few that are wanted are indexed, and the ids are scanned once.
        places = column.values.places_in(wanted.values)[column.codes]
        found, rows = np.flatnonzero(places >= 0), np.full(len(wanted.values), -1, np.int32)
        rows[places[found]] = found
        return rows[wanted.codes]

    def rows_of_keys(self, keys: Iterable[str]) -> Ints:
        if self.id_column is not None:
            return self.rows_of(keys)
        return np.array([self.row_of_fingerprint(key) for key in keys], np.int32)

    def row_of_fingerprint(self, key: str) -> int:
        order, ordered = self._by_fingerprint
        digits, _, copy = key.partition("-")
        try:
            number = np.uint64(int(digits, 16))
            place = int(np.searchsorted(ordered, number)) + int(copy or 1) - 1
        except (ValueError, OverflowError):
            return -1
        return int(order[place]) if 0 <= place < len(order) and ordered[place] == number else -1

    @cached_property
    def _by_fingerprint(self) -> tuple[Ints, Hashes]:
        order = np.argsort(self.fingerprints, kind="stable")
        return order, self.fingerprints[order]


class _Ids(Strings):
    def __init__(self, source: Table, source_rows: Ints, column: Column | None) -> None:
        self._source, self._source_rows, self._column = source, source_rows, column

    def __len__(self) -> int:
        return len(self._source_rows)

    def take(self, places: Ints) -> Strings:
        if (column := self._column) is None:
            return Strings.of_numbers(self._source.file_rows(self._source_rows[places]) + 1)
        return (column.values if column.padded is None else column.padded).take(column.codes_at(places))

    def buffers(self) -> tuple[Bytes, Ints]:
        return self._whole.buffers()

    @cached_property
    def _whole(self) -> Strings:
        column = self._column
        if column is not None and len(column.values) == len(column) and (column.codes[1:] > column.codes[:-1]).all():
            return column.values if column.padded is None else column.padded
        return self.take(np.arange(len(self)))


def prepare_both(a: Table, b: Table, settings: Settings) -> tuple[Records, Records]:
    """Whole names are split by what both files show of their words, so that one name is split alike in each."""
    names = NameSplitter.of_linkage(a, b, settings)
    return prepare(a, settings.a, names), prepare(b, settings.b, names)


def prepare(table: Table, file_settings: FileSettings, names: NameSplitter | None = None) -> Records:
    names = names or NameSplitter([(table, derived) for derived in file_settings.derived or ()])
    originals, recoded = dict(table.columns), dict(table.columns)
    recodes = file_settings.recodes or ()
    derived_names = {derived.name for derived in file_settings.derived or ()}

    def apply(chosen: Iterable[Recode]) -> None:
        for recode in chosen:
            recoded[recode.column] = recoded_column(Table(table.name, recoded)[recode.column], recode)

    apply(recode for recode in recodes if recode.column not in derived_names)
    for derived in file_settings.derived or ():
        column = derive(Table(table.name, recoded), derived, file_settings.date_orders, names)
        originals[derived.name] = recoded[derived.name] = column
        apply(recode for recode in recodes if recode.column == derived.name)

    shown, compared = Table(table.name, originals), Table(table.name, recoded)
    rows = np.arange(len(table), dtype=np.int32)
    if file_settings.filter:
        tests = [meets(shown, condition, file_settings.date_orders) for condition in file_settings.filter]
        rows = rows[np.logical_and.reduce(tests)]
        if not len(rows):
            raise InputError(f"No record of {table.name} passes the filter. Loosen or remove a condition.")
        shown = shown.take(rows)
        kept = {name: shown[name] if c is originals[name] else c.take(rows) for name, c in recoded.items()}
        compared = Table(table.name, kept)
    id_columns = file_settings.id or ()
    ids = _ids(shown, id_columns, table.file_rows(rows)) if id_columns else None
    return Records(table, shown, compared, rows, id_columns, ids)


def recoded_column(column: Column, recode: Recode) -> Column:
    """A value is looked up as typed, and failing that without regard to case."""
    folded = {old.casefold(): new for old, new in recode.table.items()}
    return column.edited(column.among(folded), lambda value: recode.table.get(value, folded[value.casefold()]))


def _ids(table: Table, columns: tuple[str, ...], source_rows: Ints) -> Column:
    ids = table.joined(columns, ID_SEPARATOR)
    where = f"{table.name}, id column{'s' * (len(columns) > 1)} {', '.join(map(repr, columns))}"
    is_empty = ids.values == ID_SEPARATOR * (len(columns) - 1)
    if is_empty.any() and len(empty := np.flatnonzero(is_empty[ids.codes])):
        raise InputError(f"{where}: the id is empty in {_rows(source_rows[empty])}. Fill it in, or choose another id.")
    if not (ids.codes[1:] > ids.codes[:-1]).all() and (counts := ids.counts()).max() > 1:
        code = ids.codes[np.argmax(counts[ids.codes] > 1)]
        others = int(np.sum(counts > 1)) - 1
        raise InputError(
            f"{where}: the id '{ids.values[code][:60]}' is in {_rows(source_rows[ids.codes == code])}"
            + (f", and {others:,} more {'ids are' if others > 1 else 'id is'} repeated" if others else "")
            + ". Give each record an id of its own, or choose other id columns."
        )
    return ids


def _rows(rows: Ints) -> str:
    numbers = [f"{row + 1}" for row in rows[:5].tolist()] + [f"{len(rows) - 5:,} more"] * (len(rows) > 5)
    listed = f"rows {', '.join(numbers[:-1])} and {numbers[-1]}" if len(rows) > 1 else f"row {numbers[0]}"
    return f"{listed} (counting from the row under the header)"
