"""What sampling hands to the later stages."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Floats, Ints
from linkreview.core.constraints import Constraints
from linkreview.engine.posterior.diagnostics import Diagnostics, Traces


@dataclass(frozen=True, eq=False)
class Posterior:
    """A probability and its Monte Carlo standard error for each candidate, given `constraints`."""

    probability: Floats
    error: Floats
    constraints: Constraints
    # Posterior means, at which decisions are worked through: a weight for each of the fit's patterns, and theta.
    held_weights: Floats
    held_theta: float
    traces: Traces
    diagnostics: Diagnostics
    # Where each chain stopped: its links among the candidates that have rivals.
    last_links: tuple[Ints, ...]

    @property
    def link_draws(self) -> Ints:
        """Draws of the number of links, which counts accepted pairs that are not candidates."""
        return self.traces.links[:, self.traces.burn_in :].ravel().astype(np.int64)

    @property
    def expected_links(self) -> float:
        return float(self.link_draws.mean())

    @property
    def link_interval(self) -> tuple[int, int]:
        """The central 95% of the draws. It assumes that the model is right."""
        low, high = np.quantile(self.link_draws, [0.025, 0.975], method="inverted_cdf")
        return int(low), int(high)
