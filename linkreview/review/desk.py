"""One reviewer at work: what each key decides, and undo."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from linkreview.core.errors import InputError
from linkreview.project.journal.decisions import (
    DEFINITE,
    Action,
    Decision,
    Subject,
    Verdict,
    is_pair,
    record_subject,
    records_of,
)
from linkreview.project.journal.replay import Conflict
from linkreview.project.journal.reviewers import is_own_case
from linkreview.project.journal.subject_arrays import as_array, as_subjects
from linkreview.review.audit.audit_sample import PlacedSample
from linkreview.review.browser import Browser
from linkreview.review.copies import copies_among_rivals
from linkreview.review.households import crossed_members
from linkreview.review.lists import ListName, View
from linkreview.review.offers import NUMBERED_OPTIONS
from linkreview.review.outcomes import as_duplicate
from linkreview.review.overturns import Overturned, sure_links_overturned
from linkreview.review.session import Review

LARGEST_BULK = 50_000
# A step of more decisions than this would stall the window, as would making a list of more records.
MOST_AT_ONCE, _MOST_RECORDS_LISTED_AT_ONCE = 100, 50_000


class Desk(Browser):
    """The methods that return decisions only propose; `decide` makes them stand."""

    def __init__(
        self, review: Review, reviewer: str, view: View | None = None, audit: PlacedSample | None = None
    ) -> None:
        super().__init__(review, reviewer, view, audit)
        self.auto_advance = True
        self._origins: dict[str, tuple[View, Subject]] = {}

    def carry_on_from(self, earlier: Browser) -> None:
        super().carry_on_from(earlier)
        if isinstance(earlier, Desk):
            self._origins, self.auto_advance = earlier._origins, earlier.auto_advance

    def rule(self, verdict: Verdict) -> list[Decision]:
        """Accept or reject what lies side by side; any other verdict puts the whole case aside."""
        assert self.subject is not None
        if verdict == "accept":
            return self.accept_household() if self.by_household else self.pick(self.looking_at)
        if verdict == "reject":
            if self.by_household:
                return self.reject_household()
            return self._decisions([self.pair], verdict) if self.options and not self.blind else []
        if not self.by_household:
            return self._decisions([self.subject], verdict)
        crossed = crossed_members(self.review.households, self.subject)
        queued = as_subjects(crossed[self.review.awaits(crossed)])
        return [*self._decisions(queued, verdict), Decision(*self.subject, verdict, kind="households")]

    def pick(self, option: int) -> list[Decision]:
        """Link this option, and so not the pair under review if that is another."""
        if self.subject is None or option >= len(self.options):
            return []
        chosen = self.options[option].subject
        links = self._links([chosen])
        # A copy of the chosen record is marked as that, and not as a stranger.
        is_copy = any(each.verdict == "duplicate" and each.subject in records_of(self.subject) for each in links)
        instead = is_pair(self.subject) and chosen != self.subject and not is_copy
        return self._decisions([self.subject] * instead, "reject") + links

    def none_of_them(self) -> list[Decision]:
        """Reject the pair and its numbered rivals; for a single record, confirm that it has no match."""
        assert self.subject is not None
        if not is_pair(self.subject):
            return self._decisions([self.subject], "no_match")
        if self.by_household:
            return [each for option in self.options[:NUMBERED_OPTIONS] for each in self._kept_apart(option.subject, [])]
        rivals = (option.subject for option in self.options[1:NUMBERED_OPTIONS] if option.state != "reject")
        return self._decisions([self.subject, *rivals], "reject")

    def accept_household(self) -> list[Decision]:
        """Link the ticked lines. Where the households are the case, their other members are thereby not each other."""
        lines = self.household()
        ticked = [line.subject for line in lines if line.ticked]
        if not self.by_household:
            return self._links(ticked)
        linked = [line.subject for line in lines if line.ticked or (is_pair(line.subject) and not line.open)]
        return self._links(ticked) + self._kept_apart(self.pair, linked)

    def reject_household(self) -> list[Decision]:
        """They are different households: no member of one is a member of the other."""
        lines = [] if self.blind else [line.subject for line in self.household()]
        homes = (max((a for a, _ in lines), default=-1), max((b for _, b in lines), default=-1))
        if not is_pair(homes):
            return []
        own = [self.pair] if self.pair in lines and not self.by_household else []
        return self._kept_apart(self.pair if self.by_household else homes, [], own)

    def bulk(self, verdict: Verdict) -> tuple[list[Decision], int]:
        """For every pair in the list, and how many are left out because they need a choice to be made one by one."""
        if len(self.items) > LARGEST_BULK:
            raise InputError(f"One step can decide {LARGEST_BULK:,} pairs at most. Filter the list first.")
        listed = list(filter(is_pair, as_subjects(self.items.subjects)))
        decisions = self._decisions([pair for pair in listed if self.journal.state(pair) != verdict], verdict)
        barred = {conflict.decision.subject for conflict in self.journal.conflicts(decisions)}
        barred.update(pair for pair in listed if is_own_case(self.journal, pair, self.reviewer))
        barred.update(each.decision.subject for each in self.overturned(decisions))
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

    def overturned(self, decisions: Sequence[Decision]) -> list[Overturned]:
        """The near-certain links about which the reviewer must be asked."""
        review = self.review
        return [] if self.blind else sure_links_overturned(review.live, review.candidates, review.band, decisions)

    def decide(self, decisions: Sequence[Decision], reason: str = "", note: str = "") -> None:
        """Saves the decisions as one step of undo, overturning whatever is in their way, and moves on."""
        if not decisions:
            return
        on_links = [each for each in decisions if each.kind == "link"]
        touched = [each.subject for each in on_links] + [each.subject for each in self.journal.conflicts(decisions)]
        if not self.blind and any(is_own_case(self.journal, subject, self.reviewer) for subject in touched):
            raise InputError("You had a say in this case, so someone else must settle it.")
        explained = [each._replace(reason=each.reason or reason, note=note) for each in decisions]
        audit = self.listing.audit.sample.number if self.listing.audit else 0
        action = self.journal.draft(explained, self.reviewer, audit=audit)
        subject, options, place = self.subject, self.options, self.items.place(self.subject)
        # Rejecting one of a case's other options, or giving a residence status, leaves the case to be decided.
        finished = any(
            each.kind != "residence" and (each.subject == subject or each.verdict != "reject") for each in decisions
        )
        if place >= 0:
            self.items.stand_at(place, including=finished)
        self._record(action)
        if subject is not None:
            self._origins[action.uid] = self.view, subject
        if self.auto_advance and (finished or place >= 0 > self.items.place(subject)):
            self.go_to(self.items.next())
        else:
            self.refresh_options(options)
            if not finished and decisions[0].verdict == "reject":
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
        view, subject = self._origin_of(target)
        if view.name != self.view.name:
            self.listing = self.listing_for(view)
        self.go_to(subject or self.subject)
        return target

    def is_slow(self, step: Action) -> bool:
        """Whether this undo or redo has many decisions, or goes back to another list of a large file."""
        elsewhere = self._origin_of(self.journal.action(step.target))[0].name != self.view.name
        is_large = max(map(len, self.journal.records)) > _MOST_RECORDS_LISTED_AT_ONCE
        return len(self.journal.subjects_of(step)) > MOST_AT_ONCE or (elsewhere and is_large)

    def _origin_of(self, action: Action) -> tuple[View, Subject | None]:
        """Where a step was made, or probably was if that was in an earlier sitting."""
        if action.uid in self._origins:
            return self._origins[action.uid]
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
        probabilities = self.review.probability_of(as_array(subjects)).tolist()
        return [
            Decision(*subject, verdict, self.before_review(subject, probability) if is_pair(subject) else None)
            for subject, probability in zip(subjects, probabilities, strict=True)
        ]

    def _links(self, pairs: Sequence[Subject]) -> list[Decision]:
        """Accepting answers any question over the two records, and shows a rival that is a mere copy for what it is."""
        accepted = self._decisions(pairs, "accept")
        if self.blind:
            return accepted
        records = [record for pair in pairs for record in records_of(pair)]
        answered = [record for record in records if self.journal.state(record) in ("too_little", "follow_up")]
        copies = copies_among_rivals(self.review, pairs)
        marked = [each for record, original in copies.items() for each in as_duplicate(record, original)]
        return accepted + self._decisions(answered, "clear") + marked

    def _kept_apart(self, homes: Subject, linked: Sequence[Subject], also: Sequence[Subject] = ()) -> list[Decision]:
        """Rejects what is still possible between two households' members, but for those who are `linked`."""
        review, taken = self.review, {record for pair in linked for record in records_of(pair)}
        crossed = crossed_members(review.households, homes)
        probability = review.probability_of(crossed)
        possible = (
            ((review.candidates.find(crossed) >= 0) & self.journal.is_open(*crossed.T))
            | (probability > 0)
            | review.awaits(crossed)
        )
        pairs = dict.fromkeys([*also, *as_subjects(crossed[possible])])
        apart = [pair for pair in pairs if self.journal.state(pair) != "reject" and taken.isdisjoint(records_of(pair))]
        verdict: Verdict = "accept" if linked else "reject"
        return [*self._decisions(apart, "reject"), Decision(*homes, verdict, probability.max(), kind="households")]
