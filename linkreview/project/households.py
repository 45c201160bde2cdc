"""Who lives with whom, as the desk shows it. It is saved with the comparison, so that it need not be read whole."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from linkreview.core.arrays import Flags, Ints, distinct
from linkreview.core.label_index import LabelIndex
from linkreview.project.journal.decisions import NO_ROW

# A larger group is an institution or a filler value, and is not shown as a household.
LARGEST_HOUSEHOLD = 20


@dataclass(frozen=True, eq=False)
class Households:
    """One file's households. `of_row` numbers each record's. Its first member names it."""

    of_row: Ints
    index: LabelIndex
    anyone_shares: bool

    @classmethod
    def of(cls, homes: Ints) -> Self:
        """Each member of too large a group lives alone."""
        index = LabelIndex.build(homes, int(homes.max(initial=0)) + 1)
        sizes = np.diff(index.starts)
        if sizes.max(initial=0) <= LARGEST_HOUSEHOLD:
            return cls(homes, index, bool(sizes.max(initial=0) > 1))
        alone, homes = np.sort(index.at_each(np.flatnonzero(sizes > LARGEST_HOUSEHOLD))[0]), homes.copy()
        del index, sizes
        homes[alone] = homes.max() + 1 + np.arange(len(alone))
        return cls.of(homes)

    def first(self, rows: Ints) -> Ints:
        return self.index.first(self.of_row[rows])

    def members(self, row: int) -> Ints:
        return self.index.of(self.of_row[row]) if row != NO_ROW else np.empty(0, np.int32)

    def with_housemates(self, rows: Ints) -> Ints:
        return np.sort(self.index.of_each(distinct(self.of_row[rows]))[0])

    def living_with(self, marked: Flags) -> Flags:
        """For each record, whether it or a housemate is marked."""
        has_one = np.zeros(len(self.index), bool)
        has_one[self.of_row[marked]] = True
        return has_one[self.of_row]
