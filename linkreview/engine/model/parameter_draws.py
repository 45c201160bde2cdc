"""The sampler's updates of the model's parameters, given the links."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, Levels, sums_by
from linkreview.engine.model.level_index import LevelIndex
from linkreview.engine.model.m_distribution import LinkCounts, MDistribution, step_odds, symmetric_sums

_TINY = 1e-12


@dataclass(frozen=True, eq=False)
class Parameters:
    """Where a chain starts. u is sampled too if `u_counts` is not empty. `coupled` has an entry a field."""

    layout: LevelIndex
    prior: LinkCounts
    messiness: bool
    fitted: MDistribution
    u_counts: Floats
    coupled: Flags


class WeightChain:
    """One chain's m. How a level divides among frequency bands stays as fitted.

    The chain's patterns are `distinct[places]`. `log_held`, which goes with `distinct`, is the part of log(u / m)
    that is not sampled. `context` and `trust` go with `places`.
    """

    def __init__(
        self,
        start: Parameters,
        distinct: Levels,
        places: Ints,
        log_held: Floats,
        context: Floats | float,
        trust: Floats,
    ) -> None:
        layout, margins = start.layout, start.fitted.margins
        self._layout, self._prior, self._messiness, self._u_counts = (
            layout,
            start.prior,
            start.messiness,
            start.u_counts,
        )
        self._patterns, self._places, self._trust = distinct, places, trust
        self._inexact = layout.inexact(distinct)
        self._odds = np.array(start.fitted.odds)
        # A coupling was fitted to its fields' inexact levels as they stood, so those keep their shares too.
        held_together = start.coupled[layout.field] & ~layout.same
        self._groups = np.where(held_together, layout.base[layout.starts[layout.field]], layout.base)
        self._shares = margins / sums_by(self._groups, margins)[self._groups]
        self._known = ~layout.missing
        held = np.zeros(len(distinct)) if len(start.u_counts) else -log_held
        if not start.messiness and not len(start.u_counts):
            held += layout.total(distinct, np.log(margins) - self._log_known_shares(margins))
        self._held = held[places] + context

    def draw(self, link_counts: Ints, rng: np.random.Generator) -> Floats:
        """New weights of the patterns, given how many links have each."""
        layout, links = self._layout, sums_by(self._places, link_counts * self._trust, len(self._patterns))
        at_levels = layout.margins(self._patterns, links)
        counts = at_levels + self._prior.levels
        drawn = (rng.standard_gamma(np.bincount(self._groups, counts)) + _TINY)[self._groups] * self._shares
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
