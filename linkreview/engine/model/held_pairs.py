"""The pairs that are weighed one by one: their context, their codes' tables, their households and their rivals."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linkreview.core.arrays import Floats, Ints, Levels, add_at, distinct, sums_by
from linkreview.core.constraints import pair_keys
from linkreview.engine.compare.hashes import compact
from linkreview.engine.model.error_chain import ErrorChain
from linkreview.engine.model.households.homes import HomeFields
from linkreview.engine.model.households.members import Members
from linkreview.engine.model.households.pair_odds import Claims
from linkreview.engine.model.pair_terms import HOUSEHOLD_SIZE, HouseholdModel, PairTerms
from linkreview.engine.model.problem import Pairs, Problem
from linkreview.engine.model.rivals import Rivals

# Two households that are this likely to share a link have all their members compared, whatever the blocking.
_WORTH_COMPARING = 0.003
# Two members whose odds would be lower than this, even if their households were one, are not held.
_LEAST_LOG_ODDS_TOGETHER = -7.0
# Two records that are this alike are more likely one person counted twice than two look-alikes.
_ODDS_OF_A_DUPLICATE = 50.0
# Whether one member of a household has a link goes this closely with whether another has.
_HOUSEMATES_CORRELATION = 0.5
_DECIDED = 1000.0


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
        # Fresh zeros would get their memory while being added to, when the window cannot have its turn.
        a, b = (np.full(records, 0, np.float32) for records in (n_a, n_b))
        probability = self.probability.astype(np.float32)
        add_at(a, self.a, probability)
        add_at(b, self.b, probability)
        return np.minimum(a, 1, out=a), np.minimum(b, 1, out=b)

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
        self._layout, self._chain, self._progress = problem.layout, chain, problem.progress
        constraints = problem.constraints
        a, b = constraints.accepted.T
        if terms.households and before:
            proposed_a, proposed_b = _proposed(problem, before)
            a, b = np.append(a, proposed_a), np.append(b, proposed_b)
        self.pairs = pairs = _with_more(problem, scanned, a, b, terms, chain)
        self.scanned = len(scanned.a)
        self.context = terms.context_a[pairs.a] + terms.context_b[pairs.b]
        self.decided = _DECIDED * (2.0 * constraints.pinned(pairs.a, pairs.b) - ~constraints.open(pairs.a, pairs.b))
        self._fields = terms.households.fields if terms.households else HomeFields.none(self._layout)
        self.sorts = self.sorts_of(pairs.patterns).astype(np.int8).take(pairs.pattern)
        self._members = terms.households and terms.households.members
        self._as_two_people: tuple[Floats, Floats] | None = None

    @cached_property
    def rivals(self) -> Rivals:
        return Rivals(self.pairs.a, self.pairs.b, self.scanned)

    def sorts_of(self, patterns: Levels) -> Ints:
        """What each pattern says of the two homes."""
        return self._fields.sorts(self._chain.states_of(self._layout, patterns) if self._chain else patterns)

    def expect(
        self, weights: Floats, theta: float, terms: PairTerms, chain: ErrorChain | None, rounds: int, last: bool = False
    ) -> Expected:
        """`weights` has one entry for each of the pairs' patterns. The `last` call gives the rivals' final odds."""
        alone, own = self._weighed(weights, theta, terms)
        if not (terms.households and chain):
            probability = self.rivals.people.probabilities(alone + self.decided, rounds)
            return Expected(self.pairs.a, self.pairs.b, probability, alone, *np.zeros((2, len(alone))))
        claims, households = self._claims(alone, own, terms.households, chain), terms.households
        log_odds, support = (
            self.rivals.final_odds(claims, households.members, households.rates, rounds, self._progress)
            if last
            else self.rivals.odds(claims, households.members, households.rates, rounds)
        )
        probability = self.rivals.people.probabilities(log_odds + self.decided, rounds)
        return Expected(self.pairs.a, self.pairs.b, probability, alone, log_odds - alone, support)

    def _weighed(self, weights: Floats, theta: float, terms: PairTerms) -> tuple[Floats, Floats]:
        """Each pair's log odds alone, and what the tables add for the fields that housemates do not share."""
        pairs = self.pairs
        alone, own = (weights - theta).take(pairs.pattern) + self.context, np.zeros(len(pairs.a))
        for table in terms.tables:
            added = table.weigh(pairs.a, pairs.b)
            alone += added
            if table.field != HOUSEHOLD_SIZE and not self._fields.shared[table.field]:
                own += added
        return alone, own

    def _claims(self, alone: Floats, own: Floats, households: HouseholdModel, chain: ErrorChain) -> Claims:
        pairs, housemates = self.pairs, households.housemates
        if not self._as_two_people:
            couples = households.members.are_couples(pairs.a, pairs.b)
            self._as_two_people = housemates.log_u(self._layout, pairs.patterns, pairs.pattern, couples)
        own += housemates.log_m(self._layout, chain, pairs.patterns).take(pairs.pattern)
        return Claims(pairs.a, pairs.b, self.sorts, self.decided, alone, own, *self._as_two_people)

    def variance_from_households(self, linked_a: Floats) -> float:
        """What the number of links gains in variance because a household's members are mostly linked all or none."""
        if not self._members:
            return 0.0
        some = np.flatnonzero((linked_a > 0) & (linked_a < 1))
        variance = linked_a[some] * (1 - linked_a[some].astype(np.float64))
        as_one = (sums_by(compact(self._members.home[some]), np.sqrt(variance)) ** 2).sum()
        return _HOUSEMATES_CORRELATION * float(max(as_one - variance.sum(), 0))


def _proposed(problem: Problem, before: Expected) -> tuple[Ints, Ints]:
    """The pairs of free members of two households that may well share a link."""
    members, free = problem.members, problem.free_records
    some = np.flatnonzero(before.probability > _WORTH_COMPARING / 10)
    homes_a, homes_b = members.home[before.a[some]], members.home[before.b[some] + members.n_a]
    if problem.settled:
        has_free = np.zeros(len(members.sizes), bool)
        has_free[members.home[free]] = True
        wanted = has_free[homes_a] & has_free[homes_b]
        some, homes_a, homes_b = some[wanted], homes_a[wanted], homes_b[wanted]
    keys, groups = np.unique(pair_keys(homes_a, homes_b), return_inverse=True)
    homes = np.divmod(keys[np.bincount(groups, before.probability[some]) > _WORTH_COMPARING], 1 << 32)
    a, b = members.pairs_between(*homes)
    both_free = free[a] & free[b + members.n_a]
    return a[both_free], b[both_free]


def _with_more(problem: Problem, pairs: Pairs, a: Ints, b: Ints, terms: PairTerms, chain: ErrorChain | None) -> Pairs:
    if not len(a):
        return pairs
    keys = distinct(pair_keys(a, b))
    of_free = problem.free_records[pairs.a]
    held = np.append(np.sort(pair_keys(pairs.a[of_free], pairs.b[of_free])), -1)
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
