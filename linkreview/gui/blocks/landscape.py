"""All that the Blocks page draws from, worked out once on a worker so that each frame only looks things up."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from linkreview.core.arrays import Floats, Ints
from linkreview.core.progress import Progress
from linkreview.core.settings.estimation import BlockSettings
from linkreview.core.settings.fields_and_passes import Field
from linkreview.engine.blocks import Curves, choose_w0, curves
from linkreview.engine.blocks.components import expected_links
from linkreview.engine.blocks.raster import Raster
from linkreview.engine.evaluate.scores import is_true
from linkreview.engine.model.fit_result import Fit
from linkreview.engine.posterior.link_count import caveat_of_fit
from linkreview.engine.records.prepare import Records

Order = Literal["blocks", "files"]
SHADES = 256
OPENING_RECORDS = 36
# The colour bar goes this far below the kept pairs, for the pairs that are weighed only when they are in view.
_SHOWN_BELOW_FLOOR = 8.0


class Arrangement:
    """One order of the records: the row of A at each row of the heatmap, of B at each column, and the reverse."""

    def __init__(self, fit: Fit, rows_a: Ints, rows_b: Ints) -> None:
        self.rows_a, self.rows_b = rows_a, rows_b
        self.row_of_a, self.column_of_b = np.empty(fit.n_a, np.int32), np.empty(fit.n_b, np.int32)
        self.row_of_a[rows_a], self.column_of_b[rows_b] = np.arange(fit.n_a), np.arange(fit.n_b)
        self.pairs = Raster(self.row_of_a[fit.a], self.column_of_b[fit.b], (fit.n_a, fit.n_b))
        # Reading it once here compiles the kernel off the window's thread.
        self.pairs.least(self.pairs.whole(31, 31))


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
        self.curves: Curves = curves(fit, self.is_true, 0 if truth is None else len(truth))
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
        of_a = order < fit.n_a
        self._row_places, self._column_places = np.flatnonzero(of_a), np.flatnonzero(~of_a)
        self._rows_before = np.concatenate([[0], np.cumsum(of_a)])
        self.arrangements: dict[Order, Arrangement] = {"blocks": Arrangement(fit, order[of_a], order[~of_a] - fit.n_a)}
        progress.check()
        self.arrangements["files"] = Arrangement(fit, np.arange(fit.n_a), np.arange(fit.n_b))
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
        fit, arrangement, count = self.fit, self.arrangements[order], len(probability)
        rows, columns = arrangement.row_of_a[fit.a[:count]], arrangement.column_of_b[fit.b[:count]]
        return Raster(rows, columns, (fit.n_a, fit.n_b), ((1 - probability) * (SHADES - 2)).round().astype(np.int32))

    def diagonal_column(self, row: int) -> int:
        """The column at which the blocks of this row lie."""
        return min(int(self._row_places[row]) - row, self.fit.n_b - 1)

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
        place = self._row_places[arrangement.row_of_a[self.fit.a[pair]]]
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
        fit, arrangement = self.fit, self.arrangements["blocks"]
        a, b = fit.a[:candidates], fit.b[:candidates]
        rivalled = (np.bincount(a, minlength=1)[a] > 1) | (np.bincount(b, minlength=1)[b] > 1)
        rows, columns = arrangement.row_of_a[a[rivalled]], arrangement.column_of_b[b[rivalled]]
        near = np.abs(self._row_places[rows] - rows - columns) < OPENING_RECORDS // 4
        # The view is to open on many blocks, whose outlines can be seen, and not in the middle of a large one.
        apart = self.curves.joined >= candidates
        block: Ints = np.cumsum(apart) - apart
        fits = np.bincount(block)[block[self._row_places]] <= OPENING_RECORDS
        by_row = np.minimum(np.bincount(rows[near], minlength=fit.n_a), 3) * np.where(fits, 1, 0.1)
        score = np.cumsum(np.pad(by_row, (0, OPENING_RECORDS)))
        return int(np.argmax(score[OPENING_RECORDS:] - score[:-OPENING_RECORDS]))
