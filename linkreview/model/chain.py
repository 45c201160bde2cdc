"""The sampler's updates of the model's parameters, given the links."""

import numpy as np

from linkreview.core.arrays import Floats, Ints, Levels
from linkreview.model.layout import Layout
from linkreview.model.matches import LinkCounts, Matches, step_odds, symmetric_sums

_TINY = 1e-12


class WeightChain:
    """One chain's m, and u if `u_counts` is not empty. How a level divides among frequency bands stays as fitted."""

    def __init__(
        self,
        layout: Layout,
        prior: LinkCounts,
        messiness: bool,
        fitted: Matches,
        u_counts: Floats,
        patterns: Levels,
        weights: Floats,
        context: Floats | float,
    ) -> None:
        self._layout, self._prior, self._messiness, self._u_counts = layout, prior, messiness, u_counts
        self._patterns, self._places = layout.distinct(patterns)
        self._inexact = layout.inexact(self._patterns)
        self._odds = np.array(fitted.odds)
        self._band_shares = fitted.margins / layout.base_totals(fitted.margins)
        self._known = ~layout.missing
        if len(u_counts):
            self._held = np.zeros(len(patterns))
        elif messiness:
            self._held = weights - fitted.log_density(layout, patterns)
        else:
            self._held = weights - layout.total(patterns, self._log_known_shares(fitted.margins))
        self._held += context

    def draw(self, link_counts: Ints, rng: np.random.Generator) -> Floats:
        """New weights of the patterns, given how many links have each."""
        layout, links = self._layout, np.bincount(self._places, link_counts, len(self._patterns))
        at_levels = layout.margins(self._patterns, links)
        counts = at_levels + self._prior.levels
        drawn = (rng.standard_gamma(np.bincount(layout.base, counts)) + _TINY)[layout.base] * self._band_shares
        if not self._messiness:
            log_levels = self._log_known_shares(drawn)
            if len(self._u_counts):
                non_links = np.maximum(self._u_counts - at_levels, _TINY)
                log_levels -= self._log_known_shares(rng.standard_gamma(non_links) + _TINY)
            return self._held + layout.total(self._patterns, log_levels)[self._places]

        by_count = np.bincount(self._inexact, links, layout.fields + 1) + self._prior.inexact
        step_odds(
            self._odds, layout.by_field(counts * ~layout.same) / layout.by_field(counts) * by_count.sum(), by_count, rng
        )
        exact, inexact = layout.by_field(drawn * layout.same), layout.by_field(drawn * ~layout.same) / self._odds
        log_levels = np.log(drawn / np.where(layout.same, exact[layout.field], inexact[layout.field]))
        shares = rng.standard_gamma(by_count) + _TINY
        log_messiness = np.log(shares / shares.sum() / symmetric_sums(self._odds))
        return self._held + (layout.total(self._patterns, log_levels) + log_messiness[self._inexact])[self._places]

    def _log_known_shares(self, counts: Floats) -> Floats:
        """Logs of each field's shares among its known levels; 0 for a blank."""
        return np.log(self._layout.normalised(counts * self._known) + self._layout.missing)
