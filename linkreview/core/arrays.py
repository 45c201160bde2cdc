"""Names for the array types that pass between stages."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
Levels = NDArray[np.uint8]
Texts = NDArray[np.object_]


def sums_by(groups: Ints, values: Floats | Ints | Flags, size: int = 0) -> Floats:
    """The total of the values in each of at least `size` groups."""
    return np.asarray(np.bincount(groups, values, size), np.float64)


def raise_to(greatest: Floats, groups: Ints, values: Floats) -> None:
    """`np.maximum.at`, in steps, because that holds the GIL."""
    for some in stretches(len(groups)):
        np.maximum.at(greatest, groups[some], values[some])


def running_total(values: Floats | Ints | Flags, dtype: type[np.generic]) -> NDArray[Any]:
    """The totals of the first 0, 1, 2, ... values. `np.cumsum` holds the GIL if it has to convert them."""
    totals = np.zeros(len(values) + 1, dtype)
    totals[1:] = values
    return np.cumsum(totals, dtype=dtype, out=totals)


def run_places(starts: Ints, sizes: Ints) -> Ints:
    """The places of each run of `sizes[i]` items from `starts[i]`, one run after another."""
    before = running_total(sizes, np.int64)
    return np.repeat(starts - before[:-1], sizes) + np.arange(before[-1])


def distinct(*lists: Ints) -> Ints:
    """The values of all these arrays, in order. It is several times faster than numpy's `unique`, which hashes."""
    values = np.sort(np.concatenate(lists))
    return np.append(values[:1], values[1:][values[1:] != values[:-1]])


def unique_inverse(numbers: Ints, bound: int) -> tuple[Ints, Ints]:
    """As numpy's, with int32 places, for numbers from 0 to under `bound`. It needs no sort unless they are sparse."""
    if bound > 8 * len(numbers):
        used, places = np.unique(numbers, return_inverse=True)
        return used, places.astype(np.int32)
    is_used = np.zeros(bound, bool)
    is_used[numbers] = True
    used, places = np.flatnonzero(is_used), np.empty(bound, np.int32)
    places[used] = np.arange(len(used), dtype=np.int32)
    return used, places[numbers]


def stretches(size: int, length: int = 1 << 16) -> list[slice]:
    """Slices that cover so many items, each short enough for its working arrays to stay in the processor's cache."""
    return [slice(start, min(start + length, size)) for start in range(0, size, length)]


def add_at(totals: NDArray[Any], places: Ints, values: NDArray[Any]) -> None:
    """`np.add.at`, a stretch at a time, because that keeps the window waiting for as long as it runs."""
    for some in stretches(len(places)):
        np.add.at(totals, places[some], values[some])


def for_kernel(array: Any, dtype: type[np.generic] | None = None) -> NDArray[Any]:
    """Contiguous and writable, because numba compiles a kernel again for each other layout that it meets."""
    return np.require(array, dtype, ["C", "W"])


def highest(score: NDArray[Any], limit: int, among: Ints) -> Ints:
    """The `limit` positions of `among` with the highest scores, best first."""
    if len(among) > limit:
        among = np.sort(among[np.argpartition(-score[among], limit)[:limit]])
    return among[np.argsort(-score[among], kind="stable")]
