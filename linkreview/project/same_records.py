"""Recognising the columns and the records of one table in another, by their values."""

from collections.abc import Collection
from itertools import combinations

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.engine.records.fingerprints import fingerprints
from linkreview.engine.records.table import Table

GONE = -1
# Records with no id are recognised despite two changed columns only if there are enough columns, and time to try them.
_COLUMNS_FOR_TWO_CHANGES = 6
_MOST_TRIES = 50_000_000


def same_columns(old: Table, new: Table) -> dict[str, str]:
    """The new name of each column that is still there. One that was renamed is known by its values."""
    names = {name: name for name in old.columns if name in new.columns}

    def likeness(name: str, now: str) -> float:
        if name.casefold() == now.casefold():
            return 2
        before, after = (set(column.values.tolist()) - {""} for column in (old[name], new[now]))
        return len(before & after) / max(len(before), len(after), 1)

    gone, come = [n for n in old.columns if n not in names], [n for n in new.columns if n not in names]
    for score, name, now in sorted(((likeness(n, m), n, m) for n in gone for m in come), reverse=True):
        if score > 0.6 and name not in names and now not in names.values():
            names[name] = now
    return names


def same_rows(before: Table, after: Table, usable: Collection[str]) -> Ints:
    """For each old row its new row. The tables have the same columns.

    Identical records pair off in order, then those that are so in the `usable` columns, then those that are nearly so.
    """
    partners, everything = np.full(len(before), GONE), list(before.columns)
    some = [name for name in everything if name in usable]
    for pair_off in (_identical, _nearly_the_same):
        for names in [everything, some] if 0 < len(some) < len(everything) else [everything]:
            gone, come = np.flatnonzero(partners == GONE), np.delete(np.arange(len(after)), partners[partners != GONE])
            if len(gone) and len(come):
                left, right = pair_off(_part(before, names, gone), _part(after, names, come))
                partners[gone[left]] = come[right]
    return partners


def _part(table: Table, names: list[str], rows: Ints) -> Table:
    part = Table(table.name, {name: table[name] for name in names})
    return part if len(rows) == len(table) else part.take(rows)


def _identical(gone: Table, come: Table) -> tuple[Ints, Ints]:
    before, after = fingerprints(gone), fingerprints(come)
    order_before, order_after = np.argsort(before, kind="stable"), np.argsort(after, kind="stable")
    ordered = before[order_before]
    repeat = np.empty(len(ordered), np.int64)
    repeat[order_before] = np.arange(len(ordered)) - np.searchsorted(ordered, ordered)
    place = np.searchsorted(after[order_after], before) + repeat
    found = order_after[np.minimum(place, len(after) - 1)]
    paired = np.flatnonzero((place < len(after)) & (after[found] == before))
    return paired, found[paired]


def _nearly_the_same(gone: Table, come: Table) -> tuple[Ints, Ints]:
    """The pairs of rows that are alone in agreeing on every column but one, or two. Most of their cells must agree."""
    cells = [np.array([fingerprints(table, [name]) for name in gone.columns]) for table in (gone, come)]
    totals, filled = [each.sum(axis=0) for each in cells], [np.count_nonzero(each, axis=0) for each in cells]
    count = len(gone.columns)
    changes = [[column] for column in range(count)]
    if count >= _COLUMNS_FOR_TWO_CHANGES and count**2 * (len(gone) + len(come)) < _MOST_TRIES:
        changes += map(list, combinations(range(count), 2))
    free, partners = [np.ones(len(table), bool) for table in (gone, come)], np.full(len(gone), GONE)
    for changed in changes:
        sides = []
        for own, total, known, unpaired in zip(cells, totals, filled, free, strict=True):
            rows = np.flatnonzero(unpaired & (known - np.count_nonzero(own[changed], axis=0) >= 2 * len(changed)))
            rest = total[rows] - own[changed][:, rows].sum(axis=0)
            distinct, first, copies = np.unique(rest, return_index=True, return_counts=True)
            sides.append((distinct[copies == 1], rows[first[copies == 1]]))
        _, left, right = np.intersect1d(sides[0][0], sides[1][0], True, return_indices=True)
        left, right = sides[0][1][left], sides[1][1][right]
        partners[left], free[0][left], free[1][right] = right, False, False
    return np.flatnonzero(~free[0]), partners[~free[0]]
