"""New, open and save as. A project has a file from the moment it holds anything, so no decision is only in memory."""

import contextlib
import datetime
import itertools
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QMimeData, QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.gui import passphrase_dialog
from linkreview.gui.first_run import EXPLANATION, FirstRun
from linkreview.gui.job_runner import Jobs
from linkreview.gui.preferences import projects_folder, recent_projects, set_recent_projects
from linkreview.gui.theme import theme
from linkreview.gui.widgets import dialogs
from linkreview.gui.widgets.notice import Notice
from linkreview.project.store.connection import journal_of, salt_of
from linkreview.project.store.passphrases import WrongPassphrase
from linkreview.project.store.suffixes import BATCH_SUFFIX, PROJECT_SUFFIX

if TYPE_CHECKING:
    from linkreview.project.linkage import Linkage

Loaded = TypeVar("Loaded")
_UNTITLED = "Untitled"
_FILE_JOB = "project file"
_batch_windows: list[QWidget] = []


class Projects(QObject):
    """Holds the window's linkage. `closing` comes just before one is let go, `opened` once another is in its place."""

    closing = Signal()
    opened = Signal()
    moved = Signal()

    def __init__(self, window: QWidget, jobs: Jobs, notice: Notice) -> None:
        super().__init__(window)
        self.linkage: Linkage | None = None
        self._window, self._jobs, self._notice = window, jobs, notice
        self._first_run = FirstRun()

    @property
    def busy(self) -> bool:
        """Whether a project is being opened, saved or changed by a worker, during which nothing else may change."""
        return self._jobs.held or self._jobs.find(_FILE_JOB) is not None

    @property
    def free(self) -> bool:
        """Whether another project may take this one's place: no job that has to finish is running."""
        return not any(job.urgent for job in self._jobs.shown)

    @property
    def unnamed(self) -> bool:
        """Whether the project has a file, but under a name that the analyst did not choose."""
        path = self.linkage.path if self.linkage else None
        return path is not None and path.parent == projects_folder().resolve() and path.stem.startswith(_UNTITLED)

    @property
    def unsaved(self) -> bool:
        """Whether the project has something to lose, and no file."""
        return bool(self.linkage and not self.linkage.path and (self.linkage.file("a") or self.linkage.file("b")))

    def new(self) -> None:
        self._load("Starting", _empty, self._adopt)

    def demo(self) -> None:
        """There is one demo project, which opens as it was left."""
        if _demo_path().exists():
            self.open(_demo_path())
        else:
            self._load("Making the example files", _demo, self._adopt)

    def _restart_demo(self) -> None:
        question = f"{_demo_path().name} will be deleted, with every decision in it."
        if self.free and dialogs.ask(self._window, "Start the demo again", question, "Delete it and start again"):
            self._jobs.abandon()
            self._let_go()
            self._notice.clear()
            _delete(_demo_path())
            self.demo()

    def ask_to_open(self) -> None:
        kinds = f"Projects and batches (*{PROJECT_SUFFIX} *{BATCH_SUFFIX})"
        if path := dialogs.ask_open(self._window, "Open a project or a batch", kinds):
            self.open(path)

    def open(self, path: Path, complaint: str = "") -> None:
        """An encrypted file's passphrase is asked for, again and again until it is right or the analyst gives up."""
        is_batch = path.suffix.lower() == BATCH_SUFFIX
        if not self.free or (self.linkage and self.linkage.path == path.resolve() and not self.linkage.read_only):
            return
        passphrase = passphrase_dialog.ask_to_open(self._window, path, complaint) if salt_of(path) else ""
        if passphrase is None:
            if not self.linkage:
                self.new()
            return

        def load(progress: Progress) -> Callable[[], object]:
            from linkreview.saved_project import open_linkage

            self._first_run.wait(progress)
            try:
                if is_batch:
                    from linkreview.gui.review.batch_window import BatchWindow
                    from linkreview.review.batches.batch_file import BatchReview

                    review = BatchReview.open(path, passphrase=passphrase)
                    return lambda: self._show_batch(BatchWindow(review))
                return partial(self._adopt, open_linkage(path.resolve(), False, passphrase, for_review=True))
            except WrongPassphrase:
                return partial(self.open, path, "That is not its passphrase.")

        self._load(f"Opening {path.name}", load, lambda take: take())

    def ask_to_save(self) -> None:
        linkage = self.linkage
        if not linkage or not self.free:
            return
        earlier, unnamed = linkage.path, self.unnamed
        name = f"linkage{PROJECT_SUFFIX}" if unnamed or not earlier else earlier.name
        path = dialogs.ask_save(self._window, "Save the project as", name, f"Project (*{PROJECT_SUFFIX})")
        if not path or path.resolve() == earlier:
            return

        passphrase = passphrase_dialog.ask_to_encrypt(self._window, path, linkage.encrypted)
        if passphrase is None:
            return
        # An unnamed project that is read-only here may be another window's, with decisions still going into it.
        was_plain, is_spare = not linkage.encrypted, unnamed and not linkage.read_only

        def saved(_: None) -> None:
            if earlier and is_spare:
                _delete(earlier)  # a forgotten copy of confidential records should not linger
            self._remember()
            self.moved.emit()
            if earlier and earlier.exists() and was_plain and (passphrase or unnamed):
                self._notice.warn(f"The earlier copy, {earlier}, is not encrypted. Delete it if it is not needed.")

        self._jobs.run(
            f"Saving {path.name}",
            lambda progress: linkage.save_as(path.resolve(), passphrase, progress),
            saved,
            notice=self._notice,
            key=_FILE_JOB,
            urgent=True,
        )

    def keep_safe(self) -> None:
        """Give a new project a file as soon as it has anything to lose."""
        if not self.linkage or not self.unsaved or self.busy:
            return
        try:
            self.linkage.save_as(_unused_name(f"{_UNTITLED} {datetime.date.today()}"))
        except InputError as error:
            self._notice.error(f"{error} Choose where to keep this project.", "Save as…", self.ask_to_save)
        else:
            self._notice.clear()
            self._remember()

    def close(self) -> None:
        self._first_run.stop()
        self._jobs.close()
        self._let_go()

    def _load(self, title: str, make: Callable[[Progress], Loaded], take: Callable[[Loaded], object]) -> None:
        def work(progress: Progress) -> Loaded:
            self._first_run.begin()
            return make(progress)

        def ended() -> None:
            if not self.linkage and make is not _empty:
                self.new()

        if self.free:
            self._jobs.run(title, work, take, failed=self._notice.error, ended=ended, key=_FILE_JOB, urgent=True)

    def _adopt(self, linkage: "Linkage") -> None:
        if self.linkage:
            self._notice.clear()
        self._jobs.abandon()
        self._let_go()
        self.linkage = linkage
        self._remember()
        if linkage.path == _demo_path() and linkage.source("a") and not linkage.read_only:
            self._notice.inform("This is the demo as you left it.", "Start again…", self._restart_demo)
        if self._first_run.under_way:
            self._wait_for_first_run()
        self.opened.emit()

    def _wait_for_first_run(self) -> None:
        """As a job, so that those behind it wait too."""
        message = f"linkreview is {EXPLANATION}."

        def ended() -> None:
            if self._notice.text == message:
                self._notice.clear()

        self._jobs.run("First run", self._first_run.wait, ended=ended)
        if not self._notice.text:
            self._notice.inform(message)

    def _show_batch(self, window: QWidget) -> None:
        """A batch has a window of its own. One who was only handed a batch sees no other."""
        theme().dress(window)
        window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        _batch_windows.append(window)
        window.destroyed.connect(lambda: _batch_windows.remove(window))
        if window.height() >= window.screen().availableSize().height():
            window.setWindowState(Qt.WindowState.WindowMaximized)  # or its frame would push it off the screen
        window.show()
        self._notice.clear_error()
        if not (self.linkage and (self.linkage.path or self.unsaved)):
            self._window.close()

    def _let_go(self) -> None:
        if self.linkage:
            self.closing.emit()
            self.linkage.close()
            self.linkage = None

    def _remember(self) -> None:
        if self.linkage and self.linkage.path:
            set_recent_projects([self.linkage.path, *recent_projects()])


