"""Questions that wait for an answer. Each gives None if the analyst cancels."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QInputDialog, QLabel, QListWidget, QMessageBox, QWidget

from linkreview.gui.preferences import preferences
from linkreview.gui.widgets.controls import button, column, command, named, row
from linkreview.gui.widgets.text import Label

TABLE_KINDS = "CSV (*.csv);;Excel (*.xlsx);;Parquet (*.parquet);;Stata (*.dta);;SPSS (*.sav)"
_WIDEST_LIST = 720


def ask_open(parent: QWidget, title: str, filter: str = "") -> Path | None:
    return next(iter(_chosen(_file_dialog(parent, title, filter, QFileDialog.FileMode.ExistingFile))), None)


def ask_open_many(parent: QWidget, title: str, filter: str = "") -> list[Path]:
    return _chosen(_file_dialog(parent, title, filter, QFileDialog.FileMode.ExistingFiles))


def ask_folder(parent: QWidget, title: str) -> Path | None:
    return next(iter(_chosen(_file_dialog(parent, title, "", QFileDialog.FileMode.Directory))), None)


def ask_save(parent: QWidget, title: str, suggested_name: str, filter: str = "") -> Path | None:
    """A name typed without an extension gets that of the chosen kind of file."""
    dialog = _file_dialog(parent, title, filter, QFileDialog.FileMode.AnyFile)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    for kind in dialog.nameFilters():
        if f"*{Path(suggested_name).suffix})" in kind:
            dialog.selectNameFilter(kind)
    dialog.selectFile(suggested_name)
    dialog.setDefaultSuffix(Path(suggested_name).suffix)
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix("".join(re.findall(r"\*\.(\w+)", kind)[:1])))
    return next(iter(_chosen(dialog)), None)


def ask(parent: QWidget, title: str, text: str, *choices: str) -> str | None:
    """The text of the button that was pressed."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, title, text, QMessageBox.StandardButton.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    if "\n" in text:
        # A list reads best with one item to a line, and Qt's own width is too narrow for that.
        width = min(box.fontMetrics().size(0, text).width() + 8, _WIDEST_LIST)
        box.setStyleSheet(f"QLabel#qt_msgbox_label {{ min-width: {width}px }}")
    buttons = {choice: box.addButton(choice, QMessageBox.ButtonRole.AcceptRole) for choice in choices}
    # A key meant for the page behind must not answer the question.
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    box.exec()
    box.deleteLater()
    return next((choice for choice, button in buttons.items() if button is box.clickedButton()), None)


def ask_choice(parent: QWidget, title: str, text: str, choices: Sequence[str]) -> int | None:
    """The place of the line that was chosen, by a click, by Enter, or by its number."""
    dialog, lines = QDialog(parent), named(QListWidget(), title)
    dialog.setWindowTitle(title)
    lines.addItems([f"{number}   {choice}" for number, choice in enumerate(choices, 1)])
    lines.setWordWrap(True)
    lines.setCurrentRow(0)

    def choose(place: int) -> None:
        lines.setCurrentRow(place)
        dialog.accept()

    for place in range(min(len(choices), 9)):
        command(dialog, "", partial(choose, place), str(place + 1))
    command(dialog, "", dialog.accept, ["Return", "Enter"])
    lines.itemClicked.connect(dialog.accept)
    dialog.setLayout(
        column(Label(text, wrap=True), lines, row(None, button("Cancel", dialog.reject)), margins=(12, 12, 12, 12))
    )
    dialog.resize(620, 360)
    chosen = lines.currentRow() if dialog.exec() else None
    dialog.deleteLater()
    return chosen


def ask_text(parent: QWidget, title: str, label: str, text: str = "") -> str | None:
    dialog = QInputDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setLabelText(label)
    dialog.setTextValue(text)
    for shown in dialog.findChildren(QLabel):
        shown.setTextFormat(Qt.TextFormat.PlainText)
        shown.setWordWrap(True)
    dialog.resize(420, 0)
    accepted = dialog.exec()
    dialog.deleteLater()
    return dialog.textValue() if accepted else None


def ask_number(parent: QWidget, title: str, label: str, value: int, most: int) -> int | None:
    """A whole number from 1 up."""
    number, accepted = QInputDialog.getInt(parent, title, label, value, 1, most)
    return number if accepted else None


def _file_dialog(parent: QWidget, title: str, filter: str, mode: QFileDialog.FileMode) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(preferences().value("folder", "")), filter)
    dialog.setFileMode(mode)
    return dialog


def _chosen(dialog: QFileDialog) -> list[Path]:
    paths = [Path(name) for name in dialog.selectedFiles()] if dialog.exec() else []
    dialog.deleteLater()
    if paths:
        preferences().setValue("folder", str(paths[0].parent))
    return paths
