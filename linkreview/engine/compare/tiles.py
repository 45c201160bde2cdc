"""A tile is a run of one pass's pairs: the unit of work, small enough to compare in the processor's cache."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Ints, Levels, for_kernel
from linkreview.core.kernels import kernel
from linkreview.engine.compare.comparison import Comparison
from linkreview.engine.compare.hashes import Numbering, hashes

TILE_PAIRS = 1 << 17


class PairRuns(NamedTuple):
    """The pairs of one blocking pass, as runs that are never listed in full.

    Row `rows_a[i]` has the positions from `ends[i - 1]` to `ends[i]`; at position p it meets `rows_b[p + shifts[i]]`.
    """

    rows_a: Ints
    ends: Ints
    shifts: Ints
    rows_b: Ints

    @classmethod
    def of(cls, rows_a: Ints, firsts: Ints, sizes: Ints, rows_b: Ints) -> "PairRuns":
        """Each of `rows_a` meets `sizes` of `rows_b`, from `firsts` on."""
        ends = np.cumsum(sizes, dtype=np.int64)
        return cls(rows_a, ends, firsts - (ends - sizes), rows_b)

    @property
    def size(self) -> int:
        return int(self.ends[-1]) if len(self.ends) else 0

    def at(self, positions: Ints) -> tuple[Ints, Ints]:
        owners = np.searchsorted(self.ends, positions, side="right")
        return self.rows_a[owners], self.rows_b[positions + self.shifts[owners]]


class Skipped(NamedTuple):
    """Pairs to leave out: those that share a block in one of the first `passes` of the (records, passes) tables.

    Within one file, so is a pair whose `ranks` do not rise; across two, `ranks` is empty.
    """

    blocks_a: Ints
    blocks_b: Ints
    passes: int
    ranks: Ints


@dataclass(frozen=True, eq=False)
class Tile:
    """Positions `start` to `stop` of a pass."""

    comparison: Comparison
    runs: PairRuns
    start: int
    stop: int
    skipped: Skipped

    def pairs(self) -> tuple[Ints, Ints, Ints]:
        """Rows of A, rows of B, and positions counted from `start`."""
        found = np.empty((3, self.stop - self.start), np.int32)
        owner = int(np.searchsorted(self.runs.ends, self.start, side="right"))
        size = _list_pairs(self.runs, self.skipped, owner, self.start, found)
        return found[0, :size], found[1, :size], found[2, :size]


@dataclass(frozen=True, eq=False)
class TilePatterns:
    """A tile's distinct (patterns, fields). `at[position]` is 1 more than a pair's pattern, or 0 if it is skipped."""

    keys: Ints
    patterns: Levels
    counts: Ints
    at: Ints


def pattern_keys(levels: Levels) -> Ints:
    """From (fields, pairs). A pattern of many fields fits no machine word, so it goes by a 64-bit hash."""
    keys = np.empty(levels.shape[1], np.int64)
    _add_levels(for_kernel(levels, np.uint8), hashes([f"field {number}" for number in range(len(levels))]), keys)
    return keys


def compare_tile(tile: Tile) -> TilePatterns:
    a, b, positions = tile.pairs()
    levels = tile.comparison.levels_by_field(a, b)
    numbering = Numbering()
    numbers = numbering.add(pattern_keys(levels))
    size = len(numbering)
    counts, places, at = np.zeros(size, np.int64), np.empty(size, np.int64), np.zeros(tile.stop - tile.start, np.int32)
    _tally(numbers, positions, counts, places, at)
    patterns = np.ascontiguousarray(levels[:, places].T)
    return TilePatterns(numbering.keys.copy(), patterns, counts, at.astype(np.min_scalar_type(size)))


@kernel
def _list_pairs(runs: PairRuns, skipped: Skipped, owner: int, start: int, found: Ints) -> int:
    (rows_a, ends, shifts, rows_b), (blocks_a, blocks_b, earlier, ranks) = runs, skipped
    size, position, stop = 0, start, start + found.shape[1]
    while position < stop:
        a, shift, end = np.uint32(rows_a[owner]), shifts[owner], min(ends[owner], stop)
        for place in range(position, end):
            b = np.uint32(rows_b[np.uint64(place + shift)])
            met = len(ranks) > 0 and ranks[b] <= ranks[a]
            for other in range(earlier):
                met |= blocks_a[a, other] == blocks_b[b, other]
            free = np.uint64(size)
            found[0, free], found[1, free], found[2, free] = a, b, place - start
            size += not met
        position = end
        owner += 1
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
def _tally(numbers: Ints, positions: Ints, counts: Ints, places: Ints, at: Ints) -> None:
    for pair in range(len(numbers)):
        number = np.uint32(numbers[pair])
        counts[number] += 1
        places[number] = pair
        at[np.uint32(positions[pair])] = number + 1
