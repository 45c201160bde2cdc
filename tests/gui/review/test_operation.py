"""A whole matching operation, as a lead and two clerks do it: only clicks and keys go in."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from linkreview.core.settings.design import Design
from linkreview.example import Recipe, generate
from linkreview.example.recipe import AreaSample
from linkreview.gui.review.batch_window import BatchWindow
from linkreview.gui.review.hand_out_dialog import WORK
from linkreview.gui.review.questions import REPLACE
from linkreview.gui.review.team_panel import WRITE
from linkreview.project.journal.decisions import NO_ROW
from linkreview.project.linkage import Linkage
from linkreview.results.releases.release import releases
from linkreview.review.audit.project_audits import latest_audit
from linkreview.review.batches.team import handouts
from linkreview.review.lists import ListName, View
from linkreview.review.outcomes import follow_up_cases, record_outcomes
from linkreview.review.project_review import open_desk
from tests.project.made import read_rows, write_rows
from tests.review.made import SETTINGS, listed, pair_truly

LEFT = Qt.MouseButton.LeftButton


class Operation:
    """`window` is the one that has the keyboard. Whoever sits at it answers from the true pairs of ids."""

    def __init__(self, lead, truth, folder, qtbot, settle, answers):
        self.lead = self.window = lead
        self.truth, self.folder, self.qtbot, self.settle, self.answers = truth, folder, qtbot, settle, answers
        self.linkage = lead.workspace.linkage

    def wait(self):
        if self.window is self.lead:
            self.settle(self.lead)
            assert not self.lead.page.notice.failed, self.lead.page.notice.text
        else:
            QApplication.processEvents()
            self.qtbot.waitUntil(lambda: self.window.jobs.idle)
        assert not self.window.notice.failed, self.window.notice.text

    def turn_to(self, window):
        self.window = window
        window.activateWindow()
        self.qtbot.waitUntil(window.isActiveWindow)
        self.wait()

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(QApplication.focusWidget() or self.window, key)
            self.wait()

    def click(self, button):
        assert button.isVisible() and button.isEnabled()
        QTest.mouseClick(button, LEFT)
        self.wait()

    def type(self, box, text):
        box.setFocus()
        box.selectAll()
        QTest.keyClicks(box, text)
        QTest.keyClick(box, Qt.Key.Key_Tab)

    def tab(self, name, key):
        self.press(key)
        return self.lead.page.panels[name]

    def hand_out(self, work, twice):
        team, earlier = self.tab("Team", "Alt+T"), len(handouts(self.linkage))
        self.click(team.hand_out_button)
        dialog = team.dialog
        for _ in range(dialog.work.findText(WORK[work])):
            QTest.keyClick(dialog.work, Qt.Key.Key_Down)
        self.type(dialog.reviewers, "Bo, Cy")
        self.type(dialog.twice, str(twice))
        self.answers += [WRITE, self.folder]
        self.click(dialog.go)
        assert not dialog.isVisible(), dialog.notice.text
        self.turn_to(self.lead)
        return handouts(self.linkage)[earlier:]

    def go_round(self, work, decide, twice=0):
        """Hand the work out, have each clerk finish their batch, and merge."""
        made = self.hand_out(work, twice)
        for handout in made:
            self.answers += [self.folder / handout.name, [handout.passphrase, "Open"]]
            self.press("Ctrl+O")
            (batch,) = (x for x in QApplication.topLevelWidgets() if isinstance(x, BatchWindow) and x.isVisible())
            self.turn_to(batch)
            self.work_through(batch.view, decide)
            assert batch.view.done.heading.text() == "This batch is done"
            batch.close()
            batch.deleteLater()
            self.turn_to(self.lead)
        self.answers.append([self.folder / handout.name for handout in made])
        self.click(self.lead.page.panels["Team"].merge_button)
        return made

    def work_through(self, view, decide):
        a, b = ({name: row for row, name in enumerate(own.ids)} for own in view.desk.journal.records)
        truth = {(a[one], b[other]) for one, other in self.truth if one in a and other in b}
        while view.desk.subject:
            steps = len(view.desk.journal.actions)
            self.answers.append(REPLACE)  # for a decision that displaces a link
            decide(view, truth)
            self.answers.clear()
            assert len(view.desk.journal.actions) > steps

    def households(self, view, truth):
        def join(one, other):
            sheet = view.case.household
            if max(one, other) < 9:
                self.press(str(one + 1), str(other + 1))
            else:
                QTest.mousePress(sheet, LEFT, pos=sheet.area_of(one).center().toPoint())
                QTest.mouseRelease(sheet, LEFT, pos=sheet.area_of(other).bottomRight().toPoint() - QPoint(4, 4))

        self.press("A" if pair_truly(view.desk, truth, join)[0] else "R")

    def pairs(self, view, truth):
        self.press("A" if view.desk.pair in truth else "R")

    def find(self, view, truth):
        true = [place for place, option in enumerate(view.desk.options) if option.subject in truth]
        self.press(*["Right"] * true[0], "A") if true else self.press("N")

    def search(self, view, truth):
        """Every fifth record with no partner goes to the field, and every seventh is given a residence status."""
        row = max(view.desk.subject)
        if row % 7 == 0:
            self.answers.insert(0, 0)
            self.press("M")
        if row % 5 == 0 and not any(option.subject in truth for option in view.desk.options):
            self.press("V")
        else:
            self.find(view, truth)


def operate(operation, audited):
    """From two files that have just been delivered, to a signed estimate."""
    lead, linkage, answers = operation.lead, operation.linkage, operation.answers
    operation.click(lead.page.go)
    operation.click(lead.page.next)
    operation.click(lead.page.next)
    page = lead.page

    operation.go_round(ListName.HOUSEHOLDS, operation.households, twice=30)
    team = page.panels["Team"]
    assert [team.by_reviewer.model().index(row, 0).data() for row in range(2)] == ["Bo", "Cy"]
    assert "too little to read" in team.concerns.text() and team.by_area.model().rowCount() > 3
    made = operation.go_round(ListName.UNLINKED_B, operation.search)
    assert len(made) == 2 and not any(handout.left or handout.out for handout in handouts(linkage))

    field, cases = operation.tab("Follow-up", "Alt+U"), follow_up_cases(linkage.journal)
    for button, name in ((field.sheets_button, "sheets.html"), (field.table_button, "cases.csv")):
        answers.append(operation.folder / name)
        operation.click(button)
    rows = read_rows(operation.folder / "cases.csv")
    assert len(rows) == len(cases) > 0
    assert (operation.folder / "sheets.html").read_text("utf-8").count("<section>") == len({x["area"] for x in rows})
    write_rows(
        operation.folder / "answers.csv", [row | {"answer": "no match", "residence": "Non-mover"} for row in rows]
    )
    answers.append(operation.folder / "answers.csv")
    operation.click(field.import_button)
    assert not follow_up_cases(linkage.journal)
    assert {b for _, b in cases} <= record_outcomes(linkage.journal, 1).residence.keys()

    operation.press("Alt+D")
    operation.work_through(page.view, operation.pairs)
    if page.view.done.buttons[ListName.ADJUDICATION].isVisible():
        operation.click(page.view.done.buttons[ListName.ADJUDICATION])
        operation.work_through(
            page.view, lambda view, truth: operation.press("N" if NO_ROW in view.desk.subject else "A")
        )

    audit = operation.tab("Audit", "Alt+A")
    operation.type(audit.links, str(audited))
    operation.type(audit.unlinked, "6")
    operation.click(audit.draw_button)
    operation.go_round(ListName.AUDIT, operation.find)
    operation.press("Alt+D")
    operation.work_through(page.view, operation.find)
    assert len(latest_audit(linkage).rows) == audited + 6 and not latest_audit(linkage).still_to_check().any()

    operation.press("Ctrl+5")
    results = lead.page
    for tab in (results.population, results.release):
        bar = results.tabs.tabBar()
        QTest.mouseClick(bar, LEFT, pos=bar.tabRect(results.tabs.indexOf(tab)).center())
        operation.wait()
    assert "await" not in results.release.unfinished.text()
    answers.append("Sign off anyway")
    operation.click(results.release.sign)
    assert [release.links for release in releases(linkage)] == [len(linkage.links())]
    figures = {row[0]: row[1] for row in results.population.view.sheets[0].rows}
    return int(figures["Population"].replace(",", ""))


def delivered(folder, settings, path):
    with Linkage() as linkage:
        linkage.choose(settings)
        linkage.set_file("a", folder / "a.csv")
        linkage.set_file("b", folder / "b.csv")
        linkage.save_as(path)
    return {tuple(row.values()) for row in read_rows(folder / "truth.csv")}


def test_from_delivery_through_batches_follow_up_and_audit_to_a_signed_estimate(
    open_window, qtbot, settle, answers, tmp_path
):
    generate(Recipe(700, areas=AreaSample((0.4, 0.5, 0.6)), duplicates=0.03, movers=0.05, noise=2.5)).write(tmp_path)
    design = Design("survey", "b", "weight", "stratum", "cluster")
    truth = delivered(tmp_path, SETTINGS.replace(design=design), tmp_path / "job.linkreview")
    operation = Operation(open_window(tmp_path / "job.linkreview"), truth, tmp_path, qtbot, settle, answers)
    assert operate(operation, audited=12) == pytest.approx(700, rel=0.06)
    linkage, links = operation.linkage, operation.linkage.links()
    census, sampled = linkage.records("a").table["cluster"].cells(), set(linkage.records("b").table["cluster"].values)
    to_check = {(a, NO_ROW) for a, area in enumerate(census) if area in sampled and a not in links.a}
    assert set() < to_check <= set(listed(open_desk(linkage, "Ann", View(ListName.SAMPLED_AREAS))))
    found = set(zip(linkage.records("a").ids[links.a], linkage.records("b").ids[links.b], strict=True))
    assert len(found - truth) <= 2 and len(found & truth) >= 0.98 * len({b for _, b in truth})
