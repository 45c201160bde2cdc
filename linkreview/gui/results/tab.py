"""What the tabs of the Results page share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QLayout, QWidget

from linkreview.core.progress import Progress
from linkreview.core.settings.design import Side
from linkreview.gui.page import Page
from linkreview.gui.results.sheet_view import SheetView
from linkreview.gui.widgets import dialogs
from linkreview.gui.widgets.controls import Item, column, holding, row, scrolling
from linkreview.gui.widgets.text import count
from linkreview.project.state import SIDES
from linkreview.results.link_totals import Results
from linkreview.results.writers.outputs import Outputs
from linkreview.results.writers.table_file import Columns

Work = Callable[[Results, Progress], Any]
TABLE_KINDS = "CSV (*.csv);;Excel (*.xlsx);;Parquet (*.parquet);;Stata (*.dta);;SPSS (*.sav)"
_FORM_WIDTH = 400


def save_table(
    page: Page, title: str, name: str, make: Callable[[Results, Progress], Columns], remark: str = ""
) -> None:
    """Ask where, then make and write the table in the background."""
    path = dialogs.ask_save(page, title, f"{name}.csv", TABLE_KINDS)
    if not path:
        return
    results = Results(page.linkage.snapshot())

    def write(progress: Progress) -> int:
        table = make(results, progress)
        with Outputs(results.linkage.protected) as outputs:
            outputs.table(path, table, progress)
        return len(next(iter(table.values())))

    page.notice.clear()
    page.run(title, write, lambda rows: saved(page, path, f"{count(rows, 'row')}. {remark}"))


def saved(page: Page, path: Path, remark: str = "") -> None:
    page.notice.succeed(f"Saved {path}. {remark}".strip())


class Tab(QWidget):
    """A form on the left and its figures on the right. The page says when the records or the links have changed."""

    title = ""

    def __init__(self, page: Page) -> None:
        super().__init__()
        self.page, self.linkage = page, page.linkage
        self.view = SheetView()
        self._keys: set[str] = set()

    def arrange(self, left: QLayout, *right: Item) -> None:
        panel = scrolling(left)
        panel.setFixedWidth(_FORM_WIDTH)
        left.setContentsMargins(0, 0, 8, 0)
        figures = holding(column(*(right or [self.view]), None))
        layout = row(panel, (scrolling(figures), 1))
        layout.setContentsMargins(0, 8, 0, 0)
        layout.setSpacing(16)
        self.setLayout(layout)

    def offer(self) -> None:
        """Fill the form's lists from the records."""

    def outdate(self) -> None:
        """Take down every figure, and stop working any out."""
        self.page.workspace.jobs.cancel(*self._keys)
        self.view.say("")

    def wake(self) -> None:
        """Called when the tab is first seen after `outdate`."""

    def work(self, title: str, work: Work, done: Callable[[Any], object], quiet: bool = False) -> None:
        results, key = Results(self.linkage.snapshot()), f"results: {title}"
        self._keys.add(key)
        self.page.run(title, lambda progress: work(results, progress), done, key=key, quiet=quiet)

    def columns(self, side: Side) -> list[str]:
        records = self.linkage.records(side)
        return list(records.table.columns) if records is not None else []

    def files(self) -> dict[Side, str]:
        tables = {side: records.table for side in SIDES if (records := self.linkage.records(side)) is not None}
        return {side: f"{side.upper()}: {table.name}" for side, table in tables.items()}

    def every_column(self) -> dict[tuple[Side, str], str]:
        return {(side, name): f"{side.upper()}: {name}" for side in SIDES for name in self.columns(side)}
