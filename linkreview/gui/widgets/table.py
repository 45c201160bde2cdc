"""A table that asks for a cell only when it is on the screen."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from linkreview.gui.widgets.text import tooltip

Index = QModelIndex | QPersistentModelIndex
Cell = Callable[[int, int], str]
OptionalCell = Callable[[int, int], str | None]

# Qt asks about seven roles for every cell that it paints, so these are looked up once.
_TEXT, _TIP = Qt.ItemDataRole.DisplayRole.value, Qt.ItemDataRole.ToolTipRole.value
_ALIGNMENT, _COLOUR = Qt.ItemDataRole.TextAlignmentRole.value, Qt.ItemDataRole.ForegroundRole.value
_LEFT = (Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter).value
_RIGHT = (Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter).value
_IN_THE_MIDDLE = Qt.AlignmentFlag.AlignCenter.value | Qt.TextFlag.TextWordWrap.value
_ROOT = QModelIndex()
_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_LONGEST_CELL = 300
_WIDEST_COLUMN = 320
_ROWS_MEASURED = 25


class LazyModel(QAbstractTableModel):
    headers: Sequence[str] = ()
    rows = 0
    cell: Cell
    right: Collection[int] = ()
    colour: OptionalCell | None = None
    tip: OptionalCell | None = None

    def rowCount(self, parent: Index = _ROOT) -> int:
        return self.rows

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.headers)

    def data(self, index: Index, role: int = _TEXT) -> Any:
        if role == _TEXT:
            return self.cell(index.row(), index.column())[:_LONGEST_CELL]
        if role == _ALIGNMENT and self.right:
            return _RIGHT if index.column() in self.right else _LEFT
        if role == _COLOUR and self.colour and (colour := self.colour(index.row(), index.column())):
            return QColor(colour)
        if role == _TIP:
            return tooltip((self.tip or self.cell)(index.row(), index.column()) or "")
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _TEXT) -> Any:
        if role == _TEXT and orientation == Qt.Orientation.Horizontal and section < len(self.headers):
            return self.headers[section]
        if role == _ALIGNMENT:
            return _RIGHT if section in self.right else _LEFT
        return None


class LazyTable(QTableView):
    """Read-only rows of text. `row_chosen` follows the selection; `row_opened` is a double click or Enter.

    `if_empty` is shown while there are no rows. With `squeezed`, columns of text narrow to keep every column in view.
    """

    row_chosen = Signal(int)
    row_opened = Signal(int)

    def __init__(self, name: str, if_empty: str = "", squeezed: bool = False) -> None:
        super().__init__()
        self.if_empty, self._squeezed = if_empty, squeezed
        self.setAccessibleName(name)
        self._model = LazyModel(self)
        self._widths: list[int] = []
        self.setModel(self._model)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().setHighlightSections(False)
        self._fit_rows()
        self.selectionModel().currentRowChanged.connect(self._chosen)
        self.doubleClicked.connect(lambda index: self.row_opened.emit(index.row()))

    def show_rows(
        self,
        headers: Sequence[str],
        n_rows: int,
        cell: Cell,
        *,
        right: Collection[int] = (),
        colour: OptionalCell | None = None,
        tip: OptionalCell | None = None,
    ) -> None:
        """`cell`, `colour` and `tip` take (row, column). `right` numbers the columns that hold figures."""
        model = self._model
        fresh = tuple(headers) != model.headers or not model.rows
        model.beginResetModel()
        model.headers, model.rows, model.cell = tuple(headers), int(n_rows), cell
        model.right, model.colour, model.tip = right, colour, tip
        model.endResetModel()
        self._measure_columns(fresh)

    def show_list(self, headers: Sequence[str], rows: Sequence[Sequence[object]], **options: Any) -> None:
        self.show_rows(headers, len(rows), lambda row, column: str(rows[row][column]), **options)

    @property
    def current_row(self) -> int:
        return self.currentIndex().row()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _ENTER and self.current_row >= 0:
            self.row_opened.emit(self.current_row)
        elif event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End):
            self.selectRow(0 if event.key() == Qt.Key.Key_Home else self._model.rowCount() - 1)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.if_empty and not self._model.rows:
            with QPainter(self.viewport()) as painter:
                painter.setPen(self.palette().placeholderText().color())
                painter.drawText(self.viewport().rect(), _IN_THE_MIDDLE, self.if_empty)

    def keyboardSearch(self, search: str) -> None:
        """Qt's search as you type would read every one of millions of rows."""

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._fit_rows()
            self._measure_columns(fresh=True)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._share_width()

    def _fit_rows(self) -> None:
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)

    def _measure_columns(self, fresh: bool) -> None:
        """From the first rows. While the headers stay, columns only grow, so that they do not jump about."""
        model, measure = self._model, self.fontMetrics().horizontalAdvance
        widths = []
        for column, header in enumerate(model.headers):
            cells = [model.cell(row, column)[:_LONGEST_CELL] for row in range(min(model.rows, _ROWS_MEASURED))]
            longest = sorted([header, *cells], key=len)[-3:]
            widths.append(max(map(measure, longest)) + 18)
        widths = widths if fresh else list(map(max, widths, self._widths))
        if widths != self._widths:
            self._widths = widths
            self._share_width()

    def _share_width(self) -> None:
        """Very wide columns are cut short, and have the first claim on any room that is left."""
        room, figures = self.viewport().width(), self._model.right
        widths = [min(width, _WIDEST_COLUMN) for width in self._widths]
        if cut := sum(self._widths) - sum(widths):
            given_back = min(max(room - sum(widths), 0), cut)
            widths = [own + (whole - own) * given_back // cut for own, whole in zip(widths, self._widths, strict=True)]
        spare, of_text = room - sum(widths), sum(width for column, width in enumerate(widths) if column not in figures)
        for column, width in enumerate(widths):
            if spare >= 0:
                width += spare // len(widths)
            elif self._squeezed and column not in figures:
                width += spare * width // of_text
            self.setColumnWidth(column, width)

    def _chosen(self, index: QModelIndex) -> None:
        if index.isValid():
            self.row_chosen.emit(index.row())
