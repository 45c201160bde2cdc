"""Sending cases to the field and taking the answers in; and the office's codes for what is found."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import get_args

from PySide6.QtWidgets import QLineEdit

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.review import Meaning, OutcomeCode
from linkreview.gui.file_types import TABLE_FILES
from linkreview.gui.page import Page
from linkreview.gui.review.panel import Panel
from linkreview.gui.widgets import dialogs
from linkreview.gui.widgets.cards import Card
from linkreview.gui.widgets.controls import Choice, button, column, named, row
from linkreview.gui.widgets.table import LazyTable
from linkreview.gui.widgets.text import count
from linkreview.project.journal.decisions import NO_ROW, WORDS, is_pair, side_and_row
from linkreview.results.writers.outputs import Outputs
from linkreview.review.follow_up import cases_by_area, follow_up_table, import_answers, question
from linkreview.review.follow_up_sheets import follow_up_sheets
from linkreview.review.outside_decisions import Imported, NeedsOverrule

OVERRULE = "&Import, and overturn those"


class FollowUpPanel(Panel):
    intro = "To send a case for a field visit, press V on the Decide tab."

    def __init__(self, page: Page) -> None:
        super().__init__(page)
        self.cases = LazyTable("Cases for field follow-up", "No case awaits a field visit.")
        self.sheets_button = button("Sheets to print…", self._write_sheets, tip="Each area starts a page")
        self.table_button = button("Table to fill in…", self._write_table)
        self.import_button = button("Import the answers…", self._import)
        self._field = Card("Field follow-up")
        buttons = row(self.sheets_button, self.table_button, None, self.import_button)
        self._field.body.addLayout(column((self.cases, 1), buttons))

        self.codes = LazyTable("Outcome codes")
        self.code_name = named(QLineEdit(placeholderText="A new code", maxLength=60), "Name of a new code")
        self.meaning = Choice("What it means", {means: WORDS[means] for means in get_args(Meaning)})
        self.add_button, self.remove_button = button("Add", self._add_code), button("Remove", self._remove_code)
        self.code_name.returnPressed.connect(self._add_code)
        codes = Card("Outcome codes", "Reviewers choose from these with the M key, and the sheets list them.")
        codes.header.addWidget(self.remove_button)
        codes.body.addLayout(column((self.codes, 1), self.code_name, row((self.meaning, 1), self.add_button)))
        self.setLayout(row((self._field, 5), (codes, 3)))

    def refresh(self) -> None:
        desk, review, cases = self.desk, self.review, cases_by_area(self.review)
        # The table is also painted during an import, while the journal is changing under it.
        questions = [question(review, case) for _, case in cases]
        ids_of = [records.ids for records in review.journal.records]

        def cell(place: int, column: int) -> str:
            area, case = cases[place]
            who = (1, case[1]) if is_pair(case) else side_and_row(case)
            ids = " and ".join(ids_of[side][row] for side, row in enumerate(case) if row != NO_ROW)
            return (area, ids, desk.summary(*who), questions[place])[column]

        self.cases.show_rows(("Area", "Records", "Person", "Question"), len(cases), cell)
        self._field.title.setText(f"Field follow-up: {count(len(cases), 'case')}")
        for each in (self.sheets_button, self.table_button):
            each.setEnabled(bool(cases))
        self.codes.show_list(("Code", "Means"), [(each.name, WORDS[each.means]) for each in review.band.outcomes])

    def _write_sheets(self) -> None:
        if path := dialogs.ask_save(self, "Save the sheets", "follow-up.html", "Web page (*.html)"):
            self._write(path, partial(follow_up_sheets, self.review), "Open it in a browser to print it.")

    def _write_table(self) -> None:
        if path := dialogs.ask_save(self, "Save the table", "follow-up.xlsx", dialogs.TABLE_KINDS):
            self._write(
                path, partial(follow_up_table, self.review), "Fill in answer, other_id, residence and field_note."
            )

    def _write(self, path: Path, make: Callable[[], str | dict[str, list[str]]], advice: str) -> None:
        protected = self.linkage.protected

        def work(progress: Progress) -> None:
            with Outputs(protected) as outputs:
                if isinstance(content := make(), str):
                    outputs.text(path, content)
                else:
                    outputs.table(path, {**content}, progress)

        done = f"Wrote {path.name}, which holds personal data. {advice}"
        self.page.run("Writing the cases", work, lambda _: self.page.notice.succeed(done), alone=True)

    def _import(self, path: Path | None = None, overrule: bool = False) -> None:
        if not (path := path or dialogs.ask_open(self, "Import the answers", TABLE_FILES)):
            return
        review, reviewer = self.review, self.desk.reviewer

        def work(_: Progress) -> Imported | NeedsOverrule:
            try:
                return import_answers(review, path, reviewer, overrule)
            except NeedsOverrule as question:
                return question

        self.page.run("Importing the answers", work, partial(self._imported, path), alone=True)

    def _imported(self, path: Path, result: Imported | NeedsOverrule) -> None:
        if isinstance(result, Imported):
            self.page.notice.succeed(" ".join([f"Saved {count(result.saved, 'decision')}.", *result.warnings]))
            self.altered.emit()
        elif dialogs.ask(self, "Overturn these links?", result.displaced, OVERRULE) == OVERRULE:
            self._import(path, overrule=True)

    def _add_code(self) -> None:
        name = " ".join(self.code_name.text().split())
        with self.page.notice.catching():
            if not name:
                raise InputError("Type the new code's name first.")
            others = (each for each in self.review.band.outcomes if each.name.casefold() != name.casefold())
            self._choose(*others, OutcomeCode(name, self.meaning.value))
            self.code_name.clear()

    def _remove_code(self) -> None:
        with self.page.notice.catching():
            self._choose(*(x for place, x in enumerate(self.review.band.outcomes) if place != self.codes.current_row))

    def _choose(self, *codes: OutcomeCode) -> None:
        chosen = self.linkage.chosen
        self.linkage.choose(chosen.replace(review=chosen.review.replace(outcomes=codes)))
