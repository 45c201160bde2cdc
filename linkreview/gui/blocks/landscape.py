"""All that the Blocks page draws from, worked out once on a worker so that each frame only looks things up."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from linkreview.core.arrays import Floats, Ints, running_total
from linkreview.core.groups import tally
from linkreview.core.progress import Progress
from linkreview.core.settings.estimation import BlockSettings
from linkreview.core.settings.fields_and_passes import Field
from linkreview.engine.blocks import Curves, choose_w0, curves
from linkreview.engine.blocks.components import expected_links
from linkreview.engine.blocks.raster import Raster
from linkreview.engine.evaluate.scores import is_true
from linkreview.engine.model.belief_propagation import have_rivals
from linkreview.engine.model.fit_result import Fit
from linkreview.engine.posterior.link_count import caveat_of_fit
from linkreview.engine.records.prepare import Records

Order = Literal["blocks", "files"]
SHADES = 256
OPENING_RECORDS = 36
MOST_EMPTY_LINES = 1_000_000
# The colour bar goes this far below the kept pairs, for the pairs that are weighed only when they are in view.
_SHOWN_BELOW_FLOOR = 8.0


class Axis:
    """The records of one file that the heatmap has a line for, numbered from 0; and that number for each kept pair.

    They are all of them, unless the file is a census in which most records have no kept pair.
    """

    def __init__(self, rows: Ints, size: int) -> None:
        self._rows: Ints | None = None
        self.size, self.of_pair = size, rows
        if size > max(MOST_EMPTY_LINES, 2 * len(rows)) and len(rows):
            self._rows, self.of_pair = np.unique(rows, return_inverse=True)
            self.size = len(self._rows)

    def rows(self, numbers: Ints) -> Ints:
        return numbers if self._rows is None else self._rows[numbers]

    def number_of(self, row: int) -> int:
        return row if self._rows is None else int(np.searchsorted(self._rows, np.array(row, self._rows.dtype)))


class Arrangement:
    """One order of the records: the row of A at each row of the heatmap, of B at each column, and the reverse.

    `row_of_pair` and `column_of_pair` place the kept pairs.
    """

    def __init__(self, axes: tuple[Axis, Axis], down: Ints, across: Ints) -> None:
        a, b = self._axes = axes
        self.rows_a, self.rows_b = a.rows(down), b.rows(across)
        self._lines = np.empty(a.size, np.int32), np.empty(b.size, np.int32)
        self._lines[0][down], self._lines[1][across] = np.arange(a.size), np.arange(b.size)
        self.row_of_pair, self.column_of_pair = self._lines[0][a.of_pair], self._lines[1][b.of_pair]
        self.pairs = Raster(self.row_of_pair, self.column_of_pair, (a.size, b.size))
        # Reading it once here compiles the kernel off the window's thread.
        self.pairs.least(self.pairs.whole(31, 31))

    def cell_of(self, a: int, b: int) -> tuple[int, int]:
        return int(self._lines[0][self._axes[0].number_of(a)]), int(self._lines[1][self._axes[1].number_of(b)])


@dataclass(frozen=True)
class Box:
    """Rows and columns of the heatmap, from the first up to, but not including, the last."""

    top: int
    left: int
    bottom: int
    right: int


class Landscape:
    """A place is a position in the block order, which runs through the records of both files together.

    `expected_links` is how many links the fit expects among the candidates, at each step of the curves.
    `w0` only chooses the view to open on.
    """

    def __init__(
        self,
        fit: Fit,
        records: tuple[Records, Records],
        fields: tuple[Field, ...],
        truth: Ints | None,
        w0: float,
        progress: Progress,
    ) -> None:
        progress.report("Finding the blocks at every threshold")
        self.fit, self.records, self.fields = fit, records, fields
        self.is_true = None if truth is None else is_true(fit.a, fit.b, truth)
        a, b = axes = Axis(fit.a, fit.n_a), Axis(fit.b, fit.n_b)
        self.shape, shown = (a.size, b.size), replace(fit, a=a.of_pair, b=b.of_pair, n_a=a.size, n_b=b.size)
        self.curves: Curves = curves(shown, self.is_true, 0 if truth is None else len(truth))
        self.suggested_w0 = choose_w0(fit, BlockSettings())
        self.expected_links = expected_links(fit)[self.curves.candidates]
        self.says_too_little = bool(caveat_of_fit(fit))
        self.ids = records[0].ids, records[1].ids
        self.weights = fit.weights
        self.low = fit.floor - _SHOWN_BELOW_FLOOR
        self.high = max(float(self.weights.max(initial=fit.floor)), fit.floor + 1)
        self.pair_shades = self.shades(fit.pattern_weights)[fit.pattern]

        progress.report("Arranging the heatmap")
        order = self.curves.order
        of_a = order < a.size
        self._row_places, self._column_places = (np.flatnonzero(own).astype(np.int32) for own in (of_a, ~of_a))
        self._rows_before = running_total(of_a, np.int32)
        self.arrangements: dict[Order, Arrangement] = {"blocks": Arrangement(axes, order[of_a], order[~of_a] - a.size)}
        progress.check()
        self.arrangements["files"] = Arrangement(axes, *(np.arange(size, dtype=np.int32) for size in self.shape))
        self.opening_row = self._most_contested_row(self.candidates(w0))

    def shades(self, weights: Floats) -> Ints:
        """From 1 for the lightest to 255; 0 is kept for cells with no weight to show."""
        return (
            (1 + np.clip((weights - self.low) / (self.high - self.low), 0, 1) * (SHADES - 2)).round().astype(np.uint8)
        )

    def candidates(self, w0: float) -> int:
        return int(self.curves.candidates[self.curves.step(w0)])

    def probabilities(self, order: Order, probability: Floats) -> Raster:
        """Scored so that a bin shows its likeliest candidate: the shade is 255 less the score."""
        arrangement, count = self.arrangements[order], len(probability)
        rows, columns = arrangement.row_of_pair[:count], arrangement.column_of_pair[:count]
        return Raster(rows, columns, self.shape, ((1 - probability) * (SHADES - 2)).round().astype(np.int32))

    def diagonal_column(self, row: int) -> int:
        """The column at which the blocks of this row lie."""
        return min(int(self._row_places[row]) - row, self.shape[1] - 1)

    def seams(self, box: Box, most: int) -> tuple[Ints, Ints]:
        """The block order through this box, cut at no more than about `most` places.

        Returns the cuts, and for each stretch between two of them the pair that must be a candidate for all of it to
        be in one block. Blocks too small to see fall between the cuts.
        """
        # A block in view crosses both the rows and the columns, but its edges may be beside either.
        places = [self._row_places[[box.top, box.bottom - 1]], self._column_places[[box.left, box.right - 1]]]
        joined = self.curves.joined
        first, last = max(int(np.min(places)) - 1, 0), min(int(np.max(places)) + 1, len(joined) - 1)
        cuts = np.arange(first, last, max((last - first) // most, 1))
        return np.append(cuts, last), np.maximum.reduceat(joined[first:last], cuts - first)

    def outlines(self, seams: tuple[Ints, Ints], candidates: int) -> Ints:
        """The blocks along some seams, as rows of (top, left, bottom, right)."""
        cuts, joined = seams
        edges = np.diff(joined < candidates, prepend=False, append=False).nonzero()[0]
        places = cuts[edges].reshape(-1, 2) + np.array([0, 1])
        rows = self._rows_before[places]
        return np.column_stack([rows[:, 0], places[:, 0] - rows[:, 0], rows[:, 1], places[:, 1] - rows[:, 1]])

    def block_of(self, pair: int, candidates: int) -> tuple[Box, Ints]:
        """Where a candidate's block lies in the block order, and its pairs, heaviest first."""
        arrangement = self.arrangements["blocks"]
        place = self._row_places[arrangement.row_of_pair[pair]]
        apart = self.curves.joined >= candidates
        before = np.flatnonzero(apart[:place][::-1])[:1]
        first, stop = place - int(before[0]) if len(before) else 0, place + int(apart[place:].argmax()) + 1
        top, bottom = self._rows_before[[first, stop]].tolist()
        pairs = arrangement.pairs.scores_in_rows(top, bottom)
        return Box(top, int(first) - top, bottom, int(stop) - bottom), np.sort(pairs[pairs < candidates])

    def next_contested(self, row: int, candidates: int, step: int) -> int | None:
        """The heaviest pair of the first block with a choice to make that starts after this row, or before it."""
        together = self.curves.joined < candidates
        starts = together[:-1] & together[1:]
        starts[1:] &= ~together[:-2]
        tops = self._rows_before[np.flatnonzero(starts)]
        if not len(tops):
            return None
        top = int(
            tops[(np.searchsorted(tops, row, "right") if step > 0 else np.searchsorted(tops, row) - 1) % len(tops)]
        )
        return int(self.arrangements["blocks"].pairs.scores_in_rows(top, top + 1).min())

    def _most_contested_row(self, candidates: int) -> int:
        """The top of the screenful, along the diagonal, with the most candidates that have a rival."""
        arrangement = self.arrangements["blocks"]
        a, b = arrangement.row_of_pair[:candidates], arrangement.column_of_pair[:candidates]
        rivalled = have_rivals(a, b)
        rows, columns = a[rivalled], b[rivalled]
        near = np.abs(self._row_places[rows] - rows - columns) < OPENING_RECORDS // 4
        # The view is to open on many blocks, whose outlines can be seen, and not in the middle of a large one.
        apart = self.curves.joined >= candidates
        block = running_total(apart, np.int32)[:-1]
        fits = tally(block, len(block) + 1)[block[self._row_places]] <= OPENING_RECORDS
        by_row = np.minimum(tally(rows[near], self.shape[0]), 3) * np.where(fits, 1, 0.1)
        score = np.cumsum(np.pad(by_row, (0, OPENING_RECORDS)))
        return int(np.argmax(score[OPENING_RECORDS:] - score[:-OPENING_RECORDS]))
