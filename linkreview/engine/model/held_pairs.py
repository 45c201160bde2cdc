"""The pairs that are weighed one by one: their context, their codes' tables, their households and their rivals."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Floats, Ints, Levels, sums_by
from linkreview.core.constraints import pair_keys
from linkreview.engine.model.belief_propagation import BeliefPropagation
from linkreview.engine.model.error_chain import ErrorChain
from linkreview.engine.model.households.homes import HomeFields
from linkreview.engine.model.households.housemates import Housemates
from linkreview.engine.model.households.members import Members
from linkreview.engine.model.households.pair_odds import HouseholdPairs
from linkreview.engine.model.households.rates import HouseholdRates
from linkreview.engine.model.problem import Pairs, Problem
from linkreview.engine.model.value_tables import ValueTable

# Two households that are this likely to share a link have all their members compared, whatever the blocking.
_WORTH_COMPARING = 0.003
# A pair fainter than this, with no households, enters the households' sums only beside a likelier one.
_WORTH_SUMMING = 1e-4
# Two members whose odds would be lower than this, even if their households were one, are not held.
_LEAST_LOG_ODDS_TOGETHER = -7.0
# Two records that are this alike are more likely one person counted twice than two look-alikes.
_ODDS_OF_A_DUPLICATE = 50.0
# Whether one member of a household has a link goes this closely with whether another has.
_HOUSEMATES_CORRELATION = 0.5
_DECIDED = 1000.0
# In place of a field, this marks the table of one household's size against the other's.
SIZES = -1


@dataclass(frozen=True, eq=False)
class HouseholdModel:
    members: Members
    fields: HomeFields
    housemates: Housemates
    rates: HouseholdRates


@dataclass(frozen=True, eq=False)
class PairTerms:
    """What weighs on a pair besides its pattern. `context_a` and `context_b` are what each record adds."""

    context_a: Floats
    context_b: Floats
    tables: tuple[ValueTable, ...] = ()
    households: HouseholdModel | None = None

    @classmethod
    def none(cls, n_a: int, n_b: int) -> "PairTerms":
        return cls(np.zeros(n_a), np.zeros(n_b))


@dataclass(frozen=True, eq=False)
class Expected:
    """One entry a pair. `alone` is its log odds with no households and no rivals, and `household` what those add.

    `support` is the probability that other links join its two households.
    """

    a: Ints
    b: Ints
    probability: Floats
    alone: Floats
    household: Floats
    support: Floats

    def linked(self, n_a: int, n_b: int) -> tuple[Floats, Floats]:
        """Each record's probability of having a link."""
        a, b = sums_by(self.a, self.probability, n_a), sums_by(self.b, self.probability, n_b)
        return np.minimum(a, 1), np.minimum(b, 1)

    def look_alikes(self, linked: tuple[Floats, Floats], members: Members) -> Floats:
        """How far each pair looks like a link though one of its records is linked elsewhere, in another household."""
        elsewhere = np.maximum(linked[0][self.a], linked[1][self.b]) - self.probability
        groups, odds = members.groups(self.a, self.b), np.exp(np.clip(self.alone, -50, 50))
        apart = 1 - sums_by(groups, self.probability)[groups]
        return elsewhere.clip(0) * apart.clip(0) * odds / (1 + odds) / (1 + odds / _ODDS_OF_A_DUPLICATE)


