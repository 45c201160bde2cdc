"""Which part of the matrix is on the screen."""

import math
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from linkreview.engine.blocks.raster import Window
from linkreview.gui.blocks.landscape import Box

LARGEST_CELL = 72.0


@dataclass(frozen=True)
class Viewport:
    """`row` and `column` are at the top left corner of `area`. Cells are `cell` pixels square, except that a file
    which already fits is stretched to fill the area.
    """

    shape: tuple[int, int]
    area: QRectF
    row: float = 0.0
    column: float = 0.0
    cell: float = 0.0
    # However far out the view is, a pair is drawn at least this many pixels across.
    dot: float = 2.2

    @property
    def cell_height(self) -> float:
        return max(self.cell, self.area.height() / self.shape[0])

    @property
    def cell_width(self) -> float:
        return max(self.cell, self.area.width() / self.shape[1])

    @property
    def rows(self) -> float:
        return self.area.height() / self.cell_height

    @property
    def columns(self) -> float:
        return self.area.width() / self.cell_width

    @property
    def box(self) -> Box:
        bottom, right = math.ceil(self.row + self.rows - 1e-9), math.ceil(self.column + self.columns - 1e-9)
        return Box(int(self.row), int(self.column), min(bottom, self.shape[0]), min(right, self.shape[1]))

    @property
    def window(self) -> Window:
        """Bins are powers of two on a fixed grid, so that dots do not shimmer as the view moves."""
        down, across = (max(math.ceil(math.log2(self.dot / size)), 0) for size in (self.cell_height, self.cell_width))
        box = self.box
        top, left = box.top >> down, box.left >> across
        return Window(
            top, left, ((box.bottom - 1) >> down) - top + 1, ((box.right - 1) >> across) - left + 1, down, across
        )

    def rectangle(self, top: float, left: float, bottom: float, right: float) -> QRectF:
        width, height = self.cell_width, self.cell_height
        x, y = self.area.left() + (left - self.column) * width, self.area.top() + (top - self.row) * height
        return QRectF(x, y, (right - left) * width, (bottom - top) * height)

    def rectangle_of(self, window: Window) -> QRectF:
        top, left, height, width, down, across = window
        return self.rectangle(top << down, left << across, (top + height) << down, (left + width) << across)

    def at(self, point: QPointF) -> tuple[float, float]:
        """The row and the column under a point."""
        offset = point - self.area.topLeft()
        return self.row + offset.y() / self.cell_height, self.column + offset.x() / self.cell_width

    def moved(self, rows: float, columns: float) -> "Viewport":
        row = float(np.clip(self.row + rows, 0, max(self.shape[0] - self.rows, 0)))
        return replace(
            self, row=row, column=float(np.clip(self.column + columns, 0, max(self.shape[1] - self.columns, 0)))
        )

    def centred(self, row: float, column: float) -> "Viewport":
        return self.moved(row - self.rows / 2 - self.row, column - self.columns / 2 - self.column)

    def scaled(self, cell: float, about: QPointF | None = None) -> "Viewport":
        """What is under the point `about` stays there."""
        about = about or self.area.center()
        whole = min(self.area.height() / self.shape[0], self.area.width() / self.shape[1])
        zoomed = replace(self, cell=max(min(cell, LARGEST_CELL), whole))
        (row, column), (new_row, new_column) = self.at(about), zoomed.at(about)
        return zoomed.moved(row - new_row, column - new_column)

    def showing(self, box: Box, margin: int = 0) -> "Viewport":
        height, width = box.bottom - box.top + 2 * margin, box.right - box.left + 2 * margin
        fitted = self.scaled(min(self.area.height() / height, self.area.width() / width))
        return fitted.centred((box.top + box.bottom) / 2, (box.left + box.right) / 2)

    def within(self, area: QRectF) -> "Viewport":
        return replace(self, area=area).scaled(self.cell, area.topLeft())
