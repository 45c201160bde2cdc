"""Probabilities that follow decisions at once, with the weights and theta held."""

import numpy as np

from linkreview.blocks import Blocks
from linkreview.blocks.components import pair_nodes
from linkreview.blocks.graph import Groups, connect, gather
from linkreview.core.arrays import Flags, Floats, Ints
from linkreview.core.constraints import Constraints
from linkreview.model.result import Fit
from linkreview.posterior import reach
from linkreview.posterior.estimate import make_coherent
from linkreview.posterior.held import solve_region
from linkreview.posterior.layout import fits_a_cell
from linkreview.posterior.moves import to_odds
from linkreview.posterior.result import Posterior

_FREE, _CLOSED = -1, -2
# A block with no more pairs than this is recomputed whole.
_SMALL_BLOCK = 40


class Reviser:
    """`probability` depends only on the posterior and the last constraints given, not on the way there."""

    def __init__(self, fit: Fit, blocks: Blocks, posterior: Posterior) -> None:
        self.probability = posterior.probability.copy()
        self._posterior = posterior
        self._n_a = fit.n_a
        count, n_nodes = blocks.candidates, fit.n_a + fit.n_b
        self._u, self._v = u, v = pair_nodes(fit, count)
        self._node_start, order = gather(np.column_stack([u, v]).ravel(), n_nodes)
        self._incident = order >> 1
        self._odds = to_odds(posterior.held_weights - posterior.held_theta)[fit.pattern[:count]]
        groups = Groups(blocks.block, blocks.size_a, blocks.size_b, blocks.size_pairs)
        self._in_small_block = (fits_a_cell(groups) | (blocks.size_pairs <= _SMALL_BLOCK))[blocks.block]
        linked = np.bincount(u, self.probability, n_nodes) + np.bincount(v, self.probability, n_nodes)
        self._unlinked = np.maximum(1 - linked, 0.0)
        self._was_linked = np.zeros(count, bool)
        self._was_linked[posterior.last_links[0]] = True

        self._constraints = posterior.constraints
        self._sampled_partner = self._partners(posterior.constraints)
        self._sampled_rejects = self._rejects(posterior.constraints)
        self._was_open = posterior.constraints.open(fit.a[:count], fit.b[:count])
        self._is_open = self._was_open.copy()

        # What the last update did: the pairs it ruled on, those it recomputed, and from what odds to what result.
        self._ruled = self._reached = np.empty(0, np.int64)
        self._solved_odds, self._solved, self._solved_error = np.zeros((3, count))
        self._freed, self._influence = np.zeros((2, n_nodes))

    def find(self, rows_a: Ints, rows_b: Ints) -> Ints:
        """The candidate that each pair of rows is, or -1."""
        pairs, owner = self._pairs_of(np.asarray(rows_a))
        is_it = self._v[pairs] == np.asarray(rows_b)[owner] + self._n_a
        found = np.full(len(rows_a), -1, np.int64)
        found[owner[is_it]] = pairs[is_it]
        return found

    def pairs_of_a(self, row: int) -> Ints:
        """A record's candidates, heaviest first."""
        return self._incident[self._node_start[row] : self._node_start[row + 1]]

    def pairs_of_b(self, row: int) -> Ints:
        return self.pairs_of_a(self._n_a + row)

    @property
    def expected_links(self) -> float:
        return float(self.probability[self._is_open].sum()) + len(self._constraints.accepted)

    def link_draws(self) -> Floats:
        """The sampled draws of the number of links, moved and narrowed as far as decisions have settled records."""

        def doubt(probability: Floats) -> float:
            linked = np.minimum(np.bincount(self._u, probability), 1.0)
            return float((linked * (1 - linked)).sum())

        draws, before = self._posterior.link_draws, doubt(self._posterior.probability)
        narrowing = np.sqrt(doubt(self.probability) / before) if before else 0.0
        moved = self.expected_links + (draws - draws.mean()) * narrowing
        return np.clip(moved, len(self._constraints.accepted), min(self._n_a, len(self._unlinked) - self._n_a))

    def update(self, constraints: Constraints) -> Ints:
        """Bring `probability` in line with all the constraints now in force; returns the candidates that changed."""
        u, v, sampled = self._u, self._v, self._posterior.probability
        partner, rejects = self._partners(constraints), self._rejects(constraints)
        redecided = np.flatnonzero(partner != self._sampled_partner)
        ruled = self._union(self._pairs_of(redecided)[0], rejects, self._sampled_rejects)
        self._is_open[self._ruled] = self._was_open[self._ruled]
        self._is_open[ruled] = (partner[u[ruled]] == _FREE) & (partner[v[ruled]] == _FREE)
        self._is_open[rejects] = False
        reached, recomputed = self._recompute(ruled, partner)

        affected = self._union(self._ruled, self._reached, ruled, reached)
        before = self.probability[affected]
        self.probability[affected] = sampled[affected]
        settled = ruled[~(self._is_open[ruled] & self._was_open[ruled])]
        self.probability[settled] = partner[u[settled]] == v[settled]
        self.probability[reached] = recomputed
        self._constraints, self._ruled, self._reached = constraints, ruled, reached
        return affected[self.probability[affected] != before]

    def _recompute(self, ruled: Ints, partner: Ints) -> tuple[Ints, Floats]:
        """The open pairs that the rulings reach, and their probabilities."""
        u, v, sampled = self._u, self._v, self._posterior.probability
        seeds = self._seed(ruled[self._is_open[ruled] != self._was_open[ruled]], partner)
        is_reached = np.zeros(len(u), bool)
        queue, records = np.empty((2, len(partner)), np.int32)
        graph = self._node_start, self._incident, u, v, self._is_open, self._in_small_block, self._odds, sampled
        state = self._unlinked, self._freed, seeds, self._influence, queue, np.zeros(len(partner), bool)
        records = records[: reach.spread(*graph, *state, is_reached, records)]
        reached = np.flatnonzero(is_reached)

        # A pair that is not reached keeps its probability, and competes for its record as it did before.
        pairs, owner = self._pairs_of(records)
        kept = self._is_open[pairs] & ~is_reached[pairs]
        pairs, owner = pairs[kept], owner[kept]
        other = u[pairs] + v[pairs] - records[owner]
        held = np.where(self._was_open[pairs], sampled[pairs], 0.0)
        available = np.minimum((self._unlinked[other] + self._freed[other]) / (1 - held), 1.0)
        elsewhere = 1 + np.bincount(owner, self._odds[pairs] * available, len(records))
        room = np.maximum(1 - np.bincount(owner, held, len(records)), 0.0)
        self._influence[records] = self._freed[records] = 0

        place = queue
        place[records] = np.arange(len(records))
        x, y = place[u[reached]], place[v[reached]]
        self._solve(reached, x, y, len(records), self._odds[reached] / (elsewhere[x] * elsewhere[y]), is_reached)
        return reached, make_coherent(x, y, self._solved[reached], self._solved_error[reached], room)

    def _seed(self, switched: Ints, partner: Ints) -> Ints:
        """The free records that gained or lost a pair that matters. Sets their influence and what they had freed."""
        whole = self._is_open[switched] | self._in_small_block[switched]
        share = np.where(whole, 1.0, self._posterior.probability[switched])
        ends = np.concatenate([self._u[switched], self._v[switched]])
        is_free = partner[ends] == _FREE
        ends = ends[is_free]
        np.add.at(self._freed, ends, np.tile(share, 2)[is_free])
        self._freed[ends] = np.where(self._freed[ends] > reach.NEGLIGIBLE, np.minimum(self._freed[ends], 1.0), 0.0)
        seeds = np.unique(ends[self._freed[ends] > 0]).astype(np.int32)
        self._influence[seeds] = np.where(self._freed[seeds] > reach.STRONG, 1.0, self._freed[seeds])
        return seeds

    def _solve(self, pairs: Ints, x: Ints, y: Ints, n_records: int, odds: Floats, is_reached: Flags) -> None:
        """Work out each connected region of these pairs, unless it is just as it was at the last update."""
        dropped = self._reached[~is_reached[self._reached]]
        lost_a_pair = np.zeros(len(self._unlinked), bool)
        lost_a_pair[self._u[dropped]] = lost_a_pair[self._v[dropped]] = True
        odds = np.maximum(odds, np.finfo(float).tiny)
        differs = (odds != self._solved_odds[pairs]) | lost_a_pair[self._u[pairs]] | lost_a_pair[self._v[pairs]]
        self._solved_odds[dropped] = 0
        self._solved_odds[pairs] = odds

        regions = connect(x, y, n_records)
        is_stale = np.bincount(regions.label[differs], minlength=len(regions.size_pairs)) > 0
        is_small = fits_a_cell(regions)
        self._solve_region(pairs[(is_stale & is_small)[regions.label]], exactly=True)
        start, order = gather(regions.label, len(is_stale))
        for region in np.flatnonzero(is_stale & ~is_small):
            self._solve_region(pairs[order[start[region] : start[region + 1]]], exactly=False)

    def _solve_region(self, pairs: Ints, exactly: bool) -> None:
        region = self._u[pairs], self._v[pairs], self._solved_odds[pairs], self._was_linked[pairs]
        self._solved[pairs], self._solved_error[pairs] = solve_region(*region, exactly)

    def _partners(self, constraints: Constraints) -> Ints:
        """For each record, the record that it is pinned to, or whether it is free or closed."""
        partner = np.full(len(self._unlinked), _FREE, np.int32)
        a, b = constraints.accepted[:, 0], constraints.accepted[:, 1] + self._n_a
        partner[constraints.closed_a] = partner[constraints.closed_b + self._n_a] = _CLOSED
        partner[a], partner[b] = b, a
        return partner

    def _rejects(self, constraints: Constraints) -> Ints:
        found = self.find(constraints.rejected[:, 0], constraints.rejected[:, 1])
        return found[found >= 0]

    def _pairs_of(self, nodes: Ints) -> tuple[Ints, Ints]:
        """All the pairs of these records, and for each the place of its record in `nodes`."""
        first = self._node_start[nodes]
        sizes = self._node_start[nodes + 1] - first
        owner = np.repeat(np.arange(len(nodes)), sizes)
        return self._incident[np.arange(len(owner)) + (first - np.cumsum(sizes) + sizes)[owner]], owner

    def _union(self, *lists: Ints) -> Ints:
        marked = np.zeros(len(self._u), bool)
        for pairs in lists:
            marked[pairs] = True
        return np.flatnonzero(marked)
