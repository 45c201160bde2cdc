"""Fit the full model by expectation-maximisation, with no labels.

Every pair is a link, a pair of relatives of some kind, or a pair of strangers.
"""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, Levels
from linkreview.engine.model.belief_propagation import BeliefPropagation
from linkreview.engine.model.edges import Edges
from linkreview.engine.model.link_model import HousemateDiscount
from linkreview.engine.model.m_distribution import LinkCounts, fit_couplings, fit_matches, match_prior
from linkreview.engine.model.pattern_counts import identical_pairs, thinned
from linkreview.engine.model.problem import Estimate, Pairs, Problem
from linkreview.engine.model.relatives import (
    CAUTION,
    RelativeClasses,
    across_files,
    densities,
    find_kinds,
    telling_apart,
)
from linkreview.engine.model.u_tree import fit_margins, fit_tree, independent

# The pairs, the tree and the relatives' shapes are costly to renew, so they are held through the steps of a stage.
_STEPS = (4, 8, 8, 8)
_STEP_OF_CONTEXT = 3
# Pairs whose weight is within this of theta are held one by one; the rest are known only by their patterns.
_DEPTH = 7.0
_LEAST_WEIGHT, _MOST_WEAK_SHARE, _WEAK_LINKS_ANYWAY = 3.0, 0.1, 10.0
# However many there seem to be, links with another given name teach m as at most this share of the rest.
_MOST_DOUBTFUL_SHARE = 0.25
_MOST_OTHER_PATTERNS = 8000
# A record has at most this many times more relatives of a kind in the other file than in its own.
_MOST_KIND_EXCESS = 2
# One sampled pair stands for thousands, so the links that it may stand for are limited.
_MOST_LINKS_PER_SAMPLED_PAIR = 3
# An excess up to this share of a cell's links may be links not yet found, which the tree would hide for good.
_UNFOUND_LINKS = 0.3


@dataclass(frozen=True, eq=False)
class _Stage:
    """The patterns that a stage works on: first those of `pairs`, then a weighted choice of the rest."""

    pairs: Pairs
    beliefs: BeliefPropagation
    patterns: Levels
    is_scanned: Flags
    inexact: Ints
    is_doubtful: Flags
    counts: Floats
    strangers: Floats
    kind_shapes: Floats
    kinds: Floats


@dataclass(frozen=True, eq=False)
class _Expected:
    """For each of a stage's patterns, its log odds, links and relatives; and a probability for each pair held."""

    log_odds: Floats
    linked: Floats
    related: Floats
    probabilities: Floats


def fit_by_expectation(problem: Problem) -> Estimate:
    fitting = _Fitting(problem)
    may_couple = problem.settings.dependence and problem.settings.messiness
    for number, steps in enumerate(_STEPS):
        stage = fitting.next_stage()
        for step in range(steps):
            problem.progress.report("Fitting the model", (number + step / steps) / len(_STEPS))
            expected = fitting.step(stage, rounds=2 if step else 4, coupled=may_couple and number > 0)
            if problem.settings.context and number and step == _STEP_OF_CONTEXT:
                fitting.context = problem.context(stage.pairs, expected.probabilities)
                stage.beliefs.set_context(*fitting.context)
        if number < len(_STEPS) - 1:
            fitting.renew_tables(stage, expected)
    return fitting.estimate(stage, expected)


def _without_phantoms(linked: Floats, weights: Floats, is_weak: Flags, records: int) -> Floats:
    """Weak links, messy and less likely than not, hide among millions of non-links. Any misfit of u there passes for
    more of them, and m widens to take in yet more. So those that look just like strangers are dropped, and the rest
    are held to a share of the strong links, and of the records that those leave free.
    """
    weak, strong = linked * (is_weak & (weights > _LEAST_WEIGHT)), linked * ~is_weak
    most = _MOST_WEAK_SHARE * min(strong.sum(), max(records - strong.sum(), 0)) + _WEAK_LINKS_ANYWAY
    return strong + weak * most / max(weak.sum(), most)


