"""Labelled rows of boxes to fill in."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QDoubleSpinBox,
    QFormLayout,
    QLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QSpinBox,
    QWidget,
)

from linkreview.gui.widgets.controls import Action, Choice, named, row
from linkreview.gui.widgets.text import Label

Field = QWidget | QLayout


def form(*rows: QWidget | tuple[str, Field]) -> QFormLayout:
    """A box that comes without a label is labelled with its accessible name."""
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(6)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for each in rows:
        text, field = each if isinstance(each, tuple) else (each.accessibleName(), each)
        label = Label(text)
        label.setContentsMargins(0, 2, 2, 2)  # so that its words are level with those in the box
        layout.addRow(label, field)
        if isinstance(field, Choice):
            # A long column name must not widen the form.
            field.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return layout


class _WithoutWheel:
    """Scrolling a form past a number must not change it."""

    def wheelEvent(self, event: QWheelEvent, /) -> None:
        event.ignore()


class _SpinBox(_WithoutWheel, QSpinBox):
    pass


class DecimalBox(_WithoutWheel, QDoubleSpinBox):
    pass


def spin(
    name: str, low: int, high: int, value: int, on_change: Action | None = None, lowest_means: str = ""
) -> QSpinBox:
    """`on_change` hears a typed number once it is complete."""
    made = named(_SpinBox(minimum=low, maximum=high, value=value), name)
    made.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    made.setSpecialValueText(lowest_means)
    if on_change:
        made.setKeyboardTracking(False)
        made.valueChanged.connect(lambda: on_change())
    return made


def line(name: str, text: str = "", hint: str = "", on_edit: Action | None = None, tip: str = "") -> QLineEdit:
    made = named(QLineEdit(text), name, tip)
    made.setPlaceholderText(hint)
    if on_edit:
        made.textEdited.connect(lambda: on_edit())
    return made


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


class ColumnPicker(QListWidget):
    """Some of a file's columns. Space ticks the current one."""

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
