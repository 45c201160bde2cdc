"""Carrying decisions over to new records.

A decision names its records by key and fingerprint. Both change, though the people do not, when another id is chosen or
a column comes or goes. The log is never rewritten: aliases say what its marks are called now.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from linkreview.core.arrays import Flags, Ints
from linkreview.records.fingerprints import fingerprints
from linkreview.records.prepare import Records
from linkreview.review.decisions import Action, Decision
from linkreview.settings.design import Side

Mark = tuple[str, int]


class Alias(NamedTuple):
    side: Side
    logged: Mark
    now: Mark


def same_people(old: Records, new: Records, rows: Ints) -> tuple[Ints, Flags]:
    """For these old rows, the new row (-1 if none) and whether the columns that both have are unchanged."""
    shared = [name for name in old.source.columns if name in new.source.columns]
    if not shared or not len(new):
        return np.full(len(rows), -1, np.int32), np.zeros(len(rows), bool)
    if old.id_columns and old.id_columns == new.id_columns:
        found = new.rows_of_keys(old.keys(rows))
        return found, (found >= 0) & (_prints(old, rows, shared) == _prints(new, np.maximum(found, 0), shared))
    # With no id in common a person is known by their values; identical records pair off in order.
    before, after = (_prints(records, np.arange(len(records)), shared) for records in (old, new))
    order_before, order_after = np.argsort(before, kind="stable"), np.argsort(after, kind="stable")
    ordered = before[order_before]
    repeat = np.empty(len(before), np.int64)
    repeat[order_before] = np.arange(len(before)) - np.searchsorted(ordered, ordered)
    place = np.searchsorted(after[order_after], before[rows]) + repeat[rows]
    found = order_after[np.minimum(place, len(after) - 1)]
    same = (place < len(after)) & (after[found] == before[rows])
    return np.where(same, found, -1).astype(np.int32), same


def carried(side: Side, old: Records, new: Records, log: Sequence[Action], aliases: Iterable[Alias]) -> list[Alias]:
    """The aliases of one file once `new` has taken the place of `old`."""
    known = {alias.logged: alias.now for alias in aliases if alias.side == side}
    if old.id_columns != new.id_columns or set(old.source.columns) != set(new.source.columns):
        logged = sorted({mark for action in log for one in action.decisions if (mark := _mark(one, side))})
        marks = [known.get(mark, mark) for mark in logged]
        rows = old.rows_of_keys(np.array([key for key, _ in marks], object))
        present = np.flatnonzero(rows >= 0)
        if len(present):
            found, same = same_people(old, new, rows[present])
            kept, found, same = present[found >= 0], found[found >= 0], same[found >= 0]
            for index, key, row, unchanged in zip(kept, new.keys(found), found, same, strict=True):
                seen = marks[index][1]
                in_force = unchanged and seen == int(old.fingerprints[rows[index]])
                known[logged[index]] = (key, int(new.fingerprints[row]) if in_force else seen)
    return [Alias(side, logged, now) for logged, now in known.items() if logged != now]


def renamed(actions: Sequence[Action], aliases: Sequence[Alias]) -> Sequence[Action]:
    """The actions as the present records know them."""
    if not aliases:
        return actions
    now = {(alias.side, alias.logged): alias.now for alias in aliases}

    def translated(one: Decision) -> Decision:
        key_a, print_a = now.get(("a", (one.key_a or "", one.print_a)), (one.key_a, one.print_a))
        key_b, print_b = now.get(("b", (one.key_b or "", one.print_b)), (one.key_b, one.print_b))
        return msgspec.structs.replace(one, key_a=key_a, print_a=print_a, key_b=key_b, print_b=print_b)

    return [msgspec.structs.replace(action, decisions=tuple(map(translated, action.decisions))) for action in actions]


def _mark(decision: Decision, side: Side) -> Mark | None:
    key, fingerprint = (decision.key_a, decision.print_a) if side == "a" else (decision.key_b, decision.print_b)
    return None if key is None else (key, fingerprint)


def _prints(records: Records, rows: Ints, columns: list[str]) -> Ints:
    return fingerprints(records.source.take(records.source_rows[rows]), columns)
