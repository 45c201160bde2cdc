"""The lists that a reviewer can work through: who is in each, and in what order."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints
from linkreview.engine.compare.levels import Agreement
from linkreview.project.journal.decisions import (
    DEFINITE,
    NO_ROW,
    PENDING,
    RECORD_CODES,
    State,
    Subject,
    is_pair,
)
from linkreview.project.journal.replay import as_pairs
from linkreview.project.journal.reviewers import is_own_case, is_team, same_person
from linkreview.review.audit.audit_sample import PlacedSample
from linkreview.review.search import SearchIndex, query_words
from linkreview.review.session import Review
from linkreview.review.worklist import Checklist, Worklist, subject_keys


class ListName(StrEnum):
    QUEUE = "queue"
    UNSURE = "unsure"
    ADJUDICATION = "adjudication"
    UNLINKED_A = "unlinked_a"
    UNLINKED_B = "unlinked_b"
    DECIDED = "decided"
    ALL = "all"
    AUDIT = "audit"


ORDERED_LISTS = (ListName.QUEUE, ListName.UNSURE, ListName.ADJUDICATION)
UNLINKED_LISTS = (ListName.UNLINKED_A, ListName.UNLINKED_B)
_SET_ASIDE: tuple[State, ...] = ("unsure", "refer", "follow_up", "disputed")
_STATES: dict[ListName, tuple[State, ...]] = {
    ListName.UNSURE: ("unsure",),
    ListName.ADJUDICATION: ("refer", "disputed"),
    ListName.DECIDED: DEFINITE,
}


@dataclass(frozen=True)
class Filter:
    """Every word of `text` starts a word of either record. `field` names a field that must compare as `agreement`."""

    text: str = ""
    field: str = ""
    agreement: Agreement = Agreement.DIFFERENT
    contested: bool = False

    def __bool__(self) -> bool:
        return bool(self.text.strip() or self.field or self.contested)


@dataclass(frozen=True)
class View:
    """With `most_useful_first` the decisions expected to remove the most errors lead; else the likeliest pairs."""

    name: ListName = ListName.QUEUE
    most_useful_first: bool = False
    filter: Filter = Filter()


def _as_subjects(rows: Ints) -> list[Subject]:
    return [(a, b) for a, b in rows.tolist()]


def _single(side: int, rows: Ints) -> Ints:
    subjects = np.full((len(rows), 2), NO_ROW, np.int32)
    subjects[:, side] = rows
    return subjects


def _rows(subjects: Ints, side: int) -> Ints:
    return np.unique(subjects[subjects[:, side] != NO_ROW, side])


class Listing:
    """One view's list, kept in step with the decisions. Making it may take a while; `follow` is quick."""

    def __init__(
        self,
        review: Review,
        view: View,
        reviewer: str,
        search_index: Callable[[int], SearchIndex],
        audit: PlacedSample | None,
    ) -> None:
        self.view, self.audit = view, audit if view.name == ListName.AUDIT else None
        self.version = review.journal.version
        self._review, self._reviewer = review, reviewer
        self._side = self.audit.sample.side if self.audit else int(view.name == ListName.UNLINKED_B)
        self._words = [[search_index(side).holding(word) for side in (0, 1)] for word in query_words(view.filter.text)]
        self.items: Worklist
        if view.name in (*UNLINKED_LISTS, ListName.ALL, ListName.AUDIT):
            subjects = self._fixed_members()
            subjects = subjects[self._passes_filter(subjects)]
            self.items = Checklist(subjects, self._done(subjects))
        else:
            subjects = self._possible_members()
            subjects = subjects[self._belong(subjects)]
            self.items = Worklist(subjects, self._scores(subjects))

    def follow(self, subjects: Ints) -> None:
        """After an action that changed the constraints or the probability of these (n, 2) records and pairs."""
        review = self._review
        self.version = review.journal.version
        # A decision also settles or frees the pairs of its records that someone spoke of or linked beforehand, and
        # so may lift a question from their other records.
        records = _as_subjects(np.concatenate([_single(side, _rows(subjects, side)) for side in (0, 1)]))
        flagged = review.live.flagged
        doubted = flagged[np.isin(flagged[:, 0], subjects[:, 0]) | np.isin(flagged[:, 1], subjects[:, 1])]
        subjects = np.concatenate([subjects, as_pairs(review.journal.involving(records)), doubted])
        rows = _rows(subjects, 0), _rows(subjects, 1)
        subjects = np.concatenate([subjects, review.candidates.pairs(review.candidates.touching(*rows))]).astype(
            np.int32
        )
        subjects = subjects[np.unique(subject_keys(subjects), return_index=True)[1]]
        if isinstance(self.items, Checklist):
            if self.view.name != ListName.ALL:
                subjects = _single(self._side, rows[self._side])
            self.items.tick(subjects, self._done(subjects))
        else:
            belong = self._belong(subjects)
            self.items.update(subjects, belong, self._scores(subjects[belong]))

    def _possible_members(self) -> Ints:
        journal = self._review.journal
        if self.view.name != ListName.QUEUE:
            return as_pairs(journal.subjects(*_STATES[self.view.name]))
        reopened_records = as_pairs(subject for subject in journal.subjects("reopen") if not is_pair(subject))
        return np.concatenate([self._review.awaiting(), reopened_records])

    def _belong(self, subjects: Ints) -> Flags:
        journal, name = self._review.journal, self.view.name
        if name == ListName.QUEUE:
            pairs = (subjects != NO_ROW).all(axis=1)
            belong = np.zeros(len(subjects), bool)
            belong[pairs] = self._review.awaits(subjects[pairs])
            belong[pairs & belong] = [journal.state(each) not in _SET_ASIDE for each in _as_subjects(subjects[belong])]
            records = _as_subjects(subjects[~pairs])
            belong[~pairs] = [journal.state(each) == "reopen" and journal.is_pending(each) for each in records]
        else:
            belong = np.array([self._is_listed(subject) for subject in _as_subjects(subjects)], bool)
        belong[belong] = self._passes_filter(subjects[belong])
        return belong

    def _is_listed(self, subject: Subject) -> bool:
        journal = self._review.journal
        state = journal.state(subject)
        if state not in _STATES[self.view.name]:
            return False
        return state not in PENDING or (
            journal.is_pending(subject) and not is_own_case(journal, subject, self._reviewer)
        )

    def _scores(self, subjects: Ints) -> Floats:
        review = self._review
        if self.view.name == ListName.DECIDED:
            latest = (review.journal.history(subject)[-1] for subject in _as_subjects(subjects))
            return np.array([review.journal.step_of(entry.action) for entry in latest], float)
        scores = review.probability_of(subjects)
        if self.view.most_useful_first:
            found = review.candidates.find(subjects)
            scores = np.minimum(scores, 1 - scores)
            scores[found >= 0] = review.candidates.errors_removed(found[found >= 0], review.probability)
        return scores

    def _fixed_members(self) -> Ints:
        review, side = self._review, self._side
        if self.view.name == ListName.ALL:
            linked = review.journal.constraints().accepted
            others = linked[review.candidates.find(linked) < 0]
            return np.concatenate([others, np.column_stack(review.candidates.rows)])
        if self.view.name == ListName.AUDIT:
            if not self.audit:
                return as_pairs([])
            own = [any(same_person(name, self._reviewer) for name in item.deciders) for item in self.audit.sample.items]
            barred = np.array(own, bool) & is_team(review.journal)
            return _single(side, self.audit.rows[(self.audit.rows != NO_ROW) & ~barred])
        unlinked = review.likely_partners(side, np.arange(len(review.journal.records[side]))) == NO_ROW
        # Records for which a reviewer found a link that the model lacked stay listed, as done.
        for subject in review.journal.subjects("accept"):
            unlinked[subject[side]] |= (review.journal.history(subject)[-1].decision.probability or 0) <= 0.5
        rows = np.flatnonzero(unlinked)
        return _single(side, rows[np.argsort(review.homes[side][rows], kind="stable")])

    def _done(self, subjects: Ints) -> Flags:
        journal, side = self._review.journal, self._side
        if self.view.name == ListName.ALL:
            return ~journal.is_open(*subjects.T)
        rows = subjects[:, side]
        if self.audit:
            return np.array([self.audit.answer(row) is not None for row in rows.tolist()], bool)
        done = self._review.likely_partners(side, rows) != NO_ROW
        coded = (*RECORD_CODES, *_SET_ASIDE)
        return done | np.array([journal.state(subject) in coded for subject in _as_subjects(subjects)], bool)

    def _passes_filter(self, subjects: Ints) -> Flags:
        review, wanted = self._review, self.view.filter
        a, b = subjects.T
        passes = np.ones(len(subjects), bool)
        for in_a, in_b in self._words:
            passes &= (in_a[a] & (a != NO_ROW)) | (in_b[b] & (b != NO_ROW))
        pairs = (a != NO_ROW) & (b != NO_ROW)
        for i, field in enumerate(review.fields):
            if field.name == wanted.field:
                tested = passes & pairs
                passes[tested] = (
                    np.array(field.agreement)[review.levels(a[tested], b[tested])[:, i]] == wanted.agreement
                )
        if wanted.contested:
            found = review.candidates.find(subjects)
            passes[pairs & (found < 0)] = False
            tested = passes & pairs
            passes[tested] = review.candidates.best_rivals(found[tested], review.probability).max(axis=0) >= 0.01
        return passes
