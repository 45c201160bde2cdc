"""The lead's view of the team: who has what, how it is going, and what needs looking into."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication, QSizePolicy

from linkreview.core.progress import Progress
from linkreview.gui.page import Page
from linkreview.gui.review import phrases
from linkreview.gui.review.hand_out_dialog import WORK, HandOutDialog, what_leaves
from linkreview.gui.review.list_panel import list_titles
from linkreview.gui.review.panel import Panel
from linkreview.gui.theme import colours
from linkreview.gui.widgets import dialogs
from linkreview.gui.widgets.cards import Card
from linkreview.gui.widgets.controls import button, column, holding, row
from linkreview.gui.widgets.table import LazyTable
from linkreview.gui.widgets.text import Label, count, signed
from linkreview.project.journal.decisions import day_of
from linkreview.project.store.suffixes import BATCH_SUFFIX
from linkreview.review.batches import progress, team
from linkreview.review.batches.agreement import Agreement, agreement
from linkreview.review.batches.batch import Batch, Handout
from linkreview.review.batches.progress import AreaProgress, ReviewerProgress
from linkreview.review.batches.shares import Plan
from linkreview.review.hand_out import make_batches, write_batches
from linkreview.review.lists import ListName
from linkreview.review.project_review import ProjectReview

WRITE, REOPEN = "&Write the batches…", "&Reopen them"
_REVIEWER_HEADERS = ("Reviewer", "Out", "Done", "Pace", "Agrees", "κ", "Overruled")
_AREA_HEADERS = ("Area", "Out with", "Decided", "Pairs", "Unlinked", "Follow-up")


class TeamPanel(Panel):
    intro = "Hand out batch files, and merge them on return."

    def __init__(self, page: Page) -> None:
        super().__init__(page)
        self.dialog: HandOutDialog | None = None
        self._handouts: Sequence[Handout] = ()
        self._reviewers: Sequence[ReviewerProgress] = ()
        self.concerns, self.agreed = Label(role="warning", wrap=True), Label(role="muted", wrap=True)
        self.concerns.hide()

        self.batches = LazyTable("Batches", "No batch has been handed out yet.")
        self.hand_out_button = button("Hand out…", self._hand_out, "primary")
        self.merge_button = button("Merge returned batches…", self._merge)
        self.take_back_button = button(
            "Take back", self._take_back, tip="Return the chosen batch's cases to their lists"
        )
        self.copy_button = button("Copy passphrase", self._copy_passphrase, tip="Of the chosen batch")
        batches = Card("Batches")
        batches.header.addLayout(row(self.copy_button, self.take_back_button, self.merge_button, self.hand_out_button))
        batches.body.addWidget(self.batches, 1)

        self.by_reviewer = LazyTable("Progress by reviewer", "Reviewers are listed once they have a batch.")
        self.reopen_button = button("Reopen their work", self._reopen, tip="Of the chosen reviewer")
        self.adjudicate_button = button("Adjudicate", lambda: self.opened.emit(ListName.ADJUDICATION))
        reviewers = Card("By reviewer")
        reviewers.header.addLayout(row(self.reopen_button, self.adjudicate_button))
        reviewers.body.addLayout(column((self.by_reviewer, 1), self.agreed))
        self.by_area = LazyTable("Progress by area", "No column names an area. Choose one when you hand work out.")
        areas = Card("Left to do, by area")
        areas.body.addWidget(self.by_area, 1)
        self.setLayout(column(self.concerns, (batches, 1), (holding(row((reviewers, 1), (areas, 1))), 1)))
        for table in (self.batches, self.by_reviewer, self.by_area):
            # So that the height is shared evenly, whatever the tables would like.
            table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.batches.row_chosen.connect(self._offer_for)
        self.by_reviewer.row_chosen.connect(
            lambda at: self.reopen_button.setEnabled(bool(self._reviewers[at].standing))
        )

    def refresh(self) -> None:
        review, journal, finished = self.review, self.desk.journal, self.linkage.finished_run
        handouts = self._handouts = team.handouts(self.linkage)[::-1]
        headers = ("File", "Reviewer", "Work", "Cases", "State", "Passphrase")
        self.batches.show_list(headers, list(map(_about, handouts)), colour=lambda at, _: _unfinished(handouts[at]))
        for each in (self.take_back_button, self.copy_button, self.reopen_button):
            each.setEnabled(False)
        self.merge_button.setEnabled(bool(handouts))
        waiting = len(journal.waiting("refer", "disputed"))
        self.adjudicate_button.setText(f"Adjudicate {waiting:,}" if waiting else "Adjudicate")
        self.adjudicate_button.setEnabled(waiting > 0)

        def work(_: Progress) -> tuple[list[ReviewerProgress], list[AreaProgress], Agreement]:
            areas = progress.by_area(review, finished.links.awaiting, handouts) if review.area else []
            return progress.by_reviewer(journal, handouts), areas, agreement(journal)

        self.page.run("Counting", work, lambda found: self._show_progress(*found), key="team progress", quiet=True)

    def _show_progress(self, reviewers: list[ReviewerProgress], areas: list[AreaProgress], overall: Agreement) -> None:
        self._reviewers = reviewers
        rows = [
            (
                each.name,
                f"{each.out:,}",
                f"{each.steps:,}",
                "–" if each.seconds is None else phrases.pace(each.seconds),
                *_agreement(each.agreement),
                f"{each.overruled:,} of {each.decided:,}",
            )
            for each in reviewers
        ]
        flagged = [colours().bad if each.concerns else None for each in reviewers]
        self.by_reviewer.show_list(_REVIEWER_HEADERS, rows, right=range(1, 7), colour=lambda at, _: flagged[at])
        cells = [(x.name or "(blank)", ", ".join(x.out_with), *(f"{n:,}" for n in x[1:5])) for x in areas]
        self.by_area.show_list(_AREA_HEADERS, cells, right=range(2, 6))
        share, kappa = _agreement(overall)
        twice = f"Reviewed twice: {overall.compared:,}, with {share} agreement and Cohen's κ {kappa}."
        self.agreed.setText(twice if overall.compared else "Nothing has been reviewed twice yet.")
        found = [text for each in reviewers if each.standing for text in each.concerns]
        self.concerns.setText(" ".join(found[:6]) + " …" * (len(found) > 6))
        self.concerns.setVisible(bool(found))

    def _offer_for(self, place: int) -> None:
        self.take_back_button.setEnabled(self._handouts[place].out)
        self.copy_button.setEnabled(bool(self._handouts[place].passphrase))

    def _copy_passphrase(self) -> None:
        handout = self._handouts[self.batches.current_row]
        QApplication.clipboard().setText(handout.passphrase)
        self.page.workspace.say(f"Copied the passphrase of {handout.name}.")

    def _hand_out(self) -> None:
        if self.dialog:
            self.dialog.deleteLater()
        known = dict.fromkeys(handout.reviewer for handout in self._handouts[::-1])
        # It belongs to the page, since this tab is disabled for a moment whenever the desk is opened afresh.
        self.dialog = HandOutDialog(self.page, self.review, list(list_titles(self.desk)), list(known))
        self.dialog.planned.connect(partial(self._make, self.dialog))
        self.dialog.open()

    def _make(self, dialog: HandOutDialog, plan: Plan, area: tuple[str, str] | None) -> None:
        linkage, chosen = self.linkage, self.linkage.chosen
        if area != self.review.area:
            linkage.choose(chosen.replace(review=chosen.review.replace(area=area or ())))
        dialog.go.setEnabled(False)
        job = self.page.run(
            "Making the batches",
            lambda progress: make_batches(ProjectReview(linkage), plan, progress),
            partial(self._write, dialog, plan),
            notice=dialog.notice,
            ended=partial(dialog.go.setEnabled, True),
        )
        dialog.rejected.connect(job.cancel)

    def _write(self, dialog: HandOutDialog, plan: Plan, batches: list[Batch]) -> None:
        if dialogs.ask(dialog, "This will leave the project", what_leaves(batches), WRITE) != WRITE:
            return
        if folder := dialogs.ask_folder(dialog, "Choose a folder for the batch files"):
            dialog.accept()
            work = partial(write_batches, batches, folder, plan.encrypted)
            self.page.run("Writing the batches", work, lambda made: self._handed_out(made, folder), urgent=True)

    def _handed_out(self, made: Sequence[Handout], folder: Path) -> None:
        team.note_handouts(self.linkage, made)
        care = (
            "Give each reviewer their passphrase, listed below, by another route than the file."
            if made[0].passphrase
            else "They are not encrypted, so send them as you would the files themselves."
        )
        self.page.notice.succeed(f"Wrote {count(len(made), 'batch', 'batches')} to {folder}. {care}")
        self.altered.emit()

    def _merge(self) -> None:
        if paths := dialogs.ask_open_many(self, "Merge returned batches", f"Batches (*{BATCH_SUFFIX})"):
            linkage = self.linkage

            def work(_: object) -> team.Merged:
                return team.merge(linkage, [team.read_returned(linkage, path) for path in paths])

            self.page.run("Merging the batches", work, self._merged, alone=True)

    def _merged(self, merged: team.Merged) -> None:
        new = (
            f"Merged {count(merged.decisions, 'new decision')}." if merged.steps else "There was nothing new to merge."
        )
        said = f"{new} To adjudicate: {merged.to_adjudicate:,}."
        if merged.left:
            self.page.notice.warn(f"{said} Left undecided, and back in your lists: {merged.left:,}.")
        else:
            self.page.notice.succeed(said)
        self.altered.emit()

    def _take_back(self) -> None:
        with self.page.notice.catching():
            team.take_back(self.linkage, self._handouts[self.batches.current_row].uid)
            self.altered.emit()

    def _reopen(self) -> None:
        reviewer = self._reviewers[self.by_reviewer.current_row]
        decisions = count(len(reviewer.standing), "decision")
        question = f"Return to the queue the {decisions} that rest on {reviewer.name} alone? The log keeps them."
        if dialogs.ask(self, "Reopen this work?", question, REOPEN) == REOPEN:
            with self.page.notice.catching():
                self.linkage.record([progress.reopening(self.desk.journal, reviewer)])
                self.altered.emit()


def _about(handout: Handout) -> tuple[str, ...]:
    back = f"back, {handout.left:,} undecided" if handout.left else "merged"
    state = f"out since {day_of(handout.time)}" if handout.out else back if handout.merged else "taken back"
    return handout.name, handout.reviewer, WORK[handout.work], f"{handout.pairs:,}", state, handout.passphrase or "none"


def _unfinished(handout: Handout) -> str | None:
    return colours().warning if handout.left else None


def _agreement(found: Agreement | None) -> tuple[str, str]:
    if not (found and found.compared):
        return "–", "–"
    return f"{found.agreed / found.compared:.0%}", "–" if found.kappa is None else signed(found.kappa, ".2f")
