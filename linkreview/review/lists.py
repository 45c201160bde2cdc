"""The lists that a reviewer can work through: who is in each, and in what order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints
from linkreview.engine.compare.levels import Agreement
from linkreview.project.journal.decisions import (
    DEFINITE,
    HELD,
    NO_ROW,
    RECORD_CODES,
    State,
    Subject,
    is_pair,
    record_subject,
)
from linkreview.project.journal.ledger import as_pairs
from linkreview.project.journal.reviewers import is_own_case, is_team, same_person
from linkreview.review.audit.audit_sample import PlacedSample
from linkreview.review.bench import Bench
from linkreview.review.households import Households
from linkreview.review.partners import likely_partners, probability_of
from linkreview.review.search import SearchIndex, query_words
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
_SET_ASIDE: tuple[State, ...] = ("unsure", "refer", "disputed")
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
        bench: Bench,
        view: View,
        reviewer: str,
        households: Sequence[Households],
        search_index: Callable[[int], SearchIndex],
        audit: PlacedSample | None,
    ) -> None:
        self.view, self.audit = view, audit if view.name == ListName.AUDIT else None
        self.version = bench.ledger.version
        self._bench, self._reviewer = bench, reviewer
        self._side = self.audit.sample.side if self.audit else int(view.name == ListName.UNLINKED_B)
        self._words = [[search_index(side).holding(word) for side in (0, 1)] for word in query_words(view.filter.text)]
        self.items: Worklist
        if view.name in (*UNLINKED_LISTS, ListName.ALL, ListName.AUDIT):
            subjects = self._fixed_members(households)
            subjects = subjects[self._passes_filter(subjects)]
            self.items = Checklist(subjects, self._done(subjects))
        else:
            subjects = self._possible_members()
            subjects = subjects[self._belong(subjects)]
            self.items = Worklist(subjects, self._scores(subjects))

    def follow(self, decided: Sequence[Subject], changed: Ints) -> None:
        """After an action on the subjects `decided`, which altered the probabilities of the candidates `changed`."""
        bench = self._bench
        self.version = bench.ledger.version
        subjects = np.concatenate([as_pairs(decided), bench.candidates.pairs(changed)])
        # A decision also settles or frees the pairs of its records that someone spoke of or linked beforehand, and
        # so may lift a question from their other records.
        records = _as_subjects(np.concatenate([_single(side, _rows(subjects, side)) for side in (0, 1)]))
        doubted = bench.doubted_with(_rows(subjects, 0), _rows(subjects, 1))
        subjects = np.concatenate([subjects, as_pairs(bench.ledger.involving(records)), doubted])
        rows = _rows(subjects, 0), _rows(subjects, 1)
        subjects = np.concatenate([subjects, bench.candidates.pairs(bench.candidates.touching(*rows))]).astype(np.int32)
        subjects = subjects[np.unique(subject_keys(subjects), return_index=True)[1]]
        if isinstance(self.items, Checklist):
            if self.view.name != ListName.ALL:
                subjects = _single(self._side, rows[self._side])
            self.items.tick(subjects, self._done(subjects))
        else:
            belong = self._belong(subjects)
            self.items.update(subjects, belong, self._scores(subjects[belong]))

    def _possible_members(self) -> Ints:
        ledger = self._bench.ledger
        if self.view.name != ListName.QUEUE:
            return as_pairs(ledger.subjects(*_STATES[self.view.name]))
        reopened_records = as_pairs(subject for subject in ledger.subjects("reopen") if not is_pair(subject))
        return np.concatenate([self._bench.awaiting(), reopened_records])

    def _belong(self, subjects: Ints) -> Flags:
        ledger, name = self._bench.ledger, self.view.name
        if name == ListName.QUEUE:
            pairs = (subjects != NO_ROW).all(axis=1)
            belong = np.zeros(len(subjects), bool)
            belong[pairs] = self._bench.awaits(subjects[pairs])
            belong[pairs & belong] = [ledger.state(each) not in _SET_ASIDE for each in _as_subjects(subjects[belong])]
            records = _as_subjects(subjects[~pairs])
            belong[~pairs] = [ledger.state(each) == "reopen" and ledger.is_held(each) for each in records]
        else:
            belong = np.array([self._is_listed(subject) for subject in _as_subjects(subjects)], bool)
        belong[belong] = self._passes_filter(subjects[belong])
        return belong

    def _is_listed(self, subject: Subject) -> bool:
        ledger = self._bench.ledger
        state = ledger.state(subject)
        if state not in _STATES[self.view.name]:
            return False
        return state not in HELD or (ledger.is_held(subject) and not is_own_case(ledger, subject, self._reviewer))

    def _scores(self, subjects: Ints) -> Floats:
        bench = self._bench
        if self.view.name == ListName.DECIDED:
            latest = (bench.ledger.history(subject)[-1] for subject in _as_subjects(subjects))
            return np.array([bench.ledger.step_of(entry.action) for entry in latest], float)
        scores = probability_of(bench, subjects)
        if self.view.most_useful_first:
            found = bench.candidates.find(subjects)
            scores = np.minimum(scores, 1 - scores)
            scores[found >= 0] = bench.candidates.errors_removed(found[found >= 0], bench.probability)
        return scores

    def _fixed_members(self, households: Sequence[Households]) -> Ints:
        bench, side = self._bench, self._side
        if self.view.name == ListName.ALL:
            linked = bench.ledger.constraints().accepted
            others = linked[bench.candidates.find(linked) < 0]
            return np.concatenate([others, np.column_stack(bench.candidates.rows)])
        if self.view.name == ListName.AUDIT:
            if not self.audit:
                return as_pairs([])
            own = [any(same_person(name, self._reviewer) for name in item.deciders) for item in self.audit.sample.items]
            barred = np.array(own, bool) & is_team(bench.ledger)
            return _single(side, self.audit.rows[(self.audit.rows != NO_ROW) & ~barred])
        unlinked = likely_partners(bench, side, np.arange(len(bench.ledger.records[side]))) == NO_ROW
        # Records for which a reviewer found a link that the model lacked stay listed, as done.
        for subject in bench.ledger.subjects("accept"):
            unlinked[subject[side]] |= (bench.ledger.history(subject)[-1].decision.probability or 0) <= 0.5
        rows = np.flatnonzero(unlinked)
        return _single(side, rows[np.argsort(households[side].of_row[rows], kind="stable")])

    def _done(self, subjects: Ints) -> Flags:
        ledger, side = self._bench.ledger, self._side
        if self.view.name == ListName.ALL:
            return ~ledger.constraints_on(*subjects.T).open(*subjects.T)
        rows = subjects[:, side]
        if self.audit:
            return np.array([self.audit.answer(row) is not None for row in rows.tolist()], bool)
        done = likely_partners(self._bench, side, rows) != NO_ROW
        coded = (*RECORD_CODES, *_SET_ASIDE)
        if len(rows) < ledger.count(*coded):
            return done | np.array([ledger.state(record_subject(side, row)) in coded for row in rows.tolist()], bool)
        return done | np.isin(subject_keys(subjects), subject_keys(as_pairs(ledger.subjects(*coded))))

    def _passes_filter(self, subjects: Ints) -> Flags:
        bench, wanted = self._bench, self.view.filter
        a, b = subjects.T
        passes = np.ones(len(subjects), bool)
        for in_a, in_b in self._words:
            passes &= (in_a[a] & (a != NO_ROW)) | (in_b[b] & (b != NO_ROW))
        pairs = (a != NO_ROW) & (b != NO_ROW)
        for i, field in enumerate(bench.fields):
            if field.name == wanted.field:
                tested = passes & pairs
                passes[tested] = np.array(field.agreement)[bench.levels(a[tested], b[tested])[:, i]] == wanted.agreement
        if wanted.contested:
            found = bench.candidates.find(subjects)
            passes[pairs & (found < 0)] = False
            tested = passes & pairs
            passes[tested] = bench.candidates.best_rivals(found[tested], bench.probability).max(axis=0) >= 0.01
        return passes
