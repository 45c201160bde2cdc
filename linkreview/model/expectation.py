"""Fit the full model by expectation-maximisation, with no labels.

Every pair is a link, a pair of relatives of some kind, or a pair of strangers.
"""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Floats, Ints, Levels
from linkreview.model.edges import Edges
from linkreview.model.evidence import identical_pairs, thinned
from linkreview.model.expected_links import Beliefs
from linkreview.model.layout import Layout
from linkreview.model.matches import LinkCounts, Matches, fit_couplings, fit_matches, match_prior
from linkreview.model.problem import Estimate, Problem
from linkreview.model.relatives import CAUTION, across_files, densities, learn_kinds
from linkreview.model.strangers import fit_margins, fit_tree, independent

# The pairs, the tree and the relatives' shapes are costly to renew, so they are held through the steps of a stage.
_STEPS = (4, 8, 8, 8)
_DEPTH = 7.0
_MOST_OTHER_PATTERNS = 8000
# A record has at most this many times more relatives of a kind in the other file than in its own.
_MOST_KIND_EXCESS = 3
# One sampled pair stands for thousands, so the links that it may stand for are limited.
_MOST_LINKS_PER_SAMPLED_PAIR = 3
# An excess up to this share of a cell's links may be links not yet found, which the tree would hide for good.
_UNFOUND_LINKS = 0.3


@dataclass(frozen=True, eq=False)
class _View:
    """The patterns that a stage works on: first those whose pairs are in hand, then a weighted choice of the rest."""

    places: Ints
    patterns: Levels
    inexact: Ints
    counts: Floats
    most_links: Floats
    strangers: Floats
    kinds: Floats
    coupling: Floats

    def weights(self, layout: Layout, matches: Matches, kind_shares: Floats) -> Floats:
        u = self.strangers + CAUTION * kind_shares @ self.kinds + 1e-300
        return (
            layout.total(self.patterns, matches.log_levels)
            + matches.log_messiness[self.inexact]
            + self.coupling
            - np.log(u)
        )


def fit_by_expectation(problem: Problem) -> Estimate:
    layout, evidence, messiness = problem.layout, problem.evidence, problem.settings.messiness
    scanned, total = evidence.scanned, evidence.counts.sum()
    tables = layout.two_way(evidence.patterns, evidence.counts, evidence.is_scanned)
    known = identical_pairs(problem.plan, layout) if evidence.unit else np.full(layout.size, np.nan)
    u = fit_margins(layout, *map(np.diag, tables), evidence.unit, known)
    strangers = independent(layout, u)
    comparison = problem.plan.comparison
    files = [comparison.within("a"), comparison.within("b")] if problem.settings.relatives else []
    kinds = learn_kinds(files, problem.passes, layout, u, problem.progress)
    couplings = Edges.none(layout)
    context = np.zeros(comparison.n_a), np.zeros(comparison.n_b)
    prior = match_prior(layout, [field.settings for field in problem.plan.comparison.fields], u)
    accepted = problem.accepted_patterns()
    pinned = LinkCounts.of(layout, accepted, np.ones(len(accepted)))
    matches = fit_matches(layout, prior, messiness, u)
    # Starting with nearly no links and many relatives, m has to earn every pair that relatives could explain.
    links = 1.0 + len(accepted)
    most_shares = np.tile(_MOST_KIND_EXCESS * kinds.per_record * min(problem.sizes) / total, 2)
    shares = most_shares / 8

    for stage, steps in enumerate(_STEPS):
        shapes = np.vstack([kinds.shapes, across_files(layout, kinds.shapes, matches.margins, u)])
        log_strangers = strangers.log_density(layout, evidence.patterns)
        rough = (
            matches.log_density(layout, evidence.patterns) + couplings.total(layout, evidence.patterns) - log_strangers
        )
        theta = problem.theta(max(links, min(problem.sizes) / 4))
        floor = problem.lowest_useful(rough[:scanned], evidence.scan.counts, theta, _DEPTH)
        pairs = problem.undecided(problem.pairs_above(rough[:scanned], floor))
        beliefs, held = Beliefs(pairs.a, pairs.b, pairs.pattern, *problem.sizes), len(pairs.scanned)
        beliefs.set_context(*context)
        importance = evidence.counts * (1 + np.exp(np.minimum(rough / 2, 10)))
        importance[pairs.scanned] = 0
        others, stands_for = thinned(importance, _MOST_OTHER_PATTERNS)
        places = np.append(pairs.scanned, others)
        patterns = evidence.patterns[places]
        counts = evidence.counts[places] * np.append(np.ones(held), stands_for)
        view = _View(
            places,
            patterns,
            layout.inexact(patterns),
            counts,
            counts * np.where(places < scanned, 1, _MOST_LINKS_PER_SAMPLED_PAIR / max(evidence.unit, 1)),
            np.exp(log_strangers[places]),
            densities(layout, shapes, patterns),
            couplings.total(layout, patterns),
        )
        for step in range(steps):
            problem.progress.report("Fitting the model", (stage + step / steps) / len(_STEPS))
            weights = view.weights(layout, matches, shares)
            log_odds = weights - problem.theta(links)
            # Pairs that are too light to hold, or were never compared, still hold links. Leaving those out would
            # narrow m at every step, until a level that true pairs do reach had no links at all.
            alone = np.exp(np.minimum(log_odds, 0)) * problem.both_free(links)
            linked = np.minimum(counts * alone / (1 + alone), view.most_links)
            probabilities = beliefs.probabilities(log_odds[:held], 2 if step else 4)
            linked[:held] = np.bincount(pairs.pattern, probabilities, held)
            if problem.settings.context and stage and step % 4 == 3 and step < steps - 1:
                context = problem.context(pairs, probabilities)
                beliefs.set_context(*context)
            links = linked.sum() + len(accepted)
            found = LinkCounts.of(layout, patterns, linked, view.inexact)
            matches = fit_matches(layout, prior.plus(found).plus(pinned), messiness, u, matches.odds)
            mixed = view.strangers + shares @ view.kinds + 1e-300
            related = (counts - linked) * (1 - view.strangers / mixed)
            shares = np.minimum(shares * (view.kinds @ ((counts - linked) / mixed)) / total, most_shares)

        if stage < len(_STEPS) - 1:
            link_table = layout.joint_margins(patterns, linked) + layout.joint_margins(accepted, np.ones(len(accepted)))
            taken = layout.two_way(patterns, linked + related, places < scanned)
            taken[0] += layout.joint_margins(accepted, np.ones(len(accepted)))
            left = tables - taken
            u = fit_margins(layout, *map(np.diag, left), evidence.unit, known - np.diag(taken.sum(axis=0)))
            strangers = independent(layout, u)
            if problem.settings.dependence and messiness:
                couplings = fit_couplings(layout, link_table)
            if problem.settings.dependence:
                strangers = fit_tree(layout, u, *left, evidence.unit, _UNFOUND_LINKS * link_table, matches.margins)

    used = shares * total > 0.05
    unseen = LinkCounts.of(layout, patterns, linked * ((places >= scanned) | (log_odds < -_DEPTH)))
    shares = shares[used] / max(2 * shares.sum(), 1)
    return Estimate(
        problem.model(prior.plus(unseen), matches, strangers, couplings, (shapes[used], shares)),
        problem.theta(links),
        *context,
    )
