"""Setting the review band."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QDoubleSpinBox

from linkreview.gui.page import Page
from linkreview.gui.review import phrases
from linkreview.gui.review.panel import Panel
from linkreview.gui.theme import colours, tinted
from linkreview.gui.widgets.cards import Card, Figure
from linkreview.gui.widgets.controls import named, row
from linkreview.gui.widgets.plot import Plot, pen
from linkreview.gui.widgets.text import Label, duration
from linkreview.review.band import BandCosts
from linkreview.review.pace import ASSUMED_SECONDS, seconds_a_decision
from linkreview.review.project_review import band_costs

_DECIMALS = 3


class BandPlot(Plot):
    """The height of a bar is on a log scale, since nearly all pairs lie at the two ends."""

    def __init__(self) -> None:
        super().__init__("Histogram of probabilities", "Probability that the pair is one person", "Undecided pairs")
        self.bars = pg.BarGraphItem(x0=[0], x1=[0], height=[0], pen=pg.mkPen(None))
        self.band = pg.LinearRegionItem((0.05, 0.95), swapMode="block")
        self.band.setMovable(False)
        self.low, self.high = self.band.lines
        for handle, bounds in ((self.low, (0, 0.5)), (self.high, (0.5, 1))):
            handle.setMovable(True)
            handle.setBounds(bounds)
            handle.addMarker("<|>", 0.85, 9)
        self.addItem(self.band)
        self.addItem(self.bars)
        self.band.setZValue(1)
        self.setXRange(0, 1, padding=0.02)
        self.restyle()

    def restyle(self) -> None:
        super().restyle()
        self.band.setBrush(tinted(colours().accent, 0.12))
        self.bars.setOpts(brush=colours().muted)
        for handle in self.band.lines:
            handle.setPen(pen(colours().accent, 3))
            handle.setHoverPen(pen(colours().text, 4))

    def show_costs(self, costs: BandCosts) -> None:
        edges, counts = costs.histogram()
        heights = np.log10(1 + counts)
        self.bars.setOpts(x0=edges[:-1] + 0.001, x1=edges[1:] - 0.001, height=heights)
        powers = range(int(heights.max()) + 1)
        self.getAxis("left").setTicks([[(float(np.log10(1 + 10**power)), f"{10**power:,}") for power in powers]])
        self.setYRange(0, 1.05 * max(heights.max(), 1), padding=0)


class BandPanel(Panel):
    intro = "Pairs inside the band go to a reviewer. This is not w₀: it moves no probability, and needs no new run."

    def __init__(self, page: Page) -> None:
        super().__init__(page)
        self._costs: BandCosts | None = None
        self.plot = BandPlot()
        self.low, self.high = self._limit("Review from", 0, 0.5), self._limit("Link without review from", 0.5, 1)
        self.links, self.queue = Figure("Links"), Figure("Pairs to review")
        self.hours = Figure("Time to review them")
        self.false_links, self.missed_links = Figure("Expected false links"), Figure("Expected missed links")

        band = Card("Review band")
        band.header.addLayout(row(Label("Review from"), self.low, Label("Link without review from"), self.high))
        band.body.addWidget(self.plot, 1)
        band.body.addLayout(row(self.links, self.queue, self.hours, self.false_links, self.missed_links))
        self.setLayout(row(band))
        self.plot.band.sigRegionChanged.connect(self._dragged)
        self.plot.band.sigRegionChangeFinished.connect(self._choose_band)

    def refresh(self) -> None:
        band = self.linkage.settings.review
        with QSignalBlocker(self.plot.band):
            self.plot.band.setRegion((band.low, band.high))
        self._dragged()
        finished = self.linkage.finished_run
        self.page.run("Counting", lambda _: band_costs(finished), self._show_costs, key="band costs", quiet=True)

    def _limit(self, name: str, least: float, most: float) -> QDoubleSpinBox:
        box = named(QDoubleSpinBox(decimals=_DECIMALS, minimum=least, maximum=most, singleStep=0.01), name)
        box.setKeyboardTracking(False)
        box.valueChanged.connect(lambda: self.plot.band.setRegion((self.low.value(), self.high.value())))
        return box

    def _show_costs(self, costs: BandCosts) -> None:
        self._costs = costs
        self.plot.show_costs(costs)
        self._dragged()

    def _dragged(self) -> None:
        for box, value in zip((self.low, self.high), self.plot.band.getRegion(), strict=True):
            with QSignalBlocker(box):
                box.setValue(value)
        if self._costs is None:
            return
        figures = self._costs.figures(self.low.value(), self.high.value())
        own = seconds_a_decision(self.desk.journal.actions, self.desk.reviewer)
        seconds = own or ASSUMED_SECONDS
        always = len(self._costs.always_queued)
        self.links.set(f"{figures.links:,}", "automatic or decided")
        self.queue.set(f"{figures.queue:,}", f"{always:,} would be in any band" if always else "")
        pace = f"at {'your' if own else 'an assumed'} {phrases.pace(seconds)} a pair"
        self.hours.set(duration(seconds * figures.queue) if figures.queue else "none", pace)
        self.false_links.set(f"{figures.false_links:,.1f}", "above the band")
        self.missed_links.set(f"{figures.missed_links:,.1f}", "candidates below the band")

    def _choose_band(self) -> None:
        chosen = self.linkage.chosen
        with self.page.notice.catching():
            self.linkage.choose(
                chosen.replace(review=chosen.review.replace(low=self.low.value(), high=self.high.value()))
            )
