"""A file as it was read, with an account of how."""

from dataclasses import dataclass
from pathlib import PurePath

from linkreview.core.settings.files import FixedColumn, Format
from linkreview.core.settings.section import Section
from linkreview.engine.records.table import Table


class Skipped(Section, frozen=True):
    """`count` rows that are not records, from line `first` to line `last`; 0 where the lines are scattered."""

    why: str
    count: int
    first: int = 0
    last: int = 0

    def __str__(self) -> str:
        if not self.first:
            return f"{self.count:,} row{'' if self.count == 1 else 's'} ({self.why})"
        lines = f"line {self.first:,}" if self.first == self.last else f"lines {self.first:,} to {self.last:,}"
        return f"{lines} ({self.why})"


class Understood(Section, frozen=True):
    """`all_columns` includes those that the settings keep out. `declared_missing` codes have been read as blank."""

    path: str = ""
    size: int = 0
    checksum: str = ""
    format: Format | None = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    layout: tuple[FixedColumn, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    all_columns: tuple[str, ...] = ()
    column_labels: dict[str, str] = {}  # noqa: RUF012 - msgspec copies empty defaults
    value_labels: dict[str, dict[str, str]] = {}  # noqa: RUF012
    declared_missing: dict[str, tuple[str, ...]] = {}  # noqa: RUF012
    warnings: tuple[str, ...] = ()

    def notes(self) -> list[str]:
        """What the analyst should know about the reading, without record values."""
        notes = [f"skipped {', '.join(map(str, self.skipped))}."] if self.skipped else []
        notes += [
            f"column '{column}' declares {', '.join(codes)} as missing, read as blank."
            for column, codes in self.declared_missing.items()
        ]
        return [f"{PurePath(self.path).name}: {note}" for note in (*notes, *self.warnings)]


@dataclass(frozen=True, eq=False)
class Source:
    table: Table
    understood: Understood
