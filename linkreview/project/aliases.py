"""Aliases, by which decisions follow their records.

A decision names its records by key and fingerprint. Both change, though the people do not, when another id is chosen or
a column comes or goes. The log is never rewritten: aliases say what its marks are called now.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np

from linkreview.core.settings.design import Side
from linkreview.project.journal.decisions import Action, LoggedDecision, files_of
from linkreview.project.record_map import RecordMap

Mark = tuple[str, int]


class Alias(NamedTuple):
    side: Side
    logged: Mark
    now: Mark


def aliases_after(side: Side, moves: RecordMap, log: Sequence[Action], aliases: Iterable[Alias]) -> list[Alias]:
    """The aliases of one file once its records have moved."""
    known = {alias.logged: alias.now for alias in aliases if alias.side == side}
    if moves.renames_records:
        logged = sorted(
            {mark for action in log for one in action.decisions for its, mark in _marks(one) if its == side and mark[0]}
        )
        marks = [known.get(mark, mark) for mark in logged]
        keys, prints = np.array([key for key, _ in marks], object), np.array([seen for _, seen in marks], np.uint64)
        keys, prints = moves.marks(keys, prints)
        known = dict(zip(logged, zip(keys.tolist(), prints.tolist(), strict=True), strict=True))
    return [Alias(side, logged, now) for logged, now in known.items() if logged != now]


def renamed(actions: Sequence[Action], aliases: Sequence[Alias]) -> Sequence[Action]:
    """The actions as the present records know them."""
    if not aliases:
        return actions
    now = {(alias.side, alias.logged): alias.now for alias in aliases}

    def translated(one: LoggedDecision) -> LoggedDecision:
        (key_a, print_a), (key_b, print_b) = (now.get(mark, mark[1]) for mark in _marks(one))
        return msgspec.structs.replace(one, key_a=key_a, print_a=print_a, key_b=key_b, print_b=print_b)

    return [msgspec.structs.replace(action, decisions=tuple(map(translated, action.decisions))) for action in actions]


def _marks(decision: LoggedDecision) -> tuple[tuple[Side, Any], ...]:
    sides: tuple[Side, Side] = ("a", "b")
    first, second = (sides[file] for file in files_of(decision.kind))
    return (first, (decision.key_a, decision.print_a)), (second, (decision.key_b, decision.print_b))
