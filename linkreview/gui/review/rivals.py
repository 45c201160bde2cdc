"""The pairs on offer: as a numbered list, and as a drawing of their block."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent, QTextCharFormat
from PySide6.QtWidgets import QWidget

from linkreview.engine.compare.levels import Agreement
from linkreview.gui.review.paint import (
    CENTRE,
    RIGHT,
    as_probability,
    bold,
    ink_and_tint,
    panel,
    smaller,
    smooth_painter,
    wrapped,
    write,
)
from linkreview.gui.theme import colours
from linkreview.project.journal.decisions import WORDS
from linkreview.review.case import DRAWN_OPTIONS, NUMBERED_OPTIONS, Option

Values = Sequence[tuple[str, Agreement]]
Describe = Callable[[Option], tuple[str, Values]]
_BETWEEN = " · "


def _joined(values: Values) -> str:
    return _BETWEEN.join(text for text, _ in values)


def _differences(values: Values) -> Iterator[tuple[int, int, QTextCharFormat]]:
    start = 0
    for text, agreement in values:
        ink, tint = ink_and_tint(agreement)
        if tint:
            look = QTextCharFormat()
            look.setForeground(QColor(ink))
            # The looks differ in more than colour, for those who cannot tell the colours apart.
            if agreement == Agreement.CLOSE:
                look.setBackground(QColor(tint))
            else:
                look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.DotLine)
            yield start, start + len(text), look
        start += len(text) + len(_BETWEEN)


class RivalList(QWidget):
    """`describe` gives an option's heading, and its record's values with how each compares with the other record's.

    It is asked only about the options in sight.
    """

    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Rivals")
        self.options: Sequence[Option] = ()
        self.looking_at = 0
        self.probabilities_shown = True
        self._value_lines = 1
        self.describe: Describe = lambda option: ("", ())

    def show_options(self, options: Sequence[Option], looking_at: int, describe: Describe, probabilities: bool) -> None:
        self.options, self.looking_at, self.probabilities_shown = options, looking_at, probabilities
        self.describe = cache(describe)
        self.setAccessibleDescription(f"Looking at {looking_at + 1} of {len(options)}")
        self._fit()

    def area_of(self, place: int) -> QRectF:
        height = (1 + 0.87 * self._value_lines) * self.fontMetrics().height() + 8
        return QRectF(0, place * height, self.width(), height)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._fit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place = int(event.position().y() // self.area_of(0).height())
        if place < len(self.options):
            self.chosen.emit(place)

    def paintEvent(self, event: QPaintEvent) -> None:
        height = self.area_of(0).height()
        first, last = int(event.rect().top() // height), int(event.rect().bottom() // height)
        with smooth_painter(self) as painter:
            for place in range(first, min(last + 1, len(self.options))):
                self._paint_option(painter, place)

    def resizeEvent(self, event: QResizeEvent) -> None:
        # Only narrowing counts: the scroll bar going away must not bring it back.
        if event.size().width() < event.oldSize().width() or event.oldSize().width() < 0:
            self._fit()

    def _fit(self) -> None:
        measure = QFontMetrics(smaller(self.font())).horizontalAdvance
        texts = (_joined(self.describe(option)[1]) for option in self.options[:NUMBERED_OPTIONS])
        widest = max(map(measure, texts), default=0)
        self._value_lines = 1 if widest < self.width() - self.fontMetrics().height() - 20 else 2
        self.setMinimumHeight(int(self.area_of(len(self.options)).top()))
        self.update()

    def _paint_option(self, painter: QPainter, place: int) -> None:
        shades, option, small, unit = colours(), self.options[place], smaller(self.font()), self.fontMetrics().height()
        area = self.area_of(place).adjusted(0.5, 1.5, -0.5, -1.5)
        if place == self.looking_at:
            panel(painter, area, shades.accent_soft, radius=6)
        if place < NUMBERED_OPTIONS:
            key = QRectF(area.left() + 5, area.top() + 4, unit, unit)
            panel(painter, key, shades.surface, shades.muted)
            write(painter, key, str(place + 1), shades.text, bold(small), CENTRE)
        heading, values = self.describe(option)
        top = QRectF(area.left() + unit + 12, area.top() + 3, area.width() - unit - 18, unit)
        figure = as_probability(option.probability) if self.probabilities_shown and option.probability else ""
        status = WORDS[option.state] if option.state else "linked elsewhere" if option.taken else ""
        right = "  ".join(filter(None, [status, "" if option.state in ("accept", "prelinked") else figure]))
        ink = {"accept": shades.good, "prelinked": shades.good, "reject": shades.bad}.get(
            option.state or "", shades.text
        )
        write(painter, top, right, ink, small if status else bold(small), RIGHT)
        room = painter.fontMetrics().horizontalAdvance(right) + 8
        write(painter, top.adjusted(0, 0, -room, 0), heading, shades.muted, small)
        painter.setPen(QColor(shades.muted if option.state == "reject" else shades.text))
        room = int((0.75 * self._value_lines + 0.25) * top.width())
        fitted = painter.fontMetrics().elidedText(_joined(values), Qt.TextElideMode.ElideRight, room)
        text = wrapped(fitted, small, top.width(), _differences(values))
        for line in range(min(text.lineCount(), self._value_lines)):
            text.lineAt(line).draw(painter, top.bottomLeft())


class BlockDrawing(QWidget):
    """Records of file A on the left and of file B on the right, joined by lines as thick as the pairs are likely."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Drawing of the block")
        self.setFixedHeight(104)
        self._options: Sequence[Option] = ()
        self._beyond: Sequence[Option] = ()
        self._looking_at = 0
        self._weighted = True

    def show_block(self, options: Sequence[Option], beyond: Sequence[Option], looking_at: int, weighted: bool) -> None:
        """`beyond` are the likely pairs of the rivals' other records."""
        self._options, self._beyond = options[:DRAWN_OPTIONS], beyond
        self._looking_at, self._weighted = looking_at, weighted
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        shades, small, edges = colours(), smaller(self.font()), [*self._options, *self._beyond]
        points = []
        for side, x in enumerate((0.2, 0.8)):
            rows = list(dict.fromkeys(edge.subject[side] for edge in edges))
            step = min((self.height() - 16) / max(len(rows) - 1, 1), 34)
            top = (self.height() - step * (len(rows) - 1)) / 2
            points.append({row: QPointF(x * self.width(), top + i * step) for i, row in enumerate(rows)})
        with smooth_painter(self) as painter:
            for place, edge in reversed(list(enumerate(edges))):
                decided = {"accept": shades.good, "prelinked": shades.good, "reject": shades.bad}.get(edge.state or "")
                colour = decided or (shades.accent if place == self._looking_at else shades.muted)
                width = 0.8 + 4.5 * (edge.probability or 0) if self._weighted else 1.5
                style = Qt.PenStyle.DotLine if edge.state == "reject" else Qt.PenStyle.SolidLine
                painter.setPen(QPen(QColor(colour), width, style))
                painter.drawLine(points[0][edge.subject[0]], points[1][edge.subject[1]])
            numbers = {
                (side, option.subject[side]): str(place + 1)
                for place, option in enumerate(self._options)
                for side in (0, 1)
                if option.side in (side, None)
            }
            for side, column in enumerate(points):
                for row, point in column.items():
                    circle = QRectF(point.x() - 7, point.y() - 7, 14, 14)
                    panel(painter, circle, shades.surface, shades.text if (side, row) in numbers else shades.muted, 7)
                    write(painter, circle, numbers.get((side, row), ""), shades.text, smaller(small), CENTRE)
                label = QRectF(side * 0.88 * self.width(), 0, 0.12 * self.width(), self.height())
                write(painter, label, "AB"[side] if column else "", shades.muted, bold(small), CENTRE)
