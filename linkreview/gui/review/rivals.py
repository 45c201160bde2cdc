"""The pairs on offer, as a numbered list."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QTextCharFormat
from PySide6.QtWidgets import QWidget

from linkreview.engine.compare.levels import Agreement
from linkreview.gui.review.pair_view import ink_and_tint
from linkreview.gui.review.phrases import SHORT_WORDS
from linkreview.gui.theme import colours
from linkreview.gui.widgets.paint import CENTRE, RIGHT, bold, panel, smaller, smooth_painter, wrapped, write
from linkreview.gui.widgets.text import as_probability
from linkreview.review.case import Option
from linkreview.review.offers import NUMBERED_OPTIONS

Values = Sequence[tuple[str, Agreement]]
Describe = Callable[[Option], tuple[str, Values]]
_BETWEEN = " · "
_MOST_LINES = 3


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
        if event.size().width() != event.oldSize().width():
            self._fit()

    def _fit(self) -> None:
        measure = QFontMetrics(smaller(self.font())).horizontalAdvance
        texts = (_joined(self.describe(option)[1]) for option in self.options[:NUMBERED_OPTIONS])
        widest = max(map(measure, texts), default=0)
        # Wrapping at words wastes some of each line.
        room = max(self.width() - self.fontMetrics().height() - 20, 1)
        self._value_lines = 1 if widest < room else min(int(widest / room / 0.8) + 1, _MOST_LINES)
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
        status = SHORT_WORDS[option.state] if option.state else option.elsewhere
        if QFontMetrics(small).horizontalAdvance(f"{heading}   {status}") > top.width():
            status = status.removesuffix(" elsewhere")
        right = "  ".join(
            filter(None, [status, "" if option.state in ("accept", "prelinked") or option.elsewhere else figure])
        )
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
