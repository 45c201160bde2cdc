"""One Markov chain over the links, the weights and theta."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints
from linkreview.core.constraints import Constraints
from linkreview.core.groups import tally
from linkreview.core.progress import Progress
from linkreview.engine.blocks.components import pair_nodes
from linkreview.engine.blocks.graph import connect
from linkreview.engine.model.belief_propagation import have_rivals
from linkreview.engine.model.fit_result import Fit
from linkreview.engine.posterior.household_shifts import given_decisions
from linkreview.engine.posterior.moves import to_odds
from linkreview.engine.posterior.pair_graph import LinkState, PairGraph, fits_a_cell, lay_out

# Links that are in no real doubt are updated in one sweep of this many.
FULL_SWEEP_EVERY = 8
# Pairs with lower odds than this are linked like any others, but the weights learn from the number of such links that
# the fit expects, not the number drawn. The records can hardly tell these links from chance, so the number drawn and
# the weights would only chase each other, for hundreds of sweeps at a time.
UNTELLING_LOG_ODDS = -5.0
# The weights' own chain starts from the fit, and needs a few steps to catch up with the links it is given.
_SETTLING_DRAWS = 5
# With more patterns than this, those whose weights agree to within a step are sampled as one.
_MOST_PATTERNS, _WEIGHT_STEP = 20_000, 1 / 128


@dataclass(frozen=True, eq=False)
class SamplingPlan:
    """The candidates sorted by how they are sampled. All chains share it.

    Patterns are numbered among the candidates' own: `patterns` gives their numbers in the fit.
    """

    fit: Fit
    patterns: Ints
    pattern: Ints
    n_accepted: int
    pinned: Ints
    lone: Ints
    contested: Ints
    graph: PairGraph

    @classmethod
    def of(
        cls, fit: Fit, candidates: int, constraints: Constraints, progress: Progress, theta: float | None = None
    ) -> "SamplingPlan":
        """The graph suits `theta`, or the fit's own."""
        fit = given_decisions(fit, candidates, constraints)
        patterns, pattern = _patterns_in_use(fit, candidates)
        a, b = fit.a[:candidates], fit.b[:candidates]
        uncertain = np.flatnonzero(constraints.open(a, b))
        u, v = (ends[uncertain] for ends in pair_nodes(fit, candidates))
        has_rival = have_rivals(u, v)
        contested, groups = uncertain[has_rival], connect(u[has_rival], v[has_rival], fit.n_a + fit.n_b)
        log_odds = fit.pattern_weights[fit.pattern[contested]] - (fit.theta if theta is None else theta)
        in_small_block = fits_a_cell(groups)[groups.label]
        progress.check()
        graph = lay_out(u[has_rival], v[has_rival], pattern[contested], log_odds, in_small_block)
        progress.check()
        pinned = np.flatnonzero(constraints.pinned(a, b))
        lone = uncertain[~has_rival]
        return cls(fit, patterns, pattern, len(constraints.accepted), pinned, lone, contested[graph.pairs], graph)

    @property
    def work(self) -> float:
        """Roughly the steps in an average sweep."""
        graph = self.graph
        return graph.work(graph.busy) + graph.work(graph.halves[0]) / FULL_SWEEP_EVERY + 8 * len(self.patterns)

    def count_patterns(self, pairs: Ints) -> Ints:
        return np.bincount(self.pattern[pairs], minlength=len(self.patterns))

    def spread(self, estimates: Floats, pinned: float) -> Floats:
        """Per candidate, from one value for each contested pair followed by one for each pattern of lone pairs."""
        values = np.zeros(len(self.pattern))
        values[self.contested] = estimates[: len(self.contested)]
        values[self.lone] = estimates[len(self.contested) :][self.pattern[self.lone]]
        values[self.pinned] = pinned
        return values


def _patterns_in_use(fit: Fit, candidates: int) -> tuple[Ints, Ints]:
    """The patterns that the chains work with, and each candidate's place among them."""
    used = np.flatnonzero(tally(fit.pattern[:candidates], len(fit.patterns)))
    places = np.zeros(len(fit.patterns), np.int32)
    if len(used) > _MOST_PATTERNS and not len(fit.model.u_counts):
        # Where the weights are not drawn, a pattern is only a weight, and one can stand for all that weigh the same.
        steps = np.round(fit.pattern_weights[used] / _WEIGHT_STEP)
        _, firsts, places[used] = np.unique(steps, return_index=True, return_inverse=True)
        used = used[firsts]
    else:
        places[used] = np.arange(len(used))
    return used, places[fit.pattern[:candidates]]


