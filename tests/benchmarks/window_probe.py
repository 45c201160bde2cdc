"""The process that the window benchmark watches: the real `linkreview` command, with a stopwatch in its event loop."""

import json
import os
import sys
import time
from pathlib import Path

from PySide6.QtCore import Qt, QTimer

from linkreview import cli
from linkreview.gui.application import Application

TICK_MS = 5


def whole_job(window, folder):
    """Yields the name of each step as it takes it, and is resumed once the window has settled."""
    for side in "ab":
        window.workspace.linkage.set_file(side, folder / f"{side}.csv")
    yield "reading and suggesting"
    for page, step in (("blocks", "comparing and fitting"), ("probabilities", "sampling")):
        window.go_to(page, "run")
        yield step
    assert window.workspace.linkage.posterior, window.page.notice.text
    yield from every_page(window, ("review", "results", "files", "blocks"))


def every_page(window, names):
    for name in names:
        window.go_to(name)
        yield f"showing {name.title()}"


class Probe:
    def __init__(self, window, script):
        self.window, self.script = window, script
        self.found = {"shown": None, "steps": {}}
        self.calm_ticks = 0
        self.begin("starting")
        self.timer = QTimer(interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self.tick)
        self.timer.start()

    def begin(self, name):
        self.step = self.found["steps"][name] = {"stalls": []}
        self.began = time.perf_counter()

    def tick(self):
        now = time.perf_counter(), time.thread_time()
        if self.found["shown"] is None:
            if self.window.windowHandle().isExposed():
                self.found["shown"] = time.time() - float(os.environ["STARTED"])
                self.last = now
            return
        self.step["stalls"].append((now[0] - self.last[0], now[1] - self.last[1]))
        self.last = now
        self.calm_ticks = self.calm_ticks + 1 if self.window.settled else 0
        if self.calm_ticks == 10:
            self.calm_ticks = 0
            self.step["seconds"] = now[0] - self.began
            if name := next(self.script, None):
                self.begin(name)
            else:
                print(json.dumps(self.found), flush=True)
                self.timer.stop()
                self.window.close()


def watch(subject):
    show_window = Application.show_window

    def show_and_watch(application, project, demo):
        show_window(application, project, demo)
        window = application.window
        pages = ("probabilities", "review", "results", "files")
        application.probe = Probe(window, every_page(window, pages) if project else whole_job(window, subject))
        sys.excepthook = lambda *fault: (sys.__excepthook__(*fault), application.exit(1))

    Application.show_window = show_and_watch
    sys.argv[1:] = [] if subject.is_dir() else [str(subject)]
    cli.main()


if __name__ == "__main__":
    watch(Path(sys.argv[1]))
