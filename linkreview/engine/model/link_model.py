"""The fitted model: a weight for any pattern of levels, and what lies behind it."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Floats, Levels
from linkreview.engine.model.edges import Edges
from linkreview.engine.model.level_index import LevelIndex
from linkreview.engine.model.m_distribution import LinkCounts, MDistribution
from linkreview.engine.model.parameter_draws import Parameters, WeightChain
from linkreview.engine.model.relatives import CAUTION, densities
from linkreview.engine.model.u_tree import UTree

# An edge of the tree that moves a typical link's weight by less than this is not worth telling the analyst of.
_NOTABLE = 0.1


@dataclass(frozen=True, eq=False)
class FieldTable:
    name: str
    level_names: tuple[str, ...]
    m: Floats
    u: Floats
    weights: Floats


@dataclass(frozen=True, eq=False)
class HousemateDiscount:
    """A link with any of these `levels` could be two housemates, and counts towards m as only `trust` of a link."""

    levels: Flags
    trust: float

    @classmethod
    def none(cls, layout: LevelIndex) -> "HousemateDiscount":
        return cls(np.zeros(layout.size, bool), 1.0)

    def covers(self, layout: LevelIndex, patterns: Levels) -> Flags:
        return layout.total(patterns, self.levels * 1.0) > 0


@dataclass(frozen=True, eq=False)
class LinkModel:
    """u is a mixture: `kind_shares` of the non-links are relatives of `kind_shapes`, and the rest are strangers.

    `u_counts` is not empty if u is sampled too: it holds u's prior plus the levels of all compared pairs.
    """

    names: tuple[str, ...]
    level_names: tuple[tuple[str, ...], ...]
    identifying: Flags
    layout: LevelIndex
    prior: LinkCounts
    messiness: bool
    matches: MDistribution
    couplings: Edges
    strangers: UTree
    kind_shapes: Floats
    kind_shares: Floats
    doubt: HousemateDiscount
    u_counts: Floats
    enough_weight: float

    def weigh(self, levels: Levels) -> Floats:
        return self.log_m(levels) - self.log_u(levels)

    def log_m(self, levels: Levels) -> Floats:
        return self.matches.log_density(self.layout, levels) + self.couplings.total(self.layout, levels)

    def log_u(self, levels: Levels, caution: float = 1.0) -> Floats:
        strangers = self.strangers.log_density(self.layout, levels)
        if not len(self.kind_shares):
            return strangers
        kinds = caution * self.kind_shares @ densities(self.layout, self.kind_shapes, levels)
        return np.logaddexp(strangers + np.log1p(-self.kind_shares.sum()), np.log(kinds + 1e-300))

    def field_weights(self, levels: Levels) -> Floats:
        """(pairs, fields): each field's weight alone. The rest of a pair's weight is how its fields go together."""
        return self._level_weights[self.layout.places(levels)]

    def stands_alone(self, levels: Levels) -> Flags:
        """Whether a pair's own values support a link, not just the lack of anyone else to link to."""
        layout = self.layout
        supports = layout.alike & (self._level_weights > 0)
        support = np.where(supports, 1.0 + (self.identifying[layout.field] & layout.same), 0.0)
        return (layout.total(levels, support) >= min(2, layout.fields)) & (self.weigh(levels) >= self.enough_weight)

    def chain(self, patterns: Levels, context: Floats | float = 0.0, theta: float = 0.0) -> WeightChain:
        """`context` is added to the patterns' weights at every draw."""
        distinct, places = self.layout.distinct(patterns)
        log_m, log_u = self.log_m(distinct), self.log_u(distinct)
        # A link counts towards m only as far as it would still be one with relatives as common as the fit took them.
        against = theta - context - log_m[places]
        cautious = self.log_u(distinct, CAUTION)
        trust = np.exp(np.logaddexp(0, against + log_u[places]) - np.logaddexp(0, against + cautious[places]))
        trust *= np.where(self.doubt.covers(self.layout, distinct), self.doubt.trust, 1)[places]
        parameters = Parameters(
            self.layout, self.prior, self.messiness, self.matches, self.u_counts, self.couplings.joined
        )
        return WeightChain(
            parameters, distinct, places, log_u - self.couplings.total(self.layout, distinct), context, trust
        )

    @property
    def tables(self) -> tuple[FieldTable, ...]:
        spans = map(self.layout.span, range(self.layout.fields))
        return tuple(
            FieldTable(name, levels, self.matches.margins[span], self._u[span], self._level_weights[span])
            for name, levels, span in zip(self.names, self.level_names, spans, strict=True)
        )

    @property
    def dependencies(self) -> tuple[tuple[str, str, float], ...]:
        """Fields that tend to agree together among non-links, with the weight that this takes from a typical link."""
        edges = zip(self.strangers.edges.parents, self.names, self.strangers.edges.strengths.tolist(), strict=True)
        notable = [(self.names[parent], name, strength) for parent, name, strength in edges if strength > _NOTABLE]
        return tuple(sorted(notable, key=lambda edge: -edge[2]))

    @property
    def _u(self) -> Floats:
        return (1 - self.kind_shares.sum()) * self.strangers.margins + self.kind_shares @ self.kind_shapes

    @property
    def _level_weights(self) -> Floats:
        return np.log(self.matches.margins / self._u) * ~self.layout.missing
