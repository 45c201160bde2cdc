"""Large files: learn the model from a sample, settle the plain links, and spend the later passes on the rest.

The first passes compare all the records, and find most links. Given the links of everyone else, the records of a
sample of households and those still free in the other file are a linkage problem of their own, with the same m and the
same cost of a link. The model that is fitted there is then applied to all.
"""

from dataclasses import replace
from itertools import compress

import numpy as np

from linkreview.core.arrays import Flags, Ints
from linkreview.core.progress import Progress
from linkreview.core.settings.fields_and_passes import Pass
from linkreview.engine.compare.blocking import FIRST_PASSES, Plan, narrow_pairs, plan
from linkreview.engine.compare.comparison import Comparison
from linkreview.engine.model.belief_propagation import BeliefPropagation, strongest_rivals
from linkreview.engine.model.expectation import fit_by_expectation
from linkreview.engine.model.fitted_parameters import FittedParameters
from linkreview.engine.model.held_pairs import Expected
from linkreview.engine.model.link_model import LinkModel
from linkreview.engine.model.m_distribution import match_prior
from linkreview.engine.model.non_links import NonLinks
from linkreview.engine.model.pattern_counts import with_sample
from linkreview.engine.model.problem import Pairs, Problem, scan_plan

# The model is learned from a sample that holds about this many of the links that the first passes find. Where they link
# under this share of the smaller file, more links are in doubt, and the sample is up to so many times larger.
_SAMPLED_LINKS, _EASY, _MOST_TIMES_MORE = 12_000, 0.85, 4
# A link is plain if its log odds are above this, and if its weight is as far above that of any rival.
_PLAIN = 9.0
# A pass counts as narrow, links and housemates included, up to this many times the pairs that are aimed at.
_NARROW = 4
_DEPTH, _ROUNDS = 7.0, 6


def first_round(comparison: Comparison, passes: tuple[Pass, ...], progress: Progress) -> tuple[tuple[Pass, ...], Plan]:
    """The passes with the narrow ones among the first few moved to the front, and the plan of those."""
    planned = plan(comparison, passes[:FIRST_PASSES], progress)
    sizes = np.array(planned.pairs_by_pass)
    if not sizes.any():
        return passes, plan(comparison, passes, progress)
    widest = max(_NARROW * narrow_pairs(comparison), sizes[sizes > 0].min())
    if sizes.max() <= widest:
        return passes, planned
    narrow = list(compress(passes, sizes <= widest))
    return (*narrow, *(other for other in passes if other not in narrow)), plan(comparison, narrow, progress)


def fit_in_rounds(first: Problem) -> tuple[Problem, FittedParameters]:
    """`first` holds the pairs of the first passes. Returns the problem with the pairs of all, and its estimate."""
    likely = _likely_links(first)
    links = max(len(likely), 1)
    share = _SAMPLED_LINKS * min(max(_EASY * min(first.sizes) / links, 1) ** 2, _MOST_TIMES_MORE) / links
    if share > 0.5:  # a sample would save little
        whole = first
        if len(first.passes) > len(first.plan.pairs_by_pass):
            planned = plan(first.plan.comparison, first.passes, first.progress)
            whole = first.on(planned, first.constraints, first.evidence.scan)
        return whole, fit_by_expectation(whole)
    side = int(first.sizes[1] <= first.sizes[0])
    in_sample = first.sampled_households(side, share)
    first, learned = _learned_from(_sample_problem(first, likely, side, in_sample), first)
    settled = _plain_links(first, learned.model, learned.theta)
    whole = _with_later_passes(first, settled, learned.model)
    rough = _rough_links(whole, learned, settled)
    # Households make links that the rough count lacks. The sample shows how many.
    assert learned.expected
    lacking = learned.expected.probability.sum() - rough.probability @ in_sample[(rough.a, rough.b)[side]]
    theta = whole.theta(rough.probability.sum() + lacking / in_sample.mean(), learned.beyond / in_sample.mean())
    terms = learned.terms.with_context(whole, rough.linked(*first.lengths), afresh=True)
    return whole, replace(learned, theta=theta, terms=terms, expected=rough)


