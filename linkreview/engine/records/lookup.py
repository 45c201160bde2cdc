"""Finding the rows of ids. A dictionary of millions of them would take seconds to build, and much more memory."""

from collections.abc import Sequence

import numpy as np

from linkreview.core.arrays import Ints, Texts
from linkreview.engine.records.table import measured


class Lookup:
    """Distinct texts, in the order of their hashes."""

    def __init__(self, texts: Texts) -> None:
        hashes = measured(hash, texts, np.int64)
        self._texts, self._order = texts, np.argsort(hashes).astype(np.int32)
        self._hashes = hashes[self._order]

    def rows(self, wanted: Sequence[str]) -> Ints:
        """-1 for a text that is not here."""
        texts = np.array(wanted, object)
        hashes = measured(hash, texts, np.int64)
        rows, seeking = np.full(len(texts), -1, np.int32), np.arange(len(texts))
        # Searching in order is several times faster.
        order, places = np.argsort(hashes), np.empty(len(texts), np.int64)
        places[order] = np.searchsorted(self._hashes, hashes[order])
        # More than one round is needed only where two texts share a hash.
        while len(seeking := seeking[places[seeking] < len(self._order)]):
            seeking = seeking[self._hashes[places[seeking]] == hashes[seeking]]
            tried = self._order[places[seeking]]
            found = self._texts[tried] == texts[seeking]
            rows[seeking[found]] = tried[found]
            seeking = seeking[~found]
            places[seeking] += 1
        return rows
