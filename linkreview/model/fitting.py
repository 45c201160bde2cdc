"""A Comparison -> a Fit."""

from contextlib import nullcontext
from dataclasses import replace

import numpy as np

from linkreview.compare.blocking import key_source, plan
from linkreview.compare.comparison import Comparison
from linkreview.compare.hashing import combined
from linkreview.compare.memos import with_memos
from linkreview.core.arrays import Floats, Ints
from linkreview.core.constraints import Constraints
from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.model.assignment import best_assignment
from linkreview.model.evidence import gather
from linkreview.model.expectation import fit_by_expectation
from linkreview.model.expected_links import Beliefs
from linkreview.model.layout import Layout
from linkreview.model.penalized import fit_penalized
from linkreview.model.problem import Estimate, Pairs, Problem
from linkreview.model.result import Fit
from linkreview.settings import Settings

MOST_KEPT_PAIRS = 50_000_000
_KEPT_DEPTH, _KEPT_PER_RECORD = 12.0, 10.0
_HISTOGRAM_BINS = 200
# Context is rounded to this, so that pairs still fall into few patterns.
_CONTEXT_STEP = 0.25
_FEW_RECORDS = 20


def fit(
    comparison: Comparison,
    settings: Settings,
    constraints: Constraints,
    progress: Progress,
    scheduler: str | None = None,
) -> Fit:
    passes, switches = settings.passes or (), settings.model
    planned = plan(comparison, passes, progress)
    if not sum(planned.pairs_by_pass):
        raise InputError("No pair of records agrees on the keys of any blocking pass. Add a pass with fewer keys.")
    if not scheduler:
        planned = replace(planned, comparison=with_memos(comparison, sum(planned.pairs_by_pass), progress))
    layout = Layout.of([field.scale for field in comparison.fields])
    # A key that is no evidence cannot raise a pair's weight, so sharing a block has to raise its prior instead.
    sources = (key_source(comparison, key)[0] for blocking in passes for key in blocking.keys)
    within_blocks = any(source in comparison.blocking_fields for source in sources)
    sample_size = 0 if within_blocks else int(np.clip(8 * (comparison.n_a + comparison.n_b), 500_000, 10_000_000))
    if scheduler:
        from linkreview.compare.cluster import on_cluster
    with on_cluster(scheduler, progress) if scheduler else nullcontext() as runner:
        what = f"Comparing {planned.pairs:,} pairs" if len(passes) < 2 else "Comparing pairs"
        evidence = gather(planned, sample_size, settings.seed, progress, what, runner)
        offset = float(np.log(planned.all_pairs / evidence.counts.sum())) if within_blocks else 0.0
        problem = Problem(planned, passes, layout, evidence, constraints, switches, offset, progress)
        return _result(
            problem, fit_penalized(problem) if switches.is_plain else fit_by_expectation(problem), settings.blocks.w0
        )


def _kept_pairs(problem: Problem, weights: Floats, floor: float, steps_a: Ints, steps_b: Ints) -> tuple[Pairs, Floats]:
    """The pairs whose weight, with their records' context, is above the floor; and the context of each pattern."""
    highest = (int(steps_a.max()) + int(steps_b.max())) * _CONTEXT_STEP
    pairs = problem.pairs_above(weights, floor - highest)
    steps = steps_a[pairs.a] + steps_b[pairs.b]
    kept = np.flatnonzero(weights[pairs.scanned][pairs.pattern] + steps * _CONTEXT_STEP > floor)
    both, pattern = np.unique(pairs.pattern[kept].astype(np.int64) << 8 | steps[kept] + 128, return_inverse=True)
    levels = both >> 8
    refined = Pairs(
        pairs.a[kept], pairs.b[kept], pattern.astype(np.int32), pairs.patterns[levels], pairs.scanned[levels]
    )
    return refined, ((both & 255) - 128) * _CONTEXT_STEP


def _result(problem: Problem, estimate: Estimate, w0: float | None) -> Fit:
    scan, comparison, constraints = problem.evidence.scan, problem.plan.comparison, problem.constraints
    model, theta = estimate.model, estimate.theta
    weights = model.weigh(scan.patterns)
    steps_a, steps_b = (
        np.round(side / _CONTEXT_STEP).astype(np.int16) for side in (estimate.context_a, estimate.context_b)
    )
    floor = problem.lowest_useful(weights, theta, _KEPT_DEPTH, _KEPT_PER_RECORD)
    if w0 is not None and w0 <= floor:
        floor = w0 - 1e-6
        if (kept := scan.counts[weights > floor].sum()) > MOST_KEPT_PAIRS:
            raise InputError(f"w0 = {w0:g} would keep {kept:,} pairs, and the limit is {MOST_KEPT_PAIRS:,}. Raise w0.")
    pairs, context = _kept_pairs(problem, weights, floor, steps_a, steps_b)
    kept_weights = weights[pairs.scanned] + context
    # Ties go by the records' shuffled order, so that nothing downstream depends on the order of a file's rows.
    rank_a, rank_b = np.argsort(comparison.shuffled_a), np.argsort(comparison.shuffled_b)
    heaviness = np.argsort(np.argsort(-kept_weights, kind="stable"))
    order = np.argsort(
        heaviness[pairs.pattern] << 36 | combined(rank_a[pairs.a] + 1, rank_b[pairs.b] + 1) & (1 << 36) - 1
    )
    a, b, pattern = pairs.a[order], pairs.b[order], pairs.pattern[order]

    undecided, pinned = np.flatnonzero(constraints.open(a, b)), constraints.pinned(a, b)
    rough = pinned.astype(np.float32)
    beliefs = Beliefs(a[undecided], b[undecided], pattern[undecided], *problem.sizes)
    rough[undecided] = beliefs.probabilities(kept_weights - theta, 8)
    chosen = best_assignment(a[undecided], b[undecided], kept_weights[pattern[undecided]] - theta)

    both_free = problem.both_free(float(rough.sum()))
    in_hand = np.bincount(pattern, minlength=len(kept_weights))
    dropped = scan.counts - np.bincount(pairs.scanned, in_hand, len(weights)).astype(np.int64)
    shown = np.append(np.clip(weights, min(floor, 0) - 30, floor), kept_weights)
    counts, edges = np.histogram(shown, _HISTOGRAM_BINS, weights=np.append(dropped, in_hand))
    never_a, never_b = problem.plan.never_compared_a, problem.plan.never_compared_b
    return Fit(
        n_a=comparison.n_a,
        n_b=comparison.n_b,
        pairs_compared=int(scan.counts.sum()),
        model=model,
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
        links_beyond=float(both_free * dropped @ np.exp(np.minimum(np.minimum(weights, floor) - theta, 0))),
        best_links=np.union1d(undecided[chosen], np.flatnonzero(pinned)),
        histogram_edges=edges,
        histogram_counts=counts,
        never_compared_a=never_a,
        never_compared_b=never_b,
        warnings=(*comparison.warnings, *_warnings(problem, len(never_a), len(never_b))),
        context_a=(steps_a * _CONTEXT_STEP).astype(np.float32),
        context_b=(steps_b * _CONTEXT_STEP).astype(np.float32),
        pattern_context=context,
    )


def _warnings(problem: Problem, never_a: int, never_b: int) -> list[str]:
    warnings = []
    if min(problem.sizes) < _FEW_RECORDS:
        warnings.append("There is too little data to learn how true pairs differ, so the probabilities are rough.")
    if never_a or never_b:
        warnings.append(
            f"{never_a:,} records of A and {never_b:,} of B share no blocking key with a record of the other file, "
            "so they were never compared."
        )
    return warnings
