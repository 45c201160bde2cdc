"""The journal: the log replayed under the rule of one partner at most, one action at a time."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Flags, Ints, distinct
from linkreview.core.constraints import Constraints, pair_keys, pairs_of_keys
from linkreview.core.errors import InputError
from linkreview.project.journal.decisions import (
    CLAIMS,
    CLOSING_CODES,
    NO_ROW,
    PENDING,
    RECORD_CODES,
    WITHIN,
    Action,
    Decision,
    Kind,
    State,
    Subject,
    is_pair,
    records_of,
)
from linkreview.project.journal.log import DecisionLog
from linkreview.project.journal.partners import Partners
from linkreview.project.journal.record_keys import Keyed
from linkreview.project.journal.subject_arrays import as_array, as_pairs
from linkreview.project.journal.subject_status import Entry, SubjectStatus


class Conflict(NamedTuple):
    """A new decision, and the earlier decision in its way. `entry` is None for a link made beforehand."""

    decision: Decision
    subject: Subject
    verdict: State
    entry: Entry | None


class Journal(DecisionLog):
    """Its methods speak of decisions on links, unless they are given another kind.

    A *claim* is an accepted pair or a closing code, and two claims on one record dispute each other. `partner_a` and
    `partner_b` hold each record's settled partner, and `closed_a` and `closed_b` whether it is known to have none.
    `touched` are the records whose constraints the last `apply` may have changed.
    """

    def __init__(
        self,
        records_a: Keyed,
        records_b: Keyed,
        actions: Iterable[Action] = (),
        prelinks: Ints | None = None,
        batch: str = "",
    ) -> None:
        super().__init__((records_a, records_b), batch)
        self._said_with: dict[Subject, set[Subject]] = defaultdict(set)
        # What was said of each subject alone, and what stands once claims on the same record are set against it.
        self._said = self.said["link"]
        self._status: dict[Subject, SubjectStatus] = {}
        self._in_state: dict[State, set[Subject]] = defaultdict(set)
        self._claims: dict[Subject, set[Subject]] = {}
        self._rejected: Ints = np.empty(0, np.int64)  # the rejected pairs' keys, in order
        self._constraints: Constraints | None = None

        sizes = len(records_a), len(records_b)
        self._prelink_a, self._prelink_b, self.partner_a, self.partner_b = map(Partners, sizes * 2)
        self._prelinked, theirs = (as_pairs([]) if prelinks is None else prelinks).T
        self._prelink_a[self._prelinked] = self.partner_a[self._prelinked] = theirs
        self._prelink_b[theirs] = self.partner_b[theirs] = self._prelinked
        self.closed_a, self.closed_b = (np.zeros(size, bool) for size in sizes)
        self.apply(*actions)

    @property
    def smaller(self) -> int:
        """The file with fewer records (0 for A, 1 for B), which is the survey if there is one. B wins a tie."""
        return int(len(self.records[1]) <= len(self.records[0]))

    def status(self, subject: Subject, kind: Kind = "link") -> SubjectStatus | None:
        return (self._status if kind == "link" else self.said[kind]).get(subject)

    def state(self, subject: Subject, kind: Kind = "link") -> State | None:
        if status := self.status(subject, kind):
            return status.state
        return "prelinked" if kind == "link" and is_pair(subject) and self.partner_a[subject[0]] == subject[1] else None

    def state_within(self, side: int, one: int, other: int) -> State | None:
        """What has been said of two rows of one file: "accept" if they are one person."""
        return self.state((min(one, other), max(one, other)), WITHIN[side])

    def subjects(self, *states: State) -> set[Subject]:
        return set().union(*(self._in_state[state] for state in states))

    def count(self, *states: State) -> int:
        return sum(len(self._in_state[state]) for state in states)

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
        """The subjects in these states that still wait for a person."""
        return [subject for subject in self.subjects(*states) if self.is_pending(subject)]

    def pending_pairs(self) -> Ints:
        return as_pairs(filter(is_pair, self.waiting(*PENDING)))

    def constraints(self) -> Constraints:
        if self._constraints is None:
            subjects = as_array(list(self.subjects("accept", *CLOSING_CODES)))
            self._constraints = self.constraints_on(np.append(self._prelinked, subjects[:, 0]), subjects[:, 1])
        return self._constraints

    def constraints_on(self, rows_a: Ints, rows_b: Ints) -> Constraints:
        """Every rejection, and the links and codes of these records. It costs nothing for the other records."""
        a, b = (distinct(rows[rows != NO_ROW]).astype(np.int32) for rows in (rows_a, rows_b))
        linked = distinct(a[self.partner_a[a] != NO_ROW], self.partner_b[b[self.partner_b[b] != NO_ROW]])
        accepted = np.column_stack([linked, self.partner_a[linked]])
        return Constraints(accepted, pairs_of_keys(self._rejected), a[self.closed_a[a]], b[self.closed_b[b]])

    def is_open(self, a: Ints, b: Ints) -> Flags:
        """As `constraints().open`, at a cost in proportion to these pairs alone."""
        keys = pair_keys(a, b)
        rejected = np.searchsorted(self._rejected, keys, "right") > np.searchsorted(self._rejected, keys)
        return (
            (self.partner_a[a] == NO_ROW)
            & (self.partner_b[b] == NO_ROW)
            & ~(self.closed_a[a] | self.closed_b[b] | rejected)
        )

    def conflicts(self, decisions: Sequence[Decision]) -> list[Conflict]:
        """The decisions and links made beforehand that these decisions would overturn."""
        found = []
        for decision in (each for each in decisions if each.kind == "link"):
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
        wanted = {(decision.kind, decision.subject): decision for decision in decisions}
        if not audit:
            self._check([decision for decision in decisions if decision.kind == "link"])
            for _, subject, _, _ in self.conflicts(decisions):
                overturned = Decision(*subject, "reject" if is_pair(subject) else "clear")
                wanted.setdefault(("link", subject), overturned._replace(reason="Overruled by a later decision"))
        return super().draft(list(wanted.values()), reviewer, automatic=automatic, audit=audit)

    def apply(self, *actions: Action) -> Iterable[Subject]:
        subjects = super().apply(*actions)
        self._constraints = None
        self.touched = as_pairs(self._settle(subjects))
        return subjects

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

    def _settle(self, subjects: Iterable[Subject]) -> set[Subject]:
        """Work out these subjects again, with whatever shares a record with them. Returns the records involved."""
        affected = set(subjects)
        for subject in subjects:
            said = self._said.get(subject)
            for record in records_of(subject):
                self._said_with[record].add(subject)
                if said and said.state in CLAIMS:
                    self._claims.setdefault(record, set()).add(subject)
                elif record in self._claims:
                    self._claims[record].discard(subject)
                affected.update(self._claims.get(record, ()))
        for subject in affected:
            self._restate(subject)
        kept = self._rejected[~np.isin(self._rejected, pair_keys(*as_pairs(filter(is_pair, affected)).T))]
        rejected = pair_keys(*as_pairs(affected & self._in_state["reject"]).T)
        self._rejected = np.sort(np.concatenate([kept, rejected]), kind="stable")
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
