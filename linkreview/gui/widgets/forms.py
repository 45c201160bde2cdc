"""Labelled rows of boxes to fill in."""

from collections.abc import Collection, Iterable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QFormLayout, QLayout, QListWidget, QListWidgetItem, QSpinBox, QWidget

from linkreview.gui.widgets.controls import Action, Choice, named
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
        layout.addRow(Label(text), field)
        if isinstance(field, Choice):
            # A long column name must not widen the form.
            field.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return layout


def spin(
    name: str, low: int, high: int, value: int, on_change: Action | None = None, lowest_means: str = ""
) -> QSpinBox:
    """`on_change` hears a typed number once it is complete."""
    made = named(QSpinBox(minimum=low, maximum=high, value=value), name)
    made.setSpecialValueText(lowest_means)
    if on_change:
        made.setKeyboardTracking(False)
        made.valueChanged.connect(lambda: on_change())
    return made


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
