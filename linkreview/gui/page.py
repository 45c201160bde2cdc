"""The base of the five pages."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QWidget

from linkreview.core.progress import Progress
from linkreview.gui.job_runner import Job
from linkreview.gui.theme import theme
from linkreview.gui.widgets import controls
from linkreview.gui.widgets.controls import Action, column, holding, row
from linkreview.gui.widgets.notice import Notice
from linkreview.gui.widgets.text import Label
from linkreview.gui.workspace import Workspace


class Page(QWidget):
    """A subclass fills `body` and `header`, and draws from `linkage` in `refresh`. It holds view state only.

    `lead` holds the intro, and anything to go under it. A page that defines `undo` and `redo` gets the Edit menu's
    commands.
    """

    intro = ""
    plots = 0  # how many it builds; the window prepares that many beforehand

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.linkage = workspace.linkage
        self.notice = Notice()
        self.header = row()
        self.body = column()
        self.cover_button = controls.button("", self._act_on_cover, "primary")
        self._needs_refresh = True
        self._cover_action: Action | None = None
        self._intro = Label(self.intro, "muted", wrap=True)
        self.lead = column(self._intro, spacing=0)
        self._content = holding(self.body)
        self._cover_message = Label(role="heading", wrap=True)
        self._cover_message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        message = row(None, (self._cover_message, 2), None)
        self._cover = holding(column(None, message, row(None, self.cover_button, None), None))
        self._cover.hide()

        self.setLayout(
            column(
                row((self.lead, 1), self.header),
                self.notice,
                (self._content, 1),
                (self._cover, 1),
                margins=(12, 8, 12, 8),
            )
        )
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        workspace.changed.connect(self._workspace_changed)
        theme().changed.connect(self._refresh_when_shown)

    def refresh(self) -> None:
        """Called when the page is first shown, and after the linkage or the theme has changed."""

    def receive(self, request: Any) -> None:
        """Take what another page sent with `workspace.go_to`."""

    def view_state(self) -> dict[str, Any]:
        """What `restore_view` needs to put the page back as it is: fit for JSON, and with no record values."""
        return {}

    def restore_view(self, state: dict[str, Any]) -> None:
        """Called after the first refresh of a reopened project."""

    def set_intro(self, text: str) -> None:
        self._intro.setText(text)

    def run(
        self, title: str, work: Callable[[Progress], Any], done: Callable[[Any], object] | None = None, **options: Any
    ) -> Job:
        """As `Jobs.run`, with a failure shown on this page."""
        options.setdefault("notice", self.notice)
        return self.workspace.jobs.run(title, work, done, **options)

    def shortcut(self, keys: str | Sequence[str], description: str, action: Action, repeat: bool = False) -> QAction:
        """Keys that work while this page shows. Help lists them."""
        return controls.command(self, description, action, keys, repeat)

    @property
    def covered(self) -> str:
        """The message that hides the body, if one does."""
        return "" if self._cover.isHidden() else self._cover_message.text()

    def cover(self, message: str, button: str | None = None, action: Action | None = None) -> None:
        """Hide the body, which has nothing to show or is out of date, and offer the way forward."""
        self._cover_message.setText(message)
        self._cover_action = action
        self.cover_button.setText(button or "")
        self.cover_button.setVisible(bool(button))
        self._content.hide()
        self._cover.show()

    def ask_for_files(self) -> None:
        self.cover("Choose two files first.", "Go to Files", lambda: self.workspace.go_to("files"))

    def uncover(self) -> None:
        self._cover.hide()
        self._content.show()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._needs_refresh:
            self._needs_refresh = False
            self.refresh()

    def focusNextPrevChild(self, forwards: bool) -> bool:
        """When the button that has the focus is hidden or disabled, Qt would pass it on, even off the page."""
        had = self.focusWidget()
        if had and not (had.isVisible() and had.isEnabled()) and self.isVisible() and not self.focusProxy():
            self.setFocus()
            return True
        return super().focusNextPrevChild(forwards)

    def _workspace_changed(self) -> None:
        if self.workspace.changer is not self:
            self._refresh_when_shown()

    def _refresh_when_shown(self) -> None:
        self._needs_refresh = not self.isVisible()
        if self.isVisible() and not self.workspace.jobs.held:
            self.refresh()

    def _act_on_cover(self) -> None:
        if self._cover_action:
            with self.notice.catching():
                self._cover_action()
