"""Further short runs from where the chains stopped: whole sets of links, and other priors."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Floats, Ints
from linkreview.core.constraints import Constraints
from linkreview.core.progress import Progress
from linkreview.core.settings import Settings
from linkreview.engine.blocks import Blocks
from linkreview.engine.model.fit_result import Fit
from linkreview.engine.posterior.chain import FULL_SWEEP_EVERY, Chain, SamplingPlan
from linkreview.engine.posterior.posterior_result import Posterior
from linkreview.engine.posterior.sampler import BATCH

THETA_STEPS = (-2.0, -1.5, -1.0, -0.5, 0.0, 0.5, 1.0, 1.5, 2.0)
# A pair moves if its probability ranges over more than this.
_MOVES = 0.1
# Equal rivals wobble about 0.5 whatever theta is; a pair that crosses it gets this far to each side.
_CLEAR_OF_HALF = 0.02
_LONGEST_GAP = 20 * FULL_SWEEP_EVERY


@dataclass(frozen=True, eq=False)
class Sensitivity:
    """`probability[i, j]` is that of candidate `pairs[j]` with theta fixed at `thetas[i]`. The most moved are first."""

    thetas: Floats
    expected_links: Floats
    pairs: Ints
    probability: Floats

    @property
    def crosses(self) -> Ints:
        """The places in `pairs` of those that are linked at one theta and not at another."""
        above = (self.probability > 0.5 + _CLEAR_OF_HALF).any(axis=0)
        return np.flatnonzero(above & (self.probability < 0.5 - _CLEAR_OF_HALF).any(axis=0))

    @property
    def crossing(self) -> Ints:
        return self.pairs[self.crosses]


def draw_link_sets(
    fit: Fit, blocks: Blocks, posterior: Posterior, constraints: Constraints, count: int, seed: int, progress: Progress
) -> list[Ints]:
    """Nearly independent draws of all the links, each as (row of A, row of B) in the order of A."""
    plan = SamplingPlan.of(posterior.continuing(fit), blocks.candidates, constraints, progress)
    traces = posterior.traces
    sweeps_per_draw = traces.chains * traces.sweeps / posterior.diagnostics.min_ess
    gap = int(np.clip(2 * sweeps_per_draw, BATCH, _LONGEST_GAP))
    chains = [
        Chain(plan, start, posterior.held_theta, not fit.theta_is_fixed, (seed, 1, number, count))
        for number, start in enumerate(posterior.last_links[:count])
    ]

    def draw(chain: Chain) -> Ints:
        chain.run(gap, progress)
        pairs = np.concatenate([chain.contested_links(), chain.draw_lone_links()])
        links = np.concatenate([np.column_stack([fit.a[pairs], fit.b[pairs]]), constraints.accepted])
        return links[np.argsort(links[:, 0])].astype(np.int32)

    # The last links were drawn before any later decisions, so each chain's first set is thrown away.
    list(progress.map(draw, chains))
    sets: list[Ints] = []
    while len(sets) < count:
        progress.report("Drawing sets of links", len(sets) / count)
        sets += progress.map(draw, chains[: count - len(sets)])
    return sets


def sweep_theta(
    fit: Fit, blocks: Blocks, posterior: Posterior, constraints: Constraints, settings: Settings, progress: Progress
) -> Sensitivity:
    """Sample again, weights included, with theta fixed on either side of its estimate."""
    thetas = posterior.held_theta + np.array(THETA_STEPS)
    sweeps = int(np.clip(posterior.traces.sweeps, 6 * BATCH, 20 * BATCH))

    def run(theta: float) -> tuple[Floats, float]:
        plan = SamplingPlan.of(posterior.continuing(fit), blocks.candidates, constraints, progress, theta)
        # One seed for every theta keeps chance out of the differences between them, as far as it can.
        chain = Chain(plan, posterior.last_links[0], theta, False, (settings.seed, 2))
        chain.run(2 * BATCH, progress)
        batch = chain.run(sweeps, progress)
        return plan.spread(batch.estimates, pinned=1.0).astype(np.float32), float(batch.traces[0].mean())

    rows, links = [], []
    progress.report("Trying other priors", 0.0)
    for probability, expected in progress.map(run, thetas):
        rows.append(probability)
        links.append(expected)
        progress.report("Trying other priors", len(rows) / len(thetas))
    table = np.array(rows)
    movement = np.ptp(table, axis=0)
    pairs = np.flatnonzero(movement > _MOVES)
    pairs = pairs[np.argsort(-movement[pairs], kind="stable")]
    return Sensitivity(thetas, np.array(links), pairs, table[:, pairs])
