"""The w0 slider, drawn over the histogram of the weights."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter

from linkreview.gui.blocks.canvas import Canvas
from linkreview.gui.blocks.landscape import Landscape
from linkreview.gui.theme import colours, tinted
from linkreview.gui.widgets.paint import LEFT, RIGHT
from linkreview.gui.widgets.plot import pen
from linkreview.gui.widgets.ticks import power_ticks

_KEY_STEPS = {
    Qt.Key.Key_Left: -0.1,
    Qt.Key.Key_Down: -0.1,
    Qt.Key.Key_Right: 0.1,
    Qt.Key.Key_Up: 0.1,
    Qt.Key.Key_PageDown: -1.0,
    Qt.Key.Key_PageUp: 1.0,
}
_HANDLE = 6.5


class ThresholdPlot(Canvas):
    """A plot on which w0 can be moved. `dragged` comes with the mouse down, `released` after it, `stepped` by key."""

    dragged = Signal(float)
    released = Signal()
    stepped = Signal(float)

    def __init__(self, name: str, x_label: str = "", y_label: str = "") -> None:
        super().__init__(name, x_label, y_label)
        self.w0 = 0.0
        self.viewport().setCursor(Qt.CursorShape.SizeHorCursor)

    def set_w0(self, w0: float) -> None:
        self.w0 = w0
        self.redraw()

    def w0_at(self, x: float) -> float:
        """The threshold that a place on the horizontal axis stands for."""
        return round(x, 2)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            x = self.plotItem.vb.mapSceneToView(event.position()).x()
            self.dragged.emit(self.w0_at(float(np.clip(x, *self.plotItem.viewRange()[0]))))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.released.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _KEY_STEPS.get(Qt.Key(event.key())):
            self.stepped.emit(round(self.w0 + step, 2))
        else:
            event.ignore()


class WeightSlider(ThresholdPlot):
    def __init__(self) -> None:
        super().__init__("Threshold w₀, over the histogram of weights", y_label="Pairs")
        self.setAccessibleDescription("The arrow keys move w₀ by 0.1, and Page Up and Page Down by 1.")
        self.setMinimumHeight(80)
        self._landscape: Landscape | None = None
        self.plotItem.layout.setContentsMargins(0, 2, 8, 0)

    def show_landscape(self, landscape: Landscape) -> None:
        self._landscape = landscape
        edges, counts = landscape.fit.histogram_edges, landscape.fit.histogram_counts
        shown = (counts > 0) & (edges[1:] > landscape.low)
        heights = np.log10(counts[shown])
        top = max(float(heights.max(initial=0)), 1.0)
        self.plotItem.clear()
        if shown.any():
            style = {"brush": colours().accent, "pen": pg.mkPen(None)}
            self.addItem(pg.BarGraphItem(x0=edges[:-1][shown], x1=edges[1:][shown], y0=-0.4, y1=heights, **style))
        self.plotItem.setRange(xRange=(landscape.low, landscape.high + 0.5), yRange=(-0.4, top * 1.25), padding=0)
        self.plotItem.getAxis("left").setTicks(power_ticks(top, 4))

    def draw(self, painter: QPainter) -> None:
        if not self._landscape:
            return
        shades, area, line = colours(), self.plotting_area, painter.fontMetrics().height()
        x = round(min(max(self.pixel(self.w0, 0).x(), area.left()), area.right()))
        painter.fillRect(QRectF(area.left(), area.top(), x - area.left(), area.height()), tinted(shades.surface, 0.72))
        painter.setPen(QColor(shades.muted))
        for text, strip, side in (
            ("left out", QRectF(area.left(), area.top(), x - area.left() - 10, line), RIGHT),
            ("candidates", QRectF(x + 10, area.top(), area.right() - x - 10, line), LEFT),
        ):
            if painter.fontMetrics().horizontalAdvance(text) < strip.width():
                painter.drawText(strip, side, text)
        if area.right() - x > 14 * line:
            painter.drawText(QRectF(area.left(), area.top(), area.width(), line), RIGHT, "weight →")
        painter.setPen(pen(shades.series[1], 2))
        painter.drawLine(QPointF(x, area.top()), QPointF(x, area.bottom()))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(pen(shades.text if self.hasFocus() else shades.surface, 2))
        painter.setBrush(QColor(shades.series[1]))
        painter.drawEllipse(QPointF(x, area.bottom() - 2), _HANDLE, _HANDLE)
