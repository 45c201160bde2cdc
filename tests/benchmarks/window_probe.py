"""The process that the window benchmark watches: the real `linkreview` command, with a stopwatch in its event loop."""

import json
import os
import sys
import time
from pathlib import Path

from PySide6.QtCore import QCoreApplication, Qt, QTimer

from linkreview import cli
from linkreview.gui.application import Application
from linkreview.gui.widgets import dialogs

TICK_MS = 5
KEYS = 40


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
    yield from at_the_desk(window)


def sitting(window):
    yield from every_page(window, ("files", "blocks", "probabilities", "results", "review"))
    yield from at_the_desk(window)
    yield from every_tab(window, ("review", "blocks", "probabilities", "files"))
    yield from on_the_heatmap(window)
    yield from through_the_lists(window)


def every_tab(window, names):
    for name in names:
        yield from every_page(window, [name])
        tabs = window.page.tabs
        for place in (*range(1, tabs.count()), 0):
            if tabs.isTabVisible(place):
                tabs.setCurrentIndex(place)
                # Counting every pass's pairs takes longer than all the other tabs together, so it is timed apart.
                yield "the Blocking tab" if tabs.tabText(place) == "Blocking" else f"the tabs of {name.title()}"


def at_the_desk(window):
    """Each decision is undone afterwards, so the project has the same queue next time."""
    from linkreview.review.lists import ListName

    yield from every_page(window, ["review"])
    dialogs.ask = lambda *question: question[-1]
    view, steps = window.page.view, 0
    for name in (ListName.QUEUE, ListName.HOUSEHOLDS):
        view.open_list(name)
        yield "opening a queue"
        for key in ("accept", "reject") * (KEYS // 2):
            if view.desk.subject:
                view.commands[key].trigger()
                steps += 1
                yield f"a key in {name.value}"
    for _ in range(steps):
        view.undo()
        yield "undo"


def on_the_heatmap(window):
    yield from every_page(window, ["blocks"])
    page = window.page
    heatmap = page.map.heatmap
    for act in (heatmap.show_whole, *[lambda: heatmap.zoom(4)] * 8, page.map.show_contested):
        act()
        yield "moving on the heatmap"
    for _ in range(5):
        page._open_next(1)
        yield "the next contested block"
    for choice, values in ((page.map.mode, ("probability", "weights")), (page.map.order, ("files", "blocks"))):
        for value in values:
            choice.set_value(value)
            page.map._choose()
            yield "another picture"


def through_the_lists(window):
    from linkreview.review.lists import ListName

    yield from every_page(window, ["review"])
    view = window.page.view
    for name in (ListName.ALL, ListName.LEFTOVERS, ListName.UNLINKED_A, ListName.UNLINKED_B):
        view.open_list(name)
        yield f"the list {name.value}"
    for _ in range(3):
        view.commands["next"].trigger()
        yield "the next unlinked record"
    table, fields = view.desk.journal.records[0].table, view.desk.review.fields
    for row in range(5, len(table), len(table) // 4):
        names = " ".join(table[field.columns[0][0]][row] for field in fields[:2])
        for what, text in (("names", names), ("an id", view.desk.journal.records[0].ids[row])):
            view.case.search.setText(text)
            view.case.search.returnPressed.emit()
            yield f"{'first search' if row == 5 else 'searching A'} for {what}"
    view.open_list(ListName.QUEUE)
    yield "opening a queue"
    view.list.search.setText(names.split()[0])
    view.list.search.returnPressed.emit()
    yield "searching the queue"
    view.open_list(ListName.QUEUE)
    yield from every_page(window, ["files"])


def every_page(window, names):
    for name in names:
        window.go_to(name)
        yield f"showing {name.title()}"


class Probe:
    """For each time that a step is taken, it notes how long until all was drawn, and every gap between two ticks."""

    def __init__(self, window, script):
        self.window, self.script = window, script
        self.found = {"shown": None, "steps": {}}
        self.calm_ticks, self.last = 0, clocks()
        self.begin("starting", self.last)
        self.timer = QTimer(interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self.tick)
        self.timer.start()

    def begin(self, name, began):
        self.name, self.began = name, began
        self.step = self.found["steps"].setdefault(name, {"stalls": [], "times": []})

    def tick(self):
        now = clocks()
        if self.found["shown"] is None:
            if self.window.windowHandle().isExposed():
                self.found["shown"] = time.time() - float(os.environ["STARTED"])
                self.last = now
            return
        self.step["stalls"].append((now[0] - self.last[0], now[1] - self.last[1]))
        self.last = now
        self.calm_ticks = self.calm_ticks + 1 if self.window.settled else 0
        if self.calm_ticks == 1:
            QCoreApplication.sendPostedEvents()  # the painting that is due
            self.ended = clocks()
        if self.calm_ticks == 10:
            self.calm_ticks = 0
            self.step["times"].append((self.ended[0] - self.began[0], self.ended[2] - self.began[2]))
            if name := next(self.script, None):
                self.begin(name, now)
            else:
                print(json.dumps(self.found), flush=True)
                self.timer.stop()
                self.window.close()


def clocks():
    return time.perf_counter(), time.thread_time(), time.process_time()


def watch(subject):
    show_window = Application.show_window

    def show_and_watch(application, project, demo):
        show_window(application, project, demo)
        window = application.window
        application.probe = Probe(window, sitting(window) if project else whole_job(window, subject))
        sys.excepthook = lambda *fault: (sys.__excepthook__(*fault), application.exit(1))

    Application.show_window = show_and_watch
    sys.argv[1:] = [] if subject.is_dir() else [str(subject)]
    cli.main()


if __name__ == "__main__":
    watch(Path(sys.argv[1]))
