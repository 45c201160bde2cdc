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
from linkreview.engine.compare.tiles import TilePatterns, Tiles, compare_tile

Sieve = Callable[[Ints, Ints, Ints], Flags]
Weigh = Callable[[Levels], Floats]
Found = tuple[Ints, Ints, Ints]

# About this many pairs are remembered, or so many for each record of the smaller file. The first tiles show which
# patterns are common and show little likeness. Their pairs are forgotten, and compared again if they are ever wanted.
_REMEMBERED, _REMEMBERED_EACH, _PILOT_SHARE = 10_000_000, 4, 0.2
_STRANGERS, _FEWEST_FORGOTTEN, _RARITY, _PROMISE_TO_SPARE = 20_000, 5, 0.25, 1.0
_NONE = np.empty(0, np.int32)


@dataclass(eq=False)
class Scan:
    """`patterns` is (patterns, fields), in an order that does not depend on the order of rows or tiles.

    Fetching the pairs of a pattern that `is_forgotten` means comparing all the pairs again.
    """

    patterns: Levels
    counts: Ints
    tiles: tuple[Tiles, ...]
    _keys: Numbering
    _remembered: list[Found]
    is_forgotten: Flags

    def pairs(self, wanted: Flags, progress: Progress, keep: Sieve | None = None) -> Found:
        """Rows of A, rows of B and pattern, for every pair whose pattern is wanted and that `keep` passes."""
        if (wanted & self.is_forgotten).any():
            self._compare_again(wanted, progress)

        def sifted(pairs: Found) -> Found:
            some = np.flatnonzero(wanted.take(pairs[2]))
            a, b, pattern = (own.take(some) for own in pairs)
            kept = keep(a, b, pattern) if keep else slice(None)
            return a[kept], b[kept], pattern[kept]

        a, b, pattern = map(np.concatenate, zip((_NONE,) * 3, *map(sifted, self._remembered), strict=True))
        return a, b, pattern

    def _compare_again(self, wanted: Flags, progress: Progress) -> None:
        """Patterns that are nearly as promising as those wanted are remembered too, in case they are wanted next."""
        promise, left_out = _promise(self.tiles[0].comparison, self.patterns, self.counts), Numbering()
        is_forgotten = self.is_forgotten & (promise < promise[wanted].min() - _PROMISE_TO_SPARE)
        left_out.add(self._keys.keys[is_forgotten])
        remembered: list[Found] = []
        for tiles in self.tiles:
            for tile in _compared(tiles, list(tiles), left_out, progress):
                progress.report("Keeping the likely pairs", len(remembered) / sum(map(len, self.tiles)))
                remembered.append((tile.a, tile.b, self._keys.find(tile.keys).take(tile.pattern)))
        self._remembered, self.is_forgotten = remembered, is_forgotten


def count_patterns(
    tiles: Tiles,
    progress: Progress,
    what: str,
    earlier: Scan | None = None,
    remember: bool = True,
    weigh: Weigh | None = None,
) -> Scan:
    """`what` is shown as progress. The result includes an `earlier` scan, which is of other pairs.

    Where not all pairs can be remembered, the heaviest are, by `weigh` if a model is known.
    Without `remember`, fetching any pair means comparing them all again.
    """
    comparison, every = tiles.comparison, list(tiles)
    numbering, counts, left_out = Numbering(), np.zeros(0, np.int64), Numbering()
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

    most = max(_REMEMBERED, _REMEMBERED_EACH * min(comparison.n_a, comparison.n_b))
    pilot = len(every) if tiles.size <= most or not remember else int(_PILOT_SHARE * most / tiles.size * len(every)) + 1
    for some in filter(None, (every[:pilot], every[pilot:])):
        if len(numbering):
            seen, levels = counts[: len(numbering)], np.concatenate(patterns)
            share = most / (max(seen.sum(), 1) * len(every) / pilot)  # a pair that several passes meet is counted once
            order = np.argsort(-weigh(levels) if weigh else -_promise(comparison, levels, seen))
            order = order[(np.cumsum(seen[order]) > share * seen.sum()) & (seen[order] >= _FEWEST_FORGOTTEN)]
            left_out.add(numbering.keys[order])
        for tile in _compared(tiles, some, left_out if remember else None, progress):
            remembered.append((tile.a, tile.b, add(tile.keys, tile.patterns, tile.counts).take(tile.pattern)))
            progress.report(what, len(remembered) / len(every))
    if earlier:
        numbers = add(earlier._keys.keys, earlier.patterns, earlier.counts)
        remembered += [(a, b, numbers.take(pattern)) for a, b, pattern in earlier._remembered]
        left_out.add(earlier._keys.keys[earlier.is_forgotten])
    order, ordered = np.argsort(numbering.keys), Numbering(len(numbering))
    ordered.add(numbering.keys[order])
    places = ordered.find(numbering.keys)
    for _, _, pattern in remembered:
        pattern[:] = places.take(pattern)
    levels, all_tiles = np.concatenate(patterns).take(order, axis=0), (*(earlier.tiles if earlier else ()), tiles)
    is_forgotten = (left_out.find(ordered.keys) >= 0) | (not remember)
    return Scan(levels, counts[order], all_tiles, ordered, remembered, is_forgotten)


def _promise(comparison: Comparison, patterns: Levels, counts: Ints) -> Floats:
    """A rough log odds of a link that needs no model: the rarer the pattern, and its likenesses among strangers."""
    rng, promise = np.random.default_rng(0), -_RARITY * np.log(counts)
    strangers = comparison.levels_by_field(*(rng.integers(0, n, _STRANGERS) for n in (comparison.n_a, comparison.n_b)))
    for field, by_chance, levels in zip(comparison.fields, strangers, patterns.T, strict=True):
        surprise = np.log(_STRANGERS / (np.bincount(by_chance, minlength=len(field.level_names)) + 1))
        promise += (surprise * np.isin(field.scale.agreement, (Agreement.SAME, Agreement.CLOSE))).take(levels)
    return promise


def _compared(
    tiles: Tiles, some: list[slice], left_out: Numbering | None, progress: Progress
) -> Iterator[TilePatterns]:
    return progress.distribute(partial(compare_tile, tiles.comparison, tiles.runs, left_out), some)
