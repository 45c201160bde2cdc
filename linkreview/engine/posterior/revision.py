"""Probabilities that follow decisions at once, with the weights and theta held."""

from typing import NamedTuple, Self

import numpy as np

from linkreview.core.arrays import Floats, Ints, distinct, raise_to
from linkreview.core.constraints import Constraints
from linkreview.core.groups import gather
from linkreview.core.label_index import LabelIndex
from linkreview.engine.blocks import Blocks
from linkreview.engine.blocks.graph import Groups, connect
from linkreview.engine.model.fit_result import Fit
from linkreview.engine.model.households.terms import HouseholdTerms
from linkreview.engine.posterior import neighbourhood
from linkreview.engine.posterior.fixed_odds import solve_region
from linkreview.engine.posterior.household_shifts import HouseholdShifts
from linkreview.engine.posterior.moves import to_odds
from linkreview.engine.posterior.pair_graph import fits_a_cell
from linkreview.engine.posterior.point_estimate import make_coherent
from linkreview.engine.posterior.posterior_result import Posterior

_FREE, _CLOSED = -1, -2
# A block with no more pairs than this is recomputed whole.
_SMALL_BLOCK = 40
_LEAST_SHIFT = 0.05


class SampledPairs(NamedTuple):
    """Candidates and their probabilities under `constraints`, as plain arrays with one entry a pair.

    `sizes` counts the records of A and of B. `linked` lists the pairs of one draw, from which sampling restarts.
    `blocks` are the connected components, which are worked out if they are not given.
    With `households`, the `log_odds` are those before any decision.
    """

    a: Ints
    b: Ints
    sizes: tuple[int, int]
    log_odds: Floats
    probability: Floats
    constraints: Constraints = Constraints()
    linked: Ints = np.empty(0, np.int32)
    blocks: Groups | None = None
    households: HouseholdTerms | None = None

    @classmethod
    def of(cls, fit: Fit, blocks: Blocks, posterior: Posterior) -> Self:
        count, groups = blocks.candidates, Groups(blocks.block, blocks.size_a, blocks.size_b, blocks.size_pairs)
        log_odds = (posterior.held_weights - posterior.held_theta)[fit.pattern[:count]]
        sampled = posterior.probability, posterior.constraints, posterior.last_links[0]
        households = fit.households and fit.households.take(slice(count))
        return cls(fit.a[:count], fit.b[:count], (fit.n_a, fit.n_b), log_odds, *sampled, groups, households)


