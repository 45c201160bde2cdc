"""What calamine does not tell of an .xlsx file, from the XML inside it."""

import io
import re
import zipfile
from datetime import datetime
from pathlib import Path
from typing import IO

from linkreview.core.progress import Progress
from linkreview.engine.records import limits

# A cell that has content, unlike `<c r="B2" s="1"/>`, which only has a style.
_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d{1,7})"[^>/]*><[^/]')
_COUNTS_FROM_1904 = re.compile(rb'date1904="(1|true)"')
_CHUNK = 2**20


def check_extent(path: Path, progress: Progress) -> None:
    """calamine makes room for every cell out to the furthest, so a stray one must be found before it starts."""
    with zipfile.ZipFile(path) as archive:
        limits.check_unpacked(path.name, path.stat().st_size, sum(part.file_size for part in archive.filelist))
        for part in archive.namelist():
            if part.startswith("xl/worksheets/") and part.endswith(".xml"):
                with archive.open(part) as sheet:
                    limits.check_extent(path.name, *_extent(sheet, progress))


def _extent(sheet: IO[bytes], progress: Progress) -> tuple[int, int, int]:
    """The last row and the last column that hold a cell, and the number of cells."""
    cells, last_row, letters, overlap = 0, 0, {b"A"}, b""
    while chunk := sheet.read(_CHUNK):
        progress.check()
        found = _CELL.findall(overlap + chunk)
        # The chunks overlap, so that no tag is missed for being cut in two.
        cells, overlap = cells + len(found), chunk[-200:]
        letters.update(column for column, _ in found)
        last_row = max(last_row, int(found[-1][1]) if found else 0)
    return last_row, max(map(_column_number, letters)), cells


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def without_styles(path: Path) -> tuple[io.BytesIO, datetime]:
    """A copy, in memory, in which dates are plain numbers of days; and the day that they count from."""
    copy = io.BytesIO()
    with zipfile.ZipFile(path) as archive, zipfile.ZipFile(copy, "w") as plain:
        for part in archive.namelist():
            if not part.endswith("/styles.xml"):
                plain.writestr(part, archive.read(part))
        from_1904 = _COUNTS_FROM_1904.search(archive.read("xl/workbook.xml"))
    copy.seek(0)
    return copy, datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30)
