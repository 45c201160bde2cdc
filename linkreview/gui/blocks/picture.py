"""What the heatmap shows, and painting it. The widgets that share a picture only choose where to look."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from linkreview.core.arrays import Floats, Ints
from linkreview.engine.blocks.raster import EMPTY, Raster, Window
from linkreview.gui.blocks.landscape import SHADES, Arrangement, Box, Landscape, Order
from linkreview.gui.blocks.shades import Mode, as_image, colour_table, ink_on
from linkreview.gui.blocks.viewport import Viewport
from linkreview.gui.theme import colours, tinted
from linkreview.gui.widgets.paint import CENTRE
from linkreview.gui.widgets.plot import pen

_TILED_CELL = 7
_NUMBERED_CELL = 30
_SMALLEST_OUTLINE = 5
_SEAMS = 1200


@dataclass(frozen=True, eq=False)
class Patch:
    """The weight of every pair in a box, kept or not."""

    box: Box
    weights: Floats

    def covers(self, box: Box) -> bool:
        own = self.box
        return own.top <= box.top and own.left <= box.left and own.bottom >= box.bottom and own.right >= box.right


@dataclass(frozen=True, eq=False)
class Picture:
    """Everything but the threshold and the view. `likeliest` is `probability` in this order, for its mode."""

    landscape: Landscape
    order: Order = "blocks"
    mode: Mode = "weights"
    probability: Floats | None = None
    likeliest: Raster | None = None
    patch: Patch | None = None

    @property
    def arrangement(self) -> Arrangement:
        return self.landscape.arrangements[self.order]

    @property
    def table(self) -> Ints:
        floor_shade = int(self.landscape.shades(np.array(self.landscape.fit.floor)))
        return colour_table(self.mode, colours(), floor_shade)


class Frame:
    """A picture seen through a viewport, ready to be painted at any threshold."""

    def __init__(self, picture: Picture, view: Viewport) -> None:
        self.picture, self.view, self.window = picture, view, view.window
        landscape = picture.landscape
        self.pairs = picture.arrangement.pairs.least(self.window)
        self._weights = self._patched(self.window)
        if picture.mode == "probability":
            scores = picture.likeliest.least(self.window) if picture.likeliest else np.full_like(self.pairs, EMPTY)
            self._shades = np.maximum(SHADES - 1 - scores, 0).astype(np.uint16)
        else:
            self._shades = np.zeros(self.pairs.shape, np.uint16)
            if self._weights is not None and picture.mode == "weights":
                self._shades[:] = np.where(np.isnan(self._weights), 0, landscape.shades(np.nan_to_num(self._weights)))
            kept = self.pairs != EMPTY
            self._shades[kept] = landscape.pair_shades[self.pairs[kept]]
        self._seams = landscape.seams(view.box, _SEAMS) if picture.order == "blocks" else None

    def at(self, row: float, column: float) -> tuple[int, int, int | None, float | None] | None:
        """The rows of A and B here, their kept pair and their weight, if known. A dot stands for its heaviest pair."""
        window, landscape = self.window, self.picture.landscape
        y, x = (int(row) >> window.row_shift) - window.top, (int(column) >> window.column_shift) - window.left
        if not (0 <= y < window.height and 0 <= x < window.width):
            return None
        if (pair := int(self.pairs[y, x])) != EMPTY:
            return int(landscape.fit.a[pair]), int(landscape.fit.b[pair]), pair, float(landscape.weights[pair])
        if window.row_shift or window.column_shift:
            return None
        arrangement = self.picture.arrangement
        weight = None if self._weights is None or np.isnan(self._weights[y, x]) else float(self._weights[y, x])
        return int(arrangement.rows_a[int(row)]), int(arrangement.rows_b[int(column)]), None, weight

    def paint(self, painter: QPainter, candidates: int, details: bool = True) -> None:
        view = self.view
        pixels = self.picture.table.take(self._shades + (self.pairs < candidates) * np.uint16(SHADES))
        painter.save()
        painter.setClipRect(view.area)
        painter.drawImage(view.rectangle_of(self.window), as_image(pixels))
        smaller_side = min(view.cell_width, view.cell_height)
        if details and smaller_side >= _TILED_CELL:
            self._paint_grid(painter)
        if details and smaller_side >= _NUMBERED_CELL and self.picture.mode != "candidates":
            self._paint_numbers(painter, pixels)
        if details and self._seams:
            self._paint_outlines(painter, self.picture.landscape.outlines(self._seams, candidates))
        painter.restore()
        painter.setPen(pen(colours().border))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(view.area)

    def _patched(self, window: Window) -> Floats | None:
        """The weights of the cells in view, with NaN where the patch does not reach."""
        patch = self.picture.patch
        if patch is None or window.row_shift or window.column_shift:
            return None
        rows = np.arange(window.height) + window.top - patch.box.top
        columns = np.arange(window.width) + window.left - patch.box.left
        height, width = patch.weights.shape
        inside = ((rows >= 0) & (rows < height))[:, None] & (columns >= 0) & (columns < width)
        return np.where(inside, patch.weights.take(rows, 0, mode="clip").take(columns, 1, mode="clip"), np.nan)

    def _paint_grid(self, painter: QPainter) -> None:
        view, box = self.view, self.view.box
        whole = view.rectangle_of(self.window)
        xs = whole.left() + view.cell_width * np.arange(1, box.right - box.left)
        ys = whole.top() + view.cell_height * np.arange(1, box.bottom - box.top)
        lines = [QLineF(x, whole.top(), x, whole.bottom()) for x in xs.round().tolist()]
        lines += [QLineF(whole.left(), y, whole.right(), y) for y in ys.round().tolist()]
        painter.setPen(pen(colours().surface))
        painter.drawLines(lines)

    def _paint_numbers(self, painter: QPainter, pixels: Ints) -> None:
        picture, window = self.picture, self.window
        values, style = (
            (picture.probability, ".2f") if picture.mode == "probability" else (picture.landscape.weights, ".1f")
        )
        if values is None:
            return
        for y, x in np.argwhere(self.pairs < len(values)).tolist():
            top, left = window.top + y, window.left + x
            painter.setPen(QColor(ink_on(int(pixels[y, x]))))
            painter.drawText(
                self.view.rectangle(top, left, top + 1, left + 1), CENTRE, format(values[self.pairs[y, x]], style)
            )

    def _paint_outlines(self, painter: QPainter, outlines: Ints) -> None:
        view, box = self.view, self.view.box
        # Edges that are out of view are brought to just beyond it: Qt is slow to clip a line of a million pixels.
        rows = np.clip(outlines[:, ::2], view.row - 1 - 3 / view.cell_height, box.bottom + 1 + 3 / view.cell_height)
        columns = np.clip(outlines[:, 1::2], view.column - 1 - 3 / view.cell_width, box.right + 1 + 3 / view.cell_width)
        heights, widths = np.diff(rows)[:, 0] * view.cell_height, np.diff(columns)[:, 0] * view.cell_width
        seen = (np.maximum(heights, widths) >= _SMALLEST_OUTLINE) & (heights > 0) & (widths > 0)
        corners = np.column_stack([rows[:, 0], columns[:, 0], rows[:, 1], columns[:, 1]])[seen]
        rectangles = [QRectF(view.rectangle(*corner).toRect()) for corner in corners.tolist()]
        if any(rectangle.contains(view.area) for rectangle in rectangles):
            self._paint_note(painter, "All of this is inside one large block")
        elif rectangles:
            painter.setPen(pen(colours().series[1]))
            painter.setBrush(tinted(colours().series[1], 0.05))
            painter.drawRects(rectangles)

    def _paint_note(self, painter: QPainter, text: str) -> None:
        note = QRectF(painter.fontMetrics().boundingRect(text)).adjusted(-8, -3, 8, 3)
        note.moveTopRight(self.view.area.topRight() + QPointF(-6, 6))
        painter.setPen(pen(colours().series[1]))
        painter.setBrush(QColor(colours().surface))
        painter.drawRect(note)
        painter.setPen(QColor(colours().text))
        painter.drawText(note, CENTRE, text)
