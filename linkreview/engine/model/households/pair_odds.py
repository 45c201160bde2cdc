"""The household model at work on one set of pairs, as the fit renews its parameters."""

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, sums_by
from linkreview.engine.model.households.graph import PART, SUREST, WHOLE, HouseholdGraph
from linkreview.engine.model.households.homes import SORTS, UNKNOWN
from linkreview.engine.model.households.members import Members
from linkreview.engine.model.households.rates import SIZES, HouseholdRates, Tally, by_sizes
from linkreview.engine.model.households.terms import HouseholdTerms

_SURE = 0.9


class HouseholdPairs:
    """Only the `active` pairs enter the sums. The rest are too faint to support or compete with anyone."""

    def __init__(self, members: Members, a: Ints, b: Ints, sorts: Ints, active: Flags) -> None:
        self._members, self._a, self._b, self._sorts = members, a, b + members.n_a, sorts
        self._graph = graph = HouseholdGraph(members, a[active], b[active])
        self._active, self._faint = np.flatnonzero(active)[graph.order], np.flatnonzero(~active)
        self._sizes = members.sizes[members.home[self._a]], members.sizes[members.home[self._b]]
        self._homes_free: Floats = np.ones((len(graph.homes), 2))
        self._seats_free: Floats = np.ones((2, len(graph.seated)))
        self._sums = graph.sums(np.zeros((2, len(graph.homes))), np.zeros((2, len(self._active))))

    def odds(
        self, alone: Floats, own: Floats, decided: Floats, rates: HouseholdRates, rounds: int
    ) -> tuple[Floats, Floats]:
        """Each pair's log odds, and the probability that other links join its two households.

        `alone` is each pair's log odds with no households, and `own` its weight against a housemate's.
        `decided` is infinite for a pair that is accepted or ruled out, and otherwise 0. It moves only the others.
        """
        graph, active = self._graph, self._active
        first = alone + rates.first_link(self._sorts, *self._sizes)
        self._own, self._stay = own, rates.stay[:, self._sorts]
        self._shared = first - own - np.log(rates.stay)[:, self._sorts]
        # What a group shares is read off its likeliest pair.
        in_sums = alone[active]
        likeliest = np.maximum.reduceat(in_sums, graph.starts[:-1]) if len(active) else np.empty(0)
        self._best = np.empty(len(likeliest), np.int64)
        is_best = in_sums == likeliest[graph.group]
        self._best[graph.group[is_best]] = active[is_best]
        shared = self._shared[:, self._best]
        stay = self._stay[:, self._best[graph.group]]
        links = stay * np.exp(np.minimum(own[active] + decided[active], SUREST))
        for _ in range(rounds):
            self._seats_free = graph.seats_free(self._sums, self._homes_free, self._seats_free)
            self._sums = graph.sums(shared, links * graph.pairs_free(self._seats_free))
            self._homes_free = graph.homes_free(self._sums, self._homes_free)
        added, support, seats_free = graph.log_odds(shared, stay, self._sums, self._homes_free)
        free = np.ones(len(self._members.home))
        free[graph.seated] = seats_free
        faint, log_odds, supported = self._faint, np.empty(len(alone)), np.zeros(len(alone))
        whole, part = first[WHOLE, faint], first[PART, faint]
        log_odds[faint] = part + np.log1p(np.exp(whole - part) * free[self._a[faint]] * free[self._b[faint]])
        log_odds[active], supported[active] = own[active] + added, support
        return log_odds, supported

    def tally(
        self,
        probability: Floats,
        linked: Floats,
        known: Flags,
        context: Floats,
        links: Floats,
        unseen: Floats,
        by_address: bool,
    ) -> Tally:
        """For each record: its probability of a link, whether its home is known, and its context.

        For each sort of home: all `links`, and how many are `unseen` for each one found with no housemate's support.
        """
        graph, members, sorts = self._graph, self._members, self._sorts[self._best]
        joined, within = graph.probabilities(self._sums, self._homes_free)
        lone = np.clip(2 * joined - within, 0, None)
        all_joined = joined + lone * unseen[sorts]
        no_whole = (1 - sums_by(graph.homes.ravel(), joined[WHOLE].repeat(2), len(members.sizes))).clip(1e-9)
        unlinked = sums_by(members.home, 1 - linked)
        apart = sums_by(graph.homes.ravel(), within[PART].repeat(2), len(members.sizes))
        each_free = np.maximum(1 - apart / members.sizes, np.minimum(unlinked / members.sizes / no_whole, 1))
        homes = sums_by(members.home, known * np.exp(context)) / members.sizes * no_whole
        free = np.ones((2, SIZES, SIZES - 1))
        for count in range(members.sizes.max()):
            homes *= each_free
            free[..., count] = members.by_file_and_size(homes)
        # Leftovers are counted where households are surely joined. A doubtful link leaves both its people or neither.
        sure = (joined.sum(axis=0) > _SURE) * joined
        doubt = np.add.reduceat((probability * (1 - probability))[self._active], graph.starts[:-1]) if len(sorts) else 0
        leftovers = (unlinked[graph.homes] - (1 - joined.sum(axis=0))[:, None] * graph.sizes).clip(0).prod(
            axis=1
        ) + doubt
        return Tally(
            by_sizes(sorts, graph.sizes, all_joined[WHOLE]),
            sums_by(sorts, (lone * (1 + unseen[sorts]))[PART], len(SORTS))[:UNKNOWN],
            links[:UNKNOWN],
            np.array([sums_by(sorts, own * (sure.sum(axis=0) > 0), len(SORTS)) for own in within - lone]),
            np.array([sums_by(sorts, own * leftovers * (graph.sizes.min(axis=1) > 1), len(SORTS)) for own in sure]),
            members.by_file_and_size(sums_by(members.home, known) > 0),
            free,
            by_address,
        )

    def terms(self, pairs: Ints) -> HouseholdTerms:
        """What it takes to work these pairs' odds out again after a decision."""
        graph, active = self._graph, self._active
        shared, homes_free, people_free = self._shared.copy(), np.ones((len(self._a), 2)), np.zeros((2, len(self._a)))
        shared[:, active], homes_free[active] = shared[:, self._best[graph.group]], self._homes_free[graph.group]
        stay = self._stay.copy()
        stay[:, active] = stay[:, self._best[graph.group]]
        people_free[:, active] = graph.pairs_free(self._seats_free)
        columns = np.column_stack([self._own, shared.T, homes_free, people_free.T, stay.T])
        return HouseholdTerms(self._members, columns[pairs].astype(np.float32))
