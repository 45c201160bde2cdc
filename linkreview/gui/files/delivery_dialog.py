"""What a new delivery of a file would change, shown before anything is changed."""

from collections.abc import Callable
from functools import partial

from linkreview.core.progress import Progress
from linkreview.core.settings.design import Side
from linkreview.gui.page import Page
from linkreview.gui.widgets import dialogs
from linkreview.gui.widgets.controls import button, row
from linkreview.gui.widgets.editor import Editor
from linkreview.gui.widgets.table import LazyTable
from linkreview.gui.widgets.text import Label
from linkreview.project.delivery import Delivery
from linkreview.results.writers.outputs import Outputs

_MOSTLY_NEW = 0.5


class DeliveryDialog(Editor):
    """`changes` is the delivery's table, made off the window's thread. `ask_how` changes how a new file is read."""

    def __init__(
        self, page: Page, delivery: Delivery, changes: dict[str, list[str]], ask_how: Callable[[Side], object]
    ) -> None:
        super().__init__(page, "Replace a file", "Use the new file")
        self._page, self._delivery, self._changes = page, delivery, changes
        self.summary = Label("\n".join(delivery.describe()), wrap=True)
        self.table = LazyTable("Records and links that would change", "No record and no link would change.")
        columns = list(changes.values())
        headers = "Change", "Id in A", "Id in B", "Values"
        self.table.show_rows(
            headers, len(columns[0]), lambda row, place: columns[place][row], tip=lambda row, _: columns[-1][row]
        )
        self.save = button("Save this list…", self._save)
        self.body.addWidget(Label("Nothing has been changed yet", "heading"))
        self.body.addWidget(self.summary)
        self.body.addWidget(self.table, 1)
        self.reading = {
            side: button(f"How {side.upper()} is read…", partial(ask_how, side)) for side in delivery.changes
        }
        for each in self.reading.values():
            each.clicked.connect(self.reject)
        self.footer.insertLayout(0, row(self.save, *self.reading.values()))
        if any(len(one.removed) > _MOSTLY_NEW * len(one.moves.rows) for one in delivery.changes.values()):
            self.notice.warn("Most of the earlier records are not in this file. Check that it is the right one.")
        self.resize(900, 560)

    def apply(self) -> None:
        self._page.linkage.accept_delivery(self._delivery)
        self._page.notice.succeed(" ".join(map(str.strip, self._delivery.describe())))

    def _save(self) -> None:
        path = dialogs.ask_save(self, "Save the list of changes", "changes.csv", "CSV (*.csv);;Excel (*.xlsx)")
        if not path:
            return
        new_files = [getattr(file, "path", None) for file in self._delivery.outcome.made.values()]
        outputs, changes = Outputs([*self._page.linkage.protected, *new_files]), self._changes

        def write(progress: Progress) -> None:
            with outputs:
                outputs.table(path, changes, progress)

        saved = self.while_open(lambda _: self.notice.succeed(f"Saved {path.name}."))
        self._page.run(f"Writing {path.name}", write, saved, failed=self.while_open(self.notice.error))
