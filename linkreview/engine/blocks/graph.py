"""Union-find over pairs of records.

A node is a record of either file: pair i joins node `u[i]`, of file A, to node `v[i]`, of file B.
"""

from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Floats, Ints, for_kernel
from linkreview.core.kernels import kernel
from linkreview.engine.compare.hashes import renumbered

_A, _B, _PAIRS = range(3)
# With this many nodes for each pair, as in a census against its survey, only the nodes in use are given room.
_SPARSE = 8


class Groups(NamedTuple):
    """`label` is each pair's group, numbered by first pair, or -1. The sizes are per group."""

    label: Ints
    size_a: Ints
    size_b: Ints
    size_pairs: Ints


class Merges(NamedTuple):
    """The history of adding pairs one by one.

    `steps` has a row for each stop: blocks, single pairs, most records of A, most of B, then the size quantiles.
    `nodes` lists the nodes so that every block there ever was is a run, and `joined[i]` is the pair that put
    `nodes[i]` and `nodes[i + 1]` in one block, or the number of pairs if none did.
    """

    steps: Ints
    nodes: Ints
    joined: Ints


class _Forest(NamedTuple):
    """The disjoint-set forest of the pairs `u`, `v`. `sizes` is (nodes, 3): a root's records of A, of B, and pairs."""

    u: Ints
    v: Ints
    parent: Ints
    sizes: Ints

    @classmethod
    def of(cls, u: Ints, v: Ints, n_nodes: int) -> "_Forest":
        sizes = np.zeros((n_nodes, 3), np.int32)
        sizes[u, _A] = sizes[v, _B] = 1
        return cls(for_kernel(u, np.int32), for_kernel(v, np.int32), np.arange(n_nodes, dtype=np.int32), sizes)


def connect(u: Ints, v: Ints, n_nodes: int, room: tuple[int, ...] = ()) -> Groups:
    """The connected components, or with `room`, groups grown in the order of the pairs for as long as they fit.

    A group whose smaller side has k records may hold `room[k]` pairs.
    """
    if n_nodes > _SPARSE * len(u):
        nodes, ends = renumbered(np.append(u, v))
        u, v, n_nodes = ends[: len(u)], ends[len(u) :], len(nodes)
    label, sizes = np.empty(len(u), np.int32), np.empty((len(u), 3), np.int32)
    count = _connect(_Forest.of(u, v, n_nodes), np.array(room, np.int32), np.full(n_nodes, -1, np.int32), label, sizes)
    return Groups(label, *sizes[:count].T.copy())


def merge_history(u: Ints, v: Ints, n_nodes: int, stops: Ints, quantiles: tuple[float, ...]) -> Merges:
    """Single-linkage clustering: describe the blocks after `stops[i]` pairs. The last stop is every pair."""
    forest, steps = _Forest.of(u, v, n_nodes), np.zeros((len(stops), 4 + len(quantiles)), np.int32)
    last, following, joined = lists = np.array([forest.parent, *np.full((2, n_nodes), [[-1], [len(u)]])], np.int32)
    _merge(forest, for_kernel(stops, np.int32), np.array(quantiles), lists, steps)
    roots = np.flatnonzero(forest.parent == np.arange(n_nodes))
    roots = roots[np.argsort(-(forest.sizes[roots, _A] + forest.sizes[roots, _B]), kind="stable")]
    following[last[roots[:-1]]] = roots[1:]
    nodes = np.empty(n_nodes, np.int32)
    _follow(following, int(roots[0]), nodes)
    return Merges(steps, nodes, joined[nodes])


@kernel
def _root(parent: Ints, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@kernel
def _connect(forest: _Forest, room: Ints, number: Ints, label: Ints, group_sizes: Ints) -> int:
    u, v, parent, sizes = forest
    for pair in range(len(u)):
        x, y = _root(parent, u[pair]), _root(parent, v[pair])
        apart = 1 if x != y else 0
        size_a = sizes[x, _A] + apart * sizes[y, _A]
        size_b = sizes[x, _B] + apart * sizes[y, _B]
        pairs = sizes[x, _PAIRS] + apart * sizes[y, _PAIRS] + 1
        smaller = size_a if size_a < size_b else size_b
        label[pair] = -1
        if len(room) == 0 or (smaller < len(room) and pairs <= room[smaller]):
            if sizes[x, _PAIRS] < sizes[y, _PAIRS]:
                x, y = y, x
            parent[y] = x
            sizes[x, _A], sizes[x, _B], sizes[x, _PAIRS] = size_a, size_b, pairs
            label[pair] = 0
    count = 0
    for pair in range(len(u)):
        if label[pair] == 0:
            x = _root(parent, u[pair])
            if number[x] < 0:
                number[x] = count
                for column in range(3):
                    group_sizes[count, column] = sizes[x, column]
                count += 1
            label[pair] = number[x]
    return count


@kernel
def _merge(forest: _Forest, stops: Ints, quantiles: Floats, lists: Ints, steps: Ints) -> None:
    """Each block is a linked list of nodes, in `lists` (3, nodes); the smaller block goes after the larger."""
    u, v, parent, sizes = forest
    last, following, joined, of_size = lists[0], lists[1], lists[2], np.zeros(len(parent) + 1, np.int32)
    pair = blocks = most_a = most_b = most = 0
    for step in range(len(stops)):
        while pair < stops[step]:
            x, y = _root(parent, u[pair]), _root(parent, v[pair])
            if x != y:
                size_x, size_y = sizes[x, _A] + sizes[x, _B], sizes[y, _A] + sizes[y, _B]
                if size_x < size_y:
                    x, y = y, x
                parent[y] = x
                following[last[x]] = y
                joined[last[x]] = pair
                last[x] = last[y]
                sizes[x, _A] += sizes[y, _A]
                sizes[x, _B] += sizes[y, _B]
                of_size[size_x] -= 1
                of_size[size_y] -= 1
                of_size[size_x + size_y] += 1
                blocks += 1 - (size_x > 1) - (size_y > 1)
                most_a, most_b, most = max(most_a, sizes[x, _A]), max(most_b, sizes[x, _B]), max(most, size_x + size_y)
            pair += 1
        steps[step, 0], steps[step, 1], steps[step, 2], steps[step, 3] = blocks, of_size[2], most_a, most_b
        size, seen = 1, 0
        for column in range(len(quantiles)):
            wanted = quantiles[column] * blocks
            # Without this short cut, every step would walk all the way up to a giant block.
            if wanted > blocks - 1:
                size, seen = most, blocks
            while seen < wanted:
                size += 1
                seen += of_size[size]
            steps[step, 4 + column] = size


@kernel
def _follow(following: Ints, node: int, nodes: Ints) -> None:
    for place in range(len(nodes)):
        nodes[place] = node
        node = following[node]
