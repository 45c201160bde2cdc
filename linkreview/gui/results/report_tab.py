"""Choosing the report's groups, and saving it."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QShowEvent

from linkreview.core.progress import Progress
from linkreview.core.settings.design import Side
from linkreview.gui.page import Page
from linkreview.gui.results.tab import Tab, save
from linkreview.gui.widgets.controls import Choice, button, column, row
from linkreview.gui.widgets.forms import ColumnPicker, form
from linkreview.gui.widgets.text import Label
from linkreview.results.bounds.link_count import Bounds
from linkreview.results.report.content import report_html
from linkreview.results.report.link_rates import link_rate_sheets
from linkreview.results.report.publishable import names_people, suggested_groups
from linkreview.results.run_results import Results
from linkreview.results.sheets import Sheet
from linkreview.results.variables import MOST_GROUPS
from linkreview.results.writers.outputs import Outputs

_MEANING = "One HTML file that prints well. It holds no record values, and no group of under 10."
_NO_GROUPS = "Tick columns to see their link rates, which show who is being missed. Groups under 10 are combined."


class ReportTab(Tab):
    def __init__(self, page: Page, bounds: Callable[[], Bounds | None]) -> None:
        super().__init__(page)
        self._bounds, self._is_offered = bounds, False
        self.file = Choice("File whose columns give the groups", {}, self._offer_groups)
        self.groups = ColumnPicker("Columns to give link rates by")
        self.groups.itemChanged.connect(self._preview)
        self.save = button("Save the report…", self._save, "primary")
        self._with_bounds = Label(role="muted", wrap=True)
        left = column(
            Label(_MEANING, "muted", wrap=True),
            form(("Link rates by columns of", self.file)),
            (self.groups, 1),
            self._with_bounds,
        )
        self.arrange(left, row(self.save, None))

    def offer(self) -> None:
        self.file.set_options(self.files())
        self._is_offered = False

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._with_bounds.setText(
            "It will hold the bounds." if self._bounds() else "To include bounds, first use the Bounds tab."
        )

    def wake(self) -> None:
        if self._is_offered:
            self._preview()
        else:
            self._offer_groups(None)

    def _preview(self) -> None:
        side, names = self.file.value, self.groups.ticked

        def preview(results: Results, progress: Progress) -> list[Sheet]:
            sheets = link_rate_sheets(results, side, names)
            return sheets or [Sheet(notes=(_NO_GROUPS,))]

        self.view.say("")
        self.page.notice.clear_error()
        self.work("Finding link rates", preview, self.view.show_sheets, quiet=True)

    def _offer_groups(self, chosen: Side | None) -> None:
        """The columns of the chosen file, or else of the suggested one, with the suggested columns ticked."""

        def find(results: Results, progress: Progress) -> tuple[Side, list[str], tuple[str, ...]]:
            side, ticked = (chosen, ()) if chosen else suggested_groups(results)
            columns = results.records(side).compared.columns
            coarse = (name for name, cells in columns.items() if len(cells.values) <= MOST_GROUPS)
            return side, [name for name in coarse if not names_people(results, side, name)], ticked

        def show(found: tuple[Side, list[str], tuple[str, ...]]) -> None:
            self.file.set_value(found[0])
            self.groups.offer(*found[1:])
            self._is_offered = True
            self.save.setEnabled(True)
            self._preview()

        self._is_offered = False
        self.save.setEnabled(False)
        self.groups.offer((), ())
        self.work("Finding the columns to group by", find, show, quiet=True)

    def _save(self) -> None:
        ticked, bounds = (self.file.value, self.groups.ticked), self._bounds()

        def write(results: Results, progress: Progress, outputs: Outputs, path: Path) -> str:
            # Columns that were only suggested must not become post-strata, and change the total.
            side, names = suggested_groups(results)
            groups = None if (side, set(names)) == (ticked[0], set(ticked[1])) else ticked
            outputs.text(path, report_html(results, progress, groups, bounds))
            return "Open it in a browser to print it."

        save(self.page, "Save the report", "report.html", "Web page (*.html)", write)
