"""Which pairs are links, with what status, and which await a person. The queue and every export use this one rule."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, distinct
from linkreview.core.constraints import Constraints, are_among, pair_keys, pairs_of_keys
from linkreview.core.settings import Settings
from linkreview.core.settings.review import ReviewSettings
from linkreview.engine.blocks import Blocks
from linkreview.engine.model.fit_result import Fit
from linkreview.engine.posterior import LinkCount, Posterior, bayes_estimate, count_links
from linkreview.engine.records.prepare import Records
from linkreview.project.prelinks import Prelinks

STATUSES = ("auto", "accepted", "prelinked", "unreviewed")
AUTO, ACCEPTED, PRELINKED, UNREVIEWED = range(len(STATUSES))


@dataclass(frozen=True, eq=False)
class Pending:
    """`pairs` await a person whatever their probability. While a question hangs over a row, it gets no `auto` link."""

    pairs: Ints
    rows_a: Ints
    rows_b: Ints


@dataclass(frozen=True, eq=False)
class Links:
    """One-to-one, in the order of A's rows. `awaiting` is every (a, b) that awaits review, a link or not."""

    a: Ints
    b: Ints
    probability: Floats
    status: Ints
    awaiting: Ints

    def __len__(self) -> int:
        return len(self.a)

    def final(self) -> "Links":
        kept = self.status != UNREVIEWED
        return Links(self.a[kept], self.b[kept], self.probability[kept], self.status[kept], self.awaiting)


def awaits(
    a: Ints, b: Ints, probability: Floats, alone: Flags, is_open: Flags, band: ReviewSettings, pending: Pending
) -> Flags:
    """Which of these candidates await review. `alone` says whether each has enough evidence of its own."""
    in_question = np.isin(a, pending.rows_a) | np.isin(b, pending.rows_b)
    auto = (probability >= band.high) & (probability > 0.5) & alone & ~in_question
    forced = are_among(a, b, pending.pairs)
    return forced | ((probability >= band.low) & ~auto & is_open)


@dataclass(frozen=True, eq=False)
class FinishedRun:
    """A finished run and the decisions so far, frozen, so any thread may use it.

    `revised` are the candidates whose probability the decisions have moved, and where to.
    `reviewed` are the rows of A whose link a reviewer accepted.
    """

    records_a: Records
    records_b: Records
    settings: Settings
    fit: Fit
    blocks: Blocks
    posterior: Posterior
    revised: tuple[Ints, Floats]
    constraints: Constraints
    prelinks: Prelinks
    pending: Pending
    reviewed: Ints
    alone: Flags

    @cached_property
    def probability(self) -> Floats:
        """Of each candidate, given the decisions."""
        probability = self.posterior.probability.copy()
        probability[self.revised[0]] = self.revised[1]
        return probability

    @cached_property
    def links(self) -> Links:
        fit, count, pinned = self.fit, self.blocks.candidates, self.constraints.accepted
        a, b = fit.a[:count], fit.b[:count]
        is_open = self.constraints.open(a, b)
        waiting = awaits(a, b, self.probability, self.alone, is_open, self.settings.review, self.pending)
        likely = bayes_estimate(self.probability)
        likely = likely[is_open[likely]]
        doubted = self._doubted_with_no_better(a[likely], b[likely])
        rows_a = np.concatenate([pinned[:, 0], a[likely], self.prelinks.pairs[doubted, 0]])
        rows_b = np.concatenate([pinned[:, 1], b[likely], self.prelinks.pairs[doubted, 1]])
        probability = np.concatenate(
            [np.ones(len(pinned)), self.probability[likely], self.prelinks.probability[doubted]]
        )
        status = np.concatenate(
            [
                np.where(np.isin(pinned[:, 0], self.reviewed), ACCEPTED, PRELINKED),
                np.where(waiting[likely], UNREVIEWED, AUTO),
                np.full(len(doubted), UNREVIEWED),
            ]
        ).astype(np.uint8)
        awaiting = pairs_of_keys(distinct(pair_keys(a[waiting], b[waiting]), pair_keys(*self.pending.pairs.T)))
        order = np.argsort(rows_a)
        return Links(rows_a[order], rows_b[order], probability[order], status[order], awaiting)

    @cached_property
    def link_count(self) -> LinkCount:
        return count_links(self.fit, self.posterior, self.probability, self.constraints)

    def _doubted_with_no_better(self, linked_a: Ints, linked_b: Ints) -> Ints:
        """A doubted link made beforehand stays listed, as unreviewed, unless the model has another for its records."""
        doubted = np.flatnonzero(self.prelinks.doubted)
        if not len(doubted):
            return doubted
        a, b = self.prelinks.pairs[doubted].T
        return doubted[self.constraints.open(a, b) & ~np.isin(a, linked_a) & ~np.isin(b, linked_b)]
