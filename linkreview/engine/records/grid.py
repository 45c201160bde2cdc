"""Blocks of delimited text as blocks of cells, parsed by pyarrow."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from linkreview.core.arrays import Ints
from linkreview.core.errors import InputError
from linkreview.engine.records import arrow, limits
from linkreview.engine.records.text import count_lines


@dataclass(frozen=True, eq=False)
class Grid:
    """Consecutive rows, padded with blanks. `widths` is how many cells each had, and `lines` where it starts.

    Lines count from 1, and `lines` ends with the line after the last.
    """

    columns: list[pa.ChunkedArray]
    widths: Ints
    lines: Ints

    def __len__(self) -> int:
        return len(self.widths)

    def __getitem__(self, rows: slice) -> "Grid":
        start, stop, _ = rows.indices(len(self))
        return Grid(
            [cells[start:stop] for cells in self.columns], self.widths[start:stop], self.lines[start : stop + 1]
        )

    def __add__(self, following: "Grid") -> "Grid":
        columns = [
            pa.chunked_array([*self.column(place).chunks, *following.column(place).chunks], pa.string())
            for place in range(max(len(self.columns), len(following.columns)))
        ]
        widths, lines = np.append(self.widths, following.widths), np.append(self.lines[:-1], following.lines)
        return Grid(columns, widths, lines)

    def column(self, place: int) -> pa.ChunkedArray:
        if place < len(self.columns):
            return self.columns[place]
        return arrow.without_nulls(pa.chunked_array([pa.nulls(len(self), pa.string())]))

    def rows(self) -> list[list[str]]:
        cells = zip(*(column.to_pylist() for column in self.columns), strict=True)
        return [list(row[:width]) for row, width in zip(cells, self.widths, strict=True)]


def parse(name: str, blocks: Iterable[bytes], mark: str) -> Iterator[tuple[Grid, bytes]]:
    """Each grid with its text. A quoted cell may run past the end of a block, and then waits for the next."""
    line, width, waiting, tried = 1, 1, [], 0
    for block in blocks:
        waiting.append(block)
        # Parsing again only when the text has doubled keeps the time linear. Each column costs something in each
        # block, so those of a table with hundreds of columns are made larger.
        if sum(map(len, waiting)) < max(2 * tried, 16 * width**2):
            continue
        text = b"".join(waiting)
        grid, is_open = _parse(name, text, mark, line, width)
        waiting, tried, width = [], 0, int(np.median(grid.widths[-5:]))
        if is_open:
            grid = grid[:-1]
            cut = _line_starts(text)[grid.lines[-1] - line]
            text, waiting, tried = text[:cut], [text[cut:]], len(text) - cut
            if tried > limits.ROW_BYTES:
                raise limits.long_cell(name, f"line {grid.lines[-1]:,}")
        line = int(grid.lines[-1])
        yield grid, text
    if text := b"".join(waiting):
        yield _parse(name, text, mark, line, width)[0], text


def _parse(name: str, text: bytes, mark: str, line: int, width: int) -> tuple[Grid, bool]:
    """With whether the last row is left open. `width` is a guess, which grows whenever a row is found to be wider."""
    wider: list[pyarrow.csv.InvalidRow] = []
    has_quotes = b'"' in text
    options = pyarrow.csv.ParseOptions(
        delimiter=mark,
        newlines_in_values=has_quotes,
        ignore_empty_lines=False,
        pad_short_rows=True,
        invalid_row_handler=lambda row: wider.append(row) or "error",  # type: ignore[func-returns-value]
    )
    while True:
        names = [str(place) for place in range(width)]
        try:
            cells = pyarrow.csv.read_csv(
                pa.BufferReader(text),
                pyarrow.csv.ReadOptions(column_names=names, block_size=len(text) + 1, use_threads=False),
                options,
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
            )
            lines = count_lines(text) if has_quotes else len(cells)
            grid = _as_grid(cells.columns, line, lines, has_quotes)
            return grid, bool(grid.lines[-1] > line + lines)
        except pa.ArrowInvalid:
            if not wider:
                raise limits.long_cell(name, "a line") from None
        row = wider.pop()
        limits.check_size(name, columns=row.actual_columns)
        # A row has a byte for each of its cells, so a width past this is that of a few rows only.
        if row.actual_columns * count_lines(text) > 4 * len(text) + 2**24:
            line += text.count(b"\n", 0, text.find(row.text.encode()))
            raise InputError(f"{name}, line {line:,} has {row.actual_columns:,} cells, far more than most. Correct it.")
        width = max(row.actual_columns, width + width // 4)


def _as_grid(columns: list[pa.ChunkedArray], line: int, lines: int, has_quotes: bool) -> Grid:
    rows = len(columns[0])
    widths, spans = np.full(rows, len(columns), np.int32), np.ones(rows + 1, np.int64)
    for column in columns:
        if column.null_count:
            widths -= arrow.to_numpy(column.is_null().cast(pa.int8()), np.int8)
    columns = [arrow.without_nulls(column) if column.null_count else column for column in columns]
    # A quotation mark that is left open in the last line takes in its line feed, so that row is always counted.
    start = rows - 1 if rows == lines else 0
    for column in columns if has_quotes else ():
        spans[start + 1 :] += _counts(column[start:], "\n")
    spans[0] = line
    return Grid(columns, widths, spans.cumsum())


def _counts(cells: pa.ChunkedArray, text: str) -> Ints:
    return arrow.to_numpy(pc.count_substring(cells, text), np.int32)


def _line_starts(text: bytes) -> Ints:
    """With the end of the text as the last."""
    return np.append(0, np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n")) + 1)


def check_quotes(name: str, grid: Grid, text: bytes, mark: str, width: int) -> None:
    """A cell may run over several lines, but not over whole records, nor off the end of the file."""
    if grid.lines[-1] - grid.lines[0] == len(grid):
        return
    swallows = np.any([(_counts(cells, "\n") > 0) & (_counts(cells, mark) >= width - 1) for cells in grid.columns], 0)
    starts, places = _line_starts(text), grid.lines - grid.lines[0]
    swallows[-1] |= places[-1] >= len(starts)
    for row in np.flatnonzero(swallows):
        raw = text[starts[places[row]] : starts[min(places[row + 1], len(starts) - 1)]]
        if raw.count(b'"') % 2 or all(each.count(mark.encode()) >= width - 1 for each in raw.splitlines() if each):
            raise InputError(
                f"{name}, line {grid.lines[row]:,} opens a quotation mark that it does not close. Correct the line."
            )
