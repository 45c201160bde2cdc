"""Fit the full model by expectation-maximisation, with no labels."""

import numpy as np

from linkreview.core.arrays import Floats
from linkreview.model import relatives
from linkreview.model.evidence import identical_pairs
from linkreview.model.expected_links import Beliefs
from linkreview.model.link_model import LinkModel
from linkreview.model.matches import fit_matches, match_prior
from linkreview.model.problem import Problem
from linkreview.model.relatives import Kinds
from linkreview.model.strangers import fit_margins, fit_tree, independent

# The pairs, the tree and the relatives' shapes are costly to renew, so they are held through the steps of a stage.
_STEPS = (4, 8, 16)
_DEPTH, _PAIRS_PER_RECORD = 7.0, 6.0
_MOST_PATTERNS_FOR_KINDS = 15_000
CAP = 2.0
DEBUG = False


def fit_by_expectation(problem: Problem, kinds: Kinds) -> tuple[LinkModel, float]:
    """The model and its theta."""
    layout, evidence, switches = problem.layout, problem.evidence, problem.settings
    scanned, total = evidence.scanned, evidence.counts.sum()
    is_scanned = np.arange(len(evidence.counts)) < scanned
    parts = [layout.joint_margins(evidence.patterns, evidence.counts * part) for part in (is_scanned, ~is_scanned)]
    known = identical_pairs(problem.plan, layout) if evidence.unit else np.full(layout.size, np.nan)
    u = fit_margins(layout, np.diag(parts[0]), np.diag(parts[1]), evidence.unit, known)
    prior = match_prior(layout, [field.settings for field in problem.plan.comparison.fields], u)
    accepted = problem.accepted_patterns()
    pinned_levels = layout.margins(accepted, np.ones(len(accepted)))
    pinned_inexact = np.bincount(layout.inexact(accepted), minlength=layout.fields + 1)

    strangers = independent(layout, u)
    matches = fit_matches(layout, prior, 0 * u, 0 * prior.inexact if switches.messiness else None, u)
    # Starting with nearly no links and many relatives, m has to earn every pair that relatives could explain.
    links = 1.0 + len(accepted)
    most = np.tile(CAP * kinds.per_record * min(problem.sizes), 2)
    sizes = most / CAP / 4
    linked = np.zeros(len(evidence.counts))
    for stage, steps in enumerate(_STEPS):
        shapes = np.vstack([kinds.shapes, relatives.across_files(layout, kinds.shapes, matches.margins, u)])
        log_strangers = strangers.log_density(layout, evidence.patterns)
        rough = matches.log_density(layout, evidence.scan.patterns) - log_strangers[:scanned]
        theta = problem.theta(max(links, min(problem.sizes) / 4))
        pairs = problem.undecided(
            problem.pairs_above(rough, problem.lowest_useful(rough, theta, _DEPTH, _PAIRS_PER_RECORD))
        )
        beliefs = Beliefs(pairs.a, pairs.b, pairs.pattern, *problem.sizes)
        inexact = layout.inexact(pairs.patterns)
        pair_kinds = np.exp(relatives.log_densities(layout, shapes, pairs.patterns))
        pair_strangers = np.exp(log_strangers[pairs.scanned])
        some, stands_for = _thinned(
            evidence.counts, np.append(rough, np.full(len(linked) - scanned, -np.inf)) > theta - 3
        )
        some_kinds = np.exp(relatives.log_densities(layout, shapes, evidence.patterns[some]))
        some_strangers = np.exp(log_strangers[some])

        for step in range(steps):
            problem.progress.report("Fitting the model", (stage + step / steps) / len(_STEPS))
            log_u = np.log(pair_strangers + sizes / total @ pair_kinds + 1e-300)
            log_m = layout.total(pairs.patterns, matches.log_levels) + matches.log_messiness[inexact]
            expected = beliefs.probabilities(log_m - log_u - problem.theta(links), 2 if step else 4)
            by_pattern = np.bincount(pairs.pattern, expected, len(pairs.patterns))
            links = by_pattern.sum() + len(accepted)
            by_count = np.bincount(inexact, by_pattern, layout.fields + 1) + pinned_inexact
            at_levels = layout.margins(pairs.patterns, by_pattern) + pinned_levels
            matches = fit_matches(layout, prior, at_levels, by_count if switches.messiness else None, u, matches.odds)
            linked[:] = 0
            linked[pairs.scanned] = by_pattern
            non_links = np.maximum(evidence.counts[some] - linked[some], 0) * stands_for
            share = non_links / (total * some_strangers + sizes @ some_kinds + 1e-300)
            sizes = np.minimum(sizes * (some_kinds @ share), most)
        if DEBUG:
            print(
                "   stage",
                stage,
                "links",
                round(links),
                "pairs",
                len(pairs.a),
                "patterns",
                len(pairs.patterns),
                len(linked),
                len(some),
                np.round(sizes),
                np.round(most[: len(most) // 2]),
            )

        if stage < len(_STEPS) - 1:
            explained = linked.copy()
            related = sizes @ some_kinds
            explained[some] += non_links * related / (total * some_strangers + related + 1e-300)
            taken = [layout.joint_margins(evidence.patterns, explained * part) for part in (is_scanned, ~is_scanned)]
            taken[0] += layout.joint_margins(accepted, np.ones(len(accepted)))
            left = [part - gone for part, gone in zip(parts, taken, strict=True)]
            u = fit_margins(layout, np.diag(left[0]), np.diag(left[1]), evidence.unit, known - np.diag(sum(taken)))
            strangers = (
                fit_tree(layout, u, *left, evidence.unit, matches.margins)
                if switches.dependence
                else independent(layout, u)
            )
    used = sizes > 0.05
    return problem.model(
        prior, matches, strangers, (shapes[used], np.minimum(sizes[used] / total, 0.5 / max(len(sizes), 1)))
    ), problem.theta(links)


def _thinned(counts: Floats, important: Floats) -> tuple[Floats, Floats]:
    """Some of the patterns, and how many each stands for: the important ones, and others in proportion to count."""
    chance = np.ones(len(counts))
    for part in (important, ~important):
        if part.sum() > _MOST_PATTERNS_FOR_KINDS:
            size = np.sqrt(counts[part])
            chance[part] = np.minimum(size * _MOST_PATTERNS_FOR_KINDS / size.sum(), 1)
    some = np.flatnonzero(np.diff(np.floor(np.cumsum(chance) + 1e-6), prepend=0))
    return some, 1 / chance[some]
