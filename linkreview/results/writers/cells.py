"""The cells of a table that is to be written, a batch of rows at a time and with no Python string for each."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow.compute as pc

from linkreview.core.progress import Progress
from linkreview.engine.records.strings import Strings
from linkreview.engine.records.table import Column

Cells = np.ndarray | Column | Sequence[str]
"""Text, or numbers with NaN for a blank."""
Columns = Mapping[str, Cells]
Typed = dict[str, np.ndarray | Column]
"""Every column of text is a Column, and every array holds numbers."""
_CELLS_AT_ONCE = 200_000


def typed(columns: Columns) -> Typed:
    if len({len(cells) for cells in columns.values()}) != 1:
        raise ValueError("a table needs columns of one length")
    return {name: _typed(cells) for name, cells in columns.items()}


def _typed(cells: Cells) -> np.ndarray | Column:
    if isinstance(cells, Column):
        return cells
    if not isinstance(cells, np.ndarray) or cells.dtype.kind in "OU":
        return Column(np.arange(len(cells), dtype=np.int32), cells)
    if cells.dtype == np.float32:
        distinct, places = np.unique(cells, return_inverse=True)
        return np.asarray(distinct.astype(str).astype(float)[places])  # so that 0.1 does not become 0.10000000149
    return cells.astype(np.int32) if cells.dtype == bool else cells


def row_count(table: Typed) -> int:
    return len(next(iter(table.values())))


def batches(table: Typed, name: str, progress: Progress) -> Iterator[range]:
    rows, step = row_count(table), max(_CELLS_AT_ONCE // len(table), 1_000)
    for start in range(0, rows, step):
        progress.report(f"Writing {name}", start / rows)
        yield range(start, min(start + step, rows))


def as_texts(cells: np.ndarray | Column, rows: range) -> Strings:
    """Numbers are written as Python writes them, and NaN as a blank."""
    if isinstance(cells, Column):
        return cells.values.take(cells.codes_at(np.arange(rows.start, rows.stop)))
    if cells.dtype.kind == "i":
        return Strings.of_numbers(cells[rows.start : rows.stop])
    distinct, places = np.unique(cells[rows.start : rows.stop], return_inverse=True)
    return Strings.of(repr(number) if number == number else "" for number in distinct.tolist()).take(places)


def side_by_side(*pieces: Strings | str) -> Strings:
    """For each row, its pieces one after another. A plain text is the same in every row."""
    arrays = [Strings.of([each]).arrow()[0] if isinstance(each, str) else each.arrow() for each in (*pieces, "")]
    return Strings.from_arrow(pc.binary_join_element_wise(*arrays))
