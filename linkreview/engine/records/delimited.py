"""CSV and other delimited text. CleverCSV chooses the separator, and pyarrow parses the rows."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from linkreview.core.arrays import Ints
from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.files import Reading
from linkreview.engine.records import arrow, limits, outline
from linkreview.engine.records.formulas import unescaped
from linkreview.engine.records.numbers import stripped
from linkreview.engine.records.source import Source, Understood
from linkreview.engine.records.table import Column, Table
from linkreview.engine.records.text import count_lines, first_lines

SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Vertical bar"}
_DECLARED_SEPARATOR = re.compile(rb'"?sep=([ -~\t])"?(?=\n)')
# These also stand within values, so they count only if every line has as many of them.
_RARE_SEPARATORS = "~^¦#\x01\x1f"
_QUOTED = re.compile(r'"[^"]*"')
_PUNCTUATION = re.compile(r"(?<=\S)[,;](?= \S)")
_WRAPPED = re.compile(rb'^"((?:[^"\n]|"")*+)"$', re.MULTILINE)
# pyarrow splits only at an ASCII character, so this stands in for any other separator.
_STAND_IN = "\x1f"
_BLOCK_SIZES = 2**22, 2**28


@dataclass(frozen=True, eq=False)
class _Grid:
    """Every row of a file, padded with blanks. `widths` is how many cells each had, and `lines` where it starts.

    Lines count from 1, and `lines` ends with the line after the last.
    """

    columns: list[pa.ChunkedArray]
    widths: Ints
    lines: Ints

    def rows(self, start: int, stop: int) -> list[list[str]]:
        cells = zip(*(column[start:stop].to_pylist() for column in self.columns), strict=True)
        return [list(row[:width]) for row, width in zip(cells, self.widths[start:stop], strict=True)]


def find_separator(data: bytes) -> str | None:
    if declared := _DECLARED_SEPARATOR.match(data):
        return declared[1].decode()
    lines = [line for line in first_lines(data, outline.SAMPLE_ROWS) if line.strip()]
    bare = [_QUOTED.sub("q", line) for line in lines]
    # Runs of spaces are the padding of fixed-width columns, in which a comma between words is punctuation.
    padded = sum("  " in f" {line}" for line in bare)
    if 2 * padded > len(bare):
        bare = [_PUNCTUATION.sub("", line) for line in bare]
    marks = [mark for mark in SEPARATORS if 4 * sum(mark in line for line in bare) > len(bare)]
    rare = _RARE_SEPARATORS + " " * (not padded)
    marks = marks or [mark for mark in rare if _splits_alike(bare, mark)][:1]
    if len(marks) < 2:
        return next(iter(marks), None)  # which spares most runs the seventh of a second that CleverCSV takes to load
    import clevercsv

    # Beside another separator, a comma before a space is punctuation, as in `Müller, Anna`.
    sample = "\n".join(lines).replace(", ", " ").replace("\0", "")[: 2**16]
    dialect = clevercsv.Detector().detect(sample, delimiters=marks)
    return dialect.delimiter if dialect and dialect.delimiter in marks else marks[0]


def _splits_alike(lines: list[str], mark: str) -> bool:
    counts = {line.count(mark) for line in lines}
    return len(counts) == 1 and min(counts) > 1


def read_delimited(name: str, data: bytes, reading: Reading, progress: Progress) -> Source:
    separator = reading.separator or find_separator(data)
    if not separator:
        data = _unwrapped(data)
        separator = find_separator(data) or ","
    if declared := _DECLARED_SEPARATOR.match(data):
        data = data[declared.end() :]
    data, mark = _for_parser(data, separator)
    grid = _parse(name, data, mark)
    progress.check()

    count = len(grid.widths)
    header_row = reading.header_row and 1 + int(np.searchsorted(grid.lines, reading.header_row))
    head = grid.rows(0, (header_row or 0) + outline.SAMPLE_ROWS)
    header = outline.find_header(head, header_row)
    width = _width(header.cells, head[header.first :])
    _check_quotes(name, data, mark, grid, width or len(header.cells))
    tail = grid.rows(max(header.first, count - outline.SAMPLE_ROWS), count)
    footer = tail[len(tail) - outline.count_footer(tail, width, reading.footer_rows) :]
    first, stop = header.first, count - len(footer)
    if not width or first >= stop:
        raise outline.NoRecords(name)

    columns = list(progress.map(_column, (cells[first:stop] for cells in grid.columns)))
    _check_widths(name, separator, grid, columns, first, width, reading.footer_rows != 0)
    if mark != separator:
        columns = [column.mapped(value.replace(mark, separator) for value in column.values) for column in columns]
    names = outline.column_names([unescaped(cell).replace(mark, separator) for cell in header.cells], width)
    header_line = 0 if header.place is None else int(grid.lines[header.place])
    skipped = outline.skipped_around((header_line or int(grid.lines[first])) - 1, int(grid.lines[stop]) - 1, footer)
    understood = Understood(separator=separator, header_row=header_line, skipped=skipped)
    return Source(Table(name, dict(zip(names, columns, strict=False))), understood)


def _unwrapped(data: bytes) -> bytes:
    """A spreadsheet that expects another separator takes each line for one cell, and saves it in quotation marks."""
    header = data[: data.find(b"\n")]
    if not (_WRAPPED.fullmatch(header) and any(header.count(mark.encode()) > 1 for mark in SEPARATORS)):
        return data
    return _WRAPPED.sub(lambda line: line[1].replace(b'""', b'"'), data)


def _for_parser(data: bytes, separator: str) -> tuple[bytes, str]:
    """The text with a separator of one byte, and with no spaces before an opening quotation mark."""
    if separator == " ":
        return re.sub(rb"(?m)^ +|(?<= ) +", b"", data), separator
    mark = separator if "\0" < separator < "\x7f" else _STAND_IN
    byte = mark.encode()
    data = data if mark == separator else data.replace(separator.encode(), byte)
    if b' "' in data:
        data = re.sub(re.escape(byte) + rb' +"(?!")', lambda _: byte + b'"', data)
    return data, mark


def _parse(name: str, data: bytes, mark: str) -> _Grid:
    """The width is not known beforehand, so it grows whenever a row is found to be wider."""
    lines, width, blocks = count_lines(data), 1, list(_BLOCK_SIZES)
    wider: list[pyarrow.csv.InvalidRow] = []
    options = pyarrow.csv.ParseOptions(
        delimiter=mark,
        newlines_in_values=b'"' in data,
        ignore_empty_lines=False,
        pad_short_rows=True,
        invalid_row_handler=lambda row: wider.append(row) or "error",  # type: ignore[func-returns-value]
    )
    while blocks:
        names = [str(place) for place in range(width)]
        try:
            cells = pyarrow.csv.read_csv(
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(column_names=names, block_size=blocks[0], use_threads=False),
                options,
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
            )
            return _as_grid(cells.columns, lines)
        except pa.ArrowInvalid:
            if not wider:
                del blocks[0]  # a row was longer than a block
                continue
        row = wider.pop()
        limits.check_size(name, columns=row.actual_columns)
        # A row has a byte for each of its cells, so a width past this is that of a few rows only.
        if row.actual_columns * lines > 4 * len(data) + 2**24:
            line = data.count(b"\n", 0, data.find(row.text.encode())) + 1
            raise InputError(f"{name}, line {line:,} has {row.actual_columns:,} cells, far more than most. Correct it.")
        width = max(row.actual_columns, width + width // 4)
    raise limits.long_cell(name, "a line")


def _as_grid(columns: list[pa.ChunkedArray], lines: int) -> _Grid:
    rows = len(columns[0])
    widths, spans = np.full(rows, len(columns), np.int32), np.ones(rows + 1, np.int64)
    for column in columns:
        if column.null_count:
            widths -= arrow.to_numpy(column.is_null().cast(pa.int8()), np.int8)
    columns = [arrow.without_nulls(column) for column in columns]
    # A quotation mark that is left open in the last line takes in its line feed, so that row is always counted.
    start = rows - 1 if rows == lines else 0
    for column in columns:
        spans[start + 1 :] += _counts(column[start:], "\n")
    return _Grid(columns, widths, spans.cumsum())


def _counts(cells: pa.ChunkedArray, text: str) -> Ints:
    return arrow.to_numpy(pc.count_substring(cells, text), np.int32)


def _width(header: list[str], records: list[list[str]]) -> int:
    """The header's, unless it and the records differ only in separators at the end of the line; 0 with no records."""
    widths = Counter(len(row) for row in records if outline.filled(row))
    usual = max(widths, key=widths.__getitem__, default=0)
    if not (usual and header) or (outline.used_width(header) <= usual <= len(header)):
        return usual
    if usual > len(header) and not any(outline.filled(row[len(header) :]) for row in records if len(row) == usual):
        return usual if widths[usual] > max(1, 0.9 * (widths.total() - 3)) else len(header)
    return len(header)


