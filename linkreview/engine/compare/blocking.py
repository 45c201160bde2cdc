"""Blocking: the pairs to compare are the union of several passes, with each pair counted once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.core.errors import InputError
from linkreview.core.kernels import kernel
from linkreview.core.progress import Progress
from linkreview.core.settings.design import Side
from linkreview.core.settings.fields_and_passes import Field, Pass
from linkreview.engine.compare.comparators import comparator_of
from linkreview.engine.compare.comparison import Comparison
from linkreview.engine.compare.encoded_field import ALTERNATIVES, EITHER_ORDER, EncodedField
from linkreview.engine.compare.hashes import Numbering, combined
from linkreview.engine.compare.tiles import TILE_PAIRS, PairRuns, Skipped, Tile

MOST_PASSES = 64
_CORE_SECONDS_PER_PAIR_AND_FIELD = 35e-9
# A record with no block in a pass. The two differ so that blanks never meet.
_NO_BLOCK_A, _NO_BLOCK_B = -2, -1


def key_names(field: Field) -> tuple[str, ...]:
    """What a pass may name of this field."""
    return (field.name, *(f"{field.name}:{part}" for part in (*comparator_of(field).keys, *crossed_parts(field))))


def crossed_parts(field: Field) -> list[str]:
    """The parts of a key that meet a value with one written in another column."""
    several = (part for side, part in ALTERNATIVES.items() if field.list_separator or getattr(field, f"or_{side}"))
    return [EITHER_ORDER] * bool(field.swaps_with) + ([] if comparator_of(field).only_one else list(several))


def key_source(comparison: Comparison, key: str) -> tuple[EncodedField, str]:
    fields = comparison.fields + comparison.blocking_fields
    for encoded in fields:
        if key in key_names(encoded.settings):
            return encoded, key[len(encoded.name) + 1 :]
    known = ", ".join(name for encoded in fields for name in key_names(encoded.settings))
    raise InputError(f"A blocking pass names '{key}', which no field in use offers. Choose from: {known}.")


def record_keys(comparison: Comparison, keys: Sequence[str], side: Side, rows: Ints) -> Ints:
    """One hash a record for all the keys; 0 if any of them is blank."""
    sources = (key_source(comparison, key) for key in keys)
    return reduce(combined, (encoded.key(part, side, rows) for encoded, part in sources), np.ones(len(rows), np.int64))


@dataclass(frozen=True, eq=False)
class Plan:
    """The passes, ready to be scanned. Only `rows_a` of file A take part."""

    comparison: Comparison
    rows_a: Ints
    passes: tuple[PairRuns, ...]
    skipped: Skipped
    workers: int

    @property
    def all_pairs(self) -> int:
        """How many pairs there would be with no blocking."""
        rows = len(self.rows_a)
        return rows * self.comparison.n_b - (rows * (rows + 1) // 2 if self.comparison.one_file else 0)

    @property
    def pairs_by_pass(self) -> tuple[int, ...]:
        """Each pass's pairs, those of earlier passes included."""
        return tuple(runs.size for runs in self.passes)

    @cached_property
    def pairs(self) -> int:
        """Exact for one pass; where large passes overlap, an estimate from evenly spaced runs of their pairs."""
        total, samples, length = 0.0, 100, 500
        for number, runs in enumerate(self.passes):
            size = runs.size
            starts = range(0, size, max(size // samples, length))
            tiles = [self.tile(runs, number, start, min(start + length, size)) for start in starts]
            seen = sum(tile.stop - tile.start for tile in tiles)
            total += size * sum(len(tile.pairs()[0]) for tile in tiles) / max(seen, 1)
        return round(total)

    @property
    def expected_seconds(self) -> float:
        return sum(self.pairs_by_pass) * len(self.comparison.fields) * _CORE_SECONDS_PER_PAIR_AND_FIELD / self.workers

    @property
    def never_compared_a(self) -> Ints:
        return _left_out(self.comparison.n_a, [runs.rows_a for runs in self.passes])

    @property
    def never_compared_b(self) -> Ints:
        return _left_out(self.comparison.n_b, [runs.rows_b for runs in self.passes])

    def tile(self, runs: PairRuns, earlier: int, start: int, stop: int) -> Tile:
        return Tile(self.comparison, runs, start, stop, self.skipped._replace(passes=earlier))

    def tiles(self) -> list[Tile]:
        return [tile for number, runs in enumerate(self.passes) for tile in self._cut(runs, number)]

    def sample_tiles(self, size: int, rng: np.random.Generator) -> list[Tile]:
        """About `size` random pairs, less those that a pass compares. Some rows of A each meet a run of shuffled B."""
        rows_b = self.comparison.shuffled_b
        run = min(max(size // len(self.rows_a), 16), len(rows_b))
        rows_a = self.rows_a[: max(size // run, 1)]
        firsts = rng.integers(0, len(rows_b), len(rows_a))
        runs = PairRuns.of(rows_a, firsts, np.full(len(rows_a), run), np.append(rows_b, rows_b[:run]))
        return list(self._cut(runs, len(self.passes)))

    def first_rows(self, count: int) -> "Plan":
        """The same passes for the first `count` of `rows_a` alone."""
        chosen = np.zeros(self.comparison.n_a, bool)
        chosen[self.rows_a[:count]] = True
        passes = []
        for runs in self.passes:
            sizes, kept = np.diff(runs.ends, prepend=0), chosen[runs.rows_a]
            firsts = runs.shifts + runs.ends - sizes
            passes.append(PairRuns.of(runs.rows_a[kept], firsts[kept], sizes[kept], runs.rows_b))
        return replace(self, rows_a=self.rows_a[:count], passes=tuple(passes))

    def _cut(self, runs: PairRuns, earlier: int) -> Iterator[Tile]:
        size = runs.size
        return (self.tile(runs, earlier, at, min(at + TILE_PAIRS, size)) for at in range(0, size, TILE_PAIRS))


def plan(comparison: Comparison, passes: Sequence[Pass], progress: Progress, most_rows_a: int | None = None) -> Plan:
    """With no passes, every pair is compared. `most_rows_a` takes only a random part of file A."""
    if len(passes) > MOST_PASSES:
        raise InputError(f"There are {len(passes)} blocking passes, and the limit is {MOST_PASSES}. Remove some.")
    rows_a = comparison.shuffled_a[:most_rows_a]
    keys = [blocking.keys for blocking in passes] or [()]
    blocks_a = np.full((comparison.n_a, len(keys)), _NO_BLOCK_A, np.int32)
    blocks_b = np.full((comparison.n_b, len(keys)), _NO_BLOCK_B, np.int32)
    in_order_a, in_order_b = np.sort(rows_a), np.arange(comparison.n_b, dtype=np.int32)

    def index(number: int) -> PairRuns:
        keys_a = record_keys(comparison, keys[number], "a", in_order_a)
        keys_b = record_keys(comparison, keys[number], "b", in_order_b)
        numbering = Numbering()
        if len(keys_a) <= len(keys_b):
            in_a, in_b = numbering.add(keys_a), numbering.find(keys_b)
        else:
            in_b, in_a = numbering.add(keys_b), numbering.find(keys_a)
        sizes_a, sizes_b = (np.bincount(found + 1, minlength=len(numbering) + 1)[1:] for found in (in_a, in_b))
        shared = (sizes_a > 0) & (sizes_b > 0)
        sizes_a, sizes_b = sizes_a * shared, sizes_b * shared
        grouped_a = _grouped(in_order_a, in_a, sizes_a, blocks_a, number)
        grouped_b = _grouped(in_order_b, in_b, sizes_b, blocks_b, number)
        firsts = np.cumsum(sizes_b) - sizes_b
        return PairRuns.of(grouped_a, np.repeat(firsts, sizes_a), np.repeat(sizes_b, sizes_a), grouped_b)

    indexed = []
    for runs in progress.map(index, range(len(keys))):
        indexed.append(runs)
        progress.report("Finding the pairs to compare", len(indexed) / len(keys))
    ranks = comparison.ranks_b if comparison.one_file else np.empty(0, np.int64)
    return Plan(comparison, rows_a, tuple(indexed), Skipped(blocks_a, blocks_b, 0, ranks), progress.workers)


@kernel
def _grouped(rows: Ints, blocks: Ints, sizes: Ints, table: Ints, column: int) -> Ints:
    """A counting sort of the rows whose blocks have a size. Each row's block is noted in a column of the table."""
    result, free = np.empty(sizes.sum(), np.int32), np.cumsum(sizes) - sizes
    for i in range(len(rows)):
        block = blocks[i]
        if block >= 0 and sizes[block] > 0:
            table[rows[i], column] = block
            result[free[block]] = rows[i]
            free[block] += 1
    return result


def _left_out(size: int, compared: Sequence[Ints]) -> Ints:
    return np.flatnonzero(np.bincount(np.concatenate(compared), minlength=size) == 0).astype(np.int32)
