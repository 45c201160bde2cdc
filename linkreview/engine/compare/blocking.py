"""Blocking: the pairs to compare are the union of several passes, with each pair counted once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product

import numpy as np

from linkreview.core.arrays import Ints, stretches
from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.fields_and_passes import Field, Pass
from linkreview.engine.compare.comparators import comparator_of
from linkreview.engine.compare.comparison import Comparison
from linkreview.engine.compare.encoded_field import ALTERNATIVES, EITHER_ORDER, EncodedField
from linkreview.engine.compare.pass_index import NO_RANKS, Key, Part, index_part, merged
from linkreview.engine.compare.tiles import PairRuns, Tiles

MOST_PASSES = 64
# Where both files have this many records, the links that the first few passes make plain are left out of the others.
_LARGE_FILES, FIRST_PASSES = 40_000, 5
_CORE_SECONDS_PER_PAIR_AND_FIELD = 35e-9
# Passes are indexed together while their indexes hold no more records than this.
_INDEXED_AT_ONCE = 3_000_000
# A part streams so many rows of the larger file for each row that it has to index.
_STREAMED_FOR_EACH, _LEAST_STRETCH = 30, 500_000


def are_large(comparison: Comparison) -> bool:
    return min(comparison.n_a, comparison.n_b) >= _LARGE_FILES


def narrow_pairs(comparison: Comparison) -> float:
    """How many pairs of strangers the first passes should bring together: about what indexing them costs."""
    return min(comparison.n_a, comparison.n_b) + max(comparison.n_a, comparison.n_b) / 16


def key_names(field: Field) -> tuple[str, ...]:
    """What a pass may name of this field."""
    return (field.name, *(f"{field.name}:{part}" for part in (*comparator_of(field).keys, *crossed_parts(field))))


def crossed_parts(field: Field) -> list[str]:
    """The parts of a key that meet a value with one written in another column."""
    several = (part for side, part in ALTERNATIVES.items() if field.list_separator or getattr(field, f"or_{side}"))
    return [EITHER_ORDER] * bool(field.swaps_with) + ([] if comparator_of(field).only_one else list(several))


def key_source(comparison: Comparison, key: str) -> tuple[EncodedField, str]:
    number, part = _numbered(comparison, key)
    return (comparison.fields + comparison.blocking_fields)[number], part


def _numbered(comparison: Comparison, key: str) -> Key:
    fields = comparison.fields + comparison.blocking_fields
    for number, encoded in enumerate(fields):
        if key.startswith(encoded.name) and key in key_names(encoded.settings):
            return number, key[len(encoded.name) + 1 :]
    known = ", ".join(name for encoded in fields for name in key_names(encoded.settings))
    raise InputError(f"A blocking pass names '{key}', which no field in use offers. Choose from: {known}.")


@dataclass(frozen=True, eq=False)
class Plan:
    """The passes, ready to be scanned. Only `rows_a` and `rows_b` take part; both are in the shuffled order.

    `in_order` holds the same rows, rising, or None for all of a file.
    `pairs_by_pass` counts each pass's pairs, those that other passes meet too included.
    """

    comparison: Comparison
    rows_a: Ints
    rows_b: Ints
    in_order: tuple[Ints | None, Ints | None]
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
        firsts = rng.integers(0, len(self.rows_b), len(rows_a)).astype(np.int32)
        sizes = np.full(len(rows_a), run, np.int32)
        runs = PairRuns(rows_a, firsts, sizes, np.append(self.rows_b, self.rows_b[:run]), self.runs.ranks)
        return Tiles(self.comparison, runs.take(np.argsort(rows_a)).less(self.runs))

    def first_rows(self, count: int) -> "Plan":
        """The same passes for the first `count` of `rows_a` alone. The rest of the plan still describes them all."""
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
    keys = [[_numbered(comparison, key) for key in blocking.keys] for blocking in passes] or [[]]
    sorted_a, sorted_b = _in_order(rows_a, comparison.n_a), _in_order(rows_b, comparison.n_b)
    rows_a = comparison.shuffled_a if rows_a is None else rows_a
    rows_b = comparison.shuffled_b if rows_b is None else rows_b
    smaller, larger = sorted((len(rows_a), len(rows_b)))
    # Against a survey the parts are stretches of the census, and otherwise they are passes.
    length = max(_STREAMED_FOR_EACH * smaller, _LEAST_STRETCH)
    together = int(np.clip(_INDEXED_AT_ONCE // smaller, 1, len(keys) if larger > length else -(-len(keys) // 4)))
    places = list(product(stretches(len(keys), together), stretches(larger, length)))
    parts = (Part(keys[passes], stretch) for passes, stretch in places)
    indexed, by_pass = list[PairRuns](), np.zeros(len(keys), np.int64)
    for runs, sizes in progress.distribute(partial(index_part, comparison, sorted_a, sorted_b), parts):
        by_pass[places[len(indexed)][0]] += sizes
        indexed.append(runs)
        progress.report("Finding the pairs to compare", len(indexed) / len(places))
    runs = merged(indexed)._replace(ranks=comparison.ranks_b if comparison.one_file else NO_RANKS)
    return Plan(comparison, rows_a, rows_b, (sorted_a, sorted_b), runs, tuple(by_pass.tolist()), progress.workers)


def _in_order(rows: Ints | None, size: int) -> Ints | None:
    return None if rows is None or len(rows) == size else np.sort(rows)


def left_out(size: int, compared: Sequence[Ints]) -> Ints:
    """The rows below `size` that are in none of these."""
    alone = np.ones(size, bool)
    for rows in compared:
        alone[rows] = False
    return np.arange(size, dtype=np.int32)[alone]