def _empty(progress: Progress) -> "Linkage":
    from linkreview.project.linkage import Linkage

    return Linkage()


def dropped_project(dropped: QMimeData) -> Path | None:
    paths = (Path(url.toLocalFile()) for url in dropped.urls())
    return next((path for path in paths if path.suffix.lower() in (PROJECT_SUFFIX, BATCH_SUFFIX)), None)


def _demo_path() -> Path:
    return projects_folder().resolve() / f"Demo{PROJECT_SUFFIX}"


def _demo(progress: Progress) -> "Linkage":
    from linkreview.example import DEMO, DEMO_DESIGN, generate

    census, survey, _ = generate(DEMO).write(_made_folder() / "Example files", ("census.csv", "survey.csv"))
    linkage = _empty(progress)
    linkage.choose(linkage.chosen.replace(design=DEMO_DESIGN))
    linkage.set_file("a", census)
    linkage.set_file("b", survey)
    linkage.save_as(_demo_path())
    return linkage


def _made_folder() -> Path:
    folder = projects_folder().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"The folder {folder} could not be made: {error.strerror}.") from error
    return folder


def _unused_name(stem: str) -> Path:
    folder, names = _made_folder(), (f"{stem} ({number})" if number > 1 else stem for number in itertools.count(1))
    return next(path for name in names if not (path := folder / f"{name}{PROJECT_SUFFIX}").exists())


def _delete(project: Path) -> None:
    """It stays, and stays among the recent projects, if another program holds it."""
    with contextlib.suppress(OSError):
        project.unlink(missing_ok=True)
        journal_of(project).unlink(missing_ok=True)
        set_recent_projects([path for path in recent_projects() if path != project])
