"""McVeigh & Murray's penalized-likelihood estimate: assign links, update m and u, and repeat (their appendix A)."""

import numpy as np

from linkreview.core.arrays import Floats
from linkreview.engine.model.assignment import best_assignment
from linkreview.engine.model.fitted_parameters import FittedParameters
from linkreview.engine.model.link_model import LinkModel
from linkreview.engine.model.m_distribution import LinkCounts, MDistribution, match_prior, stated_prior, with_blanks_as
from linkreview.engine.model.pair_terms import PairTerms
from linkreview.engine.model.problem import Problem
from linkreview.engine.model.u_tree import independent

_MOST_ROUNDS = 50


def fit_penalized(problem: Problem) -> FittedParameters:
    layout, evidence = problem.layout, problem.evidence
    fields = [field.settings for field in problem.plan.comparison.fields]
    u_counts = layout.margins(evidence.patterns, evidence.counts)
    u_counts += stated_prior(layout, fields, "u_prior", np.ones(layout.size))
    prior = match_prior(layout, fields, layout.normalised(u_counts))
    accepted = problem.accepted_patterns()
    pinned = layout.margins(accepted, np.ones(len(accepted)))

    def maximised(linked: Floats) -> LinkModel:
        u = layout.normalised(np.maximum(u_counts - linked, 0.5))
        counts = LinkCounts(prior.levels + linked, prior.bands + linked).by_level(layout)
        matches = MDistribution(with_blanks_as(layout, counts, u))
        return problem.model(prior, matches, independent(layout, u), u_counts=u_counts)

    linked, theta = np.zeros(layout.size), problem.theta(min(problem.sizes) / 2)
    model, pairs = maximised(linked), None
    for done in range(_MOST_ROUNDS):
        problem.progress.report("Fitting the model", done / _MOST_ROUNDS)
        weights = model.weigh(evidence.scan.patterns)
        if pairs is None or (np.delete(weights, pairs.scanned) > theta).any():
            pairs = problem.pairs_above(weights, theta - 3)
            pairs = pairs.take(problem.constraints.open(pairs.a, pairs.b))
        patterns = pairs.pattern[best_assignment(pairs.a, pairs.b, pairs.weighed(weights) - theta)]
        before, linked = linked, pinned + layout.margins(pairs.patterns[patterns], np.ones(len(patterns)))
        model, theta = maximised(linked), problem.theta(len(patterns) + len(accepted))
        if done and np.array_equal(before, linked):
            break
    return FittedParameters(model, theta, PairTerms.none(*problem.lengths))
