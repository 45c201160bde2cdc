"""Counting a census by its groups, a piece at a time, so that no copy of it is made in 64-bit numbers."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from linkreview.core.arrays import Flags, Ints, stretches
from linkreview.engine.compare.hashes import Numbering

_PIECE = 1 << 20


def narrowed(numbers: Ints) -> Ints:
    """In the smallest type that holds them, which is usually a byte. Widen them before any arithmetic."""
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))


def cross_table(columns: Sequence[Ints], shape: Sequence[int], kept: Flags | None = None) -> Ints:
    """How many of the `kept` records have each combination of groups. `shape` has each column's number of groups."""
    table = np.zeros(math.prod(shape), np.int64)
    for rows, cell in _crossed(columns, shape, max(_PIECE, len(table))):
        table += np.bincount(cell if kept is None else cell[kept[rows]], minlength=len(table))
    return table.reshape(shape)


def combinations(columns: Sequence[Ints], shape: Sequence[int]) -> tuple[Ints, Ints]:
    """Each record's combination of groups, numbered from 0, and the first record of each combination."""
    numbering = Numbering()
    numbers = np.concatenate([narrowed(numbering.add(cell + 1)) for _, cell in _crossed(columns, shape, _PIECE)])
    return numbers, first_rows(numbers, len(numbering))


def first_rows(groups: Ints, size: int) -> Ints:
    """The first record of each group, or -1 if it has none."""
    first = np.full(size, -1, np.int32)
    for rows in reversed(stretches(len(groups), _PIECE)):
        # Of several values that are assigned to one place, the last stays.
        first[groups[rows][::-1]] = np.arange(rows.start, rows.stop, dtype=np.int32)[::-1]
    return first


def _crossed(columns: Sequence[Ints], shape: Sequence[int], piece: int) -> Iterator[tuple[slice, Ints]]:
    for rows in stretches(len(columns[0]), piece):
        cell = columns[0][rows].astype(np.int64)
        for column, size in zip(columns[1:], shape[1:], strict=True):
            cell *= size
            cell += column[rows]
        yield rows, cell
