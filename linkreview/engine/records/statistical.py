"""Stata, SPSS and SAS files, through pyreadstat, with their labels and declared missing codes."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pyreadstat

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.files import Format, Reading
from linkreview.engine.records import limits
from linkreview.engine.records.cleaning import without_padding
from linkreview.engine.records.numbers import as_text, read_numbers
from linkreview.engine.records.source import Source, Understood
from linkreview.engine.records.table import Column, Table

_READERS = {"stata": "read_dta", "spss": "read_sav", "sas": "read_sas7bdat", ".por": "read_por", ".xpt": "read_xport"}
# pyreadstat holds the GIL, so a large file is read in parts, between which it can also be cancelled.
# A compressed file has to be unpacked again up to each part, so it gets few. Stata's are never compressed.
_CELLS_AT_ONCE = 50_000
_MOST_PARTS = 30
# pyreadstat knows only the commonest spellings of the display formats that mark a number as a date.
_DATES = re.compile(
    r"%-?t?d.*|(MOYR|QYR|WKYR|[AEJS]?DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM)[BCDNPS]?|MONYY|YYMON|JULIAN|NLDATE"
    r"|[BE]8601DA|WORDDAT[EX]|WEEKDAT[EX]|EURDF(DD|DE|MY))[\d.]*"
)
_MOMENTS = re.compile(r"%-?t[cC].*|(DATETIME|YMDHMS|DATEAMPM|NLDATM|[BE]8601DT)[\d.]*")
_WITHOUT_DAY = re.compile(r"(MOYR|MONYY|YYMON|(MMYY|YYMM)[CNPS]?)[\d.]*")
_STATA_MONTHS = re.compile(r"%-?tm.*")


def read_statistical(path: Path, kind: Format, reading: Reading, progress: Progress) -> Source:
    reader = _READERS.get(path.suffix.lower(), _READERS[kind])
    options: dict[str, Any] = {"output_format": "dict"}
    if reading.encoding and reader != "read_por":
        options["encoding"] = reading.encoding
    if reader == "read_sav":
        options["user_missing"] = True

    def read(**part: Any) -> Any:
        try:
            return getattr(pyreadstat, reader)(str(path), **options, **part)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
            raise InputError(
                f"{path.name} cannot be read ({error}). Get a new copy, check its extension, or choose its encoding."
            ) from None

    _, about = read(metadataonly=True)
    shown_as = {name: form or "" for name, form in about.original_variable_types.items()}
    options["extra_date_formats"] = list(filter(_DATES.fullmatch, shown_as.values()))
    options["extra_datetime_formats"] = list(filter(_MOMENTS.fullmatch, shown_as.values()))
    rows = max(about.number_rows or 0, 0)
    limits.check_size(path.name, rows, about.number_columns)
    cells: dict[str, list[Any]] = {name: [] for name in about.column_names}
    step = max(_CELLS_AT_ONCE // max(about.number_columns, 1), 1 if kind == "stata" else rows // _MOST_PARTS + 1)
    for start in range(0, max(rows, 1), step):
        progress.report(f"Reading {path.name}", start / max(rows, 1))
        part, _ = read(row_offset=start, row_limit=step if rows else 0)
        for name, values in part.items():
            cells[name].extend(values)

    labels = {
        name: {as_text(code): label for code, label in table.items()}
        for name, table in about.variable_value_labels.items()
    }
    columns = {}
    for name in about.column_names:
        progress.check()
        column = _column(cells.pop(name))
        if about.readstat_variable_types.get(name) == "float":
            column = column.mapped(map(_as_entered, column.values))
        if _WITHOUT_DAY.fullmatch(shown_as.get(name, "")):
            column = column.mapped(value.removesuffix("-01") for value in column.values)
        elif _STATA_MONTHS.fullmatch(shown_as.get(name, "")):
            column = column.mapped(map(_as_month, column.values))
        column = _without_missing(column, about.missing_ranges.get(name, ()))
        if name in reading.labelled and name in labels:
            column = column.mapped(labels[name].get(value, value) for value in column.values)
        columns[name] = column
    understood = Understood(
        encoding=(reading.encoding or about.file_encoding or "").lower() or None,
        column_labels={name: label for name, label in about.column_names_to_labels.items() if label},
        value_labels=labels,
        declared_missing={name: tuple(map(_range_text, ranges)) for name, ranges in about.missing_ranges.items()},
    )
    return Source(Table(path.name, columns), understood)


def _column(cells: list[Any]) -> Column:
    """Cells of one type, as text. Each distinct value is converted once."""
    seen: dict[Any, int] = {}
    codes = np.array([seen.setdefault(cell, len(seen)) for cell in cells], np.int32)
    return without_padding(Column.of(map(as_text, seen)).at(codes))


def _as_entered(number: str) -> str:
    """Stata's usual type has so few digits that it holds 5.1 as 5.0999999."""
    return as_text(float(str(np.float32(number)))) if "." in number else number


def _as_month(count: str) -> str:
    """Stata counts months from January 1960."""
    return str(np.datetime64("1960-01") + int(count)) if re.fullmatch(r"-?\d{1,4}", count) else count


def _without_missing(column: Column, ranges: list[dict[str, Any]]) -> Column:
    for limit in ranges:
        missing = column.values == as_text(limit["lo"]).strip()
        if isinstance(limit["lo"], int | float):
            numbers = read_numbers(column.values)
            missing |= (numbers >= limit["lo"]) & (numbers <= limit["hi"])
        column = column.edited(missing, lambda _: "")
    return column


def _range_text(limit: dict[str, Any]) -> str:
    low, high = as_text(limit["lo"]), as_text(limit["hi"])
    return low if low == high else f"{low} to {high}"
