"""A tile is the pairs of a few records of file A: the unit of comparing, on this computer or on a cluster."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Ints, Levels, for_kernel, running_total
from linkreview.core.kernels import kernel
from linkreview.engine.compare.comparison import Comparison
from linkreview.engine.compare.hashes import Numbering, hashes

# A tile of the least size stays in the processor's cache. Larger jobs have larger tiles, as each costs some handling.
TILE_PAIRS, _MOST_TIMES_LARGER, _ENOUGH_TILES = 1 << 17, 4, 100


class PairRuns(NamedTuple):
    """Pairs that are never listed in full: row `rows_a[i]` meets `sizes[i]` of `rows_b`, from `firsts[i]` on.

    The rows rise, and a pair that is in several of them counts once. A run with a negative size gives
    no pairs, but keeps its pairs out of the row's later runs.
    Within one file, only the pairs whose `ranks` rise count. Across two files, `ranks` is empty.
    """

    rows_a: Ints
    firsts: Ints
    sizes: Ints
    rows_b: Ints
    ranks: Ints

    def take(self, runs: Ints | slice) -> "PairRuns":
        return self._replace(rows_a=self.rows_a[runs], firsts=self.firsts[runs], sizes=self.sizes[runs])

    def less(self, others: "PairRuns") -> "PairRuns":
        """These pairs, but for those that are among the others."""
        in_use = np.zeros(max(int(runs.rows_a.max(initial=0)) for runs in (self, others)) + 1, bool)
        in_use[self.rows_a] = True
        others = others.take(np.flatnonzero(in_use[others.rows_a] & (others.sizes > 0)))
        places = np.searchsorted(self.rows_a, others.rows_a)
        return PairRuns(
            np.insert(self.rows_a, places, others.rows_a),
            np.insert(self.firsts, places, others.firsts + len(self.rows_b)),
            np.insert(self.sizes, places, -others.sizes),
            np.append(self.rows_b, others.rows_b),
            self.ranks,
        )

    def pairs(self) -> tuple[Ints, Ints]:
        """Rows of A and of B."""
        found = np.empty((2, int(self.sizes.clip(0).sum()) + 1), np.int32)
        each_row = np.add.reduceat(np.abs(self.sizes), np.flatnonzero(np.diff(self.rows_a, prepend=-1)))
        size = _list_pairs(self, np.zeros(4 << int(each_row.max(initial=0)).bit_length(), np.int64), found)
        return found[0, :size], found[1, :size]


@dataclass(frozen=True, eq=False)
class Tiles:
    """All the pairs of a scan. Going through it gives each tile, as a slice of the runs."""

    comparison: Comparison
    runs: PairRuns

    @cached_property
    def size(self) -> int:
        """A pair counts once for each run that it is in."""
        return int(self.runs.sizes.clip(0).sum())

    @cached_property
    def _cuts(self) -> list[int]:
        rows, ends = self.runs.rows_a, running_total(np.abs(self.runs.sizes), np.int64)[1:]
        total = int(ends[-1]) if len(ends) else 0
        step = int(np.clip(total // _ENOUGH_TILES, TILE_PAIRS, _MOST_TIMES_LARGER * TILE_PAIRS))
        starts = np.searchsorted(rows, rows[np.searchsorted(ends, np.arange(0, total, step), side="right")])
        return sorted({*starts.tolist(), len(rows)})

    def __len__(self) -> int:
        return len(self._cuts) - 1

    def __iter__(self) -> Iterator[slice]:
        return map(slice, self._cuts, self._cuts[1:])


class TilePatterns(NamedTuple):
    """A tile's distinct (patterns, fields) with their keys and counts, and some of its pairs with their patterns."""

    keys: Ints
    patterns: Levels
    counts: Ints
    a: Ints
    b: Ints
    pattern: Ints


def pattern_keys(levels: Levels) -> Ints:
    """From (fields, pairs). A pattern of many fields fits no machine word, so it goes by a 64-bit hash."""
    keys = np.empty(levels.shape[1], np.int64)
    _add_levels(for_kernel(levels, np.uint8), _factors(len(levels)), keys)
    return keys


@cache
def _factors(fields: int) -> Ints:
    return hashes([f"field {number}" for number in range(fields)])


def compare_tile(comparison: Comparison, runs: PairRuns, left_out: Numbering | None, tile: slice) -> TilePatterns:
    """Every pair is counted. Those whose patterns have the keys `left_out` are not listed; with None, none is."""
    a, b = runs.take(tile).pairs()
    levels = comparison.levels_by_field(a, b)
    numbering = Numbering()
    pattern = numbering.add(pattern_keys(levels))
    keys, (counts, places) = numbering.keys.copy(), np.zeros((2, len(numbering)), np.int64)
    _count(pattern, counts, places)
    patterns = np.ascontiguousarray(levels[:, places].T)
    listed = np.empty(0, np.int64) if left_out is None else np.flatnonzero((left_out.find(keys) < 0).take(pattern))
    return TilePatterns(keys, patterns, counts, a.take(listed), b.take(listed), pattern.take(listed))


@kernel
def _list_pairs(runs: PairRuns, seen: Ints, found: Ints) -> int:
    """`seen` is a hash table of the pairs of one row. An entry of an earlier row counts as empty."""
    rows_a, firsts, sizes, rows_b, ranks = runs
    size, run = 0, 0
    while run < len(rows_a):
        a, stop, total, mask = rows_a[run], run, 0, 63
        while stop < len(rows_a) and rows_a[stop] == a:
            total += abs(sizes[stop])
            stop += 1
        while mask < 4 * total:
            mask += mask + 1
        mask &= len(seen) - 1
        for own in range(run, stop):
            for place in range(firsts[own], firsts[own] + abs(sizes[own])):
                b = rows_b[np.uint64(place)]
                is_new = sizes[own] > 0 and (len(ranks) == 0 or ranks[np.uint32(b)] > ranks[np.uint32(a)])
                if stop - run > 1:
                    pair, slot = (a + 1) << 32 | b, (b * 0x9E3779B1 >> 16) & mask
                    while seen[np.uint64(slot)] != pair and seen[np.uint64(slot)] >> 32 == a + 1:
                        slot = (slot + 1) & mask
                    is_new &= seen[np.uint64(slot)] != pair
                    seen[np.uint64(slot)] = pair
                found[0, np.uint64(size)], found[1, np.uint64(size)] = a, b
                size += is_new
        run = stop
    return size


@kernel
def _add_levels(levels: Levels, factors: Ints, keys: Ints) -> None:
    for start in range(0, len(keys), 1024):  # a stretch that stays in the nearest cache while each field is added
        stretch = keys[start : start + 1024]
        for pair in range(len(stretch)):
            stretch[pair] = 1
        for field in range(len(levels)):
            factor, own = factors[field], levels[field, start : start + 1024]
            for pair in range(len(stretch)):
                stretch[pair] += factor * own[pair]


@kernel
def _count(numbers: Ints, counts: Ints, places: Ints) -> None:
    for pair in range(len(numbers)):
        number = np.uint32(numbers[pair])
        counts[number] += 1
        places[number] = pair
