"""Helpers for the views that paint themselves, which is quicker than making widgets and reads no markup."""

from collections.abc import Iterable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QTextCharFormat, QTextLayout, QTextOption
from PySide6.QtWidgets import QWidget

# As plain numbers, because combining Qt's flags for every cell would take longer than drawing it.
_ONE_LINE = Qt.AlignmentFlag.AlignVCenter.value | Qt.TextFlag.TextSingleLine.value
LEFT = _ONE_LINE | Qt.AlignmentFlag.AlignLeft.value
RIGHT = _ONE_LINE | Qt.AlignmentFlag.AlignRight.value
CENTRE = _ONE_LINE | Qt.AlignmentFlag.AlignHCenter.value
_AT_THE_END = Qt.TextElideMode.ElideRight


def bold(font: QFont) -> QFont:
    made = QFont(font)
    made.setWeight(QFont.Weight.DemiBold)
    return made


def smaller(font: QFont) -> QFont:
    made = QFont(font)
    made.setPointSizeF(max(font.pointSizeF() - 1.5, 7))
    return made


def write(painter: QPainter, area: QRectF, text: str, colour: str, font: QFont, alignment: int = LEFT) -> None:
    """One line, shortened to fit."""
    painter.setFont(font)
    painter.setPen(QColor(colour))
    fitted = painter.fontMetrics().elidedText(text, _AT_THE_END, int(area.width()))
    painter.drawText(area, alignment, fitted)


def wrapped(
    text: str, font: QFont, width: float, looks: Iterable[tuple[int, int, QTextCharFormat]] = ()
) -> QTextLayout:
    """`looks` gives stretches of the text, from start to end, a look of their own."""
    layout, option, ranges = QTextLayout(text, font), QTextOption(), []
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    for start, end, look in looks:
        ranges.append(each := QTextLayout.FormatRange())
        each.start, each.length, each.format = _qt_length(text[:start]), _qt_length(text[start:end]), look
    layout.setFormats(ranges)
    layout.setCacheEnabled(True)
    layout.beginLayout()
    top = 0.0
    while (line := layout.createLine()).isValid():
        line.setLineWidth(max(width, 10))
        line.setPosition(QPointF(0, top))
        top += line.height()
    layout.endLayout()
    return layout


def panel(painter: QPainter, area: QRectF, fill: str, outline: str | None = None, radius: float = 4) -> None:
    painter.setBrush(QColor(fill))
    if outline:
        painter.setPen(QColor(outline))
    else:
        painter.setPen(Qt.PenStyle.NoPen)
    painter.drawRoundedRect(area, radius, radius)


def smooth_painter(widget: QWidget) -> QPainter:
    painter = QPainter(widget)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    return painter


def _qt_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
