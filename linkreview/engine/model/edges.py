"""Terms that each join two fields, with no loop among them."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Floats, Ints, Levels, for_kernel
from linkreview.core.kernels import kernel
from linkreview.engine.model.level_index import LevelIndex


@dataclass(frozen=True, eq=False)
class Edges:
    """A pattern scores `terms[place of the parent's level, place of the field's level]` for each field.

    A field with no parent is its own parent. `strengths` says how much each field's edge matters.
    """

    parents: Ints
    terms: Floats
    strengths: Floats

    @classmethod
    def none(cls, layout: LevelIndex, own_terms: Floats | float = 0.0) -> "Edges":
        return cls(np.arange(layout.fields), np.eye(layout.size) * own_terms, np.zeros(layout.fields))

    def total(self, layout: LevelIndex, patterns: Levels) -> Floats:
        result = np.empty(len(patterns))
        _sum_edges(
            for_kernel(patterns, np.uint8), layout.starts.copy(), self.parents.copy(), for_kernel(self.terms), result
        )
        return result


@kernel
def _sum_edges(patterns: Levels, starts: Ints, parents: Ints, terms: Floats, result: Floats) -> None:
    for pattern in range(len(patterns)):
        total = 0.0
        for field in range(patterns.shape[1]):
            parent = np.uint32(parents[field])
            given = np.uint32(starts[parent] + patterns[pattern, parent])
            total += terms[given, np.uint32(starts[field] + patterns[pattern, field])]
        result[pattern] = total
