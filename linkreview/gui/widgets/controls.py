"""Buttons, choices and layouts, each made in one call and with a name for screen readers."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction, QKeySequence, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLayout,
    QPushButton,
    QScrollArea,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from linkreview.gui.widgets.text import set_role, tooltip

Widget = TypeVar("Widget", bound=QWidget)
Box = TypeVar("Box", bound=QBoxLayout)
Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
Action = Callable[[], object]
Margins = tuple[int, int, int, int]
SPACING = 8


def named(widget: Widget, name: str, tip: str = "") -> Widget:
    widget.setAccessibleName(name)
    if tip:
        widget.setAccessibleDescription(tip)
        widget.setToolTip(tooltip(tip))
    return widget


def button(text: str, action: Action, role: str | None = None, tip: str = "") -> QPushButton:
    made = QPushButton(text)
    made.setAutoDefault(False)
    made.clicked.connect(lambda: action())
    set_role(made, role)
    # Left without a name of its own, a button is read out by its text, which may change.
    return named(made, "", tip)


def command(owner: QWidget, text: str, action: Action, keys: str | Sequence[str] = (), repeat: bool = False) -> QAction:
    """For a menu, or for keys that work while `owner` is showing. Unless `repeat`, a held key acts once."""
    made = QAction(text, owner)
    made.setShortcuts([QKeySequence(key) for key in ([keys] if isinstance(keys, str) else keys)])
    made.setAutoRepeat(repeat)
    made.triggered.connect(lambda: action())
    owner.addAction(made)
    return made


class Choice(QComboBox):
    """A drop-down list of values. `on_change(value)` hears the analyst's changes only."""

    def __init__(self, name: str, options: Mapping[Any, str], on_change: Callable[[Any], object] | None = None) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMaxVisibleItems(20)
        self._values: list[Any] = []
        self.set_options(options)
        if on_change:
            self.currentIndexChanged.connect(lambda: on_change(self.value))

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()] if self.currentIndex() >= 0 else None

    def set_value(self, value: Any) -> None:
        if value in self._values:
            with QSignalBlocker(self):
                self.setCurrentIndex(self._values.index(value))

    def set_options(self, options: Mapping[Any, str]) -> None:
        """Keeps the chosen value if it is still on offer."""
        chosen = self.value
        with QSignalBlocker(self):
            self.clear()
            self._values = list(options)
            self.addItems(list(options.values()))
        self.set_value(chosen)

    def wheelEvent(self, event: QWheelEvent) -> None:
        # Scrolling a page past a list must not change a setting.
        event.ignore()


def row(*items: Item, spacing: int = SPACING, margins: Margins = (0, 0, 0, 0)) -> QHBoxLayout:
    """An item is a widget, a layout, either with its stretch, or None for empty space that stretches."""
    return _filled(QHBoxLayout(), items, spacing, margins)


def column(*items: Item, spacing: int = SPACING, margins: Margins = (0, 0, 0, 0)) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, spacing, margins)


def _filled(box: Box, items: Sequence[Item], spacing: int, margins: Margins) -> Box:
    box.setContentsMargins(*margins)
    box.setSpacing(spacing)
    for item in items:
        part, stretch = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part, stretch)
        else:
            box.addWidget(part, stretch)
    return box


def holding(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def tabbed(name: str, tabs: Mapping[str, QWidget]) -> QTabWidget:
    made = named(QTabWidget(), name)
    for title, tab in tabs.items():
        tab.setContentsMargins(0, SPACING, 0, 0)
        made.addTab(tab, title)
    return made


def scrolling(content: QWidget | QLayout) -> QScrollArea:
    inner = holding(content if isinstance(content, QLayout) else column(content))
    set_role(inner, "scrolled")
    area = QScrollArea()
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setWidgetResizable(True)
    area.setWidget(inner)
    return area


def clear(layout: QLayout) -> None:
    """Empty a layout, and delete what it held."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)
            inner.deleteLater()
