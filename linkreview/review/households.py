"""The pairs of people between two households, and the pairs of households that people are in."""

from collections.abc import Sequence

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.project.households import Households


def crossed_members(households: Sequence[Households], pair: Sequence[int]) -> Ints:
    """Every pair of one member from each record's household, (n, 2)."""
    members_a, members_b = (homes.members(row) for homes, row in zip(households, pair, strict=True))
    return np.column_stack([np.repeat(members_a, len(members_b)), np.tile(members_b, len(members_a))])


def household_cases(households: Sequence[Households], pairs: Ints) -> Ints:
    """For each of (n, 2) pairs of people, the pair of first members that names their two households."""
    firsts = [homes.first(rows) for homes, rows in zip(households, pairs.T, strict=True)]
    return np.column_stack(firsts).astype(np.int32)
