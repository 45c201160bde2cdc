"""The key to the heatmap's colours, with w0 marked."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from linkreview.gui.blocks.landscape import SHADES
from linkreview.gui.blocks.picture import Picture
from linkreview.gui.blocks.shades import as_image
from linkreview.gui.theme import colours
from linkreview.gui.widgets.paint import LEFT
from linkreview.gui.widgets.plot import pen

_BAR_WIDTH = 14


def paint_colour_bar(painter: QPainter, area: QRectF, picture: Picture, w0: float) -> None:
    line = painter.fontMetrics().height()
    of_weights = picture.mode != "probability"
    low, high = (picture.landscape.low, picture.landscape.high) if of_weights else (0.0, 1.0)
    bar = QRectF(area.left(), area.top() + line * 1.6, _BAR_WIDTH, area.height() - line * 1.6)
    shades = np.arange(SHADES - 1, 0, -1)
    is_candidate = np.linspace(high, low, len(shades)) > w0
    painter.drawImage(bar, as_image(picture.table[shades + SHADES * is_candidate, None]))
    painter.setPen(pen(colours().border))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(bar)

    def height_of(value: float) -> float:
        return round(bar.bottom() - float(np.clip((value - low) / (high - low), 0, 1)) * bar.height())

    def label(y: float, text: str) -> None:
        painter.drawText(QRectF(bar.right() + 8, y - line / 2, area.width(), line), LEFT, text)

    painter.setPen(QColor(colours().muted))
    painter.drawText(
        QRectF(area.left(), area.top(), area.width(), line), LEFT, "Weight" if of_weights else "Probability"
    )
    spacing = next(
        step for step in (0.25, 1, 2, 5, 10, 20, 50, np.inf) if step / (high - low) * bar.height() > 2 * line
    )
    for value in np.arange(np.ceil(low / spacing), np.floor(high / spacing) + 1) * spacing:
        if not of_weights or abs(height_of(value) - height_of(w0)) > line:
            painter.drawLine(QLineF(bar.right(), height_of(value), bar.right() + 3, height_of(value)))
            label(height_of(value), f"{value + 0.0:g}")
    if of_weights:
        painter.setPen(pen(colours().series[1], 2))
        painter.drawLine(QPointF(bar.left(), height_of(w0)), QPointF(bar.right() + 5, height_of(w0)))
        painter.setPen(QColor(colours().text))
        label(height_of(w0), f"w₀ {w0:.2f}")
