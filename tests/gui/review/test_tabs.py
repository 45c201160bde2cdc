import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolButton

from linkreview.gui.review.batch_window import BatchWindow
from linkreview.gui.review.team_panel import WRITE
from linkreview.review.batches.team import handouts, open_batch
from linkreview.review.lists import ListName, View
from tests.project.made import awaiting
from tests.review.made import listed, true_pairs

LEFT = Qt.MouseButton.LeftButton


def enter(box, text):
    box.setFocus()
    box.selectAll()
    QTest.keyClicks(box, text)
    QTest.keyClick(box, Qt.Key.Key_Return)


def test_the_band_is_dragged_and_typed_and_the_queue_follows(page, linkage, press, settle, qtbot):
    before = len(page.desk.items)
    press(page, "Alt+B", "A")
    panel = page.panels["Band"]
    viewport, to_pixels = panel.plot.viewport(), panel.plot.getViewBox().mapViewToScene
    start, end = (panel.plot.mapFromScene(to_pixels(QPointF(x, 1))) for x in (linkage.settings.review.low, 0.3))
    QTest.mouseMove(viewport, start)
    QTest.mousePress(viewport, LEFT, pos=start)
    for point in ((start + end) / 2, end):
        qtbot.wait(20)
        QTest.mouseMove(viewport, point)
    QTest.mouseRelease(viewport, LEFT, pos=end)
    enter(panel.high, "0.8")
    settle(page)
    band = linkage.settings.review
    assert (band.low, band.high) == (pytest.approx(0.3, abs=0.01), 0.8)
    assert set(listed(page.desk)) == awaiting(linkage)
    assert int(panel.queue.value.text()) == len(page.desk.items) < before
    assert (linkage.log, page.covered) == ([], "")


def test_batches_go_out_are_reviewed_come_back_and_are_adjudicated(
    page, linkage, press, settle, answers, qtbot, tmp_path
):
    press(page, "Alt+T")
    team = page.panels["Team"]
    QTest.mouseClick(team.hand_out_button, LEFT)
    enter(team.dialog.reviewers, "Bo, Cy")
    enter(team.dialog.twice, "100")
    answers.extend([WRITE, tmp_path])
    QTest.mouseClick(team.dialog.go, LEFT)
    settle(page)
    paths = sorted(tmp_path.glob("*.linkbatch"))
    assert [path.stem for path in paths] == ["messy-1-Bo", "messy-2-Cy"]
    assert page.view.finished
    team.batches.selectRow(1)
    QTest.mouseClick(team.copy_button, LEFT)
    assert QApplication.clipboard().text() == team.batches.model().index(1, 5).data() == handouts(linkage)[0].passphrase
    for path, keys in zip(paths, ("a", "r"), strict=True):
        window = BatchWindow(open_batch(linkage, path))
        window.show()
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)
        QTest.keyClicks(QApplication.focusWidget(), keys + "u")
        QTest.keySequence(QApplication.focusWidget(), "Ctrl+Z")
        window.close()
        window.deleteLater()
    page.activateWindow()
    qtbot.waitUntil(page.isActiveWindow)
    answers.append(paths)
    QTest.mouseClick(team.merge_button, LEFT)
    settle(page)
    assert ("0% agreement" in team.agreed.text(), team.adjudicate_button.text()) == (True, "Adjudicate 1")
    QTest.mouseClick(team.adjudicate_button, LEFT)
    settle(page)
    disputed = page.desk.subject
    assert page.view.case.remarks.text().startswith("Disputed:")
    press(page, "A", "Alt+L")
    assert linkage.journal.subjects("accept") == {disputed}
    log = page.panels["Log"].table.model()
    assert log.rowCount() == 7
    assert "adjudication" in [log.index(0, column).data() for column in range(log.columnCount())]


def test_an_audit_is_sized_drawn_answered_blind_and_estimated(page, linkage, press, settle):
    press(page, "Alt+A")
    audit = page.panels["Audit"]
    enter(audit.target, "70")
    enter(audit.unlinked, "5")
    settle(page)
    QTest.mouseClick(audit.use_button, LEFT)
    assert audit.links.value() == 11
    QTest.mouseClick(audit.draw_button, LEFT)
    settle(page)
    case = page.view.case
    assert page.desk.view.name == ListName.AUDIT
    for _ in range(16):
        assert (case.probability.text(), case.remarks.text(), case.pair.weights_shown) == ("", "", False)
        assert not any(line.note for line in case.household.lines)
        true = [place for place, option in enumerate(case.rivals.options) if option.subject in true_pairs()]
        press(page, str(true[0] + 1) if true else "N")
    press(page, "Alt+A")
    assert (audit.answered.value.text(), audit.precision.value.text()) == ("16 of 16", "100.00%")
    assert audit.precision.note.text() == "95% interval 71.50% to 100.00%"
    assert linkage.journal.count("accept", "no_match") == 0


def test_decisions_carry_the_name_that_the_reviewer_gives(page, linkage, press, answers, settle, review):
    answers.extend([" ", "Ana  & Co"])
    QTest.mouseClick(page.name_button, LEFT)
    assert "name" in page.notice.text
    QTest.mouseClick(page.name_button, LEFT)
    settle(page)
    press(page, "R")
    assert linkage.log[0].reviewer == review(linkage).reviewer == "Ana & Co"


def test_the_follow_up_list_can_be_painted_while_an_import_settles_its_cases(page, linkage, press):
    press(page, "V", "Alt+U")
    model = page.panels["Follow-up"].cases.model()
    linkage.journal.said["link"].clear()
    assert model.data(model.index(0, 3)) == "Are these the same person?"


def test_the_search_box_is_empty_on_the_next_record_and_offers_nothing_to_clear(page, press, settle, qtbot):
    page.desk.show(page.desk.listing_for(View(ListName.UNLINKED_B)))
    press(page, "Down")
    search = page.view.case.search
    search.setText("x")
    press(page, "Down")
    qtbot.waitUntil(lambda: not search.text() and not search.findChild(QToolButton).isVisible())
