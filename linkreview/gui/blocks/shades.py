"""The heatmap's colours. Each table has a row for pairs that are not candidates and a row for those that are."""

from functools import cache
from typing import Literal

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor, QImage

from linkreview.core.arrays import Floats, Ints
from linkreview.gui.blocks.landscape import SHADES
from linkreview.gui.theme import Colours

Mode = Literal["weights", "candidates", "probability"]


@cache
def colour_table(mode: Mode, colours: Colours, floor_shade: int) -> Ints:
    """2 × 256 colours as one array of 0xffrrggbb. Shade 0 is the background, and candidates start at `floor_shade`."""
    surface, muted = _rgb(colours.surface), _rgb(colours.muted)
    ramp = np.linspace(0, 1, SHADES)
    table = np.empty((2, SHADES, 3))
    if mode == "weights":
        above_floor = np.clip((np.arange(SHADES) - floor_shade) / (SHADES - 1 - floor_shade), 0, 1)
        grey = np.interp(np.arange(SHADES), [1, floor_shade, SHADES - 1], [0.04, 0.22, 0.75])
        table[0] = surface + grey[:, None] * (muted - surface)
        table[1] = _map("viridis", above_floor, (0.25, 1.0) if colours.dark else (0.98, 0.0))
    elif mode == "candidates":
        table[0], table[1] = surface, _rgb(colours.accent)
    else:
        table[:] = _map("magma", ramp, (0.2, 1.0) if colours.dark else (0.97, 0.15))
    table[:, 0] = surface
    red, green, blue = table.reshape(-1, 3).round().astype(np.uint32).T
    return np.uint32(0xFF000000) | red << 16 | green << 8 | blue


def as_image(pixels: Ints) -> QImage:
    height, width = pixels.shape
    return QImage(np.ascontiguousarray(pixels).data, width, height, QImage.Format.Format_RGB32).copy()


def ink_on(colour: int) -> str:
    """Black or white, whichever can be read on this colour."""
    red, green, blue = colour >> 16 & 255, colour >> 8 & 255, colour & 255
    return "#000000" if 0.3 * red + 0.59 * green + 0.11 * blue > 135 else "#ffffff"


def _rgb(colour: str) -> Floats:
    return np.array(pg.colorTuple(QColor(colour))[:3], float)


def _map(name: str, values: Floats, span: tuple[float, float]) -> Floats:
    """Both maps rise evenly in lightness, so they can be read with any colour vision. More is further from the page."""
    return pg.colormap.get(name).map(span[0] + values * (span[1] - span[0]))[:, :3]
