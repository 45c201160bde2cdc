"""How far decisions reach into a large block.

Ruling out pairs that held a share s of a record's probability changes no other probability by more than about s, and
the change fades with each weak pair that it crosses. Only the pairs that it still reaches are recomputed.
"""

from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints
from linkreview.core.kernels import kernel

# A change smaller than this is not followed.
NEGLIGIBLE = 0.015
# A pair this strong passes a change on whole, so that no likely link is left half in and half out.
STRONG = 0.3


class PairArrays(NamedTuple):
    """One entry a pair. `probability` is as sampled, and `is_reached` marks the pairs to work out again."""

    is_open: Flags
    in_small_block: Flags
    odds: Floats
    probability: Floats
    is_reached: Flags


class RecordArrays(NamedTuple):
    """`unlinked` is a record's probability of no link as sampled, and `freed` what decisions added to that.

    `best` is the odds of its best open pair, or 1. `influence` is the largest product of couplings along any path
    from a decision, so the order of the decisions does not matter.
    """

    unlinked: Floats
    freed: Floats
    best: Floats
    influence: Floats


@kernel
def spread(
    graph: tuple[Ints, Ints, Ints, Ints],
    pairs: PairArrays,
    records: RecordArrays,
    waiting: Flags,
    queue: Ints,
    seeds: int,
) -> None:
    """Raise `influence` and mark pairs as reached, outwards from the first `seeds` records of the queue."""
    node_start, incident, u, v = graph
    is_open, in_small_block, odds, probability, is_reached = pairs
    unlinked, freed, best, influence = records
    head, tail = 0, seeds
    for place in range(seeds):
        waiting[queue[place]] = True
    while head < tail:
        node = queue[head % len(queue)]
        head += 1
        waiting[node] = False
        for i in range(node_start[node], node_start[node + 1]):
            pair = incident[i]
            if not is_open[pair]:
                continue
            other = u[pair] + v[pair] - node
            beside_rivals = odds[pair] / np.sqrt(best[node] * best[other])
            if_freed = freed[node] * odds[pair] * (unlinked[other] + freed[other])
            coupling = max(max(beside_rivals, if_freed), probability[pair])
            passed = influence[node] * (1.0 if coupling > STRONG or in_small_block[pair] else coupling)
            if passed <= NEGLIGIBLE:
                continue
            is_reached[pair] = True
            if passed > influence[other]:
                influence[other] = passed
                if not waiting[other]:
                    waiting[other] = True
                    queue[tail % len(queue)] = other
                    tail += 1


@kernel
def flood(
    node_start: Ints, incident: Ints, u: Ints, v: Ints, is_reached: Flags, seen: Flags, queue: Ints, seeds: int
) -> int:
    """Add to the first `seeds` records of the queue all that reached pairs join to them; returns how many in all."""
    head, tail = 0, seeds
    for place in range(seeds):
        seen[queue[place]] = True
    while head < tail:
        node = queue[head]
        head += 1
        for i in range(node_start[node], node_start[node + 1]):
            pair = incident[i]
            other = u[pair] + v[pair] - node
            if is_reached[pair] and not seen[other]:
                seen[other] = True
                queue[tail] = other
                tail += 1
    for place in range(tail):
        seen[queue[place]] = False
    return tail
