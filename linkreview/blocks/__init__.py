"""Post-hoc blocks: the pairs above a weight threshold w0, cut into connected components."""

from linkreview.blocks.components import Blocks, make_blocks
from linkreview.blocks.threshold import choose_w0
from linkreview.blocks.tuning import QUANTILES, BlockOrder, Curves, curves

__all__ = ["QUANTILES", "BlockOrder", "Blocks", "Curves", "choose_w0", "curves", "make_blocks"]
