"""The shell around the pages: projects, steps, menus and closing."""

import sys
import time
from functools import partialmethod
from pathlib import Path

import pytest
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLabel,
    QTabBar,
)

from linkreview.core import warmup
from linkreview.gui import help
from linkreview.gui.pages import PAGES
from linkreview.gui.preferences import preferences, projects_folder, recent_projects
from linkreview.gui.review.batch_window import BatchWindow
from linkreview.gui.theme import DARK, colours
from linkreview.project.linkage import Linkage
from linkreview.review.batches.shares import Plan, needed_columns
from linkreview.review.project_review import send_to_review
from tests.project.made import written

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture(scope="module")
def sampled(example_files):
    linkage = Linkage()
    linkage.set_file("a", example_files / "a.csv")
    linkage.set_file("b", example_files / "b.csv")
    linkage.run()
    return linkage


@pytest.fixture
def project(sampled, tmp_path):
    sampled.save_as(tmp_path / "original.linkreview")
    copy = tmp_path / "job.linkreview"
    copy.write_bytes(sampled.path.read_bytes())
    return copy


def marks(window):
    return [step.status.mark for step in window.step_bar.steps.values()]


def test_a_new_project_gets_a_file_with_its_first_input_and_naming_it_leaves_no_copy(
    open_window, example_files, settle, answers, qtbot, tmp_path
):
    window = open_window()
    linkage = window.workspace.linkage
    assert not projects_folder().exists()
    linkage.set_file("a", example_files / "a.csv")
    settle(window)
    assert list(projects_folder().glob("*.linkreview")) == [linkage.path] and window.save_button.isVisible()

    named = tmp_path / "census.linkreview"
    answers += [named, ["Save without encrypting"]]
    qtbot.keyClick(window, Qt.Key.Key_S, CONTROL)
    settle(window)
    assert recent_projects() == [linkage.path] == [named]
    assert not list(projects_folder().glob("*.linkreview"))
    assert window.windowTitle() == "census – linkreview" and not window.save_button.isVisible()


@pytest.mark.parametrize("hindrance", [None, "another window", "the system"])
def test_encrypting_an_unnamed_project_removes_the_plain_one_or_else_says_where_it_is(
    hindrance, open_window, example_files, settle, answers, qtbot, tmp_path, monkeypatch
):
    window = first = open_window()
    first.workspace.linkage.set_file("a", example_files / "a.csv")
    settle(first)
    plain = first.workspace.linkage.path
    if hindrance == "another window":
        window = open_window(plain)
    elif hindrance:
        monkeypatch.setattr(Path, "unlink", partialmethod(_unlink_all_but, plain))

    def leave_a_journal():
        if not hindrance:
            Path(f"{plain}-journal").write_bytes(bytes(512) + b"plain pages")

    window.workspace.linkage.listen(leave_a_journal)
    answers += [tmp_path / "safe.linkreview", ["four odd words", "four odd words", "Encrypt"]]
    qtbot.keyClick(window, Qt.Key.Key_S, CONTROL)
    settle(window)
    assert window.workspace.linkage.encrypted
    if hindrance:
        assert plain.exists() and plain in recent_projects() and f"{plain}, is not encrypted" in window.notice.text
    else:
        assert not list(projects_folder().iterdir()) and not window.notice.text


def _unlink_all_but(path, held, missing_ok=False, unlink=Path.unlink):
    """As Windows does while another program has the file open."""
    if path == held:
        raise PermissionError(13, "The file is being used by another process")
    unlink(path, missing_ok)


def test_a_project_is_encrypted_when_named_and_opens_only_with_its_passphrase(
    open_window, project, settle, answers, qtbot, tmp_path
):
    window, locked = open_window(project), tmp_path / "locked.linkreview"
    for again in ("four odd wards", "four odd words"):
        assert not locked.exists()
        answers += [locked, ["four odd words", again, "Encrypt"]]
        qtbot.keyClick(window, Qt.Key.Key_S, CONTROL | Qt.KeyboardModifier.ShiftModifier)
        settle(window)
    assert window.status.place.text() == "Saved, encrypted, in locked.linkreview"
    assert "is not encrypted" in window.notice.text and b"SQLite" not in locked.read_bytes()
    window.close()

    answers += [["wrong", "Open"], ["Cancel"]]
    assert open_window(locked).workspace.linkage.path is None
    answers += [["wrong", "Open"], ["four odd words", "Open"]]
    assert len(open_window(locked).workspace.linkage.links()) > 300 and not answers


