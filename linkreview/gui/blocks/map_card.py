"""The heatmap with its controls, and the background work that fills it in."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QTimer

from linkreview.core.arrays import Floats
from linkreview.core.progress import Progress
from linkreview.gui.blocks.heatmap import Heatmap
from linkreview.gui.blocks.landscape import Box, Landscape, Order
from linkreview.gui.blocks.overview import Overview
from linkreview.gui.blocks.picture import Patch, Picture
from linkreview.gui.blocks.shades import Mode
from linkreview.gui.job_runner import Jobs
from linkreview.gui.widgets.cards import Card
from linkreview.gui.widgets.controls import Choice, button, named, row
from linkreview.gui.widgets.text import ElidedLabel
from linkreview.project.weigher import Weigher

ORDERS: dict[Order, str] = {"blocks": "Block order", "files": "File order"}
_MODES: dict[Mode, str] = {"weights": "Weights", "candidates": "Above w₀ or not", "probability": "Probabilities"}
_KEYS: dict[Mode, str] = {
    "weights": "In colour: above w₀.",
    "candidates": "Filled: above w₀.",
    "probability": "Candidates only.",
}
# With no more records than this in view a side, every pair is weighed, and not only those that were kept.
_MOST_WEIGHED = 160
_PATCH_MARGIN = 24
_STILL_MS = 60
_WEIGHED_AT_ONCE = 16


class MapCard(Card):
    def __init__(self, jobs: Jobs, weigher: Callable[[], Weigher | None]) -> None:
        super().__init__()
        self.setAccessibleName("Heatmap")
        self._jobs, self._weigher = jobs, weigher
        self.heatmap = heatmap = Heatmap()
        self.overview = Overview(heatmap)
        self.mode = Choice("What the heatmap shows", {}, self._choose)
        self.order = Choice("Order of the records", ORDERS, self._choose)
        self.mode.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self._key = ElidedLabel(role="muted")
        self._still = QTimer(self, singleShot=True, interval=_STILL_MS)
        self._still.timeout.connect(self._weigh_view)
        heatmap.moved.connect(self._still.start)

        self.contested = button("Contested", self.show_contested, "flat", "Go to the most contested blocks (C)")
        self.whole = button("Whole", heatmap.show_whole, "flat", "Show both files whole (0)")
        zoom_out = named(button("−", lambda: heatmap.zoom(-1), "flat"), "Zoom out", "Zoom out (−, or the mouse wheel)")
        zoom_in = named(button("+", lambda: heatmap.zoom(1), "flat"), "Zoom in", "Zoom in (+, or the mouse wheel)")
        self.body.addLayout(row(self.mode, self.order, None, self.contested, self.whole, zoom_out, zoom_in))
        self.body.addWidget(heatmap, 1)
        self.body.addWidget(self._key)

    @property
    def picture(self) -> Picture | None:
        return self.heatmap.frame.picture if self.heatmap.frame else None

    def show_landscape(self, landscape: Landscape, probability: Floats | None) -> None:
        """Without `probability`, none is shown or offered."""
        self.mode.set_options({m: name for m, name in _MODES.items() if m != "probability" or probability is not None})
        old = self.picture
        patch = old.patch if old and old.landscape.fit is landscape.fit else None
        self._show(Picture(landscape, self.order.value, probability=probability, patch=patch))
        self._choose()

    def set_threshold(self, w0: float, candidates: int) -> None:
        self.heatmap.candidates, self.heatmap.w0 = candidates, w0
        self.heatmap.redraw()
        self.overview.redraw()

    def set_order(self, order: Order) -> None:
        self.order.set_value(order)
        self._choose()

    def show_contested(self) -> None:
        self.set_order("blocks")
        self.heatmap.show_opening()

    def show_box(self, box: Box) -> None:
        self.set_order("blocks")
        if frame := self.heatmap.frame:
            view = frame.view.showing(box, margin=6)
            self.heatmap.look(view.scaled(min(view.cell, 34)))

    def _choose(self, _: object = None) -> None:
        if not (picture := self.picture):
            return
        if picture.order != self.order.value:
            picture = replace(picture, order=self.order.value, likeliest=None, patch=None)
        picture = replace(picture, mode=self.mode.value)
        self._show(picture)
        self._still.start()
        probability = picture.probability
        if picture.mode == "probability" and probability is not None and not picture.likeliest:
            self._fill_in("likeliest", lambda _: picture.landscape.probabilities(picture.order, probability))

    def _show(self, picture: Picture) -> None:
        self.heatmap.show_picture(picture)
        outlines = " Outlined: a block." if picture.order == "blocks" else ""
        self._key.setText(f"{_KEYS[picture.mode]}{outlines} Drag, scroll, hover or click.")
        self.overview.redraw()

    def _fill_in(self, part: str, work: Callable[[Progress], object]) -> None:
        """Work out a part of the picture in the background, and add it unless the picture has moved on."""
        then = self.picture

        def done(result: object) -> None:
            now = self.picture
            if now and then and now.arrangement is then.arrangement and now.probability is then.probability:
                self._show(replace(now, **{part: result}))  # type: ignore[arg-type]

        self._jobs.run("Drawing the heatmap", work, done, key=f"heatmap {part}", quiet=True)

    def _weigh_view(self) -> None:
        frame, weigher = self.heatmap.frame, self._weigher()
        if not (frame and weigher) or max(frame.view.rows, frame.view.columns) > _MOST_WEIGHED:
            return
        picture, seen, (n_a, n_b) = frame.picture, frame.view.box, frame.view.shape
        if picture.patch and picture.patch.covers(seen):
            return
        top, left = max(seen.top - _PATCH_MARGIN, 0), max(seen.left - _PATCH_MARGIN, 0)
        box = Box(top, left, min(seen.bottom + _PATCH_MARGIN, n_a), min(seen.right + _PATCH_MARGIN, n_b))
        self._fill_in("patch", lambda progress: _weigh(picture, box, weigher, progress))


def _weigh(picture: Picture, box: Box, weigher: Weigher, progress: Progress) -> Patch:
    rows_a, rows_b = picture.arrangement.rows_a[box.top : box.bottom], picture.arrangement.rows_b[box.left : box.right]
    weights = []
    for first in range(0, len(rows_a), _WEIGHED_AT_ONCE):
        progress.check()
        some = rows_a[first : first + _WEIGHED_AT_ONCE]
        a, b = np.repeat(some, len(rows_b)), np.tile(rows_b, len(some))
        weights.append(weigher.weights(a, b))
    return Patch(box, np.concatenate(weights).reshape(len(rows_a), len(rows_b)))
