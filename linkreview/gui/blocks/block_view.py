"""One block: its pairs, and the two records of the pair in hand."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from linkreview.core.arrays import Floats, Ints
from linkreview.gui.blocks.descriptions import person, side_by_side
from linkreview.gui.blocks.landscape import Box, Landscape
from linkreview.gui.widgets.controls import button, column, row
from linkreview.gui.widgets.table import LazyTable
from linkreview.gui.widgets.text import ElidedLabel, count

_NOTHING_OPEN = "Click a pair in the heatmap to open its block."


class BlockView(QWidget):
    """`chosen` and `review_wanted` give a kept pair; `step_wanted` is 1 for the next block and -1 for the last."""

    chosen = Signal(int)
    review_wanted = Signal(int)
    step_wanted = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.box: Box | None = None
        self.pair: int | None = None
        self._pairs: Ints = np.empty(0, np.int32)
        self._landscape: Landscape | None = None
        self.heading = ElidedLabel(_NOTHING_OPEN)
        self.pairs = LazyTable("The pairs in the block", squeezed=True)
        self.records = LazyTable("The two records", squeezed=True)
        self.pairs.row_chosen.connect(self._choose)
        self.pairs.row_opened.connect(self._review)
        self.review = button("Review", self._review, "flat", "Open this pair on the Review page")
        self.review.setEnabled(False)
        back = button("‹ Previous", lambda: self.step_wanted.emit(-1), "flat", "The previous contested block (P)")
        self.next = button("Next ›", lambda: self.step_wanted.emit(1), "flat", "The next contested block (N)")
        self.setLayout(
            column(row((self.heading, 1), back, self.next, self.review), (row((self.pairs, 4), (self.records, 3)), 1))
        )

    def show_pair(self, landscape: Landscape, pair: int, candidates: int, probability: Floats | None) -> None:
        self._landscape = landscape
        if pair < candidates:
            box, pairs = landscape.block_of(pair, candidates)
            sides = f"{box.bottom - box.top:,} × {box.right - box.left:,} records"
            self.heading.setText(f"{sides}, with {count(len(pairs), 'pair')}")
            self.box = box
        else:
            self.box, pairs = None, np.array([pair])
            self.heading.setText("This pair is below w₀, so it is not a candidate")
        self._pairs = pairs
        fit, (records_a, records_b) = landscape.fit, landscape.records

        def cell(place: int, part: int) -> str:
            each = pairs[place]
            if part == 0:
                return person(records_a, landscape.fields, "a", fit.a[each])
            if part == 1:
                return person(records_b, landscape.fields, "b", fit.b[each])
            if part == 2:
                return f"{landscape.weights[each]:.1f}"
            return f"{probability[each]:.3f}" if probability is not None and each < len(probability) else "–"

        headers = ("A", "B", "Weight", "Prob.")[: 3 if probability is None else 4]
        self.pairs.show_rows(headers, len(pairs), cell, right=(2, 3))
        self.pairs.selectRow(int(np.searchsorted(pairs, pair)))
        self.review.setEnabled(probability is not None)

    def clear(self) -> None:
        self.box = self.pair = None
        self.heading.setText(_NOTHING_OPEN)
        self.review.setEnabled(False)
        for table in (self.pairs, self.records):
            table.show_list((), [])

    def _choose(self, place: int) -> None:
        assert self._landscape
        self.pair, fit = int(self._pairs[place]), self._landscape.fit
        a, b, (ids_a, ids_b) = fit.a[self.pair], fit.b[self.pair], self._landscape.ids
        self.records.show_list(("Field", "A", "B"), [*side_by_side(self._landscape, a, b), ("id", ids_a[a], ids_b[b])])
        self.chosen.emit(self.pair)

    def _review(self) -> None:
        if self.pair is not None and self.review.isEnabled():
            self.review_wanted.emit(self.pair)
