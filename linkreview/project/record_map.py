"""Where each record has gone when a file is delivered again, or prepared with another id or other columns."""

from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from linkreview.core.arrays import Flags, Ints, Texts
from linkreview.core.settings.design import Side
from linkreview.engine.records.fingerprints import fingerprints
from linkreview.engine.records.prepare import Records
from linkreview.engine.records.table import Table
from linkreview.project.journal.decisions import ValueChange
from linkreview.project.same_records import GONE, same_columns, same_rows


class _Found(NamedTuple):
    rows: Ints
    new_names: dict[str, str]
    differing: dict[str, Flags]


# By old records and then new, so that whoever adopts a job's outcome need not repeat its work.
_WORKED_OUT: WeakKeyDictionary[Records, WeakKeyDictionary[Records, _Found]] = WeakKeyDictionary()


class RecordMap:
    """From the records of one file as they were to the same file's records as they are.

    Decisions rest on the old file's `usable` columns. Those `kept_out` have gone by the analyst's choice.
    """

    def __init__(self, side: Side, old: Records, new: Records, usable: set[str], kept_out: Collection[str]) -> None:
        self.side, self.old, self.new, self.usable, self.kept_out = side, old, new, usable, kept_out

    @cached_property
    def changes_marks(self) -> bool:
        """Whether a record's key or its fingerprint may now be another."""
        old, new = self.old, self.new
        same_values = old.source.columns == new.source.columns or np.array_equal(old.fingerprints, new.fingerprints)
        return old.id_columns != new.id_columns or not same_values

    @property
    def changes_keys(self) -> bool:
        return self.old.id_columns != self.new.id_columns or (not self.old.id_columns and self.changes_marks)

    @property
    def rows(self) -> Ints:
        """For each old row, its new row or -1."""
        return self._found.rows

    @property
    def differing(self) -> dict[str, Flags]:
        """For each column that differs anywhere, the old rows in which it does. A usable one that has gone is blank."""
        return self._found.differing

    @cached_property
    def unchanged(self) -> Flags:
        """For each old row, whether it is still there, and the same in every usable column."""
        differing = [rows for name, rows in self.differing.items() if name in self.usable]
        return ~np.logical_or.reduce([self.rows == GONE, *differing])

    def changes(self, row: int) -> list[ValueChange]:
        """How this old row differs now, usable columns first."""
        found = []
        for name, rows in self.differing.items():
            if rows[row]:
                was, now = self.old.source[name][self.old.source_rows[row]], None
                if new_name := self._found.new_names.get(name):
                    now = self.new.source[new_name][self.new.source_rows[self.rows[row]]]
                found.append(ValueChange(self.side, name, was, now))
        return sorted(found, key=lambda change: change.column not in self.usable)

    def keys(self, keys: Texts) -> Texts:
        """What these keys are now. That of a record that has gone is "" if it could be mistaken for another's."""
        if not self.changes_keys:
            return keys
        before = self.old.rows_of_keys(keys)
        after = np.where(before == GONE, GONE, self.rows[before])
        here = after != GONE
        keys = keys.copy()
        keys[here] = self.new.keys(after[here])
        if self.old.id_columns != self.new.id_columns:
            lost = np.flatnonzero(~here)
            keys[lost[self.new.rows_of_keys(keys[lost]) != GONE]] = ""
        return keys

    @cached_property
    def _found(self) -> _Found:
        known = _WORKED_OUT.setdefault(self.old, WeakKeyDictionary())
        if self.new not in known:
            known[self.new] = self._find()
        return known[self.new]

    def _find(self) -> _Found:
        old, new = self.old, self.new
        names = same_columns(old.source, new.source)
        before = Table(old.source.name, {name: old.source[name] for name in names})
        after = Table(new.source.name, {name: new.source[now] for name, now in names.items()})
        if (
            old.id_column
            and new.id_column
            and tuple(names.get(name, name) for name in old.id_columns) == new.id_columns
        ):
            row_of_id = np.full(len(new.id_column.values) + 1, GONE, np.int32)
            row_of_id[new.id_column.codes] = np.arange(len(new))
            rows = row_of_id[old.id_column.values.places_in(new.id_column.values)[old.id_column.codes]]
        else:
            # The whole files are matched, so that a record that a filter leaves out is not taken for a changed one.
            partners = same_rows(before, after, self.usable)[old.source_rows] if names else np.full(len(old), GONE)
            new_row = np.full(len(new.source) + 1, GONE, np.int32)
            new_row[new.source_rows] = np.arange(len(new))
            rows = new_row[partners]
        differing = {}
        for name in old.source.columns:
            if name in names or (name in self.usable and name not in self.kept_out):
                now = fingerprints(after, [name])[new.source_rows[rows]] if name in names else 0
                differing[name] = (rows != GONE) & (fingerprints(old.source, [name])[old.source_rows] != now)
        return _Found(rows, names, {name: flags for name, flags in differing.items() if flags.any()})


# For file A and file B.
RecordMaps = tuple[RecordMap, RecordMap]
