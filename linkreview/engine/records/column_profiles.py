"""What a column holds, at a glance."""

from dataclasses import dataclass

import numpy as np

from linkreview.engine.records.table import Column, Table

LISTED = 300


@dataclass(frozen=True)
class Profile:
    """Blanks are not among the `distinct` or `commonest` values."""

    rows: int
    filled: int
    distinct: int
    commonest: tuple[tuple[str, int], ...]

    @property
    def completeness(self) -> float:
        return self.filled / max(self.rows, 1)


def profile(column: Column) -> Profile:
    counts = np.where(column.values == "", 0, column.counts())
    top = np.argsort(-counts, kind="stable")[:LISTED]
    values = tuple((column.values[code], int(counts[code])) for code in top if counts[code])
    return Profile(len(column), int(counts.sum()), int(np.count_nonzero(counts)), values)


def accented_values(table: Table, most: int = 8) -> list[str]:
    """Values with letters outside ASCII, by which a person can tell whether the encoding is right."""
    found = (value for column in table.columns.values() for value in column.values if not value.isascii())
    return [value for _, value in zip(range(most), found, strict=False)]
