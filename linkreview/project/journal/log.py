"""The append-only log in memory: what was said of each subject, and each reviewer's undo and redo."""

import uuid
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from linkreview.project.journal.decisions import DEFINITE, NO_ROW, Action, Decision, Kind, Subject, files_of, now
from linkreview.project.journal.record_keys import Keyed, locate, stored
from linkreview.project.journal.subject_status import Entry, SubjectStatus, resolve


class DecisionLog:
    """Applying an action costs time in proportion to that action, not to the log or the files.

    `batch` names the batch whose file this log lives in; it is "" in a project. With `only`, decisions of other kinds
    can be undone here but are not looked up in the records. `said` holds each subject's status, the latest last.
    """

    def __init__(self, records: tuple[Keyed, Keyed], batch: str = "", only: Kind | None = None) -> None:
        self.records, self.batch, self._only = records, batch, only
        self.actions: list[Action] = []
        self.reviewers: set[str] = set()
        self.version = 0
        self.said: dict[Kind, dict[Subject, SubjectStatus]] = defaultdict(dict)
        self._steps: dict[str, int] = {}
        self._placed: dict[str, list[tuple[Kind, Subject]]] = defaultdict(list)
        self._entries: dict[tuple[int, Kind, Subject], list[Entry]] = defaultdict(list)
        self._undone: set[str] = set()
        self._toggled: dict[str, int] = {}
        self._undo: dict[str, list[str]] = defaultdict(list)
        self._redo: dict[str, list[str]] = defaultdict(list)

    def __contains__(self, action: Action) -> bool:
        return action.uid in self._steps

    def history(self, subject: Subject, audit: int = 0, kind: Kind = "link") -> list[Entry]:
        """Everything said of a subject and not undone, oldest first."""
        return [each for each in self._entries.get((audit, kind, subject), ()) if each.action.uid not in self._undone]

    def subjects_of(self, action: Action, kind: Kind = "link") -> list[Subject]:
        """What an action decided, undid or redid, in the order given."""
        return [subject for its_kind, subject in self._placed.get(action.target or action.uid, ()) if its_kind == kind]

    def action(self, uid: str) -> Action:
        return self.actions[self._steps[uid]]

    def step_of(self, action: Action) -> int:
        """Its place in this log."""
        return self._steps[action.uid]

    def describe(self, subject: Subject, kind: Kind = "link") -> str:
        rows = zip(files_of(kind), subject, strict=True)
        ids = [str(self.records[side].ids[row]) for side, row in rows if row != NO_ROW]
        return f"pair {ids[0]} and {ids[1]}" if len(ids) > 1 else f"record {ids[0]}"

    def draft(self, decisions: Sequence[Decision], reviewer: str, *, automatic: bool = False, audit: int = 0) -> Action:
        """The action that logs these decisions as one step. Nothing is changed yet."""
        final = [not audit and self._adjudicates(decision) for decision in decisions]
        logged = tuple(stored(decisions, final, self.records))
        return self._new("decide", reviewer, decisions=logged, automatic=automatic, audit=audit)

    def draft_undo(self, reviewer: str) -> Action | None:
        """Reviewers undo their own actions only."""
        stack = self._undo.get(reviewer)
        return self._new("undo", reviewer, target=stack[-1]) if stack else None

    def draft_redo(self, reviewer: str) -> Action | None:
        stack = self._redo.get(reviewer)
        return self._new("redo", reviewer, target=stack[-1]) if stack else None

    def apply(self, *actions: Action) -> Iterable[Subject]:
        """Take in actions that have been saved, ignoring any that is here already. Returns the links they bore on."""
        fresh = {action.uid: action for action in actions if action not in self}.values()
        wanted = [(action, each) for action in fresh for each in action.decisions if self._only in (None, each.kind)]
        for (action, each), (subject, outdated) in zip(
            wanted, locate([d for _, d in wanted], self.records), strict=True
        ):
            if subject is not None:
                self._placed[action.uid].append((each.kind, subject))
                self._entries[action.audit, each.kind, subject].append(Entry(action, each, outdated))
        for action in fresh:
            self._append(action)
        touched = [placed for action in fresh for placed in self._placed.get(action.target or action.uid, ())]
        for kind, subject in touched:
            self.said[kind].pop(subject, None)
            if status := resolve(self.history(subject, kind=kind)):
                self.said[kind][subject] = status
        self.version += 1
        return {subject: None for kind, subject in touched if kind == "link"}

    def _new(self, kind: Any, reviewer: str, **details: Any) -> Action:
        return Action(uuid.uuid4().hex, len(self.actions), kind, reviewer, now(), batch=self.batch, **details)

    def _adjudicates(self, decision: Decision) -> bool:
        """Whether it is the project's definite word on a subject of which a batch has spoken."""
        in_a_batch = any(entry.action.batch for entry in self.history(decision.subject, kind=decision.kind))
        return in_a_batch and not self.batch and decision.verdict in DEFINITE

    def _append(self, action: Action) -> None:
        """Only the actions that were made at this log's own desk go on its reviewers' stacks of undo and redo."""
        self._steps[action.uid] = len(self.actions)
        self.actions.append(action)
        # Copies of a batch may be merged in any order, so the latest undo or redo is known by its number.
        if action.kind != "decide" and action.number >= self._toggled.get(action.target, -1):
            self._toggled[action.target] = action.number
            (self._undone.add if action.kind == "undo" else self._undone.discard)(action.target)
        if action.automatic:
            return
        self.reviewers.add(action.reviewer)
        if action.batch != self.batch:
            return
        undo, redo = self._undo[action.reviewer], self._redo[action.reviewer]
        source, sink = (undo, redo) if action.kind == "undo" else (redo, undo)
        if action.kind == "decide":
            undo.append(action.uid)
            redo.clear()
        elif source and source[-1] == action.target:
            sink.append(source.pop())
