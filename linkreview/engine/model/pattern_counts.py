"""What all the pairs look like: exact counts for those compared, and a weighted sample of the rest."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, Levels, sums_by
from linkreview.core.groups import looked_up, tally
from linkreview.core.progress import Progress
from linkreview.engine.compare.blocking import Plan
from linkreview.engine.compare.encoded_field import EncodedField
from linkreview.engine.compare.scan import Scan, count_patterns
from linkreview.engine.model.level_index import LevelIndex


@dataclass(frozen=True, eq=False)
class PatternCounts:
    """The first `len(scan.patterns)` patterns are the scan's; the rest are sampled, each pair standing for `unit`."""

    scan: Scan
    patterns: Levels
    counts: Floats
    unit: float

    @property
    def scanned(self) -> int:
        return len(self.scan.patterns)

    @property
    def is_scanned(self) -> Flags:
        return np.arange(len(self.counts)) < self.scanned


def with_sample(scan: Scan, plan: Plan, sample_size: int, progress: Progress) -> PatternCounts:
    """The `scan` is of all the plan's pairs. With `sample_size` 0, the evidence describes those alone."""
    rest = plan.all_pairs - int(scan.counts.sum())
    if not (rest and sample_size):
        return PatternCounts(scan, scan.patterns, scan.counts.astype(np.float64), 0.0)
    tiles = plan.sample_tiles(sample_size, np.random.default_rng(plan.comparison.settings.seed))
    sample = count_patterns(tiles, progress, "Sampling the other pairs", remember=False)
    unit = rest / sample.counts.sum() if len(sample.counts) else 0.0
    counts = np.concatenate([scan.counts, sample.counts * unit])
    return PatternCounts(scan, np.concatenate([scan.patterns, sample.patterns]), counts, unit)


def thinned(importance: Floats, most: int) -> tuple[Ints, Floats]:
    """An evenly spaced choice of about `most` places that favours the important ones, and how many each stands for."""
    size = np.sqrt(importance)
    if np.count_nonzero(size) <= most:
        return np.flatnonzero(size), np.ones(np.count_nonzero(size))
    scale = most / size.sum()
    for _ in range(4):
        scale *= most / np.minimum(size * scale, 1).sum()
    return evenly_chosen(np.minimum(size * scale, 1))


def evenly_chosen(chance: Floats) -> tuple[Ints, Floats]:
    """Systematic sampling: the places chosen, and how many each stands for."""
    some = np.flatnonzero(np.diff(np.floor(np.cumsum(chance) + 1e-6), prepend=0))
    return some, 1 / chance[some]


def identical_pairs(plan: Plan, layout: LevelIndex, progress: Progress) -> Floats:
    """How many of all pairs are at each "same" level, from the counts of values; NaN where that cannot tell."""

    def of_field(encoded: EncodedField) -> Floats:
        values, levels = encoded.values, len(encoded.level_names)
        if len(values.a) > 1 or len(values.b) > 1:
            return np.full(levels, np.nan)
        sides = zip((values.a[0], values.b[0]), plan.in_order, strict=True)
        in_a, in_b = (tally(own if rows is None else looked_up(own, rows), len(values.hashes)) for own, rows in sides)
        shared = 1 + np.flatnonzero(np.minimum(in_a, in_b)[1:])
        return sums_by(encoded.matcher.identical[shared], in_a[shared] * in_b[shared].astype(np.float64), levels)

    return np.where(layout.same, np.concatenate(list(progress.map(of_field, plan.comparison.fields))), np.nan)
