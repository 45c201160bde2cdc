"""The Files page."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMenu, QPushButton, QSplitter

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings import read_settings, to_toml
from linkreview.core.settings.design import SIDES, Side
from linkreview.core.settings.files import FileSettings, Reading
from linkreview.gui.file_types import SETTINGS_FILES, TABLE_FILES
from linkreview.gui.files import edits
from linkreview.gui.files.blocking_tab import BlockingTab
from linkreview.gui.files.delivery_dialog import DeliveryDialog
from linkreview.gui.files.fields_tab import FieldsTab
from linkreview.gui.files.file_card import FileCard
from linkreview.gui.files.file_dialog import FileDialog, ReadingDialog
from linkreview.gui.files.known_links_tab import KnownLinksTab
from linkreview.gui.files.model_tab import ModelTab
from linkreview.gui.files.names_tab import NamesTab
from linkreview.gui.files.stages import Stages
from linkreview.gui.page import Page
from linkreview.gui.projects import dropped_project
from linkreview.gui.widgets import dialogs
from linkreview.gui.widgets.cards import Card
from linkreview.gui.widgets.controls import button, column, holding, row, scrolling, tabbed
from linkreview.gui.widgets.text import Label, count
from linkreview.gui.workspace import Workspace
from linkreview.project.delivery import Delivery
from linkreview.project.state import Stage, of_side
from linkreview.results.writers.outputs import Outputs

_NAMES_TAB, _WARNINGS_TAB = 1, 5
_START = "Drop in the two files of people that you want to link. They stay on this computer, and are not changed."


class FilesPage(Page):
    intro = _START

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.setAcceptDrops(True)
        self.stages = Stages(self, self._failed)
        self.cards = {side: FileCard(side, self._ask_for_file, self.set_up, self._find_duplicates) for side in SIDES}
        self.fields, self.names, self.blocking = FieldsTab(self), NamesTab(self), BlockingTab(self)
        self.known_links, self.model = KnownLinksTab(self), ModelTab(self)
        self.warnings = Label(wrap=True)
        self.warnings.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        warnings = Card()
        warnings.body.addWidget(scrolling(column(self.warnings, None)))
        tabs = {
            "Fields": self.fields,
            "Names": self.names,
            "Blocking": self.blocking,
            "Known links": self.known_links,
            "Model": self.model,
            "Warnings": holding(column(warnings)),
        }
        self.tabs = tabbed("Settings of the linkage", tabs)
        self.workload = Label(role="muted")
        self.workload.setContentsMargins(0, 0, 0, 6)  # level with the tabs' own words
        self.tabs.setCornerWidget(self.workload)
        self.blocking.counted.connect(self._show_workload)

        self._halves = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._halves.addWidget(holding(row(*((card, 1) for card in self.cards.values()))))
        self._halves.addWidget(self.tabs)
        self._halves.setSizes([3700, 6300])
        self.body.addWidget(self._halves)

        menu = QMenu(self)
        self.load = menu.addAction("Load settings…", self._ask_for_settings)
        self.save = menu.addAction("Save settings…", self._save_settings)
        self.afresh = menu.addAction("Suggest everything again…", self._suggest_afresh)
        settings = QPushButton("Settings  ")
        settings.setMenu(menu)
        self.go = button("", self.stages.go_on, "primary", "Ctrl+Enter")
        self.header.addWidget(settings)
        self.header.addWidget(self.go)
        self.shortcut(["Ctrl+Return", "Ctrl+Enter"], "Compare the records", self.go.click)

    def refresh(self) -> None:
        self.stages.advance()
        linkage = self.linkage
        for card in self.cards.values():
            card.refresh(linkage, self.stages.running)
        both = linkage.is_current(Stage.READ)
        self.tabs.setVisible(all(linkage.file(side) or linkage.source(side) for side in SIDES))
        self.tabs.setEnabled(both)
        for tab in (self.fields, self.names, self.blocking, self.known_links, self.model):
            tab.refresh()
        self.tabs.setTabVisible(_NAMES_TAB, bool(self.names.sides))
        warnings = linkage.warnings
        self.warnings.setText("\n\n".join(warnings))
        self.tabs.setTabText(_WARNINGS_TAB, count(len(warnings), "warning"))
        self.tabs.setTabVisible(_WARNINGS_TAB, bool(warnings))
        self.go.setEnabled(both)
        self.go.setText("Go to the blocks →" if linkage.is_current(Stage.BLOCKS) else "Compare the records →")
        self.load.setEnabled(not linkage.read_only)
        self.afresh.setEnabled(both and not linkage.read_only)
        self.set_intro(self._what_next() if both else _START)

    def view_state(self) -> dict[str, int]:
        return {"tab": self.tabs.currentIndex()}

    def restore_view(self, state: dict[str, int]) -> None:
        if self.tabs.isTabVisible(state.get("tab", 0)):
            self.tabs.setCurrentIndex(state.get("tab", 0))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(_dropped_files(event.mimeData())))

    def dropEvent(self, event: QDropEvent) -> None:
        point = event.position().toPoint()
        under = [side for side, card in self.cards.items() if card.rect().contains(card.mapFrom(self, point))]
        event.accept()
        self.take_files(_dropped_files(event.mimeData()), under[0] if under else None)

    def take_files(self, paths: list[Path], side: Side | None = None) -> None:
        """Two tables are A and B. One goes to `side`, or else to the first that is empty. Settings are loaded."""
        tables = [path for path in paths if path.suffix.lower() != ".toml"]
        empty = [one for one in SIDES if not (self.linkage.file(one) or self.linkage.source(one))]
        sides = list(SIDES) if len(tables) > 1 else [side] if side else empty[:1]
        with self.notice.catching():
            self.linkage.check_writable()
            if len(tables) > len(sides):
                raise InputError("Drop both files together, or one file on the file that it replaces.")
            for path in paths:
                if path not in tables:
                    self._load_settings(path)
            files = dict(zip(sides, tables, strict=False))
            if files and (self.linkage.log or self.linkage.is_current(Stage.SAMPLE)):
                self._preview_delivery(files, {one: self._draft_for(one, path) for one, path in files.items()})
            elif files:
                self._set_files(files)

    def set_up(self, side: Side) -> None:
        FileDialog(self, side).open()

    def _what_next(self) -> str:
        linkage = self.linkage
        if linkage.is_current(Stage.FIT):
            return "The records have been compared with these settings. A change here means comparing them again."
        if linkage.is_stale(Stage.FIT):
            return "A file or a setting has changed, so the records need comparing again. Your decisions are kept."
        if linkage.chosen.fields is None:
            return (
                "The fields below were suggested from the values. Check that they make sense, then compare the records."
            )
        return "Check the fields below, then compare the records."

    def _show_workload(self) -> None:
        fit, workload = self.linkage.fit, self.blocking.workload
        to_come = f"To compare: {workload}" if workload else ""
        self.workload.setText(f"Compared: {count(fit.pairs_compared, 'pair')}" if fit else to_come)

    def _failed(self, message: str) -> None:
        """A fault in one file comes with the way to that file's set-up."""
        for side in SIDES:
            if (path := self.linkage.file(side)) and message.startswith(path.name):
                self.notice.error(message, f"Set up file {side.upper()}…", partial(self.set_up, side))
                return
        self.notice.error(message, "Try again", self.stages.retry)

    def _ask_for_file(self, side: Side) -> None:
        if path := dialogs.ask_open(self, f"Choose file {side.upper()}", TABLE_FILES):
            self.take_files([path], side)

    def _set_files(self, files: dict[Side, Path]) -> None:
        for side, path in files.items():
            self.linkage.choose(self.linkage.chosen.replace(**{side: self._draft_for(side, path)}))
            self.linkage.set_file(side, path)
        self.stages.retry()

    def _draft_for(self, side: Side, path: Path) -> FileSettings:
        """The settings of the file that it replaces; those for reading only if it is of the same kind."""
        old, settings = self.linkage.file(side), of_side(self.linkage.chosen, side)
        return settings.replace(reading=Reading()) if old and old.suffixes != path.suffixes else settings

    def _preview_delivery(self, files: dict[Side, Path], drafts: dict[Side, FileSettings]) -> None:
        readings = {side: draft.reading for side, draft in drafts.items()}
        ids = {side: draft.id for side, draft in drafts.items() if draft.id is not None}
        job = self.linkage.delivery(files.get("a"), files.get("b"), readings=readings, ids=ids)

        def work(progress: Progress) -> tuple[Delivery, dict[str, list[str]]]:
            delivery = job.run(progress)
            return delivery, delivery.table()

        def ask_how(side: Side) -> None:
            def again(draft: FileSettings) -> None:
                self._preview_delivery(files, drafts | {side: draft})

            ReadingDialog(self, side, files[side], drafts[side], again).open()

        def show(made: tuple[Delivery, dict[str, list[str]]]) -> None:
            DeliveryDialog(self, *made, ask_how).open()

        def failed(message: str) -> None:
            side = next((one for one, path in files.items() if path.name in message), next(iter(files)))
            self.notice.error(message, "Change how it is read…", partial(ask_how, side))

        self.run("Trying the new file", work, show, failed=failed, key="files/delivery")

    def _find_duplicates(self, side: Side) -> None:
        from linkreview.gui.duplicates.dialog import DuplicatesDialog

        DuplicatesDialog(self.workspace, side, self).open()

    def _ask_for_settings(self) -> None:
        if path := dialogs.ask_open(self, "Load settings", SETTINGS_FILES):
            with self.notice.catching():
                self._load_settings(path)

    def _load_settings(self, path: Path) -> None:
        self.linkage.choose(read_settings(path))
        self.workspace.say(f"Loaded {path.name}")

    def _save_settings(self) -> None:
        if path := dialogs.ask_save(self, "Save settings", "settings.toml", SETTINGS_FILES):
            with self.notice.catching():
                with Outputs(self.linkage.protected) as outputs:
                    outputs.text(path, to_toml(self.linkage.used_settings))
                self.workspace.say(f"Saved {path.name}")

    def _suggest_afresh(self) -> None:
        question = "Replace your ids, fields, recodes, derived columns and blocking passes with new suggestions?"
        if dialogs.ask(self, "Suggest everything again", question, "Replace them"):
            with self.notice.catching():
                self.linkage.choose(edits.suggested_afresh(self.linkage.chosen))


def _dropped_files(dropped: QMimeData) -> list[Path]:
    """Projects are left for the window to open."""
    return [] if dropped_project(dropped) else [Path(url.toLocalFile()) for url in dropped.urls() if url.isLocalFile()]
