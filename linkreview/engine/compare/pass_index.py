"""The pairs of some blocking passes. The larger file streams past an index of the smaller, and so takes no memory."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Ints, Levels, for_kernel
from linkreview.core.groups import gather, tally
from linkreview.core.kernels import kernel
from linkreview.core.settings.design import Side
from linkreview.engine.compare.comparison import Comparison
from linkreview.engine.compare.hashes import Numbering, hashes
from linkreview.engine.compare.tiles import PairRuns

# A key is the number of one of the comparison's fields, blocking fields last, and a part of that field.
Key = tuple[int, str]

NO_RANKS: Ints = np.empty(0, np.int32)
# What a blank is hashed as. The files differ in it, so that blanks never meet.
_BLANK: dict[Side, int] = {"a": 0x3C6EF372FE94F82B, "b": 0x510E527FADE682D1}
# A table with this many bits or more for each indexed record turns away most of the records that meet no one.
_FLAGS_EACH, _MOST_FLAGS = 16, 1 << 24
_STREAMED_ROWS = 1 << 15


class Part(NamedTuple):
    """Some passes, for a stretch of the larger file's rows. Passes that go together look each key up only once."""

    passes: Sequence[Sequence[Key]]
    stretch: slice


def index_part(comparison: Comparison, rows_a: Ints | None, rows_b: Ints | None, part: Part) -> tuple[PairRuns, Ints]:
    """The part's pairs, and how many each pass has. The rows that are given rise, and None is all."""
    passes = part.passes
    keys = sorted({key for own in passes for key in own})
    places = [np.array([keys.index(key) for key in own], np.int64) for own in passes]
    a, b = _File(comparison, "a", rows_a, keys), _File(comparison, "b", rows_b, keys)
    smaller, larger = (a, b) if a.size <= b.size else (b, a)
    flags = _FLAGS_EACH << int(smaller.size).bit_length()
    flags = flags if flags <= _MOST_FLAGS and larger.size > 2 * smaller.size else 0

    rows, of_keys = smaller.hashed(0, smaller.size)
    indexes = [_Index(rows, of_keys, own, flags) for own in places]
    for start in range(part.stretch.start, part.stretch.stop, _STREAMED_ROWS):
        rows, of_keys = larger.hashed(start, min(start + _STREAMED_ROWS, part.stretch.stop))
        for index in indexes:
            index.meet(rows, of_keys)
    runs = [indexes.pop(0).runs(b_is_indexed=smaller is b) for _ in passes]
    sizes = np.array([own.sizes.sum() for own in runs])
    return merged(runs), sizes


def merged(parts: list[PairRuns]) -> PairRuns:
    """The runs of all the parts, row by row. The list is emptied, to save memory."""
    before = np.cumsum([0, *(len(runs.rows_b) for runs in parts)]).tolist()
    whole = PairRuns(
        np.concatenate([runs.rows_a for runs in parts]),
        np.concatenate([runs.firsts + offset for runs, offset in zip(parts, before, strict=False)]),
        np.concatenate([runs.sizes for runs in parts]),
        np.concatenate([runs.rows_b for runs in parts]),
        NO_RANKS,
    )
    parts.clear()
    rows = whole.rows_a
    if (rows[1:] >= rows[:-1]).all():
        return whole
    return whole.take(gather(rows - rows.min(), int(np.ptp(rows)) + 1)[1])


