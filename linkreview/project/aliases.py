"""Aliases, by which decisions follow their records.

A decision names its records by key and by a fingerprint of all their values. These change when another id is chosen, or
a weight or a column, though the people and the evidence do not. The log is never rewritten: aliases say what its marks
are called now. A mark whose evidence has changed keeps its old fingerprint, which is what reopens its decisions.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np

from linkreview.core.settings.design import Side
from linkreview.project.journal.decisions import Action, LoggedDecision, ValueChange, files_of
from linkreview.project.record_map import RecordMap, RecordMaps

Mark = tuple[str, int]
_SIDES: tuple[Side, Side] = ("a", "b")


class Alias(NamedTuple):
    """`changes` are those to the evidence since the mark was logged."""

    side: Side
    logged: Mark
    now: Mark
    changes: tuple[ValueChange, ...] = ()


def logged_marks(log: Iterable[Action]) -> set[tuple[Side, Mark]]:
    return {mark for action in log for one in action.decisions for mark in _marks(one) if mark[1][0]}


def aliases_after(maps: RecordMaps, marks: Iterable[tuple[Side, Mark]], aliases: Sequence[Alias]) -> tuple[Alias, ...]:
    """The aliases of these marks once the records have moved."""
    known = {(side, mark): Alias(side, mark, mark) for side, mark in sorted(marks)}
    known |= {(alias.side, alias.logged): alias for alias in aliases}
    found: list[Alias] = []
    for side, moves in zip(_SIDES, maps, strict=True):
        own = [alias for alias in known.values() if alias.side == side]
        found += _moved(own, moves) if own and moves.changes_marks else own
    return tuple(alias for alias in found if alias.logged != alias.now or alias.changes)


def _moved(aliases: list[Alias], moves: RecordMap) -> Iterable[Alias]:
    keys = np.array([alias.now[0] for alias in aliases], object)
    new_keys, prints = moves.marks(keys, np.array([alias.now[1] for alias in aliases], np.uint64))
    rows, rows_as_logged = moves.old.rows_of_keys(keys), moves.new.rows_of_keys([one.logged[0] for one in aliases])
    for alias, key, seen, row, as_logged in zip(aliases, new_keys, prints.tolist(), rows, rows_as_logged, strict=True):
        if as_logged >= 0 and moves.new.fingerprints[as_logged] == alias.logged[1]:
            continue  # the record is once more just as it was logged
        changes = {change.column: change for change in alias.changes if change.column not in moves.kept_out}
        for change in moves.changes(row, usable_only=True):
            changes[change.column] = change._replace(was=changes.get(change.column, change).was)
        yield alias._replace(now=(key, seen), changes=tuple(one for one in changes.values() if one.was != one.now))


def renamed(actions: Sequence[Action], aliases: Sequence[Alias]) -> Sequence[Action]:
    """The actions as the present records know them."""
    if not aliases:
        return actions
    known = {(alias.side, alias.logged): alias for alias in aliases}

    def translated(one: LoggedDecision) -> LoggedDecision:
        first, second = (known.get((side, mark), Alias(side, mark, mark)) for side, mark in _marks(one))
        (key_a, print_a), (key_b, print_b) = first.now, second.now
        changes = (*one.changes, *first.changes, *second.changes)
        return msgspec.structs.replace(one, key_a=key_a, print_a=print_a, key_b=key_b, print_b=print_b, changes=changes)

    return [msgspec.structs.replace(action, decisions=tuple(map(translated, action.decisions))) for action in actions]


def _marks(decision: LoggedDecision) -> tuple[tuple[Side, Any], ...]:
    first, second = (_SIDES[file] for file in files_of(decision.kind))
    return (first, (decision.key_a, decision.print_a)), (second, (decision.key_b, decision.print_b))
