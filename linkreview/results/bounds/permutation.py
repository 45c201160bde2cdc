"""Hall & Fienberg's exact permutation test for false non-links.

If the links are the true ones, each could as well have its two records in the opposite files, and the unlinked records
could be dealt between the files in any way. T counts the isolated pairs, links aside, that then join the two files.
Those pairs and the links form paths and cycles, and each adds its own term to T, so nothing need be enumerated.
"""

import math
from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Floats, Ints
from linkreview.results.bounds.close_pairs import ClosePairs

MOST_PAIRS = 250


@dataclass(frozen=True, eq=False)
class PermutationTest:
    observed: int
    distribution: Floats

    @property
    def p_value(self) -> float:
        return min(1.0, float(self.distribution[self.observed :].sum()))


def permutation_test(close: ClosePairs, a: Ints, b: Ints) -> PermutationTest | None:
    """None if more than MOST_PAIRS isolated pairs are not links."""
    partner = np.full(len(close.codes), -1, np.int32)
    partner[a], partner[close.n_a + b] = close.n_a + b, a
    pairs = close.isolated[partner[close.isolated[:, 0]] != close.isolated[:, 1]]
    if len(pairs) > MOST_PAIRS:
        return None

    import networkx

    graph = networkx.Graph(pairs.tolist())
    paired = set(graph)
    graph.add_edges_from((node, int(partner[node])) for node in paired if partner[node] >= 0)
    distribution, between_unlinked = np.ones(1), []
    for nodes in networkx.connected_components(graph):
        length = len(nodes & paired) // 2
        unlinked_ends = int((partner[list(nodes)] < 0).sum())
        if unlinked_ends == 2:
            between_unlinked.append(length)
        else:
            # A cycle crosses an even number of times, and every link on it crosses.
            is_cycle = not unlinked_ends and nodes <= paired
            distribution = np.convolve(distribution, _coin_tosses(length, length % 2 if is_cycle else None))
    dealt = _paths_between_unlinked(between_unlinked, close.n_a - len(a), close.n_b - len(a))
    observed = int(((pairs[:, 0] < close.n_a) & (pairs[:, 1] >= close.n_a)).sum())
    return PermutationTest(observed, np.convolve(distribution, dealt))


def _coin_tosses(tosses: int, parity: int | None) -> Floats:
    """The distribution of the number of heads, given that it is even (0) or odd (1)."""
    ways = np.array([math.comb(tosses, heads) * (parity in (None, heads % 2)) for heads in range(tosses + 1)], float)
    return ways / ways.sum()


def _paths_between_unlinked(lengths: list[int], unlinked_a: int, unlinked_b: int) -> Floats:
    """Their ends are dealt to the files without replacement, so the state is (ends dealt to A, crossings so far)."""
    state = np.ones((1, 1))
    for done, length in enumerate(lengths):
        ends, crossings = state.shape
        left = unlinked_a + unlinked_b - 2 * done
        left_a = np.clip(unlinked_a - np.arange(ends), 0, left)[:, None].astype(float)
        left_b = left - left_a
        ways = [left_b * (left_b - 1), 2 * left_a * left_b, left_a * (left_a - 1)]
        following = np.zeros((ends + 2, crossings + length))
        for to_a in range(3):
            reached = state * (ways[to_a] / (left * (left - 1)))
            term = _coin_tosses(length, (length - 1 + to_a) % 2)
            for added in np.flatnonzero(term):
                following[to_a : to_a + ends, added : added + crossings] += term[added] * reached
        state = following
    return state.sum(axis=0)
