"""The rows within a table that are not records."""

import numpy as np

from linkreview.core.arrays import Flags, Ints
from linkreview.engine.records import outline
from linkreview.engine.records.table import Table

# A total's label stands in one of the first columns.
_LABEL_COLUMNS = 3


def non_records(table: Table, header_row: int | None, has_totals: bool) -> dict[str, Flags]:
    """The rows of each kind. A file that has no `header_row`, not even 0, was not laid out by a person."""
    names = list(table.columns)
    found = {
        "empty": _rows_holding(table, dict.fromkeys(names, "")),
        "the header again": _rows_holding(table, {name: name for name in names}) & (len(names) > 1),
    }
    if header_row:
        head = np.flatnonzero(~(found["empty"] | found["the header again"]))[: outline.SAMPLE_ROWS]
        labels = head[: outline.count_labels(_cells(table, head))]
        found["labels or units under the header"] = _flags(labels, len(table))
    if has_totals and header_row is not None and len(names) > 1:
        found["totals"] = _flags(_subtotals(table), len(table))
    return found


def _flags(rows: Ints, length: int) -> Flags:
    return np.bincount(rows, minlength=length) > 0


def _cells(table: Table, rows: Ints) -> list[outline.Row]:
    return list(zip(*(column.cells(rows) for column in table.columns.values()), strict=True))


def _rows_holding(table: Table, values: dict[str, str]) -> Flags:
    rows = np.ones(len(table), bool)
    for name, column in sorted(table.columns.items(), key=lambda item: len(item[1].values)):
        rows &= (column.values == values[name])[column.codes]
        if not rows.any():
            break
    return rows


def _subtotals(table: Table) -> Ints:
    from linkreview.engine.records import arrow

    columns = list(table.columns.values())
    # Only a narrow table can have a total that fills its row, so most rows of a wide one need no search.
    rows = np.arange(len(table))
    if len(columns) > _LABEL_COLUMNS:
        rows = rows[np.sum([column.filled() for column in columns], axis=0) <= max(3, len(columns) // 2)]
    labelled = np.zeros(len(rows), bool)
    for column in columns[:_LABEL_COLUMNS]:
        codes = column.codes[rows]
        used = _flags(codes, len(column.values))
        used[used] = arrow.matching(column.values[used], outline.TOTAL_WORDS)
        labelled |= used[codes]
    rows = rows[labelled]
    return rows[[outline.is_subtotal(row) for row in _cells(table, rows)]]