def test_with_nowhere_to_keep_decisions_the_review_page_cannot_be_reached(open_window, example_files, settle):
    projects_folder().parent.mkdir(exist_ok=True)
    projects_folder().write_text("a file where the folder should be")
    window = open_window()
    window.workspace.linkage.set_file("a", example_files / "a.csv")
    window.workspace.go_to("review")
    settle(window)
    assert "Choose where to keep this project" in window.notice.text
    assert window.pages.name == "files" and not window.step_bar.steps["review"].isEnabled()


def test_it_reopens_on_the_page_where_it_was_closed(open_window, project, qtbot, settle):
    window = open_window(project)
    qtbot.keyClick(window, Qt.Key.Key_3, CONTROL)
    settle(window)
    window.close()

    window = open_window()
    qtbot.mouseClick(window.notice.button, Qt.MouseButton.LeftButton)
    settle(window)
    assert window.workspace.linkage.path == project and not window.workspace.linkage.read_only
    assert type(window.page).__name__ == "ProbabilitiesPage" and window.step_bar.steps["probabilities"].isChecked()


def test_a_change_marks_the_later_steps_and_covers_their_results(open_window, project, settle):
    window = open_window(project)
    linkage = window.workspace.linkage
    assert marks(window)[:3] == ["done"] * 3
    linkage.set_w0(linkage.blocks.w0 + 3)
    settle(window)
    assert marks(window) == ["done", *["stale"] * 4]
    assert window.show_page("review").covered and window.show_page("results").covered


def test_a_file_that_is_no_project_is_refused_and_the_open_one_stays(open_window, project, answers, qtbot, settle):
    window = open_window(project)
    answers.append(project.with_name("notes.linkreview"))
    answers[0].write_text("not a project")
    qtbot.keyClick(window, Qt.Key.Key_O, CONTROL)
    settle(window)
    assert "notes.linkreview" in window.notice.text and window.notice.failed
    assert window.workspace.linkage.path == project and window.page.isEnabled()


def test_a_project_that_is_open_elsewhere_says_so(open_window, project):
    with Linkage.open(project):
        window = open_window(project)
        assert "(read only)" in window.windowTitle() and window.notice.text == window.workspace.linkage.read_only


def test_closing_in_the_middle_of_a_job_stops_it_and_frees_the_project(open_window, project):
    def endless(progress):
        while True:
            progress.check()
            time.sleep(0.002)

    window = open_window(project)
    job = window.page.run("Endless", endless)
    window.close()
    assert not job.worker.is_alive()
    with Linkage.open(project) as again:
        assert not again.read_only


def test_a_first_run_compiles_in_another_process_and_says_why(open_window, monkeypatch, qtbot):
    window = open_window()
    monkeypatch.setattr(warmup, "is_warm", lambda: False)
    monkeypatch.setattr(warmup, "command", lambda: [sys.executable, "-c", "import time; time.sleep(100)"])
    qtbot.keyClick(window, Qt.Key.Key_N, CONTROL)
    qtbot.waitUntil(lambda: "only once" in window.status.activity.text())
    qtbot.waitUntil(lambda: window.page is not None and window.page.isEnabled())
    start = time.monotonic()
    window.close()
    assert time.monotonic() - start < 50


def test_the_chosen_theme_is_used_and_remembered(open_window):
    window = open_window()
    next(action for action in window.actions() if action.text() == "&Dark").trigger()
    assert colours() is DARK and preferences().value("theme") == "dark"


def test_help_opens_on_the_current_page_and_lists_its_keys(open_window, project, qtbot):
    window = open_window(project)
    window.show_page("review")
    qtbot.keyClick(window, Qt.Key.Key_Slash, CONTROL)
    listed = window.findChild(help.Shortcuts)
    assert {where for where, _, _ in listed.rows} == {"This page", "Everywhere"}
    listed.close()
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    qtbot.keyClick(window, Qt.Key.Key_F1)
    assert window.menus.manual.reader.toPlainText().startswith(help.topics()["reviewing.md"])
    assert set(help.TOPIC_OF_PAGE.values()) <= set(help.topics())


