"""The menu bar."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMainWindow, QMenu

from linkreview.gui import help
from linkreview.gui.page import Page
from linkreview.gui.pages import PAGES, Pages
from linkreview.gui.preferences import chosen_theme, preferences, recent_projects, set_recent_projects
from linkreview.gui.projects import Projects
from linkreview.gui.steps import StepBar
from linkreview.gui.theme import THEMES, theme
from linkreview.gui.widgets.controls import Action, command


class Menus:
    """`pages` gives those of the project that is open, if one is."""

    def __init__(
        self,
        window: QMainWindow,
        projects: Projects,
        pages: Callable[[], Pages | None],
        save: Action,
        cancel: Action,
        go_to: Callable[[str], None],
    ) -> None:
        self._window, self._projects, self._pages = window, projects, pages
        self.manual: help.Manual | None = None
        bar = window.menuBar()

        menu = bar.addMenu("&File")
        self._add(menu, "&New project", projects.new, "Ctrl+N")
        self._add(menu, "&Open a project or a batch…", projects.ask_to_open, "Ctrl+O")
        self.recent = menu.addMenu("Open &recent")
        self.recent.aboutToShow.connect(self._list_recent)
        self._add(menu, "Try the &demo", projects.demo)
        menu.addSeparator()
        self._add(menu, "&Save", save, "Ctrl+S")
        self._add(menu, "Save &as…", projects.ask_to_save, "Ctrl+Shift+S")
        menu.addSeparator()
        self._add(menu, "&Close the project", projects.new, "Ctrl+W")
        self._for_projects = menu.actions()
        self._add(menu, "&Quit", window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

        menu = bar.addMenu("&Edit")
        self._undo = self._add(menu, "&Undo", partial(self._tell_page, "undo"), "Ctrl+Z")
        self._redo = self._add(menu, "&Redo", partial(self._tell_page, "redo"), ("Ctrl+Shift+Z", "Ctrl+Y"))
        menu.addSeparator()
        self._cancel = self._add(menu, "&Cancel the running job", cancel, "Ctrl+.")

        menu = bar.addMenu("&View")
        self._steps = {
            name: self._add(menu, f"{name.title()} page", partial(go_to, name), f"Ctrl+{number}")
            for number, name in enumerate(PAGES, start=1)
        }
        menu.addSeparator()
        themes, group = menu.addMenu("&Theme"), QActionGroup(window)
        for name, text in THEMES.items():
            action = group.addAction(self._add(themes, text, partial(_choose_theme, name)))
            action.setCheckable(True)
            action.setChecked(name == chosen_theme())

        menu = bar.addMenu("&Help")
        self._add(menu, "Help for this &page", self._help_for_page, "F1")
        self._add(menu, "A ten-minute &walk through the demo", partial(self.open_manual, "walkthrough.md"))
        self._add(menu, "The whole &manual", partial(self.open_manual, "index.md"))
        self._add(menu, "&Keyboard shortcuts", self._list_shortcuts, "Ctrl+/")
        menu.addSeparator()
        self._add(menu, "&About linkreview", partial(help.about, window)).setMenuRole(QAction.MenuRole.AboutRole)

    def follow(self, job_running: bool, step_bar: StepBar) -> None:
        """Offer only what can be done now."""
        self._undo.setEnabled(hasattr(self._page, "undo") and not self._projects.busy)
        self._redo.setEnabled(hasattr(self._page, "redo") and not self._projects.busy)
        for action in self._for_projects:
            action.setEnabled(self._projects.free)
        self._cancel.setEnabled(job_running)
        for name, action in self._steps.items():
            action.setEnabled(step_bar.steps[name].isEnabled())

    @property
    def _page(self) -> Page | None:
        return pages.page if (pages := self._pages()) else None

    def open_manual(self, topic: str) -> None:
        self.manual = self.manual or help.Manual(self._window)
        self.manual.open_at(topic)

    def _add(self, menu: QMenu, text: str, action: Action, keys: str | Sequence[str] = ()) -> QAction:
        made = command(self._window, text, action, keys)
        menu.addAction(made)
        return made

    def _tell_page(self, what: str) -> None:
        if page := self._page:
            with page.notice.catching():
                getattr(page, what)()

    def _list_recent(self) -> None:
        self.recent.clear()
        paths = recent_projects()
        for path in paths:
            self.recent.addAction(str(path).replace("&", "&&"), partial(self._projects.open, path))
        self.recent.addSeparator()
        self.recent.addAction("Clear this list", lambda: set_recent_projects([])).setEnabled(bool(paths))

    def _help_for_page(self) -> None:
        pages = self._pages()
        self.open_manual(help.TOPIC_OF_PAGE[pages.name] if pages else "index.md")

    def _list_shortcuts(self) -> None:
        page = self._page
        on_page = {action.text(): action for action in page.findChildren(QAction)} if page else {}
        help.Shortcuts(self._window, {"This page": on_page.values(), "Everywhere": self._window.actions()}).show()


def _choose_theme(name: str) -> None:
    preferences().setValue("theme", name)
    theme().use(name)
