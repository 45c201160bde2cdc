"""Both households side by side."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from linkreview.gui.review.paint import CENTRE, as_probability, bold, panel, smaller, smooth_painter, write
from linkreview.gui.theme import colours
from linkreview.project.journal.decisions import Subject, is_pair
from linkreview.review.households import Line


class HouseholdView(QWidget):
    """`describe(side, row)` gives a member's values."""

    toggled = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The two households")
        self.lines: Sequence[Line] = ()
        self._texts: list[list[str]] = []
        self._pair: Subject | None = None
        self._probabilities = True

    def show_lines(
        self, lines: Sequence[Line], pair: Subject, describe: Callable[[int, int], str], probabilities: bool
    ) -> None:
        self.lines, self._pair, self._probabilities = lines, pair, probabilities
        self._texts = [[describe(side, row) for side, row in enumerate(line.subject)] for line in lines]
        spoken = (f"{a}, {line.note}, {b}" for line, (a, b) in zip(lines, self._texts, strict=True))
        self.setAccessibleDescription("; ".join(spoken))
        self.setMinimumHeight(int(self.area_of(len(lines)).top()))
        self.update()

    def area_of(self, place: int) -> QRectF:
        height = self.fontMetrics().height() + 5
        return QRectF(0, place * height, self.width(), height)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.toggled.emit(int(event.position().y() // self.area_of(0).height()))

    def paintEvent(self, event: QPaintEvent) -> None:
        with smooth_painter(self) as painter:
            for place in range(len(self.lines)):
                self._paint_line(painter, place)

    def _paint_line(self, painter: QPainter, place: int) -> None:
        shades, line, small, area = colours(), self.lines[place], smaller(self.font()), self.area_of(place)
        unit = area.height()
        middle, start = 4.6 * unit, 1.8 * unit
        width = (area.width() - middle - start) / 2
        if line.subject == self._pair:
            panel(painter, area, shades.accent_soft)
        if line.open:
            write(painter, QRectF(2, area.top(), 0.7 * unit, unit), str(place + 1), shades.muted, small, CENTRE)
            box = QRectF(0.85 * unit, area.top() + 0.17 * unit, 0.66 * unit, 0.66 * unit)
            panel(painter, box, shades.accent if line.ticked else shades.surface, shades.muted, 3)
            tick = box.adjusted(-4, -4, 4, 4)
            write(painter, tick, "✓" if line.ticked else "", shades.on_accent, bold(smaller(small)), CENTRE)
        for left, text in zip((start, start + width + middle), self._texts[place], strict=True):
            write(painter, QRectF(left, area.top(), width, unit), text, shades.text, small)
        figure = as_probability(line.probability) if self._probabilities and line.probability and line.open else ""
        ink = shades.text if line.open else shades.good if is_pair(line.subject) else shades.muted
        write(
            painter,
            QRectF(start + width, area.top(), middle, unit),
            f"{line.note} {figure}".strip(),
            ink,
            small,
            CENTRE,
        )
