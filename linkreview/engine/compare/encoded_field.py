"""One field of two files, ready to give the level of any pair and the blocking key of any record."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product

import numpy as np

from linkreview.core.arrays import Ints, Levels, for_kernel
from linkreview.core.settings.design import Side
from linkreview.core.settings.fields_and_passes import Field, Kind
from linkreview.engine.compare.comparators import comparator_of, levels_of
from linkreview.engine.compare.crossings import Crossing, mark_middles, mark_swaps
from linkreview.engine.compare.hashes import combined, hashes
from linkreview.engine.compare.levels import Agreement
from linkreview.engine.compare.matcher import Matcher
from linkreview.engine.compare.scale import Scale
from linkreview.engine.compare.values import Values

NO_MEMO: Levels = np.zeros((0, 0), np.uint8)
# Parts of a blocking key that are no part of one value. An alternative in one file meets the other's main value.
EITHER_ORDER = "either_order"
ALTERNATIVES = {"a": "alternative_in_a", "b": "alternative_in_b"}


@dataclass(frozen=True, eq=False)
class EncodedField:
    """`swaps` sets it against the field that it swaps with, and `middles` a name against the middle names."""

    settings: Field
    values: Values
    scale: Scale
    matcher: Matcher
    memo: Levels
    swaps: Crossing | None = None
    middles: Crossing | None = None
    part_hashes: dict[str, Ints] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.settings.name

    @property
    def kind(self) -> Kind:
        return self.settings.kind or "text"

    @property
    def level_names(self) -> tuple[str, ...]:
        return self.scale.names

    @property
    def agreement(self) -> tuple[Agreement, ...]:
        return tuple(map(Agreement, self.scale.agreement))

    def write_levels(self, a: Ints, b: Ints, result: Levels) -> None:
        items = product(self.values.a, self.values.b)
        self.matcher.write_levels(*next(items), a, b, self.memo, result)
        for codes_a, codes_b in items:
            some = np.flatnonzero(codes_a.take(a))
            some = some[codes_b.take(b.take(some)) > 0]
            other = np.empty(len(some), np.uint8)
            self.matcher.write_levels(codes_a, codes_b, a[some], b[some], self.memo, other)
            # Taking 1 away wraps "missing" round to the worst, so the best level is the least.
            result[some] = np.minimum(result[some] - np.uint8(1), other - np.uint8(1)) + np.uint8(1)
        ids = self.scale.ids
        if self.middles:
            marks = ids.index("middle"), ids.index("middle_initial") if "middle_initial" in ids else 0
            mark_middles(self.middles, a, b, self._first_weak_level, marks, result)
        if self.swaps:
            mark_swaps(self.swaps, a, b, self._first_weak_level, ids.index("swapped"), result)

    @cached_property
    def _first_weak_level(self) -> int:
        """A crossing explains a pair better than "different" does, or than the weakest likeness before it."""
        tested = [level.id for level in levels_of(self.settings) if level.ways]
        return self.scale.ids.index(tested[max(len(tested) - 2, 1)])

    def groups_used(self, a: Ints, b: Ints) -> Ints:
        """(2, pairs): which of `settings.groups` counted in A and in B. The main columns are 0, and win a tie."""
        values, a, b = self.values, for_kernel(a, np.int32), for_kernel(b, np.int32)
        if values.groups is None:
            return np.zeros((2, len(a)), np.uint8)
        levels = np.empty((len(values.a) * len(values.b), len(a)), np.uint8)
        for codes, result in zip(product(values.a, values.b), levels, strict=True):
            self.matcher.write_levels(*codes, a, b, self.memo, result)
        item_a, item_b = np.divmod((levels - np.uint8(1)).argmin(axis=0), len(values.b))
        return np.array([values.groups[0][item_a, a], values.groups[1][item_b, b]])

    def key(self, part: str, side: Side, rows: Ints) -> Ints:
        """What these records are blocked on: the hash of their value or of a part of it, 0 if there is none."""
        items = self.values.a if side == "a" else self.values.b
        if part == EITHER_ORDER and self.swaps:
            own, other = self.swaps[side == "b"][rows].T
            return combined(np.minimum(own, other), np.maximum(own, other))
        if part in ALTERNATIVES.values():
            item = int(part == ALTERNATIVES[side])
            return (
                self.values.hashes.take(items[item].take(rows)) if item < len(items) else np.zeros(len(rows), np.int64)
            )
        if part and part not in self.part_hashes:
            self.part_hashes[part] = hashes(comparator_of(self.settings).keys[part](self.values.texts))
        return (self.part_hashes[part] if part else self.values.hashes).take(items[0].take(rows))

    def between(self, left: Side, rows_left: Ints, right: Side, rows_right: Ints) -> "EncodedField":
        """The same field, with some records of either file as A and some as B."""

        def taken(sides: tuple[Ints, Ints], axis: int) -> tuple[Ints, Ints]:
            return sides[left == "b"].take(rows_left, axis), sides[right == "b"].take(rows_right, axis)

        a, b = taken((self.values.a, self.values.b), 1)
        values = replace(self.values, a=a, b=b, groups=self.values.groups and taken(self.values.groups, 1))
        swaps, middles = (keys and Crossing(*taken(keys, 0)) for keys in (self.swaps, self.middles))
        return replace(self, values=values, swaps=swaps, middles=middles)
