"""One of the two files: a place to drop it, and then its preview."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedLayout

from linkreview.core.settings.design import Side
from linkreview.duplicates.resolution import merged_note
from linkreview.engine.records.table import Table
from linkreview.gui.files.setting_labels import how_read
from linkreview.gui.widgets.cards import Card
from linkreview.gui.widgets.controls import button, column, holding, named, row
from linkreview.gui.widgets.table import LazyTable
from linkreview.gui.widgets.text import ElidedLabel, Label, count, set_role, tooltip
from linkreview.project.linkage import Linkage
from linkreview.project.state import of_side

OnSide = Callable[[Side], object]
_EXAMPLES = {"a": "the first file, such as the census", "b": "the second file, such as the survey"}


def show_table(view: LazyTable, table: Table | None) -> None:
    columns = list(table.columns.values()) if table else []
    view.show_rows(list(table.columns) if table else [], len(table or ()), lambda row, place: columns[place][row])


class FileCard(Card):
    def __init__(self, side: Side, choose: OnSide, set_up: OnSide, duplicates: OnSide) -> None:
        letter = side.upper()
        super().__init__(f"File {letter}")
        self.side = side
        self._shown: Table | None = None
        set_role(self.title, "muted")
        self.name = ElidedLabel(role="heading")
        self.set_up = button(
            "Set up…",
            lambda: set_up(side),
            "flat",
            "How it is read; ids, households, columns, recodes, derived columns, filter",
        )
        self.duplicates = button(
            "Duplicates…", lambda: duplicates(side), "flat", "Look for people who are in this file more than once"
        )
        self.replace = button("Replace…", lambda: choose(side), "flat", "Use a new delivery, or another file")
        self._buttons = (self.set_up, self.duplicates, self.replace)
        self.header.insertWidget(1, self.name, 100)
        for made in self._buttons:
            made.setAccessibleName(f"{made.text().rstrip('…')}, file {letter}")
            self.header.addWidget(made)

        self.choose = named(button("Choose a file…", lambda: choose(side)), f"Choose file {letter}")
        prompt = Label(f"Drop {_EXAMPLES[side]}, here", "heading", wrap=True)
        formats = Label("CSV or other text, Excel, Parquet, Stata, SPSS or SAS", "muted", wrap=True)
        self.summary = ElidedLabel(role="muted")
        self.preview = LazyTable(f"Records of file {letter}")
        self.waiting = Label(role="muted", wrap=True)
        for label in (prompt, formats, self.waiting):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._faces = QStackedLayout()
        self.body.addLayout(self._faces)
        self._faces.addWidget(holding(column(None, prompt, formats, row(None, self.choose, None), None)))
        self._faces.addWidget(self.waiting)
        self._faces.addWidget(holding(column(self.summary, (self.preview, 1), spacing=4)))

    def refresh(self, linkage: Linkage, reading: bool) -> None:
        path, source, records = linkage.file(self.side), linkage.source(self.side), linkage.records(self.side)
        self._faces.setCurrentIndex(2 if source else 1 if path else 0)
        self.name.setText(source.table.name if source else path.name if path else "")
        self.name.setToolTip(tooltip(str(path or "")))
        self.waiting.setText("Reading…" if reading else "Not read yet.")
        for made in self._buttons:
            made.setVisible(bool(path or source))
            made.setEnabled(not linkage.read_only)
        self.duplicates.setEnabled(bool(source) and not linkage.read_only)
        if not source:
            return
        table = records.table if records else source.table
        parts = [count(len(table), "record")]
        if records and len(records) < len(records.source):
            parts = [f"{len(records):,} of {count(len(records.source), 'record')} pass the filter"]
        parts.append(merged_note(linkage, self.side))
        if records:
            parts.append(f"identified by {' + '.join(records.id_columns) or 'row number'}")
            key = " + ".join(of_side(linkage.settings, self.side).household or ())
            parts.append(f"households by {key}" if key else "no households")
        self.summary.setText("  ·  ".join(filter(None, [*parts, how_read(source.understood)])))
        if table is not self._shown:
            self._shown = table
            show_table(self.preview, table)
