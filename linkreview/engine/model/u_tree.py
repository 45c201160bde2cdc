"""u for unrelated people: a Chow-Liu tree, in which each field's level depends on at most one other field's."""

from dataclasses import dataclass, replace

import numpy as np

from linkreview.core.arrays import Floats, Ints, Levels
from linkreview.engine.compare.levels import Agreement
from linkreview.engine.model.edges import Edges
from linkreview.engine.model.further_parents import FurtherParents
from linkreview.engine.model.level_index import LevelIndex

# A cell of a two-way table departs from what coarser tables expect only as it gathers about this many pairs.
_PAIRS_TO_CONVINCE = 3.0
_RATE_OF_UNSEEN = 3e-4


@dataclass(frozen=True, eq=False)
class UTree:
    """The terms of `edges` are the logs of each level's probability given its parent's."""

    margins: Floats
    edges: Edges
    further: FurtherParents | None = None

    def log_density(self, layout: LevelIndex, patterns: Levels) -> Floats:
        return self.edges.total(layout, patterns)

    def log_given_blanks(self, layout: LevelIndex, patterns: Levels) -> Floats:
        """The density of each pattern among those with the same blanks."""
        given = self.log_known_given_parent(layout)
        density = replace(self.edges, terms=given).total(layout, patterns)
        if self.further:
            density += self.further.log_corrections(layout, patterns)
        return density

    def log_known_given_parent(self, layout: LevelIndex) -> Floats:
        """Like the terms of `edges`, but among each field's known levels, and 0 for a blank."""
        terms, roots = self.edges.terms, (self.edges.parents == np.arange(layout.fields))[layout.field]
        with np.errstate(divide="ignore"):
            given = terms - np.log(layout.by_field(np.exp(terms) * ~layout.missing))[:, layout.field]
        return np.where(roots, layout.log_known_shares(self.margins), given * ~layout.missing)


def independent(layout: LevelIndex, margins: Floats) -> UTree:
    return UTree(margins, Edges.none(layout, np.log(margins)))


def fit_margins(layout: LevelIndex, tables: Floats, unit: float, known: Floats) -> Floats:
    """From `LevelIndex.two_way` tables, or from a level's `known` count where that is not NaN."""
    scanned, sampled = map(np.diag, tables)
    # Half a sampled pair is added: a level that the sample missed is rare, not impossible.
    estimate = np.where(np.isnan(known), scanned + sampled + unit / 2, np.maximum(known, scanned))
    # So is half a pair; but less where pairs are so few that this would make every likeness look commonplace.
    pairs = max((scanned + sampled).sum() / layout.fields, 3)
    unseen = np.where(layout.alike, min(_RATE_OF_UNSEEN * pairs, 0.5), 0.5)
    return layout.normalised(np.maximum(estimate, 0) + unseen)


def fit_tree(layout: LevelIndex, margins: Floats, tables: Floats, unit: float, set_aside: Floats, m: Floats) -> UTree:
    """From two-way counts. The edges kept are those that most change the weight of a link drawn from `m`.

    Up to `set_aside` pairs more than independence gives a cell are not taken for dependence.
    """
    scanned, sampled = tables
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
    parents = _heaviest_tree(np.abs(effect))
    log_given = np.diag(np.log(margins))
    for field, parent in enumerate(parents):
        if parent != field:
            rows, columns = layout.span(parent), layout.span(field)
            log_given[rows, columns] = np.log(_conditional(joint[rows, columns], margins[rows], margins[columns]))
    fields = np.arange(layout.fields)
    return UTree(margins, Edges(parents, log_given, effect[parents, fields] * (parents != fields)))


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


def _heaviest_tree(gains: Floats) -> Ints:
    """Each field's parent in the maximum spanning tree of the (fields, fields) gains, by Prim's method from field 0."""
    parents = np.arange(len(gains))
    in_tree = parents == 0
    while not in_tree.all():
        parent, field = np.divmod(np.where(np.outer(in_tree, ~in_tree), gains, -np.inf).argmax(), len(gains))
        parents[field], in_tree[field] = parent, True
    return parents
