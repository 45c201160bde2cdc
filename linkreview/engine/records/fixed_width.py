"""Text in which each column has its own places on the line."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.files import FixedColumn, Reading
from linkreview.engine.records import limits, outline
from linkreview.engine.records.builder import build_columns
from linkreview.engine.records.cleaning import PADDING
from linkreview.engine.records.numbers import as_text
from linkreview.engine.records.source import Source, Understood
from linkreview.engine.records.strings import Strings
from linkreview.engine.records.table import Table
from linkreview.engine.records.text import LONGEST_LINE, first_lines


def _full(lines: list[str]) -> list[str]:
    """Short lines are titles or totals."""
    shortest = 0.6 * np.median([len(line.rstrip()) for line in lines if line.strip()] or [0])
    return [line for line in lines if len(line.rstrip()) > shortest]


def guess_starts(lines: list[str]) -> list[int]:
    """A column starts, counting from 0, after a place that is blank on every full line."""
    full = _full(lines)
    if not full:
        return [0]
    width = max(map(len, full))
    used = np.array([line.replace("\u00a0", " ").ljust(width) for line in full]).view(np.uint32).reshape(
        len(full), width
    ) != ord(" ")
    ever = used.any(axis=0)
    starts = np.flatnonzero(ever[1:] & ~ever[:-1]) + 1
    # Where the first line has nothing, the gap is one within a column, as between the words of a street's name.
    named = [int(start) for start, stop in pairwise([*starts, width]) if used[0, start:stop].any()]
    return [0, *(start for start in named if ever[:start].any())]


def layout_from(starts: list[int], width: int, names: list[str]) -> tuple[FixedColumn, ...]:
    spans = pairwise([*starts, max(width, starts[-1] + 1)])
    names = outline.column_names(names, len(starts))
    return tuple(FixedColumn(name, start + 1, stop - start) for name, (start, stop) in zip(names, spans, strict=True))


def read_fixed_width(name: str, blocks: Iterator[bytes], reading: Reading, progress: Progress) -> Source:
    skip = max((reading.header_row or 1) - 1, 0)
    start = next(blocks)
    head = first_lines(start, skip + 5000)
    by_bytes = _padded_by_bytes(head[skip:])
    longest = 0

    def lines_of(block: bytes) -> pa.Array:
        nonlocal longest
        whole = Strings(np.frombuffer(block, np.uint8)[:-1], np.array([0, len(block) - 1]))
        lines = pc.split_pattern(whole.arrow(), "\n").flatten()
        longest = max(longest, pc.max((pc.binary_length if by_bytes else pc.utf8_length)(lines)).as_py())
        if longest > LONGEST_LINE:
            raise InputError(f"{name} has a line of over {LONGEST_LINE:,} characters. Choose its format and separator.")
        return lines

    first_block = lines_of(start)
    placed = _as_bytes(head[skip:]) if by_bytes else head[skip:]
    layout = reading.layout or layout_from(guess_starts(placed), longest, [])
    limits.check_size(name, columns=len(layout))

    def cells(line: str) -> list[str]:
        spans = [slice(column.start - 1, column.start - 1 + column.width) for column in layout]
        return [(line.encode()[span].decode(errors="ignore") if by_bytes else line[span]).strip() for span in spans]

    rows = [cells(line) for line in head[: skip + outline.SAMPLE_ROWS]]
    header, first, titles = outline.find_header(rows, reading.header_row)
    if reading.layout and reading.header_row is None and header is not None and not _names(rows[header], layout, rows):
        header, first = None, 0
    footer: list[list[str]] = []

    def records(held: pa.Array) -> Iterator[pa.Array]:
        """The last lines are held back, until it is known whether they are the footer."""
        for block in blocks:
            held = pa.concat_arrays([held, lines_of(block)])
            yield held[: -outline.SAMPLE_ROWS]
            held = held[-outline.SAMPLE_ROWS :]
        last = [cells(line) for line in held[-outline.SAMPLE_ROWS :].to_pylist()]
        footer.extend(last[len(last) - outline.count_footer(last, len(layout), reading.footer_rows) :])
        yield held[: len(held) - len(footer)]

    def column_cells(lines: pa.Array, place: int) -> pa.Array:
        # The last of guessed columns runs to the end of the longest line, which may be yet to come.
        is_open = not reading.layout and place == len(layout) - 1
        span = layout[place].start - 1, layout[place].start - 1 + (LONGEST_LINE if is_open else layout[place].width)
        if by_bytes:
            return pc.utf8_trim(_as_utf8(pc.binary_slice(lines.view(pa.large_binary()), *span)), PADDING)
        return pc.utf8_trim(pc.utf8_slice_codeunits(lines, *span), PADDING)

    columns = build_columns(records(first_block[first:]), len(layout), column_cells, progress)
    if not len(columns[0]):
        raise outline.NoRecords(name)
    if not reading.layout:
        layout = layout_from([column.start - 1 for column in layout], longest, [] if header is None else titles)
    names = outline.column_names([place.name for place in layout], len(layout))
    skipped = outline.skipped_around(first if header is None else header, first + len(columns[0]), footer)
    warning = "its columns were guessed from the gaps between them. Check the layout."
    understood = Understood(
        header_row=0 if header is None else header + 1,
        layout=layout,
        skipped=skipped,
        warnings=() if reading.layout or len(layout) == 1 else (warning,),
    )
    return Source(Table(name, dict(zip(names, columns, strict=True))), understood)


def _as_utf8(cells: pa.Array) -> pa.Array:
    """A column's edge may have cut through a character."""
    try:
        return cells.cast(pa.large_string())
    except pa.ArrowInvalid:
        return Strings.of(map(as_text, cells.to_pylist())).arrow()


def _padded_by_bytes(lines: list[str]) -> bool:
    """Many programs count places in UTF-8 bytes, so that a line with an accent is a character short."""
    full = _full(lines)
    if all(map(str.isascii, full)) or len(set(map(len, full))) == 1:
        return False
    placed = _as_bytes(full)
    return len(set(map(len, placed))) == 1 or len(guess_starts(placed)) > len(guess_starts(full))


def _as_bytes(lines: list[str]) -> list[str]:
    """With a character for each byte. None of those may pass for white space, as some of Latin-1 would."""
    return [line.encode().decode("ascii", "replace") for line in lines]


def _names(row: list[str], layout: tuple[FixedColumn, ...], rows: list[list[str]]) -> bool:
    """A file that comes with a layout seldom has a header, so the row must show itself to be one."""
    same = sum(cell.casefold() == column.name.casefold() for cell, column in zip(row, layout, strict=True))
    return 2 * same >= len(layout) or outline.likeness(row, rows[rows.index(row) + 1 :]).names_columns
