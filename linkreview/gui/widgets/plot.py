"""The base of every plot: themed, named, and saved as a picture on request."""

import html
from pathlib import Path
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QGuiApplication, QImage, QPaintDevice, QPainter, QPen
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QMenu

from linkreview.core.errors import InputError
from linkreview.gui.theme import Colours, colours, theme, tinted
from linkreview.gui.widgets import dialogs
from linkreview.gui.widgets.controls import command
from linkreview.results.writers.outputs import Outputs

_PNG_SCALE = 2
_spare_items: list[pg.PlotItem] = []


def pen(colour: str | QColor, width: float = 1, dashed: bool = False) -> QPen:
    """Its width is in the screen's own pixels, so a dense screen needs more of them."""
    width *= QGuiApplication.primaryScreen().devicePixelRatio()
    return pg.mkPen(colour, width=width, style=Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)


class _Axis(pg.AxisItem):
    """pyqtgraph lays an axis's label out again, as HTML, at each change of range or pen, even if there is no label."""

    def _updateLabel(self) -> None:
        wanted = self.labelString() if self.labelText else ""
        if wanted != getattr(self, "_laid_out", ""):
            self._laid_out = wanted
            super()._updateLabel()
        self.picture = None
        self.update()


def _new_item() -> pg.PlotItem:
    item = pg.PlotItem(enableMenu=False, axisItems={side: _Axis(side) for side in ("left", "bottom", "right", "top")})
    for side in ("right", "top"):
        item.hideAxis(side)
    return item


def prepare_one() -> None:
    """Do the slow part of making a plot now, so that a page with many plots need not stall the window for them all."""
    _spare_items.append(_new_item())


class Plot(pg.PlotWidget):
    """Its owner draws the items again when the theme changes, or a subclass colours them in `restyle`."""

    def __init__(self, name: str, x_label: str = "", y_label: str = "") -> None:
        super().__init__(plotItem=_spare_items.pop() if _spare_items else _new_item())
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.plotItem.hideButtons()
        self.plotItem.setMouseEnabled(False, False)
        for side, label in (("bottom", x_label), ("left", y_label)):
            axis = self.plotItem.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setStyle(maxTickLevel=1, maxTextLevel=1, tickLength=4)
            if label:
                axis.setLabel(html.escape(label))
        saving = command(self, "Save the plot as PNG or SVG…", self.ask_to_save, "Ctrl+E")
        saving.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        self._shades: Colours | None = None
        # Not the subclass's: its items do not exist yet.
        Plot.restyle(self)
        theme().changed.connect(self.restyle)

    def restyle(self) -> None:
        shades = colours()
        if shades is not self._shades:
            self._shades = shades
            self.setBackground(shades.surface)
            for side in ("left", "bottom"):
                axis = self.plotItem.getAxis(side)
                axis.setPen(shades.border)
                axis.setTextPen(shades.muted)
        if legend := self.plotItem.legend:
            legend.setBrush(tinted(shades.surface, 0.85))
            legend.setLabelTextColor(shades.text)
            for _, label in legend.items:
                label.setText(label.text)

    def legend(self, **options: Any) -> pg.LegendItem:
        """The legend, in the top right corner. Items that are added with a `name` afterwards appear in it."""
        legend = self.plotItem.addLegend(**{"offset": (-6, 4), "verSpacing": -6, **options})
        Plot.restyle(self)
        return legend

    def save(self, path: Path) -> None:
        if path.suffix.lower() not in (".png", ".svg"):
            raise InputError(f"{path.name}: a plot is saved as .png or .svg. Choose a name that ends in one of these.")
        with Outputs() as outputs, outputs.file(path) as temporary:
            written = self._write_png(temporary) if path.suffix.lower() == ".png" else self._write_svg(temporary)
            if not written:
                raise InputError(f"{path} could not be written. Choose another folder.")

    def ask_to_save(self) -> None:
        name = "".join(letter if letter.isalnum() else " " for letter in self.accessibleName()).strip()
        path = dialogs.ask_save(self, "Save the plot", f"{name}.png", "PNG picture (*.png);;SVG drawing (*.svg)")
        if path:
            try:
                self.save(path)
            except InputError as error:
                if dialogs.ask(self, "The plot was not saved", str(error), "Choose again…"):
                    self.ask_to_save()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions(self.actions())
        menu.popup(event.globalPos())

    def _write_png(self, path: Path) -> bool:
        image = QImage(self.viewport().size() * _PNG_SCALE, QImage.Format.Format_RGB32)
        self._draw_on(image, image.rect())
        return image.save(str(path), "PNG")  # type: ignore[call-overload]

    def _write_svg(self, path: Path) -> bool:
        area = self.viewport().rect()
        drawing = QSvgGenerator()
        drawing.setFileName(str(path))
        drawing.setTitle(self.accessibleName())
        drawing.setResolution(self.logicalDpiX())
        drawing.setSize(area.size())
        drawing.setViewBox(area)
        self._draw_on(drawing, area)
        drawing.outputDevice().close()
        return path.is_file() and path.stat().st_size > 0

    def _draw_on(self, device: QPaintDevice, area: QRect) -> None:
        with QPainter(device) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
            self.render(painter, QRectF(area), self.viewport().rect())
