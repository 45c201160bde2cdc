import csv

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from linkreview.duplicates.resolution import merged_count
from linkreview.gui.duplicates.dialog import DuplicatesDialog
from linkreview.gui.review.checker import PairChecker
from tests.duplicates.repeated import NARROW_BAND, TWICE, file_with_repeats


def test_find_review_choose_merge_save_and_undo(open_window, qtbot, settle, answers, tmp_path):
    window = open_window()
    linkage, (file, _) = window.workspace.linkage, file_with_repeats()
    linkage.choose(NARROW_BAND)
    linkage.set_table("a", file)
    page = window.show_page("files")

    def click(button):
        assert button.isEnabled()
        qtbot.mouseClick(button, Qt.MouseButton.LeftButton)
        settle(window)

    def opened():
        settle(window)
        click(page.cards["a"].duplicates)
        return next(dialog for dialog in page.findChildren(DuplicatesDialog) if dialog.isVisible())

    dialog = opened()
    assert dialog.merge_button.text() == f"Merge {TWICE} duplicates"
    assert not linkage.is_merged("a")

    click(dialog.check_button)
    checker = window.findChild(PairChecker)
    assert checker.isVisible() and not dialog.isVisible()
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    qtbot.keyClicks(checker, "rr")
    QTest.keySequence(checker, "Ctrl+Z")
    assert (checker.place, [action.kind for action in linkage.log]) == (1, ["decide", "decide", "undo"])
    click(checker.finish_button)
    assert dialog.isVisible()
    assert dialog.merge_button.text() == f"Merge {TWICE - 1} duplicates"

    model = dialog.table.model()
    line = next(line for line in range(2) if model.index(line, 1).data() == "duplicate")
    chosen = model.index(line, 2).data()
    dialog.table.selectRow(line)
    click(dialog.keep_button)
    assert model.index(line, 1).data() == "kept"
    qtbot.keyClick(dialog.rules.rule, Qt.Key.Key_Down)
    settle(window)
    assert [model.index(2, column).data() for column in (1, 2)] == ["merged record", chosen]
    click(dialog.merge_button)
    assert merged_count(linkage, "a") == TWICE - 1

    dialog = opened()
    answers.append(tmp_path / "clusters.csv")
    click(dialog.save_button)
    rows = list(csv.DictReader((tmp_path / "clusters.csv").read_text("utf-8-sig").splitlines()))
    assert len(rows) == len(file)
    assert sum(row["cluster"] == chosen for row in rows) == 2
    click(dialog.undo_button)
    assert not linkage.is_merged("a")
    dialog.reject()
