"""Who lives with whom in the two files."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, run_places, running_total, stretches, sums_by
from linkreview.core.constraints import pair_keys
from linkreview.core.groups import gather, tally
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
        home = np.append(homes_a.astype(np.int32, copy=False), homes_b.astype(np.int32) + np.int32(homes_a.max() + 1))
        sizes = tally(home, int(home.max()) + 1)
        if sizes.min() == 0 or sizes.max() > LARGEST_HOUSEHOLD:
            usual = (sizes > 0) & (sizes <= LARGEST_HOUSEHOLD)
            alone, home = np.flatnonzero(~usual[home]), (running_total(usual, np.int32)[1:] - 1)[home]
            home[alone] = np.count_nonzero(usual) + np.arange(len(alone))
        return cls(len(homes_a), home)

    def of_file(self, side: int) -> Ints:
        """The households of the records of A (0) or of B (1)."""
        return self.home[self.n_a :] if side else self.home[: self.n_a]

    @cached_property
    def sizes(self) -> Ints:
        return tally(self.home, int(self.home.max()) + 1)

    @cached_property
    def _by_home(self) -> tuple[Ints, Ints, Ints]:
        starts, records = gather(self.home, len(self.sizes))
        places = np.empty(len(records), np.uint8)
        for some in stretches(len(records)):
            places[records[some]] = np.arange(some.start, some.stop) - starts[self.home[records[some]]]
        return records, starts, places

    @property
    def places(self) -> Ints:
        """Each record's place among the members of its household."""
        return self._by_home[2]

    def by_file_and_size(self, counts: Floats | Flags, homes: Ints | slice = slice(None)) -> Floats:
        """(file, size), from a count for each of these households."""
        cells, totals = self._cells[homes], np.zeros(2 * (LARGEST_HOUSEHOLD + 1))
        for some in stretches(len(cells)):
            totals += sums_by(cells[some], counts[some], len(totals))
        return totals.reshape(2, -1)

    @cached_property
    def _cells(self) -> Ints:
        cells = self.sizes.astype(np.uint8)
        cells[self.home[self.n_a :]] += LARGEST_HOUSEHOLD + 1
        return cells

    def are_couples(self, a: Ints, b: Ints) -> Flags:
        """For each pair of rows, whether both are in households of two."""
        return (self.sizes[self.home[a]] == 2) & (self.sizes[self.home[b + self.n_a]] == 2)

    def groups(self, a: Ints, b: Ints) -> Ints:
        """For each pair of rows, the number of its pair of households."""
        return Numbering(len(a)).add(pair_keys(self.home[a], self.home[b + self.n_a]) + 1)

    def in_homes(self, homes: Ints) -> tuple[Ints, Ints]:
        """The members of these households, one household after another, and for each its household's place."""
        records, starts, _ = self._by_home
        sizes = self.sizes[homes]
        return records[run_places(starts[homes], sizes)], np.repeat(np.arange(len(homes)), sizes)

    def housemates(self, records: Ints) -> tuple[Ints, Ints]:
        """The other members of these records' households, and for each the place of its record in `records`."""
        others, owner = self.in_homes(self.home[records])
        return others[others != records[owner]], owner[others != records[owner]]

    def pairs_between(self, homes_a: Ints, homes_b: Ints) -> tuple[Ints, Ints]:
        """Rows of A and of B, for every pair of members of each pair of households."""
        a, owner = self.in_homes(homes_a)
        b, place = self.in_homes(homes_b[owner])
        return a[place].astype(np.int32), (b - self.n_a).astype(np.int32)
