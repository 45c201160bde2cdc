"""What a trip through a spreadsheet does to a column: undone where that is certain, and otherwise reported."""

import re
from datetime import date

import numpy as np

from linkreview.core.arrays import Flags
from linkreview.engine.records.dates import EXCEL_DAY_ZERO
from linkreview.engine.records.strings import Strings
from linkreview.engine.records.table import Column, Table

_SHORTENED_NUMBER = re.compile(r"\d[.,]\d+E\+\d\d")
_DATE_NAME = re.compile(r"date|datum|dob|birth|born|geb|fecha|naissance|nascita", re.IGNORECASE)
_OTHER_NAME = re.compile(r"place|ort|land|code|cand|zip|lieu|nr|num|_id", re.IGNORECASE)
_DAY_COUNT = re.compile(r"-?\d{1,5}")
_SAS_DAY_ZERO = date(1960, 1, 1).toordinal()
_SAMPLE = 500
# UTF-8 that was once opened as Windows-1252, as in MÃ¼ller.
_GARBLED = re.compile("[Â-ÅÎ-ÑØÙ][\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]|â€")


def mended(table: Table) -> tuple[Table, list[str]]:
    columns, warnings = dict(table.columns), []
    for name, column in table.columns.items():
        if not column.values.isascii() and (garbled := _garbled(column.values)).any():
            columns[name] = column.edited(garbled, _restored)
            warnings.append(f"column '{name}' holds accents that a wrong encoding had garbled, and they were restored.")
        sample = [value for value in column.values[:_SAMPLE] if value]
        if any(map(_SHORTENED_NUMBER.fullmatch, sample)):
            warnings.append(
                f"column '{name}' holds numbers that a spreadsheet has shortened, as in 1.23E+11, and their last "
                "digits are lost. Ask for the file again with that column as text."
            )
        if not _DATE_NAME.search(name) or _OTHER_NAME.search(name):
            continue
        days = [int(value) for value in sample if _DAY_COUNT.fullmatch(value)]
        if len(days) <= 0.95 * len(sample) or sum(abs(day) >= 10_000 for day in days) < 0.4 * len(days):
            continue
        # Counted from 1960, as SAS and Stata count, the latest would be in the future; so it is Excel's count.
        today = date.today().toordinal()
        if min(days) >= 0 and today - _SAS_DAY_ZERO < max(days) <= today - EXCEL_DAY_ZERO:
            columns[name] = _as_dates(column)
            warnings.append(f"column '{name}' holds Excel's day numbers, which were read as dates.")
        else:
            warnings.append(f"column '{name}' may hold counts of days. If so, save it again with them shown as dates.")
    return Table(table.name, columns, table.origin), warnings


def _garbled(values: Strings) -> Flags:
    """Which values look garbled, if any of them can be restored."""
    found = values.matching(_GARBLED.pattern)
    return found & any(_restored(value) != value for value in values.take(np.flatnonzero(found)))


def _restored(value: str) -> str:
    import ftfy

    return ftfy.fix_encoding(value) if _GARBLED.search(value) else value


def _as_dates(column: Column) -> Column:
    return column.mapped(
        date.fromordinal(EXCEL_DAY_ZERO + int(value)).isoformat() if _DAY_COUNT.fullmatch(value) else value
        for value in column.values
    )
