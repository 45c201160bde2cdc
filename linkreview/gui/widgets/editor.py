"""The base of the dialogs that change a setting."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QMargins, Qt
from PySide6.QtWidgets import QDialog, QWidget

from linkreview.gui.widgets.controls import button, column, row
from linkreview.gui.widgets.notice import Notice


class Editor(QDialog):
    """Fill `body` and define `apply`. If that raises InputError, the dialog stays open and shows it."""

    def __init__(self, parent: QWidget, title: str, verb: str = "OK") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.is_open = True
        self.notice = Notice()
        self.body = column()
        self.ok = button(verb, self.confirm, "primary")
        self.ok.setDefault(True)
        self.footer = row(None, button("Cancel", self.reject), self.ok)

    def open(self) -> None:
        # Laid out last, so that the Tab key goes through the body before the buttons.
        self.setLayout(column((self.body, 1), self.notice, self.footer, margins=(14, 12, 14, 12)))
        # The margin leaves room for the title bar and a taskbar.
        self.resize(self.size().boundedTo(self.screen().availableSize().shrunkBy(QMargins(10, 60, 10, 10))))
        super().open()

    def apply(self) -> None:
        raise NotImplementedError

    def done(self, result: int) -> None:
        self.is_open = False
        super().done(result)

    def while_open(self, handler: Callable[[Any], object]) -> Callable[[Any], object]:
        """For the results of jobs, which may come after the dialog has been deleted."""
        return lambda result: self.is_open and handler(result)

    def confirm(self) -> None:
        with self.notice.catching():
            self.apply()
            self.accept()
