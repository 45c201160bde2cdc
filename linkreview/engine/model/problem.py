"""What both ways of fitting start from, and the prior on links that they share."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, Levels
from linkreview.core.constraints import Constraints
from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.estimation import ModelSettings
from linkreview.core.settings.fields_and_passes import Pass
from linkreview.engine.compare.blocking import Plan
from linkreview.engine.compare.comparators import comparator_of
from linkreview.engine.compare.scan import Sieve
from linkreview.engine.model.level_index import LevelIndex
from linkreview.engine.model.link_model import LinkModel
from linkreview.engine.model.look_alikes import NAMESAKES, PERSONAL
from linkreview.engine.model.m_distribution import LinkCounts, MDistribution
from linkreview.engine.model.pattern_counts import PatternCounts
from linkreview.engine.model.u_tree import UTree

MOST_KEPT_PAIRS = 200_000_000
# With fewer pairs than this, nothing shows how often strangers agree, so no link is sure.
_FEWEST_PAIRS_TO_JUDGE = 10


@dataclass(frozen=True, eq=False)
class Pairs:
    """`pattern` indexes `patterns`, the first of which are the scan's patterns numbered `scanned`.

    Any further patterns are of pairs that were taken in for another reason than their weight.
    """

    a: Ints
    b: Ints
    pattern: Ints
    patterns: Levels
    scanned: Ints

    def take(self, some: Ints | Flags) -> "Pairs":
        return Pairs(self.a[some], self.b[some], self.pattern[some], self.patterns, self.scanned)


@dataclass(frozen=True, eq=False)
class Problem:
    """`prior_offset` is log(all pairs / compared pairs) where u describes the compared pairs alone, else 0."""

    plan: Plan
    passes: tuple[Pass, ...]
    layout: LevelIndex
    evidence: PatternCounts
    constraints: Constraints
    settings: ModelSettings
    prior_offset: float
    progress: Progress

    @property
    def sizes(self) -> tuple[int, int]:
        return self.plan.comparison.n_a, self.plan.comparison.n_b

    def theta(self, links: float, hidden: float = 0.0) -> float:
        """The cost of one more link: as set, or as Sadinle's beta-bipartite prior implies when so many are found.

        A record with one of the `hidden` links looks like one with none, so it counts as free.
        """
        if self.settings.theta is not None:
            return self.settings.theta
        free_a, free_b = (max(size - links, 0) + 1 for size in self.sizes)
        return float(np.log(free_a * free_b / (links + hidden + 1))) - self.prior_offset

    def both_free(self, links: float) -> float:
        """The chance that neither record of a pair taken at random has a link."""
        return float(np.prod([max(1 - links / size, 0) for size in self.sizes]))

    def lowest_useful(self, weights: Floats, counts: Ints, theta: float, depth: float) -> float:
        """The weight `depth` below theta, or higher to keep to `depth` pairs a record (fewer in large files)."""
        records = min(self.sizes)
        most = max(depth * min(records, 15_000) + depth / 4 * records + max(self.sizes) / 20, 50_000)
        above = np.flatnonzero(weights > theta - depth)
        if counts[above].sum() <= most:
            return theta - depth
        order = above[np.argsort(-weights[above])]
        # Pairs that could well be links are kept however many they are.
        return min(float(weights[order[np.searchsorted(np.cumsum(counts[order]), most)]]), max(theta, 0) - 2)

    def pairs_above(self, weights: Floats, floor: float, keep: Sieve | None = None) -> Pairs:
        """`weights` has one entry for each of the scan's patterns."""
        wanted = weights > floor
        if (count := self.evidence.scan.counts[wanted].sum()) > MOST_KEPT_PAIRS:
            raise InputError(
                f"{count:,} pairs look alike enough to be links, and the limit is {MOST_KEPT_PAIRS:,}. "
                "Compare more columns, or raise w0."
            )
        a, b, pattern = self.evidence.scan.pairs(wanted, self.progress, keep)
        numbers = (np.cumsum(wanted) - 1).astype(np.int32)
        return Pairs(a, b, numbers[pattern], self.evidence.scan.patterns[wanted], np.flatnonzero(wanted))

    def accepted_patterns(self) -> Levels:
        return self.plan.comparison.levels(*self.constraints.accepted.T)

    @property
    def _enough_weight(self) -> float:
        """Enough to make a link as likely as not if half the records had a partner somewhere in the other file."""
        if self.plan.all_pairs < _FEWEST_PAIRS_TO_JUDGE:
            return float(np.finfo(np.float32).max)
        return float(np.log(max(self.sizes) / 2)) - self.prior_offset

    def model(
        self,
        prior: LinkCounts,
        matches: MDistribution,
        strangers: UTree,
        kinds: tuple[Floats, Floats] | None = None,
        u_counts: Floats | None = None,
    ) -> LinkModel:
        fields = self.plan.comparison.fields
        kind_shapes, kind_shares = kinds or (np.empty((0, self.layout.size)), np.empty(0))
        return LinkModel(
            tuple(field.name for field in fields),
            tuple(field.level_names for field in fields),
            np.array([comparator_of(field.settings).identifying for field in fields]),
            self.layout,
            prior,
            matches,
            strangers,
            kind_shapes,
            kind_shares,
            np.empty(0) if u_counts is None else u_counts,
            self._enough_weight,
            tuple(number for number, field in enumerate(fields) if field.kind in (*PERSONAL, *NAMESAKES, "sex")),
        )
