"""Fixtures for tests of the window. Nothing of the user's is touched, and no thread or fault goes unnoticed."""

import gc
import shutil
import threading
from pathlib import Path

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton

from linkreview.core.errors import InputError
from linkreview.core.settings import Settings
from linkreview.gui import job_runner
from linkreview.gui.passphrase_dialog import PassphraseDialog
from linkreview.gui.theme import theme
from linkreview.gui.widgets import dialogs
from linkreview.gui.workspace import Workspace
from linkreview.project.linkage import Linkage
from linkreview.project.state import Stage
from tests.project.made import sampled

PATIENCE_MS = 180_000  # the first test to need a kernel compiles it


@pytest.fixture(autouse=True)
def isolated(qapp, tmp_path, monkeypatch):
    """Yields the faults of the program that jobs met; a test that expects one takes it off the list."""
    monkeypatch.setenv("LINKREVIEW_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("LINKREVIEW_THEME", raising=False)
    theme().use("light")
    faults, in_words = [], job_runner.in_words

    def noted(error):
        if not isinstance(error, InputError):
            faults.append(error)
        return in_words(error)

    monkeypatch.setattr(job_runner, "in_words", noted)
    threads = set(threading.enumerate())
    gc.disable()  # as in the application: a collection on a worker would delete Qt objects there
    yield faults
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(1)
    gc.enable()
    if faults:
        raise faults[0]
    assert not [thread.name for thread in set(threading.enumerate()) - threads if not thread.daemon]


@pytest.fixture(autouse=True)
def answers(monkeypatch):
    """What the next questions of `dialogs` are answered with, in order. An unexpected question fails the test."""
    waiting = []

    def answer(parent, title, *arguments, **options):
        assert waiting, f"no answer is ready for the dialog '{title}'"
        return waiting.pop(0)

    for name in ("ask", "ask_choice", "ask_text", "ask_number", "ask_open", "ask_open_many", "ask_save", "ask_folder"):
        monkeypatch.setattr(dialogs, name, answer)

    def type_passphrase(dialog):
        """An answer is what to type in each box, and then the button to press."""
        *texts, verb = answer(None, dialog.windowTitle())
        dialog.show()
        for box, text in zip(dialog.boxes, texts, strict=False):
            QTest.keyClicks(box, text)
        (pressed,) = (each for each in dialog.findChildren(QPushButton) if each.text() == verb)
        QTest.mouseClick(pressed, Qt.MouseButton.LeftButton)
        dialog.hide()
        dialog.parent().activateWindow()
        return dialog.result()

    monkeypatch.setattr(PassphraseDialog, "exec", type_passphrase)
    return waiting


@pytest.fixture(scope="session")
def _finished_project(example_files, tmp_path_factory):
    path = tmp_path_factory.mktemp("finished") / "example.linkreview"
    sampled(example_files, Settings(), path).close()
    return path


@pytest.fixture
def finished(_finished_project, tmp_path):
    """A fresh copy of a run on the example with nothing set, open."""
    with Linkage.open(Path(shutil.copy(_finished_project, tmp_path))) as linkage:
        linkage.run(Stage.COMPARE)
        yield linkage


@pytest.fixture
def settle(qtbot):
    """Wait until a page or a window has no job left, and has drawn the results."""

    def wait(widget):
        watched = widget if hasattr(widget, "settled") else widget.workspace
        for _ in range(2):
            QApplication.processEvents()
            qtbot.waitUntil(lambda: watched.settled, timeout=PATIENCE_MS)

    return wait


def _activate(widget, qtbot):
    widget.show()
    widget.activateWindow()
    qtbot.waitUntil(widget.isActiveWindow)


@pytest.fixture
def show_page(isolated, qtbot):
    """Show one page on a linkage, without the main window."""
    pages = []

    def show(page_class, linkage):
        page = page_class(Workspace(linkage))
        pages.append(page)
        theme().dress(page)
        page.resize(1366, 640)
        _activate(page, qtbot)
        return page

    yield show
    for page in pages:
        page.workspace.detach()
        page.workspace.jobs.close()
        page.close()
        page.deleteLater()


@pytest.fixture
def open_window(isolated, qtbot, settle, monkeypatch):
    """Show the main window on a project, on the demo, or on nothing yet."""
    from linkreview.core import warmup
    from linkreview.gui.window import MainWindow

    monkeypatch.setattr(warmup, "is_warm", lambda: True)  # tests compile only the kernels that they use
    windows = []

    def show(project=None, demo=False):
        window = MainWindow()
        windows.append(window)
        window.resize(1366, 740)
        _activate(window, qtbot)
        window.start(project, demo)
        settle(window)
        return window

    yield show
    for window in windows:
        window.close()
        window.deleteLater()
