"""Pairs that compete for records and for households, and their odds given one another."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, running_total, sums_by
from linkreview.core.groups import gather, tally
from linkreview.core.progress import Progress
from linkreview.engine.compare.hashes import representatives
from linkreview.engine.model.belief_propagation import BeliefPropagation, have_rivals
from linkreview.engine.model.households.members import Members
from linkreview.engine.model.households.pair_odds import Claims, HouseholdPairs, Odds
from linkreview.engine.model.households.rates import HouseholdRates
from linkreview.engine.model.households.terms import TERM_COLUMNS, term_columns

# A pair fainter than this, with no households, enters the households' sums only beside a likelier one.
_WORTH_SUMMING = 1e-4
_PAIRS_IN_A_PART, _FIRST_SURE_PART, _SURE = 1 << 15, 2, 0.9999


class Part(NamedTuple):
    claims: Claims
    rounds: int
    is_sure: bool


class Rivals:
    """Only the `active` pairs enter the households' sums. The others are too faint to support or compete with anyone.

    The pairs from number `scanned` on are there for their households' sake, and are always active.
    """

    def __init__(self, a: Ints, b: Ints, scanned: int) -> None:
        self.people, self._scanned = BeliefPropagation(a, b), scanned
        self.households: HouseholdPairs | None = None

    def odds(self, claims: Claims, members: Members, rates: HouseholdRates, rounds: int) -> tuple[Floats, Floats]:
        """Each pair's log odds, and the probability that other links join its two households."""
        if not self.households:
            self._choose_active(claims, members)
            self.households = HouseholdPairs(members, claims.a[self.active], claims.b[self.active])
        solved = self.households.odds(claims.take(self.active), rates, rounds)
        return self._with_the_faint(claims, members, rates, [(self.active, solved)])

    def final_odds(
        self, claims: Claims, members: Members, rates: HouseholdRates, rounds: int, progress: Progress
    ) -> tuple[Floats, Floats]:
        """The same as a first call of `odds`, but in parts, which bounds the memory."""
        groups, rough = self._choose_active(claims, members)
        parts = _independent_parts(claims, members, self.active, groups, rough > _SURE)
        work = (
            Part(claims.take(pairs), rounds if number == 0 else 0, number >= _FIRST_SURE_PART)
            for number, pairs in enumerate(parts)
        )
        self._places = representatives(np.concatenate([*parts, self._faint]), len(groups))
        self._columns, solved, done = np.empty((len(groups), TERM_COLUMNS), np.float32), [], 0
        for odds, columns in progress.distribute(partial(solve_part, members, rates), work):
            self._columns[done : done + len(columns)], done = columns, done + len(columns)
            solved.append(odds)
        faint = claims.take(self._faint)
        own, stay = faint.own_weights(0.0), rates.stay.take(faint.sorts, 1)
        shared = faint.first_links(members, rates) - own - np.log(stay)
        self._columns[done:] = term_columns(own, shared, np.ones(1), np.zeros(1), stay)
        return self._with_the_faint(claims, members, rates, zip(parts, solved, strict=True))

    def term_columns(self, pairs: Ints) -> Floats:
        """Those of HouseholdTerms, once the final odds are known."""
        return self._columns.take(self._places.take(pairs), axis=0)

    def _choose_active(self, claims: Claims, members: Members) -> tuple[Ints, Floats]:
        """Returns the number of each pair's pair of households, and its probability with no households."""
        rough = self.people.probabilities(claims.alone + claims.decided, 3)
        groups = members.groups(claims.a, claims.b)
        worth_summing = sums_by(groups, rough) > _WORTH_SUMMING
        worth_summing[groups[self._scanned :]] = True
        self.active, self._faint = np.flatnonzero(worth_summing[groups]), np.flatnonzero(~worth_summing[groups])
        return groups, rough

    def _with_the_faint(
        self, claims: Claims, members: Members, rates: HouseholdRates, solved: Iterable[tuple[Ints, Odds]]
    ) -> tuple[Floats, Floats]:
        (log_odds, support), free = np.zeros((2, len(claims.a))), np.ones(len(members.home), np.float32)
        for pairs, odds in solved:
            log_odds[pairs], support[pairs], free[odds.seated] = odds.log_odds, odds.support, odds.free
        faint = claims.take(self._faint)
        whole, part = faint.first_links(members, rates)
        both_free = free[faint.a].astype(np.float64) * free[faint.b + members.n_a]
        log_odds[self._faint] = part + np.log1p(np.exp(whole - part) * both_free)
        return log_odds, support


def _independent_parts(claims: Claims, members: Members, pairs: Ints, groups: Ints, is_sure: Flags) -> list[Ints]:
    """These pairs, in parts with no household in common.

    Only in the first does a household have pairs with two others, and only in the first two is any pair not sure.
    """
    groups, count = groups[pairs], int(groups.max(initial=-1)) + 1
    sizes = tally(groups, count)
    used = np.flatnonzero(sizes)
    firsts, isolated = pairs[representatives(groups, count)[used]], np.zeros(count, bool)
    isolated[used] = ~have_rivals(members.home[claims.a[firsts]], members.home[claims.b[firsts] + members.n_a])
    sure = isolated & (tally(groups[~is_sure[pairs]], count) == 0)
    part = np.where(sure, _FIRST_SURE_PART + running_total(sizes * sure, np.int32)[1:] // _PAIRS_IN_A_PART, isolated)
    starts, order = gather(part[groups], int(part.max(initial=0)) + 1)
    return np.split(pairs[order], starts[1:-1])


def solve_part(members: Members, rates: HouseholdRates, part: Part) -> tuple[Odds, Floats]:
    """The odds of one part's pairs after so many rounds, and their columns of HouseholdTerms."""
    claims, rounds, is_sure = part
    households = HouseholdPairs(members, claims.a, claims.b, is_sure)
    return households.odds(claims, rates, rounds), households.columns()
