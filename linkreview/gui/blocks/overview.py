"""The small picture of the whole heatmap."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from linkreview.gui.blocks.canvas import Canvas
from linkreview.gui.blocks.heatmap import Heatmap
from linkreview.gui.blocks.picture import Frame
from linkreview.gui.blocks.viewport import Viewport
from linkreview.gui.theme import colours, tinted
from linkreview.gui.widgets.controls import column, row
from linkreview.gui.widgets.paint import LEFT
from linkreview.gui.widgets.plot import pen

_SMALLEST_MARK = 7


class Overview(Canvas):
    """Sits in the heatmap's corner, with the part in view marked. Pressing on it moves the heatmap."""

    def __init__(self, heatmap: Heatmap) -> None:
        super().__init__("Overview of the whole heatmap", axes=False)
        self.setFixedSize(heatmap.corner)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self._heatmap = heatmap
        self._frame: Frame | None = None
        heatmap.moved.connect(self.redraw)
        heatmap.setLayout(column(row(None, self), None))

    def draw(self, painter: QPainter) -> None:
        if not (main := self._heatmap.frame):
            return
        area = QRectF(0, self.fontMetrics().height() + 2, self.width() - 1, self.width() - 1)
        if not self._frame or self._frame.picture is not main.picture:
            self._frame = Frame(main.picture, Viewport(main.view.shape, area, dot=1.0))
        self._frame.paint(painter, self._heatmap.candidates, details=False)
        painter.setPen(QColor(colours().muted))
        painter.drawText(QRectF(0, 0, area.width(), area.top() - 2), LEFT, "Overview")
        view = main.view
        mark = self._frame.view.rectangle(view.row, view.column, view.row + view.rows, view.column + view.columns)
        across, down = (max(0.0, (_SMALLEST_MARK - side) / 2) for side in (mark.width(), mark.height()))
        painter.setPen(pen(colours().text))
        painter.setBrush(tinted(colours().text, 0.08))
        painter.drawRect(mark.adjusted(-across, -down, across, down).intersected(area))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        main = self._heatmap.frame
        if not (main and self._frame and event.buttons() & Qt.MouseButton.LeftButton):
            return
        down, across = self._frame.view.at(event.position())
        if main.picture.order == "blocks":
            # A pixel here is hundreds of records, so the thin line of the blocks could never be hit by hand.
            self._heatmap.go_to_row(down)
        else:
            self._heatmap.look(main.view.centred(down, across))
