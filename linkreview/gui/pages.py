"""The pages of one open project: imported in the background, built when first shown, and reopened as they were left."""

import contextlib
import importlib
import json
from collections.abc import Iterator
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget
from shiboken6 import isValid

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.gui.page import Page
from linkreview.gui.workspace import Workspace

PAGES = ("files", "blocks", "probabilities", "review", "results")
# Importing holds the GIL, so it waits until the page that has just been shown has drawn itself.
_SETTLING_MS = 400
_VIEW = "view/window"
_imported: dict[str, type[Page]] = {}


def _page_class(name: str) -> type[Page]:
    """The page "files" is the class FilesPage of gui/files/page.py."""
    if name not in _imported:
        _imported[name] = getattr(importlib.import_module(f"linkreview.gui.{name}.page"), f"{name.title()}Page")
    return _imported[name]


def _import_all(progress: Progress) -> None:
    for name in PAGES:
        progress.check()
        with contextlib.suppress(Exception):  # it is reported if the page is asked for
            _page_class(name)


class Pages(QStackedWidget):
    turned = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._built: dict[str, Page] = {}
        self._views: dict[str, Any] = json.loads(workspace.linkage.document(_VIEW, str) or "{}")
        last = "probabilities" if self._views.get("page") == "sample" else self._views.get("page")  # as format 1 has it
        self.name: str = last if last in PAGES else PAGES[0]
        self._had_focus: QWidget | None = None
        self._blank = QWidget()
        self.addWidget(self._blank)

    @property
    def page(self) -> Page | None:
        """None while it is being made."""
        shown = self.currentWidget()
        return shown if isinstance(shown, Page) else None

    def go_to(self, name: str, request: object = None) -> None:
        if name in self._built:
            self.show_page(name, request)
            return

        def imported(_: object) -> None:
            self._take_in_turns(self._steps_to(name, request))

        self.name = name
        self.setCurrentWidget(self._blank)
        self.turned.emit()
        self._workspace.jobs.run(f"Loading the {name.title()} page", lambda _: _page_class(name), imported, quiet=True)

    def show_page(self, name: str, request: object = None) -> Page:
        """Like `go_to`, but waits for the import."""
        page, self.name = self._build(name), name
        fresh = self.indexOf(page) < 0
        if fresh:
            self.addWidget(page)
        self.setCurrentWidget(page)
        if fresh or not page.isAncestorOf(self.window().focusWidget() or self):
            page.setFocus()
        if fresh and self._views.get(name):
            page.restore_view(self._views[name])
        if request is not None:
            page.receive(request)
        QTimer.singleShot(_SETTLING_MS, self, self._import_the_others)
        self.turned.emit()
        return page

    def hold(self, held: bool) -> None:
        """Take no clicks or keys; afterwards the keyboard carries on where it was."""
        if held == self.isEnabled():
            if held:
                self._had_focus = self.focusWidget()
            self.setEnabled(not held)
            if not held and self._had_focus and isValid(self._had_focus):
                self._had_focus.setFocus()

    def save_view(self) -> None:
        shown = {name: page.view_state() for name, page in self._built.items() if self.indexOf(page) >= 0}
        self._views |= shown | {"page": self.name}
        text, linkage = json.dumps(self._views), self._workspace.linkage
        if text != linkage.document(_VIEW, str):
            with contextlib.suppress(InputError):  # a full disk must not keep the window from closing
                linkage.put_document(_VIEW, text)

    def _import_the_others(self) -> None:
        if self.isVisible() and len(_imported) < len(PAGES) and not self._workspace.jobs.find("import pages"):
            self._workspace.jobs.run("Loading the other pages", _import_all, key="import pages", quiet=True)

    def _build(self, name: str) -> Page:
        if name not in self._built:
            self._built[name] = _page_class(name)(self._workspace)
        return self._built[name]

    def _steps_to(self, name: str, request: object) -> Iterator[bool]:
        """Making a page's plots, building it and first drawing it would together stall the window."""
        for _ in range(_page_class(name).plots):
            from linkreview.gui.widgets import plot  # pyqtgraph is slow to import, and the first page needs none of it

            plot.prepare_one()
            yield True
        self._build(name)
        yield True
        if self.name == name:
            self.show_page(name, request)

    def _take_in_turns(self, steps: Iterator[bool]) -> None:
        if self.isVisibleTo(self.window()) and next(steps, False):
            QTimer.singleShot(1, self, lambda: self._take_in_turns(steps))
