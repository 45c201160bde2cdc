"""The main job on the demo, as an analyst does it: only clicks and keys go in."""

import csv

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QPushButton

from linkreview.example import DEMO
from linkreview.gui.preferences import projects_folder
from linkreview.results.summary import summary

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {(row["id_a"], row["id_b"]): row for row in csv.DictReader(file)}


class Analyst:
    def __init__(self, window, qtbot, settle):
        self.window, self.qtbot, self.settle = window, qtbot, settle

    def click(self, button):
        assert button.isVisible() and button.isEnabled()
        self.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)
        self.wait()

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.qtbot.keyClick(QApplication.focusWidget() or self.window, key, modifier)
        self.wait()

    def drag(self, widget, start, pixels):
        self.qtbot.mousePress(widget, Qt.MouseButton.LeftButton, pos=start)
        self.qtbot.mouseMove(widget, start + QPoint(pixels, 0))
        self.qtbot.mouseRelease(widget, Qt.MouseButton.LeftButton, pos=start + QPoint(pixels, 0))
        self.wait()

    def wait(self):
        self.settle(self.window)
        assert not self.window.notice.failed and not self.window.page.notice.failed

    def page(self, name):
        assert self.window.pages.name == name and not self.window.page.covered
        return self.window.page

    def pair_on_show(self):
        linkage, (a, b) = self.window.workspace.linkage, self.page("review").desk.pair
        return linkage.records("a").ids[a], linkage.records("b").ids[b]


@pytest.fixture
def sit_down(open_window, qtbot, settle):
    return lambda *project, **demo: Analyst(open_window(*project, **demo), qtbot, settle)


def test_from_the_demo_to_an_exported_file_and_a_reopened_project(sit_down, answers, tmp_path):
    analyst = sit_down(demo=True)
    window, linkage = analyst.window, analyst.window.workspace.linkage
    truth = read(projects_folder() / "Example files" / "truth.csv").keys()
    analyst.click(analyst.page("files").go)

    blocks = analyst.page("blocks")
    suggested, slider = linkage.blocks, blocks.threshold.slider
    handle = slider.mapFromScene(slider.plotItem.vb.mapViewToScene(QPoint(round(suggested.w0), 1)))
    analyst.drag(slider.viewport(), handle, 25)
    assert linkage.blocks.w0 > suggested.w0 and linkage.blocks.candidates < suggested.candidates
    analyst.click(blocks.next)

    assert linkage.posterior.diagnostics.converged
    analyst.click(analyst.page("probabilities").next)

    waiting = len(linkage.links().awaiting)
    assert 12 <= waiting <= 150
    first = analyst.pair_on_show()
    analyst.press(Key.Key_R if first in truth else Key.Key_A)
    analyst.press(Key.Key_Z, CONTROL)
    assert analyst.pair_on_show() == first
    analyst.press(Key.Key_E)
    decided = {}
    for _ in range(8):
        pair = analyst.pair_on_show()
        assert pair not in decided
        decided[pair] = pair in truth
        analyst.press(Key.Key_A if decided[pair] else Key.Key_R)
    assert set(decided.values()) == {True, False} and len(linkage.links().awaiting) < waiting - 4

    analyst.click(window.step_bar.steps["results"])
    answers.append(tmp_path / "links.csv")
    analyst.click(analyst.page("results").export)
    links = read(tmp_path / "links.csv")
    accepted = {pair for pair, row in links.items() if row["status"] == "accepted"}
    assert accepted == {pair for pair, same in decided.items() if same} == links.keys() & decided.keys()
    assert {row["status"] for row in links.values()} == {"auto", "accepted"}
    assert len({a for a, _ in links}) == len({b for _, b in links}) == len(links)
    assert len(links.keys() - truth) < 0.005 * len(links) and len(links.keys() & truth) > 0.96 * len(truth)

    population = summary(linkage)["population"]
    low, high = population["interval"]
    assert population["census_count"] < low < DEMO.size_a < high < 1.07 * low

    answers += [tmp_path / "job.linkreview", ["Save without encrypting"]]
    analyst.press(Key.Key_S, CONTROL | Qt.KeyboardModifier.ShiftModifier)
    window.close()

    analyst = sit_down(tmp_path / "job.linkreview")
    answers.append(tmp_path / "again.csv")
    analyst.click(analyst.page("results").export)
    assert (tmp_path / "again.csv").read_bytes() == (tmp_path / "links.csv").read_bytes()
    analyst.press(Key.Key_4, CONTROL)
    assert analyst.pair_on_show() not in decided


def test_the_demo_is_one_project_that_reopens_until_it_is_started_again(sit_down, answers):
    first = sit_down(demo=True).window
    first.workspace.linkage.set_w0(3)
    first.close()
    analyst = sit_down(demo=True)
    window = analyst.window
    assert window.workspace.linkage.chosen.blocks.w0 == 3 and "as you left it" in window.notice.text
    answers.append("Delete it and start again")
    analyst.click(next(each for each in window.notice.findChildren(QPushButton) if each.text() == "Start again…"))
    assert window.workspace.linkage.chosen.blocks.w0 is None and not window.notice.text
    assert [path.name for path in projects_folder().glob("*.linkreview")] == ["Demo.linkreview"]
