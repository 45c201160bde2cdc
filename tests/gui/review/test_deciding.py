import shutil
from threading import current_thread, main_thread

import numpy as np
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QFontMetricsF, QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from linkreview.engine.compare.levels import Agreement
from linkreview.gui.help import Shortcuts
from linkreview.gui.review.keys import KEYS
from linkreview.gui.review.phrases import overturning
from linkreview.gui.review.questions import KEEP, REPLACE
from linkreview.gui.widgets.paint import smaller
from linkreview.project.linkage import Linkage
from linkreview.review.lists import ListName
from linkreview.review.outcomes import record_outcomes
from tests.project.made import draw_audit, say, statuses
from tests.review.made import contested, edited, linked, listed, messy, true_pairs

LEFT = Qt.MouseButton.LeftButton


def type_in(text):
    QTest.keyClicks(QApplication.focusWidget(), text)


def choose_list(page, name, settle):
    lists = page.view.list.lists
    QTest.keyClick(page.view.list.table, "l")
    for _ in range(20):
        if lists._values[lists.view().currentIndex().row()] != name:
            QTest.keyClick(lists.view(), Qt.Key.Key_Down)
    QTest.keyClick(lists.view(), Qt.Key.Key_Return)
    page.activateWindow()
    settle(page)


def test_each_key_decides_and_is_on_disk_before_the_next_pair_shows(page, linkage, press, tmp_path):
    said, verdicts = {}, ["accept", "reject", "unsure", "refer", "reject", "accept", "reject"]
    for key, verdict in zip("ARUFRAR", verdicts, strict=True):
        said[page.desk.subject] = verdict
        press(page, key)
    # What a killed process would leave: the file as it is now, never closed.
    with Linkage.open(shutil.copy(linkage.path, tmp_path / "killed.linkreview")) as reopened:
        assert {pair: reopened.journal.state(pair) for pair in said} == said
    assert len(said) == 7
    assert page.view.case.pair.titles[0].endswith(messy().a["id"][page.desk.subject[0]])
    assert "5 decided" in page.view.list.progress.text()


def test_a_held_key_decides_once(page, linkage):
    table, window = page.view.list.table, page.windowHandle()
    QTest.keyPress(table, "r")
    for _ in range(5):
        QApplication.sendEvent(
            window, QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_R, Qt.KeyboardModifier.NoModifier, "r", True)
        )
        QApplication.sendEvent(
            table, QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_R, Qt.KeyboardModifier.NoModifier, "r", True)
        )
    QTest.keyRelease(table, "r")
    assert len(linkage.log) == 1


def test_accept_on_an_empty_queue_shows_the_finish_screen_and_undo_still_works(
    open_window, linkage, press, answers, settle
):
    linkage.close()
    window = open_window(linkage.path)
    page = window.show_page("review")
    settle(window)
    queue, first = listed(page.desk), page.desk.subject
    for _ in range(10):  # rejections bring their rivals into the band
        if page.desk.subject:
            answers.append("&Reject all")
            press(window, "B")
    steps = len(page.linkage.log)
    press(window, "A", "A", "1", "H", "Down")
    assert (page.view.finished, page.view.done.heading.text()) == (True, "The queue is done")
    assert len(page.linkage.log) == steps
    press(window, *["Ctrl+Z"] * steps)
    assert (page.view.finished, page.desk.subject, set(listed(page.desk))) == (False, first, set(queue))
    press(window, "Ctrl+Y")
    assert page.linkage.journal.subjects("reject") == set(queue)
    assert window.minimumSizeHint().width() <= 1366 and window.minimumSizeHint().height() <= 700


