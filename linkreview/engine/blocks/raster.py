"""The kept pairs as a sparse matrix that can be read at any scale, for the heatmap."""

from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.core.groups import gather
from linkreview.core.kernels import kernel

EMPTY = np.iinfo(np.int32).max
# At a scale with no more bins than this, the whole matrix is binned once and kept.
_MOST_BINS_KEPT = 1 << 20


class Window(NamedTuple):
    """A rectangle of bins, each of 2**row_shift rows and 2**column_shift columns. Counted in bins."""

    top: int
    left: int
    height: int
    width: int
    row_shift: int = 0
    column_shift: int = 0


class Raster:
    """Entries with a row, a column and a score. A bin shows its least score, so no entry that matters is lost."""

    def __init__(self, rows: Ints, columns: Ints, shape: tuple[int, int], scores: Ints | None = None) -> None:
        """Without `scores`, each entry's score is its place in the list."""
        self.shape = shape
        self._start, order = gather(rows, shape[0])
        self._rows, self._columns = rows[order].astype(np.int32), columns[order].astype(np.int32)
        self._scores = order if scores is None else scores[order].astype(np.int32)
        self._wholes: dict[tuple[int, int], Ints] = {}

    def whole(self, row_shift: int, column_shift: int) -> Window:
        height, width = ((self.shape[0] - 1) >> row_shift) + 1, ((self.shape[1] - 1) >> column_shift) + 1
        return Window(0, 0, height, width, row_shift, column_shift)

    def least(self, window: Window) -> Ints:
        """The least score in each bin, or EMPTY. The window lies within the matrix."""
        shifts = window.row_shift, window.column_shift
        whole = self.whole(*shifts)
        if whole.height * whole.width > _MOST_BINS_KEPT:
            return self._bin(window)
        if shifts not in self._wholes:
            self._wholes[shifts] = self._bin(whole)
        return self._wholes[shifts][window.top : window.top + window.height, window.left : window.left + window.width]

    def scores_in_rows(self, first: int, stop: int) -> Ints:
        return self._scores[self._start[first] : self._start[min(stop, self.shape[0])]]

    def _bin(self, window: Window) -> Ints:
        top, _, height, width, row_shift, _ = window = Window(*map(int, window))
        span = slice(self._start[top << row_shift], self._start[min((top + height) << row_shift, self.shape[0])])
        bins = np.full((height, width), EMPTY, np.int32)
        _bin(self._rows[span], self._columns[span], self._scores[span], window, bins)
        return bins


@kernel
def _bin(rows: Ints, columns: Ints, scores: Ints, window: Window, bins: Ints) -> None:
    top, left, _, _, down, across = window
    for entry in range(len(rows)):
        row, column = (rows[entry] >> down) - top, (columns[entry] >> across) - left
        if 0 <= column < bins.shape[1] and scores[entry] < bins[row, column]:
            bins[row, column] = scores[entry]
