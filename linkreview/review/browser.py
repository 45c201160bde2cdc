"""A reviewer's place: the list, the case on show, and the option being looked at. Nothing here decides anything."""

import threading
from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.core.progress import Progress
from linkreview.project.journal.decisions import NO_ROW, Subject, is_pair, record_subject, side_and_row
from linkreview.project.journal.subject_arrays import as_subjects
from linkreview.review.audit.audit_sample import PlacedSample
from linkreview.review.case import (
    Case,
    Option,
    in_words,
    lay_out,
    partner_options,
    remarks_on,
    rival_households,
    rival_options,
)
from linkreview.review.copies import copies_among_rivals
from linkreview.review.differences import summary
from linkreview.review.household_sheet import household_sheet
from linkreview.review.households import household_cases
from linkreview.review.listing import SERIOUS_RIVAL, Listing
from linkreview.review.lists import ListName, View
from linkreview.review.offers import NUMBERED_OPTIONS, Offer, best_offer, copies_of, search_results
from linkreview.review.pairing import Line, blind_pairing, pairing
from linkreview.review.session import Review
from linkreview.review.worklist import Worklist

_MOST_INDEXED_AHEAD = 2_000_000
_SCREENFUL = 30


class Browser:
    """`subject` is the pair, record or pair of households on show, and None when the list is done.

    Only the reviewer's own acts move it. Making one, `listing_for` and `look_for` take a while on large files and
    change nothing, so any thread may run them.
    """

    def __init__(
        self, review: Review, reviewer: str, view: View | None = None, audit: PlacedSample | None = None
    ) -> None:
        self.review, self.journal, self.reviewer, self.audit = review, review.journal, reviewer, audit
        self._best: dict[Subject, Ints] = {}
        self._scanning = threading.Lock()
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

    @property
    def by_household(self) -> bool:
        return self.view.name == ListName.HOUSEHOLDS and (self.subject is None or is_pair(self.subject))

    def prepare_search(self, progress: Progress) -> None:
        """Spares the first search its wait. A census is left on disk until it is searched."""
        for finder in (each for each in self.review.finders if len(each.table) <= _MOST_INDEXED_AHEAD):
            finder.words(progress)
            finder.places()

    def listing_for(self, view: View) -> Listing:
        listing = Listing(self.review, view, self.reviewer, self.audit)
        # The first screenful is read from the project now, and not while it is being painted.
        for subject in as_subjects(listing.items.subjects[:_SCREENFUL]):
            self.summary(*side_and_row(subject))
        return listing

    def show(self, listing: Listing, from_the_top: bool = False) -> None:
        """A new view starts at its first open item. The same view, made afresh, leaves the case on show alone."""
        same_view, self.listing = listing.view == self.view, listing
        if from_the_top or not same_view or self.subject is None:
            self.go_to(self.items.next())
        else:
            self.refresh_options(self.options)

    def go_to(self, subject: Subject | None) -> None:
        """Any pair or record, in the list or not."""
        self.subject, self.looking_at, self.folded = subject, 0, 0
        if subject and self.by_household:
            (self.subject,) = as_subjects(household_cases(self.review.households, np.array([subject])))
        self.offered: Offer | None = None
        self._options: list[Option] | None = None
        self._by_hand: dict[Subject, bool] = {}
        self._unfolded = self._browsed = False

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

    def look_for(self, record: Subject, text: str, progress: Progress) -> Offer:
        """The records of the other file that match the text, or with no text the record's best candidates."""
        if text.strip():
            return search_results(self.review, record, text, progress)
        offer = self.candidates_for(record, progress)
        return offer if self.blind else offer._replace(copies=copies_of(self.review, record))

    def candidates_for(self, record: Subject, progress: Progress) -> Offer:
        with self._scanning:
            if record not in self._best:
                self._best[record] = self.review.best_candidates(record, NUMBERED_OPTIONS, progress)
        rows = self._best[record].copy()
        if audit := self.listing.audit:
            # The frozen partner must be on offer, or an auditor would count an error for not being shown it.
            partners = audit.partners[(audit.rows == max(record)) & (audit.partners != NO_ROW)]
            if len(partners) and partners[0] not in rows:
                rows[-1] = partners[0]
        return best_offer(self.review, record, rows, self.blind)

    @property
    def next_record(self) -> Subject | None:
        """The record below the one on show, whose candidates are worth looking for meanwhile."""
        place = self.items.place(self.subject) + 1
        return self.items[place] if 0 < place < len(self.items) and not is_pair(self.items[place]) else None

    def offer(self, record: Subject, offer: Offer) -> None:
        if record == self.subject:
            self.offered, self.looking_at, self._options, self._browsed = offer, offer.start, None, False

    @property
    def options(self) -> list[Option]:
        """Their numbers stay the same for as long as the case is on show."""
        if self._options is None:
            self._options = self._fresh_options()
        return self._options

    def _fresh_options(self, earlier: Sequence[Option] = ()) -> list[Option]:
        if self.subject is None or self.needs_candidates:
            return []
        if self.offered is not None:
            return partner_options(self.review, self.subject, self.offered.rows, self.blind)
        own, *rivals = (rival_households if self.by_household else rival_options)(self.review, self.subject)
        least, seen = min(SERIOUS_RIVAL, self.review.band.low), {option.subject for option in earlier}
        shown = [x for x in rivals if self._unfolded or x.state or (x.probability or 0) >= least or x.subject in seen]
        self.folded = len(rivals) - len(shown)
        return [own, *shown]

    def refresh_options(self, earlier: Sequence[Option]) -> None:
        """New probabilities and states, under the numbers that the reviewer has already seen."""
        fresh = {option.subject: option for option in self._fresh_options(earlier)}
        kept = [fresh.pop(option.subject, option._replace(probability=0.0, state=None)) for option in earlier]
        self._options = [*kept, *fresh.values()]

    def carry_on_from(self, earlier: "Browser") -> None:
        """After a new run on the same records: the case on show stays exactly as it is."""
        if earlier.review.area == self.review.area:
            self.review.finders = earlier.review.finders
        if earlier.subject is not None:
            self.go_to(earlier.subject)
            self.offered, self.looking_at, self._by_hand = earlier.offered, earlier.looking_at, earlier._by_hand
            self._unfolded, self._browsed = earlier._unfolded, earlier._browsed
            self.refresh_options(earlier.options)

    def look_at(self, option: int) -> None:
        """Looking past the last option unfolds the faint rivals."""
        if option >= len(self.options) and self.folded:
            self._unfolded = True
            self.refresh_options(self.options)
        self.looking_at, self._browsed = min(max(option, 0), max(len(self.options) - 1, 0)), True

    @property
    def pair(self) -> Subject:
        """The option being looked at."""
        assert self.subject is not None
        return self.options[self.looking_at].subject if self.options else self.subject

    def case(self) -> Case | None:
        if self.subject is None:
            return None
        members, pair = self.household(), self.pair
        if self.by_household:
            doubt = {line.subject: abs((line.probability or 0) - 0.5) for line in members if line.open}
            pair = next((x for x in reversed(self._by_hand) if x in doubt), None) or min(
                doubt, key=doubt.__getitem__, default=pair
            )
        households = household_sheet(self.review, members), self._expected()[1]
        options = self.options, self.folded, self.looking_at
        return Case(
            self.subject, *options, pair, *lay_out(self.review, pair), *households, self._remarks(pair, members)
        )

    def household(self) -> list[Line]:
        """The households on show; empty if there is nothing to see but the pair itself."""
        assert self.subject is not None
        (homes, note), pair = self._expected(), self.pair
        households = self.review.households
        if not (note or self.by_household) and all(
            len(own.members(row)) < 2 for own, row in zip(households, homes, strict=True)
        ):
            return []
        # A record's first candidate is only a guess, so it gets no line of its own until the reviewer turns to it.
        in_question = pair if is_pair(pair) and not (note or self.by_household) else None
        if self.blind:
            return blind_pairing(self.review, homes, in_question)
        return pairing(self.review, homes, in_question, self._by_hand, self.by_household)

    def toggle(self, line: int) -> None:
        """Tick or untick a line of the households."""
        for each in self.household()[line : line + 1]:
            if each.open:
                self._by_hand.pop(each.subject, None)
                self._by_hand[each.subject] = not each.ticked

    def join(self, one: int, other: int) -> None:
        """Pair the member of A on one line with the member of B on the other. The same line twice is toggled."""
        lines = self.household()
        if one == other or max(one, other) >= len(lines) or self.blind:
            self.toggle(max(one, other))
            return
        first, second = lines[one].subject, lines[other].subject
        crossed = list(filter(is_pair, [(first[0], second[1]), (second[0], first[1])]))
        # Two ticked lines swap partners, which is what two muddled siblings need.
        for pair in crossed[: 1 + (lines[one].ticked and lines[other].ticked)][::-1]:
            self._by_hand.pop(pair, None)
            self._by_hand[pair] = True

    def _expected(self) -> tuple[Subject, str]:
        """Whose households are on show, and why if they are not simply those of the option being looked at."""
        offer = self.offered
        if self.subject is None or offer is None or offer.household is None or self._browsed:
            return self.pair, ""
        return record_subject(*side_and_row(self.subject), offer.household), offer.note

    def _remarks(self, pair: Subject, members: Sequence[Line]) -> list[str]:
        assert self.subject is not None
        journal, offer = self.journal, self.offered
        remarks = [offer.note] if offer and offer.household is None else []
        if audit := self.listing.audit:
            if answer := audit.answer(max(self.subject)):
                remarks.append(f"Answered: {journal.describe(answer[0])}, {in_words(answer[1])}.")
            return list(filter(None, remarks))
        own = pair if self.by_household else self.subject
        remarks += [
            *remarks_on(journal, own),
            *remarks_on(journal, pair, own),
            self.review.why_queued(own),
            self._taken(),
        ]
        accepted = [line.subject for line in members if line.ticked] if self.by_household else [pair] * is_pair(pair)
        copies = list(map(journal.describe, copies_among_rivals(self.review, accepted)))
        if len(copies) == 1:
            remarks.append(f"The {copies[0]} looks like a copy. Accepting marks it as a duplicate.")
        elif copies:
            remarks.append(
                f"{len(copies)} rival records look like a second return. Accepting marks them as duplicates."
            )
        for row in offer.copies if offer and not journal.state(own) else ():
            copy = journal.describe(record_subject(side_and_row(own)[0], row))
            remarks.append(f"The {copy}, in the same file, looks like the same person.")
        return list(dict.fromkeys(filter(None, remarks)))

    def _taken(self) -> str:
        """What accepting the option on show would cost, if its record has a likely link that nobody has decided."""
        option = self.options[self.looking_at] if self.options else None
        if option is None or option.side is None or not option.elsewhere or self.journal.claims_on(option.subject):
            return ""
        partner = self.review.likely_partner(option.side, option.subject[option.side])
        other = "someone who is not in this batch" if partner == NO_ROW else self.summary(1 - option.side, partner)
        return f"The record in {'AB'[option.side]} is {option.elsewhere.replace('elsewhere', 'with')} {other}."
