"""What both ways of fitting start from, and the prior on links that they share."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Floats, Ints, Levels, sums_by
from linkreview.core.constraints import Constraints
from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.estimation import ModelSettings
from linkreview.core.settings.fields_and_passes import Pass
from linkreview.engine.compare.blocking import Plan
from linkreview.engine.compare.comparators import comparator_of
from linkreview.engine.compare.scan import Sieve
from linkreview.engine.model.context import context_weights
from linkreview.engine.model.edges import Edges
from linkreview.engine.model.level_index import LevelIndex
from linkreview.engine.model.link_model import HousemateDiscount, LinkModel
from linkreview.engine.model.m_distribution import LinkCounts, MDistribution
from linkreview.engine.model.pattern_counts import PatternCounts
from linkreview.engine.model.u_tree import UTree

MOST_KEPT_PAIRS = 200_000_000
# With fewer pairs than this, nothing shows how often strangers agree, so no link is sure.
_FEWEST_PAIRS_TO_JUDGE = 10


@dataclass(frozen=True, eq=False)
class Pairs:
    """Some compared pairs. `pattern` indexes `patterns`, which are the scan's patterns numbered `scanned`."""

    a: Ints
    b: Ints
    pattern: Ints
    patterns: Levels
    scanned: Ints


@dataclass(frozen=True, eq=False)
class Estimate:
    """`context_a` and `context_b` are what each record adds to the weights of its pairs."""

    model: LinkModel
    theta: float
    context_a: Floats
    context_b: Floats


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

    def theta(self, links: float) -> float:
        """The cost of one more link: as set, or as Sadinle's beta-bipartite prior implies when there are so many."""
        if self.settings.theta is not None:
            return self.settings.theta
        free_a, free_b = (max(size - links, 0) + 1 for size in self.sizes)
        return float(np.log(free_a * free_b / (links + 1))) - self.prior_offset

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

    def undecided(self, pairs: Pairs) -> Pairs:
        kept = self.constraints.open(pairs.a, pairs.b)
        return Pairs(pairs.a[kept], pairs.b[kept], pairs.pattern[kept], pairs.patterns, pairs.scanned)

    def accepted_patterns(self) -> Levels:
        return self.plan.comparison.levels(*self.constraints.accepted.T)

    def context(self, pairs: Pairs, probabilities: Floats) -> tuple[Floats, Floats]:
        comparison = self.plan.comparison
        values = [field.values for field in comparison.fields]
        traits = (
            [*(own.a[0] for own in values), *comparison.traits_a],
            [*(own.b[0] for own in values), *comparison.traits_b],
        )
        shuffled = comparison.shuffled_a, comparison.shuffled_b

        def of_file(side: int) -> Floats:
            linked = np.minimum(sums_by((pairs.a, pairs.b)[side], probabilities, self.sizes[side]), 1)
            linked[self.constraints.accepted[:, side]] = 1
            return context_weights(traits[side], linked, shuffled[side])

        context_a, context_b = self.progress.map(of_file, range(2))
        return context_a, context_b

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
        couplings: Edges | None = None,
        kinds: tuple[Floats, Floats] | None = None,
        doubt: HousemateDiscount | None = None,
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
            self.settings.messiness,
            matches,
            couplings or Edges.none(self.layout),
            strangers,
            kind_shapes,
            kind_shares,
            doubt or HousemateDiscount.none(self.layout),
            np.empty(0) if u_counts is None else u_counts,
            self._enough_weight,
        )
