"""The exports beyond the plain links."""

from functools import partial

from PySide6.QtWidgets import QGridLayout

from linkreview.core.progress import Progress
from linkreview.core.settings.design import SIDES
from linkreview.gui.page import Page
from linkreview.gui.results.tab import Tab, save_table, stacked
from linkreview.gui.widgets.controls import button, column, row
from linkreview.gui.widgets.forms import ColumnPicker, spin
from linkreview.gui.widgets.text import ElidedLabel, Label
from linkreview.results.exports.catalogue import EXPORTS
from linkreview.results.exports.households import households_sheet
from linkreview.results.exports.links import draws_table, joined_table
from linkreview.results.exports.outcomes import outcomes_sheet
from linkreview.results.run_results import FEWEST_DRAWS, MOST_DRAWS, Results
from linkreview.results.sheets import Sheet


class TablesTab(Tab):
    def __init__(self, page: Page) -> None:
        super().__init__(page)
        self.pickers = {side: ColumnPicker(f"Columns of file {side.upper()} to join") for side in SIDES}
        self._names = {side: ElidedLabel(role="muted") for side in SIDES}
        self.joined = button("Export with these columns…", self._export_joined)
        joining = column(
            Label("The links, with columns of both files", "heading"),
            (row(*((column(self._names[side], self.pickers[side]), 1) for side in SIDES)), 1),
        )
        self.buttons = {kind: button(f"{EXPORTS[kind].title}…", partial(self._export, kind)) for kind in EXPORTS}
        self.buttons["draws"] = button("Plausible link sets…", self._export_draws)
        self.draws = spin("Number of link sets", 1, MOST_DRAWS, FEWEST_DRAWS)
        hints = [each.description for each in EXPORTS.values()]
        hints.append(
            "Whole sets of links that the model finds likely, given the decisions. Repeat an analysis on each."
        )
        grid = QGridLayout()
        grid.setColumnStretch(1, 1)
        for place, (made, hint) in enumerate(zip(self.buttons.values(), hints, strict=True)):
            grid.addWidget(made, place, 0)
            grid.addWidget(Label(hint, "muted", wrap=True), place, 1)
        grid.addLayout(row(Label("How many"), (self.draws, 1)), len(hints), 0)
        self.arrange(joining, row(self.joined, None), stacked(Label("More to export", "heading"), grid, self.view))

    def offer(self) -> None:
        for side, picker in self.pickers.items():
            self._names[side].setText(self.files()[side])
            picker.offer(self.columns(side), picker.ticked)

    def wake(self) -> None:
        self.work("Counting outcomes", _sheets, self.view.show_sheets, quiet=True)

    def _export_joined(self) -> None:
        a, b = (picker.ticked for picker in self.pickers.values())
        if not (a or b):
            self.page.notice.warn("Tick the columns to export with the links.")
            return
        save_table(self.page, "Export the joined links", "joined", lambda results, _: joined_table(results, a, b))

    def _export(self, kind: str) -> None:
        save_table(self.page, "Export a table", kind, lambda results, _: EXPORTS[kind].make(results))

    def _export_draws(self) -> None:
        save_table(self.page, "Export plausible link sets", "link-sets", partial(draws_table, count=self.draws.value()))


def _sheets(results: Results, progress: Progress) -> list[Sheet]:
    return list(filter(None, (outcomes_sheet(results), households_sheet(results))))