def _check_quotes(name: str, data: bytes, mark: str, grid: _Grid, width: int) -> None:
    """A cell may run over several lines, but not over whole records, nor off the end of the file."""
    spanning = np.diff(grid.lines) > 1
    if not spanning.any():
        return
    swallows = np.any([(_counts(cells, "\n") > 0) & (_counts(cells, mark) >= width - 1) for cells in grid.columns], 0)
    swallows[-1] = spanning[-1]
    starts = np.flatnonzero(np.frombuffer(b"\n" + data, np.uint8) == ord("\n"))
    for row in np.flatnonzero(swallows):
        line, following = grid.lines[row : row + 2]
        raw = data[starts[line - 1] : starts[min(following, len(starts)) - 1]]
        if raw.count(b'"') % 2 or all(each.count(mark.encode()) >= width - 1 for each in raw.splitlines() if each):
            raise InputError(f"{name}, line {line:,} opens a quotation mark that it does not close. Correct the line.")


def _check_widths(
    name: str, separator: str, grid: _Grid, columns: list[Column], first: int, width: int, has_totals: bool
) -> None:
    """Refuse a record with too many or too few cells. `columns` start at the grid's row `first`."""
    widths = grid.widths[first : first + len(columns[0])]
    if (widths == width).all():
        return
    filled = np.array([column.filled() for column in columns])
    is_record = filled.any(axis=0)
    # An empty cell too many is a stray separator, unless it could be a blank last column that has been pushed along.
    could_be_pushed = (is_record & (widths == width) & ~filled[width - 1]).any()
    too_many = filled[width:].any(axis=0) | ((widths > width) & could_be_pushed)
    for row in map(int, np.flatnonzero(is_record & (too_many | (widths < width)))):
        if not (has_totals and outline.is_subtotal([column[row] for column in columns[:width]])):
            raise InputError(
                f"{name}, line {grid.lines[first + row]:,} has {widths[row]} cell{'s' * int(widths[row] > 1)} where "
                f"the table has {width}. "
                + (
                    f"Put quotation marks round a value that holds {separator!r}, or correct the line."
                    if too_many[row]
                    else "Correct or remove the line, or check that the file was copied to its end."
                )
            )


def _column(cells: pa.ChunkedArray) -> Column:
    if pc.any(pc.ends_with(cells, ' ""')).as_py():
        cells = pc.replace_substring_regex(cells, '^ +""$', "")  # an empty quoted cell after a space
    column = arrow.to_column(cells)
    if not any(pc.any(pc.starts_with(cells, guard)).as_py() for guard in ("'", '="')):
        return column
    return stripped(column.mapped(map(unescaped, column.values if column.padded is None else column.padded)))
