"""Choosing w0."""

import math

import numpy as np

from linkreview.blocks.components import expected_links
from linkreview.blocks.tuning import curves
from linkreview.model.result import Fit
from linkreview.settings.estimation import BlockSettings

# The number of links is uncertain by a multiple of its square root, so a loss this small a multiple biases nothing.
_LOSS_PER_ROOT_LINK = 0.05
# A pair with odds of 1 to 20 must be there to take over when a reviewer rejects its rival.
_BELOW_THETA = 3.0


def choose_w0(fit: Fit, settings: BlockSettings) -> float:
    if settings.w0 is not None:
        return settings.w0
    if settings.largest_block is not None:
        return curves(fit).smallest_w0(settings.largest_block)
    kept = expected_links(fit)
    needed = int(np.searchsorted(kept, kept[-1] - _LOSS_PER_ROOT_LINK * math.sqrt(kept[-1])))
    w0 = fit.theta - _BELOW_THETA
    if needed:
        w0 = min(w0, float(fit.pattern_weights[fit.pattern[needed - 1]]))
    return max((math.ceil(w0 * 10) - 1) / 10, math.ceil(fit.floor * 100) / 100)
