"""What is known for certain about links, from decisions and links made beforehand."""

from dataclasses import dataclass, field

import numpy as np

from linkreview.core.arrays import Flags, Ints


def pair_keys(a: Ints, b: Ints) -> Ints:
    """One sortable integer for each pair of rows."""
    return (np.asarray(a, np.int64) << 32) | np.asarray(b, np.int64)


def pairs_of_keys(keys: Ints) -> Ints:
    """The (n, 2) pairs of rows whose `pair_keys` these are."""
    return np.column_stack(np.divmod(keys, 1 << 32)).astype(np.int32)


def are_among(a: Ints, b: Ints, pairs: Ints) -> Flags:
    """Which pairs of rows are among the (n, 2) `pairs`. Only those that share a row of A with one are looked up."""
    found = np.isin(a, pairs[:, 0])
    found[found] = np.isin(pair_keys(a[found], b[found]), pair_keys(pairs[:, 0], pairs[:, 1]))
    return found


@dataclass(frozen=True, eq=False)
class Constraints:
    """In row numbers. `accepted` and `rejected` are (n, 2); accepted pairs are one-to-one and need not be candidates.

    `closed_a` and `closed_b` are records known to have no partner.
    """

    accepted: Ints = field(default_factory=lambda: np.empty((0, 2), np.int32))
    rejected: Ints = field(default_factory=lambda: np.empty((0, 2), np.int32))
    closed_a: Ints = field(default_factory=lambda: np.empty(0, np.int32))
    closed_b: Ints = field(default_factory=lambda: np.empty(0, np.int32))

    def pinned(self, a: Ints, b: Ints) -> Flags:
        """Which of these pairs are accepted."""
        return are_among(a, b, self.accepted)

    def open(self, a: Ints, b: Ints) -> Flags:
        """Which of these pairs are still uncertain: not rejected, and with both records free."""
        settled = np.isin(a, np.concatenate([self.accepted[:, 0], self.closed_a]))
        settled |= np.isin(b, np.concatenate([self.accepted[:, 1], self.closed_b]))
        settled |= are_among(a, b, self.rejected)
        return ~settled

    def same_as(self, other: "Constraints") -> bool:
        return all(map(np.array_equal, self._sorted(), other._sorted()))

    def _sorted(self) -> list[Ints]:
        parts = pair_keys(*self.accepted.T), pair_keys(*self.rejected.T), self.closed_a, self.closed_b
        return [np.sort(part) for part in parts]
