"""Hall & Fienberg's bounds, beside the Bayesian interval."""

from dataclasses import replace
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QCheckBox, QLineEdit

from linkreview.core.progress import Progress
from linkreview.gui.page import Page
from linkreview.gui.results.sheet_view import SheetView
from linkreview.gui.results.tab import Tab, stacked
from linkreview.gui.theme import colours
from linkreview.gui.widgets.controls import Choice, button, column, holding, named, row
from linkreview.gui.widgets.forms import ColumnPicker, DecimalBox, form, spin
from linkreview.gui.widgets.plot import Plot, pen
from linkreview.gui.widgets.text import Label
from linkreview.gui.widgets.ticks import round_ticks
from linkreview.results.bounds.key import key_choices
from linkreview.results.bounds.link_count import Bounds, find_bounds
from linkreview.results.bounds.mean_bounds import MeanBounds, Statistic, bound_mean
from linkreview.results.run_results import Results, other
from linkreview.results.sheets import Sheet

_STATISTICS = {
    None: "Nothing more",
    "product": "The mean of a product",
    "cell": "A cell of a cross-table",
    "coefficient": "The slope of the second on the first",
}
_INVITATION = (
    "These bounds check the number of links without the model. Tick a key: columns that together nearly identify a "
    "person and are seldom wrong. Two records are close if they agree on the key.\n\n"
    "Close pairs across the files that have no rival must nearly all be links, unless such pairs are just as common "
    "within a file. That gives the lower end. The error rate, which is the share of true pairs that are not "
    "close, gives the upper end."
)


class BoundsTab(Tab):
    def __init__(self, page: Page) -> None:
        super().__init__(page)
        self.found: Bounds | None = None
        self.key = ColumnPicker("Key")
        self.epsilon = spin("Columns that a close pair may differ on", 0, 20, 0)
        self.error_rate = named(DecimalBox(), "Error rate", "The share of true pairs that are not close")
        self.error_rate.setRange(0, 100)
        self.error_rate.setDecimals(1)
        self.error_rate.setSuffix("%")
        self.error_rate.setSpecialValueText("estimated")
        self.statistic = Choice("What else to bound", _STATISTICS, lambda _: self._show_form())
        self.first = Choice("First column", {}, lambda _: self._offer_second())
        self.second = Choice("Second column, of the other file", {})
        self.values = [
            named(QLineEdit(placeholderText="value"), f"Value of the {n} column") for n in ("first", "second")
        ]
        self._values_row = row(*self.values)
        self.widen = QCheckBox("With sampling error")
        self._form = form(
            ("May differ on", self.epsilon),
            self.error_rate,
            ("Also bound", self.statistic),
            ("First column", self.first),
            ("Second column", self.second),
            ("Their values", self._values_row),
        )
        self.find_button = button("Find the bounds", self._find, "primary")
        left = column(
            Label("Key: columns that nearly identify a person"),
            (self.key, 1),
            self._form,
        )

        self.plot = Plot("The number of links across error rates", "Error rate, %", "Links")
        self.plot.setFixedHeight(230)
        self.plot.legend(offset=(-6, -24))
        self.notes, self.mean = SheetView(), SheetView()
        self._below = holding(column(self.mean, self.plot, self.notes))
        self.arrange(left, row(self.find_button, self.widen, None), stacked(self.view, self._below))
        self._show_form()

    def offer(self) -> None:
        self.key.offer(key_choices(self.linkage.settings, self.columns("a"), self.columns("b")), self.key.ticked)
        self.first.set_options(self.every_column())
        self._offer_second()

    def outdate(self) -> None:
        super().outdate()
        self.found = None
        self._below.hide()
        self.view.say(_INVITATION)

    def draw(self) -> None:
        self.plot.clear()
        if not (bounds := self.found):
            return
        rates, highs = bounds.across_error_rates()
        shades, x = colours(), 100 * rates
        ends = pen(shades.series[0], 2)
        upper = self.plot.plot(x, highs, pen=ends, name="Confidence set")
        lower = self.plot.plot(x, np.full(len(x), bounds.safe.links_interval[0]), pen=ends)
        self.plot.addItem(pg.FillBetweenItem(lower, upper, brush=shades.accent_soft))
        for end, name in zip(bounds.bayesian, ("Bayesian", None), strict=True):
            self.plot.plot(x, np.full(len(x), end), pen=pen(shades.series[1], 2), name=name)
        self.plot.getAxis("left").setTicks(round_ticks(bounds.safe.links_interval[0], highs.max(), 5))
        extent = [bounds.safe.links_interval[0], highs.max()]
        limit = [100 * bounds.error_rate_limit] * 2
        self.plot.plot(limit, extent, pen=pen(shades.muted, dashed=True), name="Lowest safe rate")

    def _offer_second(self) -> None:
        names = self.columns(other(self.first.value[0])) if self.first.value else []
        self.second.set_options({name: name for name in names})

    def _show_form(self) -> None:
        kind = self.statistic.value
        self._form.setRowVisible(self.first, kind is not None)
        self._form.setRowVisible(self.second, kind is not None)
        self._form.setRowVisible(self._values_row, kind == "cell")
        self.widen.setVisible(kind is not None)

    def _find(self) -> None:
        statistic = None
        if kind := self.statistic.value:
            side, name = self.first.value
            one, another = (value.text().strip() for value in self.values)
            statistic = Statistic(kind, side, (name,), self.second.value, (one, another))
        rate = self.error_rate.value() / 100 or None
        find = partial(find_bounds, key=self.key.ticked, epsilon=self.epsilon.value(), error_rate=rate)
        widen = self.widen.isChecked()

        def work(results: Results, progress: Progress) -> tuple[Bounds, MeanBounds | None]:
            bounds = find(results, progress=progress)
            return bounds, bound_mean(results, bounds, statistic, progress, widen) if statistic else None

        self.outdate()
        self.page.notice.clear()
        self.work("Finding the bounds", work, lambda found: self._show(*found))

    def _show(self, bounds: Bounds, mean: MeanBounds | None) -> None:
        self.found, sheet = bounds, bounds.sheet()
        self.view.show_sheets([replace(sheet, notes=())])
        self.notes.show_sheets([Sheet(notes=sheet.notes[len(bounds.cautions) :])])
        self.mean.show_sheets([mean.sheet()] if mean else [])
        self.mean.setVisible(mean is not None)
        if bounds.cautions:
            self.page.notice.warn("\n".join(bounds.cautions))
        self._below.show()
        self.draw()
