"""One reviewer at work: the list, the place in it, the case on show, and what each key decides."""

import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.project.journal.decisions import (
    DEFINITE,
    NO_ROW,
    Action,
    Decision,
    Subject,
    Verdict,
    is_pair,
    record_subject,
    records_of,
    side_and_row,
)
from linkreview.project.journal.replay import Conflict
from linkreview.project.journal.reviewers import is_own_case
from linkreview.review.audit.audit_sample import PlacedSample
from linkreview.review.case import (
    NUMBERED_OPTIONS,
    Case,
    Option,
    best_candidates,
    in_words,
    lay_out,
    partner_options,
    remarks_on,
    rival_options,
)
from linkreview.review.differences import summary
from linkreview.review.households import Households, Line, crossed_members, household_lines
from linkreview.review.lists import Listing, ListName, View
from linkreview.review.search import SearchIndex
from linkreview.review.session import Review
from linkreview.review.worklist import Worklist

LARGEST_BULK = 50_000
_SEARCH_RESULTS = 50


class Desk:
    """`subject` is the pair or record on show, and None when the list is done. Only the reviewer's own acts move it.

    Making a desk, `listing_for` and `look_for` take a while on large files and change nothing, so any thread may run
    them. The methods that return decisions only propose; `decide` makes them stand.
    """

    def __init__(
        self, review: Review, reviewer: str, view: View | None = None, audit: PlacedSample | None = None
    ) -> None:
        self.review, self.journal, self.reviewer, self.audit = review, review.journal, reviewer, audit
        self.auto_advance = True
        self.households = [Households(homes) for homes in review.homes]
        self._indexes: dict[int, SearchIndex] = {}
        self._indexing = threading.Lock()
        self._best: dict[Subject, Ints] = {}
        self._scanning = threading.Lock()
        self._origins: dict[str, tuple[View, Subject]] = {}
        self.summary = lru_cache(4096)(partial(summary, [own.table for own in self.journal.records], review.fields))
        self.listing = self.listing_for(view or View())
        self.subject: Subject | None = None
        self.go_to(self.items.next())

    @property
    def items(self) -> Worklist:
        return self.listing.items

    @property
    def view(self) -> View:
        return self.listing.view

    @property
    def blind(self) -> bool:
        return self.view.name == ListName.AUDIT

    def search_index(self, side: int, progress: Progress | None = None) -> SearchIndex:
        with self._indexing:
            if side not in self._indexes:
                self._indexes[side] = SearchIndex(self.journal.records[side].table, progress or Progress())
        return self._indexes[side]

    def prepare_search(self, progress: Progress) -> None:
        """Spares the first search its wait."""
        for side in (0, 1):
            self.search_index(side, progress)

    def listing_for(self, view: View) -> Listing:
        return Listing(self.review, view, self.reviewer, self.search_index, self.audit)

    def show(self, listing: Listing, from_the_top: bool = False) -> None:
        """A new view starts at its first open item. The same view, made afresh, leaves the case on show alone."""
        same_view, self.listing = listing.view == self.view, listing
        if from_the_top or not same_view or self.subject is None:
            self.go_to(self.items.next())
        else:
            self.refresh_options(self.options)

    def go_to(self, subject: Subject | None) -> None:
        """Any pair or record, in the list or not."""
        self.subject = subject
        self.looking_at = 0
        self.offered: Ints | None = None
        self._options: list[Option] | None = None
        self._toggled: set[Subject] = set()

    def move(self, step: int) -> None:
        place = self.items.place(self.subject)
        if place >= 0:
            self.go_to(self.items[min(max(place + step, 0), len(self.items) - 1)])
        elif len(self.items):
            self.go_to(self.items.next() or self.items[0])

    @property
    def needs_candidates(self) -> bool:
        """A single record is on show, and `look_for` has not yet been answered with `offer`."""
        return self.subject is not None and not is_pair(self.subject) and self.offered is None

    def look_for(self, record: Subject, text: str, progress: Progress) -> Ints:
        """Rows of the other file: those that match the text, or with no text the record's best candidates."""
        side, row = side_and_row(record)
        if text.strip():
            return self.search_index(1 - side, progress).search(text, _SEARCH_RESULTS)
        with self._scanning:
            if record not in self._best:
                self._best[record] = best_candidates(self.review, record, progress)
        rows = self._best[record].copy()
        if audit := self.listing.audit:
            # The frozen partner must be on offer, or an auditor would count an error for not being shown it.
            partners = audit.partners[(audit.rows == row) & (audit.partners != NO_ROW)]
            if len(partners) and partners[0] not in rows:
                rows[-1] = partners[0]
        return rows

    @property
    def next_record(self) -> Subject | None:
        """The record below the one on show, whose candidates are worth looking for meanwhile."""
        place = self.items.place(self.subject) + 1
        return self.items[place] if 0 < place < len(self.items) and not is_pair(self.items[place]) else None

    def offer(self, record: Subject, rows: Ints) -> None:
        if record == self.subject:
            self.offered, self.looking_at, self._options = rows, 0, None

    @property
    def options(self) -> list[Option]:
        """Their numbers stay the same for as long as the case is on show."""
        if self._options is None:
            self._options = self._fresh_options()
        return self._options

    def _fresh_options(self) -> list[Option]:
        if self.subject is None or self.needs_candidates:
            return []
        if self.offered is None:
            return rival_options(self.review, self.subject)
        return partner_options(self.review, self.subject, self.offered, self.blind)

    def refresh_options(self, earlier: Sequence[Option]) -> None:
        """New probabilities and states, under the numbers that the reviewer has already seen."""
        fresh = {option.subject: option for option in self._fresh_options()}
        kept = [fresh.pop(option.subject, option._replace(probability=0.0, state=None)) for option in earlier]
        self._options = [*kept, *fresh.values()]

    def carry_on_from(self, earlier: "Desk") -> None:
        """After a new run on the same records: the case on show stays exactly as it is."""
        self._origins, self._indexes, self.auto_advance = earlier._origins, earlier._indexes, earlier.auto_advance
        self._indexing = earlier._indexing
        if earlier.subject is not None:
            self.go_to(earlier.subject)
            self.offered, self.looking_at, self._toggled = earlier.offered, earlier.looking_at, earlier._toggled
            self.refresh_options(earlier.options)

    def look_at(self, option: int) -> None:
        self.looking_at = min(max(option, 0), max(len(self.options) - 1, 0))

    @property
    def pair(self) -> Subject:
        """What lies side by side."""
        assert self.subject is not None
        return self.options[self.looking_at].subject if self.options else self.subject

    def case(self) -> Case | None:
        if self.subject is None:
            return None
        lines, others, weighing = lay_out(self.review, self.pair)
        if audit := self.listing.audit:
            answer = audit.answer(side_and_row(self.subject)[1])
            remarks = [f"Answered: {self.journal.describe(answer[0])}, {in_words(answer[1])}."] if answer else []
        else:
            remarks = [text for each in {self.subject: 0, self.pair: 0} for text in remarks_on(self.journal, each)]
            remarks = list(dict.fromkeys(filter(None, [*remarks, self.review.why_queued(self.subject), self._taken()])))
        shown = (self.options, self.looking_at, self.pair, lines, others, weighing, self.household(), remarks)
        return Case(self.subject, *shown)

    def _taken(self) -> str:
        """What accepting the option on show would cost, if its record has a likely link that nobody has decided."""
        option = self.options[self.looking_at] if self.options else None
        if option is None or option.side is None or not option.taken or self.journal.claims_on(option.subject):
            return ""
        partner = self.review.likely_partner(option.side, option.subject[option.side])
        other = self.summary(1 - option.side, partner)
        return f"Accepting this undoes the link of the record in {'AB'[option.side]} with {other}."

    def household(self) -> list[Line]:
        lines = household_lines(self.review, self.households, self.pair, self.blind)
        return [line._replace(ticked=line.open and line.ticked != (line.subject in self._toggled)) for line in lines]

    def toggle(self, line: int) -> None:
        """Tick or untick a line of the households."""
        self._toggled ^= {each.subject for each in self.household()[line : line + 1]}

    def rule(self, verdict: Verdict) -> list[Decision]:
        """Accept or reject what lies side by side; unsure and refer apply to the whole case."""
        assert self.subject is not None
        if verdict == "accept":
            return self.pick(self.looking_at)
        if verdict != "reject":
            return self._decisions([self.subject], verdict)
        return self._decisions([self.pair], verdict) if self.options and not self.blind else []

    def pick(self, option: int) -> list[Decision]:
        """Link this option, and so not the pair under review if that is another."""
        if self.subject is None or option >= len(self.options):
            return []
        chosen = self.options[option].subject
        accepted = self._decisions([chosen], "accept")
        if self.blind or chosen == self.subject:
            return accepted + self._codes_lifted(chosen)
        instead = self._decisions([self.subject], "reject") if is_pair(self.subject) else []
        return instead + accepted + self._codes_lifted(chosen)

    def none_of_them(self) -> list[Decision]:
        """Reject the pair and its numbered rivals; for a single record, confirm that it has no match."""
        assert self.subject is not None
        if not is_pair(self.subject):
            return self._decisions([self.subject], "no_match")
        rivals = (option.subject for option in self.options[1:NUMBERED_OPTIONS] if option.state != "reject")
        return self._decisions([self.subject, *rivals], "reject")

    def code(self, verdict: Verdict, side: int) -> list[Decision]:
        return self._decisions([record_subject(side, self.pair[side])], verdict)

    def accept_household(self) -> list[Decision]:
        ticked = [line.subject for line in self.household() if line.ticked]
        return self._decisions(ticked, "accept") + [
            decision for pair in ticked for decision in self._codes_lifted(pair)
        ]

    def reject_household(self) -> list[Decision]:
        """They are different households: no member of one is a member of the other."""
        if self.blind or not is_pair(self.pair) or not self.household():
            return []
        crossed = crossed_members(self.households, self.pair)
        possible = (self.review.candidates.find(crossed) >= 0) | (self.review.probability_of(crossed) > 0)
        pairs = dict.fromkeys([self.pair, *((a, b) for a, b in crossed[possible].tolist())])
        return self._decisions([pair for pair in pairs if self.journal.state(pair) != "reject"], "reject")

    def bulk(self, verdict: Verdict) -> tuple[list[Decision], int]:
        """For every pair in the list, and how many are left out because they need a choice to be made one by one."""
        if len(self.items) > LARGEST_BULK:
            raise InputError(f"One step can decide {LARGEST_BULK:,} pairs at most. Filter the list first.")
        listed = [(a, b) for a, b in self.items.subjects.tolist() if is_pair((a, b))]
        decisions = self._decisions([pair for pair in listed if self.journal.state(pair) != verdict], verdict)
        barred = {conflict.decision.subject for conflict in self.journal.conflicts(decisions)}
        barred.update(pair for pair in listed if is_own_case(self.journal, pair, self.reviewer))
        if verdict == "accept":
            uses = Counter(record for pair in listed for record in records_of(pair))
            barred.update(pair for pair in listed if any(uses[record] > 1 for record in records_of(pair)))
        allowed = [decision for decision in decisions if decision.subject not in barred]
        return allowed, len(decisions) - len(allowed)

    def conflicts(self, decisions: Sequence[Decision]) -> list[Conflict]:
        """The earlier decisions about which the reviewer must be asked. Settling a dispute needs no asking."""
        found = [] if self.blind else self.journal.conflicts(decisions)
        return [
            conflict
            for conflict in found
            if self.journal.state(conflict.subject) != "disputed" and conflict.verdict != "too_little"
        ]

    def decide(self, decisions: Sequence[Decision], reason: str = "", note: str = "") -> None:
        """Saves the decisions as one step of undo, overturning whatever is in their way, and moves on."""
        if not decisions:
            return
        touched = [decision.subject for decision in decisions] + [
            each.subject for each in self.journal.conflicts(decisions)
        ]
        if not self.blind and any(is_own_case(self.journal, subject, self.reviewer) for subject in touched):
            raise InputError("You had a say in this case, so someone else must settle it.")
        explained = [decision._replace(reason=reason, note=note) for decision in decisions]
        audit = self.listing.audit.sample.number if self.listing.audit else 0
        action = self.journal.draft(explained, self.reviewer, audit=audit)
        subject, options, place = self.subject, self.options, self.items.place(self.subject)
        # Rejecting one of a case's other options leaves the case itself still to be decided.
        finished = any(decision.subject == subject or decision.verdict != "reject" for decision in decisions)
        if place >= 0:
            self.items.stand_at(place, including=finished)
        self._record(action)
        if subject is not None:
            self._origins[action.uid] = self.view, subject
        if self.auto_advance and (finished or place >= 0 > self.items.place(subject)):
            self.go_to(self.items.next())
        else:
            self.refresh_options(options)
            if not finished:
                self.look_at(0 if subject and is_pair(subject) else self.looking_at + 1)

    def undo(self) -> Action | None:
        """Takes back this reviewer's last step and returns to its pair. Gives that step, or None if there is none."""
        return self._step(self.journal.draft_undo(self.reviewer))

    def redo(self) -> Action | None:
        return self._step(self.journal.draft_redo(self.reviewer))

    def _step(self, step: Action | None) -> Action | None:
        if step is None:
            return None
        self._record(step)
        target = self.journal.action(step.target)
        view, subject = self._origins.get(target.uid) or self._origin_of(target)
        if view.name != self.view.name:
            self.listing = self.listing_for(view)
        self.go_to(subject or self.subject)
        return target

    def _origin_of(self, action: Action) -> tuple[View, Subject | None]:
        """Where a step of an earlier sitting was probably made."""
        first = next(iter(self.journal.subjects_of(action)), None)
        if first and self.audit and action.audit == self.audit.sample.number:
            side = self.audit.sample.side
            return View(ListName.AUDIT), record_subject(side, first[side])
        return replace(self.view, name=ListName.QUEUE) if self.blind else self.view, first

    def _record(self, action: Action) -> None:
        in_step = self.listing.version == self.journal.version
        changed = self.review.record([action])
        if in_step:
            self.listing.follow(changed)
        else:
            self.listing = self.listing_for(self.view)

    def before_review(self, pair: Subject, probability: float) -> float:
        """A decided pair's probability is 0 or 1, so this gives the one at which it was decided instead."""
        status = self.journal.status(pair)
        then = status.entries[0].decision.probability if status and status.state in DEFINITE else None
        return probability if then is None else then

    def _decisions(self, subjects: Sequence[Subject], verdict: Verdict) -> list[Decision]:
        probabilities = self.review.probability_of(np.array(subjects, np.int32).reshape(-1, 2)).tolist()
        return [
            Decision(*subject, verdict, self.before_review(subject, probability) if is_pair(subject) else None)
            for subject, probability in zip(subjects, probabilities, strict=True)
        ]

    def _codes_lifted(self, pair: Subject) -> list[Decision]:
        coded = [record for record in records_of(pair) if self.journal.state(record) == "too_little"]
        return [] if self.blind else self._decisions(coded, "clear")
