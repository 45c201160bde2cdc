"""The id, the household key, and which columns enter the project."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QWidget

from linkreview.gui.files import setting_labels
from linkreview.gui.files.draft import Change, Inspection, Preview
from linkreview.gui.widgets.controls import column
from linkreview.gui.widgets.forms import Picker, form
from linkreview.gui.widgets.grid import Grid
from linkreview.gui.widgets.text import Label


class ColumnsTab(QWidget):
    def __init__(self, change: Change) -> None:
        super().__init__()
        self._change = change
        self._names: tuple[str, ...] = ()
        self.id = Picker("Id", lambda: change(id=self.id.value), "The row number")
        self.household = Picker("Household", lambda: change(household=self.household.value), "None")
        self.grid = Grid(
            "Columns to keep", ("Column", "Filled", "Different values", "Commonest values"), (), self._ticked
        )
        hint = Label("Untick a column to keep it out of the project altogether.", "muted")
        self.setLayout(column(form(("Id", self.id), ("Household", self.household)), hint, (self.grid, 1)))

    def show_preview(self, preview: Preview, inspection: Inspection) -> None:
        settings, found = preview.settings, inspection.source.understood
        self._names = found.all_columns or tuple(inspection.source.table.columns)
        kept = [name for name in self._names if name in (settings.columns or self._names)]
        offered = [*kept, *(derived.name for derived in settings.derived or ())]
        self.id.show_value(offered, settings.id or ())
        self.household.show_value(offered, settings.household or ())
        rows = []
        for name in self._names:
            title = f"{name}: {found.column_labels[name]}" if name in found.column_labels else name
            one = inspection.profiles.get(name)
            rows.append(
                (title, setting_labels.filled(one), f"{one.distinct:,}", setting_labels.commonest(one))
                if one
                else (title, *[""] * 3)
            )
        self.grid.show_rows(rows)
        with QSignalBlocker(self.grid):
            for number, name in enumerate(self._names):
                if item := self.grid.item(number, 0):
                    item.setFlags(item.flags() | Qt.ItemFlag.ItemIsUserCheckable)
                    item.setCheckState(Qt.CheckState.Checked if name in kept else Qt.CheckState.Unchecked)

    def _ticked(self) -> None:
        kept = tuple(
            name
            for number, name in enumerate(self._names)
            if (item := self.grid.item(number, 0)) and item.checkState() == Qt.CheckState.Checked
        )
        self._change(columns=kept if 0 < len(kept) < len(self._names) else None)
