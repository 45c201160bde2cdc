"""Values written in another field: swapped given and family names, and either among the middle names."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Ints, Levels
from linkreview.core.kernels import kernel
from linkreview.engine.compare.hashes import hashes
from linkreview.engine.compare.values import Values


class Crossing(NamedTuple):
    """`a` and `b` are (records, 2): a key of each record's value in this field, then in the other.

    A key is a hash with the text's first two characters in its lowest two bytes, and 0 for a blank.
    """

    a: Ints
    b: Ints

    @classmethod
    def of(cls, own: Values, other: Values, word: int | None = None) -> "Crossing":
        """With `word`, only the word in that place of the other field's text counts."""
        texts = other.texts if word is None else [text.split(" ")[word] for text in other.texts]
        keys, other_keys = _keys(own.texts), _keys(texts)
        a = np.column_stack([keys[own.a[0]], other_keys[other.a[0]]])
        return cls(a, np.column_stack([keys[own.b[0]], other_keys[other.b[0]]]))


def _keys(texts: Sequence[str]) -> Ints:
    return hashes(texts) & ~0xFFFF | np.array(texts, "S2").view("<u2")


@kernel
def _initial_fits(one: int, other: int) -> bool:
    return one != 0 and (one ^ other) & 0xFF == 0 and (one & 0xFF00 == 0 or other & 0xFF00 == 0)


@kernel
def mark_swaps(keys: Crossing, a: Ints, b: Ints, weak: int, swapped: int, result: Levels) -> None:
    """Give the level `swapped` to pairs at level `weak` or worse where A's value is B's value in the other field.

    The other field looks the other way, so each crossing counts once. If that one is exact, this one need only have its
    first letter, which allows for a typo or an initial, or be blank, as where a lone surname is in the forename's box.
    """
    keys_a, keys_b = keys
    for pair in range(len(result)):
        x, y = np.uint32(a[pair]), np.uint32(b[pair])
        own, crossed = keys_a[x, 0], keys_b[y, 1]
        if result[pair] >= weak:
            back = keys_a[x, 1] == keys_b[y, 0]
            if own == crossed or (back and (crossed == 0 or (own ^ crossed) & 0xFF == 0)):
                result[pair] = swapped


@kernel
def mark_middles(keys: Crossing, a: Ints, b: Ints, weak: int, levels: tuple[int, int], result: Levels) -> None:
    """Mark weak pairs where either record's value is the other's middle name, or else fits it as an initial does.

    `levels` are those two marks, the second 0 if it is not to be given.
    """
    keys_a, keys_b = keys
    for pair in range(len(result)):
        if result[pair] >= weak:
            x, y = np.uint32(a[pair]), np.uint32(b[pair])
            own_a, middle_a, own_b, middle_b = keys_a[x, 0], keys_a[x, 1], keys_b[y, 0], keys_b[y, 1]
            if (own_a == middle_b and own_a & 0xFF00) or (own_b == middle_a and own_b & 0xFF00):
                result[pair] = levels[0]
            elif levels[1] and (_initial_fits(own_a, middle_b) or _initial_fits(own_b, middle_a)):
                result[pair] = levels[1]
