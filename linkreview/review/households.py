"""Who lives with whom."""

from collections.abc import Sequence

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.project.journal.decisions import NO_ROW
from linkreview.review.candidates import Groups

# A larger group is an institution or a filler value, and is not shown as a household.
LARGEST_HOUSEHOLD = 20


def without_institutions(homes: Ints) -> Ints:
    """The households' numbers, with each member of too large a group living alone."""
    alone = np.bincount(homes)[homes] > LARGEST_HOUSEHOLD
    return np.where(alone, homes.max(initial=0) + np.cumsum(alone), homes)


class Households:
    """One file's households. `of_row` numbers each record's, and `first` is its first member, who names it."""

    def __init__(self, of_row: Ints) -> None:
        self.of_row = of_row
        self._members = Groups(of_row, int(of_row.max(initial=0)) + 1)
        self.first = self._members.first(of_row)
        self.anyone_shares = bool((self.first != np.arange(len(of_row))).any())

    def members(self, row: int) -> Ints:
        return self._members.of(self.of_row[row]) if row != NO_ROW else np.empty(0, np.int32)

    def with_housemates(self, rows: Ints) -> Ints:
        return np.sort(self._members.of_each(np.unique(self.of_row[rows]))[0])


def crossed_members(households: Sequence[Households], pair: Sequence[int]) -> Ints:
    """Every pair of one member from each record's household, (n, 2)."""
    members_a, members_b = (homes.members(row) for homes, row in zip(households, pair, strict=True))
    return np.column_stack([np.repeat(members_a, len(members_b)), np.tile(members_b, len(members_a))])


def household_cases(households: Sequence[Households], pairs: Ints) -> Ints:
    """For each of (n, 2) pairs of people, the pair of first members that names their two households."""
    return np.column_stack([homes.first[rows] for homes, rows in zip(households, pairs.T, strict=True)]).astype(
        np.int32
    )
