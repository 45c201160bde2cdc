"""Choosing some of a file's columns."""

from collections.abc import Collection, Iterable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem


class ColumnPicker(QListWidget):
    """Space ticks the current column."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setMinimumHeight(70)

    def offer(self, columns: Iterable[str], ticked: Collection[str]) -> None:
        with QSignalBlocker(self):
            self.clear()
            for name in columns:
                item = QListWidgetItem(name, self)
                item.setCheckState(Qt.CheckState.Checked if name in ticked else Qt.CheckState.Unchecked)

    @property
    def ticked(self) -> tuple[str, ...]:
        items = map(self.item, range(self.count()))
        return tuple(item.text() for item in items if item.checkState() == Qt.CheckState.Checked)
