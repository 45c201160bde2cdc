"""Dependence that a tree cannot hold: age, schooling and work all go together, and so do places.

A field's probabilities given its parent in a tree are multiplied by a factor for each of a few further parents, and
normalised again. The factors are fitted by iterative scaling. Only fields that come earlier in the tree can be
parents, so the result is still a distribution.
"""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, Levels, for_kernel
from linkreview.core.kernels import kernel
from linkreview.engine.model.level_index import LevelIndex

_MOST_FURTHER = 4
# A further parent must move a typical link's weight by this much.
_LEAST_EFFECT = 0.03
_PAIRS_TO_CONVINCE = 5.0


@dataclass(frozen=True, eq=False)
class FurtherParents:
    """`given[level of the field's parent in the tree, its own level]` is a probability among its known levels.

    `parents` is (fields, slots), with -1 for none, and `factors` is indexed like `given`.
    """

    tree: Ints
    given: Floats
    parents: Ints
    factors: Floats

    @classmethod
    def fit(
        cls, layout: LevelIndex, tree: Ints, given: Floats, parents: Ints, patterns: Levels, counts: Floats
    ) -> "FurtherParents":
        """`counts` is (patterns, 2): the pairs with each pattern, and how many each counted pair stands for."""
        fitted = cls(tree, given, parents, np.ones(given.shape))
        for slot in range(parents.shape[1]):
            seen, expected, variance = fitted._pass(layout, patterns, counts, slot)[1]
            prior = _PAIRS_TO_CONVINCE * (variance + 1) / (expected + 1)
            fitted.factors[:] *= (seen + prior) / (expected + prior)
        return fitted

    def log_corrections(self, layout: LevelIndex, patterns: Levels) -> Floats:
        return self._pass(layout, patterns, np.empty((0, 2)), -1)[0]

    def _pass(self, layout: LevelIndex, patterns: Levels, counts: Floats, slot: int) -> tuple[Floats, Floats]:
        result, tables = np.zeros(len(patterns)), np.zeros((3, layout.size, layout.size))
        graph = layout.starts.copy(), self.tree.copy(), self.parents.copy()
        _scale(for_kernel(patterns, np.uint8), graph, self.given, self.factors, counts, slot, result, tables)
        return result, tables


def choose_parents(tree: Ints, effects: Floats, allowed: Flags) -> Ints:
    """(fields, slots), from (fields, fields) effects. The last slot repeats the parent in the tree, if need be."""
    fields = np.arange(len(tree))
    above: Ints = fields
    depth = np.zeros(len(tree), np.int64)
    for _ in fields:
        depth, above = depth + (tree[above] != above), tree[above]
    place = np.argsort(np.argsort(depth, kind="stable"))
    gains = np.abs(effects) * (allowed & (place[:, None] > place) & (tree[:, None] != fields))
    parents = np.argsort(-gains, axis=1, kind="stable")[:, :_MOST_FURTHER]
    parents[np.take_along_axis(gains, parents, 1) < _LEAST_EFFECT] = -1
    parents = np.column_stack([parents, np.where(parents[:, 0] >= 0, tree, -1)])
    return parents[:, (parents >= 0).any(axis=0)]


@kernel
def _scale(
    patterns: Levels, graph: tuple[Ints, Ints, Ints], given: Floats, factors: Floats, counts: Floats, slot: int,
    result: Floats, tables: Floats,
) -> None:  # fmt: skip
    """`result` gets the log corrections, and `tables` the seen and expected counts, and variances, of one `slot`."""
    starts, tree, parents = graph
    chances = np.empty(len(given))
    for row in range(len(patterns)):
        correction = 1.0
        for field in range(len(tree)):
            if patterns[row, field] == 0 or parents[field, -1] < 0:
                continue
            first, stop, own = starts[field] + 1, starts[field + 1], starts[field] + patterns[row, field]
            above, scaled = starts[tree[field]] + patterns[row, tree[field]], -1
            for level in range(first, stop):
                chances[level] = given[above, level]
            for number in range(parents.shape[1]):
                if parents[field, number] >= 0:
                    place = starts[parents[field, number]] + patterns[row, parents[field, number]]
                    scaled = place if number == slot else scaled
                    for level in range(first, stop):
                        chances[level] *= factors[place, level]
            total = 0.0
            for level in range(first, stop):
                total += chances[level]
            correction *= chances[own] / (total * given[above, own])
            if scaled >= 0:
                tables[0, scaled, own] += counts[row, 0]
                for level in range(first, stop):
                    tables[1, scaled, level] += counts[row, 0] / total * chances[level]
                    tables[2, scaled, level] += counts[row, 0] * counts[row, 1] / total * chances[level]
        result[row] = np.log(correction)
