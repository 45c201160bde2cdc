"""Count the comparison patterns of many tiles, then fetch the pairs of the few patterns that matter."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Ints, Levels
from linkreview.core.progress import Progress
from linkreview.engine.compare.hashes import Numbering
from linkreview.engine.compare.tiles import Tile, TilePatterns, compare_tile

Runner = Callable[[Iterable[Tile]], Iterator[TilePatterns]]
Sieve = Callable[[Ints, Ints, Ints], Flags]

# Up to this much, a byte or two a pair saves comparing again. Past it, memory stays flat and later tiles are redone.
_MOST_REMEMBERED_BYTES = 400_000_000


@dataclass(frozen=True, eq=False)
class Scan:
    """`patterns` is (patterns, fields), in an order that does not depend on the order of rows or tiles."""

    patterns: Levels
    counts: Ints
    _keys: Numbering
    _tiles: Sequence[Tile]
    _remembered: Sequence[tuple[Ints, Ints]]
    _runner: Runner

    def pairs(self, wanted: Flags, progress: Progress, keep: Sieve | None = None) -> tuple[Ints, Ints, Ints]:
        """Rows of A, rows of B and pattern, for every pair whose pattern is wanted and that `keep` passes."""

        def fetch(work: tuple[Tile, tuple[Ints, Ints]]) -> tuple[Ints, Ints, Ints]:
            tile, (keys, at) = work
            patterns = self._keys.find(keys)
            positions = np.flatnonzero(np.append(False, wanted[patterns]).take(at))
            a, b, pattern = *tile.runs.at(positions + tile.start), patterns[at[positions] - 1]
            kept = keep(a, b, pattern) if keep else slice(None)
            return a[kept], b[kept], pattern[kept]

        def all_tiles() -> Iterator[tuple[Ints, Ints]]:
            yield from self._remembered
            yield from ((again.keys, again.at) for again in self._runner(self._tiles[len(self._remembered) :]))

        none = np.empty(0, np.int32)
        found: list[tuple[Ints, Ints, Ints]] = [(none, none, none)]
        for pairs in progress.map(fetch, zip(self._tiles, all_tiles(), strict=True)):
            progress.report("Keeping the likely pairs", len(found) / len(self._tiles))
            found.append(pairs)
        a, b, pattern = map(np.concatenate, zip(*found, strict=True))
        return a, b, pattern


def count_patterns(
    tiles: Sequence[Tile], fields: int, progress: Progress, what: str, runner: Runner | None = None
) -> Scan:
    """`what` is shown as progress. `runner` compares tiles, in order; by default on this machine's threads."""
    runner = runner or (lambda some: progress.map(compare_tile, some))
    numbering, counts = Numbering(), np.zeros(0, np.int64)
    patterns = [np.empty((0, fields), np.uint8)]
    remembered, size = [], 0
    for done, result in enumerate(runner(tiles), start=1):
        progress.report(what, done / len(tiles))
        known = len(numbering)
        numbers = numbering.add(result.keys)
        patterns.append(result.patterns[numbers >= known])
        if len(numbering) > len(counts):
            counts = np.pad(counts, (0, len(numbering)))
        counts[numbers] += result.counts
        size += result.keys.nbytes + result.at.nbytes
        if size <= _MOST_REMEMBERED_BYTES:
            remembered.append((result.keys, result.at))
    order = np.argsort(numbering.keys)
    ordered = Numbering()
    ordered.add(numbering.keys[order])
    return Scan(np.concatenate(patterns).take(order, axis=0), counts[order], ordered, tiles, remembered, runner)
