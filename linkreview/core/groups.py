"""Counting and sorting by small whole numbers, without the 64-bit copies that numpy makes of them."""

import numpy as np

from linkreview.core.arrays import Ints, for_kernel
from linkreview.core.kernels import kernel


def tally(keys: Ints, n_keys: int) -> Ints:
    """How often each key below `n_keys` occurs. Negative keys are left out."""
    counts = np.zeros(n_keys, np.int32)
    _tally(for_kernel(keys, np.int32), counts)
    return counts


def gather(keys: Ints, n_keys: int) -> tuple[Ints, Ints]:
    """A stable counting sort: `order[start[k]:start[k + 1]]` are the places where `keys` is k."""
    keys, start = for_kernel(keys, np.int32), np.zeros(n_keys + 1, np.int32)
    _tally(keys, start[1:])
    np.cumsum(start, out=start)
    order = np.empty(start[-1], np.int32)
    _place(keys, start.copy(), order)
    return start, order


def looked_up(table: Ints, keys: Ints) -> Ints:
    """`table[keys]`, as int32. No key may be negative."""
    result = np.empty(keys.shape, np.int32)
    _look_up(for_kernel(table, np.int32), for_kernel(keys, np.int32).ravel(), result.ravel())
    return result


@kernel
def _look_up(table: Ints, keys: Ints, result: Ints) -> None:
    for place in range(len(keys)):
        result[place] = table[np.uint32(keys[place])]


@kernel
def _tally(keys: Ints, counts: Ints) -> None:
    for key in keys:
        if key >= 0:
            counts[np.uint32(key)] += 1


@kernel
def _place(keys: Ints, cursor: Ints, order: Ints) -> None:
    for place in range(len(keys)):
        if keys[place] >= 0:
            key = np.uint32(keys[place])
            order[np.uint32(cursor[key])] = place
            cursor[key] += 1
