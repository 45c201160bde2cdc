"""Excel and OpenDocument workbooks, through python-calamine."""

import zipfile
import zlib
from datetime import date, time, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

import python_calamine as calamine

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.files import Reading
from linkreview.engine.records import limits, outline, xlsx_parts
from linkreview.engine.records.cleaning import without_padding
from linkreview.engine.records.numbers import as_text
from linkreview.engine.records.source import Source, Understood
from linkreview.engine.records.table import Column, Table

Rows = list[list[Any]]
# No date lies further than this from a workbook's first day, either way.
_MOST_DAYS = 690_000
_DAMAGE = (calamine.CalamineError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OverflowError)


def read_excel(path: Path, reading: Reading, progress: Progress) -> Source:
    try:
        return _read(path, reading, progress)
    except BaseException as error:
        # A panic in Rust is no Exception, and its class cannot be imported.
        if not (isinstance(error, _DAMAGE) or type(error).__name__ == "PanicException"):
            raise
        raise InputError(
            f"{path.name} cannot be read as a workbook ({error}). Remove any password, impossible date or stray cell "
            "far from the table, and save it again."
        ) from None


def _read(path: Path, reading: Reading, progress: Progress) -> Source:
    if zipfile.is_zipfile(path):
        xlsx_parts.check_extent(path, progress)
    with calamine.CalamineWorkbook.from_path(path) as book:
        names = tuple(book.sheet_names)
        sheet, filled_sheets = _choose_sheet(book, path, reading.sheet, progress)
    rows: Rows = []
    for row in sheet.iter_rows():
        rows.append(row)
        if len(rows) % 5000 == 0:
            progress.report(f"Reading {path.name}", min(1, len(rows) / sheet.height))
    if path.suffix.lower() in (".xlsx", ".xlsm") and any(time in map(type, row) for row in rows):
        _restore_early_dates(rows, path, sheet.name)

    header, first, titles = outline.find_header(
        _texts(rows[: (reading.header_row or 0) + outline.SAMPLE_ROWS]), reading.header_row
    )
    if first >= len(rows):
        raise outline.NoRecords(path.name)
    tail = _texts(rows[max(first, len(rows) - outline.SAMPLE_ROWS) :])
    footer = outline.count_footer(tail, outline.used_width(titles) or sheet.width, reading.footer_rows)
    stop = len(rows) - footer
    if path.suffix.lower() != ".ods":
        _fill_merged_cells(rows, sheet, first)

    columns, warnings = {}, []
    if filled_sheets > 1:
        warnings.append(f"it has {filled_sheets} sheets, and only '{sheet.name}' was read.")
    for place, name in enumerate(outline.column_names(titles, sheet.width)):
        progress.check()
        cells = [row[place] for row in islice(rows, first, stop)]
        if lost := _blank_lost_dates(cells):
            warnings.append(
                f"column '{name}' has dates that are out of range, in {lost:,} of its cells, which were read as blank. "
                "Correct them, or save the workbook as .xlsx or CSV."
            )
        columns[name] = without_padding(Column.of(cell if type(cell) is str else as_text(cell) for cell in cells))
    understood = Understood(
        header_row=0 if header is None else header + 1,
        sheet=sheet.name,
        sheets=names,
        skipped=outline.skipped_around(first if header is None else header, stop, tail[len(tail) - footer :]),
        warnings=tuple(warnings),
    )
    return Source(Table(path.name, columns), understood)


def _texts(rows: Rows) -> list[list[str]]:
    return [list(map(as_text, row)) for row in rows]


def _choose_sheet(
    book: calamine.CalamineWorkbook, path: Path, wanted: str | None, progress: Progress
) -> tuple[calamine.CalamineSheet, int]:
    """The sheet asked for, or else the largest visible one, of people if any is; and how many held anything."""
    if wanted is not None and wanted not in book.sheet_names:
        raise InputError(f"{path.name} has no sheet '{wanted}'. Choose from: {', '.join(book.sheet_names)}.")
    visible = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.visible == calamine.SheetVisibleEnum.Visible and sheet.typ == calamine.SheetTypeEnum.WorkSheet
    ]
    best, best_merit, filled = None, (False, 0), 0
    for name in visible if wanted is None else [wanted]:
        progress.check()
        sheet = book.get_sheet_by_name(name, load_merged_cells=path.suffix.lower() != ".ods")
        if sheet.height:
            filled += 1
            # Every format takes at least a byte for a cell that it holds.
            limits.check_extent(path.name, sheet.total_height + 1, sheet.width, path.stat().st_size)
            header = outline.find_header(_texts(list(islice(sheet.iter_rows(), outline.SAMPLE_ROWS))))
            if (merit := (outline.is_about_people(header.cells), sheet.height * sheet.width)) > best_merit:
                best, best_merit = sheet, merit
    if best is None:
        raise outline.NoRecords(path.name)
    limits.check_size(path.name, columns=best.width)
    return best, filled


def _restore_early_dates(rows: Rows, path: Path, sheet: str) -> None:
    """calamine takes a date before the workbook's first day for a time of day, so those are read again as numbers."""
    copy, day_zero = xlsx_parts.without_styles(path)
    with calamine.CalamineWorkbook.from_filelike(copy) as book:
        plain: Any = book.get_sheet_by_name(sheet, load_merged_cells=False).iter_rows()
        for row, numbers in zip(rows, plain, strict=True):
            for place in (place for place, cell in enumerate(row) if type(cell) is time):
                days = numbers[place]
                if isinstance(days, float | int) and (-_MOST_DAYS < days < 0 or (days, day_zero.year) == (0, 1904)):
                    row[place] = day_zero + timedelta(seconds=round(days * 86_400))


def _blank_lost_dates(cells: list[Any]) -> int:
    """Among dates, midnight, a duration or a huge number is what is left of a date out of range. Returns how many."""
    kinds = set(map(type, cells))
    if not (any(issubclass(kind, date) for kind in kinds) and kinds & {time, timedelta, float}):
        return 0
    # A number of eight digits may be a date that was typed as 19550403.
    lost = [
        place
        for place, cell in enumerate(cells)
        if cell == time()
        or type(cell) is timedelta
        or (type(cell) is float and abs(cell) > _MOST_DAYS and not 1e6 < cell < 3.2e7)
    ]
    for place in lost:
        cells[place] = ""
    return len(lost)


def _fill_merged_cells(rows: Rows, sheet: calamine.CalamineSheet, first: int) -> None:
    """A cell merged down over several records, such as a household's address, holds for them all."""
    left_edge = sheet.start[1] if sheet.start else 0
    for (top, left), (bottom, right) in sheet.merged_cell_ranges:
        if first <= top < len(rows) and left == right and 0 <= left - left_edge < sheet.width:
            for row in rows[top + 1 : bottom + 1]:
                if any(cell != "" for cell in row):
                    row[left - left_edge] = rows[top][left - left_edge]
