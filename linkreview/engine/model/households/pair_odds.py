"""The household model at work on one set of pairs, as the fit renews its parameters."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, stretches, sums_by
from linkreview.engine.compare.hashes import renumbered
from linkreview.engine.model.households.graph import PART, SUREST, WHOLE, HouseholdGraph
from linkreview.engine.model.households.homes import SORTS, UNKNOWN
from linkreview.engine.model.households.members import Members
from linkreview.engine.model.households.rates import SIZES, HouseholdCounts, HouseholdRates, by_sizes
from linkreview.engine.model.households.terms import term_columns

_SURE = 0.9


@dataclass(frozen=True, eq=False)
class HomesAtRisk:
    """The households that could be linked. `each` has one entry a household: how much it counts, given its context.

    `weighted` adds those up by (file, size), and `counted` counts the households in the same way.
    """

    each: Floats
    weighted: Floats
    counted: Floats

    @classmethod
    def of(cls, members: Members, at_risk: Flags, context: tuple[Floats, Floats]) -> "HomesAtRisk":
        """`at_risk` has one entry for each record of A, and then of B, and `context` one for each of either."""
        each = np.zeros(len(members.sizes), np.float32)
        for side, flags in enumerate(np.split(at_risk, [members.n_a])):
            for some in stretches(len(flags)):
                np.add.at(each, members.of_file(side)[some], np.exp(context[side][some]) * flags[some])
        each /= members.sizes
        return cls(each, members.by_file_and_size(each), members.by_file_and_size(each > 0))


class Claims(NamedTuple):
    """One entry a pair: its rows, what it says of the two homes, and its log odds `alone`, with no households.

    `decided` is very large for an accepted pair, very small for one that is ruled out, and otherwise 0. It moves only
    the others. `own` is the log density as a link of what housemates do not share, and the last two are its log
    densities as two different people (see Housemates).
    """

    a: Ints
    b: Ints
    sorts: Ints
    decided: Floats
    alone: Floats
    own: Floats
    housemates: Floats
    counterparts: Floats

    def take(self, pairs: Ints) -> "Claims":
        return Claims._make(own.take(pairs) for own in self)

    def own_weights(self, support: Floats | float) -> Floats:
        """Against two different people. They are counterparts only if their households are two, as others may deny."""
        return self.own - np.logaddexp(self.housemates, self.counterparts + np.log(1 + 1e-9 - support))

    def first_links(self, members: Members, rates: HouseholdRates) -> Floats:
        """(2, pairs): the log odds of each as the only link between its households, for WHOLE and PART."""
        sizes = members.sizes[members.home[self.a]], members.sizes[members.home[self.b + members.n_a]]
        return self.alone + rates.first_link(self.sorts, *sizes)


class Odds(NamedTuple):
    """For each pair: its log odds, and the probability that other links join its two households.

    For each of the `seated` records, `free` is the chance that the others at their home have no WHOLE link.
    """

    log_odds: Floats
    support: Floats
    seated: Ints
    free: Floats


class HouseholdPairs:
    """Belief propagation between the households of some pairs, which goes on from where it was at the last call."""

    def __init__(self, members: Members, a: Ints, b: Ints, are_sure: bool = False) -> None:
        """If all the pairs `are_sure`, each has the support of any other between its households from the start."""
        self._members, self._knows_support = members, are_sure
        self._graph = graph = HouseholdGraph(members, a, b)
        self._homes_free: Floats = np.ones((len(graph.homes), 2))
        self._seats_free: Floats = np.ones((2, len(graph.seated)))
        self._support: Floats = (np.diff(graph.starts) > 1)[graph.group] * float(are_sure)
        self._rounds_done = 0

    def odds(self, claims: Claims, rates: HouseholdRates, rounds: int) -> Odds:
        """With no `rounds`, no two of the pairs of households may have a household in common."""
        graph, claims = self._graph, claims.take(self._graph.order)
        # What a group shares is read off its likeliest pair.
        likeliest = np.maximum.reduceat(claims.alone, graph.starts[:-1]) if len(claims.a) else np.empty(0)
        best, is_best = np.empty(len(likeliest), np.int64), np.flatnonzero(claims.alone == likeliest[graph.group])
        best[graph.group[is_best]] = is_best
        self._sorts = claims.sorts[best]
        first = claims.take(best).first_links(self._members, rates) - np.log(rates.stay).take(self._sorts, 1)
        self._stay = stay = rates.stay.take(self._sorts[graph.group], 1)
        passes, self._knows_support = 1 if self._knows_support else 2, True
        for _ in range(passes):
            self._own = own = claims.own_weights(self._support)
            self._shared = shared = first - own[best]
            self._propagate(
                stay * np.exp(np.minimum(own + claims.decided, SUREST)), rounds and max(rounds // 2 // passes, 1)
            )
            added, self._support, free = graph.log_odds(shared, stay, self._sums, self._homes_free)
        return Odds(self._as_given(own + added), self._as_given(self._support), graph.seated, free)

    def _propagate(self, links: Floats, rounds: int) -> None:
        graph = self._graph
        if not rounds:
            self._sums = graph.sums(self._shared, links)
        for _ in range(rounds):
            if self._rounds_done:
                self._seats_free = graph.seats_free(self._sums, self._homes_free, self._seats_free)
            self._sums = graph.sums(self._shared, links * graph.pairs_free(self._seats_free))
            self._homes_free = graph.homes_free(self._sums, self._homes_free)
            self._rounds_done += 1

    def _as_given(self, values: Floats) -> Floats:
        result = np.empty(values.shape, values.dtype)
        result[self._graph.order] = values
        return result

    def tally(
        self, probability: Floats, at_risk: HomesAtRisk, links: Floats, unseen: Floats, by_address: bool
    ) -> HouseholdCounts:
        """For each sort of home: all `links`, and how many are `unseen` for each one that no housemate supports."""
        graph, members, sorts = self._graph, self._members, self._sorts
        (homes, of_groups), probability = renumbered(graph.homes.ravel()), probability[graph.order]
        links_within = np.add.reduceat(probability, graph.starts[:-1]) if len(sorts) else np.empty(0)
        sizes, weights = members.sizes[homes], at_risk.each[homes].astype(np.float64)
        joined, within = graph.probabilities(self._sums, self._homes_free)
        lone = np.clip(2 * joined - within, 0, None)
        all_joined = joined + lone * unseen[sorts]
        no_whole = (1 - sums_by(of_groups, joined[WHOLE].repeat(2), len(homes))).clip(1e-9)
        unlinked = (sizes - sums_by(of_groups, links_within.repeat(2), len(homes))).clip(0)
        apart = sums_by(of_groups, within[PART].repeat(2), len(homes))
        each_free = np.maximum(1 - apart / sizes, np.minimum(unlinked / sizes / no_whole, 1))
        # A household that is in no pair is wholly free.
        in_no_pair = (at_risk.weighted - members.by_file_and_size(weights, homes)).clip(0)
        free, weights = in_no_pair[..., None].repeat(SIZES - 1, 2), weights * no_whole
        for count in range(sizes.max(initial=0)):
            weights *= each_free
            free[..., count] += members.by_file_and_size(weights, homes)
        # Leftovers are counted where households are surely joined. A doubtful link leaves both its people or neither.
        sure = (joined.sum(axis=0) > _SURE) * joined
        doubt = np.add.reduceat(probability * (1 - probability), graph.starts[:-1]) if len(sorts) else 0
        left = unlinked[of_groups.reshape(-1, 2)] - (1 - joined.sum(axis=0))[:, None] * graph.sizes
        leftovers = left.clip(0).prod(axis=1) + doubt
        return HouseholdCounts(
            by_sizes(sorts, graph.sizes, all_joined[WHOLE]),
            sums_by(sorts, (lone * (1 + unseen[sorts]))[PART], len(SORTS))[:UNKNOWN],
            links[:UNKNOWN],
            np.array([sums_by(sorts, own * (sure.sum(axis=0) > 0), len(SORTS)) for own in within - lone]),
            np.array([sums_by(sorts, own * leftovers * (graph.sizes.min(axis=1) > 1), len(SORTS)) for own in sure]),
            at_risk.counted,
            free,
            by_address,
        )

    def columns(self) -> Floats:
        """Those of HouseholdTerms: what it takes to work these pairs' odds out again after a decision."""
        graph = self._graph
        shared, homes_free = self._shared.take(graph.group, 1), self._homes_free.take(graph.group, 0).T
        return self._as_given(
            term_columns(self._own, shared, homes_free, graph.pairs_free(self._seats_free), self._stay)
        )
