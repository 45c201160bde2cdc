"""The blocks at one threshold."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Floats, Ints, running_total
from linkreview.engine.blocks.graph import connect
from linkreview.engine.model.fit_result import Fit


@dataclass(frozen=True, eq=False)
class Blocks:
    """The candidates are the fit's first pairs. `block` numbers them by each block's heaviest pair, from 0."""

    w0: float
    block: Ints
    size_a: Ints
    size_b: Ints
    size_pairs: Ints
    reduction_ratio: float
    completeness_estimate: float

    @property
    def candidates(self) -> int:
        return len(self.block)

    @property
    def count(self) -> int:
        return len(self.size_pairs)

    @property
    def single_pair(self) -> int:
        return int(np.count_nonzero(self.size_pairs == 1))

    @property
    def largest(self) -> tuple[int, int]:
        """The records of A and of B in the block with the most records."""
        if not self.count:
            return 0, 0
        block = np.argmax(self.size_a + self.size_b)
        return int(self.size_a[block]), int(self.size_b[block])


def make_blocks(fit: Fit, w0: float) -> Blocks:
    candidates = int(np.count_nonzero((fit.pattern_weights > w0)[fit.pattern]))
    groups = connect(*pair_nodes(fit, candidates), fit.n_a + fit.n_b)
    at = np.array([candidates])
    return Blocks(float(w0), *groups, float(reduction_ratio(fit, at)[0]), float(estimated_completeness(fit, at)[0]))


def pair_nodes(fit: Fit, pairs: int) -> tuple[Ints, Ints]:
    """The two ends of the first pairs, with the records of B numbered after those of A."""
    return fit.a[:pairs].astype(np.int32), fit.b[:pairs].astype(np.int32) + np.int32(fit.n_a)


def reduction_ratio(fit: Fit, candidates: Ints) -> Floats:
    """The share of the compared pairs that are left out, for each number of candidates."""
    return 1 - candidates / max(fit.pairs_compared, 1)


def expected_links(fit: Fit) -> Floats:
    """The links that the fit expects among the first 0, 1, 2, ... pairs."""
    return running_total(fit.rough_probability, np.float64)


def estimated_completeness(fit: Fit, candidates: Ints, quantile: float | None = None) -> Floats:
    """The share of the true links that are kept, for each number of candidates: as expected, or a quantile of it."""
    kept, beyond = expected_links(fit), fit.links_beyond
    if quantile is not None and fit.hidden:
        drawn = float(np.quantile(np.maximum(fit.hidden.beyond + fit.hidden.faint, 0), 1 - quantile))
        beyond = max(drawn, beyond) if quantile < 0.5 else min(drawn, beyond)
    total = kept[-1] + beyond
    return kept[candidates] / total if total > 0 else np.ones(len(candidates))
