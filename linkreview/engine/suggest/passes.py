"""Choose blocking passes that meet nearly every true pair within a budget of pairs.

True pairs are simulated: from a general guess at first, then from the sure matches that the first passes find.
"""

import numpy as np

from linkreview.core.arrays import Flags
from linkreview.core.constraints import pair_keys
from linkreview.core.progress import Progress
from linkreview.core.settings.fields_and_passes import Pass
from linkreview.engine.compare.blocking import (
    FIRST_PASSES,
    MOST_PASSES,
    are_large,
    crossed_parts,
    key_source,
    narrow_pairs,
    plan,
)
from linkreview.engine.compare.comparison import Comparison
from linkreview.engine.compare.encoded_field import EITHER_ORDER
from linkreview.engine.compare.hashes import combined
from linkreview.engine.suggest.blocking_keys import Keys, agreeing_share, offered_keys, sampled_rows
from linkreview.engine.suggest.set_cover import Budget, cover_pairs

# Comparing this many pairs of values takes a moment, so there is nothing to gain by blocking.
_UNBLOCKED_COMPARISONS = 40_000_000
_PAIRS_PER_RECORD, _LEAST_PAIRS, _MOST_PAIRS_FOR_BLANKS = 50, 2_000_000, 40_000_000
_MOST_PASSES = 32
# Settling links hardly shortens a census that is this many times the size of its survey, so each pass costs more.
_CENSUS_TO_SURVEY, _MOST_PASSES_OF_A_CENSUS = 10, 20
_SIMULATED, _MORE_DRAWS = 16384, 2
# Large files get first passes if the pilot finds so many sure matches. A small overhead keeps those narrow,
# and the later passes have at most so many pairs for each record of the smaller file.
_FEWEST_FOR_FIRST_PASSES, _FIRST_OVERHEAD, _MOST_PAIRS_PER_RECORD_LEFT = 200, 2.0, 300
_PILOT_RECORDS, _PILOT_PASSES, _PILOT_PAIRS_EACH = 2000, 10, 60


