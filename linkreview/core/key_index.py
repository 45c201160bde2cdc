"""Finding integers in an array by binary search."""

import numpy as np

from linkreview.core.arrays import Ints


class KeyIndex:
    """Of an array of distinct keys, in any order."""

    def __init__(self, keys: Ints) -> None:
        self._order = np.argsort(keys).astype(np.int32)
        self._sorted = keys[self._order]

    def find(self, keys: Ints) -> Ints:
        """The place of each of these keys in the array, or -1."""
        if not len(self._order):
            return np.full(len(keys), -1)
        places = np.searchsorted(self._sorted, keys).clip(max=len(self._order) - 1)
        return np.where(self._sorted[places] == keys, self._order[places], -1)
