"""The panels that pages are made of."""

from PySide6.QtWidgets import QFrame, QWidget

from linkreview.gui.widgets.controls import column, row
from linkreview.gui.widgets.text import Label, set_role


class Card(QFrame):
    """Fill `body`. What is added to `header` goes to the right of the title."""

    def __init__(self, title: str = "", hint: str = "") -> None:
        super().__init__()
        set_role(self, "card")
        self.setAccessibleName(title)
        self.title = Label(title, "heading")
        self.hint = Label(hint, "muted", wrap=True)
        self.header = row(self.title, None)
        self.body = column()
        self.setLayout(column(self.header, self.hint, (self.body, 1), spacing=5, margins=(12, 9, 12, 10)))
        self.title.setVisible(bool(title))
        self.hint.setVisible(bool(hint))


class Figure(QWidget):
    """A large number under its caption."""

    def __init__(self, caption: str) -> None:
        super().__init__()
        self.caption = Label(caption, "muted")
        self.value = Label("–", "figure")
        self.note = Label("", "muted")
        self.setLayout(column(self.caption, self.value, self.note, None, spacing=0))
        self.note.hide()

    def set(self, value: str, note: str = "") -> None:
        self.value.setText(value)
        self.note.setText(note)
        self.note.setVisible(bool(note))
        self.setAccessibleName(f"{self.caption.text()}: {value} {note}".strip())
