"""The sampler's Gibbs updates of m and u in McVeigh & Murray's model, given the links."""

import numpy as np

from linkreview.core.arrays import Floats, Ints, Levels, sums_by
from linkreview.engine.model.level_index import LevelIndex

_TINY = 1e-12


class WeightChain:
    """One chain's m and u. `u_counts` holds u's prior plus the levels of all compared pairs."""

    def __init__(self, layout: LevelIndex, m_prior: Floats, u_counts: Floats, patterns: Levels) -> None:
        self._layout, self._m_prior, self._u_counts = layout, m_prior, u_counts
        self._patterns, self._places = layout.distinct(patterns)

    def draw(self, link_counts: Ints, rng: np.random.Generator) -> Floats:
        """New weights of the patterns, given how many links have each."""
        layout = self._layout
        at_levels = layout.margins(self._patterns, sums_by(self._places, link_counts, len(self._patterns)))
        m = rng.standard_gamma(at_levels + self._m_prior) + _TINY
        u = rng.standard_gamma(np.maximum(self._u_counts - at_levels, _TINY)) + _TINY
        return layout.total(self._patterns, layout.level_weights(m, u))[self._places]