def test_large_steps_are_taken_on_a_worker_and_the_keys_carry_on(
    open_window, linkage, press, answers, settle, monkeypatch
):
    monkeypatch.setattr("linkreview.review.desk.MOST_AT_ONCE", 3)
    linkage.close()
    window = open_window(linkage.path)
    page = window.show_page("review")
    settle(window)
    queue, on_the_window = set(listed(page.desk)), []
    page.linkage.listen(lambda: on_the_window.append(current_thread() is main_thread()))
    answers.append("All &unsure")
    press(window, "B")
    assert page.linkage.journal.subjects("unsure") == queue
    QTest.mouseClick(page.view.done.buttons[ListName.UNSURE], LEFT)
    settle(window)
    assert set(listed(page.desk)) == queue
    press(window, "Ctrl+Z", "R")
    assert (on_the_window, page.linkage.journal.count("unsure", "reject")) == ([False, False, True], 1)


def test_a_key_pressed_while_the_list_is_renewed_counts_only_for_the_case_that_was_seen(page, linkage, settle):
    view, pair, said = page.view, page.desk.subject, []
    view.said.connect(said.append)
    view.show_view(page.desk.view)
    QTest.keyClicks(view.list.table, "ra")
    settle(page)
    assert (len(linkage.log), linkage.journal.state(pair)) == (1, "reject")
    assert "did nothing" in said[0]
    view.open_list(ListName.ALL)
    QTest.keyClicks(view.list.table, "r")
    settle(page)
    assert len(linkage.log) == 1 and "decided nothing" in said[-1]


def test_typing_a_note_or_a_search_decides_nothing_and_the_note_goes_with_one_decision(page, linkage, press, settle):
    pair = page.desk.subject
    press(page, "C", "W")
    type_in("a run of 1 and 2")
    press(page, "Return", "A", "R")
    first, second = (action.decisions[0] for action in linkage.log)
    assert (first.reason, first.note, second.reason, second.note) == ("Typing error", "a run of 1 and 2", "", "")
    assert linkage.journal.state(pair) == "accept"
    wanted = page.desk.items[len(page.desk.items) - 1]
    press(page, "/")
    type_in(messy().b["id"][wanted[1]])
    press(page, "Return")
    assert {b for _, b in listed(page.desk)} == {wanted[1]}
    assert len(linkage.log) == 2


def test_rivals_are_looked_at_picked_or_all_refused(page, linkage, press):
    pair, rival = contested(page.desk)
    page.receive(pair)
    press(page, "Right")
    side, (_, values) = page.desk.options[1].side, page.view.case.rivals.describe(page.desk.options[1])
    assert values == [(line.texts[side], line.agreement) for line in page.view.case.pair.lines if line.texts[side]]
    assert [title.rpartition(" ")[2] for title in page.view.case.pair.titles] == [
        messy().a["id"][rival[0]],
        messy().b["id"][rival[1]],
    ]
    press(page, "Left", "2")
    assert (linkage.journal.state(pair), linkage.journal.state(rival)) == ("reject", "accept")
    page.undo()
    assert page.desk.subject == pair
    QTest.mouseClick(page.view.bar.buttons["none"], LEFT)
    assert linkage.journal.subjects("reject") >= {pair, rival}


def test_a_conflict_asks_which_decision_stands(page, linkage, press, answers):
    pair, rival = contested(page.desk)
    page.receive(pair)
    press(page, "A")
    page.receive(rival)
    assert "was accepted by" in page.view.case.remarks.text()
    for answer, linked_now in ((None, pair), (KEEP, pair), (REPLACE, rival)):
        answers.append(answer)
        press(page, "A")
        assert linkage.journal.subjects("accept") == {linked_now}


def test_a_household_with_one_line_unticked(page, linkage, press):
    for pair in listed(page.desk):
        page.desk.go_to(pair)
        if sum(line.ticked for line in page.desk.household()) > 1:
            break
    page.receive(pair)
    lines = page.view.case.household.lines
    ticked = [place for place, line in enumerate(lines) if line.ticked]
    press(page, f"Alt+{ticked[-1] + 1}", "H")
    assert linkage.journal.subjects("accept") == {lines[place].subject for place in ticked[:-1]} != set()


