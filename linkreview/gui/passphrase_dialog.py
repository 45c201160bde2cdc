"""Asking for the passphrase of a project or a batch. Each question gives None if the analyst cancels."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QWidget

from linkreview.gui.widgets.controls import button, column, named, row
from linkreview.gui.widgets.forms import form
from linkreview.gui.widgets.text import Label
from linkreview.project.store.passphrases import NO_RECOVERY

_WIDTH = 480


class PassphraseDialog(QDialog):
    """It has a box for each of `names`, and can be confirmed once they all hold the same passphrase."""

    def __init__(self, parent: QWidget, title: str, text: str, verb: str, *names: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(_WIDTH)
        self.boxes = [named(QLineEdit(echoMode=QLineEdit.EchoMode.Password), name) for name in names]
        self.reveal = QCheckBox("Show what I type")
        self.reveal.toggled.connect(self._reveal)
        self.complaint = Label(role="warning", wrap=True)
        self.ok = button(verb, self.accept, "primary")
        self.ok.setDefault(True)
        self.footer = row(None, button("Cancel", self.reject), self.ok)
        parts = Label(text, wrap=True), form(*self.boxes), row(self.reveal, (self.complaint, 1)), None, self.footer
        self.setLayout(column(*parts, spacing=10, margins=(16, 14, 16, 14)))
        for box in self.boxes:
            box.textChanged.connect(self._check)
        self._check()

    def answer(self) -> str | None:
        accepted = self.exec()
        self.deleteLater()
        return self.boxes[0].text() if accepted else None

    def decline(self) -> None:
        self.boxes[0].clear()
        self.accept()

    def _check(self) -> None:
        first, last = self.boxes[0].text(), self.boxes[-1].text()
        self.ok.setEnabled(bool(first.strip()) and first == last)
        self.complaint.setText("" if first.startswith(last) else "The two are not the same.")

    def _reveal(self, shown: bool) -> None:
        for box in self.boxes:
            box.setEchoMode(QLineEdit.EchoMode.Normal if shown else QLineEdit.EchoMode.Password)


def ask_to_open(parent: QWidget, path: Path, complaint: str = "") -> str | None:
    text = f"{path.name} is encrypted. If it was handed to you, its passphrase comes separately, from the same person."
    dialog = PassphraseDialog(parent, "Open an encrypted file", text, "Open", "Passphrase")
    dialog.complaint.setText(complaint)
    return dialog.answer()


def ask_to_encrypt(parent: QWidget, path: Path, was_encrypted: bool) -> str | None:
    """The passphrase to save a project with, or "" to save it without one."""
    holds = "is a copy of an encrypted project" if was_encrypted else "will hold a copy of the records"
    text = f"{path.name} {holds}. To encrypt it, choose a passphrase of four or more unrelated words.\n\n{NO_RECOVERY}"
    dialog = PassphraseDialog(parent, "Encrypt the project?", text, "Encrypt", "Passphrase", "The same again")
    dialog.footer.insertWidget(0, button("Save without encrypting", dialog.decline))
    return dialog.answer()
