"""Where each record has gone when a file is delivered again, or prepared with another id or other columns."""

from functools import cached_property
from itertools import combinations
from weakref import WeakKeyDictionary

import numpy as np

from linkreview.core.arrays import Flags, Ints, Texts
from linkreview.engine.records.fingerprints import Hashes, fingerprints
from linkreview.engine.records.prepare import Records
from linkreview.engine.records.table import Table

_GONE = -1
# Records with no id are recognised despite two changed columns only if there are enough columns, and time to try them.
_COLUMNS_FOR_TWO_CHANGES = 6
_MOST_TRIES = 50_000_000
# By old records and then new, so that whoever adopts a job's outcome need not repeat its work.
_WORKED_OUT: WeakKeyDictionary[Records, WeakKeyDictionary[Records, tuple[Ints, Flags]]] = WeakKeyDictionary()


class RecordMap:
    """From the records of one file as they were to the same file's records as they are."""

    def __init__(self, old: Records, new: Records) -> None:
        self.old, self.new = old, new

    @cached_property
    def renames_records(self) -> bool:
        """Whether a record's key, or an unchanged record's fingerprint, may now be another."""
        old, new = self.old, self.new
        if old.id_columns != new.id_columns or set(old.source.columns) != set(new.source.columns):
            return True
        return not (old.id_columns or old.source is new.source or np.array_equal(old.fingerprints, new.fingerprints))

    @property
    def rows(self) -> Ints:
        """For each old row, its new row or -1."""
        return self._found[0]

    @property
    def unchanged(self) -> Flags:
        """For each old row, whether it is still there, and the same in the columns that both files have."""
        return self._found[1]

    def keys(self, keys: Texts) -> Texts:
        """What these keys are now. That of a record that has gone is "" if it could be mistaken for another's."""
        return self.marks(keys, np.zeros(len(keys), np.uint64))[0]

    def marks(self, keys: Texts, prints: Hashes) -> tuple[Texts, Hashes]:
        """The keys as they are now, and the fingerprints too if the records still hold what was seen."""
        if not self.renames_records:
            return keys, prints
        before = self.old.rows_of_keys(keys)
        after = np.where(before == _GONE, _GONE, self.rows[before])
        here = after != _GONE
        keys = keys.copy()
        keys[here] = self.new.keys(after[here])
        if self.old.id_columns != self.new.id_columns:
            lost = np.flatnonzero(~here)
            keys[lost[self.new.rows_of_keys(keys[lost]) != _GONE]] = ""
        as_seen = here & self.unchanged[before] & (prints == self.old.fingerprints[before])
        return keys, np.where(as_seen, self.new.fingerprints[after], prints)

    @cached_property
    def _found(self) -> tuple[Ints, Flags]:
        known = _WORKED_OUT.setdefault(self.old, WeakKeyDictionary())
        if self.new not in known:
            known[self.new] = self._find()
        return known[self.new]

    def _find(self) -> tuple[Ints, Flags]:
        old, new = self.old, self.new
        names = _same_columns(old.source, new.source)
        before = Table(old.source.name, {name: old.source[name] for name in names})
        after = Table(new.source.name, {name: new.source[now] for name, now in names.items()})
        if not names:
            return np.full(len(old), _GONE, np.int32), np.zeros(len(old), bool)
        prints_before, prints_after = fingerprints(before), fingerprints(after)
        if old.id_columns and tuple(names.get(name, name) for name in old.id_columns) == new.id_columns:
            rows = new.rows_of_keys(old.keys(np.arange(len(old))))
        else:
            # The whole files are matched, so that a record that a filter leaves out is not taken for a changed one.
            partners = _by_values(before, after, prints_before, prints_after)[old.source_rows]
            new_row = np.full(len(after) + 1, _GONE, np.int32)
            new_row[new.source_rows] = np.arange(len(new))
            rows = new_row[partners]
        return rows, (rows != _GONE) & (prints_before[old.source_rows] == prints_after[new.source_rows[rows]])


# For file A and file B.
RecordMaps = tuple[RecordMap, RecordMap]


def _same_columns(old: Table, new: Table) -> dict[str, str]:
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


def _by_values(before: Table, after: Table, prints_before: Hashes, prints_after: Hashes) -> Ints:
    """For each old row its new row: identical records pair off in order, and then those that are nearly so."""
    order_before, order_after = np.argsort(prints_before, kind="stable"), np.argsort(prints_after, kind="stable")
    ordered = prints_before[order_before]
    repeat = np.empty(len(ordered), np.int64)
    repeat[order_before] = np.arange(len(ordered)) - np.searchsorted(ordered, ordered)
    place = np.searchsorted(prints_after[order_after], prints_before) + repeat
    found = order_after[np.minimum(place, len(after) - 1)]
    partners = np.where((place < len(after)) & (prints_after[found] == prints_before), found, _GONE)
    gone, come = np.flatnonzero(partners == _GONE), np.delete(np.arange(len(after)), partners[partners != _GONE])
    if len(gone) and len(come):
        left, right = _nearly_the_same(before.take(gone), after.take(come))
        partners[gone[left]] = come[right]
    return partners


def _nearly_the_same(gone: Table, come: Table) -> tuple[Ints, Ints]:
    """The pairs of rows that are alone in agreeing on every column but one, or two. Most of their cells must agree."""
    cells = [np.array([fingerprints(table, [name]) for name in gone.columns]) for table in (gone, come)]
    totals, filled = [each.sum(axis=0) for each in cells], [np.count_nonzero(each, axis=0) for each in cells]
    count = len(gone.columns)
    changes = [[column] for column in range(count)]
    if count >= _COLUMNS_FOR_TWO_CHANGES and count**2 * (len(gone) + len(come)) < _MOST_TRIES:
        changes += map(list, combinations(range(count), 2))
    free, partners = [np.ones(len(table), bool) for table in (gone, come)], np.full(len(gone), _GONE)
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
