"""The Blocks page."""

from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent

from linkreview.core.settings.estimation import BlockSettings
from linkreview.engine.posterior import expected_seconds
from linkreview.gui.blocks.advice import AdviceLine, advice
from linkreview.gui.blocks.block_view import BlockView
from linkreview.gui.blocks.curve_plots import CurvePlots
from linkreview.gui.blocks.field_view import FieldView
from linkreview.gui.blocks.landscape import Landscape
from linkreview.gui.blocks.map_card import ORDERS, MapCard
from linkreview.gui.blocks.threshold_card import ThresholdCard
from linkreview.gui.page import Page
from linkreview.gui.theme import colours
from linkreview.gui.widgets.cards import Card
from linkreview.gui.widgets.controls import button, column, row, tabbed
from linkreview.gui.widgets.text import count
from linkreview.gui.workspace import Workspace
from linkreview.project.state import Stage

# A threshold that is typed or stepped is kept once the keys have rested this long.
_REST_MS = 350
_FIT, _BLOCKS, _LANDSCAPE = "fit", "blocks", "landscape"


class BlocksPage(Page):
    intro = "Pairs whose weight of evidence is above w₀ are candidates. Those that share a record form a block."
    plots = 10

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.landscape: Landscape | None = None
        self.w0 = 0.0
        # The threshold on show is ahead of the project's while it is being dragged or typed.
        self._unsaved = False
        self._drawn_from: tuple[object, ...] = ()
        self._curves_for: tuple[object, ...] = ()
        self._pictured: tuple[object, ...] = ()
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self._keep_w0)

        self.map = MapCard(workspace.jobs, lambda: self.linkage.weigher)
        self.threshold, self.curves, self.fields, self.block = ThresholdCard(), CurvePlots(), FieldView(), BlockView()
        tabs = {**self.curves.tabs, "What each field contributes": self.fields, "Open block": self.block}
        self.tabs = tabbed("Details", tabs)
        details = Card()
        details.body.addWidget(self.tabs)
        self.body.addLayout(row((self.map, 9), (column((self.threshold, 2), (details, 3)), 11)))
        self.next = button("Estimate probabilities →", self._go_on, "primary")
        self.warnings = button("", self._show_warnings, "flat", "What to know about these weights")
        self.advice = AdviceLine()
        self.lead.addWidget(self.advice)
        self.header.addLayout(row(self.warnings, self.next))

        for plot in (self.threshold.slider, *self.curves.plots):
            plot.dragged.connect(self._drag)
            plot.released.connect(self._keep_w0)
            plot.stepped.connect(self._step)
        self.threshold.typed.connect(self._step)
        self.threshold.suggestion_wanted.connect(lambda: self._choose(BlockSettings()))
        heatmap = self.map.heatmap
        heatmap.clicked.connect(self._open)
        self.block.chosen.connect(self._mark)
        self.block.step_wanted.connect(self._open_next)
        self.block.review_wanted.connect(self._review)
        self.shortcut(["+", "="], "Zoom in on the heatmap", lambda: heatmap.zoom(1), repeat=True)
        self.shortcut("-", "Zoom out of the heatmap", lambda: heatmap.zoom(-1), repeat=True)
        self.shortcut("0", "Show the whole heatmap", heatmap.show_whole)
        self.shortcut("C", "Show the most contested blocks", self.map.show_contested)
        self.shortcut("N", "Open the next contested block", lambda: self._open_next(1), repeat=True)
        self.shortcut("P", "Open the previous contested block", lambda: self._open_next(-1), repeat=True)
        self.shortcut("[", "Lower w₀", lambda: self._step(round(self.w0 - 0.1, 2)), repeat=True)
        self.shortcut("]", "Raise w₀", lambda: self._step(round(self.w0 + 0.1, 2)), repeat=True)
        self.shortcut("Ctrl+Return", "Estimate probabilities", self._go_on)

    def refresh(self) -> None:
        linkage, jobs = self.linkage, self.workspace.jobs
        fit, a, b = linkage.fit, linkage.records("a"), linkage.records("b")
        self.warnings.setVisible(bool(fit and fit.warnings))
        self.warnings.setText(f"! {count(len(fit.warnings), 'warning')}" if fit else "")
        if fit is None or a is None or b is None:
            self._offer_to_fit()
        elif (wanted := (fit, a, b, linkage.given_truth)) != self._drawn_from:
            self._drawn_from, self.landscape = wanted, None
            fields, given = tuple(f for f in linkage.settings.fields or () if f.name in fit.model.names), wanted[-1]
            w0 = linkage.blocks.w0 if linkage.blocks else fit.theta
            self.run(
                "Drawing the blocks",
                lambda progress: Landscape(fit, (a, b), fields, given.rows(a, b) if given else None, w0, progress),
                self._show_landscape,
                key=_LANDSCAPE,
                quiet=True,
            )
            self.cover("Drawing the blocks…")
        elif self.landscape:
            self._follow_linkage(self.landscape)
        if fit is not None and linkage.blocks is None and not jobs.find(_BLOCKS):
            self._form_blocks()
        self.next.setEnabled(not self.covered)
        self.advice.setVisible(not self.covered)

    def receive(self, request: Any) -> None:
        if request == "run" and self.linkage.fit is None and not self.workspace.jobs.find(_FIT):
            self._fit()

    def view_state(self) -> dict[str, Any]:
        return {"order": self.map.order.value, "tab": self.tabs.currentIndex()}

    def restore_view(self, state: dict[str, Any]) -> None:
        if state.get("order") in ORDERS:
            self.map.set_order(state["order"])
        self.tabs.setCurrentIndex(state.get("tab", 0))

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._keep_w0()

    def show_w0(self, w0: float) -> None:
        """Redraw all that follows the threshold. This is the slider's whole step, so it only looks things up."""
        if self.landscape:
            self.w0 = w0
            self.threshold.set_w0(w0)
            self.advice.say(*advice(self.landscape, self.threshold.seconds, w0))
            for plot in self.curves.plots:
                plot.set_w0(w0)
            self.map.set_threshold(w0, self.landscape.candidates(w0))

    def _show_warnings(self) -> None:
        if fit := self.linkage.fit:
            self.notice.warn("\n".join(fit.warnings))

    def _offer_to_fit(self) -> None:
        linkage = self.linkage
        if self.workspace.jobs.busy:
            self.cover("Comparing the records and learning their weights…")
        elif not linkage.is_current(Stage.READ):
            self.ask_for_files()
        elif linkage.is_stale(Stage.FIT):
            self.cover("The weights are out of date, because a file or a setting changed.", "Compare again", self._fit)
        else:
            self.cover("The records have not been compared yet.", "Compare the records", self._fit)

    def _fit(self) -> None:
        self.run("Comparing the records", self.linkage.job(Stage.BLOCKS).run, self.linkage.adopt, key=_FIT)
        self.refresh()

    def _form_blocks(self) -> None:
        job = self.linkage.job(Stage.BLOCKS)
        self.run("Forming blocks", job.run, self.linkage.adopt, key=_BLOCKS, quiet=True)

    def _show_landscape(self, landscape: Landscape) -> None:
        self.landscape, self._unsaved = landscape, False
        self.block.clear()
        self.map.heatmap.chosen = None
        self.fields.show_model(landscape.fit.model)
        self._show_curves(landscape)
        # The heatmap and the first painting wait for the next turn, as all three together would stall the window.
        self.workspace.notify()

    def _show_curves(self, landscape: Landscape) -> None:
        sampler, curves = self.linkage.chosen.sampler, landscape.curves
        self._curves_for = sampler, colours()
        seconds = expected_seconds(curves.candidates, curves.single_pair, sampler)
        self.threshold.show_landscape(landscape, seconds)
        self.curves.show_landscape(landscape, seconds)

    def _follow_linkage(self, landscape: Landscape) -> None:
        linkage = self.linkage
        if self._curves_for != (linkage.chosen.sampler, colours()):
            self._show_curves(landscape)
        if (wanted := (landscape, linkage.posterior, len(linkage.log))) != self._pictured:
            # A fresh view of the probabilities tells the heatmap that they have changed, and costs no copy.
            self._pictured, probability = wanted, linkage.probability
            self.map.show_landscape(landscape, None if probability is None else probability[:])
        w0 = linkage.blocks.w0 if linkage.blocks else linkage.chosen.blocks.w0
        self.show_w0(self.w0 if self._unsaved or w0 is None else w0)
        if self.block.pair is not None:
            self._show_block(self.block.pair)
        self.uncover()

    def _drag(self, w0: float) -> None:
        self._unsaved = True
        self.show_w0(self.threshold.allowed(w0))

    def _step(self, w0: float) -> None:
        if self.landscape and not self.covered:
            self._drag(w0)
            self._rest.start()

    def _keep_w0(self) -> None:
        if self._unsaved:
            self._choose(BlockSettings(w0=self.w0))

    def _choose(self, blocks: BlockSettings) -> None:
        linkage, before = self.linkage, self.linkage.chosen.blocks
        self._rest.stop()
        self._unsaved = False
        had_fit = linkage.fit is not None
        with self.notice.catching():
            linkage.choose(linkage.chosen.replace(blocks=blocks))
        if had_fit and linkage.fit is None:
            job = linkage.job(Stage.BLOCKS)
            self.run(
                "Scanning for weaker pairs",
                job.run,
                linkage.adopt,
                key=_FIT,
                ended=lambda: self._undo_scan(blocks, before),
            )
        elif linkage.fit is not None and linkage.blocks is None:
            self._form_blocks()
        self.workspace.notify()

    def _undo_scan(self, asked: BlockSettings, before: BlockSettings) -> None:
        """If the scan was cancelled or failed, the old threshold brings the old results back."""
        if self.linkage.fit is None and self.linkage.chosen.blocks == asked:
            self.linkage.choose(self.linkage.chosen.replace(blocks=before))

    def _go_on(self) -> None:
        if not self.covered:
            self.threshold.box.interpretText()
            self._keep_w0()
            self.workspace.go_to("probabilities", "run")

    def _open(self, pair: int) -> None:
        self._show_block(pair)
        self.tabs.setCurrentWidget(self.block)

    def _show_block(self, pair: int) -> None:
        if shown := self.map.picture:
            self.block.show_pair(shown.landscape, pair, self.map.heatmap.candidates, shown.probability)

    def _open_next(self, step: int) -> None:
        frame = self.map.heatmap.frame
        if not (self.landscape and frame) or self.covered:
            return
        row = self.block.box.top if self.block.box else frame.view.box.top - 1
        pair = self.landscape.next_contested(row, self.landscape.candidates(self.w0), step)
        if pair is None:
            self.workspace.say("At this w₀ every block is a single pair.")
            return
        self._open(pair)
        if self.block.box:
            self.map.show_box(self.block.box)

    def _mark(self, pair: int) -> None:
        self.map.heatmap.chosen = pair
        self.map.heatmap.redraw()

    def _review(self, pair: int) -> None:
        if self.landscape:
            self.workspace.go_to("review", (int(self.landscape.fit.a[pair]), int(self.landscape.fit.b[pair])))
