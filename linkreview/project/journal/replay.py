"""The replay of the log: what stands now, kept up to date one action at a time."""

import uuid
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from linkreview.core.arrays import Flags, Ints
from linkreview.core.constraints import Constraints
from linkreview.core.errors import InputError
from linkreview.project.journal.decisions import (
    CLAIMS,
    CLOSING_CODES,
    DEFINITE,
    NO_ROW,
    PENDING,
    RECORD_CODES,
    Action,
    Decision,
    LoggedDecision,
    State,
    Subject,
    is_pair,
    now,
    records_of,
)
from linkreview.project.journal.record_keys import Keyed, locate, stored
from linkreview.project.journal.sorted_pairs import SortedPairs
from linkreview.project.journal.subject_status import Entry, SubjectStatus, resolve


class Conflict(NamedTuple):
    """A new decision, and the earlier decision in its way. `entry` is None for a link made beforehand."""

    decision: Decision
    subject: Subject
    verdict: State
    entry: Entry | None


class Change(NamedTuple):
    """The subjects that an action bore on, and every row whose constraints may have changed."""

    subjects: tuple[Subject, ...]
    rows_a: Ints
    rows_b: Ints


def as_pairs(subjects: Iterable[Subject]) -> Ints:
    return np.array(sorted(subjects), np.int32).reshape(-1, 2)


