"""A fitted model -> the pairs worth keeping, and the Fit that holds them."""

import numpy as np

from linkreview.core.arrays import Floats, Ints
from linkreview.engine.compare.hashes import Numbering, combined
from linkreview.engine.model.assignment import best_assignment
from linkreview.engine.model.belief_propagation import BeliefPropagation
from linkreview.engine.model.fit_result import Fit
from linkreview.engine.model.problem import Estimate, Pairs, Problem

_DEPTH = 12.0
_HISTOGRAM_BINS = 200
# Context is rounded to this, so that pairs still fall into few patterns.
_CONTEXT_STEP = 0.25
_FEW_RECORDS = 20


def finished_fit(problem: Problem, estimate: Estimate, w0: float | None) -> Fit:
    """Keeps every pair above `w0`, if that is lower than the fit would go by itself."""
    scan, constraints, theta = problem.evidence.scan, problem.constraints, estimate.theta
    weights = estimate.model.weigh(scan.patterns)
    contexts = estimate.context_a, estimate.context_b
    steps_a, steps_b = (np.round(context / _CONTEXT_STEP).astype(np.int16) for context in contexts)
    highest_floor = np.inf if w0 is None else w0 - 1e-6
    floor = min(problem.lowest_useful(weights, scan.counts, theta, _DEPTH), highest_floor)
    pairs, context = _pairs_in_context(problem, weights, floor, steps_a, steps_b)
    kept_weights = weights[pairs.scanned] + context
    in_hand = np.bincount(pairs.pattern, minlength=len(kept_weights))
    floor = max(floor, min(problem.lowest_useful(kept_weights, in_hand, theta, _DEPTH), highest_floor))
    in_hand *= kept_weights > floor
    order = _heaviest_first(problem, pairs, kept_weights)[: in_hand.sum()]
    a, b, pattern = pairs.a[order], pairs.b[order], pairs.pattern[order]

    problem.progress.report("Assigning the links")
    undecided, pinned = np.flatnonzero(constraints.open(a, b)), constraints.pinned(a, b)
    free = a[undecided], b[undecided], pattern[undecided]
    rough = pinned.astype(np.float32)
    rough[undecided] = BeliefPropagation(*free, *problem.sizes).probabilities(kept_weights - theta, 8)
    chosen = best_assignment(free[0], free[1], kept_weights[free[2]] - theta)

    dropped = scan.counts - np.bincount(pairs.scanned, in_hand, len(weights)).astype(np.int64)
    odds_dropped = dropped @ np.exp(np.minimum(np.minimum(weights, floor) - theta, 0))
    shown = np.append(np.clip(weights, min(floor, 0) - 30, floor), kept_weights)
    counts, edges = np.histogram(shown, _HISTOGRAM_BINS, weights=np.append(dropped, in_hand))
    never_a, never_b = problem.plan.never_compared_a, problem.plan.never_compared_b
    return Fit(
        *problem.sizes,
        pairs_compared=int(scan.counts.sum()),
        model=estimate.model,
        theta=theta,
        theta_is_fixed=problem.settings.theta is not None,
        prior_offset=problem.prior_offset,
        floor=floor,
        a=a,
        b=b,
        pattern=pattern,
        patterns=pairs.patterns,
        pattern_weights=kept_weights,
        rough_probability=rough,
        links_beyond=float(problem.both_free(float(rough.sum())) * odds_dropped),
        best_links=np.sort(np.append(undecided[chosen], np.flatnonzero(pinned))),
        histogram_edges=edges,
        histogram_counts=counts,
        never_compared_a=never_a,
        never_compared_b=never_b,
        warnings=(*problem.plan.comparison.warnings, *_warnings(problem, len(never_a), len(never_b))),
        context_a=(steps_a * _CONTEXT_STEP).astype(np.float32),
        context_b=(steps_b * _CONTEXT_STEP).astype(np.float32),
        pattern_context=context,
    )


def _pairs_in_context(
    problem: Problem, weights: Floats, floor: float, steps_a: Ints, steps_b: Ints
) -> tuple[Pairs, Floats]:
    """The pairs whose whole weight is above the floor, with a pattern for each context; and each pattern's context."""
    highest = (int(steps_a.max()) + int(steps_b.max())) * _CONTEXT_STEP
    pairs = problem.pairs_above(
        weights, floor - highest, lambda a, b, own: weights[own] + (steps_a[a] + steps_b[b]) * _CONTEXT_STEP > floor
    )
    both, numbering = pairs.pattern.astype(np.int64) << 8 | steps_a[pairs.a] + steps_b[pairs.b] + 128, Numbering()
    numbers = numbering.add(both)
    order = np.argsort(numbering.keys)
    pattern, levels = np.argsort(order).astype(np.int32)[numbers], numbering.keys[order] >> 8
    context = ((numbering.keys[order] & 255) - 128) * _CONTEXT_STEP
    return Pairs(pairs.a, pairs.b, pattern, pairs.patterns[levels], pairs.scanned[levels]), context


def _heaviest_first(problem: Problem, pairs: Pairs, weights: Floats) -> Ints:
    """Ties go by the records' shuffled order, so that nothing downstream depends on the order of a file's rows."""
    comparison = problem.plan.comparison
    heaviness = np.argsort(np.argsort(-weights, kind="stable"))
    ties = combined(comparison.ranks_a[pairs.a] + 1, comparison.ranks_b[pairs.b] + 1) & (1 << 36) - 1
    return np.argsort(heaviness[pairs.pattern] << 36 | ties)


def _warnings(problem: Problem, never_a: int, never_b: int) -> list[str]:
    warnings = []
    if min(problem.sizes) < _FEW_RECORDS:
        warnings.append("There is too little data to learn how true pairs differ, so the probabilities are rough.")
    if never_a or never_b:
        counts = " and ".join(f"{count:,} of {side}" for count, side in ((never_a, "A"), (never_b, "B")) if count)
        warnings.append(f"Records that share no blocking key with the other file were never compared: {counts}.")
    return warnings
