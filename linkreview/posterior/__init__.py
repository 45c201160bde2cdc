"""The posterior of the links within the blocks: exact sums, the sampler, and what follows from decisions."""

from linkreview.posterior.diagnostics import Diagnostics, Traces
from linkreview.posterior.draws import Sensitivity, draw_link_sets, sweep_theta
from linkreview.posterior.estimate import bayes_estimate
from linkreview.posterior.held import solve
from linkreview.posterior.result import Posterior
from linkreview.posterior.revising import Reviser
from linkreview.posterior.sampling import expected_seconds, sample

__all__ = [
    "Diagnostics",
    "Posterior",
    "Reviser",
    "Sensitivity",
    "Traces",
    "bayes_estimate",
    "draw_link_sets",
    "expected_seconds",
    "sample",
    "solve",
    "sweep_theta",
]
