"""How far decisions reach into a large block.

Ruling out pairs that held a share s of a record's probability changes no other probability by more than about s, and
the change fades with each weak pair that it crosses. Only the pairs that it still reaches are recomputed.
"""

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints
from linkreview.core.kernels import kernel

# A change smaller than this is not followed.
NEGLIGIBLE = 0.005
# A pair this strong passes a change on whole, so that no likely link is left half in and half out.
STRONG = 0.3


@kernel
def spread(
    node_start: Ints,
    incident: Ints,
    u: Ints,
    v: Ints,
    is_open: Flags,
    in_small_block: Flags,
    odds: Floats,
    probability: Floats,
    unlinked: Floats,
    freed: Floats,
    seeds: Ints,
    influence: Floats,
    queue: Ints,
    waiting: Flags,
    reached: Flags,
    records: Ints,
) -> int:
    """Mark the pairs `reached` from the seeds, and list their `records`; returns how many there are.

    A record's influence is the largest product of couplings along any path from a seed, so the order of the seeds
    does not matter. `unlinked` is a record's probability of no link as sampled, and `freed` what decisions added.
    """
    count = head = 0
    for node in seeds:
        queue[count] = records[count] = node
        waiting[node] = True
        count += 1
    tail = count
    while head < tail:
        node = queue[head % len(queue)]
        head += 1
        waiting[node] = False
        best = 0.0
        for i in range(node_start[node], node_start[node + 1]):
            pair = incident[i]
            if not is_open[pair]:
                continue
            other = u[pair] + v[pair] - node
            # Pairs are listed heaviest first, so a record's first open pair is its best.
            if best == 0.0:
                best = max(odds[pair], 1.0)
            j = node_start[other]
            while not is_open[incident[j]]:
                j += 1
            beside_rivals = odds[pair] / np.sqrt(best * max(odds[incident[j]], 1.0))
            if_freed = freed[node] * odds[pair] * (unlinked[other] + freed[other])
            coupling = max(max(beside_rivals, if_freed), probability[pair])
            passed = influence[node] * (1.0 if coupling > STRONG or in_small_block[pair] else coupling)
            if passed <= NEGLIGIBLE:
                continue
            reached[pair] = True
            if passed > influence[other]:
                if influence[other] == 0.0:
                    records[count] = other
                    count += 1
                influence[other] = passed
                if not waiting[other]:
                    waiting[other] = True
                    queue[tail % len(queue)] = other
                    tail += 1
    return count
