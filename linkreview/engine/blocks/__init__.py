"""Post-hoc blocks: the pairs above a weight threshold w0, cut into connected components."""

from linkreview.engine.blocks.components import Blocks, make_blocks
from linkreview.engine.blocks.threshold import choose_w0
from linkreview.engine.blocks.threshold_curves import QUANTILES, Curves, curves

__all__ = ["QUANTILES", "Blocks", "Curves", "choose_w0", "curves", "make_blocks"]
