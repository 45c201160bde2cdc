"""u for unrelated people: a tree in which each field's level depends on at most one other field's."""

from dataclasses import dataclass

import numpy as np

from linkreview.compare.levels import Agreement
from linkreview.core.arrays import Floats, Ints, Levels
from linkreview.core.kernels import kernel
from linkreview.model.layout import Layout

# A cell of a two-way table departs from what coarser tables expect only as it gathers about this many pairs.
_PAIRS_TO_CONVINCE = 3.0


@dataclass(frozen=True, eq=False)
class Strangers:
    """log u = the sum over fields of `log_given[place of the parent's level, place of the field's level]`.

    A field with no parent is its own parent. `strengths` says how much each field's edge matters.
    """

    margins: Floats
    parents: Ints
    log_given: Floats
    strengths: Floats

    def log_density(self, layout: Layout, patterns: Levels) -> Floats:
        result = np.empty(len(patterns))
        arrays = (np.require(array, None, "CW") for array in (patterns, layout.starts, self.parents, self.log_given))
        _sum_edges(*arrays, result)
        return result


def independent(layout: Layout, margins: Floats) -> Strangers:
    return Strangers(margins, np.arange(layout.fields), np.diag(np.log(margins)), np.zeros(layout.fields))


def fit_margins(layout: Layout, scanned: Floats, sampled: Floats, unit: float, known: Floats) -> Floats:
    """From each level's count among compared and among sampled pairs, or its `known` count where that is not NaN."""
    # Half a sampled pair is added: a level that the sample missed is rare, not impossible.
    estimate = np.where(np.isnan(known), scanned + sampled + unit / 2, np.maximum(known, scanned))
    return layout.normalised(np.maximum(estimate, 0) + 0.5)


def fit_tree(
    layout: Layout, margins: Floats, scanned: Floats, sampled: Floats, unit: float, set_aside: Floats, m: Floats
) -> Strangers:
    """From two-way counts. The edges kept are those that most change the weight of a link drawn from `m`.

    Up to `set_aside` pairs more than independence gives a cell are not taken for dependence.
    """
    total = max(float(np.trace(scanned + sampled)) / layout.fields, 1.0)
    unrelated = total * np.outer(margins, margins)
    # Dependence is first judged between kinds of agreement, where the counts are large, then between single levels.
    kind = layout.field * len(Agreement) + layout.agreement
    member = (kind[:, None] == np.arange(layout.fields * len(Agreement))) * 1.0
    expected, seen, drawn, aside = (
        member.T @ table @ member for table in (unrelated, scanned, sampled, np.minimum(set_aside, total))
    )
    expected = np.maximum(expected, 1e-300)
    lift = _estimated(expected, seen, drawn, unit, aside) / expected
    joint = _estimated(unrelated * lift[np.ix_(kind, kind)], scanned, sampled, unit, set_aside)

    effect = layout.by_field(layout.by_field(np.outer(m, m) * np.log(joint / unrelated)).T)
    parents = _heaviest_tree(effect)
    log_given = np.diag(np.log(margins))
    for field, parent in enumerate(parents):
        if parent != field:
            rows, columns = layout.span(parent), layout.span(field)
            log_given[rows, columns] = np.log(_conditional(joint[rows, columns], margins[rows], margins[columns]))
    fields = np.arange(layout.fields)
    return Strangers(margins, parents, log_given, effect[parents, fields] * (parents != fields))


def _estimated(expected: Floats, scanned: Floats, sampled: Floats, unit: float, set_aside: Floats) -> Floats:
    scanned, sampled = np.maximum(scanned, 0), np.maximum(sampled, 0)
    if unit:
        sampled = _shrunk(sampled, np.maximum(expected - scanned, 0), unit)
    seen = scanned + sampled
    seen -= np.clip(seen - expected, 0, set_aside)
    return np.maximum(_shrunk(seen, expected, 1.0), 1e-3 * expected)


def _shrunk(seen: Floats, expected: Floats, unit: float) -> Floats:
    support = np.maximum(expected / unit, seen / unit - 1)
    return expected + (seen - expected) * support / (support + _PAIRS_TO_CONVINCE)


def _conditional(joint: Floats, rows: Floats, columns: Floats) -> Floats:
    for _ in range(5):
        joint = joint * (rows / joint.sum(axis=1))[:, None]
        joint = joint * (columns / joint.sum(axis=0))
    return joint / joint.sum(axis=1, keepdims=True)


def _heaviest_tree(effect: Floats) -> Ints:
    """Prim's method; each field's parent."""
    parents, placed = np.arange(len(effect)), np.arange(len(effect)) == 0
    while not placed.all():
        crossing = np.where(np.outer(placed, ~placed), effect, -np.inf)
        parent, field = np.unravel_index(crossing.argmax(), effect.shape)
        parents[field], placed[field] = parent, True
    return parents


@kernel
def _sum_edges(patterns: Levels, starts: Ints, parents: Ints, log_given: Floats, result: Floats) -> None:
    for pattern in range(len(patterns)):
        total = 0.0
        for field in range(patterns.shape[1]):
            parent = np.uint32(parents[field])
            given = np.uint32(starts[parent] + patterns[pattern, parent])
            total += log_given[given, np.uint32(starts[field] + patterns[pattern, field])]
        result[pattern] = total
