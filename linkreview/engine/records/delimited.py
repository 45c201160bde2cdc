"""CSV and other delimited text. pyarrow reads the records; the csv module finds them, and names a faulty line."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.files import Reading
from linkreview.engine.records import arrow, limits, outline
from linkreview.engine.records.formulas import unescaped
from linkreview.engine.records.numbers import stripped
from linkreview.engine.records.source import Source, Understood
from linkreview.engine.records.table import Column, Table
from linkreview.engine.records.text import count_lines

SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Vertical bar"}
_DECLARED_SEPARATOR = re.compile(rb'"?sep=([ -~\t])"?\n')
# These also stand within values, so they count only if they split every line alike.
_RARE_SEPARATORS = "~^¦#\x01\x1f"
_WRAPPED = re.compile(rb'^"(.*)"$', re.MULTILINE)
_TAIL_LINES = 150

csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_LENGTH))


@dataclass(frozen=True)
class _Text:
    name: str
    data: bytes
    separator: str

    def rows(
        self, start: int = 0, stop: int | None = None, first_line: int = 1
    ) -> Iterator[tuple[int, int, list[str]]]:
        """Each row between two offsets, after the line that it starts on and the offset at which it ends."""
        stream = io.BytesIO(self.data)
        stream.seek(start)
        reader = csv.reader(map(bytes.decode, stream), delimiter=self.separator, skipinitialspace=True)
        line = first_line
        try:
            for row in reader:
                yield line, stream.tell(), row
                line = first_line + reader.line_num
                if stop is not None and stream.tell() >= stop:
                    return
        except csv.Error:
            raise limits.long_cell(self.name, f"line {line:,}") from None


def find_separator(data: bytes) -> str | None:
    """The one that splits the most of the first lines into the same number of cells."""
    if declared := _DECLARED_SEPARATOR.match(data):
        return declared[1].decode()
    lines = [line for line in data[: 2**17].decode(errors="ignore").split("\n")[: outline.SAMPLE_ROWS] if line.strip()]

    def regularity(separator: str) -> tuple[float, int]:
        widths = Counter(len(row) for row in csv.reader(lines, delimiter=separator, skipinitialspace=True))
        count, width = max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))
        return count / max(widths.total(), 1), width

    score, best = max(((regularity(separator), separator) for separator in SEPARATORS), key=lambda each: each[0])
    if score[0] > 0.25:
        return best
    # Runs of spaces are the padding of fixed-width columns.
    rare = _RARE_SEPARATORS + " " * (not any("  " in f" {line}" for line in lines))
    return next((each for each in rare if (found := regularity(each))[0] == 1 and found[1] > 2), None)


def read_delimited(name: str, data: bytes, reading: Reading, progress: Progress) -> Source:
    separator = reading.separator or find_separator(data)
    if not separator:
        data = _unwrapped(data)
        separator = find_separator(data) or ","
    text = _Text(name, data, separator)
    head = list(islice(text.rows(), (reading.header_row or 0) + outline.SAMPLE_ROWS))
    rows = [[] if _DECLARED_SEPARATOR.match(data) and line == 1 else row for line, _, row in head]
    limits.check_size(name, columns=max(map(outline.used_width, rows)))
    header_row = reading.header_row and 1 + sum(line < reading.header_row for line, _, _ in head)
    header, first = outline.find_header(rows, header_row)
    widths = Counter(len(row) for row in rows[first:] if outline.filled(row))
    if not widths:
        raise outline.NoRecords(name)
    header_cells = [] if header is None else [unescaped(cell) for cell in rows[header]]
    width = _width(header_cells, rows[first:], widths)
    start, first_line = (head[first - 1][1] if first else 0), head[first][0]
    stop, footer = _footer(text, start, width, reading.footer_rows)
    lines = count_lines(data, start, stop)
    limits.check_size(name, rows=lines)
    if not lines:
        raise outline.NoRecords(name)

    cells = _parse(text, start, stop, width)
    if cells is None:
        cells = _parse_with_care(text, start, stop, first_line, width, progress)
    names = outline.column_names(header_cells, width)
    columns = dict(zip(names, progress.map(_column, cells.columns), strict=True))

    above = head[first if header is None else header][0] - 1
    skipped = outline.skipped_around(above, first_line + lines - 1, footer)
    header_line = 0 if header is None else head[header][0]
    return Source(Table(name, columns), Understood(separator=separator, header_row=header_line, skipped=skipped))


def _unwrapped(data: bytes) -> bytes:
    """A spreadsheet that expects another separator takes each line for one cell, and saves it in quotation marks."""
    header = data[: data.find(b"\n")]
    if not (_WRAPPED.fullmatch(header) and any(header.count(mark.encode()) > 1 for mark in SEPARATORS)):
        return data
    return _WRAPPED.sub(lambda line: line[1].replace(b'""', b'"'), data)


def _width(header: list[str], records: list[list[str]], widths: Counter[int]) -> int:
    """The header's, unless it and the records differ only in separators at the end of the line."""
    usual = widths.most_common(1)[0][0]
    if not header or (outline.used_width(header) <= usual <= len(header)):
        return usual
    if usual > len(header) and not any(outline.filled(row[len(header) :]) for row in records if len(row) == usual):
        return usual if widths[usual] > max(1, 0.9 * (widths.total() - 3)) else len(header)
    return len(header)


