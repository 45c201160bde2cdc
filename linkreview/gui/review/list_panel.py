"""The list being worked through, with its order, filter and progress."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QHeaderView, QLineEdit, QProgressBar, QWidget

from linkreview.engine.compare.levels import Agreement
from linkreview.gui.review import phrases
from linkreview.gui.review.keys import labelled
from linkreview.gui.review.paint import as_probability
from linkreview.gui.theme import colours
from linkreview.gui.widgets.controls import Choice, column, named
from linkreview.gui.widgets.table import LazyTable
from linkreview.gui.widgets.text import ElidedLabel, duration
from linkreview.project.journal.decisions import DEFINITE, WORDS, is_pair, side_and_row
from linkreview.review.desk import Desk
from linkreview.review.lists import ORDERED_LISTS, UNLINKED_LISTS, Filter, ListName, View
from linkreview.review.pace import seconds_a_decision
from linkreview.review.worklist import Checklist

_TYPING_PAUSE_MS = 200
_ROWS_AHEAD = 3
_SHORT_WORDS = WORDS | {
    "no_match": "no match",
    "too_little": "too little",
    "out_of_scope": "out",
    "prelinked": "prelinked",
}
_COMPARES = {
    Agreement.DIFFERENT: "differs",
    Agreement.CLOSE: "is close",
    Agreement.SAME: "agrees",
    Agreement.MISSING: "is missing",
}
_ANY, _CONTESTED = ("", Agreement.DIFFERENT, False), ("", Agreement.DIFFERENT, True)


def list_titles(desk: Desk) -> dict[ListName, str]:
    titles = {ListName.QUEUE: "To review", ListName.UNSURE: "Unsure"}
    if desk.journal.batch:
        return titles | {ListName.ADJUDICATION: "Referred", ListName.DECIDED: "Decided"}
    a, b = (records.table.name for records in desk.journal.records)
    titles |= {
        ListName.ADJUDICATION: "To adjudicate",
        ListName.UNLINKED_A: f"Unlinked in A ({a})",
        ListName.UNLINKED_B: f"Unlinked in B ({b})",
        ListName.DECIDED: "Decided",
        ListName.ALL: "Every candidate pair",
    }
    return titles | ({ListName.AUDIT: f"Audit {desk.audit.sample.number}"} if desk.audit else {})


class ListPanel(QWidget):
    """`wanted` asks for another view, and `chosen` for the item at a place in the list."""

    wanted = Signal(View)
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.lists = named(Choice("List", {}, self._picked), "List", labelled("Choose another list", "list"))
        self.only = Choice("Show only", {}, self._picked)
        self.useful_first = named(
            QCheckBox(labelled("Most useful first", "order")),
            "Most useful first",
            "Put first the decisions that are expected to remove the most errors, not the likeliest pairs",
        )
        self.search = QLineEdit(placeholderText=labelled("Search this list", "search"), clearButtonEnabled=True)
        self.search.setAccessibleName("Search this list")
        self.table = LazyTable("Cases")
        self.bar = named(QProgressBar(textVisible=False), "Progress")
        self.progress, self.pace = ElidedLabel(), ElidedLabel(role="muted")
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._listed: object = None
        self._name = ListName.QUEUE
        self._choosing = False

        for box in (self.lists, self.only):
            box.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.table.setSelectionMode(LazyTable.SelectionMode.SingleSelection)
        self.table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.table.horizontalHeader().hide()
        self.table.row_chosen.connect(self._row_chosen)
        self.useful_first.clicked.connect(self._picked)
        self.search.textChanged.connect(lambda: self._typing.start())
        self.search.returnPressed.connect(self._picked)
        self._typing.timeout.connect(self._ask)
        layout = column(
            self.lists, self.search, self.only, self.useful_first, (self.table, 1), self.bar, self.progress, self.pace
        )
        layout.setSpacing(5)
        self.setLayout(layout)
        self.setFixedWidth(17 * self.fontMetrics().height())

    def show_view(self, desk: Desk) -> None:
        """Set the controls to the desk's view."""
        view, wanted = desk.view, desk.view.filter
        self._name = view.name
        self.lists.set_options(list_titles(desk))
        self.lists.set_value(view.name)
        by_field = {
            (field.name, agreement, False): f"{field.name} {words}"
            for field in desk.review.fields
            for agreement, words in _COMPARES.items()
        }
        self.only.set_options({_ANY: "No filter", _CONTESTED: "With a serious rival"} | by_field)
        self.only.set_value((wanted.field, wanted.agreement, wanted.contested))
        self.only.setEnabled(view.name not in (*UNLINKED_LISTS, ListName.AUDIT))
        self.useful_first.setChecked(view.most_useful_first)
        self.useful_first.setEnabled(view.name in ORDERED_LISTS)
        if not self.search.hasFocus():
            with QSignalBlocker(self.search):
                self.search.setText(wanted.text)

    def show_items(self, desk: Desk, probabilities: bool) -> None:
        items, self._rows = desk.items, _Rows(desk, probabilities)
        # Resetting the table costs time in proportion to its length, so a list that stays as it is only repaints.
        if (items, len(items)) != self._listed:
            self._listed = items, len(items)
            self.table.show_rows(("Case", "Status"), len(items), self._cell, right=(1,), colour=self._colour)
            header = self.table.horizontalHeader()
            header.setStretchLastSection(False)
            header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
            header.setSectionResizeMode(1, QHeaderView.ResizeMode.Fixed)
        widest = "<0.011" if desk.view.name == ListName.QUEUE else "no match 1"
        self.table.setColumnWidth(1, self.fontMetrics().horizontalAdvance(widest) + 6)
        with QSignalBlocker(self):
            if (place := items.place(desk.subject)) >= 0:
                index = self.table.model().index
                if not self._choosing:
                    self.table.scrollTo(index(min(place + _ROWS_AHEAD, len(items) - 1), 0))
                self.table.setCurrentIndex(index(place, 0))
            else:
                self.table.selectionModel().clear()
        self.table.viewport().update()
        self._show_progress(desk)

    def blank(self) -> None:
        """Read nothing more from the desk until `show_items`."""
        self._listed = None
        self.table.show_list((), [])

    def _row_chosen(self, place: int) -> None:
        # Scrolling the list under a pressed button would choose whatever row came to lie there.
        self._choosing = True
        self.chosen.emit(place)
        self._choosing = False

    def _cell(self, place: int, column: int) -> str:
        return self._rows.status(place) if column else self._rows.text(place)

    def _colour(self, place: int, column: int) -> str | None:
        return colours().muted if column or self._rows.is_done(place) else None

    def _show_progress(self, desk: Desk) -> None:
        items, name = desk.items, desk.view.name
        done = len(items) - items.left if isinstance(items, Checklist) else desk.journal.count(*DEFINITE)
        tracked = name not in (ListName.DECIDED, ListName.ALL)
        self.bar.setVisible(tracked)
        self.bar.setValue(round(100 * done / max(done + items.left, 1)))
        done_word = "done" if isinstance(items, Checklist) else "decided"
        self.progress.setText(f"{items.left:,} left · {done:,} {done_word}" if tracked else f"{len(items):,} listed")
        seconds = seconds_a_decision(desk.journal.actions, desk.reviewer)
        to_go = f" · {duration(seconds * items.left)} to go" if seconds and tracked and items.left else ""
        self.pace.setText(f"{phrases.pace(seconds)} each{to_go}" if seconds else "Your pace will show here")

    def _picked(self, *_: object) -> None:
        self._ask()
        self.table.setFocus()

    def _ask(self) -> None:
        self._typing.stop()
        view = View(self.lists.value, self.useful_first.isChecked(), Filter(self.search.text(), *self.only.value))
        if view.name != self._name:
            self.search.clearFocus()
            view = replace(view, filter=Filter())
        self.wanted.emit(view)


class _Rows:
    """The list's cells as they are after one step, worked out only for the rows in sight."""

    def __init__(self, desk: Desk, probabilities: bool) -> None:
        self._desk, self._items, self._probabilities = desk, desk.items, probabilities

    def text(self, place: int) -> str:
        desk, subject = self._desk, self._items[place]
        side, row = side_and_row(subject)
        homes, by_household = desk.households[side].of_row, desk.view.name in UNLINKED_LISTS
        housemate = by_household and place > 0 and homes[row] == homes[self._items[place - 1][side]]
        return "    " * bool(housemate) + (desk.summary(side, row) or desk.journal.describe(subject))

    def status(self, place: int) -> str:
        desk, subject = self._desk, self._items[place]
        if desk.view.name not in (ListName.QUEUE, ListName.AUDIT) and (state := desk.journal.state(subject)):
            return _SHORT_WORDS[state]
        if is_pair(subject):
            return as_probability(desk.review.probability_of(np.array([subject]))[0]) if self._probabilities else ""
        return ("done" if desk.blind else "linked") if self.is_done(place) else ""

    def is_done(self, place: int) -> bool:
        return isinstance(self._items, Checklist) and bool(self._items.done[place])
