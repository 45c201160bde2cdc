"""The accepted links themselves, to look over before they are exported."""

from functools import lru_cache

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.core.progress import Progress
from linkreview.core.settings.design import SIDES
from linkreview.engine.records.table import Column
from linkreview.gui.page import Page
from linkreview.gui.results.tab import Tab
from linkreview.gui.widgets.controls import Choice, button, column, row
from linkreview.gui.widgets.table import LazyTable
from linkreview.gui.widgets.text import Label, as_probability
from linkreview.results.exports.households import have_households, households_table
from linkreview.results.run_results import Results
from linkreview.review.differences import summary
from linkreview.review.evidence import FieldGuide

_HOUSEHOLDS = {
    "probability": "Probability",
    "household_a": "Household in A",
    "members_a": "Its members",
    "household_b": "Household in B",
    "members_b": "Its members",
    "members_linked": "Members linked",
}
_SCREENFUL = 30
_MADE_BY = ("the model", "a reviewer", "beforehand")


class LinksTab(Tab):
    def __init__(self, page: Page) -> None:
        super().__init__(page)
        self._pairs: Ints = np.empty((0, 2), np.int32)
        self.table = LazyTable("The accepted links")
        self.review = button("Review this link", lambda: self._review(self.table.current_row), "flat")
        self.unit = Choice("What to list", {"people": "People", "households": "Households"}, lambda _: self.wake())
        self.table.row_opened.connect(self._review)
        self.table.row_chosen.connect(lambda: self.review.setEnabled(bool(len(self._pairs))))
        hint = Label("The least certain are first. Any link of two people can be overruled.", "muted")
        self.setLayout(column(row(self.unit, hint, None, self.review), (self.table, 1)))

    def outdate(self) -> None:
        super().outdate()
        self._pairs = self._pairs[:0]
        self.review.setEnabled(False)
        self.table.if_empty = ""
        self.table.show_list((), [])

    def wake(self) -> None:
        def least_certain_first(results: Results, progress: Progress) -> tuple[Results, Ints, Ints]:
            order = np.argsort(results.accepted.probability, kind="stable")
            pairs = results.accepted_pairs[order]
            # The first screenful is read from the project now, and not while it is being painted.
            for side, rows in zip(SIDES, pairs[:_SCREENFUL].T, strict=True):
                for cells in results.records(side).table.columns.values():
                    cells.cells(rows)
            return results, order, pairs

        self.outdate()
        if self.unit.value == "households":
            self.work("Listing the links", _households, self._show_households, quiet=True)
        else:
            self.work("Listing the links", least_certain_first, lambda found: self._show(*found), quiet=True)

    def _show(self, results: Results, order: Ints, pairs: Ints) -> None:
        links, records = results.accepted, [results.records(side) for side in SIDES]
        self._pairs = pairs
        tables = [own.table for own in records]
        fields = [
            FieldGuide(each.name, (each.a, each.b), (), ()) for each in results.finished_run.settings.fields or ()
        ]

        @lru_cache(4096)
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

    def _show_households(self, columns: list[np.ndarray | Column]) -> None:
        def cell(place: int, part: int) -> str:
            value = columns[part][place]
            return as_probability(float(value)) if part == 0 else str(value)

        self.table.if_empty = "No households are linked. Each file needs a household key, set on the Files page."
        self.table.show_rows(tuple(_HOUSEHOLDS.values()), len(columns[0]) if columns else 0, cell)

    def _review(self, place: int) -> None:
        if len(self._pairs):
            self.page.workspace.go_to("review", tuple(self._pairs[place].tolist()))


def _households(results: Results, progress: Progress) -> list[np.ndarray | Column]:
    if not have_households(results):
        return []
    table = households_table(results)
    order = np.argsort(np.asarray(table["probability"]), kind="stable")
    columns = (table[name] for name in _HOUSEHOLDS)
    return [cells.take(order) if isinstance(cells, Column) else np.asarray(cells)[order] for cells in columns]
