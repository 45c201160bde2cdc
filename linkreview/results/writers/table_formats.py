"""A table in each format that can be written. Text stays text, and the same table gives the same bytes."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.engine.records.formulas import escaped
from linkreview.engine.records.table import Column

Cells = np.ndarray | Column | Sequence[str]
"""Text, or numbers with NaN for a blank."""
Columns = Mapping[str, Cells]
Writer = Callable[[Path, str, Columns, Progress], None]

EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CELL = 1_048_575, 16_384, 32_767
_STEP = 5_000
_NEEDS_CARE = re.compile(r"""[,"\n\r]|\0['=+\-@\t]""")
_NEEDS_QUOTES = re.compile(r'[,"\n\r]')
_RESERVED = re.compile(
    r"_all|_b|_coef|_cons|_n|_pi|_pred|_rc|_se|_skip|byte|double|float|if|in|int|long|str\d+|strl|using|with"
    r"|all|and|by|eq|ge|gt|le|lt|ne|not|or|to",
    re.IGNORECASE,
)


def writer_for(path: Path) -> Writer:
    if path.suffix.lower() not in WRITERS:
        raise InputError(f"{path}: the name must end in one of {', '.join(WRITERS)}, which sets the format.")
    return WRITERS[path.suffix.lower()]


def _arrays(columns: Columns) -> dict[str, np.ndarray]:
    arrays = {}
    for name, cells in columns.items():
        array = cells.cells() if isinstance(cells, Column) else cells
        array = array if isinstance(array, np.ndarray) else np.array(array, object)
        if array.dtype == np.float32:
            array = array.astype(str).astype(float)  # so that 0.1 does not become 0.10000000149
        arrays[name] = array.astype({"b": np.int32, "U": object}.get(array.dtype.kind, array.dtype), copy=False)
    if len({len(array) for array in arrays.values()}) != 1:
        raise ValueError("a table needs columns of one length")
    return arrays


def _steps(arrays: dict[str, np.ndarray], name: str, progress: Progress) -> Iterator[list[np.ndarray]]:
    rows = len(next(iter(arrays.values())))
    for start in range(0, rows, _STEP):
        progress.report(f"Writing {name}", start / rows)
        yield [array[start : start + _STEP] for array in arrays.values()]


def _csv_cells(cells: np.ndarray) -> list[str]:
    if cells.dtype != object:
        distinct, codes = np.unique(cells, return_inverse=True)
        texts = np.array([repr(number) if number == number else "" for number in distinct.tolist()], object)
        return list(texts[codes])
    plain = cells.tolist()
    if not _NEEDS_CARE.search("\0" + "\0".join(plain)):
        return list(plain)
    return ['"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text for text in map(escaped, plain)]


def _write_csv(path: Path, name: str, columns: Columns, progress: Progress) -> None:
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        file.write(",".join(_csv_cells(np.array(list(columns), object))) + "\n")
        for step in _steps(_arrays(columns), name, progress):
            file.write("\n".join(map(",".join, zip(*map(_csv_cells, step), strict=True))) + "\n")


def _write_excel(path: Path, name: str, columns: Columns, progress: Progress) -> None:
    import xlsxwriter

    arrays = _arrays(columns)
    rows = len(next(iter(arrays.values())))
    advice = "Write it as .csv or .parquet instead."
    if rows > EXCEL_ROWS or len(arrays) > EXCEL_COLUMNS:
        raise InputError(
            f"{name} would have {rows:,} rows and {len(arrays):,} columns, and Excel holds {EXCEL_ROWS:,} "
            f"and {EXCEL_COLUMNS:,}. {advice}"
        )
    for column, array in arrays.items():
        if array.dtype == object and max(map(len, array), default=0) > EXCEL_CELL:
            raise InputError(f"{name}: column '{column}' has a cell longer than Excel's {EXCEL_CELL:,}. {advice}")
    # xlsxwriter's working files hold records, so they stay beside the output and not in the system's folder.
    with TemporaryDirectory(prefix=".linkreview-", dir=path.parent) as folder:
        try:
            with xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}) as book:
                _fill_workbook(book, arrays, _steps(arrays, name, progress))
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None


