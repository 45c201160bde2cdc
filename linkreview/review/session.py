"""What a desk works on. A project and a batch file differ only in where evidence comes from and decisions go."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, Levels
from linkreview.core.constraints import pair_keys
from linkreview.core.progress import Progress
from linkreview.core.settings.review import ReviewSettings
from linkreview.project.households import Households
from linkreview.project.journal.decisions import NO_ROW, Action, Subject, is_pair, record_subject, side_and_row
from linkreview.project.journal.subject_arrays import are_pairs
from linkreview.project.live_posterior import LivePosterior
from linkreview.review.candidates import Candidates
from linkreview.review.columns import household_columns
from linkreview.review.evidence import FIELDS_TOGETHER, Evidence, FieldGuide
from linkreview.review.finder import Finder
from linkreview.review.households import crossed_members
from linkreview.review.lists import ListName


class Review(ABC):
    """`homes` numbers each record's household, and `area` names the column of each file that holds its small area.

    `away` marks the rows of A whose pairs are someone else's to review.
    """

    # Why one of the live posterior's flagged pairs is in the queue, and why a pair that is away is not.
    FLAGGED: str
    AWAY = ""
    main_list = ListName.QUEUE
    # What is left of a pair's weight besides its fields and its context.
    remainder = FIELDS_TOGETHER
    # The census records of a survey's sampled areas, as (n, 2) subjects, if the design has such areas.
    sampled_area_records: Ints | None = None

    def __init__(
        self,
        live: LivePosterior,
        fields: tuple[FieldGuide, ...],
        households: tuple[Households, Households],
        area: tuple[str, str] | None,
        away: Flags,
    ) -> None:
        self.live, self.journal, self.fields, self.area, self.away = live, live.journal, fields, area, away
        self.households, self.homes = households, (households[0].of_row, households[1].of_row)
        tables = [records.table for records in self.journal.records]
        self.finders = [
            Finder(tables[side], fields, side, area[side] if area else None, self.homes[side]) for side in (0, 1)
        ]
        self.household_columns = household_columns(tables, fields, self.households)
        # One key press asks for the same two households several times.
        self.crossed = lru_cache(4)(self._crossed)
        self.probability = live.update().probability
        self.candidates = Candidates(live.sampled.a, live.sampled.b, *live.sampled.sizes)

    @property
    @abstractmethod
    def band(self) -> ReviewSettings: ...

    @abstractmethod
    def evidence(self, a: Ints, b: Ints) -> Evidence: ...

    @abstractmethod
    def _save(self, actions: Sequence[Action]) -> None:
        """Put the actions on disk, and then in the journal."""

    def levels(self, a: Ints, b: Ints) -> Levels:
        return self.evidence(a, b).levels

    def weights(self, a: Ints, b: Ints) -> Floats:
        return self.evidence(a, b).weights

    def weights_with(self, record: Subject, others: Ints) -> Floats:
        """The weights of a single record with these rows of the other file."""
        side, row = side_and_row(record)
        own = np.full(len(others), row, np.int32)
        return self.weights(*((others, own) if side else (own, others)))

    def _crossed(self, homes: Subject) -> tuple[Ints, Floats]:
        """Every pair of one member from each record's household, (n, 2), and their weights."""
        pairs = crossed_members(self.households, homes)
        return pairs, self.weights(*pairs.T)

    @abstractmethod
    def best_candidates(self, record: Subject, count: int, progress: Progress) -> Ints:
        """The rows of the whole other file that weigh most with this record, whatever the blocking and w₀."""

    @abstractmethod
    def groups_used(self, a: Ints, b: Ints) -> Ints:
        """(pairs, fields, 2): which of each file's columns counted, as in `evidence.groups_used`."""

    def is_weighed(self, pair: Subject) -> bool:
        return True

    def is_linked_outside(self, side: int, row: int) -> bool:
        """Whether the record has a link to one that is not here."""
        return False

    @abstractmethod
    def cases_here(self, name: ListName, whole_list: Callable[[], Ints]) -> Ints:
        """Of a list of single records, the (n, 2) subjects that are this desk's to work on."""

    @property
    def has_households(self) -> bool:
        return any(homes.anyone_shares for homes in self.households)

    def hidden_link_chance(self, side: int) -> Floats:
        """For each record, the probability of a link that is no candidate."""
        return np.zeros(len(self.homes[side]))

    def record(self, actions: Sequence[Action]) -> Ints:
        """Returns the (n, 2) records and pairs whose constraints or probability the actions may have changed."""
        self._save(actions)
        self.live.update()
        return np.concatenate([self.journal.touched, self.candidates.pairs(self.live.moved)])

    def probability_of(self, subjects: Ints) -> Floats:
        """For (n, 2) subjects. A single record, or a pair that is neither a candidate nor linked, has 0."""
        found = self.candidates.find(subjects)
        a, b = subjects.T
        probability = (are_pairs(subjects) & (self.journal.partner_a[a] == b)).astype(float)
        probability[found >= 0] = self.probability[found[found >= 0]]
        return probability

    def likely_partners(self, side: int, rows: Ints) -> Ints:
        """The row that each record is linked to, or more likely than not to be; else NO_ROW."""
        partners = (self.journal.partner_a, self.journal.partner_b)[side][rows]
        pairs, owner = self.candidates.by_record[side].of_each(rows)
        likely = self.probability[pairs] > 0.5
        partners[owner[likely]] = self.candidates.rows[1 - side][pairs[likely]]
        return partners

    def likely_links(self) -> Ints:
        """(n, 2): the pairs that are linked, or more likely than not to be."""
        accepted = self.journal.constraints().accepted
        likely = self.candidates.pairs(np.flatnonzero(self.probability > 0.5))
        return np.concatenate([likely, accepted[self.candidates.find(accepted) < 0]])

    def likely_partner(self, side: int, row: int) -> int:
        return int(self.likely_partners(side, np.array([row]))[0])

    def link_elsewhere(self, side: int, row: int, other: int) -> str:
        """In a few words, whether a record has a likelier partner than the row `other`; "" if it has none."""
        partner = self.likely_partner(side, row)
        if partner in (NO_ROW, other):
            return "linked elsewhere" if partner == NO_ROW and self.is_linked_outside(side, row) else ""
        found = self.candidates.find(np.array([record_subject(side, row, partner)], np.int32))
        return "likelier elsewhere" if found[0] >= 0 and self.live.awaits(found, self.band)[0] else "linked elsewhere"

    def awaiting(self) -> Ints:
        """Every pair that awaits review here, (n, 2)."""
        band, pending, probability = self.band, self.live.pending, self.probability
        # Millions of links are plain, and are not put to the rule unless a question hangs over one of their records.
        doubtful = (probability >= band.low) & ((probability < band.high) | (probability <= 0.5) | ~self.live.alone)
        candidates = np.append(np.flatnonzero(doubtful), self.candidates.touching(pending.rows_a, pending.rows_b))
        pairs = np.concatenate([self.candidates.pairs(candidates), pending.pairs])
        return np.unique(pairs[self.awaits(pairs)], axis=0)

    def awaits(self, pairs: Ints) -> Flags:
        found = self.candidates.find(pairs)
        waiting = np.isin(pair_keys(*pairs.T), pair_keys(*self.live.pending.pairs.T))
        waiting[found >= 0] = self.live.awaits(found[found >= 0], self.band)
        return waiting & ~self.away[pairs[:, 0]]

    def why_queued(self, subject: Subject) -> str:
        """Why a pair awaits review if the band does not explain it, as a sentence; else ""."""
        pair = np.array([subject], np.int32)
        if not is_pair(subject) or self.journal.state(subject) or self.journal.is_settled(subject):
            return ""
        if self.away[subject[0]]:
            return self.AWAY
        if (self.live.flagged == pair).all(axis=1).any():
            return self.FLAGGED
        if self.probability_of(pair)[0] < self.band.high or not self.awaits(pair)[0]:
            return ""
        if self.live.alone[self.candidates.find(pair)[0]]:
            return "Another question about one of these records is still open."
        return "Likely only because these records have no better partner. Too little agrees to link them unseen."