class Journal:
    """Applying an action costs time in proportion to that action, not to the log or the files.

    `batch` names the batch whose file this log lives in; it is "" in a project.
    """

    def __init__(
        self,
        records_a: Keyed,
        records_b: Keyed,
        actions: Iterable[Action] = (),
        prelinks: Ints | None = None,
        batch: str = "",
    ) -> None:
        self.records, self.batch = (records_a, records_b), batch
        self.actions: list[Action] = []
        self.reviewers: set[str] = set()
        self.version = 0
        self._steps: dict[str, int] = {}
        self._said_with: dict[Subject, set[Subject]] = defaultdict(set)
        self._subjects_of: dict[str, list[Subject]] = {}
        self._undone: set[str] = set()
        self._toggled: dict[str, int] = {}
        self._undo: dict[str, list[str]] = defaultdict(list)
        self._redo: dict[str, list[str]] = defaultdict(list)
        self._entries: dict[tuple[int, Subject], list[Entry]] = defaultdict(list)
        # What was said of each subject alone, and what stands once claims on the same record are set against it.
        self._said: dict[Subject, SubjectStatus] = {}
        self._status: dict[Subject, SubjectStatus] = {}
        self._in_state: dict[State, set[Subject]] = defaultdict(set)
        self._claims: dict[Subject, set[Subject]] = {}
        self._rejected = SortedPairs()
        self._constraints: Constraints | None = None

        self._prelink_a = np.full(len(records_a), NO_ROW, np.int32)
        self._prelink_b = np.full(len(records_b), NO_ROW, np.int32)
        if prelinks is not None:
            self._prelink_a[prelinks[:, 0]], self._prelink_b[prelinks[:, 1]] = prelinks[:, 1], prelinks[:, 0]
        self.partner_a, self.partner_b = self._prelink_a.copy(), self._prelink_b.copy()
        self.closed_a, self.closed_b = np.zeros(len(self.partner_a), bool), np.zeros(len(self.partner_b), bool)
        self.apply(*actions)

    def __contains__(self, action: Action) -> bool:
        return action.uid in self._steps

    def status(self, subject: Subject) -> SubjectStatus | None:
        return self._status.get(subject)

    def state(self, subject: Subject) -> State | None:
        if status := self._status.get(subject):
            return status.state
        return "prelinked" if is_pair(subject) and self.partner_a[subject[0]] == subject[1] else None

    def subjects(self, *states: State) -> set[Subject]:
        return set().union(*(self._in_state[state] for state in states))

    def count(self, *states: State) -> int:
        return sum(len(self._in_state[state]) for state in states)

    def history(self, subject: Subject, audit: int = 0) -> list[Entry]:
        """Everything said of a subject and not undone, oldest first."""
        return [entry for entry in self._entries.get((audit, subject), ()) if entry.action.uid not in self._undone]

    def subjects_of(self, action: Action) -> list[Subject]:
        """What an action decided, undid or redid, in the order given."""
        return self._subjects_of.get(action.target or action.uid, [])

    def action(self, uid: str) -> Action:
        return self.actions[self._steps[uid]]

    def step_of(self, action: Action) -> int:
        """Its place in this log."""
        return self._steps[action.uid]

    def involving(self, records: Iterable[Subject]) -> set[Subject]:
        """Every subject with one of these records in it of which anything was ever said."""
        return {subject for record in records for subject in self._said_with.get(record, ())}

    def claims_on(self, subject: Subject) -> set[Subject]:
        """The other accepted pairs and closing codes that involve either record, disputed ones too."""
        return {other for record in records_of(subject) for other in self._claims.get(record, ())} - {subject}

    def is_settled(self, subject: Subject) -> bool:
        """Whether a link or a closing code has taken either record."""
        a, b = subject
        taken_a = a != NO_ROW and (self.partner_a[a] != NO_ROW or self.closed_a[a])
        return bool(taken_a or (b != NO_ROW and (self.partner_b[b] != NO_ROW or self.closed_b[b])))

    def is_pending(self, subject: Subject) -> bool:
        """Whether it waits for a person whatever its probability. A dispute outlasts decisions on its rivals."""
        state = self.state(subject)
        return state in PENDING and (state == "disputed" or not self.is_settled(subject))

    def waiting(self, *states: State) -> list[Subject]:
        """The subjects in these states that are still held."""
        return [subject for subject in self.subjects(*states) if self.is_pending(subject)]

    def pending_pairs(self) -> Ints:
        return as_pairs(filter(is_pair, self.waiting(*PENDING)))

    def prelinked(self, a: Ints, b: Ints) -> Flags:
        """Which of these pairs are linked only because they were linked beforehand."""
        found = (self._prelink_a[a] == b) & (self.partner_a[a] == b)
        return found & ~np.isin(a, [row for row, _ in self._in_state["accept"]])

    def constraints(self) -> Constraints:
        if self._constraints is None:
            linked = np.flatnonzero(self.partner_a != NO_ROW).astype(np.int32)
            self._constraints = Constraints(
                np.column_stack([linked, self.partner_a[linked]]),
                self._rejected.pairs(),
                np.flatnonzero(self.closed_a).astype(np.int32),
                np.flatnonzero(self.closed_b).astype(np.int32),
            )
        return self._constraints

    def constraints_on(self, a: Ints, b: Ints) -> Constraints:
        """Only what bears on these pairs. A record that is linked outside them comes as closed."""
        pinned = self.partner_a[a] == b
        return Constraints(
            np.column_stack([a[pinned], b[pinned]]).astype(np.int32),
            self._rejected.among(a, b),
            np.setdiff1d(a[(self.partner_a[a] != NO_ROW) | self.closed_a[a]], a[pinned]).astype(np.int32),
            np.setdiff1d(b[(self.partner_b[b] != NO_ROW) | self.closed_b[b]], b[pinned]).astype(np.int32),
        )

    def conflicts(self, decisions: Sequence[Decision]) -> list[Conflict]:
        """The decisions and links made beforehand that these decisions would overturn."""
        found = []
        for decision in decisions:
            others = sorted(self.claims_on(decision.subject)) if decision.verdict in CLAIMS else []
            for subject in [decision.subject, *others]:
                said = self._said.get(subject)
                if (
                    said is None
                    or said.state in PENDING
                    or (subject == decision.subject and said.state == decision.verdict)
                ):
                    continue
                found.append(Conflict(decision, subject, said.state, said.entries[0]))
            for prelink in sorted({self._prelink_of(record) for record in records_of(decision.subject)}):
                overturns = decision.verdict == "reject" if prelink == decision.subject else decision.verdict in CLAIMS
                if overturns and self.state(prelink) == "prelinked":
                    found.append(Conflict(decision, prelink, "prelinked", None))
        return found

    def draft(self, decisions: Sequence[Decision], reviewer: str, *, automatic: bool = False, audit: int = 0) -> Action:
        """The action that makes these decisions stand, overturning what is in their way. Nothing is changed yet."""
        wanted = {decision.subject: decision for decision in decisions}
        if not audit:
            self._check(decisions)
            for conflict in self.conflicts(decisions):
                overturned = Decision(*conflict.subject, "reject" if is_pair(conflict.subject) else "clear")
                wanted.setdefault(conflict.subject, overturned._replace(reason="Overruled by a later decision"))
        final = [not audit and self._adjudicates(decision) for decision in wanted.values()]
        logged = tuple(stored(list(wanted.values()), final, *self.records))
        return self._new("decide", reviewer, decisions=logged, automatic=automatic, audit=audit)

    def draft_undo(self, reviewer: str) -> Action | None:
        """Reviewers undo their own actions only."""
        stack = self._undo.get(reviewer)
        return self._new("undo", reviewer, target=stack[-1]) if stack else None

    def draft_redo(self, reviewer: str) -> Action | None:
        stack = self._redo.get(reviewer)
        return self._new("redo", reviewer, target=stack[-1]) if stack else None

    def apply(self, *actions: Action) -> Change:
        """Take in actions that have been saved. One that is already here is ignored."""
        fresh = {action.uid: action for action in actions if action not in self}.values()
        places = iter(locate([d for action in fresh for d in action.decisions], *self.records))
        subjects: dict[Subject, None] = {}
        for action in fresh:
            self._steps[action.uid] = len(self.actions)
            self.actions.append(action)
            if action.kind == "decide":
                self._enter(action, [(decision, *next(places)) for decision in action.decisions])
            elif action.number >= self._toggled.get(action.target, -1):
                self._toggled[action.target] = action.number
                (self._undone.add if action.kind == "undo" else self._undone.discard)(action.target)
            if action.batch == self.batch and not action.automatic:
                self._stack(action)
            subjects.update(dict.fromkeys(self.subjects_of(action)))
        self.version += 1
        self._constraints = None
        records = self._settle(subjects)
        rows_a, rows_b = as_pairs(records).T
        return Change(tuple(subjects), rows_a[rows_a != NO_ROW], rows_b[rows_b != NO_ROW])

    def _new(self, kind: Any, reviewer: str, **details: Any) -> Action:
        return Action(uuid.uuid4().hex, len(self.actions), kind, reviewer, now(), batch=self.batch, **details)

    def _check(self, decisions: Sequence[Decision]) -> None:
        said: dict[Subject, Decision] = {}
        claimed: dict[Subject, Subject] = {}
        for decision in decisions:
            subject = decision.subject
            if decision.verdict in (RECORD_CODES if is_pair(subject) else ("accept", "reject")):
                raise InputError(f"'{decision.verdict}' cannot be said of the {self.describe(subject)}.")
            if said.setdefault(subject, decision).verdict != decision.verdict:
                both = f"'{said[subject].verdict}' and '{decision.verdict}'"
                raise InputError(f"The {self.describe(subject)} is given both {both}. Keep one of them.")
            for record in records_of(subject) if decision.verdict in CLAIMS else ():
                if claimed.setdefault(record, subject) != subject:
                    both = f"The {self.describe(claimed[record])} and the {self.describe(subject)}"
                    raise InputError(f"{both} share a record, and a record has one partner at most. Keep one of them.")

    def describe(self, subject: Subject) -> str:
        ids = [str(records.ids[row]) for records, row in zip(self.records, subject, strict=True) if row != NO_ROW]
        return f"pair {ids[0]} and {ids[1]}" if is_pair(subject) else f"record {ids[0]}"

    def _adjudicates(self, decision: Decision) -> bool:
        after_a_batch = not self.batch and any(entry.action.batch for entry in self.history(decision.subject))
        return after_a_batch and decision.verdict in DEFINITE

    def _enter(self, action: Action, placed: list[tuple[LoggedDecision, Subject | None, bool]]) -> None:
        if not action.automatic:
            self.reviewers.add(action.reviewer)
        subjects = self._subjects_of[action.uid] = []
        for decision, subject, outdated in placed:
            if subject is None:
                continue
            subjects.append(subject)
            for record in records_of(subject):
                self._said_with[record].add(subject)
            self._entries[action.audit, subject].append(Entry(action, decision, outdated))

    def _stack(self, action: Action) -> None:
        undo, redo = self._undo[action.reviewer], self._redo[action.reviewer]
        if action.kind == "decide":
            undo.append(action.uid)
            redo.clear()
            return
        source, sink = (undo, redo) if action.kind == "undo" else (redo, undo)
        if source and source[-1] == action.target:
            sink.append(source.pop())

    def _settle(self, subjects: Iterable[Subject]) -> set[Subject]:
        """Work out these subjects again, with whatever shares a record with them. Returns the records involved."""
        affected = set(subjects)
        for subject in subjects:
            said = resolve(self.history(subject))
            self._said.pop(subject, None)
            if said:
                self._said[subject] = said
            for record in records_of(subject):
                if said and said.state in CLAIMS:
                    self._claims.setdefault(record, set()).add(subject)
                elif record in self._claims:
                    self._claims[record].discard(subject)
                affected.update(self._claims.get(record, ()))
        for subject in affected:
            self._restate(subject)
        self._rejected.commit()
        records = {record for subject in affected for record in records_of(subject)}
        prelinks = {self._prelink_of(record) for record in records}
        records.update(record for prelink in prelinks for record in records_of(prelink))
        for record in records:
            self._repartner(record)
        return records

    def _restate(self, subject: Subject) -> None:
        if before := self._status.pop(subject, None):
            self._in_state[before.state].discard(subject)
        if after := self._said.get(subject):
            if after.state in CLAIMS and self.claims_on(subject):
                after = after._replace(state="disputed")
            self._status[subject] = after
            self._in_state[after.state].add(subject)
        if "reject" in (before and before.state, after and after.state):
            self._rejected.set(subject, subject in self._in_state["reject"])

    def _prelink_of(self, record: Subject) -> Subject:
        """The pair that this record was put in beforehand, or else the record itself."""
        a, b = record
        return (a, int(self._prelink_a[a])) if b == NO_ROW else (int(self._prelink_b[b]), b)

    def _repartner(self, record: Subject) -> None:
        prelink = self._prelink_of(record)
        pair = next((claim for claim in self._claims.get(record, ()) if claim in self._in_state["accept"]), record)
        if pair == record and prelink not in self._status and not self.claims_on(prelink):
            pair = prelink
        closed = self.state(record) in CLOSING_CODES
        a, b = record
        if b == NO_ROW:
            self.partner_a[a], self.closed_a[a] = pair[1], closed
        else:
            self.partner_b[b], self.closed_b[b] = pair[0], closed