def test_a_batch_opens_in_a_window_of_its_own_and_a_damaged_one_is_refused(
    open_window, project, tmp_path, settle, answers
):
    window = open_window(project)
    page = window.show_page("review")
    settle(window)
    send_to_review(page.linkage, page.review.candidates.pairs([0]), "So that the queue is not empty")
    plan = Plan(("Bo",), needed_columns(page.review), twice=0)
    (handout,) = written(page.review, plan, tmp_path)

    (tmp_path / "cut.linkbatch").write_bytes((tmp_path / handout.name).read_bytes()[:3000])
    answers += [[handout.passphrase, "Open"]] * 2
    window.projects.open(tmp_path / "cut.linkbatch")
    settle(window)
    assert "cut.linkbatch" in window.notice.text

    window.projects.open(tmp_path / handout.name)
    settle(window)
    (batch,) = (each for each in QApplication.topLevelWidgets() if isinstance(each, BatchWindow) and each.isVisible())
    assert batch.view.desk.reviewer == "Bo" and window.workspace.linkage.path == project and not window.notice.failed
    batch.close()


# A 1366 × 768 screen at 100% and at 125%, less the title bar and the taskbar, in Qt's units.
SMALL_LAPTOPS = [QSize(1366, 700), QSize(1093, 550)]


def cut_off(window):
    """The buttons, tabs and one-line labels on show that have less room than their words need."""
    widgets = [each for kind in (QAbstractButton, QTabBar, QLabel) for each in window.findChildren(kind)]
    return [
        (type(each).__name__, each.accessibleName() or getattr(each, "text", str)())
        for each in widgets
        if each.isVisible()
        and not getattr(each, "wordWrap", bool)()
        and each.width() < (each.sizeHint() if isinstance(each, QTabBar) else each.minimumSizeHint()).width()
    ]


def squashed(window):
    """The boxes and buttons on show that are too low for their words."""
    kinds = QAbstractButton, QAbstractSpinBox, QComboBox
    widgets = [each for kind in kinds for each in window.findChildren(kind) if each.isVisible()]
    return [each.accessibleName() for each in widgets if each.height() < each.minimumSizeHint().height() - 2]


def assert_fits(window, settle):
    """With each tab of the page in turn."""
    bars = [bar for bar in window.page.findChildren(QTabBar) if bar.isVisible()]
    tabs = [(bar, tab) for bar in bars for tab in reversed(range(bar.count()))]
    for room in SMALL_LAPTOPS:
        window.resize(room)
        for bar, tab in tabs or [(QTabBar(), 0)]:
            bar.setCurrentIndex(tab)
            settle(window)
            for _ in range(5):  # a scrolling area takes several turns to follow what it holds
                QApplication.processEvents()
            assert window.size() == room == room.expandedTo(window.minimumSizeHint()), bar.tabText(tab)
            assert not cut_off(window) + squashed(window), bar.tabText(tab)


def test_an_untitled_project_fits_a_small_laptop(open_window, settle, example_files):
    window = open_window()
    assert_fits(window, settle)
    for side in "ab":
        window.workspace.linkage.set_file(side, example_files / f"{side}.csv")
    settle(window)
    window.notice.clear()
    assert window.save_button.isVisible()
    assert_fits(window, settle)


@pytest.mark.parametrize("name", PAGES)
def test_each_page_fits_a_small_laptop_and_names_its_controls(name, open_window, project, settle):
    window = open_window(project)
    page = window.show_page(name)
    settle(window)
    window.save_button.show()  # as with an untitled project
    assert_fits(window, settle)
    kinds = (QAbstractButton, QAbstractItemView, QAbstractSlider, QAbstractSpinBox, QComboBox)
    controls = [widget for kind in kinds for widget in page.findChildren(kind) if widget.isVisible()]
    nameless = [
        widget
        for widget in controls
        if widget.focusPolicy() != Qt.FocusPolicy.NoFocus
        and not (widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text()))
    ]
    assert controls and not nameless
