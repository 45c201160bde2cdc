"""One field of two files, ready to give the level of any pair and the blocking key of any record."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Ints, Levels, for_kernel
from linkreview.core.settings.design import Side
from linkreview.core.settings.fields_and_passes import Field, Kind
from linkreview.engine.compare.comparators import levels_of
from linkreview.engine.compare.crossings import Crossing, mark_middles, mark_swaps
from linkreview.engine.compare.hashes import combined, renumbered
from linkreview.engine.compare.levels import Agreement
from linkreview.engine.compare.matcher import NO_MEMO, Matcher
from linkreview.engine.compare.scale import Scale
from linkreview.engine.compare.values import Values
from linkreview.engine.records.strings import Strings

# Parts of a blocking key that are no part of one value. An alternative in one file meets the other's main value.
EITHER_ORDER = "either_order"
ALTERNATIVES = {"a": "alternative_in_a", "b": "alternative_in_b"}


class KeyLookup(NamedTuple):
    """Record i is blocked on `hashes[codes[i]]`, and on nothing if that is 0."""

    hashes: Ints
    codes: Ints


@dataclass(frozen=True, eq=False)
class EncodedField:
    """`part_hashes` has, for each part that can be blocked on, the hash of that part of each value.

    `swaps` sets it against the field that it swaps with, and `middles` a name against the middle names.
    """

    settings: Field
    values: Values
    scale: Scale
    matcher: Matcher
    memo: Levels
    part_hashes: dict[str, Ints]
    swaps: Crossing | None = None
    middles: Crossing | None = None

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
        ids, main = self.scale.ids, (self.values.a[0], self.values.b[0])
        if self.middles:
            marks = ids.index("middle"), ids.index("middle_initial") if "middle_initial" in ids else 0
            mark_middles(self.middles, main, (a, b), self._first_weak_level, marks, result)
        if self.swaps:
            mark_swaps(self.swaps, main, (a, b), self._first_weak_level, ids.index("swapped"), result)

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

    def key_lookups(self, part: str, side: Side) -> tuple[KeyLookup, ...]:
        """Where to find what each record is blocked on. `part` is "" for the whole value.

        There is one lookup, but two for EITHER_ORDER, whose key is any hash of both that ignores their order.
        """
        items = self.values.a if side == "a" else self.values.b
        if part == EITHER_ORDER and self.swaps:
            other = KeyLookup(self.swaps.other_keys, self.swaps.a if side == "a" else self.swaps.b)
            return KeyLookup(self.swaps.own_keys, items[0]), other
        if part in ALTERNATIVES.values():
            item = int(part == ALTERNATIVES[side])
            if item == len(items):
                return (KeyLookup(np.zeros(len(self.values.hashes), np.int64), items[0]),)
            return (KeyLookup(self.values.hashes, items[item]),)
        return (KeyLookup(self.part_hashes[part] if part else self.values.hashes, items[0]),)

    def key(self, part: str, side: Side, rows: Ints) -> Ints:
        """What these records are blocked on: the hash of their value or of a part of it, 0 if there is none."""
        keys = [lookup.hashes.take(lookup.codes.take(rows)) for lookup in self.key_lookups(part, side)]
        return keys[0] if len(keys) == 1 else combined(np.minimum(*keys), np.maximum(*keys))

    def between(self, left: Side, rows_left: Ints | None, right: Side, rows_right: Ints | None) -> "EncodedField":
        """The same field, with some records of either file as A and some as B. None is all, and copies nothing."""

        def taken(a: Ints, b: Ints) -> tuple[Ints, Ints]:
            one, other = (b if side == "b" else a for side in (left, right))
            return (
                one if rows_left is None else one.take(rows_left, one.ndim - 1),
                other if rows_right is None else other.take(rows_right, other.ndim - 1),
            )

        a, b = taken(self.values.a, self.values.b)
        values = replace(self.values, a=a, b=b, groups=self.values.groups and taken(*self.values.groups))
        swaps, middles = (
            own and Crossing(own.own_keys, own.other_keys, *taken(own.a, own.b)) for own in (self.swaps, self.middles)
        )
        return replace(self, values=values, swaps=swaps, middles=middles)

    def keys_only(self) -> "EncodedField":
        """For a field that is only blocked on. It keeps no text, so none of its values is sent to a cluster."""
        values, matcher = replace(self.values, texts=Strings.of([])), self.matcher.take(np.zeros(1, np.int32))
        return replace(self, values=values, matcher=matcher, memo=NO_MEMO)

    def detached(self) -> "EncodedField":
        """The field with only its own records' values, numbered afresh and without their texts, to be sent elsewhere.

        It gives levels and the keys of whole values, but no keys of parts.
        """
        used, a, b = _renumbered(self.values.a, self.values.b)
        values = Values(Strings.of([]), self.values.hashes[used], a, b, self.values.groups)

        def crossing(own: Crossing) -> Crossing:
            others, *codes = _renumbered(own.a, own.b)
            return Crossing(own.own_keys[used], own.other_keys[others], *codes)

        swaps, middles = (own and crossing(own) for own in (self.swaps, self.middles))
        return EncodedField(self.settings, values, self.scale, self.matcher.take(used), NO_MEMO, {}, swaps, middles)


def _renumbered(a: Ints, b: Ints) -> tuple[Ints, Ints, Ints]:
    """The codes in use, from the blank's, and both arrays as places among those."""
    used, places = renumbered(np.concatenate([np.zeros(1, np.int32), a.ravel(), b.ravel()]))
    return used, places[1 : 1 + a.size].reshape(a.shape), places[1 + a.size :].reshape(b.shape)
