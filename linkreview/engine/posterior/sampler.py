"""Running the chains side by side, in batches, until they have run long enough."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from linkreview.core.arrays import Floats, Ints
from linkreview.core.constraints import Constraints
from linkreview.core.progress import Progress
from linkreview.core.settings import Settings
from linkreview.core.settings.estimation import SamplerSettings
from linkreview.engine.blocks import Blocks
from linkreview.engine.model.fit_result import Fit
from linkreview.engine.posterior.chain import FULL_SWEEP_EVERY, Chain, SamplingPlan
from linkreview.engine.posterior.diagnostics import Diagnostics, Traces
from linkreview.engine.posterior.point_estimate import make_coherent
from linkreview.engine.posterior.posterior_result import Posterior

Watcher = Callable[[Traces], None]

BATCH = 2 * FULL_SWEEP_EVERY
_BURN_IN = 2 * BATCH
# An automatic run's length follows the work in a sweep, never the clock, so that a seed always gives the same result.
# Each is (steps of work in all, fewest sweeps, most sweeps). A run goes on to the usual length unless its draws are
# ample, and to the longest unless they are enough.
_SHORTEST = (1e7, 6 * BATCH, 20 * BATCH)
_USUAL = (1.8e7, 6 * BATCH, 100 * BATCH)
_LONGEST = (5e8, 32 * BATCH, 250 * BATCH)
_WORK_PER_BATCH = 1e7
_FEWEST_BATCHES = 4
# Chains that are this far apart have not forgotten where they started, and all their sweeps so far are burn-in.
_DRIFTING_RHAT = 1.3

_TYPICAL_SWEEPS = 12 * BATCH
_SECONDS_PER_SWEEP = 2.5e-4
_SECONDS_PER_PAIR_SWEPT = 1.3e-8
_SECONDS_PER_PAIR_ARRANGED = 6e-7


class Run:
    """Chains, their traces, and running sums of the batches since burn-in."""

    def __init__(
        self,
        chains: list[Chain],
        before: Traces | None,
        progress: Progress,
        watch: Watcher | None,
        enough: Callable[[], bool] | None = None,
    ) -> None:
        self.chains = chains
        self._enough = enough
        self._progress = progress
        self._watch = watch
        self._values = np.stack([*before.named().values()]) if before else np.empty((3, len(chains), 0))
        self._burn_in = before.burn_in if before else 0
        self._forget()

    @property
    def traces(self) -> Traces:
        links, theta, weight = self._values
        return Traces(links, theta, weight, self._burn_in)

    @property
    def mean_weights(self) -> Floats:
        return np.asarray(self._weights) / (self.sweeps * len(self.chains))

    @property
    def stopped(self) -> bool:
        """Whether the caller has had enough, and there are batches enough since burn-in to estimate from."""
        past_burn_in = self._values.shape[2] > self._burn_in
        return past_burn_in and self._batches >= _FEWEST_BATCHES and bool(self._enough and self._enough())

    def burn_in(self, sweeps: int, batch: int) -> None:
        """Run on, and count every sweep so far as burn-in."""
        self._burn_in = self._values.shape[2] + sweeps
        self.advance(sweeps, batch, "Warming up the chains", sweeps)
        self._forget()

    def advance(self, sweeps: int, batch: int, what: str, goal: int | None) -> None:
        for done in range(0, sweeps, batch):
            if self.stopped:
                break
            self._progress.report(what, self.sweeps / goal if goal else None)
            self._add_batch(min(batch, sweeps - done))
            if self._watch:
                self._watch(self.traces)

    def estimates(self) -> tuple[Floats, Floats]:
        """Means and their standard errors, from the spread between batches or, if that is wider, between chains."""
        n_chains = len(self.chains)
        by_chain = np.array(self._sums) / self.sweeps
        mean = by_chain.mean(axis=0)
        spread = np.maximum(self._squares / (self.sweeps * n_chains) - mean**2, 0)
        variance = np.maximum(spread / (self._batches * n_chains - 1), by_chain.var(axis=0, ddof=1) / n_chains)
        return mean, np.sqrt(variance)

    def _add_batch(self, sweeps: int) -> None:
        batches = list(self._progress.map(lambda chain: chain.run(sweeps, self._progress), self.chains))
        self._values = np.concatenate([self._values, np.stack([batch.traces for batch in batches], axis=1)], axis=2)
        for number, batch in enumerate(batches):
            weighted = batch.estimates * sweeps
            self._sums[number] += weighted
            self._squares += weighted * batch.estimates
            self._weights += batch.mean_weights * sweeps
        self.sweeps += sweeps
        self._batches += 1

    def _forget(self) -> None:
        self.sweeps = self._batches = 0
        self._sums: list[Floats | float] = [0.0] * len(self.chains)
        self._squares: Floats | float = 0.0
        self._weights: Floats | float = 0.0


def sample(
    fit: Fit,
    blocks: Blocks,
    constraints: Constraints,
    settings: Settings,
    progress: Progress,
    watch: Watcher | None = None,
    earlier: Posterior | None = None,
    enough: Callable[[], bool] | None = None,
) -> Posterior:
    """With `earlier`, a run on the same blocks, its chains go on for as long again.

    If the decisions or the number of chains have changed since, its draws no longer apply and a new run is made.
    Once `enough()` is true the run ends early, with what it has drawn.
    """
    progress.report("Arranging the blocks")
    wanted = settings.sampler
    if earlier and not (earlier.traces.chains == wanted.chains and earlier.constraints.same_as(constraints)):
        earlier = None
    plan = SamplingPlan.of(earlier.continuing(fit) if earlier else fit, blocks.candidates, constraints, progress)
    chains = _start_chains(plan, settings, earlier, progress)
    run = Run(chains, earlier.traces if earlier else None, progress, watch, enough)
    batch = BATCH * int(np.clip(_WORK_PER_BATCH / BATCH / max(plan.work, 1), 1, 4))
    if not earlier:
        run.burn_in(_BURN_IN if wanted.burn_in is None else wanted.burn_in, batch)
    sweeps = earlier.traces.sweeps if earlier else wanted.sweeps
    if sweeps:
        run.advance(sweeps, max(min(batch, sweeps // 4), sweeps // 1000), "Sampling links", sweeps)
    else:
        _run_until_steady(run, plan.work, batch, may_discard=wanted.burn_in is None)
    return _summarise(plan, run, constraints, earlier, len(fit.patterns))


def expected_seconds(candidates: Ints | int, single_pairs: Ints | int, settings: SamplerSettings) -> Floats:
    """A rough guide for this computer's cores, for one set of blocks or for many."""
    contested = np.subtract(candidates, single_pairs)
    sweeps = settings.sweeps or _TYPICAL_SWEEPS
    sweeps += _BURN_IN if settings.burn_in is None else settings.burn_in
    in_kernels = contested * _SECONDS_PER_PAIR_SWEPT * math.ceil(settings.chains / Progress().workers)
    return contested * _SECONDS_PER_PAIR_ARRANGED + sweeps * (in_kernels + _SECONDS_PER_SWEEP * settings.chains)


