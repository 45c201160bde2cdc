"""How much the probabilities owe to the prior."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from linkreview.core.arrays import Ints
from linkreview.core.settings.design import SIDES
from linkreview.engine.posterior import Sensitivity
from linkreview.gui.blocks.descriptions import person
from linkreview.gui.theme import colours, tinted
from linkreview.gui.widgets.controls import button, column, holding, row
from linkreview.gui.widgets.plot import Plot, pen
from linkreview.gui.widgets.table import LazyTable
from linkreview.gui.widgets.text import Label, count
from linkreview.project.links import FinishedRun

_MOST_LINES = 60
_ABOUT = (
    "θ is the prior's cost of a link: the higher it is, the more evidence a pair needs. Sampling again with θ fixed "
    "lower and higher shows which links rest on the prior more than on the records."
)


class SensitivityView(QWidget):
    """`review_wanted` gives the rows of one pair, and `sending_wanted` those of all that cross 0.5."""

    sweep_wanted = Signal()
    sending_wanted = Signal(object)
    review_wanted = Signal(tuple)

    def __init__(self) -> None:
        super().__init__()
        self.found: Sensitivity | None = None
        self._rows: Ints = np.empty((0, 2), np.int32)
        self.sweep = button("Try other values of θ", self.sweep_wanted.emit, "primary")
        self._offer = holding(
            column(None, Label(_ABOUT, wrap=True), row(self.sweep, None), None, margins=(60, 0, 60, 0))
        )

        self.plot = Plot("Probability of each pair as θ changes", "θ, the prior's cost of a link", "Probability")
        self._chosen = pg.PlotCurveItem(antialias=True)
        self.table = LazyTable("The pairs that cross 0.5", squeezed=True)
        self.table.row_chosen.connect(self._highlight)
        self.table.row_opened.connect(lambda place: self.review_wanted.emit(tuple(self._rows[place].tolist())))
        self.caption = Label(role="muted", wrap=True)
        self.send = button("Send to review", lambda: self.sending_wanted.emit(self._rows))
        self._outcome = holding(column((row((self.plot, 1), (self.table, 1)), 1), row((self.caption, 1), self.send)))
        self.setLayout(column(self._offer, self._outcome))
        self.clear()

    def clear(self) -> None:
        self.found = None
        self._outcome.hide()
        self._offer.show()

    def show_sensitivity(self, found: Sensitivity, run: FinishedRun) -> None:
        rows = np.column_stack([run.fit.a[found.crossing], run.fit.b[found.crossing]])
        self.found, self._rows, records = found, rows, (run.records_a, run.records_b)
        fields = [field for field in run.settings.fields or () if field.use == "compare"]
        crosses, ends = found.crosses, (0, len(found.thetas) // 2, -1)

        def cell(place: int, part: int) -> str:
            if part < 2:
                return person(records[part], fields, SIDES[part], rows[place, part])
            return f"{found.probability[ends[part - 2], crosses[place]]:.2f}"

        self.table.show_rows(
            ("A", "B", *(f"θ {found.thetas[end]:.1f}" for end in ends)), len(rows), cell, right=(2, 3, 4)
        )
        self.send.setEnabled(len(rows) > 0)
        self.send.setText(f"Send {count(len(rows), 'pair')} to review")
        drawn = " (a sample is drawn)" if max(len(crosses), len(found.pairs) - len(crosses)) > _MOST_LINES else ""
        self.caption.setText(
            f"The expected links go from {found.expected_links[0]:,.0f} to {found.expected_links[-1]:,.0f}. Pairs that "
            f"move: {len(found.pairs):,}{drawn}. Those that cross 0.5, in colour and listed: {len(rows):,}."
        )
        self.draw()
        self._offer.hide()
        self._outcome.show()

    def draw(self) -> None:
        if not (found := self.found):
            return
        shades = colours()
        self.plot.clear()
        steady = np.delete(np.arange(len(found.pairs)), found.crosses)
        for places, ink in ((steady, tinted(shades.muted, 0.25)), (found.crosses, tinted(shades.series[1], 0.5))):
            some = places[:: len(places) // (_MOST_LINES + 1) + 1]
            # One item for all the lines, with a gap after each.
            x, y = np.tile([*found.thetas, np.nan], len(some)), np.vstack([found.probability[:, some], some * np.nan]).T
            self.plot.addItem(pg.PlotCurveItem(x, y.ravel(), connect="finite", pen=pen(ink), antialias=True))
        self.plot.addItem(pg.InfiniteLine(0.5, angle=0, pen=pen(shades.muted, dashed=True)))
        self._chosen.setData([], [], pen=pen(shades.text, 2.5))
        self.plot.addItem(self._chosen)
        self.plot.setRange(xRange=(found.thetas[0], found.thetas[-1]), yRange=(0, 1), padding=0.03)

    def _highlight(self, place: int) -> None:
        if self.found:
            self._chosen.setData(self.found.thetas, self.found.probability[:, self.found.crosses[place]])
