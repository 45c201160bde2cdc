"""Between row numbers, which last for one reading of a file, and the keys that decisions are stored by."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from linkreview.core.arrays import Ints, Texts
from linkreview.engine.records.fingerprints import Hashes
from linkreview.engine.records.table import Table
from linkreview.project.journal.decisions import NO_ROW, Decision, LoggedDecision, Subject


class Keyed(Protocol):
    """One file's records: all of them in a project, or the few that a batch holds."""

    @property
    def table(self) -> Table: ...
    @property
    def ids(self) -> Texts: ...
    @property
    def fingerprints(self) -> Hashes: ...
    def __len__(self) -> int: ...
    def keys(self, rows: Ints) -> Texts: ...
    def rows_of_keys(self, keys: Any) -> Ints: ...


def stored(
    decisions: Sequence[Decision], final: Sequence[bool], records_a: Keyed, records_b: Keyed
) -> list[LoggedDecision]:
    marks_a = _marks(records_a, [decision.a for decision in decisions])
    marks_b = _marks(records_b, [decision.b for decision in decisions])
    return [
        LoggedDecision(each.verdict, key_a, key_b, print_a, print_b, _plain(each.probability), *each[4:], is_final)
        for each, is_final, (key_a, print_a), (key_b, print_b) in zip(decisions, final, marks_a, marks_b, strict=True)
    ]


def locate(
    decisions: Sequence[LoggedDecision], records_a: Keyed, records_b: Keyed
) -> list[tuple[Subject | None, bool]]:
    """For each decision its rows (None if a record has gone), and whether a record's values have changed since."""
    found_a = _find(records_a, [(decision.key_a, decision.print_a) for decision in decisions])
    found_b = _find(records_b, [(decision.key_b, decision.print_b) for decision in decisions])
    return [
        (None if a is None or b is None else (a, b), changed_a or changed_b)
        for (a, changed_a), (b, changed_b) in zip(found_a, found_b, strict=True)
    ]


def _plain(probability: float | None) -> float | None:
    return None if probability is None or np.isnan(probability) else float(probability)


def _marks(records: Keyed, rows: list[int]) -> list[tuple[str | None, int]]:
    present = np.array([row for row in rows if row != NO_ROW], np.int32)
    marks = zip(records.keys(present).tolist(), records.fingerprints[present].tolist(), strict=True)
    return [(None, 0) if row == NO_ROW else next(marks) for row in rows]


def _find(records: Keyed, marks: list[tuple[str | None, int]]) -> list[tuple[int | None, bool]]:
    keys = [key for key, _ in marks if key is not None]
    rows = iter(records.rows_of_keys(np.array(keys, object)).tolist() if keys else ())
    found: list[tuple[int | None, bool]] = []
    for key, fingerprint in marks:
        if key is None:
            found.append((NO_ROW, False))
        elif (row := next(rows)) < 0:
            found.append((None, False))
        else:
            found.append((row, int(records.fingerprints[row]) != fingerprint))
    return found
