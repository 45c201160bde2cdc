"""Choose blocking passes that meet nearly every true pair within a budget of pairs.

True pairs are simulated: from a general guess at first, then from the sure matches that the first passes find.
The choice is a greedy weighted set cover: each pass covers the most simulated pairs for what it costs.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints
from linkreview.core.progress import Progress
from linkreview.core.settings.fields_and_passes import Pass
from linkreview.engine.compare.blocking import (
    FIRST_PASSES,
    LARGE_FILES,
    MOST_PASSES,
    crossed_parts,
    key_names,
    key_source,
    narrow_pairs,
    plan,
)
from linkreview.engine.compare.comparison import Comparison
from linkreview.engine.compare.encoded_field import EITHER_ORDER
from linkreview.engine.compare.hashes import Numbering, combined

# Comparing this many pairs of values takes a moment, so there is nothing to gain by blocking.
_UNBLOCKED_COMPARISONS = 40_000_000
_PAIRS_PER_RECORD, _LEAST_PAIRS, _MOST_PAIRS_FOR_BLANKS = 50, 2_000_000, 40_000_000
_MOST_PASSES, _MOST_KEYS, _BEAM = 32, 8, 6
_SIMULATED, _MORE_DRAWS = 16384, 2
# Each pass also costs an index, and a line for the analyst to read: so many even shares of the budget that is left.
_PASS_OVERHEAD, _FIRST_OVERHEAD = 10, 2.5
_FEWEST_FOR_FIRST_PASSES, _MOST_PAIRS_PER_RECORD_LEFT = 200, 300
_PILOT_RECORDS, _PILOT_PASSES, _PILOT_PAIRS_EACH = 2000, 10, 60


class _Budget(NamedTuple):
    """At most so many `pairs` in so many `passes`. The pairs of the `links` that there are thought to be come free."""

    pairs: float
    passes: int
    overhead: float = _PASS_OVERHEAD
    links: float = 0.0


@dataclass(frozen=True, eq=False)
class _Keys:
    """Every key on offer. `a` and `b` are (keys, sampled records) of hashes; `chance` is how often strangers agree.

    `lift[i, j]` is how many times more often they agree on key j when they agree on key i.
    """

    names: list[str]
    field: Ints
    a: Ints
    b: Ints
    chance: Floats
    lift: Floats
    all_pairs: int

    def pairs(self, chosen: tuple[int, ...]) -> float:
        a, b = self.a[chosen[0]], self.b[chosen[0]]
        for key in chosen[1:]:
            a, b = combined(a, self.a[key]), combined(b, self.b[key])
        return _agreeing_share(a, b) * self.all_pairs

    def information(self, agrees: Flags) -> Floats:
        """Roughly the weight of pairs with these (keys, pairs) agreements: each field's best key counts."""
        each = agrees * -np.log(self.chance)[:, None].astype(np.float32)
        return np.sum([each[self.field == field].max(axis=0) for field in np.unique(self.field)], axis=0)


