"""A message in words, next to its cause."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partialmethod

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QAccessibleEvent
from PySide6.QtWidgets import QFrame, QSizePolicy

from linkreview.core.errors import InputError
from linkreview.gui.widgets import controls
from linkreview.gui.widgets.text import Label, set_role, tooltip

# The sign says what the colour says, for those who cannot tell the colours apart.
_SIGNS = {"bad": "✕", "warning": "!", "info": "i", "good": "✓"}
_MOST_LINES = 8


class Notice(QFrame):
    """Hidden until it has something to say. A message may offer one button."""

    def __init__(self) -> None:
        super().__init__()
        self.text = ""
        self._action: controls.Action | None = None
        self._sign = Label(role="heading")
        self._message = Label(wrap=True)
        self._message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.button = controls.button("", lambda: self._action and self._action(), "flat")
        dismiss = controls.named(controls.button("×", self.clear, "flat"), "Dismiss this message")
        self.setLayout(controls.row(self._sign, (self._message, 1), self.button, dismiss, margins=(12, 4, 4, 4)))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Minimum)
        self.hide()

    def clear(self) -> None:
        self.text = ""
        self.hide()

    @contextmanager
    def catching(self) -> Iterator[None]:
        """Show an InputError from the block instead of raising it. The error of an earlier try is taken down."""
        self.clear_error()
        try:
            yield
        except InputError as error:
            self.error(str(error))

    @property
    def failed(self) -> bool:
        return bool(self.text) and self.property("role") == "bad"

    def clear_error(self) -> None:
        if self.failed:
            self.clear()

    def _say(self, role: str, text: str, button: str | None = None, action: controls.Action | None = None) -> None:
        self.text, self._action = text, action
        set_role(self, role)
        self._sign.setText(_SIGNS[role])
        lines = text.splitlines()
        left_over = len(lines) - _MOST_LINES
        self._message.setText("\n".join([*lines[:_MOST_LINES], f"… and {left_over} more"]) if left_over > 1 else text)
        self._message.setToolTip(tooltip(text) if left_over > 1 else "")
        self.button.setText(button or "")
        self.button.setVisible(bool(button))
        self.setAccessibleName(text)
        self.setVisible(bool(text))
        QAccessible.updateAccessibility(QAccessibleEvent(self, QAccessible.Event.Alert))

    error = partialmethod(_say, "bad")
    warn = partialmethod(_say, "warning")
    inform = partialmethod(_say, "info")
    succeed = partialmethod(_say, "good")
