"""Handing out batches, merging them, and seeing how far the reviewers agree."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QApplication, QCheckBox, QLineEdit

from linkreview.gui.page import Page
from linkreview.gui.review.panel import Panel
from linkreview.gui.widgets import dialogs
from linkreview.gui.widgets.cards import Card, Figure
from linkreview.gui.widgets.controls import button, column, named, row
from linkreview.gui.widgets.forms import ColumnPicker, form, spin
from linkreview.gui.widgets.table import LazyTable
from linkreview.gui.widgets.text import ElidedLabel, count
from linkreview.project.journal.decisions import day_of
from linkreview.review.batches import team
from linkreview.review.batches.agreement import Agreement, agreement
from linkreview.review.batches.batch import BATCH_SUFFIX, Handout
from linkreview.review.batches.shares import Plan, checked_reviewers, needed_columns
from linkreview.review.lists import ListName


class TeamPanel(Panel):
    intro = "Give each reviewer a batch file, and merge the files when they come back. No server is needed."

    def __init__(self, page: Page) -> None:
        super().__init__(page)
        self._handouts: Sequence[Handout] = ()
        self._columns_of: object = None
        self.reviewers = named(QLineEdit(placeholderText="Names, with commas between them"), "Reviewers")
        self.twice = spin("Share reviewed twice, blind", 0, 100, 10)
        self.twice.setSuffix(" %")
        self.most = spin("Pairs to hand out", 0, 10_000_000, 0, lowest_means="The whole queue")
        self.households = QCheckBox("Include the other members of each household")
        self.households.setChecked(True)
        self.encrypted = QCheckBox("Encrypt each batch with a passphrase of its own")
        self.encrypted.setChecked(True)
        self.columns = [ColumnPicker(f"Columns of file {side} that reviewers see") for side in "AB"]
        self._files = [ElidedLabel(role="muted") for _ in self.columns]
        self.hand_out_button = button("Write the batches…", self._hand_out, "primary")
        questions = form(self.reviewers, self.twice, self.most)
        out = Card("Hand out", "A batch holds the ids and the ticked columns of its own records, and nothing else.")
        pickers = row(*(column(name, picker) for name, picker in zip(self._files, self.columns, strict=True)))
        out.body.addLayout(column(questions, self.households, self.encrypted, (pickers, 1)))
        out.body.addLayout(row(None, self.hand_out_button))

        self.batches = LazyTable("Batches", "No batch has been handed out yet.")
        self.merge_button = button("Merge returned batches…", self._merge)
        self.take_back_button = button("Take back", self._take_back, tip="Return the chosen batch's pairs to the queue")
        self.copy_button = button("Copy passphrase", self._copy_passphrase, tip="Of the chosen batch")
        back = Card("Batches")
        back.header.addLayout(row(self.copy_button, self.take_back_button, self.merge_button))
        back.body.addWidget(self.batches, 1)

        self.agreed, self.kappa, self.waiting = Figure("Agreement"), Figure("Cohen's κ"), Figure("To adjudicate")
        self.by_reviewers = LazyTable("Agreement between reviewers", "No pair has been reviewed twice yet.")
        self.adjudicate_button = button("Adjudicate", lambda: self.opened.emit(ListName.ADJUDICATION))
        alike = Card("Reviewed twice")
        alike.header.addWidget(self.adjudicate_button)
        alike.body.addLayout(column(row(self.agreed, self.kappa, self.waiting), (self.by_reviewers, 1)))
        self.setLayout(row((out, 2), (column((back, 1), (alike, 1)), 3)))
        self.batches.row_chosen.connect(self._offer_for)

    def refresh(self) -> None:
        journal = self.desk.journal
        if self._columns_of is not journal.records[0]:
            self._columns_of = journal.records[0]
            for side, needed in enumerate(needed_columns(self.review)):
                self._files[side].setText(f"{'AB'[side]} · {journal.records[side].table.name}")
                self.columns[side].offer(journal.records[side].table.columns, needed)
        self._handouts = team.handouts(self.linkage)
        headers = ("File", "Reviewer", "Passphrase", "Handed out", "State", "Pairs")
        self.batches.show_list(headers, [_about(handout) for handout in self._handouts], right=(5,))
        self.take_back_button.setEnabled(False)
        self.copy_button.setEnabled(False)
        self.merge_button.setEnabled(bool(self._handouts))
        waiting = len(journal.waiting("refer", "disputed"))
        self.waiting.set(f"{waiting:,}", "disagreements and referrals")
        self.adjudicate_button.setEnabled(waiting > 0)
        self.page.run(
            "Measuring agreement", lambda _: agreement(journal), self._show_agreement, key="kappa", quiet=True
        )

    def _offer_for(self, place: int) -> None:
        self.take_back_button.setEnabled(self._handouts[place].out)
        self.copy_button.setEnabled(bool(self._handouts[place].passphrase))

    def _copy_passphrase(self) -> None:
        handout = self._handouts[self.batches.current_row]
        QApplication.clipboard().setText(handout.passphrase)
        self.page.workspace.say(f"Copied the passphrase of {handout.name}.")

    def _show_agreement(self, overall: Agreement) -> None:
        self.agreed.set(_share(overall), f"of {count(overall.compared, 'pair')}")
        self.kappa.set(_kappa(overall), "agreement beyond chance")
        rows = [
            (f"{a} and {b}", f"{each.compared:,}", _share(each), _kappa(each)) for a, b, each in overall.by_reviewers
        ]
        self.by_reviewers.show_list(("Reviewers", "Pairs", "Agreement", "κ"), rows, right=(1, 2, 3))

    def _hand_out(self) -> None:
        names = tuple(name for name in self.reviewers.text().split(",") if name.strip())
        columns = self.columns[0].ticked, self.columns[1].ticked
        twice = self.twice.value() / 100 if len(names) > 1 else 0
        ticks = self.households.isChecked(), self.encrypted.isChecked()
        plan, review = Plan(names, columns, twice, self.most.value() or None, *ticks), self.review
        with self.page.notice.catching():
            checked_reviewers(plan)
            if folder := dialogs.ask_folder(self, "Choose a folder for the batch files"):
                self.page.run(
                    "Writing the batches",
                    lambda progress: team.write_batches(self.linkage, review, plan, folder, progress),
                    lambda made: self._handed_out(made, folder),
                    urgent=True,
                )

    def _handed_out(self, made: Sequence[Handout], folder: Path) -> None:
        team.note_handouts(self.linkage, made)
        care = (
            "Give each reviewer their passphrase, listed below, by another route than the file."
            if made[0].passphrase
            else "They are not encrypted, so send them as you would the files themselves."
        )
        wrote = f"Wrote {count(len(made), 'batch', 'batches')} to {folder}."
        self.page.notice.succeed(f"{wrote} {care} Their pairs have left your queue.")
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
        self.page.notice.succeed(f"{new} To adjudicate: {merged.to_adjudicate:,}.")
        self.altered.emit()

    def _take_back(self) -> None:
        with self.page.notice.catching():
            team.take_back(self.linkage, self._handouts[self.batches.current_row].uid)
            self.altered.emit()


def _about(handout: Handout) -> tuple[str, ...]:
    state = "out" if handout.out else "merged" if handout.merged else "taken back"
    passphrase = handout.passphrase or "none"
    return handout.name, handout.reviewer, passphrase, day_of(handout.time), state, f"{handout.pairs:,}"


def _share(found: Agreement) -> str:
    return f"{found.agreed / found.compared:.1%}" if found.compared else "–"


def _kappa(found: Agreement) -> str:
    return "–" if found.kappa is None else f"{found.kappa:.2f}"
