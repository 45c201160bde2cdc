"""Who is in each list, and in what order. A new list is a name in lists.py and a rule in RULES."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, add_at, highest, raise_to, sums_by
from linkreview.core.key_index import KeyIndex
from linkreview.project.journal.decisions import DEFINITE, NO_ROW, RECORD_CODES, State, is_pair, side_and_row
from linkreview.project.journal.reviewers import is_own_case
from linkreview.project.journal.subject_arrays import (
    among,
    are_pairs,
    as_pairs,
    as_subjects,
    distinct_subjects,
    single_records,
    subject_keys,
)
from linkreview.review.audit.audit_sample import PlacedSample
from linkreview.review.household_pairs import household_pairs
from linkreview.review.households import household_cases
from linkreview.review.lists import ListName, View
from linkreview.review.outcomes import follow_up_cases
from linkreview.review.session import Review

SET_ASIDE: tuple[State, ...] = ("unsure", "refer", "follow_up", "disputed")
# Nobody works through a census. Its list holds the likeliest records, and a filter reaches the rest.
MOST_UNLINKED = 1_000_000


@dataclass
class Rule(ABC):
    """Subjects are (n, 2) rows throughout. `conditions` are the filter's: the rows of A and of B that meet each."""

    review: Review
    view: View
    reviewer: str
    audit: PlacedSample | None
    conditions: Sequence[Sequence[Flags]] = ()
    # How many records a list of the likeliest leaves out.
    left_out: int = 0

    @abstractmethod
    def members(self) -> Ints: ...


class LiveRule(Rule):
    """Of a list whose members come and go. `members` may give more than belong."""

    @abstractmethod
    def belong(self, subjects: Ints) -> Flags: ...

    def cases_of(self, subjects: Ints) -> Ints:
        """The distinct cases of this list that these pairs and records are part of."""
        return subjects

    def scores(self, subjects: Ints) -> Floats:
        review = self.review
        scores = review.probability_of(subjects)
        if self.view.most_useful_first:
            found = review.candidates.find(subjects)
            scores = np.minimum(scores, 1 - scores)
            scores[found >= 0] = review.candidates.errors_removed(found[found >= 0], review.probability)
        return scores


class FixedRule(Rule):
    """Of a list that keeps its members, in the order given, and ticks them off."""

    @abstractmethod
    def done(self, subjects: Ints) -> Flags: ...


class Queue(LiveRule):
    """The pairs that await review and have not been put aside, and the records that have been reopened."""

    def members(self) -> Ints:
        reopened = as_pairs(subject for subject in self.review.journal.subjects("reopen") if not is_pair(subject))
        return np.concatenate([self.review.awaiting(), reopened])

    def belong(self, subjects: Ints) -> Flags:
        journal, pairs = self.review.journal, are_pairs(subjects)
        belong = np.zeros(len(subjects), bool)
        belong[pairs] = self.review.awaits(subjects[pairs])
        belong[belong] = [journal.state(each) not in SET_ASIDE for each in as_subjects(subjects[belong])]
        belong[~pairs] = [journal.state(x) == "reopen" and journal.is_pending(x) for x in as_subjects(subjects[~pairs])]
        return belong


class HouseholdQueue(Queue):
    """The pairs of households that have a pair of members in the queue, each named by its two first members."""

    def members(self) -> Ints:
        return self.cases_of(self.review.awaiting())

    def cases_of(self, subjects: Ints) -> Ints:
        return distinct_subjects(household_cases(self.review.households, subjects[are_pairs(subjects)]))

    def belong(self, subjects: Ints) -> Flags:
        return among(subjects, household_cases(self.review.households, self.queued_in(subjects)))

    def scores(self, subjects: Ints) -> Floats:
        """The expected number of links to be confirmed, or of errors to be removed."""
        pairs = self.queued_in(subjects)
        case = KeyIndex(subject_keys(subjects)).find(subject_keys(household_cases(self.review.households, pairs)))
        return sums_by(case, super().scores(pairs), len(subjects))

    def queued_in(self, cases: Ints) -> Ints:
        review = self.review
        candidates, _ = review.candidates.by_record[0].of_each(review.households[0].with_housemates(cases[:, 0]))
        likely = review.candidates.pairs(candidates[review.probability[candidates] >= review.band.low])
        pairs = distinct_subjects(np.concatenate([likely, review.live.pending.pairs]))
        pairs = pairs[among(household_cases(review.households, pairs), cases)]
        return pairs[super().belong(pairs)]


