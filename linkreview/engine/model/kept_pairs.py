"""A fitted model -> the pairs worth keeping, and the Fit that holds them."""

from dataclasses import replace
from functools import partial

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints
from linkreview.core.constraints import Constraints
from linkreview.engine.compare.blocking import left_out
from linkreview.engine.compare.hashes import Numbering, combined, representatives
from linkreview.engine.model.assignment import best_assignment
from linkreview.engine.model.belief_propagation import BeliefPropagation
from linkreview.engine.model.fit_result import Fit
from linkreview.engine.model.fitted_parameters import FittedParameters
from linkreview.engine.model.held_pairs import HeldPairs
from linkreview.engine.model.hidden_links import HiddenLinkCount, HiddenLinks
from linkreview.engine.model.households.terms import HouseholdTerms
from linkreview.engine.model.pair_terms import HOUSEHOLD_SIZE, PairTerms
from linkreview.engine.model.problem import Pairs, Problem

# Each is a distance below theta: of the lightest pair that is kept, and of the two exceptions explained below.
_DEPTH, _FAINT, _COULD_TAKE_OVER = 12.0, 6.0, 4.0
_HISTOGRAM_BINS = 200
# What is added to a pattern's weight is rounded to this, so that pairs still fall into few patterns.
_STEP = 0.125
_MOST_STEPS = 1 << 15
_FEW_RECORDS = 20
_ROUNDS, _DRAWS = 12, 2000
# One link is simulated for each record of the smaller file, within these limits.
_SIMULATED = 24_000, 60_000


def finished_fit(problem: Problem, estimate: FittedParameters, w0: float | None) -> Fit:
    """Keeps every pair above `w0`, if that is lower than the fit would go by itself."""
    scan, theta, model = problem.evidence.scan, estimate.theta, estimate.model
    weights, terms, chain = problem.weigh_scan(model.weigh), _rounded(estimate.terms), model.matches.chain
    highest_floor = np.inf if w0 is None else w0 - 1e-6
    first_floor = min(problem.lowest_useful(weights, scan.counts, theta, _DEPTH), highest_floor)
    highest = max(float(terms.context_a.max() + terms.context_b.max()), 0)
    # Pairs as faint as this are not worth comparing everything again for.
    heaviest = float(weights[scan.is_forgotten].max(initial=-np.inf)) + highest + 1e-6
    if heaviest < min(theta - _FAINT, highest_floor):
        first_floor = max(first_floor, heaviest)

    def is_worth_holding(a: Ints, b: Ints, pattern: Ints) -> Flags:
        worth = weights[pattern] + np.maximum(terms.context_a[a] + terms.context_b[b], 0) > first_floor
        if problem.settled:
            # A settled record keeps only the free partners that could take over if its link were overturned.
            partners, is_settled = problem.settled[0][a], problem.settled[1][b]
            could_take_over = ((partners < 0) | ~is_settled) & (weights[pattern] > theta - _COULD_TAKE_OVER)
            worth &= (partners == b) | ((partners < 0) & ~is_settled) | could_take_over
        return worth

    scanned = problem.pairs_above(weights, first_floor - highest, is_worth_holding)
    # The weights leave decisions out, so that the sampler and the desk can follow them as they are made and undone.
    held = HeldPairs(replace(problem, constraints=Constraints()), scanned, terms, chain, estimate.expected)
    own_weights = np.append(weights[scanned.scanned], model.weigh(held.pairs.patterns[len(scanned.scanned) :]))
    expected = held.expect(own_weights, theta, terms, chain, _ROUNDS if chain else 1, last=True)
    added = expected.alone + expected.household + theta - own_weights[held.pairs.pattern]
    pairs, kept_weights = _with_weights(held.pairs, own_weights, added)

    in_hand = np.bincount(pairs.pattern, minlength=len(kept_weights))
    floor = max(first_floor, min(problem.lowest_useful(kept_weights, in_hand, theta, _DEPTH), highest_floor))
    in_hand *= kept_weights > floor
    is_dropped = (kept_weights <= floor)[pairs.pattern]

    def count_hidden() -> HiddenLinks | None:
        if not chain:
            return None
        simulations = int(np.clip(min(problem.sizes), *_SIMULATED))
        count = HiddenLinkCount(problem, model, held, expected, theta, first_floor, simulations, _DRAWS)
        return count.hidden_links(is_dropped, terms.rates)

    problem.progress.report("Assigning the links, and counting those that cannot be seen")
    assigned, hidden = problem.progress.side_by_side(
        partial(_assigned, problem, pairs, kept_weights - theta, int(in_hand.sum())), count_hidden
    )
    order, rough, best_links = assigned
    columns, rows = problem.progress.side_by_side(
        lambda: held.rivals.term_columns(order) if terms.households else None,
        lambda: [own.take(order) for own in (pairs.a, pairs.b, pairs.pattern)],
    )
    kept_scanned = np.bincount(scanned.pattern[~is_dropped[: held.scanned]], minlength=len(scanned.scanned))
    dropped = scan.counts.copy()
    dropped[scanned.scanned] -= kept_scanned
    if hidden:
        links_beyond = hidden.expected
    else:
        odds_dropped = dropped @ np.exp(np.minimum(np.minimum(weights, floor) - theta, 0))
        links_beyond = float(problem.both_free(float(rough.sum())) * odds_dropped)
    shown = np.append(np.clip(weights, min(floor, 0) - 30, floor), kept_weights)
    counts, edges = np.histogram(shown, _HISTOGRAM_BINS, weights=np.append(dropped, in_hand))
    never_a = left_out(problem.lengths[0], [tiles.runs.rows_a for tiles in scan.tiles])
    never_b = left_out(problem.lengths[1], [tiles.runs.rows_b for tiles in scan.tiles])
    return Fit(
        *problem.sizes,
        pairs_compared=int(scan.counts.sum()),
        model=model,
        theta=theta,
        theta_is_fixed=problem.settings.theta is not None,
        prior_offset=problem.prior_offset,
        floor=floor,
        a=rows[0],
        b=rows[1],
        pattern=rows[2],
        patterns=pairs.patterns,
        pattern_weights=kept_weights,
        rough_probability=rough,
        links_beyond=links_beyond,
        best_links=best_links,
        histogram_edges=edges,
        histogram_counts=counts,
        never_compared_a=never_a,
        never_compared_b=never_b,
        warnings=(*problem.plan.comparison.warnings, *_warnings(problem, len(never_a), len(never_b))),
        context_a=terms.context_a,
        context_b=terms.context_b,
        tables=tuple(table for table in terms.tables if table.field != HOUSEHOLD_SIZE and table.weights.any()),
        households=None if columns is None else HouseholdTerms(problem.members, columns),
        hidden=hidden,
        converged=estimate.converged,
    )