class _Fitting:
    """The parameters as they stand."""

    def __init__(self, problem: Problem) -> None:
        layout, evidence, comparison = problem.layout, problem.evidence, problem.plan.comparison
        self.problem, self.layout, self.evidence = problem, layout, evidence
        self.all_pairs = evidence.counts.sum()
        self.tables = layout.two_way(evidence.patterns, evidence.counts, evidence.is_scanned)
        self.identical = identical_pairs(problem.plan, layout) if evidence.unit else np.full(layout.size, np.nan)
        # In a tiny file a link is the only pair at its level, and must not be taken for how often strangers get there.
        own = np.array([np.diag(layout.alike * 1.0), np.zeros((layout.size, layout.size))])
        u = fit_margins(layout, self.tables - own, evidence.unit, self.identical)
        self.strangers = independent(layout, u)

        self.prior = match_prior(layout, [field.settings for field in comparison.fields], u)
        self.matches = fit_matches(layout, self.prior, problem.settings.messiness, u)
        self.kinds, self.doubt = RelativeClasses.none(layout), HousemateDiscount.none(layout)
        if problem.settings.relatives:
            self.kinds = find_kinds(comparison, problem.passes, layout, self.matches.margins, u, problem.progress)
            self.doubt = HousemateDiscount(telling_apart(comparison, layout, self.matches.margins, u), 1.0)
        self.couplings = Edges.none(layout)
        self.context: tuple[Floats, Floats] = np.zeros(comparison.n_a), np.zeros(comparison.n_b)
        accepted = problem.accepted_patterns()
        self.accepted = len(accepted)
        self.pinned = LinkCounts.of(layout, accepted, np.ones(len(accepted)))
        self.pinned_table = layout.joint_margins(accepted, np.ones(len(accepted)))
        # The fit starts with nearly no links and many relatives, so that m does not begin by describing relatives.
        self.links = 1.0 + self.accepted
        self.most_shares = np.tile(_MOST_KIND_EXCESS * self.kinds.per_record * min(problem.sizes) / self.all_pairs, 2)
        self.shares = self.most_shares / 6

    def next_stage(self) -> _Stage:
        problem, layout, evidence = self.problem, self.layout, self.evidence
        log_strangers = self.strangers.log_density(layout, evidence.patterns)
        coupling = self.couplings.total(layout, evidence.patterns)
        rough = self.matches.log_density(layout, evidence.patterns) + coupling - log_strangers
        theta = problem.theta(max(self.links, min(problem.sizes) / 4))
        changed = across_files(layout, self.kinds.shapes, self.matches.margins, self.strangers.margins)
        shapes = np.vstack([self.kinds.shapes, changed])
        compared = rough[: evidence.scanned].copy()
        likely = np.flatnonzero(compared > theta - _DEPTH)
        relatives = self.shares @ densities(layout, shapes, evidence.patterns[likely])
        compared[likely] -= np.log1p(relatives / (np.exp(log_strangers[likely]) + 1e-300))
        floor = problem.lowest_useful(compared, evidence.scan.counts, theta, _DEPTH)
        pairs = problem.undecided(problem.pairs_above(compared, floor))
        beliefs = BeliefPropagation(pairs.a, pairs.b, pairs.pattern, *problem.sizes)
        beliefs.set_context(*self.context)

        rough[: evidence.scanned] = compared
        importance = evidence.counts * (1 + np.exp(np.minimum(rough / 2, 10)))
        importance[pairs.scanned] = 0
        others, stands_for = thinned(importance, _MOST_OTHER_PATTERNS)
        places = np.append(pairs.scanned, others)
        patterns = evidence.patterns[places]
        return _Stage(
            pairs,
            beliefs,
            patterns,
            is_scanned=places < evidence.scanned,
            inexact=layout.inexact(patterns),
            is_doubtful=self.doubt.covers(layout, patterns),
            counts=evidence.counts[places] * np.append(np.ones(len(pairs.scanned)), stands_for),
            strangers=np.exp(log_strangers[places]) + 1e-300,
            kind_shapes=shapes,
            kinds=densities(layout, shapes, patterns),
        )

    def step(self, stage: _Stage, rounds: int, coupled: bool) -> _Expected:
        """Expect the links and relatives; then renew m, the number of links and the relatives' shares."""
        problem, layout, matches, held = self.problem, self.layout, self.matches, len(stage.pairs.scanned)
        relatives = self.shares @ stage.kinds
        log_m = layout.total(stage.patterns, matches.log_levels) + matches.log_messiness[stage.inexact]
        weights = log_m + self.couplings.total(layout, stage.patterns) - np.log(stage.strangers + CAUTION * relatives)
        log_odds = weights - problem.theta(self.links)
        # Pairs that are too light to hold, or were never compared, still hold links. Leaving those out would narrow m
        # at every step, until a level that true pairs do reach had no links at all.
        alone = np.exp(np.minimum(log_odds, 0)) * problem.both_free(self.links)
        most = np.where(stage.is_scanned, 1, _MOST_LINKS_PER_SAMPLED_PAIR / max(self.evidence.unit, 1))
        linked = stage.counts * np.minimum(alone / (1 + alone), most)
        probabilities = stage.beliefs.probabilities(log_odds[:held], rounds)
        linked[:held] = np.bincount(stage.pairs.pattern, probabilities, held)
        linked = _without_phantoms(linked, weights, (log_odds < 0) & (stage.inexact > 1), min(problem.sizes))

        self.links = float(linked.sum()) + self.accepted
        doubtful = linked @ stage.is_doubtful
        most_doubtful = _MOST_DOUBTFUL_SHARE * (self.links - doubtful) + 1
        self.doubt = HousemateDiscount(self.doubt.levels, most_doubtful / max(doubtful, most_doubtful))
        trusted = linked * np.where(stage.is_doubtful, self.doubt.trust, 1)
        counts = self.prior.plus(LinkCounts.of(layout, stage.patterns, trusted, stage.inexact)).plus(self.pinned)
        self.matches = fit_matches(layout, counts, problem.settings.messiness, self.strangers.margins, matches.odds)
        if coupled:
            self.couplings = fit_couplings(layout, layout.joint_margins(stage.patterns, trusted) + self.pinned_table)
        non_links = (stage.counts - linked) / (stage.strangers + relatives)
        shares = self.shares * (stage.kinds @ non_links) / self.all_pairs
        either_way = np.tile(shares.reshape(2, -1).sum(axis=0), 2)
        self.shares = shares * self.most_shares / np.maximum(either_way, self.most_shares)
        return _Expected(log_odds, linked, non_links * relatives, probabilities)

    def renew_tables(self, stage: _Stage, expected: _Expected) -> None:
        """The strangers, from the pairs that are neither links nor relatives."""
        layout, unit = self.layout, self.evidence.unit
        taken = layout.two_way(stage.patterns, expected.linked + expected.related, stage.is_scanned)
        taken[0] += self.pinned_table
        left = self.tables - taken
        u = fit_margins(layout, left, unit, self.identical - np.diag(taken.sum(axis=0)))
        self.strangers = independent(layout, u)
        if self.problem.settings.dependence:
            links = layout.joint_margins(stage.patterns, expected.linked) + self.pinned_table
            self.strangers = fit_tree(layout, u, left, unit, _UNFOUND_LINKS * links, self.matches.margins)

    def estimate(self, stage: _Stage, expected: _Expected) -> Estimate:
        # The sampler sees only the candidates, so the links expected elsewhere reach its m through the prior.
        unseen = expected.linked * (~stage.is_scanned | (expected.log_odds < -_DEPTH))
        prior = self.prior.plus(LinkCounts.of(self.layout, stage.patterns, unseen))
        used = self.shares * self.all_pairs > 0.05
        kinds = stage.kind_shapes[used], self.shares[used] / max(2 * self.shares.sum(), 1)
        model = self.problem.model(prior, self.matches, self.strangers, self.couplings, kinds, self.doubt)
        return Estimate(model, self.problem.theta(self.links), *self.context)
