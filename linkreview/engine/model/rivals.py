"""Pairs that compete for records and for households, and their probabilities given one another."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, sums_by
from linkreview.core.groups import gather, tally
from linkreview.engine.compare.hashes import compact, representatives
from linkreview.engine.model.belief_propagation import BeliefPropagation
from linkreview.engine.model.households.members import Members
from linkreview.engine.model.households.pair_odds import HouseholdPairs
from linkreview.engine.model.households.rates import HouseholdRates

# A pair fainter than this, with no households, enters the households' sums only beside a likelier one.
_WORTH_SUMMING = 1e-4
_PAIRS_IN_A_PART = 1 << 15


class Claims(NamedTuple):
    """One entry a pair: its rows, what it says of the two homes, and its log odds `alone`, with no households.

    `decided` is very large for an accepted pair, very small for one that is ruled out, and otherwise 0. `proposed`
    pairs are there for their households' sake. `own` is the log density as a link of what housemates do not share;
    the last two are its log densities as two different people (see Housemates).
    """

    a: Ints
    b: Ints
    sorts: Ints
    proposed: Flags
    decided: Floats
    alone: Floats
    own: Floats
    housemates: Floats
    counterparts: Floats


class Outcome(NamedTuple):
    """One entry a pair. `support` is the probability that other links join its two households."""

    probability: Floats
    log_odds: Floats
    support: Floats


class Rivals:
    """Belief propagation among some pairs, which goes on from where it was at the last call."""

    def __init__(self, a: Ints, b: Ints) -> None:
        self._people = BeliefPropagation(a, b)
        self._support: Floats = np.zeros(len(a))
        self.households: HouseholdPairs | None = None

    def alone(self, log_odds: Floats, decided: Floats, rounds: int) -> Outcome:
        return Outcome(self._people.probabilities(log_odds + decided, rounds), log_odds, self._support)

    def together(
        self, claims: Claims, members: Members, rates: HouseholdRates, rounds: int, isolated: bool = False
    ) -> Outcome:
        """If the pairs are `isolated`, no household of theirs has pairs with two others."""
        passes = 1 if self.households else 2
        if not self.households:
            active = np.ones(len(claims.a), bool) if isolated else self._worth_summing(claims, members)
            self.households = HouseholdPairs(members, claims.a, claims.b, claims.sorts, active)
        for _ in range(passes):
            # Two people are counterparts only if their households are two, which the other links may rule out.
            own = claims.own - np.logaddexp(claims.housemates, claims.counterparts + np.log(1 + 1e-9 - self._support))
            log_odds, self._support = self.households.odds(
                claims.alone, own, claims.decided, rates, 0 if isolated else max(rounds // 2 // passes, 1)
            )
        return self.alone(log_odds, claims.decided, rounds)

    def _worth_summing(self, claims: Claims, members: Members) -> Flags:
        rough = np.maximum(self._people.probabilities(claims.alone + claims.decided, 3), claims.proposed)
        groups = members.groups(claims.a, claims.b)
        return sums_by(groups, rough)[groups] > _WORTH_SUMMING


def independent_parts(members: Members, a: Ints, b: Ints) -> Iterator[tuple[Ints, bool]]:
    """The pairs in parts that have no household in common, and whether each part's pairs are isolated."""
    groups = members.groups(a, b)
    firsts = representatives(groups, int(groups.max(initial=-1)) + 1)
    sides = (compact(members.home[rows]) for rows in (a[firsts], b[firsts] + members.n_a))
    isolated = np.all([tally(homes, int(homes.max(initial=0)) + 1)[homes] == 1 for homes in sides], axis=0)
    part = isolated * (1 + np.cumsum(tally(groups, len(firsts)) * isolated) // _PAIRS_IN_A_PART)
    starts, order = gather(part[groups], int(part.max(initial=0)) + 1)
    return ((pairs, number > 0) for number, pairs in enumerate(np.split(order, starts[1:-1])) if len(pairs))


def solve_part(
    members: Members, rates: HouseholdRates, rounds: int, part: tuple[Claims, bool]
) -> tuple[Outcome, Floats]:
    """The outcome of one of `independent_parts`, and its columns of HouseholdTerms."""
    claims, isolated = part
    rivals = Rivals(claims.a, claims.b)
    outcome = rivals.together(claims, members, rates, rounds, isolated)
    assert rivals.households
    return outcome, rivals.households.columns()
