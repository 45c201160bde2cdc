"""Excel and OpenDocument workbooks, through python-calamine."""

import zipfile
from itertools import islice
from pathlib import Path

import python_calamine as calamine

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.files import Reading
from linkreview.engine.records import limits, outline
from linkreview.engine.records.numbers import as_text, stripped
from linkreview.engine.records.source import Source, Understood
from linkreview.engine.records.table import Column, Table


def read_excel(path: Path, reading: Reading, progress: Progress) -> Source:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                limits.check_unpacked(path.name, path.stat().st_size, sum(part.file_size for part in archive.filelist))
        with calamine.CalamineWorkbook.from_path(path) as book:
            names = tuple(book.sheet_names)
            sheet, filled_sheets = _choose_sheet(book, path.name, reading.sheet, progress)
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path.name} cannot be read as a workbook ({error}). Remove any password and any stray cells "
            "far from the table, and save it again."
        ) from None
    limits.check_size(path.name, sheet.height, sheet.width)

    rows = []
    for row in sheet.iter_rows():
        rows.append([cell if type(cell) is str else as_text(cell) for cell in row])
        if len(rows) % 5000 == 0:
            progress.report(f"Reading {path.name}", min(1, len(rows) / sheet.height))
    header, first = outline.find_header(rows[: (reading.header_row or 0) + outline.SAMPLE_ROWS], reading.header_row)
    if first >= len(rows):
        raise outline.NoRecords(path.name)
    header_cells = [] if header is None else rows[header]
    width = outline.used_width(header_cells) or sheet.width
    stop = len(rows) - outline.count_footer(rows[first:], width, reading.footer_rows)
    columns = {
        name: stripped(Column.of(row[place] for row in islice(rows, first, stop)))
        for place, name in enumerate(outline.column_names(header_cells, sheet.width))
    }

    warning = f"it has {filled_sheets} sheets, and only the largest, '{sheet.name}', was read."
    understood = Understood(
        header_row=0 if header is None else header + 1,
        sheet=sheet.name,
        sheets=names,
        skipped=outline.skipped_around(first if header is None else header, stop, rows[stop:]),
        warnings=(warning,) if filled_sheets > 1 else (),
    )
    return Source(Table(path.name, columns), understood)


def _choose_sheet(
    book: calamine.CalamineWorkbook, file: str, wanted: str | None, progress: Progress
) -> tuple[calamine.CalamineSheet, int]:
    """The sheet asked for, or else the largest that is visible; and how many held anything."""
    if wanted is not None and wanted not in book.sheet_names:
        raise InputError(f"{file} has no sheet '{wanted}'. Choose from: {', '.join(book.sheet_names)}.")
    visible = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.visible == calamine.SheetVisibleEnum.Visible and sheet.typ == calamine.SheetTypeEnum.WorkSheet
    ]
    largest, filled = None, 0
    for name in visible if wanted is None else [wanted]:
        progress.check()
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.height:
            filled += 1
            if largest is None or sheet.height * sheet.width > largest.height * largest.width:
                largest = sheet
    if largest is None:
        raise outline.NoRecords(file)
    return largest, filled
