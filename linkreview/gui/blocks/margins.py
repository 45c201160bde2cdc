"""What stands beside the heatmap: the overview and the colour bar."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from linkreview.gui.blocks.canvas import LEFT, Canvas, tinted
from linkreview.gui.blocks.heatmap import Heatmap
from linkreview.gui.blocks.landscape import SHADES
from linkreview.gui.blocks.picture import Frame
from linkreview.gui.blocks.shades import as_image
from linkreview.gui.blocks.viewport import Viewport
from linkreview.gui.theme import colours
from linkreview.gui.widgets.plot import pen

_SMALLEST_MARK = 7
_BAR_WIDTH = 14
_BAR_TITLES = {"weights": "Weight", "candidates": "Weight", "probability": "Probability"}


class Overview(Canvas):
    """The whole matrix, with the part in view marked. Pressing on it moves the heatmap."""

    def __init__(self, heatmap: Heatmap) -> None:
        super().__init__("Overview of the whole heatmap", axes=False)
        self.setFixedSize(7 * self.fontMetrics().height(), 8 * self.fontMetrics().height() + 2)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self._heatmap = heatmap
        self._frame: Frame | None = None
        heatmap.moved.connect(self.redraw)

    def draw(self, painter: QPainter) -> None:
        if not (main := self._heatmap.frame):
            return
        area = QRectF(0, self.fontMetrics().height() + 2, self.width() - 1, self.width() - 1)
        if not self._frame or self._frame.picture is not main.picture:
            self._frame = Frame(main.picture, Viewport(main.view.shape, area))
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
        row, column = self._frame.view.at(event.position())
        if main.picture.order == "blocks":
            # A pixel here is hundreds of records, so the thin line of the blocks could never be hit by hand.
            self._heatmap.go_to_row(row)
        else:
            self._heatmap.look(main.view.centred(row, column))


class ColourBar(Canvas):
    def __init__(self, heatmap: Heatmap) -> None:
        super().__init__("Colour bar", axes=False)
        self.setFixedWidth(7 * self.fontMetrics().height())
        self.setMinimumHeight(90)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.w0 = 0.0
        self._heatmap = heatmap

    def draw(self, painter: QPainter) -> None:
        if self._heatmap.frame:
            line = self.fontMetrics().height()
            paint_colour_bar(
                painter, QRectF(0, 0, self.width(), self.height() - line / 2), self._heatmap.frame, self.w0
            )


def paint_colour_bar(painter: QPainter, area: QRectF, frame: Frame, w0: float) -> None:
    picture, line = frame.picture, painter.fontMetrics().height()
    of_weights = picture.mode != "probability"
    low, high = (picture.landscape.low, picture.landscape.high) if of_weights else (0.0, 1.0)
    bar = QRectF(area.left(), area.top() + line * 1.6, _BAR_WIDTH, area.height() - line * 1.6)
    shades = np.arange(SHADES - 1, 0, -1)
    is_candidate = np.linspace(high, low, len(shades)) > w0
    painter.drawImage(bar, as_image(picture.table[shades + SHADES * is_candidate, None]))
    painter.setPen(pen(colours().border))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(bar)

    def height_of(value: float) -> float:
        return round(bar.bottom() - float(np.clip((value - low) / (high - low), 0, 1)) * bar.height())

    def label(y: float, text: str) -> None:
        painter.drawText(QRectF(bar.right() + 8, y - line / 2, area.width(), line), LEFT, text)

    painter.setPen(QColor(colours().muted))
    painter.drawText(QRectF(area.left(), area.top(), area.width(), line), LEFT, _BAR_TITLES[picture.mode])
    spacing = next(
        step for step in (0.25, 1, 2, 5, 10, 20, 50, np.inf) if step / (high - low) * bar.height() > 2 * line
    )
    for value in np.arange(np.ceil(low / spacing), np.floor(high / spacing) + 1) * spacing:
        if not of_weights or abs(height_of(value) - height_of(w0)) > line:
            painter.drawLine(QLineF(bar.right(), height_of(value), bar.right() + 3, height_of(value)))
            label(height_of(value), f"{value + 0.0:g}")
    if of_weights:
        painter.setPen(pen(colours().series[1], 2))
        painter.drawLine(QPointF(bar.left(), height_of(w0)), QPointF(bar.right() + 5, height_of(w0)))
        painter.setPen(QColor(colours().text))
        label(height_of(w0), f"w₀ {w0:.2f}")
