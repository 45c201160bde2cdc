"""Between row numbers, which last for one reading of a file, and the keys that decisions are stored by."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol
from weakref import WeakKeyDictionary

import numpy as np

from linkreview.core.arrays import Ints, Texts
from linkreview.engine.records.fingerprints import Hashes
from linkreview.engine.records.strings import Strings
from linkreview.engine.records.table import Table
from linkreview.project.journal.decisions import NO_ROW, WITHIN, Decision, LoggedDecision, Subject, files_of


class Keyed(Protocol):
    """One file's records: all of them in a project, or the few that a batch holds."""

    @property
    def table(self) -> Table: ...
    @property
    def ids(self) -> Texts | Strings: ...
    @property
    def fingerprints(self) -> Hashes: ...
    def __len__(self) -> int: ...
    def keys(self, rows: Ints) -> Texts: ...
    def rows_of_keys(self, keys: Any) -> Ints: ...
    def row_of_fingerprint(self, key: str) -> int: ...


# For each key its row, and the fingerprint there. The row is NO_ROW if the record has gone.
KnownKeys = dict[str, tuple[int, int]]
_known: WeakKeyDictionary[Keyed, KnownKeys] = WeakKeyDictionary()


def known_keys(records: Keyed) -> KnownKeys:
    """The keys that have been made or looked up. A project saves them, so no key is searched for in a census twice."""
    return _known.setdefault(records, {})


def found_keys(records: Keyed, keys: Iterable[str]) -> KnownKeys:
    """The known keys, with these among them."""
    known = known_keys(records)
    if unknown := [key for key in dict.fromkeys(keys) if key not in known]:
        rows, prints = records.rows_of_keys(np.array(unknown, object)), np.zeros(len(unknown), np.uint64)
        prints[rows >= 0] = records.fingerprints[rows[rows >= 0]]
        known.update(zip(unknown, zip(rows.tolist(), prints.tolist(), strict=True), strict=True))
    return known


def known_rows(records: Keyed, keys: Sequence[str] | Texts) -> Ints:
    """As `rows_of_keys`, but each key is searched for only once."""
    known = found_keys(records, keys)
    return np.array([known[key][0] for key in keys], np.int32)


def stored(decisions: Sequence[Decision], final: Sequence[bool], files: Sequence[Keyed]) -> list[LoggedDecision]:
    """The decisions as the log keeps them. `final` says which are adjudications, and `files` are A and B."""
    marks: dict[tuple[int, int], tuple[str, int]] = {}
    named = [list(zip(files_of(each.kind), each.subject, strict=True)) for each in decisions]
    for side, records in enumerate(files):
        rows = np.array([row for both in named for file, row in both if file == side and row != NO_ROW], np.int32)
        known = known_keys(records)
        found = zip(rows.tolist(), records.keys(rows).tolist(), records.fingerprints[rows].tolist(), strict=True)
        for row, key, seen in found:
            marks[side, row], known[key] = (key, seen), (row, seen)
    logged = []
    for each, is_final, both in zip(decisions, final, named, strict=True):
        (key_a, print_a), (key_b, print_b) = (marks.get(record, (None, 0)) for record in both)
        chance = None if each.probability is None or np.isnan(each.probability) else float(each.probability)
        said = chance, each.reason, each.note, is_final, each.kind
        logged.append(LoggedDecision(each.verdict, key_a, key_b, print_a, print_b, *said))
    return logged


def locate(decisions: Sequence[LoggedDecision], files: Sequence[Keyed]) -> list[tuple[Subject | None, bool]]:
    """For each decision its rows (None if a record has gone), and whether a record's values have changed since."""
    known = [
        found_keys(records, (key for x in decisions for file, key, _ in x.marks if file == side and key is not None))
        for side, records in enumerate(files)
    ]

    def place(decision: LoggedDecision) -> tuple[Subject | None, bool]:
        rows, changed = [], False
        for side, key, seen in decision.marks:
            row, now = (NO_ROW, 0) if key is None else known[side][key]
            if key is not None and (row < 0 or now != seen):
                # No alias follows a record that has been merged away, so after a change of id only its values name it.
                same = files[side].row_of_fingerprint(f"{seen:016x}") if decision.kind in WITHIN else NO_ROW
                if max(row, same) < 0:
                    return None, False
                row, changed = (row, True) if same < 0 else (same, changed)
            rows.append(row)
        a, b = sorted(rows) if decision.kind in WITHIN else rows
        return None if decision.kind in WITHIN and a == b else (a, b), changed

    return list(map(place, decisions))
