"""The accepted links themselves, to look over before they are exported."""

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.core.progress import Progress
from linkreview.gui.page import Page
from linkreview.gui.results.tab import Tab
from linkreview.gui.review.paint import as_probability
from linkreview.gui.widgets.controls import button, column, row
from linkreview.gui.widgets.table import LazyTable
from linkreview.gui.widgets.text import Label
from linkreview.project.state import SIDES
from linkreview.results.run_results import Results
from linkreview.review.differences import summary
from linkreview.review.evidence import FieldGuide

_MADE_BY = ("the model", "a reviewer", "beforehand")


class LinksTab(Tab):
    def __init__(self, page: Page) -> None:
        super().__init__(page)
        self._pairs: Ints = np.empty((0, 2), np.int32)
        self.table = LazyTable("The accepted links")
        self.review = button("Review this link", lambda: self._review(self.table.current_row), "flat")
        self.table.row_opened.connect(self._review)
        self.table.row_chosen.connect(lambda: self.review.setEnabled(True))
        hint = Label(
            "The links that an export will hold, the least certain first. Any of them can be overruled.", "muted"
        )
        self.setLayout(column(row(hint, None, self.review), (self.table, 1)))

    def outdate(self) -> None:
        super().outdate()
        self.review.setEnabled(False)
        self.table.if_empty = ""
        self.table.show_list((), [])

    def wake(self) -> None:
        def least_certain_first(results: Results, progress: Progress) -> tuple[Results, Ints]:
            return results, np.argsort(results.accepted.probability, kind="stable")

        self.work("Listing the links", least_certain_first, lambda found: self._show(*found), quiet=True)

    def _show(self, results: Results, order: Ints) -> None:
        links, records = results.accepted, [results.records(side) for side in SIDES]
        pairs = self._pairs = results.accepted_pairs[order]
        tables = [own.table for own in records]
        fields = [
            FieldGuide(each.name, (each.a, each.b), (), ()) for each in results.finished_run.settings.fields or ()
        ]

        def cell(place: int, part: int) -> str:
            if part == 0:
                return as_probability(links.probability[order[place]])
            if part == 1:
                return _MADE_BY[links.status[order[place]]]
            side, values = divmod(part - 2, 2)
            line = pairs[place, side]
            return summary(tables, fields, side, line) if values else str(records[side].ids[line])

        headers = ("Probability", "Made by", "Id in A", results.name("a"), "Id in B", results.name("b"))
        self.table.if_empty = "No link has been accepted yet."
        self.table.show_rows(headers, len(order), cell)

    def _review(self, place: int) -> None:
        self.page.workspace.go_to("review", tuple(self._pairs[place].tolist()))
