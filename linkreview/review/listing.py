"""One view of a list: its rule's members that pass the filter, kept in step with the decisions."""

import numpy as np

from linkreview.core.arrays import Flags, Ints
from linkreview.project.journal.decisions import NO_ROW
from linkreview.project.journal.subject_arrays import (
    are_pairs,
    as_pairs,
    as_subjects,
    distinct_subjects,
    rows_in,
    single_records,
)
from linkreview.review.audit.audit_sample import PlacedSample
from linkreview.review.list_rules import RULES, FixedRule, LiveRule
from linkreview.review.lists import ListName, View
from linkreview.review.search import query_words
from linkreview.review.session import Review
from linkreview.review.worklist import Checklist, Worklist

SERIOUS_RIVAL = 0.01


class Listing:
    """Making it may take a while; `follow` is quick."""

    def __init__(self, review: Review, view: View, reviewer: str, audit: PlacedSample | None) -> None:
        self.view, self.audit = view, audit if view.name == ListName.AUDIT else None
        self.version, self._review = review.journal.version, review
        self.rule = rule = RULES[view.name](review, view, reviewer, self.audit, self._rows_that_pass())
        subjects = rule.members()
        self.items: Worklist
        if isinstance(rule, FixedRule):
            subjects = subjects[self._passes_filter(subjects)]
            subjects = subjects[~rule.done(subjects)] if view.filter.to_do else subjects
            self.items = Checklist(subjects, rule.done(subjects))
        else:
            subjects = subjects[self._belong(rule, subjects)]
            self.items = Worklist(subjects, rule.scores(subjects))

    def follow(self, subjects: Ints) -> None:
        """After an action that changed the constraints or the probability of these (n, 2) records and pairs."""
        review, rule = self._review, self.rule
        self.version = review.journal.version
        # A decision also settles or frees the pairs of its records that someone spoke of or linked beforehand, and
        # so may lift a question from their other records.
        flagged = review.live.flagged
        doubted = flagged[np.isin(flagged[:, 0], subjects[:, 0]) | np.isin(flagged[:, 1], subjects[:, 1])]
        subjects = np.concatenate(
            [subjects, as_pairs(review.journal.involving(as_subjects(_records(subjects)))), doubted]
        )
        rivals = review.candidates.pairs(review.candidates.touching(rows_in(subjects, 0), rows_in(subjects, 1)))
        subjects = distinct_subjects(np.concatenate([subjects, rivals, _records(subjects)]))
        if isinstance(rule, LiveRule):
            cases = rule.cases_of(subjects)
            belong = self._belong(rule, cases)
            self.items.update(cases, belong, rule.scores(cases[belong]))
        elif isinstance(self.items, Checklist):
            self.items.tick(subjects, rule.done)

    def _belong(self, rule: LiveRule, subjects: Ints) -> Flags:
        belong = rule.belong(subjects)
        belong[belong] = self._passes_filter(subjects[belong])
        return belong

    def _rows_that_pass(self) -> list[list[Flags]]:
        """For each condition on the records' values, the rows of A and of B that meet it. Either record will do."""
        review, wanted = self._review, self.view.filter
        places = [finder.at_place(wanted.text) for finder in review.finders] if wanted.text.strip() else []
        nobody = [np.zeros(len(own), bool) for own in review.homes]
        if any(place is not None for place in places):
            conditions = [[none if place is None else place for place, none in zip(places, nobody, strict=True)]]
        else:
            conditions = [[each.words().holding(word) for each in review.finders] for word in query_words(wanted.text)]
        if wanted.holds:
            name, value = wanted.holds
            columns = zip((finder.table.columns.get(name) for finder in review.finders), nobody, strict=True)
            conditions.append([(column.values == value)[column.codes] if column else none for column, none in columns])
        if self.view.name == ListName.HOUSEHOLDS:
            return [[own.living_with(rows) for own, rows in zip(review.households, x, strict=True)] for x in conditions]
        return conditions

    def _passes_filter(self, subjects: Ints) -> Flags:
        review, wanted = self._review, self.view.filter
        a, b = subjects.T
        passes = np.ones(len(subjects), bool)
        for in_a, in_b in self.rule.conditions:
            passes &= (in_a[a] & (a != NO_ROW)) | (in_b[b] & (b != NO_ROW))
        pairs = are_pairs(subjects)
        for i, field in enumerate(review.fields):
            if field.name == wanted.field:
                tested = passes & pairs
                found = np.array(field.agreement)[review.levels(a[tested], b[tested])[:, i]]
                passes[tested] = found == wanted.agreement
        if wanted.contested:
            found = review.candidates.find(subjects)
            passes[pairs & (found < 0)] = False
            tested = passes & pairs
            passes[tested] = (
                review.candidates.best_rivals(found[tested], review.probability).max(axis=0) >= SERIOUS_RIVAL
            )
        return passes


def _records(subjects: Ints) -> Ints:
    return np.concatenate([single_records(side, rows_in(subjects, side)) for side in (0, 1)])
