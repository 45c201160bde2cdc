"""Setting w0, and the counts that follow it."""

import math

import numpy as np
from PySide6.QtCore import QRectF, QSignalBlocker, Signal
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from linkreview.core.arrays import Floats
from linkreview.engine.blocks import Curves
from linkreview.gui.blocks.landscape import Landscape
from linkreview.gui.blocks.slider import WeightSlider
from linkreview.gui.theme import colours
from linkreview.gui.widgets import dialogs
from linkreview.gui.widgets.cards import Card
from linkreview.gui.widgets.controls import button, named, row
from linkreview.gui.widgets.paint import LEFT, bold
from linkreview.gui.widgets.text import duration
from linkreview.gui.widgets.ticks import percent

# The slider stops where a scan would have to keep more pairs than this.
_MOST_PAIRS = 20_000_000
_SUREST_ESTIMATE = 0.999
_MEANINGS = (
    "Reduction is the share of the compared pairs that w₀ leaves out, which saves time in the next step.\n"
    "Completeness is the share of the true pairs that are still candidates, with its 95% range. It counts the pairs "
    "that no blocking pass met, and those too faint to be seen."
)
_CAPTIONS = ("Candidate pairs", "Blocks", "Largest block", "Reduction", "Completeness", "Next step")


def _completeness(curves: Curves, step: int) -> tuple[str, str]:
    share, low, high = (each[step] for each in (curves.completeness, curves.completeness_low, curves.completeness_high))
    if curves.from_truth:
        return percent(share), "from truth"
    # The ends are rounded outwards, so that the range never claims more than the estimate does.
    scale = 10 if low > 0.9 else 1
    ends = f"{math.floor(100 * scale * low) / scale:g} to {math.ceil(100 * scale * high) / scale:g}%"
    return (
        f"> {_SUREST_ESTIMATE:.1%}" if share > _SUREST_ESTIMATE else f"{share:.1%}",
        ends if low < high else "an estimate",
    )


class Counts(QWidget):
    """A row of figures, painted as one: labels would lay the page out again at every step of the slider."""

    def __init__(self) -> None:
        super().__init__()
        self.figures: dict[str, tuple[str, str]] = {}
        self._large, self._small = bold(self.font()), QFont(self.font())
        self._large.setPointSizeF(self.font().pointSizeF() + 2.5)
        self._small.setPointSizeF(self.font().pointSizeF() * 0.88)
        self.setFixedHeight(round(3.25 * self.fontMetrics().height()))

    def set(self, *figures: tuple[str, str]) -> None:
        """A value and a note for each caption."""
        self.figures = dict(zip(_CAPTIONS, figures, strict=True))
        self.setAccessibleName("; ".join(f"{name}: {value} {note}" for name, (value, note) in self.figures.items()))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        line, shares = self.fontMetrics().height(), np.array([1.15, 1.15, 1.3, 0.95, 1.15, 0.7])
        edges = np.concatenate([[0], np.cumsum(shares)]) / shares.sum() * self.width()
        with QPainter(self) as painter:
            for left, right, (caption, (value, note)) in zip(edges, edges[1:], self.figures.items(), strict=False):
                painter.setFont(self._small)
                painter.setPen(QColor(colours().muted))
                painter.drawText(QRectF(left, 0, right - left, line), LEFT, caption)
                painter.drawText(QRectF(left, 2.25 * line, right - left, line), LEFT, note)
                for font in (self._large, self.font(), self._small):
                    painter.setFont(font)
                    if painter.fontMetrics().horizontalAdvance(value) <= right - left - 6:
                        break
                painter.setPen(QColor(colours().text))
                painter.drawText(QRectF(left, 0.9 * line, right - left, 1.45 * line), LEFT, value)


class ThresholdCard(Card):
    """`typed`: a threshold came from the boxes. `suggestion_wanted`: the analyst gave the choice back."""

    typed = Signal(float)
    suggestion_wanted = Signal()

    def __init__(self) -> None:
        super().__init__("Threshold w₀")
        self.slider = WeightSlider()
        self.counts = named(Counts(), "Counts", _MEANINGS)
        self.box = named(QDoubleSpinBox(singleStep=0.1), "Threshold w₀")
        self.box.setKeyboardTracking(False)
        self.box.valueChanged.connect(self.typed)
        self.suggest = button("Use suggested", self.suggestion_wanted.emit, "flat", "A w₀ that loses next to no links")
        self.limit = button("Limit block size…", self._keep_to_limit, "flat", "Choose w₀ by the largest block to allow")
        self.header.insertLayout(1, row(self.box, self.suggest))
        self.header.addWidget(self.limit)
        self.body.addWidget(self.slider, 1)
        self.body.addWidget(self.counts)
        self._landscape: Landscape | None = None
        self.seconds: Floats = np.empty(0)

    def show_landscape(self, landscape: Landscape, seconds: Floats) -> None:
        """`seconds` is the sampling time at each step of the curves."""
        self._landscape, self.seconds = landscape, seconds
        fit = landscape.fit
        too_many = np.cumsum(fit.histogram_counts[::-1])[::-1] > _MOST_PAIRS
        lowest = min(float(fit.histogram_edges[1:][too_many].max(initial=landscape.low)), fit.floor)
        with QSignalBlocker(self.box):
            self.box.setRange(math.ceil(max(lowest, landscape.low) * 100) / 100, math.ceil(landscape.high))
        self.slider.show_landscape(landscape)

    def allowed(self, w0: float) -> float:
        return min(max(w0, self.box.minimum()), self.box.maximum())

    def set_w0(self, w0: float) -> None:
        assert self._landscape
        with QSignalBlocker(self.box):
            self.box.setValue(w0)
        self.slider.set_w0(w0)
        fit, curves = self._landscape.fit, self._landscape.curves
        if w0 < fit.floor:
            above = np.append(np.cumsum(fit.histogram_counts[::-1])[::-1], 0)
            pairs = max(np.interp(w0, fit.histogram_edges, above), len(fit.a))
            self.counts.set((f"≈ {pairs:,.0f}", "needs a new scan"), *[("–", "")] * 5)
            return
        step = curves.step(w0)
        seconds = float(self.seconds[step])
        self.counts.set(
            (f"{curves.candidates[step]:,}", "above w₀"),
            (f"{curves.blocks[step]:,}", f"{curves.single_pair[step]:,} single"),
            (f"{curves.largest_a[step]:,} × {curves.largest_b[step]:,}", "records, A × B"),
            (percent(curves.reduction_ratio[step]), "of the pairs"),
            _completeness(curves, step),
            ("< 1 s" if seconds < 1 else f"{seconds:.0f} s" if seconds < 90 else duration(seconds), "roughly"),
        )

    def _keep_to_limit(self) -> None:
        question = (
            "The most records of either file to allow in a block.\nSmall blocks can lose links, and are rarely needed."
        )
        if self._landscape and (most := dialogs.ask_number(self, "Limit block size", question, 50, 99_999)):
            self.typed.emit(self._landscape.curves.smallest_w0(most))
