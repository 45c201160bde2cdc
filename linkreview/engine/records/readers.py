"""Any file to a table of text."""

import hashlib
import os
from contextlib import closing
from itertools import chain
from pathlib import Path

import numpy as np

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.files import FileSettings, Format, Reading
from linkreview.engine.records import limits, outline
from linkreview.engine.records.non_records import non_records
from linkreview.engine.records.source import Skipped, Source
from linkreview.engine.records.spreadsheet_damage import mended
from linkreview.engine.records.table import Column, Table

FORMAT_NAMES: dict[Format, str] = {
    "delimited": "Delimited text",
    "fixed_width": "Fixed-width text",
    "excel": "Excel",
    "parquet": "Parquet",
    "stata": "Stata",
    "spss": "SPSS",
    "sas": "SAS",
}
EXTENSIONS: dict[Format, tuple[str, ...]] = {
    "delimited": (".csv", ".tsv", ".tab", ".psv"),
    "fixed_width": (".fwf",),
    "excel": (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    "parquet": (".parquet", ".pq"),
    "stata": (".dta",),
    "spss": (".sav", ".zsav", ".por"),
    "sas": (".sas7bdat", ".xpt"),
}
_DEFAULTS = FileSettings()


def read_table(path: Path, file_settings: FileSettings = _DEFAULTS, progress: Progress | None = None) -> Source:
    progress = progress or Progress()
    progress.report(f"Reading {path.name}")
    try:
        source = _read(path, file_settings.reading, progress)
        if not (checksum := source.understood.checksum):
            with path.open("rb") as file:
                checksum = hashlib.file_digest(file, "sha256").hexdigest()
        understood = source.understood.replace(
            path=_printable(path.resolve()), size=path.stat().st_size, checksum=checksum
        )
    except OSError as error:
        raise _unreadable(path, error) from None
    except MemoryError:
        raise InputError(f"{path.name} does not fit in this computer's memory. Save it with fewer columns.") from None
    return finished(Source(Table(_printable(path.name), source.table.columns), understood), file_settings)


def _printable(name: Path | str) -> str:
    """A name that is not valid Unicode could be neither saved nor shown."""
    return os.fsencode(name).decode(errors="replace")


def _unreadable(path: Path, error: OSError) -> InputError:
    if isinstance(error, FileNotFoundError):
        return InputError(f"{path} was not found. Check its name, and whether it has been moved.")
    return InputError(
        f"{path} cannot be read: {error.strerror or 'it is damaged'}. Check that it is a file that you may open, "
        "and that no other program has it open."
    )


def _read(path: Path, reading: Reading, progress: Progress) -> Source:
    with path.open("rb") as file:  # so that every format reports a missing, locked or empty file in the same words
        if not file.read(1):
            raise InputError(f"{path.name} is empty, as a failed export leaves a file. Get a new copy.")
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    by_name = next((kind for kind, extensions in EXTENSIONS.items() if suffix in extensions), None)
    kind = reading.format or by_name or ("fixed_width" if reading.layout else None)
    if kind == "excel":
        from linkreview.engine.records.excel import read_excel

        source = read_excel(path, reading, progress)
    elif kind == "parquet":
        from linkreview.engine.records.parquet import read_parquet

        source = read_parquet(path, progress)
    elif kind in ("stata", "spss", "sas"):
        from linkreview.engine.records.statistical import read_statistical

        source = read_statistical(path, kind, reading, progress)
    else:
        return _read_text(path, kind, reading, progress)
    return Source(source.table, source.understood.replace(format=kind))


def _read_text(path: Path, kind: Format | None, reading: Reading, progress: Progress) -> Source:
    from linkreview.engine.records.delimited import find_separator, read_delimited
    from linkreview.engine.records.text import TextFile

    file = TextFile(path, reading.encoding, progress)
    with closing(file.blocks()) as blocks:
        first = next(blocks)
        if kind == "delimited" or (kind is None and (reading.separator or find_separator(first))):
            kind, source = "delimited", read_delimited(path.name, chain([first], blocks), reading, progress)
        else:
            from linkreview.engine.records.fixed_width import read_fixed_width

            kind, source = "fixed_width", read_fixed_width(path.name, chain([first], blocks), reading, progress)
    warnings, encoding = source.understood.warnings, file.encoding
    if not reading.encoding and not encoding.startswith(("ascii", "utf")):
        check = "Check the accented values on the Files page (Set up, Reading), or choose the encoding."
        warnings += (f"its encoding seems to be {encoding}. {check}",)
    understood = source.understood.replace(format=kind, encoding=encoding, warnings=warnings, checksum=file.checksum)
    return Source(source.table, understood)


def finished(source: Source, file_settings: FileSettings) -> Source:
    """What every format needs: only the rows that are records, the limits, and only the chosen columns."""
    table, understood = source.table, source.understood
    limits.check_size(table.name, len(table), len(table.columns))
    columns = [
        name for name, column in table.columns.items() if len(column.values.data) or not name.startswith("column_")
    ]
    if not columns:
        raise outline.NoRecords(table.name)
    table, is_record, skipped = table.only(columns), np.ones(len(table), bool), []
    for why, rows in non_records(table, understood.header_row, file_settings.reading.footer_rows != 0).items():
        skipped.append(Skipped(why, int(is_record[rows].sum())))
        is_record[rows] = False
    if not is_record.any():
        raise outline.NoRecords(table.name)
    table = table.only(file_settings.columns or columns)
    for name, column in table.columns.items():
        _check_cell_length(table.name, name, column)
    if not is_record.all():
        kept = np.flatnonzero(is_record).astype(np.int32)
        table = Table(table.name, table.take(kept).columns, kept)
    table, warnings = mended(table)
    if understood.header_row == 0 and understood.format != "fixed_width":
        warnings.append("it is read as having no header, so its columns are numbered.")
    return Source(
        table,
        understood.replace(
            all_columns=tuple(columns),
            skipped=(*understood.skipped, *(rows for rows in skipped if rows.count)),
            warnings=(*understood.warnings, *warnings),
        ),
    )


def _check_cell_length(file: str, name: str, column: Column) -> None:
    # A character takes at least a byte, so the bytes nearly always settle it.
    offsets = column.values.offsets
    if np.diff(offsets[::1000], append=offsets[-1]).max() <= limits.CELL_LENGTH:
        return
    lengths = column.values.lengths()
    if lengths.max(initial=0) > limits.CELL_LENGTH:
        raise limits.long_cell(file, f"row {np.argmax(lengths[column.codes]) + 1:,}, column '{name}'")
