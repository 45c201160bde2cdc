"""The Results page."""

from typing import Any

from linkreview.core.settings.design import Design
from linkreview.gui.page import Page
from linkreview.gui.results.bounds_tab import BoundsTab
from linkreview.gui.results.headline import Counts, Headline, counts
from linkreview.gui.results.links_tab import LinksTab
from linkreview.gui.results.population_tab import PopulationTab
from linkreview.gui.results.regression_tab import RegressionTab
from linkreview.gui.results.release_tab import ReleaseTab
from linkreview.gui.results.report_tab import ReportTab
from linkreview.gui.results.tab import Tab, save_table
from linkreview.gui.results.tables_tab import TablesTab
from linkreview.gui.widgets.cards import Card
from linkreview.gui.widgets.controls import button, tabbed
from linkreview.gui.widgets.text import count
from linkreview.gui.workspace import Workspace
from linkreview.project.state import Stage
from linkreview.results.exports.links import links_with_review
from linkreview.results.releases.release import releases
from linkreview.results.run_results import Results

_TITLES = ("Links", "Other tables", "Population", "Bounds", "Regression", "Sign-off", "Report")
_STALE = "The links are out of date. Run the Probabilities page again. Signed releases still export."
_COUNTING = "results: counting"


class ResultsPage(Page):
    intro = "Export the accepted links. The tabs below give other tables, estimates, the sign-off and the report."

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._basis: tuple[object, ...] = ()
        self._records: object = None
        self._design: Design | None = None
        self._asleep: set[Tab] = set()
        self._left_out = ""

        self.export = button(
            "Export the accepted links…", self._export, "primary", "CSV, Excel, Parquet, Stata or SPSS"
        )
        self.review = button("Review what is left →", lambda: workspace.go_to("review"), "flat")
        self.headline = Headline(self.export, self.review)

        self.listed, self.tables, self.population = LinksTab(self), TablesTab(self), PopulationTab(self)
        self.bounds, self.regression, self.release = BoundsTab(self), RegressionTab(self), ReleaseTab(self)
        self.report = ReportTab(self, lambda: self.bounds.found)
        self._tabs = self.listed, self.tables, self.population, self.bounds, self.regression, self.release, self.report
        self.tabs = tabbed("More results", dict(zip(_TITLES, self._tabs, strict=True)))
        self.tabs.currentChanged.connect(self._wake)
        more = Card()
        more.body.addWidget(self.tabs, 1)
        self.body.addWidget(self.headline)
        self.body.addWidget(more, 1)
        self.shortcut("Ctrl+Return", "Export the accepted links", self._export_by_key)

    def refresh(self) -> None:
        linkage = self.linkage
        for tab in self._tabs:
            tab.draw()
        settings = linkage.settings
        # All that the figures rest on. A posterior equals only itself, and is None unless it is current.
        basis = (
            (linkage.posterior, linkage.is_current(Stage.READ), settings.replace(design=None)),
            (len(linkage.log), linkage.truth_name, linkage.document_names("audit/")),
        )
        if basis != self._basis:
            self._basis = basis
            self._start_afresh()
        elif settings.design != self._design:
            self._outdate(self.tables, self.population, self.release, self.report)
            if linkage.is_current(Stage.SAMPLE):
                self.report.offer()
        self._design = settings.design
        self._wake()

    def view_state(self) -> dict[str, Any]:
        return {"tab": self.tabs.currentIndex()}

    def restore_view(self, state: dict[str, Any]) -> None:
        if isinstance(tab := state.get("tab"), int) and self.tabs.isTabEnabled(tab):
            self.tabs.setCurrentIndex(tab)

    def _start_afresh(self) -> None:
        linkage, current = self.linkage, self.linkage.is_current(Stage.SAMPLE)
        self.workspace.jobs.cancel(_COUNTING)
        self.notice.clear()
        self._show_headline(None)
        self._outdate(*self._tabs)
        for place, tab in enumerate(self._tabs):
            self.tabs.setTabEnabled(place, current or tab is self.release)
        self.uncover()
        if current:
            if self._records is not linkage.records("a"):
                self._records = linkage.records("a")
                for tab in self._tabs:
                    tab.offer()
            results = Results(linkage.snapshot())
            self.run("Counting links", lambda _: counts(results), self._show_headline, key=_COUNTING, quiet=True)
        elif releases(linkage):
            self._show_headline(None, _STALE)
        elif linkage.is_current(Stage.READ):
            why = "The links are out of date." if linkage.is_stale(Stage.SAMPLE) else "There are no links yet."
            self.cover(why, "Estimate probabilities", lambda: self.workspace.go_to("probabilities", "run"))
        else:
            self.ask_for_files()

    def _outdate(self, *tabs: Tab) -> None:
        self._asleep.update(tabs)
        for tab in tabs:
            tab.outdate()

    def _wake(self) -> None:
        tab = self._tabs[self.tabs.currentIndex()]
        if tab in self._asleep and (self.linkage.is_current(Stage.SAMPLE) or tab is self.release):
            self._asleep.remove(tab)
            tab.wake()

    def _show_headline(self, found: Counts | None, stale: str = "") -> None:
        self.headline.show_counts(found, stale)
        awaiting = found.awaiting if found else 0
        self.export.setEnabled(found is not None)
        self.review.setVisible(bool(awaiting))
        self._left_out = f"Left out: {count(awaiting, 'pair')} awaiting review." if awaiting else ""

    def _export(self) -> None:
        title = "Export the accepted links"
        save_table(
            self, title, "links", lambda results, _: links_with_review(results, results.accepted), self._left_out
        )

    def _export_by_key(self) -> None:
        if not self.covered:
            self.export.click()
