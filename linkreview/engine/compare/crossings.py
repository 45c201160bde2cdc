"""Values written in another field: swapped given and family names, and either among the middle names."""

from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Ints, Levels
from linkreview.core.kernels import kernel, subkernel
from linkreview.engine.compare.spans import Spans

Sides = tuple[Ints, Ints]


class Crossing(NamedTuple):
    """`own_keys` has a key for each of a field's values, and `other_keys` for each of the other field's.

    `a` and `b` are (records,): the codes of the other field's main values.
    """

    own_keys: Ints
    other_keys: Ints
    a: Ints
    b: Ints


def crossing_keys(texts: Spans) -> Ints:
    """Hashes with each text's first two characters in their lowest two bytes; 0 for a blank."""
    return texts.hashes() & ~0xFFFF | texts.at(1).astype(np.int64) << 8 | texts.at(0)


@subkernel
def _initial_fits(one: int, other: int) -> bool:
    return (one != 0) & ((one ^ other) & 0xFF == 0) & ((one & 0xFF00 == 0) | (other & 0xFF00 == 0))


@subkernel
def _weak_pairs(levels: Levels, weak: int) -> Ints:
    """Their places. With these listed first, the loops below have no branch that waits for a key to be fetched."""
    places, count = np.empty(len(levels), np.uint32), 0
    for pair in range(len(levels)):
        places[count] = pair
        count += levels[pair] >= weak
    return places[:count]


@kernel
def mark_swaps(crossing: Crossing, codes: Sides, rows: Sides, weak: int, swapped: int, result: Levels) -> None:
    """Give the level `swapped` to pairs at level `weak` or worse where A's value is B's value in the other field.

    The other field looks the other way, so each crossing counts once. If that one is exact, this one need only have its
    first letter, which allows for a typo or an initial, or be blank, as where a lone surname is in the forename's box.
    """
    (own_keys, other_keys, other_a, other_b), (own_a, own_b), (a, b) = crossing, codes, rows
    for pair in _weak_pairs(result, weak):
        x, y = np.uint32(a[pair]), np.uint32(b[pair])
        own, crossed = own_keys[np.uint32(own_a[x])], other_keys[np.uint32(other_b[y])]
        if (crossed == 0) | ((own ^ crossed) & 0xFF == 0) and (
            own == crossed or other_keys[np.uint32(other_a[x])] == own_keys[np.uint32(own_b[y])]
        ):
            result[pair] = swapped


@kernel
def mark_middles(
    crossing: Crossing, codes: Sides, rows: Sides, weak: int, marks: tuple[int, int], result: Levels
) -> None:
    """Mark weak pairs where either record's value is the other's middle name, or else fits it as an initial does.

    `marks` are those two levels, the second 0 if it is not to be given.
    """
    (own_keys, other_keys, other_a, other_b), (codes_a, codes_b), (a, b) = crossing, codes, rows
    for pair in _weak_pairs(result, weak):
        x, y = np.uint32(a[pair]), np.uint32(b[pair])
        own_a, middle_a = own_keys[np.uint32(codes_a[x])], other_keys[np.uint32(other_a[x])]
        own_b, middle_b = own_keys[np.uint32(codes_b[y])], other_keys[np.uint32(other_b[y])]
        if (own_a == middle_b and own_a & 0xFF00) or (own_b == middle_a and own_b & 0xFF00):
            result[pair] = marks[0]
        elif marks[1] and _initial_fits(own_a, middle_b) | _initial_fits(own_b, middle_a):
            result[pair] = marks[1]
