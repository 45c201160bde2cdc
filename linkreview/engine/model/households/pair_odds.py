"""The household model at work on one set of pairs, as the fit renews its parameters."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, sums_by
from linkreview.engine.compare.hashes import renumbered
from linkreview.engine.model.households.graph import PART, SUREST, WHOLE, HouseholdGraph
from linkreview.engine.model.households.homes import SORTS, UNKNOWN
from linkreview.engine.model.households.members import Members
from linkreview.engine.model.households.rates import SIZES, HouseholdRates, Tally, by_sizes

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
    def of(cls, members: Members, at_risk: Flags, context: Floats) -> "HomesAtRisk":
        """`at_risk` and `context` have one entry for each record of A, and then of B."""
        each = members.sums(np.exp(context) * at_risk)
        each /= members.sizes
        return cls(each, members.by_file_and_size(each), members.by_file_and_size(each > 0))


class HouseholdPairs:
    """Only the `active` pairs enter the sums. The rest are too faint to support or compete with anyone."""

    def __init__(self, members: Members, a: Ints, b: Ints, sorts: Ints, active: Flags) -> None:
        self._members, self._a, self._b, self._sorts = members, a, b + members.n_a, sorts
        self._graph = graph = HouseholdGraph(members, a[active], b[active])
        self._active, self._faint = np.flatnonzero(active)[graph.order], np.flatnonzero(~active)
        self._sizes = members.sizes[members.home[self._a]], members.sizes[members.home[self._b]]
        self._faint_people = graph.people(self._a[self._faint]), graph.people(self._b[self._faint])
        self._homes_free: Floats = np.ones((len(graph.homes), 2))
        self._seats_free: Floats = np.ones((2, len(graph.seated)))

    def odds(
        self, alone: Floats, own: Floats, decided: Floats, rates: HouseholdRates, rounds: int
    ) -> tuple[Floats, Floats]:
        """Each pair's log odds, and the probability that other links join its two households.

        `alone` is each pair's log odds with no households, and `own` its weight against a housemate's.
        `decided` is infinite for a pair that is accepted or ruled out, and otherwise 0. It moves only the others.
        With no `rounds`, no two of the pairs of households may have a household in common.
        """
        graph, active = self._graph, self._active
        first = alone + rates.first_link(self._sorts, *self._sizes)
        self._own, self._rates = own, rates
        self._shared = first - own - np.log(rates.stay).take(self._sorts, 1)
        # What a group shares is read off its likeliest pair.
        in_sums = alone[active]
        likeliest = np.maximum.reduceat(in_sums, graph.starts[:-1]) if len(active) else np.empty(0)
        self._best = np.empty(len(likeliest), np.int64)
        is_best = in_sums == likeliest[graph.group]
        self._best[graph.group[is_best]] = active[is_best]
        shared = self._shared.take(self._best, 1)
        stay = rates.stay.take(self._sorts[self._best][graph.group], 1)
        links = stay * np.exp(np.minimum(own[active] + decided[active], SUREST))
        if not rounds:
            self._sums = graph.sums(shared, links)
        for _ in range(rounds):
            if "_sums" in vars(self):
                self._seats_free = graph.seats_free(self._sums, self._homes_free, self._seats_free)
            self._sums = graph.sums(shared, links * graph.pairs_free(self._seats_free))
            self._homes_free = graph.homes_free(self._sums, self._homes_free)
        added, support, free = graph.log_odds(shared, stay, self._sums, self._homes_free)
        faint, log_odds, supported = self._faint, np.empty(len(alone)), np.zeros(len(alone))
        whole, part = first.take(faint, 1)
        free_a, free_b = (free.take(people) for people in self._faint_people)
        log_odds[faint] = part + np.log1p(np.exp(whole - part) * free_a * free_b)
        log_odds[active], supported[active] = own[active] + added, support
        return log_odds, supported

    @cached_property
    def _homes(self) -> tuple[Ints, Ints, Ints]:
        """The households of all the pairs; and the places among them of each group's two, and of each pair's."""
        home, in_groups = self._members.home, self._graph.homes
        homes, places = renumbered(np.concatenate([in_groups.ravel(), home[self._a], home[self._b]]))
        return homes, places[: in_groups.size], places[in_groups.size :]

    def tally(
        self, probability: Floats, at_risk: HomesAtRisk, links: Floats, unseen: Floats, by_address: bool
    ) -> Tally:
        """For each sort of home: all `links`, and how many are `unseen` for each one that no housemate supports."""
        graph, members, sorts = self._graph, self._members, self._sorts[self._best]
        homes, of_groups, of_pairs = self._homes
        sizes, weights = members.sizes[homes], at_risk.each[homes].astype(np.float64)
        joined, within = graph.probabilities(self._sums, self._homes_free)
        lone = np.clip(2 * joined - within, 0, None)
        all_joined = joined + lone * unseen[sorts]
        no_whole = (1 - sums_by(of_groups, joined[WHOLE].repeat(2), len(homes))).clip(1e-9)
        unlinked = (sizes - sums_by(of_pairs, np.tile(probability, 2), len(homes))).clip(0)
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
        doubt = np.add.reduceat((probability * (1 - probability))[self._active], graph.starts[:-1]) if len(sorts) else 0
        left = unlinked[of_groups.reshape(-1, 2)] - (1 - joined.sum(axis=0))[:, None] * graph.sizes
        leftovers = left.clip(0).prod(axis=1) + doubt
        return Tally(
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
        graph, active, speaks_for = self._graph, self._active, np.arange(len(self._a))
        speaks_for[active] = self._best[graph.group]
        columns = np.empty((9, len(speaks_for)), np.float32)
        columns[0], columns[1:3], columns[3:5], columns[5:7] = self._own, self._shared.take(speaks_for, 1), 1, 0
        columns[3:5, active] = self._homes_free.take(graph.group, 0).T
        columns[5:7, active] = graph.pairs_free(self._seats_free)
        columns[7:] = self._rates.stay.take(self._sorts[speaks_for], 1)
        return columns.T
