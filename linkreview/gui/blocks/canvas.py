"""Plots that keep up with a slider. pyqtgraph takes a few milliseconds to paint each plot, and there are nine."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFont, QPainter, QPaintEvent, QPixmap

from linkreview.gui.theme import colours
from linkreview.gui.widgets.plot import Plot


class Canvas(Plot):
    """pyqtgraph's items are painted once and kept as a picture; `draw` paints what moves on top of it."""

    _backdrop: QPixmap | None = None
    _painting_backdrop = False

    def __init__(self, name: str, x_label: str = "", y_label: str = "", axes: bool = True) -> None:
        super().__init__(name, x_label, y_label)
        self.small_font = QFont(self.font())
        self.small_font.setPointSizeF(self.font().pointSizeF() * 0.88)
        self.plotItem.setVisible(axes)
        for side in ("left", "bottom"):
            self.plotItem.getAxis(side).setTickFont(self.small_font)
            self.plotItem.getAxis(side).label.setFont(self.small_font)
        self.scene().changed.connect(self._scene_changed)

    def draw(self, painter: QPainter) -> None:
        """In the widget's pixels."""

    def redraw(self) -> None:
        self.viewport().update()

    @property
    def plotting_area(self) -> QRectF:
        return self.plotItem.vb.mapRectToScene(self.plotItem.vb.rect())

    def pixel(self, x: float, y: float) -> QPointF:
        return self.plotItem.vb.mapViewToScene(QPointF(x, y))

    def paintEvent(self, event: QPaintEvent) -> None:
        viewport, ratio = self.viewport(), self.devicePixelRatioF()
        if self.plotItem.isVisible() and (self._backdrop is None or self._backdrop.size() != viewport.size() * ratio):
            self._backdrop = self._paint_backdrop(ratio)
        with QPainter(viewport) as painter:
            if self._backdrop:
                painter.drawPixmap(0, 0, self._backdrop)
            else:
                painter.fillRect(viewport.rect(), colours().surface)
            self.drawForeground(painter, QRectF())

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        """Qt also calls this when the plot is saved."""
        if not self._painting_backdrop:
            painter.save()
            painter.setFont(self.small_font)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            self.draw(painter)
            painter.restore()

    def _paint_backdrop(self, ratio: float) -> QPixmap:
        area = self.viewport().rect()
        backdrop = QPixmap(area.size() * ratio)
        backdrop.setDevicePixelRatio(ratio)
        self._painting_backdrop = True
        with QPainter(backdrop) as painter:
            self.render(painter, QRectF(area), area)
        self._painting_backdrop = False
        return backdrop

    def _scene_changed(self) -> None:
        self._backdrop = None
        self.redraw()
