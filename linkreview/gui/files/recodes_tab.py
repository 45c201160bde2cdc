"""Values that are compared as other values, for files that use different codes."""

from PySide6.QtWidgets import QWidget

from linkreview.core.settings.files import Recode
from linkreview.engine.records.column_profiles import LISTED
from linkreview.gui.files.draft import Change, Inspection, Preview
from linkreview.gui.widgets.controls import Choice, button, column, row
from linkreview.gui.widgets.grid import Grid
from linkreview.gui.widgets.text import ElidedLabel, Label


class RecodesTab(QWidget):
    def __init__(self, change: Change) -> None:
        super().__init__()
        self._change = change
        self._inspection: Inspection | None = None
        self._recodes: dict[str, Recode] = {}
        self._values: list[str] = []
        self.column = Choice("Column to recode", {}, self._draw)
        self.column.setMinimumWidth(240)
        self.why = ElidedLabel(role="muted")
        self.remove = button("Remove this recode", lambda: self._set({}))
        self.grid = Grid("Recode table", ("Value", "Records", "Label", "Compared as"), (3,), self._typed)
        hint = (
            f"Type the other file's code under ‘Compared as’. The {LISTED} commonest values are listed. "
            "Reviews and exports keep the originals."
        )
        top = row(Label("Column"), self.column, (self.why, 1), self.remove)
        self.setLayout(column(top, (self.grid, 1), Label(hint, "muted", wrap=True)))

    def show_preview(self, preview: Preview, inspection: Inspection) -> None:
        first, self._inspection = self._inspection is None, inspection
        self._recodes = {recode.column: recode for recode in preview.settings.recodes or ()}
        names = [*(preview.settings.columns or inspection.profiles), *self._recodes]
        self.column.set_options({name: f"{name} (recoded)" if name in self._recodes else name for name in names})
        if first and self._recodes:
            self.column.set_value(next(iter(self._recodes)))
        if not self.grid.hasFocus() and self.grid.state() != Grid.State.EditingState:
            self._draw()

    def _draw(self, _: object = None) -> None:
        name = self.column.value
        assert self._inspection
        recode = self._recodes.get(name, Recode(name, {}))
        counts = dict(self._inspection.profiles[name].commonest) if name in self._inspection.profiles else {}
        labels = self._inspection.source.understood.value_labels.get(name, {})
        self._values = list(counts | recode.table)
        self.grid.show_rows(
            [
                (
                    value,
                    f"{counts[value]:,}" if value in counts else "",
                    labels.get(value, ""),
                    recode.table.get(value, ""),
                )
                for value in self._values
            ]
        )
        self.grid.setColumnHidden(2, not labels)
        self.why.setText(recode.why)
        self.remove.setEnabled(bool(recode.table))

    def _typed(self) -> None:
        old = self._recodes[self.column.value].table if self.column.value in self._recodes else {}
        typed = zip(self._values, self.grid.texts(3), strict=True)
        self._set({value: new for value, new in typed if new or old.get(value) == ""})

    def _set(self, table: dict[str, str]) -> None:
        name = self.column.value
        self._recodes.pop(name, None)
        self._recodes |= {name: Recode(name, table, "Chosen by the analyst.")} if table else {}
        self.remove.setEnabled(bool(table))
        self._change(recodes=tuple(self._recodes.values()))
        if not table:
            self._draw()
