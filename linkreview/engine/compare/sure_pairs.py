"""What can be learned of one field from the pairs that the other fields alone show to be one person."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from linkreview.core.arrays import Floats, Ints
from linkreview.core.kernels import kernel, subkernel
from linkreview.core.progress import Progress
from linkreview.engine.compare.values import Values
from linkreview.engine.compare.words import Members

_FIELDS_TRIED = 4
_FEWEST_FOR_A_SHIFT, _FEWEST_FOR_A_VARIANT = 6, 2
# Some sure pairs are two people, so a variant must be this many times commoner among them than chance would make it.
_BEYOND_CHANCE = 20
_NOBODY, _SEVERAL = -1, -2

Columns = tuple[Ints, Ints, Ints, Ints]


class SurePairs:
    """Rows that are alone in each file with their values of all, or all but one, of the most telling fields.

    `counts` has each field's `Values.counts`.
    """

    def __init__(self, counts: Mapping[Values, Ints], progress: Progress) -> None:
        self._counts, self._progress = counts, progress
        self._found: dict[frozenset[Values], Ints] = {}

    def values_of(self, own: Values, fields: Sequence[Values]) -> tuple[Ints, Ints]:
        """The field's values in A and in B, where both are known, on the pairs that the other fields make sure."""
        telling = tuple(sorted(fields, key=lambda values: -_information(self._counts[values]))[:_FIELDS_TRIED])
        tried = [telling, *combinations(telling, len(telling) - 1)] if len(telling) > 2 else [telling]
        keys = [frozenset(key) for key in tried if key and own not in key]
        new = [key for key in keys if key not in self._found]
        self._found.update(zip(new, self._progress.map(_partners, new), strict=True))
        small, large = _by_size(own)
        found = [self._found[key] for key in keys]
        sides: list[Ints] = [np.empty((2, 0), np.int32)]
        for number, partners in enumerate(found):
            is_new = (partners >= 0) & (small > 0)
            for earlier in found[:number]:
                is_new &= partners != earlier
            rows = np.flatnonzero(is_new)
            sides.append(np.array([small.take(rows), large.take(partners.take(rows))]))
        both = np.concatenate(sides, axis=1)
        both = both.compress(both[1] > 0, axis=1)
        return (both[0], both[1]) if own.a.shape[1] <= own.b.shape[1] else (both[1], both[0])


def _by_size(values: Values) -> list[Ints]:
    """The main codes of the smaller file, then of the larger."""
    return sorted((values.a[0], values.b[0]), key=len)


def _information(counts: Ints) -> float:
    """-log of the chance that two records agree, times the share of pairs in which both have a value."""
    (in_a, in_b), (blank_a, blank_b) = counts.sum(axis=1).tolist(), counts[:, 0].tolist()
    agreeing, filled = np.einsum("i,i", *counts[:, 1:], dtype=np.int64), (in_a - blank_a) * (in_b - blank_b)
    return float(-filled / (in_a * in_b) * np.log(agreeing / filled)) if agreeing else 0.0


def _partners(key: frozenset[Values]) -> Ints:
    """For each row of the smaller file, the row that shares its values, if no third does; else a negative number."""
    # A field may be there twice, so that one kernel serves for any number of them.
    small, large = zip(*[*map(_by_size, key)] * _FIELDS_TRIED, strict=True)
    size = len(small[0])
    bits = (size + size // 2).bit_length()
    keys, partners = np.empty(size, np.int64), np.full(size, _NOBODY, np.int32)
    slots, seen = np.zeros(1 << bits, np.int32), np.zeros(1 << bits, np.uint8)
    _hash_join(small[:_FIELDS_TRIED], large[:_FIELDS_TRIED], keys, slots, seen, partners)
    return partners


@subkernel
def _mixed(first: int, second: int, third: int, fourth: int) -> int:
    """A hash of four codes; 0 if any is blank."""
    value = (first << 32 | second) * 0x7FB5D329728EA185
    value = (value ^ ((value >> 31) & 0x1FFFFFFFF) ^ (third << 32 | fourth)) * 0x2545F4914F6CDD1D
    return value if (first != 0) & (second != 0) & (third != 0) & (fourth != 0) else 0


@kernel
def _hash_join(small: Columns, large: Columns, keys: Ints, slots: Ints, seen: Ints, partners: Ints) -> None:
    """A hash join: the smaller file's rows go into `slots`, and the larger streams past them.

    `seen` is a Bloom filter with one hash, which turns away most rows of a census without a branch.
    """
    mask, waiting = len(slots) - 1, np.empty((1024, 2), np.int64)
    for is_small in (True, False):
        first, second, third, fourth = small if is_small else large
        for start in range(0, len(first), len(waiting)):
            count = 0
            for row in range(start, min(start + len(waiting), len(first))):
                place = np.uint64(row)
                key = _mixed(first[place], second[place], third[place], fourth[place])
                slot, bit = np.uint64((key >> 32) & mask), 1 << ((key >> 29) & 7)
                if is_small:
                    keys[place] = key
                    seen[slot] |= bit
                waiting[np.uint64(count), 0], waiting[np.uint64(count), 1] = key, row
                count += (key != 0) & (seen[slot] & bit != 0)
            for i in range(count):
                key, row = waiting[i, 0], waiting[i, 1]
                slot = np.uint64((key >> 32) & mask)
                while slots[slot] and keys[np.uint32(slots[slot] - 1)] != key:
                    slot = np.uint64((np.int64(slot) + 1) & mask)
                if slots[slot]:
                    holder = np.uint32(slots[slot] - 1)
                    partners[holder] = row if partners[holder] == _NOBODY and not is_small else _SEVERAL
                elif is_small:
                    slots[slot] = row + 1


def learned_shift(differences: Floats) -> float:
    """The commonest difference among sure pairs, if it clearly beats no difference."""
    shifts, counts = np.unique(np.round(differences, 9), return_counts=True)
    least = max(_FEWEST_FOR_A_SHIFT, 0.2 * len(differences), 1.5 * counts[shifts == 0].sum())
    if counts.max(initial=0) < least:
        return 0.0
    return float(shifts[counts.argmax()])


def learned_variants(a: Ints, b: Ints, counts: Ints, hashes: Ints) -> Members:
    """For each value, the hashes of its commoner variants. `a` and `b` are sure pairs' values, of `counts` records.

    Each pair of values is judged with one of its sightings left out, so no link vouches for its own names.
    """
    a, b = a[a != b].astype(np.int64), b[a != b]
    low, high = np.minimum(a, b), np.maximum(a, b)
    pairs, seen = np.unique(low << 32 | high, return_counts=True)
    sides, shares = np.array([pairs >> 32, pairs & 0xFFFFFFFF]), counts / max(counts[1:].sum(), 1)
    by_chance = 2 * len(low) * shares[sides].prod(axis=0)
    variants = sides[:, seen - 1 >= np.maximum(_FEWEST_FOR_A_VARIANT, _BEYOND_CHANCE * by_chance)]
    rarer, commoner = np.where(counts[variants[0]] < counts[variants[1]], variants, variants[::-1])
    return Members(rarer, hashes[commoner])