class Unsure(LiveRule):
    STATES: tuple[State, ...] = ("unsure",)

    def members(self) -> Ints:
        return as_pairs(self.review.journal.subjects(*self.STATES))

    def belong(self, subjects: Ints) -> Flags:
        journal = self.review.journal
        listed = (
            journal.state(each) in self.STATES
            and journal.is_pending(each)
            and not is_own_case(journal, each, self.reviewer)
            for each in as_subjects(subjects)
        )
        return np.fromiter(listed, bool)


class Adjudication(Unsure):
    STATES = ("refer", "disputed")


class FollowUp(LiveRule):
    def members(self) -> Ints:
        return as_pairs(follow_up_cases(self.review.journal))

    def belong(self, subjects: Ints) -> Flags:
        return among(subjects, self.members())


class Decided(LiveRule):
    def members(self) -> Ints:
        return as_pairs(self.review.journal.subjects(*DEFINITE))

    def belong(self, subjects: Ints) -> Flags:
        return np.array([self.review.journal.state(each) in DEFINITE for each in as_subjects(subjects)], bool)

    def scores(self, subjects: Ints) -> Floats:
        journal = self.review.journal
        return np.array([journal.step_of(journal.history(each)[-1].action) for each in as_subjects(subjects)], float)


class EveryPair(FixedRule):
    def members(self) -> Ints:
        linked, candidates = self.review.journal.constraints().accepted, self.review.candidates
        return np.concatenate([linked[candidates.find(linked) < 0], np.column_stack(candidates.rows)])

    def done(self, subjects: Ints) -> Flags:
        return ~self.review.journal.is_open(*subjects.T)


