"""The household model's pair odds, against enumeration of every way to join the households and link their members."""

import itertools
from collections import defaultdict

import numpy as np
import pytest

from linkreview.core.progress import Progress
from linkreview.engine.model.households.graph import PART, WHOLE
from linkreview.engine.model.households.homes import SORTS
from linkreview.engine.model.households.members import Members
from linkreview.engine.model.households.pair_odds import Claims, HouseholdPairs
from linkreview.engine.model.households.rates import SIZES, HouseholdRates
from linkreview.engine.model.households.terms import HouseholdTerms
from linkreview.engine.model.rivals import Rivals

FIRST, STAY = np.array([0.0, -3.0]), np.array([10.0, 0.25])
RATES = HouseholdRates(
    np.full((len(SORTS), SIZES, SIZES), FIRST[WHOLE]),
    np.full(len(SORTS), FIRST[PART]),
    np.tile(STAY, (len(SORTS), 1)).T,
)


class World:
    """`own` is (records of A, records of B), and `shared` (households of A, households of B)."""

    def __init__(self, homes_a, homes_b, own, shared):
        self.homes_a, self.homes_b, self.shared = np.array(homes_a), np.array(homes_b), np.array(shared, float)
        self.a, self.b = (rows.ravel() for rows in np.indices(np.shape(own)))
        self.own = np.ravel(own).astype(float)

    def matchings(self, first=0, taken=()):
        if first == len(self.homes_a):
            yield ()
            return
        yield from self.matchings(first + 1, taken)
        for b in set(range(len(self.homes_b))) - set(taken):
            yield from ((first * len(self.homes_b) + b, *rest) for rest in self.matchings(first + 1, (*taken, b)))

    def odds_of(self, pairs):
        groups, total = defaultdict(list), 0.0
        for pair in pairs:
            groups[self.homes_a[self.a[pair]], self.homes_b[self.b[pair]]].append(pair)
        for ways in itertools.product((WHOLE, PART), repeat=len(groups)):
            whole = [homes for homes, way in zip(groups, ways, strict=True) if way == WHOLE]
            if all(len(set(side)) == len(whole) for side in zip(*whole, strict=True)):
                total += np.prod(
                    [
                        np.exp(self.shared[homes] + FIRST[way] + self.own[own].sum()) * STAY[way] ** (len(own) - 1)
                        for (homes, own), way in zip(groups.items(), ways, strict=True)
                    ]
                )
        return total

    def marginals(self, odds_of, accepted=()):
        sums, total = np.zeros(len(self.own)), 0.0
        for pairs in self.matchings():
            odds = odds_of(list(pairs)) * set(accepted).issubset(pairs)
            sums[list(pairs)] += odds
            total += odds
        return sums / total

    def modelled(self, accepted=()):
        sorts, members = np.zeros(len(self.own), int), Members.of(self.homes_a, self.homes_b)
        pairs, none = HouseholdPairs(members, self.a, self.b), 0.0 * sorts
        alone = self.own + self.shared[self.homes_a[self.a], self.homes_b[self.b]]
        log_odds = pairs.odds(Claims(self.a, self.b, sorts, none, alone, self.own, none, none - np.inf), RATES, 24)[0]
        if accepted:
            rows = np.column_stack([self.a, self.b])[list(accepted)]
            is_open = ~np.isin(self.a, rows[:, 0]) & ~np.isin(self.b, rows[:, 1])
            log_odds = log_odds + HouseholdTerms(members, pairs.columns()).shifts(self.a, self.b, is_open, rows)
        return self.marginals(lambda some: np.exp(log_odds[some].sum()), accepted)

    def gap(self, accepted=()):
        return np.abs(self.modelled(accepted) - self.marginals(self.odds_of, accepted)).max()


def family(size, own, others=-6.0):
    return np.where(np.eye(size), own, others)


@pytest.mark.parametrize("shared", [-12, -8, -4])
def test_a_family_that_moved_together_matches_enumeration(shared):
    world = World([0] * 3, [0] * 3, family(3, [2.5, 1.5, 1.0]), [[shared]])
    assert world.gap() < 0.01
    assert world.gap(accepted=(0,)) < 0.01


def test_two_households_that_are_equally_like_a_third_share_it():
    world = World([0, 0], [0, 0, 1, 1], np.tile(family(2, 3.0), 2), [[-3, -3]])
    assert world.modelled()[0] == pytest.approx(0.5, abs=0.03)


def test_a_household_that_splits_keeps_both_parts():
    world = World([0] * 3, [0, 0, 1], family(3, 9.0), [[-2, -4]])
    assert world.gap() < 0.02
    assert world.modelled()[[0, 4, 8]].min() > 0.8


def test_random_streets_match_enumeration():
    gaps = []
    for rng in map(np.random.default_rng, range(30)):
        homes = (np.sort(np.append([0, 1], rng.integers(0, 2, 2))) for _ in "ab")
        own = family(4, rng.normal(3, 2, 4), rng.normal(-4, 2.5, (4, 4)))
        gaps.append(World(*homes, own, rng.normal(-5, 2, (2, 2))).gap())
    assert np.quantile(gaps, 0.9) < 0.01
    # Belief propagation between pairs of households is rough where all four compete for the same people.
    assert max(gaps) < 0.15


def test_independent_parts_give_the_odds_of_the_whole(monkeypatch):
    monkeypatch.setattr("linkreview.engine.model.rivals._PAIRS_IN_A_PART", 10)
    rng, people = np.random.default_rng(0), np.arange(120)
    members = Members.of(people // 3, people // 3)
    a, b = np.concatenate([members.pairs_between(np.arange(40), np.arange(40, 80)), rng.integers(0, 120, (2, 12))], 1)
    a, b = np.divmod(np.unique(a * 120 + b), 120)
    own, none = np.where(a == b, 4.0, -3.0) + rng.normal(0, 2, len(a)), np.zeros(len(a))
    claims = Claims(a, b, none.astype(int), none, own - rng.choice([2, 14], len(a)), own, none, none - 2)
    whole = Rivals(a, b, len(a)).odds(claims, members, RATES, 12)
    assert np.allclose(Rivals(a, b, len(a)).final_odds(claims, members, RATES, 12, Progress()), whole, atol=1e-4)