def _start_chains(plan: SamplingPlan, settings: Settings, earlier: Posterior | None, progress: Progress) -> list[Chain]:
    fit = plan.fit
    count, learn = settings.sampler.chains, not fit.theta_is_fixed
    if earlier:
        starts, thetas, done = earlier.last_links, earlier.traces.theta[:, -1], earlier.traces.links.shape[1]
    else:
        # Starting apart, on either side of the fit, is what lets R-hat notice chains that mix badly.
        starts, thetas, done = (fit.best_links,) * count, fit.theta + learn * np.linspace(-0.5, 0.5, count), 0
    return list(
        progress.map(lambda i: Chain(plan, starts[i], thetas[i], learn, (settings.seed, done, i)), range(count))
    )


def _run_until_steady(run: Run, work: float, batch: int, may_discard: bool) -> None:
    shortest, usual, longest = (_length(work, *limits) for limits in (_SHORTEST, _USUAL, _LONGEST))
    run.advance(shortest, batch, "Sampling links", shortest)
    if may_discard and Diagnostics.of(run.traces).max_rhat > _DRIFTING_RHAT:
        run.burn_in(0, batch)
        run.advance(shortest, batch, "Sampling links", shortest)
    while run.sweeps < longest and not run.stopped:
        diagnostics = Diagnostics.of(run.traces)
        if diagnostics.ample or (diagnostics.converged and run.sweeps >= usual):
            break
        run.advance(batch * math.ceil(run.sweeps / 8 / batch), batch, "Sampling until the chains agree", None)


def _summarise(
    plan: SamplingPlan, run: Run, constraints: Constraints, earlier: Posterior | None, n_patterns: int
) -> Posterior:
    """`n_patterns` counts the fit's own patterns, without those that decisions have added for the run."""
    fit, traces = plan.fit, run.traces
    mean, standard_error = run.estimates()
    probability, error = plan.spread(mean, pinned=1.0), plan.spread(standard_error, pinned=0.0)
    weights = fit.pattern_weights.astype(np.float64)
    weights[plan.patterns] = run.mean_weights
    weights = weights[:n_patterns]
    if earlier:
        new = run.sweeps / traces.sweeps
        old, apart = 1 - new, np.abs(probability - earlier.probability)
        error = np.maximum(np.hypot(new * error, old * earlier.error), math.sqrt(new * old) * apart)
        probability = new * probability + old * earlier.probability
        weights = new * weights + old * earlier.held_weights
    graph, contested = plan.graph.arrays, plan.contested
    room = np.ones(len(graph.node_start) - 1)
    probability[contested] = make_coherent(graph.u, graph.v, probability[contested], error[contested], room)
    return Posterior(
        probability=probability,
        error=error.astype(np.float32),
        constraints=constraints,
        held_weights=weights,
        held_theta=fit.theta if fit.theta_is_fixed else float(traces.theta[:, traces.burn_in :].mean()),
        traces=traces,
        diagnostics=replace(Diagnostics.of(traces, error), fit_converged=fit.converged),
        last_links=tuple(chain.contested_links().astype(np.int32) for chain in run.chains),
    )


def _length(work: float, budget: float, fewest: int, most: int) -> int:
    return int(np.clip(budget / max(work, 1), fewest, most)) // BATCH * BATCH
