"""CSV and other delimited text. CleverCSV chooses the separator, and pyarrow parses the rows."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain

import numpy as np

from linkreview.core.progress import Progress
from linkreview.core.settings.files import Reading
from linkreview.engine.records import outline
from linkreview.engine.records.builder import build_columns
from linkreview.engine.records.cleaning import as_entered
from linkreview.engine.records.formulas import unescaped
from linkreview.engine.records.grid import Grid, check_quotes, parse
from linkreview.engine.records.ragged_rows import RaggedRows
from linkreview.engine.records.source import Source, Understood
from linkreview.engine.records.table import Table
from linkreview.engine.records.text import first_lines

SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Vertical bar"}
_DECLARED_SEPARATOR = re.compile(rb'"?sep=([ -~\t])"?(?=\n)')
# These also stand within values, so they count only if every line has as many of them.
_RARE_SEPARATORS = "~^¦#\x01\x1f"
_QUOTED = re.compile(r'"[^"]*"')
_PUNCTUATION = re.compile(r"(?<=\S)[,;](?= \S)")
_WRAPPED = re.compile(rb'^"((?:[^"\n]|"")*+)"$', re.MULTILINE)
# pyarrow splits only at an ASCII character, so this stands in for any other separator.
_STAND_IN = "\x1f"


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


def read_delimited(name: str, blocks: Iterator[bytes], reading: Reading, progress: Progress) -> Source:
    separator, blocks = _separated(blocks, reading.separator)
    mark = separator if "\0" < separator < "\x7f" else _STAND_IN
    parsed = parse(name, (_for_parser(block, separator, mark) for block in blocks), mark)

    grid, text = next(parsed)
    while len(grid) < (reading.header_row or 0) + 1 + outline.SAMPLE_ROWS and (more := next(parsed, None)):
        grid, text = grid + more[0], text + more[1]
    header_row = reading.header_row and 1 + int(np.searchsorted(grid.lines, reading.header_row))
    head = grid[: (header_row or 0) + outline.SAMPLE_ROWS].rows()
    header = outline.find_header(head, header_row)
    width = _width(header.cells, head[header.first :])
    check_quotes(name, grid, text, mark, width or len(header.cells))
    if not width:
        raise outline.NoRecords(name)
    header_line = 0 if header.place is None else int(grid.lines[header.place])
    above = (header_line or int(grid.lines[header.first])) - 1
    ragged, understood = RaggedRows(name, separator, width), Understood()

    def records(held: Grid) -> Iterator[Grid]:
        """The last rows are held back, until it is known whether they are the footer."""
        nonlocal understood
        for grid, text in parsed:
            check_quotes(name, grid, text, mark, width)
            held += grid
            ragged.note(ready := held[: -outline.SAMPLE_ROWS])
            yield ready
            held = held[-outline.SAMPLE_ROWS :]
        tail = held[-outline.SAMPLE_ROWS :].rows()
        footer = tail[len(tail) - outline.count_footer(tail, width, reading.footer_rows) :]
        held = held[: len(held) - len(footer)]
        skipped = outline.skipped_around(above, int(held.lines[-1]) - 1, footer)
        understood = Understood(separator=separator, header_row=header_line, skipped=skipped)
        ragged.note(held)
        yield held

    columns = build_columns(records(grid[header.first :]), width, Grid.column, progress)
    columns = list(progress.map(as_entered, columns))
    if not len(columns[0]):
        raise outline.NoRecords(name)
    ragged.check(columns, reading.footer_rows != 0)
    if mark != separator:
        columns = [each.edited(each.values.holding(mark), lambda x: x.replace(mark, separator)) for each in columns]
    names = outline.column_names([unescaped(cell).replace(mark, separator) for cell in header.cells], width)
    return Source(Table(name, dict(zip(names, columns, strict=True))), understood)


def _separated(blocks: Iterator[bytes], chosen: str | None) -> tuple[str, Iterator[bytes]]:
    """The separator, which the first block shows, and the blocks as they are to be parsed."""
    first = next(blocks)
    separator = chosen or find_separator(first)
    if not separator and _is_wrapped(first[: first.find(b"\n")]):
        first, blocks = _unwrapped(first), map(_unwrapped, blocks)
        separator = find_separator(first)
    if declared := _DECLARED_SEPARATOR.match(first):
        first = first[declared.end() :]
    return separator or ",", chain([first], blocks)


def _is_wrapped(header: bytes) -> bool:
    """A spreadsheet that expects another separator takes each line for one cell, and saves it in quotation marks."""
    return bool(_WRAPPED.fullmatch(header)) and any(header.count(mark.encode()) > 1 for mark in SEPARATORS)


def _unwrapped(data: bytes) -> bytes:
    return _WRAPPED.sub(lambda line: line[1].replace(b'""', b'"'), data)


def _for_parser(data: bytes, separator: str, mark: str) -> bytes:
    """The text with a separator of one byte, and with no spaces before an opening quotation mark."""
    if separator == " ":
        return re.sub(rb"(?m)^ +|(?<= ) +", b"", data)
    byte = mark.encode()
    data = data if mark == separator else data.replace(separator.encode(), byte)
    if b'"' in data and b' "' in data:
        data = re.sub(re.escape(byte) + rb' +"(?!")', lambda _: byte + b'"', data)
    return data


def _width(header: list[str], records: list[list[str]]) -> int:
    """The header's, unless it and the records differ only in separators at the end of the line; 0 with no records."""
    widths = Counter(len(row) for row in records if outline.filled(row))
    usual = max(widths, key=widths.__getitem__, default=0)
    if not (usual and header) or (outline.used_width(header) <= usual <= len(header)):
        return usual
    if usual > len(header) and not any(outline.filled(row[len(header) :]) for row in records if len(row) == usual):
        return usual if widths[usual] > max(1, 0.9 * (widths.total() - 3)) else len(header)
    return len(header)
