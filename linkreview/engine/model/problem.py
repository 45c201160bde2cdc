"""What both ways of fitting start from, and the prior on links that they share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, Levels, add_at, running_total
from linkreview.core.constraints import Constraints
from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.estimation import ModelSettings
from linkreview.core.settings.fields_and_passes import Pass
from linkreview.engine.compare.blocking import Plan, key_source
from linkreview.engine.compare.comparators import comparator_of
from linkreview.engine.compare.memos import with_memos
from linkreview.engine.compare.scan import Scan, Sieve, Weigh, count_patterns
from linkreview.engine.compare.tiles import Tiles
from linkreview.engine.model.households.members import Members
from linkreview.engine.model.level_index import LevelIndex
from linkreview.engine.model.link_model import LinkModel
from linkreview.engine.model.look_alikes import NAMESAKES, PERSONAL
from linkreview.engine.model.m_distribution import LinkCounts, MDistribution
from linkreview.engine.model.pattern_counts import PatternCounts, with_sample
from linkreview.engine.model.u_tree import UTree

MOST_KEPT_PAIRS = 200_000_000
# With fewer pairs than this, nothing shows how often strangers agree, so no link is sure.
_FEWEST_PAIRS_TO_JUDGE = 10
# u is learned from so many of the pairs that no pass compares, or from fewer where only the first passes are planned.
_SAMPLED_EACH, _LEAST_SAMPLE, _ROUGH_SAMPLE = 10, 500_000, 50_000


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

    def weighed(self, weights: Floats) -> Floats:
        """Each pair's weight, from those of the scan's patterns. All the pairs must be the scan's."""
        return weights[self.scanned][self.pattern]


@dataclass(frozen=True, eq=False)
class Problem:
    """The pairs that a fit works on, with the decisions and settings that it must respect.

    `prior_offset` is log(all pairs / compared pairs) where u describes the compared pairs alone, else 0.

    Where links have been `settled`, it holds each record of A's partner, or -1, and which records of B have one.
    """

    plan: Plan
    passes: tuple[Pass, ...]
    layout: LevelIndex
    evidence: PatternCounts
    constraints: Constraints
    settings: ModelSettings
    prior_offset: float
    progress: Progress
    members: Members
    settled: tuple[Ints, Flags] | None = None

    @classmethod
    def scanned(
        cls,
        plan: Plan,
        passes: tuple[Pass, ...],
        constraints: Constraints,
        settings: ModelSettings,
        progress: Progress,
        members: Members,
        earlier: Scan | None = None,
    ) -> "Problem":
        """Compares the plan's pairs, but for those of an `earlier` scan, and a sample of the others."""
        comparison, scan = plan.comparison, scan_plan(plan, progress, earlier)
        if not scan.counts.sum():
            raise InputError("No pair of records agrees on the keys of any blocking pass. Add a pass with fewer keys.")
        # A key that is no evidence cannot raise a pair's weight, so sharing a block has to raise its prior instead.
        sources = (key_source(comparison, key)[0] for blocking in passes for key in blocking.keys)
        within_blocks = any(source in comparison.blocking_fields for source in sources)
        offset = float(np.log(plan.all_pairs / scan.counts.sum())) if within_blocks else 0.0
        is_rough = len(plan.pairs_by_pass) < len(passes)
        records = min(len(plan.rows_a), len(plan.rows_b))
        sample_size = 0 if within_blocks else _ROUGH_SAMPLE if is_rough else max(_SAMPLED_EACH * records, _LEAST_SAMPLE)
        layout = LevelIndex.of([field.scale for field in comparison.fields])
        evidence = with_sample(scan, plan, sample_size, progress)
        return cls(plan, passes, layout, evidence, constraints, settings, offset, progress, members)

    def on(self, plan: Plan, constraints: Constraints, earlier: Scan | None = None) -> "Problem":
        """The same files and settings, with another plan."""
        return Problem.scanned(plan, self.passes, constraints, self.settings, self.progress, self.members, earlier)

    @property
    def sizes(self) -> tuple[int, int]:
        """How many records of each file take part."""
        return len(self.plan.rows_a), len(self.plan.rows_b)

    @property
    def lengths(self) -> tuple[int, int]:
        """How many records each file has."""
        return self.plan.comparison.n_a, self.plan.comparison.n_b

    @cached_property
    def free_records(self) -> Flags:
        """For each record of A, and then of B: whether it takes part and is in no settled link."""
        if self.settled:
            return np.append(self.settled[0] < 0, ~self.settled[1])
        free = np.full(sum(self.lengths), self.sizes == self.lengths)
        if self.sizes != self.lengths:
            free[self.plan.rows_a] = free[self.plan.rows_b + self.lengths[0]] = True
        return free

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
        numbers = running_total(wanted, np.int32)[1:] - 1
        return Pairs(a, b, numbers[pattern], self.evidence.scan.patterns[wanted], np.flatnonzero(wanted))

    def weigh_scan(self, weigh: Weigh) -> Floats:
        """The weight of each of the scan's patterns."""
        patterns = self.evidence.scan.patterns
        return np.concatenate(list(self.progress.map(weigh, np.array_split(patterns, 2 + len(patterns) // 50_000))))

    def sampled_households(self, side: int, share: float) -> Flags:
        """For each record of one file. A household is drawn by its members' places in the shuffled order.

        They are added up, so that its chance does not depend on its size.
        """
        comparison, homes = self.plan.comparison, self.members.of_file(side)
        totals = np.zeros(len(self.members.sizes), np.uint32)
        add_at(totals, homes, (comparison.ranks_b if side else comparison.ranks_a).view(np.uint32))
        totals += np.uint32(comparison.settings.seed % 2**32)
        totals *= np.uint32(0x9E3779B1)
        return (totals < share * 2**32)[homes]

    def accepted_patterns(self) -> Levels:
        return self.plan.comparison.levels(*self.constraints.accepted.T)

    @property
    def enough_weight(self) -> float:
        """Enough to make a link as likely as not if half the records had a partner somewhere in the other file."""
        if self.plan.all_pairs < _FEWEST_PAIRS_TO_JUDGE:
            return float(np.finfo(np.float32).max)
        return float(np.log(max(self.sizes) / 2)) - self.prior_offset

    def model(
        self,
        prior: LinkCounts,
        matches: MDistribution,
        strangers: UTree,
        relatives: tuple[Floats, Floats] | None = None,
        u_counts: Floats | None = None,
    ) -> LinkModel:
        fields = self.plan.comparison.fields
        kind_shapes, kind_shares = relatives or (np.empty((0, self.layout.size)), np.empty(0))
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
            self.enough_weight,
            tuple(number for number, field in enumerate(fields) if field.kind in (*PERSONAL, *NAMESAKES, "sex")),
        )


def scan_plan(plan: Plan, progress: Progress, earlier: Scan | None = None, weigh: Weigh | None = None) -> Scan:
    """The `earlier` scan, with the plan's other pairs."""
    comparison, runs, pairs = plan.comparison, plan.runs, sum(plan.pairs_by_pass)
    for tiles in earlier.tiles if earlier else ():
        runs = runs.less(tiles.runs)
    if not progress.cluster:
        comparison = with_memos(comparison, pairs, progress)
    seconds = plan.expected_seconds
    time = f"{seconds:.0f} seconds" if seconds < 120 else f"{seconds / 60:.0f} minutes"
    time = "a few seconds" if seconds < 10 else time
    what = f"Comparing {'up to ' * (len(plan.pairs_by_pass) > 1)}{pairs:,} pairs, which should take {time}"
    return count_patterns(Tiles(comparison, runs), progress, what, earlier, weigh=weigh)
