"""Sheets of figures on the screen."""

from collections.abc import Iterable

from PySide6.QtWidgets import QWidget

from linkreview.gui.widgets.controls import clear, column
from linkreview.gui.widgets.table import LazyTable
from linkreview.gui.widgets.text import Label
from linkreview.results.sheets import FIGURES, Sheet

_MOST_ROWS_SHOWN = 14


class SheetView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.sheets: list[Sheet] = []
        self._layout = column(spacing=4)
        self.setLayout(self._layout)

    def say(self, text: str) -> None:
        """Words in place of figures."""
        self.show_sheets([Sheet(notes=(text,))] if text else [])

    def show_sheets(self, sheets: Iterable[Sheet]) -> None:
        self.sheets = list(sheets)
        clear(self._layout)
        for sheet in self.sheets:
            if sheet.title:
                self._layout.addWidget(Label(sheet.title, "heading", wrap=True))
            if sheet.rows:
                self._add_table(sheet)
            for note in sheet.notes:
                self._layout.addWidget(Label(note, "muted", wrap=True))
            self._layout.addSpacing(8)

    def _add_table(self, sheet: Sheet) -> None:
        table = LazyTable(sheet.title)
        self._layout.addWidget(table)
        table.ensurePolished()
        table.show_list(sheet.headers, sheet.rows, right=range(sheet.labels, len(sheet.headers)))
        header = table.horizontalHeader()
        header.setVisible(sheet.headers != FIGURES)
        rows = min(len(sheet.rows), _MOST_ROWS_SHOWN) * table.verticalHeader().defaultSectionSize()
        table.setFixedHeight(
            rows + (0 if header.isHidden() else header.sizeHint().height()) + 2 * table.frameWidth() + 2
        )
