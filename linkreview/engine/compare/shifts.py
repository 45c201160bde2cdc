"""How far a number has moved between the files, as age does between two censuses."""

from collections.abc import Sequence
from functools import reduce
from itertools import combinations

import numpy as np

from linkreview.core.arrays import Floats, Ints
from linkreview.engine.compare.hashes import combined, unique_matches
from linkreview.engine.compare.values import Values

_FIELDS_TRIED = 4
_FEWEST_PAIRS = 6


def sure_pairs(fields: Sequence[Values]) -> tuple[Ints, Ints]:
    """Rows that are alone in each file with their values of all, or all but one, of the most varied fields."""
    varied = sorted(fields, key=lambda values: -len(values.texts))[:_FIELDS_TRIED]
    choices = [varied, *combinations(varied, len(varied) - 1)] if len(varied) > 2 else [varied] if varied else []
    found: list[Ints] = [np.empty((2, 0), np.int64)]
    for chosen in choices:
        keys_a = reduce(combined, (values.hashes[values.a[0]] for values in chosen))
        keys_b = reduce(combined, (values.hashes[values.b[0]] for values in chosen))
        found.append(unique_matches(keys_a, keys_b))
    rows_a, rows_b = np.concatenate(found, axis=1)
    distinct = np.unique(rows_a << 32 | rows_b, return_index=True)[1]
    return rows_a[distinct], rows_b[distinct]


def learned_shift(differences: Floats) -> float:
    """The commonest difference among sure pairs, if it clearly beats no difference."""
    known = differences[~np.isnan(differences)]
    shifts, counts = np.unique(np.round(known, 9), return_counts=True)
    if not len(known) or counts.max() < max(_FEWEST_PAIRS, 0.2 * len(known), 1.5 * (known == 0).sum()):
        return 0.0
    return float(shifts[counts.argmax()])
