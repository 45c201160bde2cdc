"""The columns of a fixed-width file, set by clicking on its first lines or by typing."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFontDatabase, QFontMetricsF, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from linkreview.core.settings.files import FixedColumn
from linkreview.gui.files.draft import Change, Inspection, Preview
from linkreview.gui.theme import colours
from linkreview.gui.widgets.controls import button, column, row, scrolling
from linkreview.gui.widgets.grid import Grid
from linkreview.gui.widgets.text import Label

Layout = tuple[FixedColumn, ...]
_MARGIN = 6
_WIDEST = 100_000


def with_break_toggled(layout: Layout, place: int, line_width: int) -> Layout:
    """Join the columns that meet before character `place` (from 1), or split the one that holds it, or start one."""
    columns = sorted(layout, key=lambda one: one.start)
    taken = {one.name for one in columns}
    name = next(name for number in range(1, len(columns) + 2) if (name := f"field_{number}") not in taken)
    for number, one in enumerate(columns):
        stop = one.start + one.width
        if one.start == place:
            if number:
                before = columns[number - 1]
                columns[number - 1 : number + 1] = [before.replace(width=max(stop - before.start, 1))]
            return tuple(columns)
        if one.start < place < stop:
            columns[number : number + 1] = one.replace(width=place - one.start), FixedColumn(name, place, stop - place)
            return tuple(columns)
    stop = min((one.start for one in columns if one.start > place), default=max(line_width, place) + 1)
    return tuple(sorted([*columns, FixedColumn(name, place, stop - place)], key=lambda one: one.start))


class Ruler(QWidget):
    """Lines of text under a scale, with each column shaded."""

    def __init__(self, clicked: Callable[[int], object]) -> None:
        super().__init__()
        self.setAccessibleName("The first lines of the file")
        self._font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        metrics = QFontMetricsF(self._font)
        self._step, self._height = metrics.horizontalAdvance("0") + 1, metrics.height()
        self._clicked = clicked
        self._lines: Sequence[str] = ()
        self._layout: Layout = ()
        self.line_width = 0

    def x_of(self, place: int) -> float:
        """The left edge of a character, counted from 1."""
        return _MARGIN + (place - 1) * self._step

    def show_lines(self, lines: Sequence[str], layout: Layout) -> None:
        self._lines, self._layout = lines, layout
        self.line_width = max(map(len, lines), default=0)
        self.setMinimumSize(round(self.x_of(self.line_width + 3)), round(self._height * (len(lines) + 1.5)))
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place = round((event.position().x() - _MARGIN) / self._step) + 1
        if 1 < place <= self.line_width:
            self._clicked(place)

    def paintEvent(self, event: QPaintEvent) -> None:
        shades = colours()
        first = max(int((event.rect().left() - _MARGIN) / self._step) - 6, 0)
        last = int(event.rect().right() / self._step) + 2
        with QPainter(self) as painter:
            painter.setFont(self._font)
            painter.fillRect(event.rect(), QColor(shades.surface))
            painter.setPen(QColor(shades.accent))
            for number, one in enumerate(self._layout):
                area = QRectF(self.x_of(one.start), 0, one.width * self._step, self.height())
                painter.fillRect(area, QColor(shades.raised if number % 2 else shades.accent_soft))
                painter.drawLine(area.topLeft(), area.bottomLeft())
            painter.setPen(QColor(shades.muted))
            for place in range(first // 10 * 10 + 1, min(last, self.line_width + 1), 10):
                painter.drawText(QPointF(self.x_of(place) + 1, self._height * 0.9), str(place))
            painter.setPen(QColor(shades.text))
            # One at a time, so that a wide or missing glyph cannot push the rest out of their places.
            for number, text in enumerate(self._lines):
                for place, character in enumerate(text[first:last], first + 1):
                    painter.drawText(QPointF(self.x_of(place) + 1, self._height * (number + 2.1)), character)


class LayoutTab(QWidget):
    def __init__(self, change: Change) -> None:
        super().__init__()
        self._change = change
        self._layout: Layout = ()
        self._lines: Sequence[str] = ()
        self.ruler = Ruler(lambda place: self._set(with_break_toggled(self._layout, place, self.ruler.line_width)))
        self.grid = Grid("Columns of the layout", ("Name", "Start", "Width"), (0, 1, 2), self._typed)
        self.add, self.remove = button("Add", self._add), button("Remove", self._remove)
        hint = Label("Click between two characters to start a column there, and again to undo that.", "muted")
        left = column(hint, (scrolling(self.ruler), 1))
        self.setLayout(row((left, 2), (column((self.grid, 1), row(self.add, self.remove, None)), 1)))

    def show_preview(self, preview: Preview, inspection: Inspection) -> None:
        self._lines = inspection.lines
        self._draw(inspection.source.understood.layout)

    def _draw(self, layout: Layout) -> None:
        self._layout = layout
        self.ruler.show_lines(self._lines, layout)
        self.grid.show_rows([(one.name, one.start, one.width) for one in layout])

    def _set(self, layout: Layout) -> None:
        self._draw(layout)
        self._change(layout=layout)

    def _typed(self) -> None:
        """What is no name or number goes back to what it was."""

        def number(text: str, otherwise: int) -> int:
            return int(text) if text.isdecimal() and len(text) < 7 and 1 <= int(text) <= _WIDEST else otherwise

        typed = zip(self._layout, *map(self.grid.texts, range(3)), strict=True)
        self._set(
            tuple(
                FixedColumn(name or old.name, number(start, old.start), number(width, old.width))
                for old, name, start, width in typed
            )
        )

    def _add(self) -> None:
        after = max((one.start + one.width for one in self._layout), default=1)
        self._set(with_break_toggled(self._layout, min(after, _WIDEST), self.ruler.line_width))

    def _remove(self) -> None:
        kept = tuple(one for number, one in enumerate(self._layout) if number != self.grid.currentRow())
        self._set(kept or self._layout)
