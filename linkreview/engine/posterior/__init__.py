"""The posterior of the links within the blocks: exact sums, the sampler, and what follows from decisions."""

from linkreview.engine.posterior.diagnostics import Diagnostics, Traces
from linkreview.engine.posterior.draws import Sensitivity, draw_link_sets, sweep_theta
from linkreview.engine.posterior.link_count import LinkCount, count_links
from linkreview.engine.posterior.point_estimate import bayes_estimate
from linkreview.engine.posterior.posterior_result import Posterior
from linkreview.engine.posterior.revision import Reviser, SampledPairs
from linkreview.engine.posterior.sampler import expected_seconds, sample

__all__ = [
    "Diagnostics",
    "LinkCount",
    "Posterior",
    "Reviser",
    "SampledPairs",
    "Sensitivity",
    "Traces",
    "bayes_estimate",
    "count_links",
    "draw_link_sets",
    "expected_seconds",
    "sample",
    "sweep_theta",
]