def _likely_links(first: Problem) -> Ints:
    """(links, 2), by the prior on m and the decisions. Some are housemates, which does no harm to the sample."""
    layout, u, constraints = first.layout, NonLinks(first).strangers.margins, first.constraints
    m = match_prior(layout, [field.settings for field in first.plan.comparison.fields], u).levels
    weights = layout.total(first.evidence.scan.patterns, layout.level_weights(m, u))
    pairs = first.pairs_above(weights, first.theta(min(first.sizes) / 2))
    own = pairs.weighed(weights)
    best = (own > strongest_rivals(pairs.a, pairs.b, own)) & constraints.open(pairs.a, pairs.b)
    return np.vstack([np.column_stack([pairs.a[best], pairs.b[best]]), constraints.accepted])


def _sample_problem(first: Problem, likely: Ints, side: int, in_sample: Flags) -> Problem:
    """The sampled records of one file, against all of the other's that no one else is likely to have taken."""
    available = np.ones(first.lengths[1 - side], bool)
    available[likely[~in_sample[likely[:, side]], 1 - side]] = False
    rows = _rows(first, *((available, in_sample) if side else (in_sample, available)))
    accepted = first.constraints.accepted
    constraints = replace(first.constraints, accepted=accepted[in_sample[accepted[:, side]]])
    return first.on(plan(first.plan.comparison, first.passes, first.progress, *rows), constraints)


def _learned_from(sample: Problem, first: Problem) -> tuple[Problem, FittedParameters]:
    """The whole files' problem and the sample's estimate, made to suit each other.

    Relatives are a smaller share of the pairs of the whole files, and a link there needs more weight to stand alone.
    """
    learned, first = fit_by_expectation(sample), replace(first, prior_offset=sample.prior_offset)
    shares = learned.model.kind_shares * max(sample.sizes) / max(first.sizes)
    return first, replace(learned, model=replace(learned.model, kind_shares=shares, enough_weight=first.enough_weight))


def _plain_links(first: Problem, model: LinkModel, theta: float) -> Pairs:
    weights = first.weigh_scan(model.weigh_as_learned)
    pairs = first.pairs_above(weights, theta)
    own = pairs.weighed(weights)
    plain = own > np.maximum(strongest_rivals(pairs.a, pairs.b, own), theta) + _PLAIN
    plain &= model.has_support(pairs.patterns)[pairs.pattern]
    return pairs.take(plain & first.constraints.open(pairs.a, pairs.b))


def _with_later_passes(first: Problem, settled: Pairs, model: LinkModel) -> Problem:
    partner_a, free_b = np.full(first.lengths[0], -1, np.int32), np.ones(first.lengths[1], bool)
    partner_a[settled.a], free_b[settled.b] = settled.b, False
    later = first.passes[len(first.plan.pairs_by_pass) :]
    if later and free_b.any() and len(settled.a) < first.lengths[0]:
        planned = plan(first.plan.comparison, later, first.progress, *_rows(first, partner_a < 0, free_b))
        scan = scan_plan(planned, first.progress, first.evidence.scan, model.weigh_as_learned)
        first = replace(first, evidence=with_sample(scan, first.plan, 0, first.progress))
    return replace(first, settled=(partner_a, ~free_b))


def _rough_links(whole: Problem, learned: FittedParameters, settled: Pairs) -> Expected:
    """The settled links, and the probabilities of the pairs of other records with no regard to households."""
    assert whole.settled
    (partner_a, settled_b), weights = whole.settled, whole.weigh_scan(learned.model.weigh_as_learned)
    pairs = whole.pairs_above(weights, learned.theta - _DEPTH, lambda a, b, _: (partner_a[a] < 0) & ~settled_b[b])
    pairs = pairs.take(whole.constraints.open(pairs.a, pairs.b))
    log_odds = pairs.weighed(weights) - learned.theta
    log_odds = sum((table.weigh(pairs.a, pairs.b) for table in learned.terms.tables), log_odds)
    probability = BeliefPropagation(pairs.a, pairs.b).probabilities(log_odds, _ROUNDS)
    a, b = np.hstack([[pairs.a, pairs.b], [settled.a, settled.b], whole.constraints.accepted.T])
    none = np.broadcast_to(0.0, len(a))
    return Expected(a, b, np.append(probability, np.ones(len(a) - len(probability))), none, none, none)


def _rows(first: Problem, chosen_a: Flags, chosen_b: Flags) -> tuple[Ints, Ints]:
    return first.plan.rows_a[chosen_a[first.plan.rows_a]], first.plan.rows_b[chosen_b[first.plan.rows_b]]
