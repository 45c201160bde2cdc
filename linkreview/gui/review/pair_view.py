"""Two records side by side."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, Signal
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent, QResizeEvent, QTextCharFormat, QTextLayout
from PySide6.QtWidgets import QWidget

from linkreview.engine.compare.levels import Agreement
from linkreview.gui.theme import colours, tinted
from linkreview.gui.widgets.paint import CENTRE, RIGHT, bold, panel, smaller, smooth_painter, wrapped, write
from linkreview.gui.widgets.text import signed
from linkreview.review.case import Weighing
from linkreview.review.differences import FieldLine

# The sign says what the colour says, for those who cannot tell the colours apart.
_SIGNS = {Agreement.SAME: "=", Agreement.CLOSE: "≈", Agreement.DIFFERENT: "≠", Agreement.MISSING: "?"}
# A bar of this weight fills its half. The scale is fixed, so that bars compare from pair to pair.
_FULL_BAR = 9.0
_PAD = 6
_LEADING = 7


def ink_and_tint(agreement: Agreement | None) -> tuple[str, str | None]:
    """Only a difference is tinted."""
    shades = colours()
    return {
        Agreement.SAME: (shades.good, None),
        Agreement.CLOSE: (shades.warning, shades.warning_soft),
        Agreement.DIFFERENT: (shades.bad, shades.bad_soft),
    }.get(agreement or Agreement.MISSING, (shades.muted, None))


class _Columns(NamedTuple):
    """Left edges, and the right edge of the last."""

    a: float
    sign: float
    b: float
    finding: float
    bar: float
    end: float


class _Row(NamedTuple):
    line: FieldLine
    top: float
    height: float
    texts: list[QTextLayout]
    finding: QTextLayout
    name: QTextLayout


class PairView(QWidget):
    """Long values wrap, and the view grows to hold them: put it in a scroll area. `grown` gives its height."""

    grown = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The two records")
        self.titles = ("", "")
        self.lines: Sequence[FieldLine] = ()
        self.other_lines: Sequence[FieldLine] = ()
        self._other_parts: Sequence[tuple[str, float]] = ()
        self.weights_shown = False
        self._rows: list[_Row] = []

    def show_pair(
        self,
        titles: tuple[str, str],
        lines: Sequence[FieldLine],
        others: Sequence[FieldLine],
        weighing: Weighing | None,
    ) -> None:
        """With no `weighing`, the fields' weights are hidden too."""
        self.titles, self.lines, self.weights_shown = titles, lines, weighing is not None
        self.other_lines = [line for line in others if any(line.texts)]
        self._other_parts = weighing.other_parts if weighing else ()
        self.setAccessibleDescription("; ".join(f"{x.name}: {', '.join([*x.texts, x.finding])}" for x in lines))
        self._lay_out()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._lay_out()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.FontChange, QEvent.Type.PaletteChange):
            self._lay_out()

    @property
    def _line_height(self) -> float:
        return self.fontMetrics().height() + _LEADING

    def _columns(self) -> _Columns:
        width, unit = self.width(), self.fontMetrics().height()
        name, sign, finding = width * 0.15, unit * 1.2, width * 0.25
        bar = width * 0.12 if self.weights_shown else 0
        value = (width - name - sign - finding - bar) / 2
        return _Columns(name, name + value, name + value + sign, width - bar - finding, width - bar, width)

    def _lay_out(self) -> None:
        columns, step, small = self._columns(), self._line_height, smaller(self.font())
        top, marked, self._rows = step, _marked(), []
        for line in self.lines:
            texts = [
                wrapped(text, self.font(), columns.sign - columns.a - 2 * _PAD, ((*span, marked) for span in marks))
                for text, marks in zip(line.texts, line.marks, strict=True)
            ]
            finding = wrapped(line.finding, small, columns.bar - columns.finding - _PAD)
            name = wrapped(line.name.replace("_", " "), small, columns.a - 2)
            labels = (label.boundingRect().height() for label in (finding, name))
            height = max(step, *labels, *(text.boundingRect().height() + _LEADING for text in texts))
            self._rows.append(_Row(line, top, height, texts, finding, name))
            top += self._rows[-1].height
        if self.other_lines:
            self._rows.append(self._not_compared(top, columns))
            top += self._rows[-1].height
        self.setMinimumHeight(int(top + step * len(self._other_parts)))
        self.grown.emit(self.minimumHeight())
        self.update()

    def _not_compared(self, top: float, columns: _Columns) -> _Row:
        """One paragraph a record, so that columns such as mover status stay in view."""
        small, muted, texts = smaller(self.font()), QTextCharFormat(), []
        muted.setForeground(QColor(colours().muted))
        for side, width in enumerate((columns.b - columns.a, columns.end - columns.b)):
            text, names = "", []
            for line in (line for line in self.other_lines if line.texts[side]):
                text += " · " * bool(text)
                names.append((len(text), len(text) + len(line.name), muted))
                text += f"{line.name.replace('_', ' ')} {line.texts[side]}"
            texts.append(wrapped(text, small, width - 2 * _PAD, names))
        name = wrapped("Not compared", small, columns.a - 2)
        height = max(each.boundingRect().height() for each in (*texts, name)) + _LEADING
        return _Row(FieldLine("", ("", "")), top, max(height, self._line_height), texts, name, name)

    def paintEvent(self, event: QPaintEvent) -> None:
        shades, columns, small, step = colours(), self._columns(), smaller(self.font()), self._line_height
        with smooth_painter(self) as painter:
            for left, title in zip((columns.a, columns.b), self.titles, strict=True):
                area = QRectF(left + _PAD, 0, (columns.sign if left == columns.a else columns.bar) - left - _PAD, step)
                write(painter, area, title, shades.muted, bold(small))
            if self.weights_shown:
                write(painter, QRectF(0, 0, columns.end, step), "Weight", shades.muted, bold(small), RIGHT)
            for row in self._rows:
                if row.top < event.rect().bottom() and row.top + row.height > event.rect().top():
                    self._paint_row(painter, row, columns)
            top = self._rows[-1].top + self._rows[-1].height if self._rows else step
            for why, weight in self._other_parts:
                write(painter, QRectF(0, top, columns.bar - _PAD, step), why, shades.muted, small, RIGHT)
                self._paint_bar(painter, QRectF(columns.bar, top, columns.end - columns.bar, step), weight)
                top += step

    def _paint_row(self, painter: QPainter, row: _Row, columns: _Columns) -> None:
        shades, line, step = colours(), row.line, self._line_height
        ink, tint = ink_and_tint(line.agreement)
        if tint:
            panel(painter, QRectF(columns.a, row.top + 1, columns.finding - columns.a, row.height - 2), tint)
        elif line.agreement is not None:
            painter.fillRect(QRectF(0, row.top + row.height - 1, columns.end, 1), QColor(shades.raised))
        painter.setPen(QColor(shades.muted))
        row.name.draw(painter, QPointF(0, row.top + max(step - row.name.boundingRect().height(), 0) / 2))
        painter.setPen(QColor(shades.text))
        for left, text in zip((columns.a, columns.b), row.texts, strict=True):
            text.draw(painter, QPointF(left + _PAD, row.top + _LEADING / 2))
        if line.agreement is None or not line.finding:
            return
        sign = QRectF(columns.sign, row.top, columns.b - columns.sign, step)
        write(painter, sign, _SIGNS[line.agreement], ink, bold(self.font()), CENTRE)
        painter.setPen(QColor(ink))
        above = max(step - row.finding.boundingRect().height(), 0) / 2
        row.finding.draw(painter, QPointF(columns.finding + _PAD, row.top + above))
        if self.weights_shown and line.weight is not None and line.agreement != Agreement.MISSING:
            self._paint_bar(painter, QRectF(columns.bar, row.top, columns.end - columns.bar, step), line.weight)

    def _paint_bar(self, painter: QPainter, area: QRectF, weight: float) -> None:
        shades, number = colours(), self.fontMetrics().horizontalAdvance("−00.0") * 0.9
        half = (area.width() - number) / 2
        middle, length = area.left() + half, half * min(abs(weight) / _FULL_BAR, 1)
        painter.fillRect(QRectF(middle - 0.5, area.top(), 1, area.height()), QColor(shades.border))
        bar = QRectF(middle if weight > 0 else middle - length, area.center().y() - 4, length, 8)
        panel(painter, bar, shades.good if weight > 0 else shades.bad, radius=1.5)
        write(painter, area, signed(weight, "+.1f"), shades.muted, smaller(self.font()), RIGHT)


def _marked() -> QTextCharFormat:
    """The look of the characters in which two close values differ."""
    look = QTextCharFormat()
    look.setBackground(tinted(colours().warning if colours().dark else colours().series[4], 0.4))
    look.setFontUnderline(True)
    look.setFontWeight(QFont.Weight.DemiBold)
    return look
