"""What the tabs of the Results page share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QLayout, QPushButton, QWidget

from linkreview.core.progress import Progress
from linkreview.core.settings.design import SIDES, Side
from linkreview.engine.records.prepare import Records
from linkreview.gui.page import Page
from linkreview.gui.results.sheet_view import SheetView
from linkreview.gui.widgets import dialogs
from linkreview.gui.widgets.controls import Item, column, holding, row, scrolling
from linkreview.gui.widgets.text import count
from linkreview.results.run_results import Results
from linkreview.results.writers.cells import Columns
from linkreview.results.writers.outputs import Outputs

Work = Callable[[Results, Progress], Any]
_FORM_WIDTH = 350


def save(
    page: Page, title: str, name: str, kinds: str, write: Callable[[Results, Progress, Outputs, Path], str]
) -> None:
    """Ask where, then write in the background. `write` returns what there is to add to "Saved"."""
    if not (path := dialogs.ask_save(page, title, name, kinds)):
        return
    results = Results(page.linkage.snapshot())

    def work(progress: Progress) -> str:
        with Outputs(results.linkage.protected) as outputs:
            return write(results, progress, outputs, path)

    page.notice.clear()
    page.run(title, work, lambda remark: page.notice.succeed(f"Saved {path}. {remark}".strip()))


def save_table(page: Page, title: str, name: str, make: Work, remark: str = "") -> None:
    def write(results: Results, progress: Progress, outputs: Outputs, path: Path) -> str:
        outputs.table(path, table := make(results, progress), progress)
        return f"{count(len(next(iter(table.values()))), 'row')}. {remark}"

    save(page, title, f"{name}.csv", dialogs.TABLE_KINDS, write)


def stacked(*items: Item) -> QLayout:
    """One under another, in an area that scrolls."""
    return column(scrolling(column(*items, None, margins=(0, 4, 4, 0))))


class ExportButton(QPushButton):
    """Exports the table that it was last offered, and is disabled while it has none."""

    def __init__(self, page: Page, title: str, name: str) -> None:
        super().__init__("Export…")
        self.offer(None)
        self.clicked.connect(lambda: save_table(page, title, name, lambda *_, table=self._table: table))

    def offer(self, table: Columns | None) -> None:
        self._table = table
        self.setEnabled(table is not None)


class Tab(QWidget):
    """A form on the left and its figures on the right. The page says when the records or the links have changed."""

    def __init__(self, page: Page) -> None:
        super().__init__()
        self.page, self.linkage = page, page.linkage
        self.view = SheetView()
        self._keys: set[str] = set()

    def arrange(self, form: QLayout, buttons: QLayout, figures: QLayout | None = None) -> None:
        """The `buttons` stay in view below the form, however far it scrolls. By default the figures are the `view`."""
        form.setContentsMargins(0, 0, 8, 0)
        panel = holding(column((scrolling(form), 1), buttons))
        panel.setFixedWidth(_FORM_WIDTH)
        self.setLayout(row(panel, (figures or stacked(self.view), 1), spacing=12))

    def offer(self) -> None:
        """Fill the form's lists from the records."""

    def outdate(self) -> None:
        """Take down every figure, and stop working any out."""
        self.page.workspace.jobs.cancel(*self._keys)
        self.view.say("")

    def draw(self) -> None:
        """Draw any plots again. Called after every change, since the theme may be one."""

    def wake(self) -> None:
        """Called when the tab is first seen after `outdate`."""

    def work(self, title: str, work: Work, done: Callable[[Any], object], quiet: bool = False) -> None:
        results, key = Results(self.linkage.snapshot()), f"results: {title}"
        self._keys.add(key)
        self.page.run(title, lambda progress: work(results, progress), done, key=key, quiet=quiet)

    def records(self, side: Side) -> Records:
        return Results(self.linkage).records(side)

    def columns(self, side: Side) -> list[str]:
        return list(self.records(side).table.columns)

    def files(self) -> dict[Side, str]:
        return {side: f"{side.upper()}: {self.records(side).table.name}" for side in SIDES}

    def every_column(self) -> dict[tuple[Side, str], str]:
        return {(side, name): f"{side.upper()}: {name}" for side in SIDES for name in self.columns(side)}
