"""The fitted model: a weight for any pattern of levels, and what lies behind it."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Floats, Levels
from linkreview.engine.model.level_index import LevelIndex
from linkreview.engine.model.m_distribution import LinkCounts, MDistribution
from linkreview.engine.model.monotone import credit_for_agreeing, no_heavier_than_agreeing, no_lighter_than_differing
from linkreview.engine.model.parameter_draws import WeightChain
from linkreview.engine.model.u_tree import UTree

# An edge of the tree that moves a typical link's weight by less than this is not worth telling the analyst of.
_NOTABLE = 0.1
# Lighter patterns than this are not worth raising to what they would weigh with less agreement.
_LEAST_RAISED = 0.0


@dataclass(frozen=True, eq=False)
class FieldTable:
    name: str
    level_names: tuple[str, ...]
    m: Floats
    u: Floats
    weights: Floats


@dataclass(frozen=True, eq=False)
class LinkModel:
    """u is a mixture: `kind_shares` of the non-links are relatives of `kind_shapes`, and the rest are strangers.

    `u_counts` is not empty if the sampler draws m and u: it holds u's prior plus the levels of all compared pairs.
    """

    names: tuple[str, ...]
    level_names: tuple[tuple[str, ...], ...]
    identifying: Flags
    layout: LevelIndex
    prior: LinkCounts
    matches: MDistribution
    strangers: UTree
    kind_shapes: Floats
    kind_shares: Floats
    u_counts: Floats
    enough_weight: float
    personal_fields: tuple[int, ...] = ()

    def weigh(self, levels: Levels) -> Floats:
        """log(m / u) of each of (pairs, fields) patterns, moved so that agreeing more closely never weighs less."""
        chain = self.matches.chain
        if not chain:
            return self.weigh_as_learned(levels)

        def credited(levels: Levels) -> Floats:
            return self.weigh_as_learned(levels) + credit_for_agreeing(self.layout, chain, self._level_weights, levels)

        # Sharing a home may cost a pair, as it makes them look like relatives. Sharing a name or a birth may not.
        def in_order(levels: Levels) -> Floats:
            return no_heavier_than_agreeing(self.layout, chain, levels, credited, self.personal_fields)

        weights = in_order(levels)
        some = np.flatnonzero(weights > _LEAST_RAISED)
        weights[some] = no_lighter_than_differing(self.layout, levels[some], in_order, self.personal_fields)
        return weights

    def weigh_as_learned(self, levels: Levels) -> Floats:
        log_u = self.strangers.log_given_blanks(self.layout, levels)
        if len(self.kind_shares):
            relatives = self.kind_shares @ self.layout.densities(self.kind_shapes, levels)
            log_u = np.logaddexp(log_u + np.log1p(-self.kind_shares.sum()), np.log(relatives + 1e-300))
        return self.matches.log_density(self.layout, levels) - log_u

    def field_weights(self, levels: Levels) -> Floats:
        """(pairs, fields): what each field adds to the weight of the fields before it. A blank adds nothing."""
        if not self.matches.chain:
            return self._level_weights[self.layout.places(levels)]
        distinct, places = self.layout.distinct(levels)
        rank = np.argsort(self.matches.chain.order)
        first_fields = [distinct * (rank < count) for count in range(self.layout.fields + 1)]
        so_far = self.weigh(np.concatenate(first_fields)).reshape(len(first_fields), len(distinct))
        return np.diff(so_far, axis=0)[rank].T[places]

    def stands_alone(self, levels: Levels) -> Flags:
        """Whether a pair's own values support a link, not just the lack of anyone else to link to."""
        return self.has_support(levels) & (self.weigh(levels) >= self.enough_weight)

    def has_support(self, levels: Levels) -> Flags:
        """Whether two fields speak for a link, or one that identifies a person."""
        layout = self.layout
        supports = layout.alike & (self._level_weights > _LEAST_RAISED)
        support = np.where(supports, 1.0 + (self.identifying[layout.field] & layout.same), 0.0)
        return layout.total(levels, support) >= min(2, layout.fields)

    def chain(self, patterns: Levels) -> WeightChain | None:
        """One Markov chain's updates of these patterns' weights, if the sampler draws them."""
        return WeightChain(self.layout, self.prior.levels, self.u_counts, patterns) if len(self.u_counts) else None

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