class Unlinked(FixedRule):
    """Household by household, starting with those that are likeliest to hide a link."""

    def members(self) -> Ints:
        return self.review.cases_here(self.view.name, self.whole_list)

    def whole_list(self) -> Ints:
        side = int(self.view.name == ListName.UNLINKED_B)
        return self._likeliest_first(side, self._unlinked(side))

    def done(self, subjects: Ints) -> Flags:
        done = among(subjects, as_pairs(self.review.journal.subjects(*RECORD_CODES, *SET_ASIDE)))
        for side in (0, 1):
            own = subjects[:, side] != NO_ROW
            done[own] |= self.review.likely_partners(side, subjects[own, side]) != NO_ROW
        return done

    def _unlinked(self, side: int) -> Flags:
        """For each record of the file."""
        journal = self.review.journal
        unlinked = np.ones(len(journal.records[side]), bool)
        unlinked[self.review.likely_links()[:, side]] = False
        # Records for which a reviewer found a link that the model lacked stay listed, as done.
        for subject in journal.subjects("accept"):
            unlinked[subject[side]] |= (journal.history(subject)[-1].decision.probability or 0) <= 0.5
        return unlinked

    def _likeliest_first(self, side: int, listed: Flags) -> Ints:
        review = self.review
        chance = np.array(review.hidden_link_chance(side))
        add_at(chance, review.candidates.rows[side], review.probability.astype(chance.dtype))
        rows = self._not_too_many(side, listed, chance)
        homes, home_of = np.unique(review.homes[side][rows], return_inverse=True)
        likeliest = np.zeros(len(homes))
        raise_to(likeliest, home_of, chance[rows] * ~self.done(single_records(side, rows)))
        return single_records(side, rows[np.lexsort((home_of, -likeliest[home_of]))])

    def _not_too_many(self, side: int, listed: Flags, chance: Floats) -> Ints:
        """The listed rows; or of those that pass the filter, the likeliest with their housemates."""
        if np.count_nonzero(listed) > MOST_UNLINKED:
            for both in self.conditions:
                listed = listed & both[side]
        if (count := np.count_nonzero(listed)) <= MOST_UNLINKED:
            return np.flatnonzero(listed)
        # A sample gives a chance that enough of them reach, which spares sorting the rest.
        every = slice(0, None, count // MOST_UNLINKED)
        least = np.quantile(chance[every][listed[every]], max(1 - 2 * MOST_UNLINKED / count, 0), method="lower")
        above, level = (np.flatnonzero(listed & test(chance, least)) for test in (np.greater, np.equal))
        likeliest = highest(chance, MOST_UNLINKED, np.append(above, level[:MOST_UNLINKED]))
        rows = self.review.households[side].with_housemates(likeliest)
        self.left_out = int(count - np.count_nonzero(listed[rows]))
        return rows[listed[rows]]


class SampledAreas(Unlinked):
    """A census record that the survey did not find there may be a duplicate or an erroneous enumeration."""

    def whole_list(self) -> Ints:
        records = self.review.sampled_area_records
        if records is None or not len(records):
            return as_pairs([])
        side, _ = side_and_row(as_subjects(records[:1])[0])
        listed = np.zeros(len(self.review.homes[side]), bool)
        listed[records[:, side]] = True
        return self._likeliest_first(side, listed & self._unlinked(side))

    def _not_too_many(self, side: int, listed: Flags, chance: Floats) -> Ints:
        """Each of these counts towards the estimate, so none is left out."""
        return np.flatnonzero(listed)


class Leftovers(Unlinked):
    """Both households' unlinked members come together, and first those of households that have some on both sides."""

    def whole_list(self) -> Ints:
        review = self.review
        a, b = review.likely_links().T
        pairs = household_pairs(review.homes, a, b, np.ones(len(a)))
        matched, records, matches = np.flatnonzero(pairs.matched), [], []
        for side, numbers in enumerate((pairs.a, pairs.b)):
            rows, place = review.households[side].index.of_each(numbers[matched])
            is_left = self._unlinked(side)[rows]
            records.append(single_records(side, rows[is_left]))
            matches.append(matched[place[is_left]])
        match = np.concatenate(matches)
        return np.concatenate(records)[np.lexsort((match, ~(np.isin(match, matches[0]) & np.isin(match, matches[1]))))]


class Audit(FixedRule):
    def members(self) -> Ints:
        return self.review.cases_here(ListName.AUDIT, self.whole_list)

    def whole_list(self) -> Ints:
        if not (audit := self.audit):
            return as_pairs([])
        return single_records(audit.sample.side, audit.rows[(audit.rows != NO_ROW) & ~audit.barred(self.reviewer)])

    def done(self, subjects: Ints) -> Flags:
        audit = self.audit
        return np.array([bool(audit and audit.answer(row)) for row in subjects.max(axis=1).tolist()], bool)


RULES: dict[ListName, type[LiveRule] | type[FixedRule]] = {
    ListName.QUEUE: Queue,
    ListName.HOUSEHOLDS: HouseholdQueue,
    ListName.UNSURE: Unsure,
    ListName.ADJUDICATION: Adjudication,
    ListName.FOLLOW_UP: FollowUp,
    ListName.LEFTOVERS: Leftovers,
    ListName.UNLINKED_A: Unlinked,
    ListName.UNLINKED_B: Unlinked,
    ListName.SAMPLED_AREAS: SampledAreas,
    ListName.DECIDED: Decided,
    ListName.ALL: EveryPair,
    ListName.AUDIT: Audit,
}
