"""From a key press to the next pair on the screen, saving and rival updates included; and search."""

import argparse
import gc
import os
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np

from linkreview.example import Recipe, generate
from linkreview.project.journal.decisions import Decision
from linkreview.project.linkage import Linkage
from linkreview.review.lists import ListName, View
from linkreview.review.project_review import open_desk
from tests.benchmarks.review_order import linked
from tests.public_sets import public_set
from tests.review.made import pair_truly

PRESSES = 300
PATIENCE_SECONDS = 120
EARLIER_DECISIONS = 10_000


def decide_many(path, wanted):
    """Each is a step of its own, on the most doubtful pairs first. Every other one of the queue is left to be timed."""
    with Linkage.open(path) as linkage:
        desk = open_desk(linkage, "earlier")
        truth, candidates = set(map(tuple, linkage.truth.tolist())), desk.review.candidates
        doubtful = candidates.pairs(np.argsort(abs(desk.review.probability - 0.5), kind="stable"))
        pairs = (pair for pair in map(tuple, doubtful[: 4 * wanted : 2].tolist()) if not desk.journal.state(pair))
        decisions = [Decision(*pair, "accept" if pair in truth else "reject") for pair in pairs]
        decisions = [decision for decision in decisions if not desk.journal.conflicts([decision])][:wanted]
        linkage.record([desk.journal.draft([decision], "earlier") for decision in decisions])


class Sitting:
    """The main window on a project, at the Review page."""

    def __init__(self, path):
        from PySide6.QtWidgets import QApplication

        from linkreview.gui.theme import theme
        from linkreview.gui.widgets import dialogs
        from linkreview.gui.window import MainWindow

        self.application = QApplication.instance() or QApplication(["benchmark"])
        theme().use("light")
        dialogs.ask = lambda *question: question[-1]  # a link that the truth contradicts is overturned
        self.window = MainWindow()
        self.window.resize(1366, 740)
        self.window.show()
        self.window.start(path, False)
        self.wait(lambda: self.window.workspace and self.window.workspace.settled)
        self.page = self.window.show_page("review")
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)
        self.wait(lambda: self.page.view.desk and self.page.workspace.settled)
        self.truth = set(map(tuple, self.page.linkage.truth.tolist()))

    def wait(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline, "the window never became ready"
            self.application.processEvents()
            time.sleep(0.001)

    def timed(self, act):
        """Seconds on the clock and of this process's work, until all that follows has been painted."""
        start = time.perf_counter(), time.process_time()
        act()
        self.application.processEvents()
        self.wait(lambda: self.page.workspace.settled)
        self.application.processEvents()
        return time.perf_counter() - start[0], time.process_time() - start[1]

    def press(self, key):
        from PySide6.QtTest import QTest

        steps = len(self.page.linkage.log)
        taken = self.timed(lambda: QTest.keyClick(self.page.view.list.table, key))
        assert len(self.page.linkage.log) == steps + 1, "the key decided nothing"
        return taken

    def review(self):
        desk = self.page.desk
        return [self.press("a" if desk.subject in self.truth else "r") for _ in range(PRESSES) if desk.subject]

    def review_households(self):
        self.timed(lambda: self.page.view.show_view(View(ListName.HOUSEHOLDS)))
        desk = self.page.desk
        return [self.press("a" if pair_truly(desk, self.truth)[0] else "r") for _ in range(PRESSES) if desk.subject]

    def search(self):
        """For the values of sampled records: in the list of every candidate, and in the whole other file."""
        view, desk = self.page.view, self.page.desk
        table = desk.journal.records[0].table
        rows = np.random.default_rng(1).integers(len(table), size=15).tolist()
        queries = [" ".join(table[field.columns[0][0]][row] for field in desk.review.fields[:2]) for row in rows]

        def enter(box, text):
            box.setText(text)
            box.returnPressed.emit()

        self.timed(lambda: view.show_view(View(ListName.ALL)))
        in_list = [self.timed(lambda text=text: enter(view.list.search, text)) for text in queries]
        self.timed(lambda: view.show_view(View(ListName.UNLINKED_B)))
        in_file = [self.timed(lambda text=text: enter(view.case.search, text)) for text in queries]
        candidates = [self.timed(view.commands["next"].trigger) for _ in queries]
        self.timed(lambda: view.show_view(View()))
        return in_list, in_file, candidates


def report(what, times):
    if not times:
        return
    clock, work = 1000 * np.array(times).T
    figures = (np.median(clock), clock.max(), np.median(work), work.max())
    print(f"{what:<44}{len(times):>6}" + "".join(f"{figure:>11.1f}" for figure in figures), flush=True)


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="review_keys", description=__doc__)
    parser.add_argument(
        "set", nargs="?", default="sadinle_50k", help="a public set, or a number of records to generate"
    )
    name = parser.parse_args(argv).set
    if not os.environ.get("DISPLAY"):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as home:
        os.environ["LINKREVIEW_HOME"], path = home, Path(home, "keys.linkreview")
        if name.isdigit():
            generate(Recipe(size_a=int(name), size_b=int(name))).write(Path(home))
        with linked(Path(home) if name.isdigit() else public_set(name)) as linkage:
            linkage.save_as(path)
        del linkage
        fresh = Path(shutil.copy(path, Path(home, "households.linkreview")))
        gc.collect()
        gc.disable()  # as the application does
        print(
            f"{name + ', milliseconds':<44}{'count':>6}{'median':>11}{'worst':>11}{'CPU median':>11}{'CPU worst':>11}"
        )
        sitting = Sitting(path)
        report("key press to next pair", sitting.review())
        titles = ("search of the list", "search of the other file", "best candidates in the whole other file")
        for what, times in zip(titles, sitting.search(), strict=True):
            report(what, times)
        sitting.window.close()
        if sitting.page.desk.review.has_households:
            sitting = Sitting(fresh)
            report("key press to next pair of households", sitting.review_households())
            sitting.window.close()
        decide_many(path, EARLIER_DECISIONS)
        sitting = Sitting(path)
        report(f"key press after {len(sitting.page.linkage.log):,} decisions", sitting.review())
        sitting.window.close()
