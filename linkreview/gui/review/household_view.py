"""Two households in aligned columns: side by side, or one member above the other where that is too wide."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetricsF, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent, QTextLayout
from PySide6.QtWidgets import QWidget

from linkreview.gui.review.pair_view import ink_and_tint
from linkreview.gui.theme import colours
from linkreview.gui.widgets.paint import CENTRE, bold, panel, smaller, smooth_painter, wrapped, write
from linkreview.gui.widgets.text import as_probability
from linkreview.project.journal.decisions import NO_ROW, Subject, is_pair
from linkreview.review.household_sheet import HouseholdSheet, SheetColumn
from linkreview.review.pairing import Line

_GAP = 8
_WIDEST_NOTE = "likelier elsewhere"


class HouseholdView(QWidget):
    """A click on a line toggles it, and a drag from one line to another joins their members: both emit `joined`.

    `picked` is the line from which a pairing has been begun. `grown` gives the view's height.
    """

    joined = Signal(int, int)
    grown = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The two households")
        self.sheet = HouseholdSheet()
        self.picked: int | None = None
        self.stacked = False
        self.columns: list[list[tuple[SheetColumn, float]]] = [[], []]
        self._pair: Subject | None = None
        self._probabilities = self._in_full = True
        self._dragged_to: QPointF | None = None
        self._homes: list[tuple[QPointF, QTextLayout]] = []
        self._tops = [0.0]
        self._lefts = (0.0, 0.0)

    @property
    def lines(self) -> Sequence[Line]:
        return self.sheet.lines

    def show_sheet(self, sheet: HouseholdSheet, pair: Subject, probabilities: bool, in_full: bool) -> None:
        """Unless `in_full`, the less telling columns give way before the members are stacked."""
        self.sheet, self._pair, self._probabilities, self._in_full = sheet, pair, probabilities, in_full
        texts = [
            [" ".join(x.cells[side][i] for x in sheet.columns) for side in (0, 1)] for i in range(len(sheet.lines))
        ]
        self.setAccessibleDescription(
            "; ".join(f"{a}, {x.note}, {b}" for x, (a, b) in zip(sheet.lines, texts, strict=True))
        )
        self._lay_out()

    def area_of(self, place: int) -> QRectF:
        return QRectF(0, self._tops[place], self.width(), self._tops[place + 1] - self._tops[place])

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._lay_out()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._lay_out()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.picked = self._line_at(event)
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._dragged_to = event.position()
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        first, second, self.picked, self._dragged_to = self.picked, self._line_at(event), None, None
        if first is not None and second is not None:
            # The member who was let go of decides which file's member the other line gives.
            self.joined.emit(*((second, first) if self._is_on_a(event, second) else (first, second)))
        self.update()

    def _line_at(self, event: QMouseEvent) -> int | None:
        return next((i for i in range(len(self.lines)) if self.area_of(i).contains(event.position())), None)

    def _is_on_a(self, event: QMouseEvent, place: int) -> bool:
        position = event.position()
        return position.y() < self.area_of(place).center().y() if self.stacked else position.x() < self._lefts[1]

    @property
    def _unit(self) -> float:
        return self.fontMetrics().height() + 3

    def _lay_out(self) -> None:
        font, unit, sheet = smaller(self.font()), self._unit, self.sheet
        measure, heading = QFontMetricsF(font).horizontalAdvance, QFontMetricsF(smaller(font)).horizontalAdvance
        start, self._note_width = 1.7 * unit, heading(_WIDEST_NOTE) + _GAP
        room = self.width() - start - self._note_width

        def width(column: SheetColumn, *sides: int) -> float:
            texts = [text for side in sides for text in column.cells[side] if text]
            return max(heading(column.name), *map(measure, texts)) + _GAP if texts else 0

        # Side by side, a column that one file alone fills takes room on that side alone.
        columns = [(x, [width(x, *[0, 1] if x.essential else [side]) for side in (0, 1)]) for x in sheet.columns]
        self.stacked = sum(sum(widths) for each, widths in columns if each.essential or self._in_full) > room
        if self.stacked:
            columns, room = [(each, [width(each, 0, 1)] * 2) for each in sheet.columns], 2 * (room - unit)
        while sum(sum(widths) for _, widths in columns) > room and len(columns) > 1 and not columns[-1][0].essential:
            columns.pop()
        columns.sort(key=lambda each: not all(each[1]))
        spare = min((room - sum(sum(widths) for _, widths in columns)) / max(2 * len(columns), 1), 1.5 * unit)
        self.columns = [[(each, widths[side] + spare) for each, widths in columns if widths[side]] for side in (0, 1)]
        first = start + unit * self.stacked
        self._note_left = first + sum(width for _, width in self.columns[0])
        self._lefts = first, first if self.stacked else self._note_left + self._note_width

        top, self._homes = 0.0, []
        if sheet.in_common:
            self._homes.append(
                (QPointF(start, 0), wrapped(f"Both: {sheet.in_common}", bold(font), self.width() - start))
            )
            top = self._homes[0][1].boundingRect().height()
        bottom = top
        for side, text in enumerate(sheet.apart):
            if text:
                at = QPointF(start if self.stacked else self._lefts[side], bottom if self.stacked else top)
                end = self.width() if side or self.stacked or not sheet.apart[1] else self._lefts[1] - _GAP
                self._homes.append((at, layout := wrapped(f"{'AB'[side]}: {text}", font, end - at.x())))
                bottom = max(bottom, at.y() + layout.boundingRect().height())
        self._tops = [bottom + unit]
        for line in sheet.lines:
            self._tops.append(self._tops[-1] + (2 * unit - 2 if self.stacked and is_pair(line.subject) else unit + 2))
        self.setMinimumHeight(int(self._tops[-1]) + 1)
        self.grown.emit(self.minimumHeight())
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        shades, tiny = colours(), smaller(smaller(self.font()))
        with smooth_painter(self) as painter:
            painter.setPen(QColor(shades.text))
            for at, text in self._homes:
                text.draw(painter, at)
            for left, columns in dict(zip(self._lefts, self.columns, strict=True)).items():
                for each, width in columns:
                    write(
                        painter,
                        QRectF(left, self._tops[0] - self._unit, width, self._unit),
                        each.name,
                        shades.muted,
                        tiny,
                    )
                    left += width
            for place in range(len(self.lines)):
                self._paint_line(painter, place)
            if self.picked is not None and self._dragged_to:
                painter.setPen(QPen(QColor(shades.accent), 2, Qt.PenStyle.DashLine))
                painter.drawLine(QPointF(self._note_left, self.area_of(self.picked).center().y()), self._dragged_to)

    def _paint_line(self, painter: QPainter, place: int) -> None:
        shades, line, area, unit = colours(), self.lines[place], self.area_of(place), self._unit
        small, tiny, middle = smaller(self.font()), smaller(smaller(self.font())), area.center().y()
        painter.fillRect(QRectF(0, area.top(), area.width(), 1), QColor(shades.raised))
        if line.subject == self._pair or place == self.picked:
            panel(
                painter,
                area.adjusted(1, 1, -1, -1),
                shades.accent_soft,
                shades.accent if place == self.picked else None,
            )
        if line.open or self._in_full:
            write(
                painter, QRectF(2, area.top(), 0.7 * unit, area.height()), str(place + 1), shades.muted, small, CENTRE
            )
        if line.open:
            box = QRectF(0.8 * unit, middle - 0.33 * unit, 0.66 * unit, 0.66 * unit)
            panel(painter, box, shades.accent if line.ticked else shades.surface, shades.muted, 3)
            write(painter, box.adjusted(-4, -4, 4, 4), "✓" * line.ticked, shades.on_accent, bold(tiny), CENTRE)
        for side in (side for side in (0, 1) if line.subject[side] != NO_ROW):
            two_rows = self.stacked and is_pair(line.subject)
            cell = QRectF(
                self._lefts[side],
                middle + (side - 1) * (unit - 3) if two_rows else middle - (unit - 3) / 2,
                0,
                unit - 3,
            )
            if self.stacked:
                write(painter, cell.adjusted(-unit, 0, 0, 0), "AB"[side], shades.muted, tiny)
            for each, width in self.columns[side]:
                cell.setWidth(width)
                ink, tint = ink_and_tint(each.agreement[place])
                if tint:
                    panel(painter, cell.adjusted(-3, 0, -5, 0), tint, radius=2)
                write(painter, cell, each.cells[side][place], ink if tint else shades.text, small)
                cell.moveLeft(cell.right())
        figure = as_probability(line.probability) if self._probabilities and line.probability and line.open else ""
        ink = shades.text if line.open else shades.good if is_pair(line.subject) else shades.muted
        note = QRectF(self._note_left, area.top(), self._note_width, area.height())
        write(painter, note, f"{line.note} {figure}".strip(), ink, tiny, CENTRE)
