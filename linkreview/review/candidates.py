"""The candidate pairs, found by either of their records."""

import numpy as np

from linkreview.core.arrays import Floats, Ints
from linkreview.core.constraints import pair_keys
from linkreview.core.key_index import KeyIndex
from linkreview.core.label_index import LabelIndex


class Candidates:
    """`rows` holds the pairs' rows in A and in B. A candidate is an index into them."""

    def __init__(self, a: Ints, b: Ints, n_a: int, n_b: int) -> None:
        self.rows = (a, b)
        self.by_record = LabelIndex.build(a, n_a), LabelIndex.build(b, n_b)
        self._index = KeyIndex(pair_keys(a, b))

    def pairs(self, candidates: Ints) -> Ints:
        return np.column_stack([rows[candidates] for rows in self.rows])

    def find(self, pairs: Ints) -> Ints:
        """The candidate that each of (n, 2) pairs is, or -1."""
        return self._index.find(pair_keys(pairs[:, 0], pairs[:, 1]))

    def touching(self, rows_a: Ints, rows_b: Ints) -> Ints:
        """The candidates of any of these records, in order."""
        found = [
            groups.of_each(np.unique(rows))[0] for groups, rows in zip(self.by_record, (rows_a, rows_b), strict=True)
        ]
        return np.unique(np.concatenate(found))

    def best_rivals(self, candidates: Ints, probability: Floats) -> Floats:
        """(2, n): the highest probability among the other pairs of each one's record in A, and of its record in B."""
        best = np.zeros((2, len(candidates)))
        for side, (groups, rows) in enumerate(zip(self.by_record, self.rows, strict=True)):
            records, record_of = np.unique(rows[candidates], return_inverse=True)
            pairs, owner = groups.of_each(records)
            ranked = probability[pairs][np.lexsort((-probability[pairs], owner))]
            sizes = groups.sizes(records)
            starts = np.cumsum(sizes) - sizes
            first = ranked[starts][record_of]
            second = np.where(sizes > 1, ranked[starts + (sizes > 1)], 0)[record_of]
            best[side] = np.where(probability[candidates] == first, second, first)
        return best

    def errors_removed(self, candidates: Ints, probability: Floats) -> Floats:
        """How many wrong and missed links a right decision on each pair is expected to remove.

        The pair's own error goes. A rival r shares a record, so it falls to 0 if the pair is accepted and rises to
        r / (1 - p) if it is rejected. That removes error only from a rival that then passes one half.
        """
        own, rivals = probability[candidates], self.best_rivals(candidates, probability)
        from_rivals = np.minimum(rivals, 1 - rivals) - np.maximum(1 - own - rivals, 0)
        return np.minimum(own, 1 - own) + np.maximum(from_rivals, 0).sum(axis=0)
