"""The parts that the page's dialogs and tabs are made of."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QMargins, Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QTableWidget, QTableWidgetItem, QWidget

from linkreview.core.errors import InputError
from linkreview.engine.records.numbers import as_text, read_numbers
from linkreview.gui.widgets.controls import Action, Choice, button, column, named, row
from linkreview.gui.widgets.notice import Notice

Change = Callable[..., None]
"""Takes, by name, the settings that have been edited."""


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


class Picker(QWidget):
    """An ordered choice of several names: a list for each, and one more with which to add another."""

    def __init__(
        self, name: str, on_change: Action | None = None, none: str = "(none)", most: int = 6, more: str = "and…"
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.boxes: list[Choice] = []
        self._on_change, self._none, self._most, self._more = on_change, none, most, more
        self._options: dict[str, str] = {}
        self._row = row(None)
        self.setLayout(self._row)

    @property
    def value(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(box.value for box in self.boxes if box.value is not None))

    def show_value(self, options: Sequence[str] | Mapping[str, str], value: Sequence[str]) -> None:
        self._options = dict(options) if isinstance(options, Mapping) else {name: name for name in options}
        self._options |= {name: f"{name} (not found)" for name in value if name not in self._options}
        wanted = max(len(value), min(len(value) + 1, self._most))
        while len(self.boxes) < wanted:
            box = Choice(f"{self.accessibleName()} {len(self.boxes) + 1}", {}, self._changed)
            box.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            self._row.insertWidget(len(self.boxes), box)
            if self.boxes:
                QWidget.setTabOrder(self.boxes[-1], box)
            self.boxes.append(box)
        for place, box in enumerate(self.boxes):
            chosen = value[place] if place < len(value) else None
            blank = self._none if not place else "(remove)" if chosen else self._more
            box.set_options({None: blank, **self._options})
            box.set_value(chosen)
            box.setMinimumContentsLength(min(max(len(box.currentText()) - 2, 3), 22))
            box.view().setMinimumWidth(240)
            box.updateGeometry()
            box.setVisible(place < wanted)

    def _changed(self, _: object) -> None:
        self.show_value(self._options, self.value)
        if self._on_change:
            self._on_change()


def line(name: str, text: str = "", hint: str = "", on_edit: Action | None = None, tip: str = "") -> QLineEdit:
    made = named(QLineEdit(text), name, tip)
    made.setPlaceholderText(hint)
    if on_edit:
        made.textEdited.connect(lambda: on_edit())
    return made


class Grid(QTableWidget):
    """A small table in which some columns can be typed in."""

    def __init__(self, name: str, headers: Sequence[str], editable: Sequence[int], on_edit: Action | None = None):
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


def listed(values: Sequence[object]) -> str:
    return "; ".join(map(as_text, values))


def unlisted(text: str) -> tuple[str, ...]:
    return tuple(value.strip() for value in text.split(";") if value.strip())


def numbers_in(texts: Sequence[str], what: str) -> tuple[float, ...]:
    numbers = tuple(float(read_numbers([text])[0]) for text in texts)
    for text, number in zip(texts, numbers, strict=True):
        if number != number:
            raise InputError(f"{what}: '{text}' is not a number. Correct it.")
    return numbers
