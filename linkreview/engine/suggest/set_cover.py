"""A greedy weighted set cover of simulated true pairs: each pass covers the most of them for what it costs."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Flags, Ints
from linkreview.core.progress import Progress
from linkreview.engine.suggest.blocking_keys import Keys

_MOST_KEYS, _BEAM, _FEWEST_TRIES = 8, 6, 40


class Budget(NamedTuple):
    """At most so many `pairs` in so many `passes`.

    Each pass also costs an index, and a line for the analyst to read: `overhead` even shares of the pairs that are
    left. A narrow pass is mostly of links, housemates and neighbours, whom chance does not foretell. The pairs of the
    `links` that there are thought to be come free. `near` is (keys, pairs) of agreement for a sample of the others,
    in which each stands for `near_each`.
    """

    pairs: float
    passes: int
    overhead: float = 10.0
    links: float = 0.0
    near: Flags | None = None
    near_each: float = 0.0


def _packed(agrees: Flags) -> Ints:
    """(keys + 1, words) of bits, from (keys, pairs). The last row has a bit for every pair."""
    count = agrees.shape[1]
    bits = np.packbits(np.pad(np.vstack([agrees, np.ones(count, bool)]), ((0, 0), (0, -count % 64))), axis=1)
    return np.ascontiguousarray(bits).view(np.uint64)


def cover_pairs(keys: Keys, agrees: Flags, budget: Budget, progress: Progress) -> list[tuple[tuple[int, ...], float]]:
    """Passes, each with the share of the simulated pairs that it adds."""
    count, most = agrees.shape[1], budget.passes
    words, near = _packed(agrees), _packed(agrees[:, :0] if budget.near is None else budget.near)
    words, everything = words[:-1], words[-1]
    measured: dict[tuple[int, ...], float] = {}
    chosen: dict[tuple[int, ...], Ints] = {}

    def unmet(passes: Iterable[tuple[int, ...]]) -> Ints:
        return everything & ~np.bitwise_or.reduce([everything * 0, *(chosen[conjunction] for conjunction in passes)])

    for _ in range(max(4 * most, _FEWEST_TRIES)):
        progress.check()
        left = budget.pairs - sum(measured[conjunction] for conjunction in chosen)
        overhead = budget.overhead * left / (most - len(chosen)) + 1
        found = _best_pass(keys, words, unmet(chosen), (near[:-1], budget.near_each), overhead, left, measured)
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
    keys: Keys,
    words: Ints,
    waiting: Ints,
    near: tuple[Ints, float],
    overhead: float,
    affordable: float,
    measured: dict[tuple[int, ...], float],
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
        near_met = [np.bitwise_and.reduce(near[0][list(entry[0])], initial=~np.uint64(0)) for entry in beam]
        pairs = np.maximum(pairs, near[1] * np.bitwise_count(np.array(near_met)[:, None, :] & near[0]).sum(axis=2))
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
