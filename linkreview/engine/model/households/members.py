"""Who lives with whom in the two files."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, sums_by
from linkreview.core.constraints import pair_keys
from linkreview.engine.compare.hashes import Numbering

# Living in a barracks or a care home says little about the next resident, so each counts as a household of one.
LARGEST_HOUSEHOLD = 24


@dataclass(frozen=True, eq=False)
class Members:
    """`home` numbers each record's household. Records and households of B are numbered after those of A."""

    n_a: int
    home: Ints

    @classmethod
    def of(cls, homes_a: Ints, homes_b: Ints) -> "Members":
        home = np.append(homes_a, homes_b + homes_a.max() + 1)
        alone = np.bincount(home)[home] > LARGEST_HOUSEHOLD
        home = np.where(alone, home.max() + 1 + np.arange(len(home)), home)
        return cls(len(homes_a), (np.cumsum(np.bincount(home) > 0) - 1)[home].astype(np.int32))

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.home)

    @cached_property
    def _by_home(self) -> tuple[Ints, Ints, Ints]:
        records, starts = np.argsort(self.home, kind="stable"), np.cumsum(self.sizes) - self.sizes
        places = np.empty(len(records), np.int32)
        places[records] = np.arange(len(records)) - np.repeat(starts, self.sizes)
        return records, starts, places

    @property
    def places(self) -> Ints:
        """Each record's place among the members of its household."""
        return self._by_home[2]

    def by_file_and_size(self, counts: Floats | Flags) -> Floats:
        """(file, size), from a count for each household."""
        return sums_by(self._cells, counts, 2 * (LARGEST_HOUSEHOLD + 1)).reshape(2, -1)

    @cached_property
    def _cells(self) -> Ints:
        cells = self.sizes.copy()
        cells[self.home[self.n_a :]] += LARGEST_HOUSEHOLD + 1
        return cells

    def are_couples(self, a: Ints, b: Ints) -> Flags:
        """For each pair of rows, whether both are in households of two."""
        return (self.sizes[self.home[a]] == 2) & (self.sizes[self.home[b + self.n_a]] == 2)

    def groups(self, a: Ints, b: Ints) -> Ints:
        """For each pair of rows, the number of its pair of households."""
        return Numbering().add(pair_keys(self.home[a], self.home[b + self.n_a]) + 1)

    def in_homes(self, homes: Ints) -> tuple[Ints, Ints]:
        """The members of these households, one household after another, and for each its household's place."""
        records, starts, _ = self._by_home
        sizes = self.sizes[homes]
        owner = np.repeat(np.arange(len(homes)), sizes)
        return records[np.arange(len(owner)) + (starts[homes] - np.cumsum(sizes) + sizes)[owner]], owner

    def housemates(self, records: Ints) -> tuple[Ints, Ints]:
        """The other members of these records' households, and for each the place of its record in `records`."""
        others, owner = self.in_homes(self.home[records])
        return others[others != records[owner]], owner[others != records[owner]]

    def pairs_between(self, homes_a: Ints, homes_b: Ints) -> tuple[Ints, Ints]:
        """Rows of A and of B, for every pair of members of each pair of households."""
        a, owner = self.in_homes(homes_a)
        b, place = self.in_homes(homes_b[owner])
        return a[place].astype(np.int32), (b - self.n_a).astype(np.int32)