def test_unlinked_records_are_coded_searched_for_and_linked(page, linkage, press, settle, answers):
    answers.append(0)
    choose_list(page, ListName.UNLINKED_B, settle)
    coded = {}
    for key, code in zip("NDOT", ("no_match", "duplicate", "out_of_scope", "too_little"), strict=True):
        assert len(page.view.case.rivals.options) >= 9
        coded[page.desk.subject] = code
        press(page, key)
    assert {record: linkage.journal.state(record) for record in coded} == coded
    record, far = page.desk.subject, max(set(range(700)) - set(linkage.links().a.tolist()))
    press(page, "S")
    type_in(messy().a["id"][far])
    press(page, "Return", "A")
    assert statuses(linkage)[far, record[1]] == "accepted"
    assert "5 done" in page.view.list.progress.text()
    page.undo()
    assert page.desk.subject == record


def test_learning_in_the_background_leaves_the_case_and_its_numbers_alone(page, linkage, press, settle):
    press(page, "R", "Down", "Down")
    desk, fit = page.desk, linkage.fit
    shown = desk.subject, [option.subject for option in desk.options]
    QTest.mouseClick(page.learn_button, LEFT)
    settle(page)
    assert linkage.fit is not fit and page.desk is not desk
    assert (page.desk.subject, [option.subject for option in page.desk.options][: len(shown[1])]) == shown
    page.view.set_desk(None)  # as it is between the end of the learning and the opening of the next desk
    QTest.keyClicks(page.view.list.table, "a")
    page.refresh()
    settle(page)
    assert linkage.journal.state(shown[0]) == "accept"


def test_decisions_outlast_a_reordered_file_and_a_higher_w0(page, linkage, press, settle):
    rejected = page.desk.subject
    press(page, "R")
    accepted = page.desk.subject
    press(page, "A")
    weight = page.review.weights(*np.array([accepted]).T)[0] + 1
    linkage.set_table("a", messy().a.take(np.arange(700)[::-1]))
    linkage.set_w0(weight + 0.5)
    settle(page)
    assert "out of date" in page.covered
    press(page, "A")
    assert len(linkage.log) == 2
    linkage.run()
    settle(page)
    rejected, accepted = ((699 - a, b) for a, b in (rejected, accepted))
    assert page.desk.review.candidates.find(np.array([accepted]))[0] == -1
    assert (statuses(linkage)[accepted], linkage.journal.state(rejected)) == ("accepted", "reject")
    assert not {rejected, accepted} & set(listed(page.desk))


def test_a_changed_record_reopens_its_pair_with_the_earlier_decision_shown(page, linkage, press, settle):
    pair = page.desk.subject
    press(page, "A")
    linkage.set_table("b", edited(messy().b, pair[1], occupation="<b>astronaut</b>"))
    linkage.run()
    settle(page)
    table = page.view.list.table
    place = table.model().index(listed(page.desk).index(pair), 0)
    table.scrollTo(place)
    QTest.mouseClick(table.viewport(), LEFT, pos=table.visualRect(place).center())
    assert page.view.case.remarks.text().startswith("Changed since it was decided: occupation in B")
    view = page.view.case.pair
    assert "<b>astronaut</b>" in [line.texts[1] for line in [*view.lines, *view.other_lines]]
    assert {label.textFormat() for label in page.view.findChildren(QLabel)} == {Qt.TextFormat.PlainText}


def test_swapped_names_are_shown_as_swapped(review):
    a, b = min(true_pairs())
    census = edited(messy().a, a, first_name="Rubeus", last_name="Hagrid")
    page = review(linked(census, edited(messy().b, b, first_name="Hagrid", last_name="Rubeus")))
    page.receive((a, b))
    names = [line for line in page.view.case.pair.lines if "Hagrid" in line.texts]
    assert [("swapped" in line.finding, line.agreement) for line in names] == [(True, Agreement.CLOSE)] * 2


