"""A set of pairs that changes a few at a time and is read as an array."""

import numpy as np

from linkreview.core.arrays import Flags, Ints
from linkreview.core.constraints import pair_keys
from linkreview.project.journal.decisions import Subject


class SortedPairs:
    """Changes count from the next `commit`."""

    def __init__(self) -> None:
        self._keys: Ints = np.empty(0, np.int64)
        self._changes: dict[Subject, bool] = {}

    def set(self, pair: Subject, present: bool) -> None:
        self._changes[pair] = present

    def commit(self) -> None:
        if self._changes:
            keys, present = pair_keys(*np.array(list(self._changes)).T), np.array(list(self._changes.values()))
            kept = np.delete(self._keys, np.searchsorted(self._keys, keys[self._holds(keys)]))
            added = np.sort(keys[present])
            self._keys, self._changes = np.insert(kept, np.searchsorted(kept, added), added), {}

    def pairs(self) -> Ints:
        return np.column_stack([self._keys >> 32, self._keys & 0xFFFFFFFF]).astype(np.int32)

    def among(self, a: Ints, b: Ints) -> Ints:
        """Those of these pairs that are in the set, (n, 2)."""
        held = self._holds(pair_keys(a, b))
        return np.column_stack([a[held], b[held]]).astype(np.int32)

    def _holds(self, keys: Ints) -> Flags:
        return np.searchsorted(self._keys, keys, "right") > np.searchsorted(self._keys, keys)
