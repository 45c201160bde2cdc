"""How the rarity of one field's value goes with that of another's, among true pairs.

A link's frequency bands are those of its person: someone born in a small region mostly lives in one. u holds that
dependence wherever it joins two fields, so m must hold it there too. It is learned from the records themselves.
"""

import numpy as np

from linkreview.core.arrays import Floats, Ints, Levels
from linkreview.core.settings.design import Side
from linkreview.engine.compare.comparison import Comparison
from linkreview.engine.model.further_parents import FurtherParents
from linkreview.engine.model.level_index import LevelIndex
from linkreview.engine.model.u_tree import UTree

_RECORDS = 10_000


def own_levels(comparison: Comparison, side: Side, rows: Ints) -> Levels:
    """The pattern that each of these records makes with itself, which holds its blanks and its values' bands."""
    return comparison.within(side).levels(rows, rows)


def records_bands(comparison: Comparison, layout: LevelIndex) -> tuple[Levels, Floats]:
    """The distinct patterns of bands among some records of each file, and how many records have each."""
    a = own_levels(comparison, "a", comparison.shuffled_a[:_RECORDS])
    b = own_levels(comparison, "b", comparison.shuffled_b[:_RECORDS])
    patterns, places = layout.distinct(bands_only(layout, np.vstack([a, b])))
    return patterns, np.bincount(places) * 1.0


def fit_band_dependence(layout: LevelIndex, u: UTree, patterns: Levels, counts: Floats) -> FurtherParents:
    fields, tree = np.arange(layout.fields), u.edges.parents
    further = u.further.parents[:, :-1] if u.further else np.empty((layout.fields, 0), np.int64)
    parents = np.column_stack([further, np.where(tree == fields, -1, tree)])
    given = np.tile(np.exp(layout.log_known_shares(layout.margins(patterns, counts) + 1e-3)), (layout.size, 1))
    fitted = FurtherParents.fit(layout, tree, given, parents, patterns, np.column_stack([counts, np.ones(len(counts))]))
    fitted.factors[layout.missing] = 1
    return fitted


def bands_only(layout: LevelIndex, patterns: Levels) -> Levels:
    """Each level as the same band of "same", or as a blank if it has no bands."""
    as_same = (layout.first_same + layout.band - layout.starts[layout.field]) * (layout.bands > 1)
    return layout.relabelled(patterns, as_same)
