"""The main window: the steps, the current page and the status bar, around one project."""

import gc
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow

from linkreview.gui.job_runner import Jobs
from linkreview.gui.menus import Menus
from linkreview.gui.page import Page
from linkreview.gui.pages import Pages
from linkreview.gui.preferences import preferences, recent_projects
from linkreview.gui.projects import Projects, dropped_project
from linkreview.gui.status import StatusBar
from linkreview.gui.steps import StepBar
from linkreview.gui.theme import theme
from linkreview.gui.widgets import controls
from linkreview.gui.widgets.notice import Notice
from linkreview.gui.widgets.text import Label, tooltip
from linkreview.gui.workspace import Workspace

_PREFERRED_SIZE = (1440, 900)
# Set outright, so that a message which takes room from a page cannot push the window off a small screen.
_SMALLEST_SIZE = (1000, 540)
_SAVE_VIEW_AFTER_MS = 1500


class MainWindow(QMainWindow):
    """`workspace` and `pages` are None until the first project is open, and are replaced with each project."""

    def __init__(self) -> None:
        super().__init__()
        self.workspace: Workspace | None = None
        self.pages: Pages | None = None
        self._just_opened = False
        self.jobs = Jobs(self)
        self.notice = Notice()
        self.projects = Projects(self, self.jobs, self.notice)
        self.status = StatusBar(self.jobs)
        self.step_bar = StepBar(self.go_to)
        self.save_button = controls.button("Name this project…", self.projects.ask_to_save, "flat")
        self.step_bar.row.addWidget(self.save_button)
        self.menus = Menus(self, self.projects, lambda: self.pages, self.save, self.status.cancel, self.go_to)

        self._waiting = Label("Opening…", "muted")
        self._waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        notices = controls.row(self.notice, margins=(12, 8, 12, 0))
        self._stack = controls.column(self.step_bar, notices, (self._waiting, 1), spacing=0)
        self.setCentralWidget(controls.holding(self._stack))
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self.setMinimumSize(*_SMALLEST_SIZE)

        self._view_saver = QTimer(self, singleShot=True, interval=_SAVE_VIEW_AFTER_MS)
        self._view_saver.timeout.connect(self._save_view)
        self.projects.closing.connect(self._take_down)
        self.projects.opened.connect(self._set_up)
        self.projects.moved.connect(self._saved)
        self.jobs.changed.connect(self._follow)
        self.jobs.unreported.connect(self.notice.error)
        theme().dress(self)
        self._follow()

    @property
    def page(self) -> Page | None:
        return self.pages.page if self.pages else None

    @property
    def settled(self) -> bool:
        """Whether there is nothing left to work out or to draw."""
        return self.workspace is not None and self.workspace.settled and bool(self.page or self.notice.failed)

    def show_as_last_time(self) -> None:
        geometry, room = preferences().value("geometry"), self.screen().availableGeometry()
        if isinstance(geometry, QByteArray) and self.restoreGeometry(geometry):
            self.show()
        elif room.width() > _PREFERRED_SIZE[0] and room.height() > _PREFERRED_SIZE[1]:
            self.resize(*_PREFERRED_SIZE)
            self.show()
        else:
            self.resize(room.size())
            self.showMaximized()

    def start(self, project: Path | None = None, demo: bool = False) -> None:
        if demo:
            self.projects.demo()
        elif project:
            self.projects.open(project)
        else:
            self.projects.new()
            self._greet()

    def go_to(self, name: str, request: object = None) -> None:
        if self.pages and self._reachable(name):
            self.pages.go_to(name, request)

    def show_page(self, name: str) -> Page:
        """Like `go_to`, but waits until the page is there."""
        assert self.pages
        return self.pages.show_page(name)

    def save(self) -> None:
        linkage = self.projects.linkage
        if linkage and linkage.path and not linkage.read_only and not self.projects.unnamed:
            self._saved()
        else:
            self.projects.ask_to_save()

    def closeEvent(self, event: QCloseEvent) -> None:
        preferences().setValue("geometry", self.saveGeometry())
        self.hide()  # so that waiting for a job to stop is not seen as a frozen window
        self.projects.close()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(dropped_project(event.mimeData()) is not None)

    def dropEvent(self, event: QDropEvent) -> None:
        if path := dropped_project(event.mimeData()):
            self.projects.open(path)

    def _greet(self) -> None:
        if recent := recent_projects():
            last = recent[0]
            self.notice.inform(f"Last time you worked on {last.name}.", "Open it", partial(self.projects.open, last))
        else:
            self.notice.inform("New here? The demo links an invented census.", "Try the demo", self.projects.demo)

    def _set_up(self) -> None:
        linkage = self.projects.linkage
        assert linkage
        self.workspace = Workspace(linkage, self.jobs)
        self.workspace.page_wanted.connect(self.go_to)
        self.workspace.said.connect(self.status.say)
        self.workspace.changed.connect(self._linkage_changed)
        self.pages = Pages(self.workspace)
        self.pages.turned.connect(self._page_turned)
        self._waiting.hide()
        self._stack.addWidget(self.pages, 1)
        self.pages.show()
        if linkage.read_only:
            self.notice.warn(linkage.read_only, "Save a copy…", self.projects.ask_to_save)
        self._just_opened = True
        self._linkage_changed()
        self.pages.go_to(self.pages.name)

    def _take_down(self) -> None:
        assert self.workspace and self.pages
        self._save_view()
        self.workspace.detach()
        self.pages.hide()
        if self.isVisible():
            self.pages.destroyed.connect(lambda: QTimer.singleShot(0, gc.collect))
        self.pages.deleteLater()
        self.workspace = self.pages = None

    def _linkage_changed(self) -> None:
        self.projects.keep_safe()
        if self.workspace:
            self.step_bar.follow(self.workspace.linkage)
        self._follow()

    def _page_turned(self) -> None:
        assert self.pages
        self.step_bar.steps[self.pages.name].setChecked(True)
        self._view_saver.start()
        if self._just_opened and self.page:
            self._just_opened = False
            self._prepare_comparisons(self.page)
        self._follow()

    def _prepare_comparisons(self, page: Page) -> None:
        """Only once the first page is there, as building it beside this work stalls the window. It may have begun."""
        from linkreview.project.state import Stage

        linkage = page.linkage
        if linkage.is_current(Stage.FIT) and linkage.encoded is None and not self.jobs.busy:
            self.jobs.run("Preparing the comparisons", linkage.job(Stage.COMPARE).run, linkage.adopt)

    def _save_view(self) -> None:
        if self.pages and not self.projects.busy:
            self.pages.save_view()

    def _saved(self) -> None:
        assert self.projects.linkage
        self.notice.clear()
        self.status.say(f"Every change is saved as you make it, in {self.projects.linkage.path}")

    def _reachable(self, page: str) -> bool:
        """With no file to keep them in, the analyst must not get as far as making decisions."""
        return self.pages is not None and not (page in ("review", "results") and self.projects.unsaved)

    def _follow(self) -> None:
        linkage, busy = self.projects.linkage, self.projects.busy
        path = linkage.path if linkage else None
        name = f"{path.stem}{' (read only)' if linkage and linkage.read_only else ''} – " if path else ""
        self.setWindowTitle(f"{name}linkreview")
        self.save_button.setVisible(self.projects.unnamed)
        self.save_button.setEnabled(self.projects.free)
        saved = "Saved, encrypted, in" if linkage and linkage.encrypted else "Saved in"
        self.status.place.setText(f"{saved} {path.name}" if path and linkage and not linkage.read_only else "")
        self.status.place.setToolTip(tooltip(str(path or "")))
        if self.pages:
            self.pages.hold(busy)
        for page, step in self.step_bar.steps.items():
            step.setEnabled(self._reachable(page) and not busy)
        self.menus.follow(self.jobs.busy, self.step_bar)