def _footer(text: _Text, start: int, width: int, footer_rows: int | None) -> tuple[int, list[list[str]]]:
    """The offset at which the records end, and the rows after it."""
    ends = [len(text.data)]
    while ends[-1] > start and len(ends) <= _TAIL_LINES:
        ends.append(max(start, text.data.rfind(b"\n", 0, ends[-1] - 1) + 1))
    lines = [text.data[begin:end] for begin, end in zip(ends[:0:-1], ends[-2::-1], strict=True)]
    # A line with an odd number of quotation marks is part of a longer row. That is a record, as is a huge line.
    whole = [
        ["?"] * width
        if line.count(b'"') % 2 or len(line) > limits.CELL_LENGTH
        else next(_Text(text.name, line, text.separator).rows())[2]
        for line in lines
    ]
    footer = outline.count_footer(whole, width, footer_rows)
    return ends[footer], whole[len(whole) - footer :]


def _parse(text: _Text, start: int, stop: int, width: int) -> pa.Table | None:
    """None for anything out of the ordinary."""
    quoted = text.data.find(b'"', start, stop) >= 0
    if not text.separator.isascii() or text.separator == " ":
        return None
    names = [str(place) for place in range(width)]
    try:
        cells = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(text.data).slice(start, stop - start)),
            pyarrow.csv.ReadOptions(column_names=names, block_size=2**22),
            pyarrow.csv.ParseOptions(delimiter=text.separator, newlines_in_values=quoted, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    return None if quoted and _quotes_in_doubt(cells, text.separator) else cells


def _quotes_in_doubt(cells: pa.Table, separator: str) -> bool:
    """pyarrow misses a quotation mark after a space, and lets an unclosed one swallow lines without any error."""
    for column in cells.columns:
        broken = column.filter(pc.match_substring(column, "\n"))
        separators = pc.max(pc.count_substring(broken, separator)).as_py() or 0
        if separators >= cells.num_columns - 1 or pc.any(pc.starts_with(column, ' "')).as_py():
            return True
    return bool(cells.columns[-1][-1].as_py().endswith("\n"))


def _parse_with_care(text: _Text, start: int, stop: int, first_line: int, width: int, progress: Progress) -> pa.Table:
    batches, batch = [], []
    overlong: InputError | None = None
    last_cell_blank = False
    begin = start
    for line, end, row in text.rows(start, stop, first_line):
        if text.data.count(b"\n", begin, end) > 1 or end >= stop:
            _check_quotes(text, line, row, width, text.data[begin:end])
        begin = end
        if len(row) != width and outline.filled(row):
            fault = InputError(
                f"{text.name}, line {line:,} has {len(row)} cell{'s' * (len(row) > 1)} where the table has {width}. "
                + (
                    f"Put quotation marks round a value that holds {text.separator!r}, or correct the line."
                    if len(row) > width
                    else "Correct or remove the line, or check that the file was copied to its end."
                )
            )
            if outline.used_width(row) > width or len(row) < width:
                raise fault
            overlong = overlong or fault
        elif outline.filled(row):
            last_cell_blank |= not row[-1].strip()
        batch.append((row + [""] * width)[:width])
        if len(batch) * width >= arrow.STEP:
            progress.report(f"Reading {text.name}", end / stop)
            batches.append(_as_table(batch))
            batch = []
    # An empty cell too many is a stray separator, unless it could be a blank last column that has been pushed along.
    if overlong and last_cell_blank:
        raise overlong
    return pa.concat_tables([*batches, _as_table(batch)] if batch else batches)


def _check_quotes(text: _Text, line: int, row: list[str], width: int, raw: bytes) -> None:
    """A cell may run over several lines, but not over whole records, nor off the end of the file."""
    swallows = any("\n" in cell and cell.count(text.separator) >= width - 1 for cell in row)
    try:
        next(csv.reader(map(bytes.decode, io.BytesIO(raw)), delimiter=text.separator, strict=True))
        well_formed = True
    except csv.Error:
        well_formed = False
    if any("\n" in cell for cell in row) and (not well_formed or (swallows and _lines_are_records(text, raw, width))):
        raise InputError(f"{text.name}, line {line:,} opens a quotation mark that it does not close. Correct the line.")


def _lines_are_records(text: _Text, raw: bytes, width: int) -> bool:
    return all(line.count(text.separator.encode()) >= width - 1 for line in raw.splitlines())


def _as_table(rows: list[list[str]]) -> pa.Table:
    columns = [arrow.from_texts(cells) for cells in zip(*rows, strict=True)]
    return pa.Table.from_arrays(columns, [str(place) for place in range(len(columns))])


def _column(cells: pa.ChunkedArray) -> Column:
    column = arrow.to_column(cells)
    if not any(pc.any(pc.starts_with(cells, guard)).as_py() for guard in ("'", '="')):
        return column
    return stripped(column.mapped(map(unescaped, column.values if column.padded is None else column.padded)))
