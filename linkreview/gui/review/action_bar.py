"""The buttons that decide, each showing its key, with the reason and the note for the next decision."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLineEdit, QMenu, QPushButton, QWidget

from linkreview.gui.review.keys import KEYS, labelled
from linkreview.gui.widgets.controls import Action, Choice, button, named, row

LONGEST_NOTE = 2000
_BUTTONS = (
    ("accept", "Accept", "good"),
    ("reject", "Reject", "bad"),
    ("none", "None", None),
    ("unsure", "Unsure", None),
    ("refer", "Refer", None),
)
_MORE = (
    ("accept household", "reject household"),
    ("follow_up", "outcome", "duplicate", "out_of_scope", "too_little"),
    ("bulk",),
    ("probabilities", "auto advance", "larger", "smaller"),
    ("help",),
)


def key_button(text: str, name: str, command: QAction, role: str | None = None) -> QPushButton:
    """It never takes the focus, so Space cannot repeat a decision by accident."""
    made = button(labelled(text, name), command.trigger, role, KEYS[name].does)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return made


class ActionBar(QWidget):
    def __init__(self, commands: Mapping[str, QAction], undo: Action) -> None:
        super().__init__()
        self.buttons = {name: key_button(text, name, commands[name], role) for name, text, role in _BUTTONS}
        self.reason = Choice("Reason", {})
        self.reason.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.reason.setMinimumContentsLength(4)
        self.reason.setMaximumWidth(200)
        self.note = QLineEdit(placeholderText=labelled("Note", "note"), maxLength=LONGEST_NOTE)
        self.note.setMinimumWidth(self.fontMetrics().horizontalAdvance(self.note.placeholderText()) + 24)
        self.undo = button("Undo", undo, tip="Take back your last step, and return to its pair (Ctrl+Z)")
        self.undo.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.more = QPushButton("More ")
        menu = QMenu(self.more)
        for group in _MORE:
            menu.addActions([commands[name] for name in group])
            menu.addSeparator()
        self.more.setMenu(menu)
        self.setLayout(
            row(
                *self.buttons.values(), (self.reason, 1), (named(self.note, "Note"), 1), self.undo, self.more, spacing=5
            )
        )

    def offer_reasons(self, reasons: Sequence[str]) -> None:
        self.reason.set_options({"": labelled("Reason", "reason")} | {reason: reason for reason in reasons})
        self.reason.view().setMinimumWidth(self.reason.view().sizeHintForColumn(0) + 24)

    def next_reason(self) -> None:
        self.reason.setCurrentIndex((self.reason.currentIndex() + 1) % self.reason.count())

    def clear(self) -> None:
        self.reason.setCurrentIndex(0)
        self.note.clear()
