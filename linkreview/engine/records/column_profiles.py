"""What a column holds, at a glance."""

from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from linkreview.engine.records.table import Column, Table

LISTED = 300
_ACCENTED_SHOWN = 8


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
    # Only the values that can be listed are sorted, since a census has millions.
    least = max(1, np.partition(counts, -LISTED)[-LISTED]) if len(counts) > LISTED else 1
    top = np.append(np.flatnonzero(counts > least), np.flatnonzero(counts == least)[:LISTED])
    top = top[np.argsort(-counts[top], kind="stable")[:LISTED]]
    values = tuple(zip(column.values[top].tolist(), counts[top].tolist(), strict=True))
    return Profile(len(column), int(counts.sum()), int(np.count_nonzero(counts)), values)


def accented_values(table: Table) -> list[str]:
    """Values with letters outside ASCII, by which a person can tell whether the encoding is right."""
    accented = (column.values for column in table.columns.values() if not column.values.isascii())
    found = (values[np.flatnonzero(values.lengths() != values.sizes())[:_ACCENTED_SHOWN]] for values in accented)
    return list(islice(chain.from_iterable(found), _ACCENTED_SHOWN))
