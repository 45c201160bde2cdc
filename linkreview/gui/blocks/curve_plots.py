"""What every threshold would give. Each plot marks the present one, and moves it when dragged."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QGridLayout, QWidget

from linkreview.core.arrays import Floats
from linkreview.engine.blocks import Curves
from linkreview.gui.blocks.canvas import LEFT, RIGHT, tinted
from linkreview.gui.blocks.landscape import Landscape
from linkreview.gui.blocks.slider import ThresholdPlot
from linkreview.gui.theme import colours
from linkreview.gui.widgets.controls import named
from linkreview.gui.widgets.plot import pen
from linkreview.gui.widgets.ticks import Ticks, nines, nines_ticks, percent, power_ticks, round_ticks

_POINTS = 400
_MOST_NINES = 4
# Beyond the weight at which this few of the links are left, the curves say nothing more.
_FEWEST_LINKS_SHOWN = 0.5
_TIPS = {
    "Blocks": "The number of groups of records that candidate pairs join together.",
    "Records in a block": "Of both files together: the median block, the 90th and 99th percentiles, and the largest.",
    "Reduction ratio": "The share of the compared pairs that the threshold leaves out.",
    "Pairs completeness": "The share of the true links that are still candidates.",
    "Completeness against reduction": "The trade between the two. The top right corner is best.",
    "Sampling time": "A rough guide to the time that the sampler will take.",
}


@dataclass(frozen=True)
class Line:
    """A value for each step of the curves."""

    values: Floats
    name: str = ""


class CurvePlot(ThresholdPlot):
    def __init__(self, title: str, against_w0: bool = True) -> None:
        super().__init__(title)
        named(self, title, _TIPS[title])
        self.title, self.note, self.step = title, "", 0
        self._against_w0 = against_w0
        self._curves: Curves | None = None
        self._lines: Sequence[Line] = ()
        self._x: Floats = np.empty(0)
        self.setMinimumSize(150, 90)
        self.plotItem.disableAutoRange()
        self.plotItem.layout.setContentsMargins(0, self.fontMetrics().height() + 4, 6, 0)

    def show_lines(
        self, curves: Curves, lines: Sequence[Line], highest_w0: float, ticks: Ticks, x: Floats | None = None
    ) -> None:
        """Against w0, or against `x`, which has a value for each step."""
        self._curves, self._lines, self._x = curves, lines, curves.w0 if x is None else x
        w0 = np.linspace(curves.w0[-1], highest_w0, _POINTS)
        steps = curves.steps(w0)
        across = w0 if x is None else x[steps]
        self.plotItem.clear()
        for line in lines:
            self.addItem(pg.PlotCurveItem(across, line.values[steps], antialias=True))
        shown = np.array([line.values[steps] for line in lines], float)
        low, high = (shown.min(), shown.max()) if np.ptp(shown) else (shown.min() - 0.5, shown.max() + 0.5)
        if marks := [value for value, _ in ticks[0]]:
            low, high = min(low, *marks), max(high, *marks)
        self.plotItem.setXRange(across.min(), max(across.max(), across.min() + 0.1), padding=0.03)
        self.plotItem.setYRange(low, high, padding=0.09)
        self.plotItem.getAxis("left").setTicks(ticks)
        self.restyle()

    def restyle(self) -> None:
        super().restyle()
        for item, colour in zip(self.plotItem.listDataItems(), self._inks(), strict=False):
            item.setPen(pen(colour, 1.6))

    def w0_at(self, x: float) -> float:
        if self._against_w0 or not self._curves:
            return super().w0_at(x)
        return self._curves.typed_w0(int(np.argmin(np.abs(self._x - x))))

    def draw(self, painter: QPainter) -> None:
        shades, line, area = colours(), self.fontMetrics().height(), self.plotting_area
        heading = QRectF(2, 0, self.width() - 8, line)
        painter.setPen(QColor(shades.accent if self.hasFocus() else shades.text))
        painter.drawText(heading, LEFT, self.title)
        painter.setPen(QColor(shades.muted))
        if painter.fontMetrics().horizontalAdvance(f"{self.title}  {self.note}") < heading.width():
            painter.drawText(heading, RIGHT, self.note)
        if not self._curves:
            return
        x = self.w0 if self._against_w0 else float(self._x[self.step])
        points = [self.pixel(x, float(each.values[self.step])) for each in self._lines]
        if len(self._lines) > 1:
            for place, (each, ink) in enumerate(zip(self._lines, self._inks(), strict=False)):
                painter.setPen(QColor(ink))
                strip = QRectF(area.left(), area.top() + place * (line - 4), area.width(), line - 2)
                painter.drawText(strip, RIGHT, f"{each.name} {10 ** each.values[self.step]:,.0f}")
        if not area.left() - 1 <= points[0].x() <= area.right() + 1:
            return
        painter.setPen(pen(tinted(shades.series[1], 0.6)))
        painter.drawLine(QPointF(points[0].x(), area.top()), QPointF(points[0].x(), area.bottom()))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(pen(shades.surface))
        painter.setBrush(QColor(shades.series[1]))
        for point in points:
            if area.top() <= point.y() <= area.bottom():
                painter.drawEllipse(point, 3.8, 3.8)

    def _inks(self) -> Sequence[str]:
        shades = colours()
        return shades.accent, shades.series[2], shades.series[3], shades.muted


class CurvePlots(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.plots = [CurvePlot(title, against_w0="against" not in title) for title in _TIPS]
        self._curves: Curves | None = None
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 6, 0, 0)
        for place, plot in enumerate(self.plots):
            grid.addWidget(plot, *divmod(place, 3))

    def show_landscape(self, landscape: Landscape, seconds: Floats) -> None:
        curves = self._curves = landscape.curves
        enough = curves.completeness >= _FEWEST_LINKS_SHOWN * curves.completeness[-1]
        highest = max(float(curves.w0[max(int(np.argmax(enough)) - 1, 0)]), float(curves.w0[-1]) + 1)
        shown = slice(curves.step(highest), None)
        blocks, sizes, reduction_plot, completeness_plot, trade, time = self.plots

        blocks.show_lines(
            curves,
            [Line(curves.blocks.astype(float))],
            highest,
            ticks=round_ticks(0, max(curves.blocks[shown].max(), 3), 3),
        )
        records = np.log10(np.maximum([curves.largest_size, *curves.size_quantiles.T[::-1]], 1))
        lines = [Line(*line) for line in zip(records, ("largest", "99%", "90%", "median"), strict=True)]
        sizes.show_lines(curves, lines, highest, ticks=power_ticks(max(records.max(), 1), 4))

        reduction = nines(curves.reduction_ratio, np.log10(max(landscape.fit.pairs_compared, 10)))
        reduction_ticks = nines_ticks(reduction[shown].min(), reduction[shown].max(), 4)
        reduction_plot.show_lines(curves, [Line(reduction)], highest, ticks=reduction_ticks)
        completeness = nines(curves.completeness, _MOST_NINES)
        marks = nines_ticks(0, completeness.max(), 5)[0]
        ticks: Ticks = [[(value, f"≥{text}" if value == _MOST_NINES else text) for value, text in marks], []]
        completeness_plot.show_lines(curves, [Line(completeness)], highest, ticks=ticks)
        completeness_plot.note = "from truth" if curves.from_truth else "estimate"
        trade.show_lines(curves, [Line(completeness)], highest, x=reduction, ticks=ticks)
        ends = np.linspace(reduction[shown].min(), reduction[shown].max(), 6)[[1, 4]]
        trade.plotItem.getAxis("bottom").setTicks([[(end, percent(1 - 10**-end)) for end in ends.tolist()], []])
        time.show_lines(curves, [Line(seconds)], highest, ticks=round_ticks(0, seconds.max(), 3, " s"))
        for plot in (blocks, sizes, reduction_plot, time):
            plot.note = "by w₀"

    def set_w0(self, w0: float) -> None:
        step = self._curves.step(w0) if self._curves else 0
        for plot in self.plots:
            plot.step = step
            plot.set_w0(w0)