def suggest_passes(comparison: Comparison, progress: Progress) -> tuple[Pass, ...]:
    """No passes means that every pair is compared."""
    n_a, n_b = comparison.n_a, comparison.n_b
    values_a_pair = sum(np.sqrt(len(field.values.a) * len(field.values.b)) for field in comparison.fields)
    if n_a * n_b * values_a_pair <= _UNBLOCKED_COMPARISONS:
        return ()
    progress.report("Choosing blocking passes")
    rng = np.random.default_rng(comparison.settings.seed)
    keys = _offered_keys(comparison)
    budget = _budget(keys, n_a, n_b)
    linkable = min(np.log(max(n_a, n_b)) - 3, np.median(keys.information(_guessed(keys, 0.1, 256, rng))) - 1)

    def cover(agrees: Flags, pairs: float, passes: int) -> list[tuple[tuple[int, ...], float]]:
        # A pair counts for less the further it is from being linkable, but still counts towards the number of links.
        wanted = keys.information(agrees) >= linkable - rng.exponential(1.5, agrees.shape[1])
        return _cover(keys, agrees[:, wanted], _Budget(pairs, passes), progress)

    pilot = cover(
        _guessed(keys, 0.3, _SIMULATED // 8, rng),
        min(budget / 2, _PILOT_PAIRS_EACH * min(n_a, n_b) + _LEAST_PAIRS),
        _PILOT_PASSES,
    )
    matches = _sure_matches(comparison, keys, [_as_pass(keys, *found) for found in pilot], progress)
    simulated, first = _simulated(keys, matches, rng), []
    if min(n_a, n_b) >= LARGE_FILES and matches.shape[1] >= _FEWEST_FOR_FIRST_PASSES:
        # These compare every record, so they are narrow, and aim at the links that are likely to be plain.
        plain = np.hstack([matches, simulated[:, : matches.shape[1] // 4]])
        links = matches.shape[1] * min(n_a, n_b) / _PILOT_RECORDS
        narrow = _Budget(narrow_pairs(comparison), FIRST_PASSES, _FIRST_OVERHEAD, links)
        first = _cover(keys, plain, narrow, progress)
        budget = min(budget, _MOST_PAIRS_PER_RECORD_LEFT * min(n_a, n_b))
        # The later passes are for the pairs that are left, so more of those are drawn.
        simulated = np.hstack([simulated, *(_simulated(keys, matches, rng) for _ in range(_MORE_DRAWS))])
    unmet = ~np.any([np.zeros(simulated.shape[1], bool), *(simulated[list(own)].all(axis=0) for own, _ in first)], 0)
    later = cover(simulated[:, unmet][:, :_SIMULATED], budget, _MOST_PASSES - len(first))
    later = [(found, gain * float(unmet.mean())) for found, gain in later]
    passes = [_as_pass(keys, *found) for found in first + later or pilot]
    return (*passes, *_crossed_passes(comparison, keys, budget / 10))[:MOST_PASSES]


def _budget(keys: _Keys, n_a: int, n_b: int) -> float:
    """How many pairs to compare. Where fields are often blank, passes must do with fewer keys, and so cost more."""
    usual = max(_PAIRS_PER_RECORD * (min(n_a, n_b) + np.sqrt(n_a * n_b)), _LEAST_PAIRS)
    wholes = np.flatnonzero(np.diff(keys.field, prepend=-1))
    filled = (keys.a[wholes] != 0).mean(axis=1) * (keys.b[wholes] != 0).mean(axis=1) + 1e-9
    typical = np.average(filled, weights=1e-9 - filled * np.log(keys.chance[wholes] / filled).clip(max=0))
    return min(usual / max(typical**2, 1 / 8), max(2 * usual, _MOST_PAIRS_FOR_BLANKS))


def _crossed_passes(comparison: Comparison, keys: _Keys, budget: float) -> list[Pass]:
    """For values that are swapped, or in an alternative column: their key, narrowed by others as far as need be."""
    passes, (rows_a, rows_b), done = [], _sampled_rows(comparison), set[str | None]()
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
                if fits and _agreeing_share(a, b) * keys.all_pairs > budget:
                    a, b = combined(a, keys.a[key]), combined(b, keys.b[key])
                    names.append(keys.names[key])
                    used.add(other.name)
            why = f"with {field.name} and {partner} swapped" if partner else f"that have another {field.name}"
            passes.append(Pass(tuple(names), f"For records {why}."))
    return passes


def _as_pass(keys: _Keys, chosen: tuple[int, ...], gain: float) -> Pass:
    share = f"about {gain:.1%}" if gain >= 0.001 else "under 0.1%"
    return Pass(tuple(keys.names[key] for key in sorted(chosen)), f"Should add {share} of the true pairs.")


def _sampled_rows(comparison: Comparison) -> tuple[Ints, Ints]:
    size = int(np.clip(np.sqrt(comparison.n_a * comparison.n_b) / 20, 6000, 100_000))
    return comparison.shuffled_a[:size], comparison.shuffled_b[-size:]


def _offered_keys(comparison: Comparison) -> _Keys:
    rows_a, rows_b = _sampled_rows(comparison)
    offered = [
        (number, name)
        for number, field in enumerate(comparison.fields)
        for name in key_names(field.settings)
        if name[len(field.name) + 1 :] not in crossed_parts(field.settings)
    ]
    sources = [key_source(comparison, name) for _, name in offered]
    a = np.array([field.key(part, "a", rows_a) for field, part in sources])
    b = np.array([field.key(part, "b", rows_b) for field, part in sources])
    chance = np.array([_agreeing_share(*sides) for sides in zip(a, b, strict=True)])
    chance = np.maximum(chance, 1 / max(comparison.n_a, comparison.n_b))
    some = np.arange(20_000)
    left, right = a[:, some % a.shape[1]], b[:, (some * 7 + some // b.shape[1]) % b.shape[1]]
    agrees = ((left == right) & (left != 0)).astype(np.float32)
    together, alone = agrees @ agrees.T, agrees.sum(axis=1)
    lift = np.maximum((together + 1) / (np.outer(alone, alone) / len(some) + 1), 1)
    field = np.array([number for number, _ in offered])
    return _Keys([name for _, name in offered], field, a, b, chance, lift, comparison.n_a * comparison.n_b)


def _agreeing_share(a: Ints, b: Ints) -> float:
    numbering = Numbering()
    sizes = np.bincount(numbering.add(a) + 1)
    sizes[0] = 0
    return float(sizes[numbering.find(b) + 1].sum()) / len(a) / len(b)


def _guessed(keys: _Keys, error_rate: float, count: int, rng: np.random.Generator) -> Flags:
    """(keys, pairs) of agreement, where a field is blank as often as in the files and wrong at about this rate."""
    fields = keys.field.max() + 1
    known = np.logical_and(*((side != 0)[:, rng.integers(0, side.shape[1], count)] for side in (keys.a, keys.b)))
    wrong = (rng.random((fields, count), np.float32) < error_rate)[keys.field]
    only_typo = (rng.random((fields, count), np.float32) < 0.6)[keys.field]
    is_part = np.diff(keys.field, prepend=-1)[:, None] == 0
    survives = only_typo & is_part & (rng.random(wrong.shape, np.float32) < 0.5)
    return known & (~wrong | survives)


def _sure_matches(comparison: Comparison, keys: _Keys, passes: list[Pass], progress: Progress) -> Flags:
    """(keys, pairs) of agreement, for some records' best partners where those are beyond chance."""
    if not passes:
        return np.empty((len(keys.names), 0), bool)
    # In a census, a record's best partner is more often a neighbour than a link. So the survey's records are tried.
    from_b = comparison.n_a >= 2 * comparison.n_b
    rows = (None, comparison.shuffled_b[:_PILOT_RECORDS]) if from_b else (comparison.shuffled_a[:_PILOT_RECORDS], None)
    a, b = plan(comparison, passes, progress, *rows).runs.pairs()

    def agreement(which: Ints, a: Ints, b: Ints) -> Flags:
        result = np.zeros((len(keys.names), len(a)), bool)
        for key in which:
            field, part = key_source(comparison, keys.names[key])
            left = field.key(part, "a", a)
            result[key] = (left == field.key(part, "b", b)) & (left != 0)
        return result

    information = keys.information(agreement(np.arange(len(keys.names)), a, b))
    own, other = (comparison.ranks_a[a], comparison.ranks_b[b])[:: -1 if from_b else 1]
    order = np.lexsort((other, -information, own))
    best = order[np.diff(own[order], prepend=-1) != 0]
    best = best[information[best] > np.log(max(comparison.n_a, comparison.n_b)) + 4]
    return agreement(np.arange(len(keys.names)), a[best], b[best])


def _simulated(keys: _Keys, matches: Flags, rng: np.random.Generator) -> Flags:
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


def _cover(keys: _Keys, agrees: Flags, budget: _Budget, progress: Progress) -> list[tuple[tuple[int, ...], float]]:
    """Passes, each with the share of the simulated pairs that it adds."""
    count, most = agrees.shape[1], budget.passes
    bits = np.packbits(np.pad(np.vstack([agrees, np.ones(count, bool)]), ((0, 0), (0, -count % 64))), axis=1)
    words = np.ascontiguousarray(bits).view(np.uint64)
    words, everything = words[:-1], words[-1]
    measured: dict[tuple[int, ...], float] = {}
    chosen: dict[tuple[int, ...], Ints] = {}

    def unmet(passes: Iterable[tuple[int, ...]]) -> Ints:
        return everything & ~np.bitwise_or.reduce([everything * 0, *(chosen[conjunction] for conjunction in passes)])

    for _ in range(4 * max(most, _PILOT_PASSES)):
        progress.check()
        left = budget.pairs - sum(measured[conjunction] for conjunction in chosen)
        overhead = budget.overhead * left / (most - len(chosen)) + 1
        found = _best_pass(keys, words, unmet(chosen), overhead, left, measured)
        if found is None:
            break
        conjunction, guess = found
        if conjunction not in measured:
            true_pairs = budget.links * agrees[list(conjunction)].all(axis=0).mean()
            measured[conjunction] = max(keys.pairs(conjunction) - true_pairs, 0)
        if measured[conjunction] > min(1.5 * guess + overhead / 2, left):
            continue
        chosen[conjunction] = np.bitwise_and.reduce(words[list(conjunction)])
        # A wider pass can leave an earlier one with nothing of its own, which frees its place and its pairs.
        for earlier in list(chosen)[:-1]:
            if not (chosen[earlier] & unmet(chosen.keys() - {earlier})).any():
                del chosen[earlier]
        if len(chosen) == most:
            break
    ranked: dict[tuple[int, ...], float] = {}
    while rest := [conjunction for conjunction in chosen if conjunction not in ranked]:
        gains = np.bitwise_count(np.array([chosen[conjunction] for conjunction in rest]) & unmet(ranked)).sum(axis=1)
        ranked[rest[gains.argmax()]] = float(gains.max()) / count
    return list(ranked.items())


def _best_pass(
    keys: _Keys, words: Ints, waiting: Ints, overhead: float, affordable: float, measured: dict[tuple[int, ...], float]
) -> tuple[tuple[int, ...], float] | None:
    """Beam search for the keys that meet most waiting pairs for their cost, with the pairs that they should make."""
    beam: list[tuple[tuple[int, ...], Ints, float]] = [((), waiting, float(keys.all_pairs))]
    best, best_value = None, 0.0
    for _ in range(_MOST_KEYS):
        met = np.array([entry[1] for entry in beam])[:, None, :] & words
        gains = np.bitwise_count(met).sum(axis=2, dtype=np.int32)
        pairs = np.empty(gains.shape)
        for row, (conjunction, _, before) in enumerate(beam):
            lift = keys.lift[list(conjunction)].max(axis=0, initial=1)
            pairs[row] = before * np.minimum(keys.chance * lift, 1)
            for key in conjunction:
                gains[row, keys.field == keys.field[key]] = 0
        # While a pass is still far too large, a key is judged by the pairs that it loses for the cut that it makes.
        promise = gains / (pairs + overhead) * (1 + pairs / overhead) ** 0.7
        grown: dict[tuple[int, ...], tuple[tuple[int, ...], Ints, float]] = {}
        for place in np.argsort(-promise, axis=None, kind="stable")[: 3 * _BEAM].tolist():
            row, key = divmod(place, len(words))
            conjunction = tuple(sorted((*beam[row][0], key)))
            gain, size = int(gains[row, key]), measured.get(conjunction, float(pairs[row, key]))
            if size <= affordable and gain / (size + overhead) > best_value:
                best, best_value = (conjunction, size), gain / (size + overhead)
            if gain / overhead > best_value and size > overhead / 20:
                grown[conjunction] = (conjunction, met[row, key], size)
        beam = list(grown.values())[:_BEAM]
        if not beam:
            break
    return best