def test_preferences_are_remembered_and_the_help_lists_every_key(page, linkage, press, review):
    size, pair = page.view.case.pair.font().pointSizeF(), page.desk.subject
    press(page, "P", "Ctrl+=", "Shift+Down", "A")
    assert (page.desk.subject, page.view.case.remarks.text()[:11]) == (pair, "Accepted by")
    press(page, "?")
    assert [does for *_, does in page.findChild(Shortcuts).rows] == [key.does for key in KEYS.values()]
    page.findChild(Shortcuts).close()
    view = review(linkage).view
    assert (view.case.probability.text(), view.case.pair.weights_shown) == ("", False)
    assert (view.list.table.model().index(0, 1).data(), view.case.pair.font().pointSizeF()) == ("", size + 1)


def test_a_project_that_is_open_elsewhere_is_not_written_to(linkage, review, press):
    with Linkage.open(linkage.path) as second:
        page = review(second)
        pair = page.desk.subject
        press(page, "A")
        assert (page.notice.text, page.desk.subject, second.log) == (second.read_only, pair, [])


def test_households_settle_at_every_width_and_no_name_or_birth_is_cut_off(page, press):
    """A scroll bar that narrowed the view could stack the households, and so call for itself."""
    press(page, "G")
    view = page.view.case.household
    while len(view.lines) < 4:
        press(page, "Down")
    layouts = set()
    for width in range(1000, 1700, 35):
        page.resize(width, 450)
        press(page, "Ctrl+=" if width < 1200 else "Ctrl+-" if width > 1500 else "Esc")
        measure = QFontMetricsF(smaller(view.font())).horizontalAdvance
        for side in (0, 1):
            columns = {each.name: (each, room) for each, room in view.columns[side]}
            assert all(each.name in columns for each in view.sheet.columns if each.essential)
            assert all(measure(text) <= room for each, room in columns.values() for text in each.cells[side])
        assert view.width() == view.maximumWidth()
        layouts.add(view.stacked)
    assert layouts == {True, False}


def test_two_members_are_paired_by_a_drag_and_undoing_a_sure_link_asks_first(page, linkage, press, answers):
    press(page, "G")
    view = page.view.case.household
    while len(sure := [place for place, line in enumerate(view.lines) if line.note == "linked"]) < 2:
        press(page, "Down")
    one, other = (view.lines[place].subject for place in sure[:2])
    QTest.mousePress(view, LEFT, pos=view.area_of(sure[0]).topLeft().toPoint() + QPoint(60, 4))
    QTest.mouseRelease(view, LEFT, pos=view.area_of(sure[1]).bottomRight().toPoint() - QPoint(9, 4))
    assert f"{messy().a['id'][one[0]]} and {messy().b['id'][one[1]]} is linked" in overturning(
        page.desk, page.desk.rule("accept")
    )
    for answer in (KEEP, REPLACE):
        answers.append(answer)
        press(page, "A")
        assert (linkage.journal.state((one[0], other[1])) == "accept") == (answer == REPLACE)


def test_an_audit_says_who_must_finish_it(page, linkage, press):
    press(page, "A")
    say(linkage, *listed(page.desk)[-1], "reject", "Bo")
    page.desk.audit = draw_audit(linkage, 5, 0)
    press(page, "Alt+A")
    assert f"Someone other than {page.reviewer} must check 1 record" in page.panels["Audit"].caution.text()


def test_the_office_adds_a_code_and_a_record_is_given_it(page, linkage, press, answers, settle):
    press(page, "Alt+U")
    panel = page.panels["Follow-up"]
    QTest.keyClicks(panel.meaning, "err")
    QTest.keyClicks(panel.code_name, "Pet")
    QTest.mouseClick(panel.add_button, LEFT)
    press(page, "Alt+D")
    choose_list(page, ListName.UNLINKED_A, settle)
    record = page.desk.subject
    answers += [1, 8]
    press(page, "M", "M")
    assert record_outcomes(linkage.journal, 0) == ({record[0]: "in_mover"}, {}, {record[0]: "Pet"})
