"""What sampling hands to the later stages."""

from dataclasses import dataclass, replace

import numpy as np

from linkreview.core.arrays import Floats, Ints
from linkreview.core.constraints import Constraints
from linkreview.engine.model.fit_result import Fit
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

    def continuing(self, fit: Fit) -> Fit:
        """The fit on which further chains go on from these.

        Version 0.1.0 drew weights that are now held fixed, so its runs go on at their means and not at the fit's.
        """
        return fit if len(fit.model.u_counts) else replace(fit, pattern_weights=self.held_weights)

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