class _File:
    def __init__(self, comparison: Comparison, side: Side, rows: Ints | None, keys: Sequence[Key]) -> None:
        fields = comparison.fields + comparison.blocking_fields
        self.size = len(rows) if rows is not None else comparison.n_a if side == "a" else comparison.n_b
        self._rows, self._blank = rows, _BLANK[side]
        self._lookups = [
            [(for_kernel(table, np.int64), for_kernel(codes, np.int32)) for table, codes in lookups]
            for lookups in (fields[field].key_lookups(part, side) for field, part in keys)
        ]
        # A pass's hash is the sum of its keys', so each key has its own factor, lest two of them change places.
        self._factors = hashes([f"{field} {part}" for field, part in keys]) | 1

    def hashed(self, start: int, stop: int) -> tuple[Ints, Ints]:
        """Some of its rows, and their (keys, rows) hashes."""
        rows = np.arange(start, stop, dtype=np.int32) if self._rows is None else self._rows[start:stop]
        result = np.zeros((len(self._lookups), len(rows)), np.int64)
        for lookups, factor, own in zip(self._lookups, self._factors.tolist(), result, strict=True):
            # Two lookups are added alike, and so give one hash in either order.
            for table, codes in lookups:
                _add_hashes(table, codes, rows, factor, self._blank, own)
        return rows, result


class _Index:
    """One pass's blocks among the rows of the smaller file, and the rows of the larger that have met one."""

    def __init__(self, rows: Ints, of_keys: Ints, places: Ints, flags: int) -> None:
        self._rows, self._places, self._flags = rows, places, np.full(1, 0xFF, np.uint8)
        whole = self._sifted(rows, of_keys)[1]
        self._numbering = Numbering(len(rows))
        self._blocks = self._numbering.add(whole)
        if flags:
            is_used = np.zeros(flags, bool)
            is_used[whole >> 32 & flags - 1] = True
            self._flags = np.packbits(is_used, bitorder="little")
        self._met: list[tuple[Ints, Ints]] = [(NO_RANKS, NO_RANKS)]

    def meet(self, rows: Ints, of_keys: Ints) -> None:
        rows, whole = self._sifted(rows, of_keys)
        blocks = self._numbering.find(whole)
        met = np.flatnonzero(blocks >= 0)
        self._met.append((rows.take(met), blocks.take(met)))

    def runs(self, b_is_indexed: bool) -> PairRuns:
        count, (rows, blocks) = len(self._numbering), map(np.concatenate, zip(*self._met, strict=True))
        rows_a, blocks_a, rows_b, blocks_b = self._rows, self._blocks, rows, blocks
        if b_is_indexed:
            is_met = tally(blocks, count).take(self._blocks) > 0
            rows_a, blocks_a, rows_b, blocks_b = rows, blocks, self._rows[is_met], self._blocks[is_met]
        starts, order = gather(blocks_b, count)
        sizes = np.diff(starts).take(blocks_a)
        some = np.flatnonzero(sizes)
        return PairRuns(
            rows_a.take(some), starts.take(blocks_a.take(some)), sizes.take(some), rows_b.take(order), NO_RANKS
        )

    def _sifted(self, rows: Ints, of_keys: Ints) -> tuple[Ints, Ints]:
        """The rows that the flags let through, and their hashes in this pass."""
        kept, whole = np.empty(len(rows), np.int32), np.empty(len(rows), np.int64)
        count = _sift(of_keys, self._places, self._flags, rows, kept, whole)
        return kept[:count], whole[:count]


@kernel
def _add_hashes(table: Ints, codes: Ints, rows: Ints, factor: int, blank: int, result: Ints) -> None:
    for place in range(len(rows)):
        own = table[np.uint32(codes[np.uint32(rows[place])])]
        result[place] += factor * (own if own != 0 else blank)


@kernel
def _sift(of_keys: Ints, places: Ints, flags: Levels, rows: Ints, kept: Ints, whole: Ints) -> int:
    for row in range(len(rows)):
        whole[row] = 1
    for key in places:
        own = of_keys[key]
        for row in range(len(rows)):
            whole[row] += own[row]
    count = 0
    for row in range(len(rows)):
        total = whole[row]
        kept[np.uint64(count)], whole[np.uint64(count)] = rows[row], total
        count += flags[np.uint64(total >> 35 & len(flags) - 1)] >> (total >> 32 & 7) & 1
    return count
