"""What every threshold would give, from one sweep down the weights, so that tuning only looks up."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, running_total
from linkreview.engine.blocks.components import estimated_completeness, pair_nodes, reduction_ratio
from linkreview.engine.blocks.graph import merge_history
from linkreview.engine.model.fit_result import Fit

QUANTILES = (0.5, 0.9, 0.99)


@dataclass(frozen=True, eq=False)
class Curves:
    """Step i holds for thresholds from `w0[i]` up to, but not including, `w0[i - 1]`. Step 0 has no candidates.

    `order` lists the rows of A, and those of B numbered after them, so that every block at every threshold is a run,
    large blocks first. Places i and i + 1 of it are in one block once pair `joined[i]` is a candidate.
    """

    w0: Floats
    candidates: Ints
    blocks: Ints
    single_pair: Ints
    largest_a: Ints
    largest_b: Ints
    # In records of both files together.
    size_quantiles: Ints
    largest_size: Ints
    reduction_ratio: Floats
    completeness: Floats
    # The ends of its 95% interval.
    completeness_low: Floats
    completeness_high: Floats
    from_truth: bool
    order: Ints
    joined: Ints

    def step(self, w0: float) -> int:
        return int(self.steps(np.array(w0)))

    def steps(self, w0: Floats) -> Ints:
        """Below the fit's floor nothing more is known, and the step is the last."""
        return len(self.w0) - np.maximum(np.searchsorted(self.w0[::-1], w0, side="right"), 1)

    def smallest_w0(self, largest_block: int) -> float:
        """The lowest threshold that leaves no block with more than this many records of either file."""
        return self.typed_w0(int(np.count_nonzero(np.maximum(self.largest_a, self.largest_b) <= largest_block)) - 1)

    def typed_w0(self, step: int) -> float:
        """A threshold that gives this step, with as few decimals as it needs, but at least two."""
        low = float(self.w0[step])
        high = float(self.w0[step - 1]) if step else np.inf
        rounded = (float(np.ceil(low * 10**decimals) / 10**decimals) for decimals in range(2, 12))
        return next((w0 for w0 in rounded if low <= w0 < high), low)


def curves(fit: Fit, is_true: Flags | None = None, true_links: int = 0) -> Curves:
    """`is_true` marks the kept pairs that are true links; `true_links` also counts those that were not kept."""
    weights = fit.weights
    firsts = np.flatnonzero(np.diff(weights, prepend=np.inf))
    stops = np.append(firsts, len(weights))
    steps, nodes, joined = merge_history(*pair_nodes(fit, len(weights)), fit.n_a + fit.n_b, stops, (*QUANTILES, 1.0))
    if is_true is None:
        completeness, low, high = (estimated_completeness(fit, stops, quantile) for quantile in (None, 0.025, 0.975))
    else:
        found = running_total(is_true, np.int64)
        total = max(true_links, found[-1])
        completeness = low = high = found[stops] / total if total else np.ones(len(stops))
    blocks, single_pair, largest_a, largest_b = steps[:, :4].T.copy()
    return Curves(
        w0=np.append(weights[firsts], fit.floor),
        candidates=stops,
        blocks=blocks,
        single_pair=single_pair,
        largest_a=largest_a,
        largest_b=largest_b,
        size_quantiles=steps[:, 4:-1].copy(),
        largest_size=steps[:, -1].copy(),
        reduction_ratio=reduction_ratio(fit, stops),
        completeness=completeness,
        completeness_low=low,
        completeness_high=high,
        from_truth=is_true is not None,
        order=nodes,
        joined=joined,
    )