class Reviser:
    """`probability` depends only on the posterior and the last constraints given, not on the way there.

    The pairs that decisions reach form connected regions. An update redoes only the regions next to what changed.
    The records of B are numbered after those of A. A node is a record's place in the index of the pairs' ends, so the
    records of a census that have no candidate cost nothing.
    """

    def __init__(self, sampled: SampledPairs) -> None:
        self.probability = sampled.probability.copy()
        self._sampled = sampled.probability
        self._n_a, count = sampled.sizes[0], len(sampled.a)
        ends = np.column_stack([sampled.a, sampled.b + self._n_a]).ravel()
        self._ends = LabelIndex.build(ends, sum(sampled.sizes))
        n_nodes, nodes = len(self._ends), self._ends.place_at_each_position()
        self._u, self._v = u, v = nodes[0::2].copy(), nodes[1::2].copy()
        self._graph = self._ends.starts, self._ends.order >> 1, u, v
        self._last_node_of_a = u.max(initial=-1)
        blocks = sampled.blocks or connect(u, v, n_nodes)
        self._in_small_block = (fits_a_cell(blocks) | (blocks.size_pairs <= _SMALL_BLOCK))[blocks.label]
        linked = np.bincount(u, self.probability, n_nodes) + np.bincount(v, self.probability, n_nodes)
        self._unlinked = np.maximum(1 - linked, 0.0)
        self._was_linked = np.zeros(count, bool)
        self._was_linked[sampled.linked] = True

        # Each record's accepted partner, or that it is closed: by node, and for the few records that are no node.
        self._partner, self._others = np.full(n_nodes, _FREE, np.int32), dict[int, int]()
        self._repartner(sampled.constraints, np.empty(0, np.int32))
        self._rejected = self._rejects(sampled.constraints)
        self._was_open = sampled.constraints.open(sampled.a, sampled.b)
        self._is_open = self._was_open.copy()
        self._households = sampled.households and HouseholdShifts(sampled.households, sampled.a, sampled.b)
        self._log_odds, self._shift = sampled.log_odds, np.zeros(count)
        if self._households:
            pairs, shifts = self._households.given(sampled.constraints)
            self._shift[pairs] = shifts
        self._sampled_shift, self._odds = self._shift.copy(), to_odds(self._log_odds + self._shift)
        self._best = np.ones(n_nodes)
        for ends in (u, v):
            raise_to(self._best, ends, self._odds * self._is_open)
        self._freed, self._influence = np.zeros((2, n_nodes))
        self._is_reached = np.zeros(count, bool)
        # The odds from which each reached pair was last worked out, and the result.
        self._solved_odds, self._solved, self._solved_error = np.zeros((3, count))
        self._queue, self._marks = np.empty(n_nodes, np.int32), np.zeros(n_nodes, bool)

    def find(self, rows_a: Ints, rows_b: Ints) -> Ints:
        """The candidate that each pair of rows is, or -1."""
        pairs, owner = self._pairs_of(self._ends.places(np.asarray(rows_a)))
        is_it = self._ends.labels_at(self._v[pairs]) == np.asarray(rows_b)[owner] + self._n_a
        found = np.full(len(rows_a), -1, np.int64)
        found[owner[is_it]] = pairs[is_it]
        return found

    def update(self, constraints: Constraints, rows: tuple[Ints, Ints] | None = None) -> Ints:
        """Bring `probability` in line with all the constraints now in force; returns the candidates that changed.

        If only some `rows` of A and of B can have changed partner, the others' links and codes may be left out.
        """
        u, v, sampled = self._u, self._v, self._sampled
        if rows is None:
            others = np.array(list(self._others), np.int32)
            in_question = np.append(self._ends.labels_at(np.flatnonzero(self._partner != _FREE)), others)
        else:
            in_question = np.append(rows[0], rows[1] + self._n_a)
        redecided, partners = self._repartner(constraints, in_question)
        ruled, switched = self._rule(constraints, self._ends.places(redecided))
        switched = distinct(switched, self._follow_households(redecided, partners, switched))
        old_records, old_pairs = self._regions_of(self._disturb(distinct(u[switched], v[switched])))
        self._influence[old_records], self._is_reached[old_pairs] = 0.0, False
        records, pairs = self._regions_of(self._spread_from(old_records[self._freed[old_records] > 0]))
        recomputed = self._recompute(records, pairs, dropped=old_pairs[~self._is_reached[old_pairs]])

        affected = distinct(ruled, old_pairs, pairs)
        before = self.probability[affected]
        as_sampled = self._is_open[affected] & self._was_open[affected]
        is_pinned = self._partner[u[affected]] == self._ends.labels_at(v[affected])
        self.probability[affected] = np.where(as_sampled, sampled[affected], is_pinned)
        self.probability[pairs] = recomputed
        return affected[self.probability[affected] != before]

    def _repartner(self, constraints: Constraints, in_question: Ints) -> tuple[Ints, Ints]:
        """Of these records and the constraints' own, those whose partner, or lack of one, changes; and the new one."""
        a, b = constraints.accepted[:, 0], constraints.accepted[:, 1] + self._n_a
        closed = np.append(constraints.closed_a, constraints.closed_b + self._n_a)
        records = distinct(in_question, closed, a, b)
        partners = np.full(len(records), _FREE, np.int32)
        for some, theirs in (closed, _CLOSED), (a, b), (b, a):
            partners[np.searchsorted(records, some)] = theirs
        nodes = self._ends.places(records)
        before, others = self._partner[nodes], records[nodes < 0].tolist()
        before[nodes < 0] = [self._others.get(record, _FREE) for record in others]
        self._partner[nodes[nodes >= 0]] = partners[nodes >= 0]
        self._others.update(zip(others, partners[nodes < 0].tolist(), strict=True))
        return records[partners != before], partners[partners != before]

    def _rule(self, constraints: Constraints, redecided: Ints) -> tuple[Ints, Ints]:
        """Open and close pairs. Returns those whose ruling may have changed, and those that opened or closed."""
        partner, rejected = self._partner, self._rejects(constraints)
        ruled = distinct(self._pairs_of(redecided)[0], np.setxor1d(rejected, self._rejected, assume_unique=True))
        is_open = (partner[self._u[ruled]] == _FREE) & (partner[self._v[ruled]] == _FREE)
        is_open &= ~np.isin(ruled, rejected, assume_unique=True, kind="sort")
        switched = ruled[is_open != self._is_open[ruled]]
        self._is_open[ruled], self._rejected = is_open, rejected
        return distinct(ruled[~is_open], switched), switched

    def _follow_households(self, redecided: Ints, partners: Ints, switched: Ints) -> Ints:
        """Renew the odds of the pairs in the households of these records and pairs. Returns those that changed."""
        if not self._households or not len(redecided) + len(switched):
            return np.empty(0, np.int64)
        self._households.repartner(redecided, partners)
        pairs, shifts = self._households.around(redecided, switched, self._is_open)
        # A trifle is not followed, so that a decision does not stir every household that has a faint pair with it.
        shifts = np.where(
            np.abs(shifts - self._sampled_shift[pairs]) > _LEAST_SHIFT, shifts, self._sampled_shift[pairs]
        )
        changed = shifts != self._shift[pairs]
        pairs = pairs[changed]
        self._shift[pairs] = shifts[changed]
        self._odds[pairs] = to_odds(self._log_odds[pairs] + self._shift[pairs])
        return pairs

    def _disturb(self, records: Ints) -> Ints:
        """Take stock of records that gained or lost a pair. Returns them, with the neighbours that would notice."""
        pairs, owner = self._pairs_of(records)
        is_open = self._is_open[pairs]
        share = np.where(is_open | self._in_small_block[pairs], 1.0, self._sampled[pairs])
        shifted = self._sampled[pairs] * np.abs(
            np.expm1(np.minimum(self._shift[pairs] - self._sampled_shift[pairs], 50))
        )
        freed = np.bincount(owner, np.where(is_open != self._was_open[pairs], share, shifted * is_open), len(records))
        freed = np.minimum(freed, 1.0) * ((freed > neighbourhood.NEGLIGIBLE) & (self._partner[records] == _FREE))
        best = np.ones(len(records))
        np.maximum.at(best, owner[is_open], self._odds[pairs[is_open]])
        noticed = pairs[is_open & ((freed != self._freed[records]) | (best != self._best[records]))[owner]]
        self._freed[records], self._best[records] = freed, best
        return distinct(records, self._u[noticed], self._v[noticed])

    def _regions_of(self, records: Ints) -> tuple[Ints, Ints]:
        """All the records and pairs of the regions that these records are in."""
        self._queue[: len(records)] = records
        count = neighbourhood.flood(*self._graph, self._is_reached, self._marks, self._queue, len(records))
        records = self._queue[:count].copy()
        pairs = self._pairs_of(records[(records <= self._last_node_of_a) & (self._influence[records] > 0)])[0]
        return records, np.sort(pairs[self._is_reached[pairs]])

    def _spread_from(self, seeds: Ints) -> Ints:
        self._influence[seeds] = np.where(self._freed[seeds] > neighbourhood.STRONG, 1.0, self._freed[seeds])
        self._queue[: len(seeds)] = seeds
        of_pairs = self._is_open, self._in_small_block, self._odds, self._sampled
        of_records = self._unlinked, self._freed, self._best, self._influence
        pairs, records = neighbourhood.PairArrays(*of_pairs, self._is_reached), neighbourhood.RecordArrays(*of_records)
        neighbourhood.spread(self._graph, pairs, records, self._marks, self._queue, len(seeds))
        return seeds

    def _recompute(self, records: Ints, reached: Ints, dropped: Ints) -> Floats:
        """The probabilities of whole regions. `dropped` are the pairs that have just left them."""
        u, v = self._u, self._v
        # A pair that is not reached keeps its probability, and competes for its record as it did before.
        pairs, owner = self._pairs_of(records)
        kept = self._is_open[pairs] & ~self._is_reached[pairs]
        pairs, owner = pairs[kept], owner[kept]
        other = u[pairs] + v[pairs] - records[owner]
        held = np.where(self._was_open[pairs], self._sampled[pairs], 0.0)
        available = np.minimum((self._unlinked[other] + self._freed[other]) / (1 - held), 1.0)
        elsewhere = 1 + np.bincount(owner, self._odds[pairs] * available, len(records))
        room = np.maximum(1 - np.bincount(owner, held, len(records)), 0.0)

        place = self._queue
        place[records] = np.arange(len(records))
        x, y = place[u[reached]], place[v[reached]]
        self._solve(reached, x, y, len(records), self._odds[reached] / (elsewhere[x] * elsewhere[y]), dropped)
        return make_coherent(x, y, self._solved[reached], self._solved_error[reached], room)

    def _solve(self, pairs: Ints, x: Ints, y: Ints, n_records: int, odds: Floats, dropped: Ints) -> None:
        """Work out each region of these pairs, unless it is just as it was when that was last done."""
        odds = np.maximum(odds, np.finfo(float).tiny)
        lost_a_pair, bereft = self._marks, np.concatenate([self._u[dropped], self._v[dropped]])
        lost_a_pair[bereft] = True
        differs = (odds != self._solved_odds[pairs]) | lost_a_pair[self._u[pairs]] | lost_a_pair[self._v[pairs]]
        lost_a_pair[bereft] = False
        self._solved_odds[dropped] = 0
        self._solved_odds[pairs] = odds

        regions = connect(x, y, n_records)
        is_stale = np.bincount(regions.label[differs], minlength=len(regions.size_pairs)) > 0
        is_small = fits_a_cell(regions)
        start, order = gather(regions.label, len(is_stale))
        work = [(order[start[region] : start[region + 1]], False) for region in np.flatnonzero(is_stale & ~is_small)]
        for places, exactly in [(np.flatnonzero((is_stale & is_small)[regions.label]), True), *work]:
            if len(places):
                some = pairs[places]
                region = x[places], y[places], odds[places], self._was_linked[some]
                self._solved[some], self._solved_error[some] = solve_region(*region, exactly)

    def _rejects(self, constraints: Constraints) -> Ints:
        found = self.find(constraints.rejected[:, 0], constraints.rejected[:, 1])
        return distinct(found[found >= 0])

    def _pairs_of(self, nodes: Ints) -> tuple[Ints, Ints]:
        """All the pairs of these records, and for each the place of its record in `nodes`."""
        ends, owner = self._ends.at_each(nodes)
        return ends >> 1, owner