def suggest_passes(comparison: Comparison, progress: Progress) -> tuple[Pass, ...]:
    """No passes means that every pair is compared."""
    n_a, n_b = comparison.n_a, comparison.n_b
    values_a_pair = sum(np.sqrt(len(field.values.a) * len(field.values.b)) for field in comparison.fields)
    if n_a * n_b * values_a_pair <= _UNBLOCKED_COMPARISONS:
        return ()
    progress.report("Choosing blocking passes")
    rng = np.random.default_rng(comparison.settings.seed)
    keys = offered_keys(comparison, progress)
    budget = _budget(keys, n_a, n_b)
    linkable = min(np.log(max(n_a, n_b)) - 3, np.median(keys.information(_guessed(keys, 0.1, 256, rng))) - 1)

    def cover(agrees: Flags, pairs: float, passes: int) -> list[tuple[tuple[int, ...], float]]:
        # A pair counts for less the further it is from being linkable, but still counts towards the number of links.
        wanted = keys.information(agrees) >= linkable - rng.exponential(1.5, agrees.shape[1])
        return cover_pairs(keys, agrees[:, wanted], Budget(pairs, passes), progress)

    for_pilot = min(budget / 2, _PILOT_PAIRS_EACH * min(n_a, n_b) + _LEAST_PAIRS)
    pilot = cover(_guessed(keys, 0.3, _SIMULATED // 8, rng), for_pilot, _PILOT_PASSES)
    matches, near = _pilot_pairs(comparison, keys, [_as_pass(keys, *found) for found in pilot], progress)
    simulated, first, most = _simulated(keys, matches, rng), [], _MOST_PASSES
    if are_large(comparison) and matches.shape[1] >= _FEWEST_FOR_FIRST_PASSES:
        first = _first_passes(comparison, keys, matches, near, simulated, progress)
        budget = min(budget, _MOST_PAIRS_PER_RECORD_LEFT * min(n_a, n_b))
        most = most if max(n_a, n_b) < _CENSUS_TO_SURVEY * min(n_a, n_b) else _MOST_PASSES_OF_A_CENSUS
        # The later passes are for the pairs that are left, so more of those are drawn.
        simulated = np.hstack([simulated, *(_simulated(keys, matches, rng) for _ in range(_MORE_DRAWS))])
    unmet = ~np.any([np.zeros(simulated.shape[1], bool), *(simulated[list(own)].all(axis=0) for own, _ in first)], 0)
    later = cover(simulated[:, unmet][:, :_SIMULATED], budget, most - len(first))
    later = [(found, gain * (1 - sum(own for _, own in first))) for found, gain in later]
    passes = [_as_pass(keys, *found) for found in first + later or pilot]
    return (*passes, *_crossed_passes(comparison, keys, budget / 10))[:MOST_PASSES]


def _first_passes(
    comparison: Comparison, keys: Keys, matches: Flags, near: Flags, simulated: Flags, progress: Progress
) -> list[tuple[tuple[int, ...], float]]:
    """These compare every record of large files, so they are narrow, and aim at the links that may be plain."""
    each = (comparison.n_b if _pilot_is_of_b(comparison) else comparison.n_a) / _PILOT_RECORDS
    links, step = matches.shape[1] * each, near.shape[1] // _SIMULATED + 1
    narrow = Budget(narrow_pairs(comparison), FIRST_PASSES, _FIRST_OVERHEAD, links, near[:, ::step], each * step)
    return cover_pairs(keys, np.hstack([matches, simulated[:, : matches.shape[1] // 4]]), narrow, progress)


def _budget(keys: Keys, n_a: int, n_b: int) -> float:
    """How many pairs to compare. Where fields are often blank, passes must do with fewer keys, and so cost more."""
    usual = max(_PAIRS_PER_RECORD * (min(n_a, n_b) + np.sqrt(n_a * n_b)), _LEAST_PAIRS)
    wholes = np.flatnonzero(np.diff(keys.field, prepend=-1))
    filled = (keys.a[wholes] != 0).mean(axis=1) * (keys.b[wholes] != 0).mean(axis=1) + 1e-9
    typical = np.average(filled, weights=1e-9 - filled * np.log(keys.chance[wholes] / filled).clip(max=0))
    return min(usual / max(typical**2, 1 / 8), max(2 * usual, _MOST_PAIRS_FOR_BLANKS))


def _crossed_passes(comparison: Comparison, keys: Keys, budget: float) -> list[Pass]:
    """For values that are swapped, or in an alternative column: their key, narrowed by others as far as need be."""
    passes, (rows_a, rows_b), done = [], sampled_rows(comparison), set[str | None]()
    telling = np.argsort(-(keys.a != 0).mean(axis=1) * (keys.b != 0).mean(axis=1) * -np.log(keys.chance))
    for field in comparison.fields:
        for part in crossed_parts(field.settings):
            partner = field.settings.swaps_with if part == EITHER_ORDER else None
            a, b = field.key(part, "a", rows_a), field.key(part, "b", rows_b)
            if partner in done or not (a.any() and b.any()):
                continue
            done.update([field.name] if partner else [])
            names, used = [f"{field.name}:{part}"], {field.name, partner}
            for key in telling:
                other = comparison.fields[keys.field[key]]
                # Whoever has moved has another postcode too.
                fits = other.name not in used and not {field.kind, other.kind} <= {"address", "postcode"}
                if fits and agreeing_share(a, b) * keys.all_pairs > budget:
                    a, b = combined(a, keys.a[key]), combined(b, keys.b[key])
                    names.append(keys.names[key])
                    used.add(other.name)
            why = f"with {field.name} and {partner} swapped" if partner else f"that have another {field.name}"
            passes.append(Pass(tuple(names), f"For records {why}."))
    return passes


def _as_pass(keys: Keys, chosen: tuple[int, ...], gain: float) -> Pass:
    share = f"about {gain:.1%}" if gain >= 0.001 else "under 0.1%"
    return Pass(tuple(keys.names[key] for key in sorted(chosen)), f"Should add {share} of the true pairs.")


def _guessed(keys: Keys, error_rate: float, count: int, rng: np.random.Generator) -> Flags:
    """(keys, pairs) of agreement, where a field is blank as often as in the files and wrong at about this rate."""
    fields = keys.field.max() + 1
    known = np.logical_and(*((side != 0)[:, rng.integers(0, side.shape[1], count)] for side in (keys.a, keys.b)))
    wrong = (rng.random((fields, count), np.float32) < error_rate)[keys.field]
    only_typo = (rng.random((fields, count), np.float32) < 0.6)[keys.field]
    is_part = np.diff(keys.field, prepend=-1)[:, None] == 0
    survives = only_typo & is_part & (rng.random(wrong.shape, np.float32) < 0.5)
    return known & (~wrong | survives)


def _pilot_is_of_b(comparison: Comparison) -> bool:
    """In a census, a record's best partner is more often a neighbour than a link. So the survey's records are tried."""
    return comparison.n_a >= 2 * comparison.n_b


def _pilot_pairs(comparison: Comparison, keys: Keys, passes: list[Pass], progress: Progress) -> tuple[Flags, Flags]:
    """(keys, pairs) of agreement: for some records' best partners where those are beyond chance, and for the rest."""
    if not passes:
        return np.empty((len(keys.names), 0), bool), np.empty((len(keys.names), 0), bool)
    of_b = _pilot_is_of_b(comparison)
    rows = (None, comparison.shuffled_b[:_PILOT_RECORDS]) if of_b else (comparison.shuffled_a[:_PILOT_RECORDS], None)
    a, b = plan(comparison, passes, progress, *rows).runs.pairs()
    own, other = (comparison.ranks_a[a], comparison.ranks_b[b])[:: -1 if of_b else 1]
    order = np.argsort(pair_keys(own, other))
    a, b, own = a[order], b[order], own[order]

    def agreement(name: str) -> Flags:
        field, part = key_source(comparison, name)
        left = field.key(part, "a", a)
        return (left == field.key(part, "b", b)) & (left != 0)

    agrees = np.array(list(progress.map(agreement, keys.names)))
    information = keys.information(agrees)
    order = np.lexsort((-information, own))
    best = order[np.diff(own[order], prepend=-1) != 0]
    best = best[information[best] > np.log(max(comparison.n_a, comparison.n_b)) + 4]
    return agrees[:, best], np.delete(agrees, best, axis=1)


def _simulated(keys: Keys, matches: Flags, rng: np.random.Generator) -> Flags:
    """Sure matches are the clean ones, so their faults are piled up: each field is the worse of two matches'.

    They are also the complete ones, so a share of the pairs is guessed, with the blanks of records taken at random.
    """
    guessed = _guessed(keys, 0.4, _SIMULATED, rng)
    found = matches.shape[1]
    if not found:
        return guessed
    first, second = (matches[:, rng.integers(0, found, _SIMULATED)] for _ in range(2))
    piled = (rng.random((keys.field.max() + 1, _SIMULATED), np.float32) < 0.7)[keys.field]
    is_guess = rng.random(_SIMULATED) < 0.25 + 0.75 * 30 / (30 + found)
    return np.where(is_guess, guessed, first & (second | ~piled))
