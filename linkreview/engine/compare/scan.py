"""Count the comparison patterns of many tiles, then fetch the pairs of the few patterns that matter."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from linkreview.core.arrays import Flags, Ints, Levels
from linkreview.core.progress import Progress
from linkreview.engine.compare.hashes import Numbering
from linkreview.engine.compare.tiles import TilePatterns, Tiles, compare_tile

Sieve = Callable[[Ints, Ints, Ints], Flags]
Found = tuple[Ints, Ints, Ints]

# About this many pairs are remembered, or so many for each record of the smaller file. They are those of the rarest
# patterns, as a pattern that very many pairs have cannot be a link's. The first tiles show which patterns are common.
_REMEMBERED, _REMEMBERED_EACH, _PILOT_SHARE = 6_000_000, 4, 0.2
_NONE = np.empty(0, np.int32)


@dataclass(frozen=True, eq=False)
class Scan:
    """`patterns` is (patterns, fields), in an order that does not depend on the order of rows or tiles."""

    patterns: Levels
    counts: Ints
    _keys: Numbering
    _tiles: Tiles
    _remembered: list[Found]
    _is_forgotten: Flags

    def pairs(self, wanted: Flags, progress: Progress, keep: Sieve | None = None) -> Found:
        """Rows of A, rows of B and pattern, for every pair whose pattern is wanted and that `keep` passes."""
        if (wanted & self._is_forgotten).any():
            self._compare_again(wanted, progress)

        def sifted(pairs: Found) -> Found:
            some = np.flatnonzero(wanted.take(pairs[2]))
            a, b, pattern = (own.take(some) for own in pairs)
            kept = keep(a, b, pattern) if keep else slice(None)
            return a[kept], b[kept], pattern[kept]

        a, b, pattern = map(np.concatenate, zip((_NONE,) * 3, *map(sifted, self._remembered), strict=True))
        return a, b, pattern

    def _compare_again(self, wanted: Flags, progress: Progress) -> None:
        """Patterns that are up to twice as common as any wanted are remembered too, in case they are wanted next."""
        is_forgotten, left_out = self._is_forgotten & (self.counts > 2 * self.counts[wanted].max()), Numbering()
        left_out.add(self._keys.keys[is_forgotten])
        remembered: list[Found] = []
        for tile in _compared(self._tiles, list(self._tiles), left_out, progress):
            progress.report("Keeping the likely pairs", len(remembered) / len(self._tiles))
            remembered.append((tile.a, tile.b, self._keys.find(tile.keys).take(tile.pattern)))
        self._remembered[:], self._is_forgotten[:] = remembered, is_forgotten


def count_patterns(tiles: Tiles, progress: Progress, what: str, remember: bool = True) -> Scan:
    """`what` is shown as progress. Without `remember`, fetching any pair means comparing them all again."""
    comparison, every = tiles.comparison, list(tiles)
    numbering, counts, left_out = Numbering(), np.zeros(0, np.int64), Numbering()
    patterns = [np.empty((0, len(comparison.fields)), np.uint8)]
    remembered: list[Found] = []
    share = max(_REMEMBERED, _REMEMBERED_EACH * min(comparison.n_a, comparison.n_b)) / max(tiles.size, 1)
    pilot = len(every) if share >= 1 else int(_PILOT_SHARE * share * len(every)) + 1
    for some in filter(None, (every[:pilot], every[pilot:])):
        if remembered:
            rarest_first = np.argsort(counts[: len(numbering)], kind="stable")
            left_out.add(numbering.keys[rarest_first[np.cumsum(counts[rarest_first]) > share * counts.sum()]])
        for tile in _compared(tiles, some, left_out if remember else None, progress):
            known = len(numbering)
            numbers = numbering.add(tile.keys)
            patterns.append(tile.patterns[numbers >= known])
            if len(numbering) > len(counts):
                counts = np.pad(counts, (0, len(numbering)))
            counts[numbers] += tile.counts
            remembered.append((tile.a, tile.b, numbers.take(tile.pattern)))
            progress.report(what, len(remembered) / len(every))
    order, ordered = np.argsort(numbering.keys), Numbering(len(numbering))
    ordered.add(numbering.keys[order])
    places = ordered.find(numbering.keys)
    for _, _, pattern in remembered:
        pattern[:] = places.take(pattern)
    is_forgotten = (left_out.find(ordered.keys) >= 0) | (not remember)
    return Scan(np.concatenate(patterns).take(order, axis=0), counts[order], ordered, tiles, remembered, is_forgotten)


def _compared(
    tiles: Tiles, some: list[slice], left_out: Numbering | None, progress: Progress
) -> Iterator[TilePatterns]:
    return progress.distribute(partial(compare_tile, tiles.comparison, tiles.runs, left_out), some)