def _fill_workbook(book: Any, arrays: dict[str, np.ndarray], steps: Iterator[list[np.ndarray]]) -> None:
    book.set_properties({"created": datetime(2000, 1, 1)})
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    bold, text = book.add_format({"bold": True}), book.add_format({"num_format": "@"})

    def write_text(row: int, place: int, cell: str, style: Any = text) -> None:
        if cell.startswith("<r>") and cell.endswith("</r>"):
            # xlsxwriter would take this for ready-made XML; in parts it is escaped.
            sheet.write_rich_string(row, place, cell[:1], cell[1:2], cell[2:], style)
        elif cell:
            sheet.write_string(row, place, cell, style)

    def write_number(row: int, place: int, cell: float) -> None:
        if math.isfinite(cell):
            sheet.write_number(row, place, cell)

    for place, column in enumerate(arrays):
        sheet.set_column(place, place, max(12, len(column) + 2))
        write_text(0, place, column, bold)
    writers: list[Any] = [write_text if array.dtype == object else write_number for array in arrays.values()]
    rows = (cells for step in steps for cells in zip(*(array.tolist() for array in step), strict=True))
    for row, cells in enumerate(rows, 1):
        for place, cell in enumerate(cells):
            writers[place](row, place, cell)


def _write_parquet(path: Path, name: str, columns: Columns, progress: Progress) -> None:
    import pyarrow as pa
    import pyarrow.parquet

    from linkreview.engine.records.strings import Strings

    progress.report(f"Writing {name}")
    arrays = {
        column: Strings.of(array).arrow().cast(pa.string())
        if array.dtype == object
        else pa.array(array, from_pandas=True)
        for column, array in _arrays(columns).items()
    }
    with path.open("wb") as file:
        pyarrow.parquet.write_table(pa.table(arrays), file)


def _variable_names(columns: Columns) -> list[str]:
    """Names that both Stata and SPSS take. The real names become the variables' labels."""
    from anyascii import anyascii

    names: dict[str, str] = {}
    for column in columns:
        stem = re.sub(r"\W", "_", anyascii(column))
        stem = stem if stem[:1].isalpha() and not _RESERVED.fullmatch(stem) else f"v_{stem}"
        name, copy = stem[:32], 1
        while name.lower() in names:
            copy += 1
            name = f"{stem[:27]}_{copy}"
        names[name.lower()] = name
    return list(names.values())


def _write_statistical(extension: str, path: Path, name: str, columns: Columns, progress: Progress) -> None:
    import pandas as pd
    import pyreadstat

    progress.report(f"Writing {name}")
    frame = pd.DataFrame(dict(zip(_variable_names(columns), _arrays(columns).values(), strict=True)))
    labels = [column[:80] for column in columns]
    # Stata 14's format, 118, opens in every edition. The default, 119, opens only in Stata/MP.
    version = {"version": 14} if extension == "dta" else {}
    try:
        getattr(pyreadstat, f"write_{extension}")(frame, path, column_labels=labels, **version)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise InputError(f"{name} cannot be written: {error}. Check the disk's free space, or use .csv.") from None
    _fix_time_stamp(path)


def _fix_time_stamp(path: Path) -> None:
    with path.open("r+b") as file:
        header = file.read(256)
        header = re.sub(rb"[ \d]\d \w{3} \d{4} \d\d:\d\d(?=</timestamp>)", b"01 Jan 2000 00:00", header, count=1)
        if header.startswith(b"$FL"):
            header = header[:92] + b"01 Jan 0000:00:00" + header[109:]
        file.seek(0)
        file.write(header)


WRITERS: dict[str, Writer] = {
    ".csv": _write_csv,
    ".xlsx": _write_excel,
    ".parquet": _write_parquet,
    ".dta": partial(_write_statistical, "dta"),
    ".sav": partial(_write_statistical, "sav"),
}
