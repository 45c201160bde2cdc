"""How one file is read and prepared, over a preview that follows every change."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QTimer

from linkreview.core.errors import InputError
from linkreview.core.settings.design import Side
from linkreview.core.settings.files import FileSettings
from linkreview.engine.records.prepare import Records
from linkreview.gui.files import edits
from linkreview.gui.files.columns_tab import ColumnsTab
from linkreview.gui.files.draft import Inspection, Preview, preview
from linkreview.gui.files.entry_tabs import DerivedTab, FilterTab
from linkreview.gui.files.file_card import show_table
from linkreview.gui.files.layout_tab import LayoutTab
from linkreview.gui.files.reading_tab import ReadingTab
from linkreview.gui.files.recodes_tab import RecodesTab
from linkreview.gui.page import Page
from linkreview.gui.widgets.controls import tabbed
from linkreview.gui.widgets.editor import Editor
from linkreview.gui.widgets.forms import form
from linkreview.gui.widgets.table import LazyTable
from linkreview.gui.widgets.text import ElidedLabel, count
from linkreview.project.state import of_side

_TYPING_PAUSE_MS = 150


class FileDialog(Editor):
    """With `instead`, it shows that file and draft, and not the project's own."""

    def __init__(self, page: Page, side: Side, instead: tuple[Path, FileSettings] | None = None) -> None:
        linkage = page.linkage
        path, draft = instead or (linkage.file(side), of_side(linkage.chosen, side))
        source = None if instead else linkage.source(side)
        super().__init__(page, f"Set up {path.name if path else f'file {side.upper()}'}")
        self._page, self._side, self._path = page, side, path
        self._draft, self._suggested = draft, of_side(linkage.settings, side)
        self._inspection = Inspection(self._draft.reading, source) if source else None
        self._preview: Preview | None = None
        self._confirmed = False
        self._timer = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._timer.timeout.connect(self._update)

        self.reading = ReadingTab(self._change, self._draft, from_file=path is not None)
        self.fixed_layout = LayoutTab(self._change)
        self.columns = ColumnsTab(self._change)
        self.recodes = RecodesTab(self._change)
        self.derived = DerivedTab(self._change)
        self.filter = FilterTab(self._change)
        self._parts: dict[str, Any] = {
            "Reading": self.reading,
            "Layout": self.fixed_layout,
            "Id, household and columns": self.columns,
            "Recodes": self.recodes,
            "Derived columns": self.derived,
            "Filter": self.filter,
        }
        self.tabs = tabbed("Parts of the set-up", self._parts)
        self.tabs.setTabVisible(1, False)
        self.caption = ElidedLabel(role="heading")
        self.table = LazyTable("Preview of the records")
        self.body.addWidget(self.tabs, 3)
        self.body.addWidget(self.caption)
        self.body.addWidget(self.table, 2)
        self.resize(1100, 660)
        self._update()

    @property
    def settled(self) -> bool:
        return self._preview is not None

    def _records(self) -> Records:
        assert self._preview
        if not self._preview.records:
            raise InputError(self._preview.error)
        return self._preview.records

    def apply(self) -> None:
        linkage, columns = self._page.linkage, set(self._records().table.columns)
        settings = linkage.chosen
        if self._draft.derived != of_side(settings, self._side).derived:
            settings = edits.with_derived_kept(linkage)
        settings = settings.replace(**{self._side: self._draft})
        fields = edits.fields_within(settings.fields or (), self._side, columns)
        if gone := [f"'{old.name}'" for old in settings.fields or () if all(old.name != new.name for new in fields)]:
            self._page.notice.inform(f"These fields have lost their columns, and were removed: {', '.join(gone)}.")
        if tuple(fields) != (settings.fields or ()):
            settings = edits.with_fields(settings, fields)
        linkage.choose(settings)

    def confirm(self) -> None:
        """Waits for the preview, so that what is chosen has been seen to work."""
        self._confirmed = not self.settled
        if self.settled:
            super().confirm()

    def _change(self, **changes: Any) -> None:
        """Takes the fields of FileSettings and of its Reading."""
        reading = {name: changes.pop(name) for name in self._draft.reading.__struct_fields__ if name in changes}
        self._draft = self._draft.replace(reading=self._draft.reading.replace(**reading), **changes)
        self._preview = None
        self._timer.start()

    def _update(self) -> None:
        path, draft, suggested, inspection = self._path, self._draft, self._suggested, self._inspection
        self.caption.setText("Reading…")

        def show(made: Preview) -> None:
            if draft is self._draft:
                self._show(made)

        self._page.run(
            "Previewing",
            lambda progress: preview(path, draft, suggested, inspection, progress),
            self.while_open(show),
            failed=self.while_open(lambda message: show(Preview(None, draft, error=message))),
            quiet=True,
            key="files/preview",
        )

    def done(self, result: int) -> None:
        self._timer.stop()
        self._page.workspace.jobs.cancel("files/preview")
        super().done(result)

    def _show(self, made: Preview) -> None:
        self._preview, self._inspection = made, made.inspection or self._inspection
        inspection, records = made.inspection, made.records
        self.tabs.setTabVisible(1, bool(inspection.lines) if inspection else self._draft.reading.layout is not None)
        for part in self._parts.values():
            if inspection:
                part.show_preview(made, inspection)
            part.setEnabled(bool(inspection) or part in (self.reading, self.fixed_layout))
        show_table(self.table, records.compared if records else inspection.source.table if inspection else None)
        if records:
            kept = f"{len(records):,} of " if len(records) < len(records.source) else ""
            self.caption.setText(f"{kept}{count(len(records.source), 'record')}, as they will be compared")
            self.notice.clear()
        else:
            self.caption.setText("The file as it was read" if inspection else "Nothing could be read")
            self.notice.error(made.error)
        if self._confirmed:
            self.confirm()


class ReadingDialog(FileDialog):
    """How a new delivery is read, and its id, before the project has taken it. `chosen` is given the answer."""

    def __init__(
        self, page: Page, side: Side, path: Path, draft: FileSettings, chosen: Callable[[FileSettings], object]
    ) -> None:
        ids = of_side(page.linkage.settings, side).id if draft.id is None else draft.id
        super().__init__(page, side, (path, draft.replace(id=ids)))
        self._chosen = chosen
        for part in (self.columns, self.recodes, self.derived, self.filter):
            self.tabs.setTabVisible(self.tabs.indexOf(part), False)
        self.reading.dates.hide()
        self.body.insertLayout(1, form(("Id", self.columns.id)))

    def apply(self) -> None:
        self._records()
        self._chosen(self._draft)
