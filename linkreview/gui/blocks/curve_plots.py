"""What every threshold would give. Each plot marks the present one, and moves it when dragged."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QColor, QPainter, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from linkreview.core.arrays import Floats
from linkreview.engine.blocks import Curves
from linkreview.gui.blocks.landscape import Landscape
from linkreview.gui.blocks.slider import ThresholdPlot
from linkreview.gui.theme import colours, tinted
from linkreview.gui.widgets.controls import named, row
from linkreview.gui.widgets.paint import RIGHT, write
from linkreview.gui.widgets.plot import pen
from linkreview.gui.widgets.ticks import Ticks, nines, nines_ticks, percent, power_ticks, round_ticks

_POINTS = 400
_SMALLEST_PLOT = QSize(140, 90)
_MOST_NINES = 4
# Beyond the weight at which this few of the links are left, the curves say nothing more.
_FEWEST_LINKS_SHOWN = 0.5
_TIPS = {
    "Blocks": "The number of groups of records that candidate pairs join together.",
    "Records in a block": "Of both files together: the median block, the 90th and 99th percentiles, and the largest.",
    "Reduction ratio": "The share of the compared pairs that the threshold leaves out.",
    "Pairs completeness": "The share of the true links that are still candidates. The band is its 95% range.",
    "Completeness against reduction": "Completeness is up the side. The top right corner is best.",
    "Time for the next step": "A rough guide to the time that estimating the probabilities will take.",
}


class CurvePlot(ThresholdPlot):
    def __init__(self, title: str, against_w0: bool = True) -> None:
        super().__init__(title)
        named(self, title, _TIPS[title])
        self.title, self.note = title, "by w₀" if against_w0 else ""
        self._against_w0 = against_w0
        self._curves: Curves | None = None
        self._lines: Mapping[str, Floats] = {}
        self._x: Floats = np.empty(0)
        self.setMinimumSize(_SMALLEST_PLOT)
        self.plotItem.disableAutoRange()
        self.plotItem.layout.setContentsMargins(0, self.fontMetrics().height() + 4, 6, 0)

    def show_lines(
        self, curves: Curves, lines: Mapping[str, Floats], highest_w0: float, ticks: Ticks, x: Floats | None = None
    ) -> None:
        """Each named line has a value for each step of the curves. They are drawn against w0, or against `x`."""
        self._curves, self._lines, self._x = curves, lines, curves.w0 if x is None else x
        w0 = np.linspace(curves.w0[-1], highest_w0, _POINTS)
        steps = curves.steps(w0)
        across = w0 if x is None else x[steps]
        self.plotItem.clear()
        shown = np.array([values[steps] for values in lines.values()], float)
        for values, ink in zip(shown, self._inks(), strict=False):
            self.addItem(pg.PlotCurveItem(across, values, pen=pen(ink, 1.6), antialias=True))
        low, high = (shown.min(), shown.max()) if np.ptp(shown) else (shown.min() - 0.5, shown.max() + 0.5)
        if marks := [value for value, _ in ticks[0]]:
            low, high = min(low, *marks), max(high, *marks)
        self.plotItem.setXRange(across.min(), max(across.max(), across.min() + 0.1), padding=0.03)
        self.plotItem.setYRange(low, high, padding=0.09)
        self.plotItem.getAxis("left").setTicks(ticks)

    def show_band(self, low: Floats, high: Floats) -> None:
        """Shade a range behind the lines, which have been drawn against w0."""
        assert self._curves
        w0 = self.plotItem.listDataItems()[0].xData
        edges = (pg.PlotCurveItem(w0, edge[self._curves.steps(w0)]) for edge in (low, high))
        self.addItem(pg.FillBetweenItem(*edges, brush=tinted(colours().accent, 0.2)))

    def w0_at(self, x: float) -> float:
        if self._against_w0 or not self._curves:
            return super().w0_at(x)
        return self._curves.typed_w0(int(np.argmin(np.abs(self._x - x))))

    def draw(self, painter: QPainter) -> None:
        shades, line, area = colours(), self.fontMetrics().height(), self.plotting_area
        heading = QRectF(2, 0, self.width() - 8, line)
        write(painter, heading, self.title, shades.accent if self.hasFocus() else shades.text, self.small_font)
        painter.setPen(QColor(shades.muted))
        if painter.fontMetrics().horizontalAdvance(f"{self.title}  {self.note}") < heading.width():
            painter.drawText(heading, RIGHT, self.note)
        if not self._curves:
            return
        step = self._curves.step(self.w0)
        x = self.w0 if self._against_w0 else float(self._x[step])
        points = [self.pixel(x, float(values[step])) for values in self._lines.values()]
        if len(self._lines) > 1:
            for place, ((name, values), ink) in enumerate(zip(self._lines.items(), self._inks(), strict=False)):
                painter.setPen(QColor(ink))
                strip = QRectF(area.left(), area.top() + place * (line - 2), area.width(), line - 2)
                painter.drawText(strip, RIGHT, f"{name} {10 ** values[step]:,.0f}")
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


class CurveTab(QWidget):
    """One main plot and two lesser ones, which stand one above the other where there is room."""

    def __init__(self, main: CurvePlot, *lesser: CurvePlot) -> None:
        super().__init__()
        self._lesser, self._both = row(*lesser), row()
        self._both.addWidget(main, 3)
        self._both.addLayout(self._lesser)
        self.setLayout(self._both)

    def minimumSizeHint(self) -> QSize:
        return QSize(3 * _SMALLEST_PLOT.width(), _SMALLEST_PLOT.height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_tall = self.height() > 2.6 * _SMALLEST_PLOT.height()
        self._lesser.setDirection(QBoxLayout.Direction.TopToBottom if is_tall else QBoxLayout.Direction.LeftToRight)
        self._both.setStretch(1, 2 if is_tall else 5)


class CurvePlots:
    def __init__(self) -> None:
        self.plots = [CurvePlot(title, against_w0="against" not in title) for title in _TIPS]
        blocks, sizes, reduction, completeness, trade, time = self.plots
        self.tabs = {"Links kept": CurveTab(completeness, reduction, trade), "Sizes": CurveTab(sizes, blocks, time)}

    def show_landscape(self, landscape: Landscape, seconds: Floats) -> None:
        curves = landscape.curves
        enough = curves.completeness >= _FEWEST_LINKS_SHOWN * curves.completeness[-1]
        highest = max(float(curves.w0[max(int(np.argmax(enough)) - 1, 0)]), float(curves.w0[-1]) + 1)
        shown = slice(curves.step(highest), None)
        blocks, sizes, reduction_plot, completeness_plot, trade, time = self.plots

        count = curves.blocks.astype(float)
        blocks.show_lines(curves, {"": count}, highest, round_ticks(0, max(count[shown].max(), 3), 3))
        records = np.log10(np.maximum([curves.largest_size, *curves.size_quantiles.T[::-1]], 1))
        lines = dict(zip(("largest", "99%", "90%", "median"), records, strict=True))
        sizes.show_lines(curves, lines, highest, ticks=power_ticks(max(records.max(), 1), 4))

        reduction = nines(curves.reduction_ratio, np.log10(max(landscape.fit.pairs_compared, 10)))
        reduction_ticks = nines_ticks(reduction[shown].min(), reduction[shown].max(), 4)
        reduction_plot.show_lines(curves, {"": reduction}, highest, ticks=reduction_ticks)
        completeness = nines(curves.completeness, _MOST_NINES)
        low, high = nines(curves.completeness_low, _MOST_NINES), nines(curves.completeness_high, _MOST_NINES)
        marks = nines_ticks(0, high.max(), 5)[0] + ([(float(np.log10(2)), "50%")] if high.max() < 1 else [])
        ticks: Ticks = [[(value, f"≥{text}" if value == _MOST_NINES else text) for value, text in marks], []]
        completeness_plot.show_lines(curves, {"": completeness}, highest, ticks=ticks)
        completeness_plot.show_band(low, high)
        completeness_plot.note = "from truth" if curves.from_truth else "95% band"
        trade.show_lines(curves, {"": completeness}, highest, x=reduction, ticks=ticks)
        ends = np.linspace(reduction[shown].min(), reduction[shown].max(), 6)[[1, 4]]
        trade.plotItem.getAxis("bottom").setTicks([[(end, percent(1 - 10**-end)) for end in ends.tolist()], []])
        time.show_lines(curves, {"": seconds}, highest, ticks=round_ticks(0, seconds.max(), 3, " s"))
