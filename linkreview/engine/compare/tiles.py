"""A tile is a run of one pass's pairs: the unit of work, small enough to compare in the processor's cache."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Ints, Levels, for_kernel
from linkreview.core.kernels import kernel
from linkreview.engine.compare.comparison import Comparison
from linkreview.engine.compare.hashes import Numbering, hashes

TILE_PAIRS = 1 << 17


@dataclass(frozen=True, eq=False)
class Meetings:
    """Pairs, laid end to end but never listed.

    Row `rows_a[i]` has the positions from `ends[i - 1]` to `ends[i]`; at position p it meets `rows_b[p + shifts[i]]`.
    """

    rows_a: Ints
    ends: Ints
    shifts: Ints
    rows_b: Ints

    @classmethod
    def of(cls, rows_a: Ints, firsts: Ints, sizes: Ints, rows_b: Ints) -> "Meetings":
        """Each of `rows_a` meets `sizes` of `rows_b`, from `firsts` on."""
        ends = np.cumsum(sizes, dtype=np.int64)
        return cls(rows_a, ends, firsts - (ends - sizes), rows_b)

    def __len__(self) -> int:
        return int(self.ends[-1]) if len(self.ends) else 0

    def at(self, positions: Ints) -> tuple[Ints, Ints]:
        owners = np.searchsorted(self.ends, positions, side="right")
        return self.rows_a[owners], self.rows_b[positions + self.shifts[owners]]


@dataclass(frozen=True, eq=False)
class Tile:
    """Positions `start` to `stop` of a pass.

    `blocks_a` and `blocks_b` are (records, passes), and a pair that shares a block in any of the first `earlier`
    passes is left out. Within one file, so is a pair whose `ranks` do not rise; across two, `ranks` is empty.
    """

    comparison: Comparison
    meetings: Meetings
    start: int
    stop: int
    blocks_a: Ints
    blocks_b: Ints
    earlier: int
    ranks: Ints

    def pairs(self) -> tuple[Ints, Ints, Ints]:
        """Rows of A, rows of B, and positions counted from `start`."""
        found = np.empty((3, self.stop - self.start), np.int32)
        meetings = self.meetings
        owner = int(np.searchsorted(meetings.ends, self.start, side="right"))
        size = _list_pairs(
            meetings.rows_a, meetings.ends, meetings.shifts, meetings.rows_b, owner, self.start, self.stop,
            self.blocks_a, self.blocks_b, self.earlier, self.ranks, found,
        )  # fmt: skip
        return found[0, :size], found[1, :size], found[2, :size]


@dataclass(frozen=True, eq=False)
class TilePatterns:
    """A tile's distinct patterns. `at[position]` is 1 more than the pair's pattern, or 0 for a pair left out."""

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
def _list_pairs(
    rows_a: Ints, ends: Ints, shifts: Ints, rows_b: Ints, owner: int, start: int, stop: int,
    blocks_a: Ints, blocks_b: Ints, earlier: int, ranks: Ints, found: Ints,
) -> int:  # fmt: skip
    size, position = 0, start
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
