"""Links that are known already: those made beforehand, and a truth file to measure against."""

from collections.abc import Callable

import numpy as np
from PySide6.QtWidgets import QWidget

from linkreview.core.errors import InputError
from linkreview.core.settings.design import SIDES
from linkreview.core.settings.review import PrelinkRule
from linkreview.gui.file_types import TABLE_FILES
from linkreview.gui.page import Page
from linkreview.gui.widgets import dialogs
from linkreview.gui.widgets.cards import Card
from linkreview.gui.widgets.controls import button, row
from linkreview.gui.widgets.editor import Editor
from linkreview.gui.widgets.forms import Picker, form, line
from linkreview.gui.widgets.table import LazyTable
from linkreview.gui.widgets.text import Label, count
from linkreview.project.inputs import GivenPairs
from linkreview.project.prelinks import Prelinks, check_rule
from linkreview.project.state import Stage, new_token


class KnownLinksTab(QWidget):
    def __init__(self, page: Page) -> None:
        super().__init__()
        self._page, self._linkage = page, page.linkage
        self._links: dict[str, int] | None = None
        self._true_links: int | None = None
        self.table = LazyTable("Links made beforehand", "None has been added.")
        self.table.setSelectionMode(LazyTable.SelectionMode.SingleSelection)
        self.table.row_chosen.connect(self._enable)
        self.table.row_opened.connect(self._edit)
        self.add_file = button(
            "From a file…", lambda: self._load("Links made beforehand", page.linkage.set_prior_links)
        )
        self.add_rule = button("By an exact key…", lambda: RuleDialog(page, None).open())
        self.remove = button("Remove", self._remove)
        before = Card("Links made beforehand", "These count as links. Any that the model doubts go to review.")
        before.body.addWidget(self.table, 1)
        before.body.addLayout(row(self.add_file, self.add_rule, self.remove, None))

        self.truth = Label(wrap=True)
        self.load_truth = button("Choose a file…", lambda: self._load("True links", page.linkage.set_truth))
        self.remove_truth = button("Remove", self._remove_truth)
        truth = Card(
            "True links",
            "Optional: a table with the columns id_a and id_b. It is used to measure the results, never to make them.",
        )
        truth.body.addWidget(self.truth)
        truth.body.addStretch(1)
        truth.body.addLayout(row(self.load_truth, self.remove_truth, None))
        self.setLayout(row((before, 2), (truth, 1)))

    def refresh(self) -> None:
        linkage = self._linkage
        self._links = self._true_links = None
        self._draw()
        if linkage.is_current(Stage.PREPARE) and (self.table.model().rowCount() or linkage.truth_name):
            self._page.run(
                "Counting links", lambda _: (linkage.prelinks, linkage.truth), self._take, quiet=True, key="files/known"
            )

    def _take(self, found: tuple[Prelinks, np.ndarray | None]) -> None:
        prelinks, truth = found
        counts = np.bincount(prelinks.rule, minlength=len(prelinks.names)).tolist()
        self._links = dict(zip(prelinks.names, counts, strict=True))
        self._true_links = None if truth is None else len(truth)
        self._draw()

    def _draw(self) -> None:
        linkage = self._linkage
        rows = [
            (rule.name, f"The same {' + '.join(rule.a)}, found once in each file")
            for rule in linkage.chosen.prelink_rules
        ]
        if linkage.prior_links_name:
            rows.append((linkage.prior_links_name, "The pairs in this file"))
        links = ["…" if self._links is None else f"{self._links.get(name, 0):,}" for name, _ in rows]
        self.table.show_list(("Name", "Rule", "Links"), [(*one, n) for one, n in zip(rows, links, strict=True)])
        size = "" if self._true_links is None else f": {count(self._true_links, 'link')}"
        self.truth.setText(linkage.truth_name + size if linkage.truth_name else "None is loaded.")
        self._enable()

    def _enable(self) -> None:
        writable = not self._linkage.read_only
        for needs_records in (self.add_file, self.add_rule, self.load_truth):
            needs_records.setEnabled(writable and self._linkage.is_current(Stage.PREPARE))
        self.remove.setEnabled(writable and self.table.current_row >= 0)
        self.remove_truth.setEnabled(writable and bool(self._linkage.truth_name))

    def _load(self, title: str, keep: Callable[[GivenPairs], None]) -> None:
        path = dialogs.ask_open(self, title, TABLE_FILES)
        a, b = map(self._linkage.records, SIDES)

        def read(pairs: GivenPairs) -> None:
            keep(pairs)
            if pairs.warnings:
                self._page.notice.warn("\n".join(pairs.warnings))

        if path and a and b:
            self._page.run(f"Reading {path.name}", lambda _: GivenPairs.read(path, a, b, new_token()), read)

    def _edit(self, number: int) -> None:
        if number < len(self._linkage.chosen.prelink_rules) and self.add_rule.isEnabled():
            RuleDialog(self._page, number).open()

    def _remove(self) -> None:
        chosen, number = self._linkage.chosen, self.table.current_row
        with self._page.notice.catching():
            if number < len(chosen.prelink_rules):
                rules = chosen.prelink_rules[:number] + chosen.prelink_rules[number + 1 :]
                self._linkage.choose(chosen.replace(prelink_rules=rules))
            else:
                self._linkage.set_prior_links(None)

    def _remove_truth(self) -> None:
        with self._page.notice.catching():
            self._linkage.set_truth(None)


class RuleDialog(Editor):
    """`number` is None for a new rule."""

    def __init__(self, page: Page, number: int | None) -> None:
        super().__init__(page, "Link beforehand by an exact key")
        self._linkage, self._number = page.linkage, number
        self._tables = [records.table for side in SIDES if (records := page.linkage.records(side))]
        rule = PrelinkRule("", (), ()) if number is None else page.linkage.chosen.prelink_rules[number]
        self.name = line("Name", rule.name, "It is written beside each link that the rule makes")
        self.a, self.b = (Picker(f"Column in file {side.upper()}", none="Choose…", most=5) for side in SIDES)
        for picker, table, value in zip((self.a, self.b), self._tables, (rule.a, rule.b), strict=True):
            picker.show_value(list(table.columns), value)
        hint = "Two records are linked if they agree on all these columns, and no other record has the same values."
        self.body.addWidget(Label(hint, "muted", wrap=True))
        self.body.addLayout(form(("Columns in A", self.a), ("Columns in B", self.b), ("Name", self.name)))
        self.body.addStretch(1)
        self.resize(820, 230)

    def apply(self) -> None:
        if not self.a.value:
            raise InputError("Choose the columns of the key in each file.")
        rule = PrelinkRule(self.name.text().strip() or " + ".join(self.a.value), self.a.value, self.b.value)
        check_rule(rule, *self._tables)
        chosen = self._linkage.chosen
        rules = [rule if number == self._number else one for number, one in enumerate(chosen.prelink_rules)]
        rules += [rule] * (self._number is None)
        if sum(one.name == rule.name for one in rules) > 1:
            raise InputError(f"Another rule is named '{rule.name}'. Choose another name.")
        self._linkage.choose(chosen.replace(prelink_rules=tuple(rules)))
