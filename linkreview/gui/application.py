"""The process that the windows live in."""

import gc
import os
import signal
import sys
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QEvent, QMessageLogContext, QObject, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from linkreview.core.resources import resource
from linkreview.gui.faults import in_words
from linkreview.gui.preferences import chosen_theme
from linkreview.gui.system import NO_SCREEN
from linkreview.gui.theme import theme
from linkreview.gui.window import MainWindow

# Drawing takes the interpreter's lock back hundreds of times a frame, and waits this long for a busy worker each time.
_SWITCH_SECONDS = 0.0002
_COLLECT_EVERY_MS = 150
MOST_QT_CLASSES = 2000


class Application(QApplication):
    def __init__(self) -> None:
        qInstallMessageHandler(_exit_without_a_screen)
        super().__init__(["linkreview"])
        qInstallMessageHandler(None)
        self.setApplicationName("linkreview")
        self.setDesktopFileName("linkreview")
        self.setWindowIcon(QIcon(str(resource("icons", "linkreview.svg"))))
        theme().use(chosen_theme())
        self.window = MainWindow()
        sys.setswitchinterval(_SWITCH_SECONDS)
        sys.excepthook = self._show_fault
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: QTimer.singleShot(0, self.closeAllWindows))

        # Python would collect cycles on whichever thread is allocating, and Qt objects must die on this one. Only young
        # objects are collected here, which is quick; the window makes a full collection when it lets go of a project.
        gc.disable()
        _make_room_for_classes()
        collector = QTimer(self, interval=_COLLECT_EVERY_MS)
        collector.timeout.connect(lambda: gc.collect(1))
        collector.start()

    def show_window(self, project: Path | None, demo: bool) -> None:
        self.window.show_as_last_time()
        self.window.start(project, demo)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):  # how macOS hands over a double-clicked file
            self.window.projects.open(Path(event.file()))
            return True
        return super().event(event)

    def _show_fault(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        notice = getattr(self.activeWindow(), "notice", self.window.notice)
        notice.error(in_words(error))


def _make_room_for_classes() -> None:
    """Before Python 3.12, PySide keeps its classes in a hash table that this thread reads with no lock.

    The pages are imported on a worker, and if that made the table grow during a painting, the process would crash.
    """
    if sys.version_info < (3, 12):
        for _ in range(MOST_QT_CLASSES):
            type("Placeholder", (QObject,), {})
        gc.collect(0)


def _exit_without_a_screen(kind: QtMsgType, context: QMessageLogContext, message: str) -> None:
    if kind == QtMsgType.QtFatalMsg:
        print(NO_SCREEN, file=sys.stderr, flush=True)
        os._exit(2)  # Qt aborts as soon as this returns
    print(message, file=sys.stderr)
