"""Aliases, by which decisions follow their records.

A decision names each record by a *mark*: its key, and a fingerprint of all its values. A mark changes when another id
is chosen, or a survey weight is revised or a column added, though the person and the evidence do not. The log is never
rewritten, so aliases say what its marks are now. A record whose evidence has changed keeps its old fingerprint, which
is what reopens its decisions.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from linkreview.core.settings.design import SIDES, Side
from linkreview.project.journal.decisions import Action, LoggedDecision, ValueChange
from linkreview.project.record_map import RecordMap
from linkreview.project.same_records import GONE

Mark = tuple[str, int]


class Alias(NamedTuple):
    """`changes` are those to the evidence since the mark was logged."""

    side: Side
    logged: Mark
    now: Mark
    changes: tuple[ValueChange, ...] = ()


def logged_marks(log: Iterable[Action]) -> set[tuple[Side, Mark]]:
    marks = (mark for action in log for one in action.decisions for mark in one.marks)
    return {(SIDES[file], (key, seen)) for file, key, seen in marks if key}


def aliases_after(
    maps: Iterable[RecordMap], marks: Iterable[tuple[Side, Mark]], aliases: Sequence[Alias]
) -> tuple[Alias, ...]:
    """The aliases of these marks once the records have moved. Each follows the first map that has its record."""
    known = {(side, mark): Alias(side, mark, mark) for side, mark in sorted(marks)}
    known |= {(alias.side, alias.logged): alias for alias in aliases}
    waiting = dict(known)
    for moves in maps:
        own = [alias for alias in waiting.values() if alias.side == moves.side]
        if own and moves.changes_marks:
            keys = np.array([alias.now[0] for alias in own], object)
            rows, as_logged = moves.old.rows_of_keys(keys), moves.new.rows_of_keys([one.logged[0] for one in own])
            for alias, key, row, same in zip(own, moves.keys(keys), rows, as_logged, strict=True):
                name = alias.side, alias.logged
                if same != GONE and moves.new.fingerprints[same] == alias.logged[1]:
                    known[name] = Alias(*name, alias.logged)
                else:
                    known[name] = _moved(alias._replace(now=(key, alias.now[1])), row, moves)
                if row != GONE:
                    del waiting[name]
    return tuple(alias for alias in known.values() if alias.logged != alias.now or alias.changes)


def _moved(alias: Alias, row: int, moves: RecordMap) -> Alias:
    """The mark takes its record's new fingerprint if every usable value is known to be what it was when logged."""
    if row == GONE or moves.rows[row] == GONE or any(change.column in moves.kept_out for change in alias.changes):
        return alias._replace(changes=())
    key, seen = alias.now
    if not alias.changes and seen != moves.old.fingerprints[row]:
        return alias
    by_column = {change.column: change for change in alias.changes}
    for change in moves.changes(row):
        if change.column in moves.usable:
            by_column[change.column] = change._replace(was=by_column.get(change.column, change).was)
    changes = tuple(change for change in by_column.values() if change.was != change.now)
    return alias._replace(now=(key, seen if changes else int(moves.new.fingerprints[moves.rows[row]])), changes=changes)


def renamed(actions: Sequence[Action], aliases: Sequence[Alias]) -> Sequence[Action]:
    """The actions as the present records know them."""
    if not aliases:
        return actions
    known: dict[object, Alias] = {(alias.side, alias.logged): alias for alias in aliases}

    def followed(file: int, key: str | None, seen: int) -> tuple[str | None, int, tuple[ValueChange, ...]]:
        alias = known.get((SIDES[file], (key, seen)))
        return (*alias.now, alias.changes) if alias else (key, seen, ())

    def translated(one: LoggedDecision) -> LoggedDecision:
        (key_a, print_a, changes_a), (key_b, print_b, changes_b) = (followed(*mark) for mark in one.marks)
        changes = (*one.changes, *changes_a, *changes_b)
        return msgspec.structs.replace(one, key_a=key_a, print_a=print_a, key_b=key_b, print_b=print_b, changes=changes)

    return [msgspec.structs.replace(action, decisions=tuple(map(translated, action.decisions))) for action in actions]
