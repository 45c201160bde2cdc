"""The rows within a table that are not records."""

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.engine.records import outline
from linkreview.engine.records.table import Table

# A total's label stands in one of the first columns.
_LABEL_COLUMNS = 3


def non_records(table: Table, header_row: int | None, has_totals: bool) -> dict[str, Ints]:
    """The rows of each kind. A file that has no `header_row`, not even 0, was not laid out by a person."""
    names = list(table.columns)
    found = {"empty": _rows_holding(table, dict.fromkeys(names, ""))}
    if len(names) > 1:
        found["the header again"] = _rows_holding(table, {name: name for name in names})
    if header_row:
        others = np.concatenate(list(found.values()))
        head = np.setdiff1d(np.arange(min(len(table), outline.SAMPLE_ROWS + len(others))), others)[
            : outline.SAMPLE_ROWS
        ]
        found["labels or units under the header"] = head[: outline.count_labels(_cells(table, head))]
    if has_totals and header_row is not None and len(names) > 1:
        found["totals"] = _subtotals(table)
    return found


def _cells(table: Table, rows: Ints) -> list[outline.Row]:
    return list(zip(*(column.cells(rows) for column in table.columns.values()), strict=True))


def _rows_holding(table: Table, values: dict[str, str]) -> Ints:
    rows = None
    for name, column in sorted(table.columns.items(), key=lambda item: len(item[1].values)):
        if not len(code := np.flatnonzero(column.values == values[name])):
            return code
        rows = np.flatnonzero(column.codes == int(code[0])) if rows is None else rows[column.codes[rows] == code[0]]
        if not len(rows):
            break
    assert rows is not None
    return rows


def _subtotals(table: Table) -> Ints:
    columns = list(table.columns.values())
    filled = np.zeros(len(table), np.int16)
    for column in columns:
        filled += column.filled()
    # Only a narrow table can have a total that fills its row, so most rows of a wide one need no search.
    rows = np.flatnonzero(filled <= max(_LABEL_COLUMNS, len(columns) // 2))
    labelled = np.zeros(len(rows), bool)
    for column in columns[:_LABEL_COLUMNS] if len(rows) else ():
        column = column.take(rows)
        labelled |= column.values.matching(outline.TOTAL_WORDS, ignore_case=True)[column.codes]
    rows = rows[labelled]
    return rows[[outline.is_subtotal(row) for row in _cells(table, rows)]]
