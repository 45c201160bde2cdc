"""What a desk works on. A project and a batch file differ only in where evidence comes from and decisions go."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, Levels
from linkreview.core.constraints import pair_keys
from linkreview.core.settings.review import ReviewSettings
from linkreview.project.journal.decisions import NO_ROW, Action, Subject, is_pair
from linkreview.project.live_posterior import LivePosterior
from linkreview.review.candidates import Candidates
from linkreview.review.evidence import Evidence, FieldGuide


class Review(ABC):
    """`homes` numbers each record's household. `away` marks the rows of A whose pairs are someone else's to review."""

    # Why one of the live posterior's flagged pairs is in the queue, and why a pair that is away is not.
    FLAGGED: str
    AWAY = ""

    def __init__(
        self, live: LivePosterior, fields: tuple[FieldGuide, ...], homes: tuple[Ints, Ints], away: Flags
    ) -> None:
        self.live, self.journal, self.fields, self.homes, self.away = live, live.journal, fields, homes, away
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

    def record(self, actions: Sequence[Action]) -> Ints:
        """Returns the (n, 2) records and pairs whose constraints or probability the actions may have changed."""
        self._save(actions)
        self.live.update()
        return np.concatenate([self.journal.touched, self.candidates.pairs(self.live.moved)])

    def probability_of(self, subjects: Ints) -> Floats:
        """For (n, 2) subjects. A single record, or a pair that is neither a candidate nor linked, has 0."""
        found = self.candidates.find(subjects)
        a, b = subjects.T
        probability = ((a != NO_ROW) & (b != NO_ROW) & (self.journal.partner_a[a] == b)).astype(float)
        probability[found >= 0] = self.probability[found[found >= 0]]
        return probability

    def likely_partners(self, side: int, rows: Ints) -> Ints:
        """The row that each record is linked to, or more likely than not to be; else NO_ROW."""
        partners = (self.journal.partner_a, self.journal.partner_b)[side][rows]
        pairs, owner = self.candidates.by_record[side].of_each(rows)
        likely = self.probability[pairs] > 0.5
        partners[owner[likely]] = self.candidates.rows[1 - side][pairs[likely]]
        return partners

    def likely_partner(self, side: int, row: int) -> int:
        return int(self.likely_partners(side, np.array([row]))[0])

    def awaiting(self) -> Ints:
        """Every pair that awaits review here, (n, 2)."""
        likely = self.candidates.pairs(np.flatnonzero(self.probability >= self.band.low))
        pairs = np.concatenate([likely, self.live.pending.pairs])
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
        return "Likely only because these records have no better partner. They say too little to be linked unseen."
