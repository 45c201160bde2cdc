"""Arranging pairs for the kernels.

A cell is a group of pairs small enough to be summed exactly. A small block is one cell. A large block is cut into
cells around its strongest pairs, and the pairs left between them are bridges, which are updated record by record.
The arrangement changes how fast the chains mix, never what they converge to.
"""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, raise_to
from linkreview.core.groups import gather
from linkreview.engine.blocks.graph import Groups, connect
from linkreview.engine.compare.hashes import renumbered
from linkreview.engine.posterior import moves
from linkreview.engine.posterior.moves import GraphArrays, StateArrays, SweepSchedule

# A pair this faint beside its rivals is in no cell of a large block, and does not keep its records busy.
_FAINT_LOG_ODDS = -5.0
# Cells are laid out by size, up to this one, because loops of the same length one after another run faster.
_SORTED_SIZES = 12


@dataclass(frozen=True, eq=False)
class PairGraph:
    """The pairs as given, in the order `pairs`: cell by cell, then the bridges.

    `busy` holds the cells and records whose links are in real doubt, and `everything` holds all. Each of `halves`
    holds the records of one file only, which still reaches every pair.
    """

    pairs: Ints
    arrays: GraphArrays
    everything: SweepSchedule
    halves: tuple[SweepSchedule, SweepSchedule]
    busy: SweepSchedule

    def work(self, schedule: SweepSchedule) -> int:
        """The matchings and pairs that a sweep visits."""
        matchings, pairs = np.diff(self.arrays.matching_start), np.diff(self.arrays.node_start)
        return int(matchings[schedule.cells].sum() + pairs[schedule.records].sum())


class LinkState:
    """One state of the links of a graph, with the tally of their probabilities."""

    def __init__(self, graph: PairGraph, linked: Flags, n_patterns: int) -> None:
        """`linked` marks a one-to-one set of the pairs, in the graph's order."""
        self._arrays = arrays = graph.arrays
        self._link = np.full(len(arrays.node_start) - 1, -1, np.int32)
        self._link[arrays.u[linked]] = self._link[arrays.v[linked]] = np.flatnonzero(linked)
        self._tally = np.zeros((len(linked), 2))
        self._scratch = np.empty((3, max(moves.MOST_MATCHINGS, np.diff(arrays.node_start).max(initial=0))))
        self.counts = np.bincount(arrays.pattern[linked], minlength=n_patterns).astype(np.int64)

    @property
    def linked(self) -> Flags:
        return self._link[self._arrays.u] == np.arange(len(self._tally))

    def sweep(self, schedule: SweepSchedule, odds: Floats, rng: np.random.Generator, times: int = 1) -> None:
        uniforms = rng.random((times, len(schedule.cells) + 2 * len(schedule.records)))
        state = StateArrays(self._link, self.counts, self._tally, self._scratch)
        moves.sweep(self._arrays, schedule, state, odds, uniforms)

    def take_probability(self) -> Floats:
        """Each pair's average conditional probability since this was last called."""
        probability = self._tally[:, 0] / self._tally[:, 1]
        self._tally[:] = 0
        return probability


def _renumbered_ends(u: Ints, v: Ints) -> tuple[Ints, Ints, int]:
    """The same pairs with their nodes numbered from 0 as they first appear, which keeps neighbours near in memory."""
    nodes, ends = renumbered(np.column_stack([u, v]).ravel())
    return ends[::2].copy(), ends[1::2].copy(), len(nodes)


def fits_a_cell(groups: Groups) -> Flags:
    room = np.array([*moves.CELL_ROOM, 0])
    return groups.size_pairs <= room[np.minimum(np.minimum(groups.size_a, groups.size_b), len(room) - 1)]


def lay_out(u: Ints, v: Ints, pattern: Ints, log_odds: Floats, in_small_block: Flags) -> PairGraph:
    """`log_odds` are per pair, and need only be rough."""
    u, v, n_nodes = _renumbered_ends(u, v)
    strongest = np.zeros(n_nodes)
    for ends in (u, v):
        raise_to(strongest, ends, log_odds)
    beside_rivals = log_odds - (strongest[u] + strongest[v]) / 2
    matters = beside_rivals > _FAINT_LOG_ODDS

    strong = np.flatnonzero(matters & ~in_small_block)
    offered = np.concatenate(
        [np.flatnonzero(in_small_block), strong[np.argsort(-beside_rivals[strong], kind="stable")]]
    )
    groups = connect(u[offered], v[offered], n_nodes, moves.CELL_ROOM)
    n_cells = len(groups.size_pairs)
    cell = np.full(len(u), n_cells, np.int32)
    numbers = np.full(n_cells + 1, n_cells)
    numbers[_by_size(np.arange(n_cells), groups.size_pairs)] = np.arange(n_cells)
    cell[offered] = numbers[groups.label]
    starts, pairs = gather(cell, n_cells + 1)
    cell, matters, log_odds, pattern = cell[pairs], matters[pairs], log_odds[pairs], pattern[pairs].astype(np.int32)
    u, v, _ = _renumbered_ends(u[pairs], v[pairs])

    cell_start, matching_start = starts[:-1], np.zeros(n_cells + 1, np.int64)
    side = np.minimum(groups.size_a, groups.size_b)
    matchings = np.empty((int(np.ceil((1 + groups.size_pairs / side) ** side).sum()), 2), np.uint16)
    moves.list_matchings(u, v, cell_start, matching_start, matchings)

    node_start, order = gather(np.column_stack([u, v]).ravel(), n_nodes)
    incident = np.column_stack([order >> 1, np.column_stack([v, u]).ravel()[order], pattern[order >> 1]])

    def ends_of(chosen: Flags) -> Ints:
        ends = np.zeros(n_nodes, bool)
        ends[u[chosen]] = ends[v[chosen]] = True
        return _by_size(np.flatnonzero(ends), np.diff(node_start)[ends])

    is_bridge = cell == n_cells
    contested = np.bincount(np.concatenate([u[matters], v[matters]]), minlength=n_nodes) > 1
    in_doubt = matters & ((log_odds < -_FAINT_LOG_ODDS) | contested[u] | contested[v])
    busy_cells = np.flatnonzero(np.bincount(cell[in_doubt], minlength=n_cells)[:n_cells])
    cells, records, of_a = np.arange(n_cells), ends_of(is_bridge), np.zeros(n_nodes, bool)
    of_a[u] = True
    return PairGraph(
        pairs,
        GraphArrays(u, v, pattern, cell_start, matching_start, matchings, node_start, incident),
        everything=SweepSchedule(cells, records),
        halves=(SweepSchedule(cells, records[of_a[records]]), SweepSchedule(cells, records[~of_a[records]])),
        busy=SweepSchedule(busy_cells, ends_of(is_bridge & matters)),
    )


def _by_size(items: Ints, sizes: Ints) -> Ints:
    return items[gather(np.minimum(sizes, _SORTED_SIZES), _SORTED_SIZES + 1)[1]]