class HeldPairs:
    """The `scanned` pairs, with the accepted ones and those that households propose, given what was `before`."""

    def __init__(
        self, problem: Problem, scanned: Pairs, terms: PairTerms, chain: ErrorChain | None, before: Expected | None
    ) -> None:
        self._layout, self._chain = problem.layout, chain
        constraints = problem.constraints
        a, b = constraints.accepted.T
        if terms.households and before:
            proposed_a, proposed_b = _proposed(terms.households.members, before)
            a, b = np.append(a, proposed_a), np.append(b, proposed_b)
        self.pairs = pairs = _with_more(problem, scanned, a, b, terms, chain)
        self.scanned = len(scanned.a)
        self.context = terms.context_a[pairs.a] + terms.context_b[pairs.b]
        self.decided = _DECIDED * (2.0 * constraints.pinned(pairs.a, pairs.b) - ~constraints.open(pairs.a, pairs.b))
        self._fields = terms.households.fields if terms.households else HomeFields.none(self._layout)
        self.sorts = self.sorts_of(pairs.patterns)[pairs.pattern]
        self._members = terms.households and terms.households.members
        self.households: HouseholdPairs | None = None
        self._rivals = BeliefPropagation(pairs.a, pairs.b)
        self._support: Floats = np.zeros(len(pairs.a))

    def sorts_of(self, patterns: Levels) -> Ints:
        """What each pattern says of the two homes."""
        return self._fields.sorts(self._chain.states_of(self._layout, patterns) if self._chain else patterns)

    def expect(
        self, weights: Floats, theta: float, terms: PairTerms, chain: ErrorChain | None, rounds: int
    ) -> Expected:
        """`weights` has one entry for each of the pairs' patterns."""
        pairs, households = self.pairs, terms.households
        alone, own = (weights - theta)[pairs.pattern] + self.context, np.zeros(len(pairs.a))
        for table in terms.tables:
            added = table.weigh(pairs.a, pairs.b)
            alone += added
            own += added * (table.field != SIZES and not self._fields.shared[table.field])
        log_odds: Floats = alone
        if households and chain:
            passes = 1 if self.households else 2
            if not self.households:
                self.households = self._household_pairs(households.members, alone)
                self._housemates, self._counterparts = households.housemates.log_u(
                    self._layout, pairs.patterns, pairs.pattern, households.members.are_couples(pairs.a, pairs.b)
                )
            own += households.housemates.log_m(self._layout, chain, pairs.patterns)[pairs.pattern]
            for _ in range(passes):
                # Two people are counterparts only if their households are two, which the other links may rule out.
                log_u = np.logaddexp(self._housemates, self._counterparts + np.log(1 + 1e-9 - self._support))
                log_odds, self._support = self.households.odds(
                    alone, own - log_u, self.decided, households.rates, max(rounds // 2 // passes, 1)
                )
        probability = self._rivals.probabilities(log_odds + self.decided, rounds)
        return Expected(pairs.a, pairs.b, probability, alone, log_odds - alone, self._support)

    def variance_from_households(self, linked_a: Floats) -> float:
        """What the number of links gains in variance because a household's members are mostly linked all or none."""
        if not self._members:
            return 0.0
        variance = linked_a * (1 - linked_a)
        as_one = (sums_by(self._members.home[: len(linked_a)], np.sqrt(variance)) ** 2).sum()
        return _HOUSEMATES_CORRELATION * float(max(as_one - variance.sum(), 0))

    def _household_pairs(self, members: Members, alone: Floats) -> HouseholdPairs:
        pairs = self.pairs
        rough = self._rivals.probabilities(alone + self.decided, 3)
        rough[self.scanned :] = 1
        groups = members.groups(pairs.a, pairs.b)
        return HouseholdPairs(
            members, pairs.a, pairs.b, self.sorts, np.bincount(groups, rough)[groups] > _WORTH_SUMMING
        )


def _proposed(members: Members, before: Expected) -> tuple[Ints, Ints]:
    some = before.probability > _WORTH_COMPARING / 10
    keys = pair_keys(members.home[before.a[some]], members.home[before.b[some] + members.n_a])
    keys, groups = np.unique(keys, return_inverse=True)
    homes = np.divmod(keys[np.bincount(groups, before.probability[some]) > _WORTH_COMPARING], 1 << 32)
    return members.pairs_between(*homes)


def _with_more(problem: Problem, pairs: Pairs, a: Ints, b: Ints, terms: PairTerms, chain: ErrorChain | None) -> Pairs:
    if not len(a):
        return pairs
    keys = np.sort(pair_keys(a, b))
    keys, held = keys[np.diff(keys, prepend=-1) > 0], np.append(np.sort(pair_keys(pairs.a, pairs.b)), -1)
    a, b = (rows.astype(np.int32) for rows in np.divmod(keys[held[np.searchsorted(held[:-1], keys)] != keys], 1 << 32))
    patterns, pattern = problem.layout.distinct(problem.plan.comparison.levels(a, b))
    if terms.households and chain:
        housemates = terms.households.housemates
        own = housemates.log_m(problem.layout, chain, patterns)[pattern]
        own -= housemates.log_u(problem.layout, patterns, pattern, terms.households.members.are_couples(a, b))[0]
        wanted = own + np.log(terms.households.rates.stay.max()) > _LEAST_LOG_ODDS_TOGETHER
        wanted |= problem.constraints.pinned(a, b)
        used, pattern = np.unique(pattern[wanted], return_inverse=True)
        a, b, patterns = a[wanted], b[wanted], patterns[used]
    pattern = np.append(pairs.pattern, pattern + len(pairs.patterns)).astype(np.int32)
    return Pairs(
        np.append(pairs.a, a), np.append(pairs.b, b), pattern, np.vstack([pairs.patterns, patterns]), pairs.scanned
    )
