"""What a reviewer says, and how the append-only log stores it."""

from datetime import UTC, datetime
from typing import Literal, NamedTuple

import msgspec

from linkreview.core.settings.design import Side

Verdict = Literal[
    "accept", "reject", "unsure", "refer", "follow_up", "clear", "reopen",
    "no_match", "duplicate", "out_of_scope", "erroneous", "too_little",
    "non_mover", "in_mover", "out_mover", "non_resident",
]  # fmt: skip
State = Verdict | Literal["disputed", "prelinked"]

# What a decision is about: a "link" is a pair across the files or a single record, and a pair of "households" is named
# by one member of each. A record's "residence" is apart from its link. Only decisions on links constrain the posterior.
Kind = Literal["link", "within_a", "within_b", "households", "residence"]
WITHIN: tuple[Kind, Kind] = ("within_a", "within_b")
# A pair of rows. A single record has NO_ROW in the other file's place.
Subject = tuple[int, int]
NO_ROW = -1
_LONGEST_QUOTED = 80

CLOSING_CODES: tuple[Verdict, ...] = ("no_match", "duplicate", "out_of_scope", "erroneous")
RECORD_CODES: tuple[Verdict, ...] = (*CLOSING_CODES, "too_little")
RESIDENCE: tuple[Verdict, ...] = ("non_mover", "in_mover", "out_mover", "non_resident")
# These settle their records, so two of them cannot share one.
CLAIMS: tuple[Verdict, ...] = ("accept", *CLOSING_CODES)
DEFINITE: tuple[Verdict, ...] = ("accept", "reject", *RECORD_CODES, *RESIDENCE)
# These wait for a person, whatever the model thinks.
PENDING: tuple[State, ...] = ("unsure", "refer", "follow_up", "disputed", "reopen")

WORDS: dict[State, str] = {
    "accept": "accepted",
    "reject": "rejected",
    "unsure": "unsure",
    "refer": "referred",
    "follow_up": "sent for field follow-up",
    "no_match": "confirmed no match",
    "duplicate": "duplicate",
    "out_of_scope": "out of scope",
    "erroneous": "erroneous enumeration",
    "non_mover": "non-mover",
    "in_mover": "in-mover",
    "out_mover": "out-mover",
    "non_resident": "not resident",
    "too_little": "too little information",
    "clear": "withdrawn",
    "reopen": "reopened",
    "disputed": "disputed",
    "prelinked": "linked beforehand",
}


def files_of(kind: Kind) -> tuple[int, int]:
    """The file (0 for A, 1 for B) of a subject's first row, and of its second."""
    return int(kind == "within_b"), int(kind != "within_a")


def is_pair(subject: Subject) -> bool:
    return NO_ROW not in subject


def record_subject(side: int, row: int, other: int = NO_ROW) -> Subject:
    """The subject with `row` in file `side` (0 for A, 1 for B), and `other` in the other file."""
    return (other, row) if side else (row, other)


def side_and_row(record: Subject) -> tuple[int, int]:
    """The file that a single record is in (0 for A, 1 for B), and its row."""
    side = int(record[0] == NO_ROW)
    return side, record[side]


def records_of(subject: Subject) -> list[Subject]:
    """The one or two records of a subject, each as a subject of its own."""
    a, b = subject
    return [(a, NO_ROW), (NO_ROW, b)] if is_pair(subject) else [subject]


class Decision(NamedTuple):
    """A decision in row numbers, as callers make it. `probability` is what the model said at that moment."""

    a: int
    b: int
    verdict: Verdict
    probability: float | None = None
    reason: str = ""
    note: str = ""
    kind: Kind = "link"

    @property
    def subject(self) -> Subject:
        return self.a, self.b


class ValueChange(NamedTuple):
    """One cell that differs between two deliveries. `now` is None if its column has gone."""

    side: Side
    column: str
    was: str
    now: str | None

    def __str__(self) -> str:
        was, now = (f"“{cell[:_LONGEST_QUOTED]}”" if cell else "blank" for cell in (self.was, self.now))
        return f"{self.column} in {self.side.upper()} was {was}, and {'has gone' if self.now is None else f'is {now}'}"


class LoggedDecision(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """A decision as stored: by the records' keys, which outlive sorting, with fingerprints of what the reviewer saw.

    A `final` decision is an adjudication: it stands whatever a batch says, before or afterwards.
    `changes` are those that later deliveries made to what the reviewer could use.
    """

    verdict: Verdict
    key_a: str | None = None
    key_b: str | None = None
    print_a: int = 0
    print_b: int = 0
    probability: float | None = None
    reason: str = ""
    note: str = ""
    final: bool = False
    kind: Kind = "link"
    changes: tuple[ValueChange, ...] = ()

    @property
    def marks(self) -> tuple[tuple[int, str | None, int], ...]:
        """For each of its two places: the file (0 or 1), the key (None if there is no record) and the fingerprint."""
        first, second = files_of(self.kind)
        return (first, self.key_a, self.print_a), (second, self.key_b, self.print_b)


class Action(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """One row of the log, and one step of undo. An undo or a redo names its `target` and erases nothing.

    `number` is its place in the log where it was made. `batch` is the batch it was made in, and `audit` the audit it
    answers (0: none). An `automatic` action was not made at this log's desk, so no reviewer can undo it. Its `role`,
    if it has one, says where it came from.
    """

    uid: str
    number: int
    kind: Literal["decide", "undo", "redo"]
    reviewer: str
    time: str
    decisions: tuple[LoggedDecision, ...] = ()
    target: str = ""
    batch: str = ""
    audit: int = 0
    automatic: bool = False
    role: str = ""


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def day_of(time: str) -> str:
    """A time of the log as a local date, such as "3 Mar 2026"."""
    day = datetime.fromisoformat(time).astimezone()
    return f"{day.day} {day:%b %Y}"
