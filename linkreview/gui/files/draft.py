"""One file's settings while they are being edited, and what they would give."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.files import FileSettings, Reading
from linkreview.engine.records.column_profiles import Profile, accented_values, profile
from linkreview.engine.records.dates import ParsedDates, read_dates
from linkreview.engine.records.prepare import Records, prepare
from linkreview.engine.records.readers import read_table
from linkreview.engine.records.source import Source
from linkreview.engine.records.text import TextFile, first_lines

# How a tab of the set-up dialog reports an edit: it passes the new settings by name.
Change = Callable[..., None]
_LINES_SHOWN = 12


@dataclass(frozen=True, eq=False)
class Inspection:
    """A file as one `reading` gives it, with what the set-up dialog shows of it.

    `dates` are the columns in which the order of day and month matters. `lines` are the first of a fixed-width file.
    """

    reading: Reading
    source: Source
    profiles: dict[str, Profile] = field(default_factory=dict)
    dates: dict[str, ParsedDates] = field(default_factory=dict)
    accented: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Preview:
    """`settings` is the draft, completed by the suggestions that still fit. `error` says why `records` is None."""

    inspection: Inspection | None
    settings: FileSettings
    records: Records | None = None
    error: str = ""


def preview(
    path: Path | None, draft: FileSettings, suggested: FileSettings, earlier: Inspection | None, progress: Progress
) -> Preview:
    inspection, settings = None, draft
    try:
        inspection = _inspect(path, draft, earlier, progress)
        table = inspection.source.table
        table = table.only(draft.columns or table.columns)
        settings = _completed(draft, suggested, set(table.columns))
        return Preview(inspection, settings, prepare(table, settings))
    except InputError as error:
        return Preview(inspection, settings, error=str(error))


def _inspect(path: Path | None, draft: FileSettings, earlier: Inspection | None, progress: Progress) -> Inspection:
    if earlier and (path is None or _will_do(earlier, draft)):
        if earlier.profiles:
            return earlier
        source = earlier.source
    else:
        assert path
        source = read_table(path, FileSettings(reading=draft.reading), progress)
    inspection = Inspection(draft.reading, source, accented=accented_values(source.table))
    for name, column in source.table.columns.items():
        progress.check()
        inspection.profiles[name] = profile(column)
        sample = read_dates(column.values[:500])
        if np.mean(sample.valid & (sample.day > 0)) > 0.4:
            dates = read_dates(column.values)
            if dates.order or not dates.settled:
                inspection.dates[name] = dates
    if source.understood.format == "fixed_width" and path and path.is_file():
        data = next(TextFile(path, source.understood.encoding, progress).blocks())
        skip = max((source.understood.header_row or 1) - 1, 0)
        inspection = replace(inspection, lines=first_lines(data, skip + _LINES_SHOWN)[skip:])
    return inspection


def _will_do(inspection: Inspection, draft: FileSettings) -> bool:
    wanted = draft.columns or inspection.source.understood.all_columns
    available = set(wanted) & set(inspection.source.understood.all_columns)
    return inspection.reading == draft.reading and available <= set(inspection.source.table.columns)


def _completed(draft: FileSettings, suggested: FileSettings, columns: set[str]) -> FileSettings:
    fitting = {
        "id": suggested.id if set(suggested.id or ()) <= columns else None,
        "household": suggested.household if set(suggested.household or ()) <= columns else None,
        "recodes": tuple(recode for recode in suggested.recodes or () if recode.column in columns),
        "derived": tuple(derived for derived in suggested.derived or () if set(derived.columns) <= columns),
    }
    blanks = {name: value for name, value in fitting.items() if getattr(draft, name) is None}
    return draft.replace(date_orders=suggested.date_orders | draft.date_orders, **blanks)
