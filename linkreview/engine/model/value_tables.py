"""Tables of value against value for codes: from employed to retired is another matter than from retired to employed.

A table also lets two codings of one thing be compared with no recode. It corrects the weight of a pair's level, and is
fitted by ridge logistic regression of the pairs' link probabilities on their cells. So a cell is measured against the
look-alikes that it has to be told from, and codes that go together do not each count the same thing again.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from linkreview.core.arrays import Floats, Ints, sums_by
from linkreview.engine.compare.comparison import Comparison

_MOST_VALUES = 100
_CODE_KINDS = ("code", "sex")
# The prior on a cell is normal about 0 with this spread. It is stiffened by a share of the cell's information, so
# that a cell on which rival pairs throw no light goes back to 0 however many pairs it holds.
_SPREAD, _STIFFENING = 1.0, 0.05
# Pairs with higher log odds than this are not learned from, as duplicates would count against the true links.
_TOO_SURE = 2.0
# Only pairs with rivals show a cell's effect, so the method of moments sees about this share of the cells' variance.
_VARIANCE_SEEN = 1 / 3
# A table's own weights feed what it sees, so it must stand this many times above its noise before it has any.
_ABOVE_NOISE = 1.5
_LONGEST_STEP = 1.5


@dataclass(frozen=True, eq=False)
class ValueTable:
    """`weights[a[row of A], b[row of B]]` is added to the weight of field number `field`. Value 0 is the blank."""

    field: int
    a: Ints
    b: Ints
    weights: Floats

    @classmethod
    def empty(cls, field: int, a: Ints, b: Ints) -> "ValueTable":
        size = int(max(a.max(), b.max())) + 1
        return cls(field, a.astype(np.uint8), b.astype(np.uint8), np.zeros((size, size)))

    def cells(self, a: Ints, b: Ints) -> Ints:
        return self.a[a] * np.int32(len(self.weights)) + self.b[b]

    def weigh(self, a: Ints, b: Ints) -> Floats:
        return self.weights.take(self.cells(a, b))


def code_tables(comparison: Comparison) -> tuple[ValueTable, ...]:
    return tuple(
        ValueTable.empty(number, field.values.a[0], field.values.b[0])
        for number, field in enumerate(comparison.fields)
        if field.kind in _CODE_KINDS
        and len(field.values.texts) <= _MOST_VALUES
        and len(field.values.a) == len(field.values.b) == 1
    )


def refit_tables(
    tables: Sequence[ValueTable], a: Ints, b: Ints, log_odds: Floats, probability: Floats
) -> tuple[ValueTable, ...]:
    """One Newton step for each table in turn. `log_odds` are the pairs' own, the tables' weights included.

    They take no account of rivals, and `probability` does. That difference is what the tables learn from.
    """
    renewed, odds = [], np.exp(np.minimum(log_odds, 50))
    counts = 1 / (1 + odds / np.exp(_TOO_SURE))
    for table in tables:
        cells, chance, shape = table.cells(a, b), odds / (1 + odds), table.weights.shape
        residual = counts * (probability - chance)
        information, gradient, noise = (
            sums_by(cells, term, table.weights.size).reshape(shape)
            for term in (counts * chance * (1 - chance), residual, residual**2)
        )
        # The spread of the cells is estimated by the method of moments, so a table that shows nothing stays at 0.
        information[0] = information[:, 0] = gradient[0] = gradient[:, 0] = noise[0] = noise[:, 0] = 0
        signal = ((gradient + information * table.weights) ** 2 - _ABOVE_NOISE * noise) / (information + 1)
        moments = signal.sum() / ((information**2 / (information + 1)).sum() + 1)
        variance = np.clip(moments / _VARIANCE_SEEN, 1e-4, _SPREAD**2)
        precision = 1 / variance + _STIFFENING * information
        step = np.clip(
            (gradient - precision * table.weights) / (information + precision), -_LONGEST_STEP, _LONGEST_STEP
        )
        odds *= np.exp(step).take(cells)
        renewed.append(replace(table, weights=table.weights + step))
    return tuple(renewed)
