"""A table to type in."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTableWidget, QTableWidgetItem

from linkreview.gui.widgets.controls import Action


class Grid(QTableWidget):
    """A small table in which some columns can be typed in."""

    def __init__(
        self, name: str, headers: Sequence[str], editable: Sequence[int], on_edit: Action | None = None
    ) -> None:
        super().__init__(0, len(headers))
        self.setAccessibleName(name)
        self.setHorizontalHeaderLabels(list(headers))
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setSectionResizeMode(self.horizontalHeader().ResizeMode.Stretch)
        self._editable = editable
        self._filling = False
        if on_edit:
            self.itemChanged.connect(lambda: self._filling or on_edit())

    def show_rows(self, rows: Sequence[Sequence[object]]) -> None:
        self._filling = True
        self.setRowCount(len(rows))
        for number, cells in enumerate(rows):
            for place, cell in enumerate(cells):
                item = self.item(number, place)
                if item is None:
                    self.setItem(number, place, item := QTableWidgetItem())
                    item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsUserCheckable)
                    if place not in self._editable:
                        item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
                item.setText(str(cell))
        self._filling = False

    def texts(self, place: int) -> list[str]:
        return [item.text().strip() if (item := self.item(number, place)) else "" for number in range(self.rowCount())]
