"""Excel workbooks. xlsxwriter makes an empty one, with its styles.

It is slow over cells, so the rows are written into its sheet in bulk, as the inline strings and numbers of ECMA-376.
"""

import io
import re
from datetime import datetime
from functools import partial
from html import escape
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import xlsxwriter
from xlsxwriter.utility import xl_col_to_name

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.engine.records.strings import Strings
from linkreview.engine.records.table import Column
from linkreview.results.writers.cells import Columns, Typed, as_texts, batches, row_count, side_by_side, typed

EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CELL = 1_048_575, 16_384, 32_767
_SHEET = "xl/worksheets/sheet1.xml"
# Styles are numbered in the order in which the empty workbook first uses them.
_BOLD, _TEXT = 1, 2
# XML cannot hold these, so Excel writes them as _x0001_. The underscore of a text that looks so is written likewise.
_UNWRITABLE = "[\x00-\x08\x0b-\x1f\ufffe\uffff]"
_TO_BE_CODED = re.compile(f"{_UNWRITABLE}|_(?=x[0-9a-fA-F]{{4}}_)")
_MARKUP_BYTES, _MOST_BYTES_A_CHARACTER = 100, 7


def write_workbook(path: Path, name: str, columns: Columns, progress: Progress) -> None:
    table = typed(columns)
    is_huge = _checked_size(table, name) >= 2**31
    with _empty_workbook(table) as empty, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as book:
        for part in empty.namelist():
            # Only where it is needed, because not every spreadsheet program reads Zip64.
            with book.open(part, "w", force_zip64=is_huge and part == _SHEET) as file:
                if part != _SHEET:
                    file.write(empty.read(part))
                    continue
                before, _, after = re.split(rb"(?s)(?<=<sheetData>)(.*)(?=</sheetData>)", empty.read(part))
                file.write(before + _rows(typed({column: [column] for column in table}), range(1), 1, _BOLD))
                for rows in progress.map(partial(_rows, table), batches(table, name, progress)):
                    file.write(rows)
                file.write(after)


def _checked_size(table: Typed, name: str) -> int:
    """The most bytes that the sheet can have."""
    rows, advice = row_count(table), "Write it as .csv or .parquet instead."
    if rows > EXCEL_ROWS or len(table) > EXCEL_COLUMNS:
        raise InputError(
            f"{name} would have {rows:,} rows and {len(table):,} columns, and Excel holds {EXCEL_ROWS:,} "
            f"and {EXCEL_COLUMNS:,}. {advice}"
        )
    size = _MARKUP_BYTES * (rows + 1) * (len(table) + 1)
    for column, cells in table.items():
        if isinstance(cells, Column):
            lengths = as_texts(cells, range(rows)).lengths()
            if lengths.max(initial=0) > EXCEL_CELL:
                raise InputError(f"{name}: column '{column}' has a cell longer than Excel's {EXCEL_CELL:,}. {advice}")
            size += _MOST_BYTES_A_CHARACTER * (int(lengths.sum()) + len(column))
    return size


def _empty_workbook(table: Typed) -> ZipFile:
    """A blank in each style marks the corners of the table, which also gives the sheet its dimensions."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for place, column in enumerate(table):
            sheet.set_column(place, place, max(12, len(column) + 2))
        sheet.write_blank(row_count(table), len(table) - 1, None, book.add_format({"num_format": "@"}))
        sheet.write_blank(0, 0, None, book.add_format({"bold": True}))
    return ZipFile(file)


def _rows(table: Typed, rows: range, first: int = 2, style: int = _TEXT) -> bytes:
    """The table's row 0 is the sheet's row `first`."""
    numbers, pieces = Strings.of_numbers(first + np.arange(rows.start, rows.stop)), []
    for place, cells in enumerate(table.values()):
        texts = as_texts(cells, rows)
        if isinstance(cells, Column):
            special, blank = texts.matching(f"[&<>]|_x|{_UNWRITABLE}"), texts == ""
            opening = f'" s="{style}" t="inlineStr"><is><t xml:space="preserve">'
            content = opening, texts.replaced(special, map(_escaped, texts[special])), "</t></is></c>"
        else:
            content, blank = ('"><v>', texts, "</v></c>"), ~np.isfinite(cells[rows.start : rows.stop])
        written = side_by_side(f'<c r="{xl_col_to_name(place)}', numbers, *content)
        pieces.append(written.replaced(blank, [""] * np.count_nonzero(blank)))
    return side_by_side('<row r="', numbers, '">', *pieces, "</row>").data.tobytes()


def _escaped(text: str) -> str:
    return escape(_TO_BE_CODED.sub(lambda found: f"_x{ord(found[0]):04X}_", text), quote=False)
