"""What a choice of review band costs and leaves behind."""

from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Floats


class BandFigures(NamedTuple):
    """`false_links` and `missed_links` are what the model expects among the pairs that nobody will review."""

    links: int
    queue: int
    false_links: float
    missed_links: float


class BandCosts:
    """Sorts the probabilities of the undecided pairs once, so that dragging a handle only looks up.

    `always_queued` are the probabilities of the pairs that await review whatever the band, and `probability` the rest.
    """

    def __init__(self, probability: Floats, always_queued: Floats, decided_links: int) -> None:
        self._sorted = np.sort(probability)
        self._sum_below = np.concatenate([[0], np.cumsum(self._sorted)])
        self.always_queued, self._decided_links = always_queued, decided_links

    def figures(self, low: float, high: float) -> BandFigures:
        start, end = np.searchsorted(self._sorted, (low, high)).tolist()
        above = len(self._sorted) - end
        false_links = above - float(self._sum_below[-1] - self._sum_below[end])
        queue = end - start + len(self.always_queued)
        return BandFigures(above + self._decided_links, queue, max(false_links, 0.0), float(self._sum_below[start]))

    def histogram(self, bins: int = 50) -> tuple[Floats, Floats]:
        """Edges and counts."""
        queued, edges = np.histogram(self.always_queued, bins, (0.0, 1.0))
        others = np.diff(np.searchsorted(self._sorted, edges[1:-1]), prepend=0, append=len(self._sorted))
        return edges, (queued + others).astype(float)
