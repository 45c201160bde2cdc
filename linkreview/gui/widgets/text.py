"""Text on the screen. Records can hold anything, so none of it is ever read as markup."""

import html

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QWidget

_LONGEST_TOOLTIP = 2000


def set_role(widget: QWidget, role: str | None) -> None:
    """Give a widget one of the looks of resources/theme.qss."""
    if widget.property("role") == role:
        return
    widget.setProperty("role", role)
    if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def tooltip(text: str) -> str:
    """Text as a tooltip that shows it literally, and wraps it."""
    return f'<p style="white-space: pre-wrap">{html.escape(shortened(text, _LONGEST_TOOLTIP))}</p>' if text else ""


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def as_probability(probability: float) -> str:
    """Never rounded to a certainty that it is not."""
    if 0 < probability < 0.005:
        return "<0.01"
    return ">0.99" if 0.995 <= probability < 1 else f"{probability:.2f}"


def signed(number: float, style: str) -> str:
    """With a true minus sign, which is easier to see than a hyphen. What rounds to zero has none."""
    return format(number, style.replace(".", "z.")).replace("-", "−")


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def duration(seconds: float) -> str:
    if seconds < 1:
        return "under a second"
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= 1.5 * length:
            return count(round(seconds / length), unit)
    return count(round(seconds), "second")


class Label(QLabel):
    def __init__(self, text: str = "", role: str | None = None, wrap: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(wrap)
        self.setText(text)
        set_role(self, role)


class ElidedLabel(Label):
    """One line that gives way when room is short; its tooltip holds the whole text."""

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setToolTip(tooltip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment() | Qt.TextFlag.TextSingleLine, text)
