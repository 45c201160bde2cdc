"""Count the comparison patterns of many tiles, then fetch the pairs of the few patterns that matter."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, Levels
from linkreview.core.progress import Progress
from linkreview.engine.compare.comparison import Comparison
from linkreview.engine.compare.hashes import Numbering
from linkreview.engine.compare.levels import Agreement
from linkreview.engine.compare.tiles import Likeness, TilePatterns, Tiles, compare_tile

Sieve = Callable[[Ints, Ints, Ints], Flags]
Found = tuple[Ints, Ints, Ints]

# About this many pairs are remembered, or so many for each record of the smaller file. They are those that are most
# alike, and the first tiles show how alike that is. The others are compared again if they are ever wanted.
_REMEMBERED, _REMEMBERED_EACH, _PILOT_SHARE = 10_000_000, 4, 0.2
_STRANGERS, _LIKENESS_TO_SPARE = 20_000, 2.0
_NONE = np.empty(0, np.int32)


@dataclass(eq=False)
class Scan:
    """`patterns` is (patterns, fields), in an order that does not depend on the order of rows or tiles."""

    patterns: Levels
    counts: Ints
    tiles: tuple[Tiles, ...]
    _keys: Numbering
    _remembered: list[Found]
    _likeness: Likeness

    def pairs(self, wanted: Flags, progress: Progress, keep: Sieve | None = None) -> Found:
        """Rows of A, rows of B and pattern, for every pair whose pattern is wanted and that `keep` passes."""
        if self._likeness.least > -np.inf:
            least = self._likeness.of(self.patterns[wanted]).min(initial=np.inf)
            if least < self._likeness.least:
                self._compare_again(self._likeness._replace(least=least - _LIKENESS_TO_SPARE), progress)

        def sifted(pairs: Found) -> Found:
            some = np.flatnonzero(wanted.take(pairs[2]))
            a, b, pattern = (own.take(some) for own in pairs)
            kept = keep(a, b, pattern) if keep else slice(None)
            return a[kept], b[kept], pattern[kept]

        a, b, pattern = map(np.concatenate, zip((_NONE,) * 3, *map(sifted, self._remembered), strict=True))
        return a, b, pattern

    def _compare_again(self, likeness: Likeness, progress: Progress) -> None:
        remembered: list[Found] = []
        for tiles in self.tiles:
            for tile in _compared(tiles, list(tiles), likeness, progress):
                progress.report("Keeping the likely pairs", len(remembered) / sum(map(len, self.tiles)))
                remembered.append((tile.a, tile.b, self._keys.find(tile.keys).take(tile.pattern)))
        self._remembered, self._likeness = remembered, likeness


def count_patterns(
    tiles: Tiles, progress: Progress, what: str, earlier: Scan | None = None, remember: bool = True
) -> Scan:
    """`what` is shown as progress. The result includes an `earlier` scan, which is of other pairs.

    Without `remember`, fetching any pair means comparing them all again.
    """
    comparison, every = tiles.comparison, list(tiles)
    numbering, counts = Numbering(), np.zeros(0, np.int64)
    patterns = [np.empty((0, len(comparison.fields)), np.uint8)]
    remembered: list[Found] = []

    def add(keys: Ints, levels: Levels, more: Ints) -> Ints:
        nonlocal counts
        known = len(numbering)
        numbers = numbering.add(keys)
        patterns.append(levels[numbers >= known])
        if len(numbering) > len(counts):
            counts = np.pad(counts, (0, len(numbering)))
        counts[numbers] += more
        return numbers

    share = max(_REMEMBERED, _REMEMBERED_EACH * min(comparison.n_a, comparison.n_b)) / max(tiles.size, 1)
    pilot = len(every) if share >= 1 or not remember else int(_PILOT_SHARE * share * len(every)) + 1
    likeness = earlier._likeness if earlier else Likeness((), -np.inf if remember else np.inf)
    for some in filter(None, (every[:pilot], every[pilot:])):
        if len(numbering):
            likeness = likeness if likeness.surprises else Likeness(_surprises(comparison))
            own = likeness.of(np.concatenate(patterns))
            order = np.argsort(-own)
            kept = min(int(np.searchsorted(np.cumsum(counts[order]), share * counts.sum())), len(order) - 1)
            likeness = likeness._replace(least=max(own[order[kept]] + 1e-9, likeness.least))
        for tile in _compared(tiles, some, likeness, progress):
            remembered.append((tile.a, tile.b, add(tile.keys, tile.patterns, tile.counts).take(tile.pattern)))
            progress.report(what, len(remembered) / len(every))
    if earlier:
        numbers = add(earlier._keys.keys, earlier.patterns, earlier.counts)
        remembered += [(a, b, numbers.take(pattern)) for a, b, pattern in earlier._remembered]
    order, ordered = np.argsort(numbering.keys), Numbering(len(numbering))
    ordered.add(numbering.keys[order])
    places = ordered.find(numbering.keys)
    for _, _, pattern in remembered:
        pattern[:] = places.take(pattern)
    levels, all_tiles = np.concatenate(patterns).take(order, axis=0), (*(earlier.tiles if earlier else ()), tiles)
    return Scan(levels, counts[order], all_tiles, ordered, remembered, likeness)


def _surprises(comparison: Comparison) -> tuple[Floats, ...]:
    """For each level of each field, -log of its share of some pairs of strangers if it is a likeness, and else 0."""
    size = min(_STRANGERS, comparison.n_a * comparison.n_b)
    a, b = (np.random.default_rng(seed).integers(0, n, size) for seed, n in enumerate((comparison.n_a, comparison.n_b)))
    return tuple(
        np.log((size + 1) / (np.bincount(levels, minlength=len(field.level_names)) + 1))
        * np.isin(field.scale.agreement, (Agreement.SAME, Agreement.CLOSE))
        for field, levels in zip(comparison.fields, comparison.levels_by_field(a, b), strict=True)
    )


def _compared(tiles: Tiles, some: list[slice], likeness: Likeness, progress: Progress) -> Iterator[TilePatterns]:
    return progress.distribute(partial(compare_tile, tiles.comparison, tiles.runs, likeness), some)
