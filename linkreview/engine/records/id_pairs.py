"""Files of pairs of ids: true links, decisions, and links made beforehand."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.core.errors import InputError
from linkreview.core.settings.files import FileSettings, Reading
from linkreview.engine.records.outline import NoRecords
from linkreview.engine.records.prepare import ID_SEPARATOR, Records
from linkreview.engine.records.readers import read_table
from linkreview.engine.records.strings import Strings
from linkreview.engine.records.table import Column, Table

_ID_COLUMNS = ("id_a", "id_b")


@dataclass(frozen=True, eq=False)
class PairFile:
    """`rows` (n, 2), `table` and `numbers` (the rows in the file, from 1) are for the pairs with both ids found."""

    name: str
    rows: Ints
    table: Table
    numbers: Ints
    total: int
    warnings: list[str]


def read_pairs(path: Path, a: Records, b: Records, extra: Sequence[str] = ()) -> PairFile:
    table = _read(path, a, b, extra)
    names = _ID_COLUMNS if set(_ID_COLUMNS) <= set(table.columns) else tuple(table.columns)[:2]
    columns = [table[name] for name in names]
    rows = np.column_stack([side.rows_of(c.values)[c.codes] for side, c in zip((a, b), columns, strict=True)])
    found = np.flatnonzero((rows >= 0).all(axis=1))
    warnings = []
    for side, (name, column) in enumerate(zip(names, columns, strict=True)):
        filled = column.filled()
        if blank := np.count_nonzero(~filled):
            warnings.append(f"{table.name}: '{name}' is blank in {blank:,} of the rows, so those rows were left out.")
        if lost := tuple(column.take(np.flatnonzero(filled & (rows[:, side] < 0))).values):
            warnings.append(f"{table.name}: {_not_found(lost, (a, b)[side], (b, a)[side], name)}")
    return PairFile(table.name, rows[found], table.take(found), table.file_rows(found) + 1, len(table), warnings)


def _read(path: Path, a: Records, b: Records, extra: Sequence[str]) -> Table:
    expected = (*_ID_COLUMNS, *extra)
    try:
        source = read_table(path)
        first, second, *_ = (*source.table.columns, "", "")
        if source.understood.header_row and a.rows_of([first])[0] >= 0 and b.rows_of([second])[0] >= 0:
            source = read_table(path, FileSettings(reading=Reading(header_row=0)))
    except NoRecords:
        return Table(path.name, {name: Column.of([]) for name in expected})
    names = [name.casefold().replace(" ", "_").replace("-", "_") for name in source.table.columns]
    if source.understood.header_row == 0:
        names[: len(expected)] = expected[: len(names)]
    if len(set(names)) < 2 or not set(extra) <= set(names):
        raise InputError(f"{path.name} needs the columns {', '.join(expected)}. Name them so in its first row.")
    return Table(source.table.name, dict(zip(names, source.table.columns.values(), strict=True)), source.table.origin)


def _not_found(ids: tuple[str, ...], records: Records, other: Records, column: str) -> str:
    examples = ", ".join(f"'{text[:40]}'" for text in ids[:3]) + ", …" * (len(ids) > 3)
    count = f"{len(ids):,} ids in '{column}' were" if len(ids) > 1 else f"1 id in '{column}' was"
    message = f"{count} not found in {records.table.name} ({examples}), so those rows were left out."
    if records.id_column is None:
        return f"{message} That file has no id column, so its ids are its row numbers."
    lost = Column.of(_without_zeros(Strings.of(ids)))
    places = _without_zeros(records.ids).places_in(lost.values)
    alike = np.flatnonzero(np.isin(lost.codes, places[places >= 0]))
    if len(alike):
        like_it = records.ids[np.argmax(places == lost.codes[alike[0]])]
        return (
            f"{message} {len(alike):,} differ only in leading zeros, as '{ids[alike[0]]}' does from "
            f"'{like_it}': a spreadsheet may have dropped them. Save the ids as text."
        )
    if np.all(other.rows_of(ids) >= 0):
        return f"{message} They are ids of {other.table.name}: the two columns may be the wrong way round."
    if len(records) < len(records.source):
        return f"{message} The filter may have left those records out."
    return message


def _without_zeros(ids: Strings) -> Strings:
    """In each part of an id."""
    between = re.escape(ID_SEPARATOR)
    ids = ids.substituted(rf"\.0($|{between})", r"\1", ids.holding(".0"))
    return ids.substituted(rf"(^|{between})0+", r"\1", ids.starting(b"0") | ids.holding(f"{ID_SEPARATOR}0"))
