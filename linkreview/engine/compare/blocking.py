"""Blocking: the pairs to compare are the union of several passes, with each pair counted once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from linkreview.core.arrays import Ints, stretches
from linkreview.core.errors import InputError
from linkreview.core.groups import gather, tally
from linkreview.core.progress import Progress
from linkreview.core.settings.design import Side
from linkreview.core.settings.fields_and_passes import Field, Pass
from linkreview.engine.compare.comparators import comparator_of
from linkreview.engine.compare.comparison import Comparison
from linkreview.engine.compare.encoded_field import ALTERNATIVES, EITHER_ORDER, EncodedField
from linkreview.engine.compare.hashes import Numbering, combined, fold
from linkreview.engine.compare.tiles import PairRuns, Tiles

MOST_PASSES = 64
# Where both files have this many records, the links that the first few passes make plain are left out of the others.
LARGE_FILES, FIRST_PASSES = 40_000, 5
_CORE_SECONDS_PER_PAIR_AND_FIELD = 35e-9
_NONE: Ints = np.empty(0, np.int32)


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
    result: Ints = np.ones(len(rows), np.int64)
    for encoded, part in (key_source(comparison, key) for key in keys):
        lookup, *crossed = encoded.key_lookups(part, side)
        if crossed:
            result = combined(result, encoded.key(part, side, rows))
        else:
            fold(result, *lookup, rows)
    return result


@dataclass(frozen=True, eq=False)
class Plan:
    """The passes, ready to be scanned. Only `rows_a` and `rows_b` take part; both are in the shuffled order.

    `pairs_by_pass` counts each pass's pairs, those that other passes meet too included.
    """

    comparison: Comparison
    rows_a: Ints
    rows_b: Ints
    runs: PairRuns
    pairs_by_pass: tuple[int, ...]
    workers: int

    @property
    def all_pairs(self) -> int:
        """How many pairs there would be with no blocking."""
        rows = len(self.rows_a)
        return rows * len(self.rows_b) - (rows * (rows + 1) // 2 if self.comparison.one_file else 0)

    @cached_property
    def pairs(self) -> int:
        """Exact for one pass; where large passes overlap, an estimate from evenly spaced tiles."""
        tiles = self.tiles()
        if len(self.pairs_by_pass) == 1 and not self.comparison.one_file:
            return tiles.size
        some = [self.runs.take(tile) for tile in list(tiles)[:: len(tiles) // 50 + 1]]
        distinct, listed = sum(len(runs.pairs()[0]) for runs in some), sum(int(runs.sizes.sum()) for runs in some)
        return round(tiles.size * distinct / max(listed, 1))

    @property
    def expected_seconds(self) -> float:
        return sum(self.pairs_by_pass) * len(self.comparison.fields) * _CORE_SECONDS_PER_PAIR_AND_FIELD / self.workers

    @property
    def never_compared_a(self) -> Ints:
        return left_out(self.comparison.n_a, [self.runs.rows_a])

    @property
    def never_compared_b(self) -> Ints:
        return left_out(self.comparison.n_b, [self.runs.rows_b])

    def tiles(self) -> Tiles:
        return Tiles(self.comparison, self.runs)

    def sample_tiles(self, size: int, rng: np.random.Generator) -> Tiles:
        """About `size` random pairs, less those that a pass compares. Some rows of A each meet a run of shuffled B."""
        run = min(max(size // len(self.rows_a), 16), len(self.rows_b))
        rows_a = self.rows_a[: max(size // run, 1)]
        firsts, sizes = rng.integers(0, len(self.rows_b), len(rows_a)), np.full(len(rows_a), run, np.int32)
        runs = PairRuns(rows_a, firsts, sizes, np.append(self.rows_b, self.rows_b[:run]), self.runs.ranks)
        return Tiles(self.comparison, runs.less(self.runs))

    def first_rows(self, count: int) -> "Plan":
        """The same passes for the first `count` of `rows_a` alone. `pairs_by_pass` still counts the pairs of all."""
        chosen = np.zeros(self.comparison.n_a, bool)
        chosen[self.rows_a[:count]] = True
        return replace(self, rows_a=self.rows_a[:count], runs=self.runs.take(np.flatnonzero(chosen[self.runs.rows_a])))


def plan(
    comparison: Comparison,
    passes: Sequence[Pass],
    progress: Progress,
    rows_a: Ints | None = None,
    rows_b: Ints | None = None,
) -> Plan:
    """With no passes, every pair is compared. The rows that take part are given in the shuffled order; None is all."""
    if len(passes) > MOST_PASSES:
        raise InputError(f"There are {len(passes)} blocking passes, and the limit is {MOST_PASSES}. Remove some.")
    keys, indexed = [blocking.keys for blocking in passes] or [()], []
    sorted_a, sorted_b = (None if rows is None else np.sort(rows) for rows in (rows_a, rows_b))
    for runs in progress.distribute(partial(index_pass, comparison, sorted_a, sorted_b), keys):
        indexed.append(runs)
        progress.report("Finding the pairs to compare", len(indexed) / len(keys))
    by_pass = tuple(int(runs.sizes.sum()) for runs in indexed)
    return Plan(
        comparison,
        comparison.shuffled_a if rows_a is None else rows_a,
        comparison.shuffled_b if rows_b is None else rows_b,
        _merged(indexed, comparison),
        by_pass,
        progress.workers,
    )


def index_pass(comparison: Comparison, rows_a: Ints | None, rows_b: Ints | None, keys: Sequence[str]) -> PairRuns:
    """The pairs of one pass. The larger side streams past an index of the smaller, so it takes no memory."""
    given: dict[Side, Ints | None] = {"a": rows_a, "b": rows_b}
    whole: dict[Side, int] = {"a": comparison.n_a, "b": comparison.n_b}
    sizes = {side: whole[side] if rows is None else len(rows) for side, rows in given.items()}
    smaller, larger = sorted(sizes, key=sizes.__getitem__)

    def rows_in(side: Side, some: slice) -> Ints:
        rows = given[side]
        return np.arange(some.start, some.stop, dtype=np.int32) if rows is None else rows[some]

    numbering = Numbering(int(np.clip(sizes[larger] // 16, sizes[smaller], 8 * sizes[smaller])))
    rows = rows_in(smaller, slice(0, sizes[smaller]))
    found = {smaller: (rows, numbering.add(record_keys(comparison, keys, smaller, rows)))}
    hits = [(_NONE, _NONE)]
    for some in stretches(sizes[larger]):
        rows = rows_in(larger, some)
        blocks = numbering.find(record_keys(comparison, keys, larger, rows))
        met = np.flatnonzero(blocks >= 0)
        hits.append((rows.take(met), blocks.take(met)))
    found[larger] = np.concatenate([rows for rows, _ in hits]), np.concatenate([blocks for _, blocks in hits])

    (rows_a, blocks_a), (rows_b, blocks_b) = found["a"], found["b"]
    if smaller == "b":
        blocks_b = np.where(np.append(tally(blocks_a, len(numbering)) > 0, False).take(blocks_b), blocks_b, -1)
    starts, order = gather(blocks_b, len(numbering))
    block_sizes = np.append(np.diff(starts), np.int32(0)).take(blocks_a)
    met = np.flatnonzero(block_sizes)
    return PairRuns(rows_a.take(met), starts.take(blocks_a.take(met)), block_sizes.take(met), rows_b.take(order), _NONE)


def _merged(passes: list[PairRuns], comparison: Comparison) -> PairRuns:
    """The runs of all the passes, row by row."""
    before = np.cumsum([0, *(len(runs.rows_b) for runs in passes)])
    merged = PairRuns(
        np.concatenate([runs.rows_a for runs in passes]),
        np.concatenate([runs.firsts + offset for runs, offset in zip(passes, before, strict=False)]),
        np.concatenate([runs.sizes for runs in passes]),
        np.concatenate([runs.rows_b for runs in passes]),
        comparison.ranks_b if comparison.one_file else _NONE,
    )
    passes.clear()
    return merged.take(gather(merged.rows_a, comparison.n_a)[1])


def left_out(size: int, compared: Sequence[Ints]) -> Ints:
    """The rows below `size` that are in none of these."""
    alone = np.ones(size, bool)
    for rows in compared:
        alone[rows] = False
    return np.arange(size, dtype=np.int32)[alone]