def _assigned(problem: Problem, pairs: Pairs, log_odds: Floats, count: int) -> tuple[Ints, Floats, Ints]:
    """The `count` heaviest pairs in order, their rough probabilities, and the places of the best links among them."""
    order, constraints = _heaviest_first(problem, pairs, log_odds)[:count], problem.constraints
    a, b = pairs.a[order], pairs.b[order]
    undecided, pinned = np.flatnonzero(constraints.open(a, b)), constraints.pinned(a, b)
    free, gains = (a[undecided], b[undecided]), log_odds[pairs.pattern[order[undecided]]]
    rough = pinned.astype(np.float32)
    rough[undecided] = BeliefPropagation(*free).probabilities(gains, 8)
    return order, rough, np.sort(np.append(undecided[best_assignment(*free, gains)], np.flatnonzero(pinned)))


def _rounded(terms: PairTerms) -> PairTerms:
    context_a, context_b = [rates.weights(2 * _STEP) for rates in terms.rates] or (terms.context_a, terms.context_b)
    tables = tuple(replace(table, weights=np.round(table.weights / _STEP) * _STEP) for table in terms.tables)
    return replace(terms, context_a=context_a, context_b=context_b, tables=tables)


def _with_weights(pairs: Pairs, weights: Floats, added: Floats) -> tuple[Pairs, Floats]:
    """The pairs with a pattern for each whole weight, and those weights. `added` has one entry a pair."""
    steps = np.clip(np.round(added / _STEP), 1 - _MOST_STEPS, _MOST_STEPS - 1).astype(np.int64) + _MOST_STEPS
    numbering = Numbering()
    numbers = numbering.add(pairs.pattern.astype(np.int64) * 2 * _MOST_STEPS + steps)
    order = np.argsort(numbering.keys)
    levels, steps = np.divmod(numbering.keys[order], 2 * _MOST_STEPS)
    pattern = representatives(order, len(order)).astype(np.int32)[numbers]
    whole_weights = weights[levels] + (steps - _MOST_STEPS) * _STEP
    return replace(pairs, pattern=pattern, patterns=pairs.patterns[levels]), whole_weights


def _heaviest_first(problem: Problem, pairs: Pairs, weights: Floats) -> Ints:
    """Ties go by the records' shuffled order, so that nothing downstream depends on the order of a file's rows."""
    comparison = problem.plan.comparison
    heaviness = representatives(np.argsort(-weights, kind="stable"), len(weights))
    ties = combined(comparison.ranks_a[pairs.a] + 1, comparison.ranks_b[pairs.b] + 1) & (1 << 36) - 1
    return np.argsort(heaviness[pairs.pattern] << 36 | ties)


def _warnings(problem: Problem, never_a: int, never_b: int) -> list[str]:
    warnings = []
    if min(problem.sizes) < _FEW_RECORDS:
        warnings.append("There is too little data to learn how true pairs differ, so the probabilities are rough.")
    if never_a or never_b:
        counts = " and ".join(f"{count:,} of {side}" for count, side in ((never_a, "A"), (never_b, "B")) if count)
        warnings.append(f"Records that met nobody in any blocking pass were never compared: {counts}.")
    return warnings
