"""Declaring the design, and the coverage and population that follow from it."""

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.design import SIDES, Design, Side
from linkreview.gui.page import Page
from linkreview.gui.results.design_form import DesignForm
from linkreview.gui.results.interval_plot import IntervalPlot
from linkreview.gui.results.sheet_view import SheetView
from linkreview.gui.results.tab import ExportButton, Tab, stacked
from linkreview.gui.widgets import dialogs
from linkreview.gui.widgets.controls import button, clear, column, holding, row, tabbed
from linkreview.gui.widgets.text import Label
from linkreview.results.population import tables
from linkreview.results.population.coverage import Coverage, estimate_coverage
from linkreview.results.population.design import design_question
from linkreview.results.population.method import method
from linkreview.results.population.numbers import coverage_table
from linkreview.results.population.suggested_design import suggested_design
from linkreview.results.run_results import Results
from linkreview.results.sheets import Sheet
from linkreview.results.writers.cells import Columns

_UNDECLARED = (
    "No figure is given until you declare how the files were collected, because the estimate depends on it.\n\n"
    "Two full lists: both files tried to list the whole of one population, independently.\n\n"
    "A census and a survey: the survey covers some areas or households, and has columns for its weights, strata and "
    "clusters."
)
_OUT_OF_DATE = "The design has changed, so the figures are out of date. Press Declare and estimate."
_NO_GROUPS = (
    "Tick post-strata, or choose a column to break down by. Ages among the post-strata give a chart by age and sex."
)


class PopulationTab(Tab):
    def __init__(self, page: Page) -> None:
        super().__init__(page)
        self._is_drafted = False
        self.form = DesignForm(self.records, self._suggested, self._follow_form)
        self.declare = button("Declare and estimate", self._declare, "primary")
        self.export = ExportButton(page, "Export the estimates", "population")
        self.message, self.cautions = Label(role="muted", wrap=True), Label(role="warning", wrap=True)
        self.groups, self.strata, self.method = SheetView(), SheetView(), SheetView()
        self.plots: list[IntervalPlot] = []
        self._charts = column(spacing=4)
        parts = {
            "Totals": self.view,
            "Groups": self.groups,
            "Charts": holding(self._charts),
            "Post-strata": self.strata,
            "Method": self.method,
        }
        self.parts = tabbed("The estimate", {title: holding(stacked(part)) for title, part in parts.items()})
        self._waiting = holding(column(self.message, None))
        figures = column(self.cautions, (self.parts, 1), (self._waiting, 1))
        self.arrange(column(self.form, None), row(self.declare, self.export, None), figures)

    def offer(self) -> None:
        self._is_drafted = False
        self.form.show_design(self.linkage.settings.design)

    def outdate(self) -> None:
        super().outdate()
        self._say("")

    def wake(self) -> None:
        """A design that is half filled in stays on the form while decisions are made elsewhere."""
        if self._is_drafted and self._differs():
            self._say(_OUT_OF_DATE)
        elif self.linkage.settings.design is None:
            self.offer()
            self._say(_UNDECLARED)
        else:
            self.offer()
            self._estimate()

    def draw(self) -> None:
        for plot in self.plots:
            plot.draw()

    def _say(self, text: str) -> None:
        """Words in place of the figures, which can then no longer be exported."""
        self.message.setText(text)
        self._waiting.show()
        self.parts.hide()
        self.cautions.hide()
        self.export.offer(None)

    def _suggested(self, survey: Side) -> Design:
        return suggested_design(self.linkage.settings, [self.records(side).table for side in SIDES], survey)

    def _differs(self) -> bool:
        try:
            return self.form.design() != self.linkage.settings.design
        except InputError:
            return True

    def _follow_form(self) -> None:
        self._is_drafted = True
        self.outdate()
        if self.linkage.settings.design is None:
            self._say(_UNDECLARED)
        elif self._differs():
            self._say(_OUT_OF_DATE)
        else:
            self._estimate()

    def _estimate(self) -> None:
        self._say("Looking for duplicates, and estimating…")
        self.work("Estimating the population", _estimated, lambda found: self._show(*found))

    def _show(self, coverage: Coverage, groups: list[Sheet], table: Columns) -> None:
        self.cautions.setText("\n".join(coverage.cautions))
        self.cautions.setVisible(bool(coverage.cautions))
        self.view.show_sheets(filter(None, (tables.overall_sheet(coverage), tables.alternatives_sheet(coverage))))
        self.groups.show_sheets(groups or [Sheet(notes=(_NO_GROUPS,))])
        self.strata.show_sheets([tables.post_strata_sheet(coverage)])
        self.method.say("\n\n".join(method(coverage)))
        clear(self._charts)
        self.plots = [IntervalPlot(chart) for chart in tables.charts(coverage)]
        for plot in self.plots:
            self._charts.addWidget(Label(plot.chart.title, "heading"))
            self._charts.addWidget(plot)
        if not self.plots:
            self._charts.addWidget(Label(_NO_GROUPS, "muted", wrap=True))
        self._waiting.hide()
        self.parts.show()
        self.export.offer(table)

    def _declare(self) -> None:
        """The project keeps a design only once it has given an estimate."""
        linkage = self.linkage
        self.page.notice.clear()
        with self.page.notice.catching():
            design = self.form.design()
            if design == linkage.settings.design:
                self.wake()
                return
            question = design and design_question(design, self.records("a"), self.records("b"))
            if question and not dialogs.ask(self, "The survey is the larger file", question, "No, they are right"):
                return
            self.work(
                "Estimating the population",
                lambda results, progress: design and estimate_coverage(results.under(design), progress),
                lambda _: linkage.choose(linkage.chosen.replace(design=design)),
            )


def _estimated(results: Results, progress: Progress) -> tuple[Coverage, list[Sheet], Columns]:
    coverage = estimate_coverage(results, progress)
    return coverage, tables.group_sheets(coverage), coverage_table(coverage)
