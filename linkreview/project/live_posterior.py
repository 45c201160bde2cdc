"""The probabilities and the queue, kept in step with a journal. A project and a batch each have one."""

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints
from linkreview.core.settings.review import ReviewSettings
from linkreview.engine.posterior import Reviser, SampledPairs
from linkreview.project.journal.decisions import NO_ROW, PENDING, is_pair
from linkreview.project.journal.replay import Journal
from linkreview.project.journal.subject_arrays import as_pairs
from linkreview.project.links import Pending, awaits


class LivePosterior:
    """`alone` says which candidates have enough evidence of their own to be linked unseen.

    The (n, 2) `flagged` pairs await review until they are settled, whatever their probability. `moved` are the
    candidates whose probability the last update changed.
    """

    def __init__(
        self, journal: Journal, sampled: SampledPairs, alone: Flags, flagged: Ints, reviser: Reviser | None = None
    ) -> None:
        self.journal, self.sampled, self.alone, self.flagged = journal, sampled, alone, flagged
        self.moved: Ints = np.empty(0, np.int64)
        self._reviser, self._version = reviser, -1
        self._ever_moved = np.zeros(len(sampled.a), bool)
        self._pending: tuple[int, Pending] | None = None

    def update(self) -> Reviser:
        """Bring the probabilities up to the journal."""
        self._reviser = self._reviser or Reviser(self.sampled)
        journal, steps = self.journal, self.journal.version - self._version
        if steps == 1:
            a, b = (rows[rows != NO_ROW] for rows in journal.touched.T)
            self.moved = self._reviser.update(journal.constraints_on(a, b), (a, b))
        elif steps:
            self.moved = self._reviser.update(journal.constraints())
        self._version, self._ever_moved[self.moved] = journal.version, True
        return self._reviser

    @property
    def as_sampled(self) -> bool:
        """Whether the decisions constrain the links just as they did when the sampler ran."""
        return self.sampled.constraints.same_as(self.journal.constraints())

    @property
    def probability(self) -> Floats:
        return self.sampled.probability if self._reviser is None and self.as_sampled else self.update().probability

    @property
    def revised(self) -> tuple[Ints, Floats]:
        """The candidates whose probability may not be as sampled, and what it is. It is far quicker than a copy."""
        probability = self.probability
        return (moved := np.flatnonzero(self._ever_moved)), probability[moved]

    @property
    def pending(self) -> Pending:
        journal, flagged = self.journal, self.flagged
        if not self._pending or self._pending[0] != journal.version:
            records = as_pairs(subject for subject in journal.subjects(*PENDING, "too_little") if not is_pair(subject))
            pairs = np.concatenate([journal.pending_pairs(), flagged[journal.is_open(*flagged.T)]])
            a, b = np.concatenate([pairs, records]).T
            self._pending = journal.version, Pending(pairs, a[a != NO_ROW], b[b != NO_ROW])
        return self._pending[1]

    def awaits(self, candidates: Ints, band: ReviewSettings) -> Flags:
        a, b, probability = self.sampled.a[candidates], self.sampled.b[candidates], self.probability[candidates]
        return awaits(a, b, probability, self.alone[candidates], self.journal.is_open(a, b), band, self.pending)