@dataclass(frozen=True, eq=False)
class Batch:
    """Some sweeps of one chain. `estimates` are probabilities, in the order that `SamplingPlan.spread` takes.

    `traces` has three rows: the number of links, theta and the links' mean weight.
    """

    estimates: Floats
    traces: Floats
    mean_weights: Floats


class Chain:
    def __init__(self, plan: SamplingPlan, start: Ints, theta: float, learn_theta: bool, seed: tuple[int, ...]) -> None:
        """`start` is a one-to-one set of the fit's pairs; those that the plan rules out are ignored."""
        fit = plan.fit
        self._plan = plan
        self._rng = np.random.default_rng(seed)
        self._learn_theta = learn_theta
        self._theta = theta
        self._weights: Floats = fit.pattern_weights[plan.patterns].astype(np.float64)
        self._weight_chain = fit.model.chain(fit.patterns[plan.patterns])
        self._hidden = fit.links_beyond + float(fit.rough_probability[len(plan.pattern) :].sum()) if fit.hidden else 0.0
        self._pinned_counts = plan.count_patterns(plan.pinned)
        lone_counts = plan.count_patterns(plan.lone)
        self._lone_patterns = np.flatnonzero(lone_counts)
        self._is_telling = self._weights - fit.theta > UNTELLING_LOG_ODDS
        uncertain = np.concatenate([plan.lone, plan.contested])
        expected = np.bincount(plan.pattern[uncertain], fit.rough_probability[uncertain], len(plan.patterns))
        self._expected_counts = expected + self._pinned_counts
        self._lone_counts = lone_counts[self._lone_patterns]
        linked = np.zeros(len(fit.a), bool)
        linked[start] = True
        self._links = LinkState(plan.graph, linked[plan.contested], len(plan.patterns))
        self._settling = _SETTLING_DRAWS

    def run(self, sweeps: int, progress: Progress) -> Batch:
        graph, rng = self._plan.graph, self._rng
        traces = np.empty((3, sweeps))
        lone_total, weight_total = np.zeros((2, len(self._weights)))
        beyond = self._plan.n_accepted - len(self._plan.pinned)
        for sweep in range(sweeps):
            progress.check()
            odds = to_odds(self._weights - self._theta)
            alone = odds / (1 + odds)
            turn = graph.busy if sweep % FULL_SWEEP_EVERY else graph.halves[sweep // FULL_SWEEP_EVERY % 2]
            self._links.sweep(turn, odds, rng)
            counts = self._links.counts + self._pinned_counts
            counts[self._lone_patterns] += rng.binomial(self._lone_counts, alone[self._lone_patterns])
            links = int(counts.sum())
            traces[:, sweep] = links + beyond, self._theta, (counts * self._weights).sum() / max(links, 1)
            lone_total += alone
            weight_total += self._weights
            if self._weight_chain:
                evidence = np.where(self._is_telling, counts, self._expected_counts)
                for _ in range(1 + self._settling):
                    self._weights = self._weight_chain.draw(evidence, rng)
                self._settling = 0
            if self._learn_theta:
                self._theta = self._draw_theta(links + beyond)
        estimates = np.concatenate([self._links.take_probability(), lone_total / sweeps])
        return Batch(estimates, traces, weight_total / sweeps)

    def contested_links(self) -> Ints:
        return self._plan.contested[self._links.linked]

    def draw_lone_links(self) -> Ints:
        lone = self._plan.lone
        odds = to_odds(self._weights - self._theta)[self._plan.pattern[lone]]
        linked: Flags = self._rng.random(len(lone)) * (1 + odds) < odds
        return lone[linked]

    def _draw_theta(self, links: int) -> float:
        """Sadinle's beta-bipartite prior, with its share of linked records drawn as a ratio of two gammas."""
        fit, gamma = self._plan.fit, self._rng.standard_gamma
        odds_against = gamma(min(fit.n_a, fit.n_b) - links + 1) / gamma(links + self._hidden + 1)
        return float(np.log(odds_against * gamma(max(fit.n_a, fit.n_b) - links + 1))) - fit.prior_offset
