"""What can be learned of one field from the pairs that the other fields alone show to be one person."""

from collections.abc import Sequence
from functools import reduce
from itertools import combinations

import numpy as np

from linkreview.core.arrays import Floats, Ints
from linkreview.engine.compare.hashes import combined, unique_matches
from linkreview.engine.compare.values import Values
from linkreview.engine.compare.words import Members

_FIELDS_TRIED = 4
_FEWEST_FOR_A_SHIFT, _FEWEST_FOR_A_VARIANT = 6, 2
# Some sure pairs are two people, so a variant must be this many times commoner among them than chance would make it.
_BEYOND_CHANCE = 20


class SurePairs:
    """Rows that are alone in each file with their values of all, or all but one, of the most telling fields."""

    def __init__(self, fields: Sequence[Values]) -> None:
        telling = tuple(sorted(fields, key=lambda values: -_information(values))[:_FIELDS_TRIED])
        self._keys = [telling, *combinations(telling, len(telling) - 1)] if len(telling) > 2 else [telling]
        self._found: dict[tuple[Values, ...], Ints] = {}

    def values_of(self, own: Values) -> tuple[Ints, Ints]:
        """The field's values in A and in B, where both are known, on the pairs that are sure without it."""
        keys = [key for key in self._keys if key and own not in key]
        for key in keys:
            if key not in self._found:
                keys_a = reduce(combined, (values.hashes[values.a[0]] for values in key))
                rows_a, rows_b = unique_matches(
                    keys_a, reduce(combined, (values.hashes[values.b[0]] for values in key))
                )
                self._found[key] = rows_a << 32 | rows_b
        pairs = np.sort(np.concatenate([np.empty(0, np.int64), *(self._found[key] for key in keys)]))
        pairs = pairs[np.diff(pairs, prepend=-1) != 0]
        a, b = own.a[0][pairs >> 32], own.b[0][pairs & 0xFFFFFFFF]
        return a[(a > 0) & (b > 0)], b[(a > 0) & (b > 0)]


def _information(values: Values) -> float:
    """-log of the chance that two records agree, times the share of pairs in which both have a value."""
    a, b = (np.bincount(codes[0], minlength=len(values.texts))[1:] / codes.shape[1] for codes in (values.a, values.b))
    filled = a.sum() * b.sum()
    return float(-filled * np.log(a @ b / filled)) if a @ b else 0.0


def learned_shift(differences: Floats) -> float:
    """The commonest difference among sure pairs, if it clearly beats no difference."""
    known = differences[~np.isnan(differences)]
    shifts, counts = np.unique(np.round(known, 9), return_counts=True)
    if not len(known) or counts.max() < max(_FEWEST_FOR_A_SHIFT, 0.2 * len(known), 1.5 * (known == 0).sum()):
        return 0.0
    return float(shifts[counts.argmax()])


def learned_variants(a: Ints, b: Ints, counts: Ints) -> Members:
    """For each value, the pairs of variants that it is in. `a` and `b` are sure pairs' values, of `counts` records.

    Each pair of values is judged with one of its sightings left out, so no link vouches for its own names.
    """
    low, high = np.sort([a[a != b], b[a != b]], axis=0).astype(np.int64)
    pairs, seen = np.unique(low << 32 | high, return_counts=True)
    sides, shares = np.array([pairs >> 32, pairs & 0xFFFFFFFF]), counts / max(counts[1:].sum(), 1)
    by_chance = 2 * len(low) * shares[sides].prod(axis=0)
    variants = sides[:, seen - 1 >= np.maximum(_FEWEST_FOR_A_VARIANT, _BEYOND_CHANCE * by_chance)]
    return Members(variants.ravel(), np.tile(np.arange(1, variants.shape[1] + 1), 2))
