"""The heatmap: a row for each record of A, a column for each of B."""

import math

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QToolTip

from linkreview.gui.blocks.canvas import Canvas
from linkreview.gui.blocks.colour_bar import paint_colour_bar
from linkreview.gui.blocks.descriptions import pair_tooltip
from linkreview.gui.blocks.landscape import OPENING_RECORDS, Box
from linkreview.gui.blocks.picture import Frame, Picture
from linkreview.gui.blocks.viewport import Viewport
from linkreview.gui.theme import colours
from linkreview.gui.widgets.paint import CENTRE, LEFT, RIGHT
from linkreview.gui.widgets.plot import pen

_ZOOM_STEP = 1.4
_PAN_STEP = 0.15
_ARROWS = {Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0), Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1)}
_DIAGONALS = {Qt.Key.Key_PageUp: -1, Qt.Key.Key_PageDown: 1}


class Heatmap(Canvas):
    """`moved`: the view changed. `clicked`: a kept pair was chosen."""

    moved = Signal()
    clicked = Signal(int)

    frame: Frame | None = None

    def __init__(self) -> None:
        super().__init__("Heatmap of the pairs of records", axes=False)
        self.setAccessibleDescription("Arrow keys move, plus and minus zoom, and N opens the next contested block.")
        self.setMinimumSize(320, 260)
        # The top right corner is left for the overview, and the colour bar goes below it.
        line = self.fontMetrics().height()
        self.corner = QSize(6 * line, 7 * line + 2)
        self.w0, self.candidates = 0.0, 0
        self.chosen: int | None = None
        self._hovered: tuple[int, int] | None = None
        self._pressed_at: QPointF | None = None
        self._dragged_to: QPointF | None = None
        # Until the analyst moves, the view is the opening one at whatever size the widget comes to have.
        self._at_opening = True

    def show_picture(self, picture: Picture) -> None:
        """The view stays where it is, unless the records are in a new order."""
        old = self.frame
        if old and old.picture.landscape.fit is picture.landscape.fit and old.picture.order == picture.order:
            self.frame = Frame(picture, old.view)
            self.redraw()
            return
        self.frame = Frame(picture, Viewport(picture.arrangement.pairs.shape, self._area()))
        self.show_opening()

    def show_opening(self) -> None:
        """The most contested blocks; in file order, everything."""
        if self.frame:
            picture, view = self.frame.picture, self.frame.view
            top = picture.landscape.opening_row
            column = picture.landscape.diagonal_column(min(top + OPENING_RECORDS // 2, view.shape[0] - 1))
            box = Box(top, column - OPENING_RECORDS // 2, top + OPENING_RECORDS, column + OPENING_RECORDS // 2)
            self.look(view.showing(box) if picture.order == "blocks" else view.scaled(0))
            self._at_opening = True

    def show_whole(self) -> None:
        self.zoom(-math.inf)

    def zoom(self, steps: float, about: QPointF | None = None) -> None:
        """In, or with fewer than 0 steps, out."""
        if self.frame:
            self.look(self.frame.view.scaled(self.frame.view.cell * _ZOOM_STEP**steps, about))

    def look(self, view: Viewport) -> None:
        if self.frame:
            self.frame = Frame(self.frame.picture, view)
            self._hovered, self._at_opening = None, False
            self.redraw()
            self.moved.emit()

    def go_to_row(self, row: float) -> None:
        """Along the diagonal, where the blocks are."""
        if self.frame:
            row = min(max(int(row), 0), self.frame.view.shape[0] - 1)
            self.look(self.frame.view.centred(row, self.frame.picture.landscape.diagonal_column(row)))

    def draw(self, painter: QPainter) -> None:
        if not self.frame:
            return
        self.frame.paint(painter, self.candidates)
        self._draw_axes(painter, self.frame)
        view, picture = self.frame.view, self.frame.picture
        fit, arrangement = picture.landscape.fit, picture.arrangement
        corner = QPointF(self.width() - self.corner.width(), self.corner.height() + 10)
        paint_colour_bar(painter, QRectF(corner, QPointF(self.width(), self.height() - 8)), picture, self.w0)
        painter.setClipRect(view.area)
        chosen = None if self.chosen is None else (fit.a[self.chosen], fit.b[self.chosen])
        for rows, width in ((self._hovered, 1), (chosen, 2)):
            if rows:
                row, column = arrangement.cell_of(*rows)
                cell = view.rectangle(row, column, row + 1, column + 1)
                grow = max(0.0, (9 - min(cell.width(), cell.height())) / 2)
                # Two rings, so that one of them shows against any colour.
                for ink, out in ((colours().surface, grow - width), (colours().text, grow)):
                    painter.setPen(pen(ink, width))
                    painter.drawRect(cell.adjusted(-out, -out, out, out))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.frame:
            at_opening = self._at_opening
            self.look(self.frame.view.within(self._area()))
            if at_opening:
                self.show_opening()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(event.angleDelta().y() / 120, event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if self.frame and key in _ARROWS:
            view, (down, across) = self.frame.view, _ARROWS[key]
            self.look(view.moved(down * view.rows * _PAN_STEP, across * view.columns * _PAN_STEP))
        elif self.frame and key in _DIAGONALS and self.frame.picture.order == "blocks":
            self.go_to_row(self.frame.view.row + self.frame.view.rows * (0.5 + 0.8 * _DIAGONALS[key]))
        else:
            event.ignore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed_at, self._dragged_to = event.position(), None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.zoom(4, event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self.frame:
            return
        point, view = event.position(), self.frame.view
        if self._pressed_at is None:
            self._hover(self.frame, event)
        elif self._dragged_to or (point - self._pressed_at).manhattanLength() >= QApplication.startDragDistance():
            shift = (self._dragged_to or self._pressed_at) - point
            self._dragged_to = point
            self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
            self.look(view.moved(shift.y() / view.cell_height, shift.x() / view.cell_width))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        was_click = self._pressed_at is not None and self._dragged_to is None
        self._pressed_at = self._dragged_to = None
        self.viewport().unsetCursor()
        if was_click and self.frame and self.frame.view.area.contains(event.position()):
            found = self.frame.at(*self.frame.view.at(event.position()))
            if found and found[2] is not None:
                self.clicked.emit(found[2])

    def leaveEvent(self, event: QEvent) -> None:
        self._hovered = None
        self.redraw()

    def _hover(self, frame: Frame, event: QMouseEvent) -> None:
        found = frame.at(*frame.view.at(event.position())) if frame.view.area.contains(event.position()) else None
        hovered = found[:2] if found else None
        if hovered != self._hovered:
            self._hovered = hovered
            text = pair_tooltip(frame.picture, *found, self.candidates) if found else ""
            QToolTip.showText(event.globalPosition().toPoint(), text, self)
            self.redraw()

    def _area(self) -> QRectF:
        margin = self.fontMetrics().height() + 2
        return QRectF(self.viewport().rect()).adjusted(margin, margin, -self.corner.width() - 10, -1)

    def _draw_axes(self, painter: QPainter, frame: Frame) -> None:
        """Each file's name, between the first and the last of its records in view."""
        area, box = frame.view.area, frame.view.box
        landscape = frame.picture.landscape
        shown = zip(landscape.records, landscape.shape, strict=True)
        names = [records.table.name + ", those in a pair" * (size < len(records)) for records, size in shown]
        painter.save()
        painter.setPen(QColor(colours().muted))
        top, side = QRectF(area.left(), 0, area.width(), area.top() - 2), QRectF(0, 0, area.height(), area.left() - 2)
        self._draw_axis(painter, top, f"B: {names[1]}", box.left + 1, box.right)
        painter.translate(0, area.bottom())
        painter.rotate(-90)
        self._draw_axis(painter, side, f"A: {names[0]}", box.bottom, box.top + 1)
        painter.restore()

    def _draw_axis(self, painter: QPainter, strip: QRectF, name: str, start: int, end: int) -> None:
        painter.drawText(strip, LEFT, f"{start:,}")
        painter.drawText(strip, RIGHT, f"{end:,}")
        room = int(strip.width() * 0.55)
        painter.drawText(strip, CENTRE, painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, room))
