"""How a file's whole names were split, on its own rows, with the means to correct a column or one name."""

import re
from functools import partial
from itertools import islice

import numpy as np
from PySide6.QtWidgets import QWidget

from linkreview.core.arrays import stretches
from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.design import SIDES, Side
from linkreview.core.settings.files import Derived, Recode
from linkreview.engine.records.names.columns import NAME_PARTS, layout_of
from linkreview.engine.records.names.name_words import with_parts
from linkreview.engine.records.prepare import Records
from linkreview.engine.records.table import Column
from linkreview.gui.files import edits
from linkreview.gui.page import Page
from linkreview.gui.widgets.controls import Choice, button, column, row
from linkreview.gui.widgets.editor import Editor
from linkreview.gui.widgets.forms import form, line
from linkreview.gui.widgets.table import LazyTable
from linkreview.gui.widgets.text import ElidedLabel, Label
from linkreview.project.linkage import Linkage
from linkreview.project.state import of_side

_ORDERS = {
    "given_first": "Given names first",
    "family_first": "Family name first",
    "given_last": "Family name first, given name last",
    "either": "Either order, learned for each name",
}
_FAMILY_NAMES = {1: "One family name", 2: "Up to two family names"}
_ROWS_AT_ONCE = 20_000
_MOST_SHOWN = 2000


def name_parts(linkage: Linkage, side: Side) -> list[Derived]:
    """The derived columns that the file's first column of whole names is split into."""
    derived = of_side(linkage.settings, side).derived or ()
    source = next((own.columns for own in derived if own.how in NAME_PARTS and len(own.columns) == 1), None)
    return [own for own in derived if own.columns == source and own.how in (*NAME_PARTS, "suffix", "sex")]


class NamesTab(QWidget):
    def __init__(self, page: Page) -> None:
        super().__init__()
        self._page, self._linkage = page, page.linkage
        self._rows: list[int] = []
        self._shown: tuple[Records | None, str] = None, ""
        self.file = Choice("File whose names are shown", {}, lambda _: self.refresh())
        self.order = Choice("Order of the names", _ORDERS, self._choose_layout)
        self.family_names = Choice("Family names", _FAMILY_NAMES, self._choose_layout)
        self.search = line("Find a name", hint="Find a name", on_edit=self.refresh)
        self.table = LazyTable("Names and their parts", "No name holds that text.")
        self.table.setSelectionMode(LazyTable.SelectionMode.SingleSelection)
        self.table.row_chosen.connect(self._enable)
        self.table.row_opened.connect(self._correct)
        self.correct = button("Correct this name…", self._correct)
        hint = ElidedLabel("The longest names come first. A comma or capitals always mark the family name.", "muted")
        top = row(self.file, self.order, self.family_names, (self.search, 1))
        self.setLayout(column(top, (self.table, 1), row(self.correct, (hint, 1))))

    @property
    def sides(self) -> list[Side]:
        return [side for side in SIDES if name_parts(self._linkage, side)]

    def refresh(self) -> None:
        if sides := self.sides:
            self.file.set_options({side: f"File {side.upper()}" for side in sides})
            parts, records = name_parts(self._linkage, self.file.value), self._linkage.records(self.file.value)
            layout = layout_of(next(own for own in parts if own.how in NAME_PARTS))
            self.order.set_value(layout.order)
            self.family_names.set_value(layout.family_names)
            if records and (records, self.search.text()) != self._shown:
                self._shown = records, self.search.text()
                work = partial(_longest_first, records.table[parts[0].columns[0]], self.search.text().strip())
                self._page.run(
                    "Finding names", work, partial(self._draw, records, parts), quiet=True, key="files/names"
                )
        self._enable()

    def _draw(self, records: Records, parts: list[Derived], rows: list[int]) -> None:
        names, chosen = [parts[0].columns[0], *(own.name for own in parts)], self.table.current_row
        columns = [records.table[name] for name in names]
        self._rows, headers = rows, [f"{names[0]}, as typed", *names[1:]]
        self.table.show_rows(headers, len(rows), lambda number, place: columns[place][rows[number]])
        if 0 <= chosen < len(rows):
            self.table.selectRow(chosen)

    def _enable(self) -> None:
        ready = not self._linkage.read_only and bool(self.sides)
        self.order.setEnabled(ready)
        self.family_names.setEnabled(ready)
        self.correct.setEnabled(ready and self.table.current_row >= 0)

    def _choose_layout(self, _: object) -> None:
        side, settings = self.file.value, edits.with_derived_kept(self._linkage)
        parts, file = name_parts(self._linkage, side), of_side(settings, side)
        chosen = {"order": self.order.value, "family_names": self.family_names.value, "why": "Chosen by the analyst."}
        derived = (
            own.replace(**chosen) if own in parts and own.how in NAME_PARTS else own for own in file.derived or ()
        )
        with self._page.notice.catching():
            self._linkage.choose(settings.replace(**{side: file.replace(derived=tuple(derived))}))

    def _correct(self) -> None:
        if self.correct.isEnabled() and (records := self._shown[0]):
            NameDialog(self._page, self.file.value, records, self._rows[self.table.current_row]).open()


def _longest_first(names: Column, text: str, progress: Progress) -> list[int]:
    """A row for each of some names that hold this text. The longest are the likeliest to be split wrongly."""
    holds_it = names.values.matching(re.escape(text), ignore_case=True) if text else None
    row_of: dict[str, int] = {}
    for some in stretches(len(names), _ROWS_AT_ONCE):
        progress.check()
        rows = np.arange(some.start, some.stop)
        rows = rows if holds_it is None else rows[holds_it[names.codes[rows]]]
        row_of |= {name: row for name, row in zip(names.cells(rows), rows.tolist(), strict=True) if name}
        if len(row_of) >= _MOST_SHOWN:
            break
    return [row_of[name] for name in sorted(islice(row_of, _MOST_SHOWN), key=lambda name: -name.count(" "))]


class NameDialog(Editor):
    """A correction is a recode of the name to `Family, Given`, which leaves no doubt of its parts."""

    def __init__(self, page: Page, side: Side, records: Records, record: int) -> None:
        super().__init__(page, "Correct a name")
        self._linkage, self._side = page.linkage, side
        parts = name_parts(page.linkage, side)
        self._column = parts[0].columns[0]
        self._typed = records.table[self._column][record]
        now: dict[str, str] = {own.how: records.table[own.name][record] for own in parts}
        given = " ".join(filter(None, (now.get(how) for how in ("given_name", "given_names", "middle_names"))))
        self.given, self.family = line("Given names", given), line("Family name", now.get("family_name", ""))
        self.body.addLayout(
            form(("As typed", Label(self._typed[:200])), ("Given names", self.given), ("Family name", self.family))
        )
        self.body.addWidget(Label("This applies to every record of the file that has this name.", "muted", wrap=True))
        self.resize(480, 0)

    def apply(self) -> None:
        given, family = (" ".join(box.text().replace(",", " ").split()) for box in (self.given, self.family))
        if not (given and family):
            raise InputError("Give both a given name, or an initial, and a family name.")
        settings, used = edits.with_derived_kept(self._linkage), of_side(self._linkage.settings, self._side)
        recodes = {recode.column: recode for recode in used.recodes or ()}
        table = recodes[self._column].table if self._column in recodes else {}
        corrected = {self._typed: with_parts(self._typed, given, family)}
        recodes[self._column] = Recode(self._column, table | corrected, "Corrected by the analyst.")
        file = of_side(settings, self._side).replace(recodes=tuple(recodes.values()))
        self._linkage.choose(settings.replace(**{self._side: file}))
