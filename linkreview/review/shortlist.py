"""The records of a large file that could be one record's best candidates, found without weighing each of them.

The record is compared with each field's distinct values, and a row's rough weight is the sum of what its values weigh
by themselves (Fellegi and Sunter's weight). Only the rows with the highest are left for the whole model to weigh.
"""

import numpy as np

from linkreview.core.arrays import Floats, Ints, highest
from linkreview.core.groups import tally
from linkreview.core.progress import Progress
from linkreview.engine.compare.encoded_field import EncodedField
from linkreview.engine.compare.matcher import NO_MEMO
from linkreview.project.weigher import Weigher

# Each is so many, plus one for this many records of the file.
ROWS_KEPT, _RECORDS_FOR_A_ROW = 3000, 1000
VALUES_COMPARED, _RECORDS_FOR_A_VALUE = 30_000, 50
_CHUNK, _SAMPLE = 1 << 18, 1 << 16


class Shortlist:
    """Of the rows of file `side` (0 or 1). Where a field has very many values, the rarest count only if equal."""

    def __init__(self, weigher: Weigher, side: int) -> None:
        comparison, fit = weigher.comparison, weigher.fit
        self._side, self._size = side, (comparison.n_a, comparison.n_b)[side]
        self._context = (fit.context_a, fit.context_b)[side]
        self._fields = [
            (field, weights, self._commonest(field))
            for field, weights in zip(comparison.fields, weigher.level_weights(), strict=True)
        ]

    def rows(self, row: int, progress: Progress) -> Ints:
        """For this row of the other file, in the order of the file."""
        wanted = ROWS_KEPT + self._size // _RECORDS_FOR_A_ROW
        if self._size <= wanted:
            return np.arange(self._size, dtype=np.int32)
        by_value = [self._value_weights(row, *each) for each in self._fields]

        def rough(rows: slice) -> Floats:
            total = np.zeros(len(range(self._size)[rows]), np.float32)
            if len(self._context):
                total += self._context[rows]
            for (field, *_), weights in zip(self._fields, by_value, strict=True):
                main, *further = self._codes(field, self._side)[:, rows]
                own = weights.take(main)
                for codes in further:
                    np.maximum(own, weights.take(codes), out=own, where=codes > 0)
                total += own
            return total

        # A sample gives a weight that several times the wanted rows reach, which spares sorting the rest.
        sample = rough(slice(0, None, self._size // _SAMPLE + 1))
        least = np.quantile(sample, max(1 - 3 * wanted / self._size, 0), method="lower")

        def best(start: int) -> tuple[Ints, Floats]:
            weights = rough(slice(start, start + _CHUNK))
            kept = highest(weights, wanted, np.flatnonzero(weights >= least))
            return kept + start, weights[kept]

        rows, weights = map(np.concatenate, zip(*progress.map(best, range(0, self._size, _CHUNK)), strict=True))
        return np.sort(rows[highest(weights, wanted, np.arange(len(rows)))]).astype(np.int32)

    def _value_weights(self, row: int, field: EncodedField, weights: Floats, commonest: Ints) -> Floats:
        """What each value of the field weighs against the best of the row's own."""
        own = self._codes(field, 1 - self._side)[:, row]
        own = own[own > 0]
        by_value = np.full(len(field.values.hashes), weights[-1] if len(own) else 0, np.float32)
        values = np.append(commonest, own).astype(np.int32)
        places, levels = np.arange(len(values), dtype=np.int32), np.empty(len(values), np.uint8)
        for code in own:
            a, b = (values, np.full_like(values, code))[:: -1 if self._side else 1]
            field.matcher.write_levels(a, b, places, places, NO_MEMO, levels)
            by_value[values] = np.maximum(by_value[values], weights[levels])
        by_value[0] = 0
        return by_value

    def _commonest(self, field: EncodedField) -> Ints:
        counts = tally(self._codes(field, self._side).ravel(), len(field.values.hashes))
        return np.sort(highest(counts, VALUES_COMPARED + self._size // _RECORDS_FOR_A_VALUE, np.flatnonzero(counts)))

    @staticmethod
    def _codes(field: EncodedField, side: int) -> Ints:
        """(items, records)"""
        return field.values.b if side else field.values.a
