"""Choosing w0."""

import math

import numpy as np

from linkreview.core.settings.estimation import BlockSettings
from linkreview.engine.blocks.components import expected_links
from linkreview.engine.blocks.threshold_curves import curves
from linkreview.engine.model.fit_result import Fit

# A bias of this share of a standard error takes a 95% interval's coverage down to 94.3%.
_TOLERATED_BIAS = 0.25
# A pair with odds of 1 to 20 must be there to take over when a reviewer rejects its rival.
_BELOW_THETA = 3.0


def choose_w0(fit: Fit, settings: BlockSettings) -> float:
    if settings.w0 is not None:
        return settings.w0
    if settings.largest_block is not None:
        return curves(fit).smallest_w0(settings.largest_block)
    kept = expected_links(fit)
    needed = int(np.searchsorted(kept, kept[-1] - _TOLERATED_BIAS * _standard_error(fit, kept[-1])))
    w0 = fit.theta - _BELOW_THETA
    if needed:
        w0 = min(w0, float(fit.pattern_weights[fit.pattern[needed - 1]]))
    return max((math.ceil(w0 * 10) - 1) / 10, math.ceil(fit.floor * 100) / 100)


def _standard_error(fit: Fit, links: float) -> float:
    """Of the number of links as a population estimate uses it: who chanced to be in both files, and linkage itself."""
    overlap = links * max(1 - links / fit.n_a, 0) * max(1 - links / fit.n_b, 0)
    linkage = float((fit.rough_probability * (1 - fit.rough_probability)).sum())
    return math.sqrt(overlap + max(linkage, 0))
