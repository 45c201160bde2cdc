"""The list being worked through, with its order, filter and progress."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QHeaderView, QLineEdit, QProgressBar, QWidget

from linkreview.engine.compare.levels import Agreement
from linkreview.gui.review import phrases
from linkreview.gui.review.keys import labelled
from linkreview.gui.theme import colours
from linkreview.gui.widgets.controls import Choice, column, named
from linkreview.gui.widgets.table import LazyTable
from linkreview.gui.widgets.text import ElidedLabel, as_probability, duration
from linkreview.project.journal.decisions import DEFINITE, is_pair, side_and_row
from linkreview.review.desk import Desk
from linkreview.review.lists import ORDERED_LISTS, QUEUES, TITLES, UNLINKED_LISTS, Filter, ListName, View
from linkreview.review.pace import seconds_a_decision
from linkreview.review.worklist import Checklist

_TYPING_PAUSE_MS = 200
_ROWS_AHEAD = 3
_COMPARES = {
    Agreement.DIFFERENT: "differs",
    Agreement.CLOSE: "is close",
    Agreement.SAME: "agrees",
    Agreement.MISSING: "is missing",
}
# A column with more values than this is filtered by typing one of them.
_MOST_VALUES, _MOST_AREAS = 12, 300


def list_titles(desk: Desk) -> dict[ListName, str]:
    """Only the lists that could have something in them here."""
    review, journal = desk.review, desk.journal
    if journal.batch:
        others = [] if desk.audit else [ListName.UNSURE, ListName.ADJUDICATION, ListName.FOLLOW_UP, ListName.DECIDED]
        names = [*(QUEUES if review.main_list in QUEUES else [review.main_list]), *others]
        return {name: "Referred" if name == ListName.ADJUDICATION else TITLES[name] for name in names}
    offered = {
        ListName.HOUSEHOLDS: review.has_households,
        ListName.LEFTOVERS: review.has_households,
        ListName.SAMPLED_AREAS: review.sampled_area_records is not None,
        ListName.AUDIT: desk.audit is not None,
    }
    titles = {name: title for name, title in TITLES.items() if offered.get(name, True) or name == desk.view.name}
    for name, records in zip((ListName.UNLINKED_A, ListName.UNLINKED_B), journal.records, strict=True):
        titles[name] += f" ({records.table.name})"
    return titles | ({ListName.AUDIT: f"Audit {desk.audit.sample.number}"} if desk.audit else {})


def filters(desk: Desk) -> dict[Filter, str]:
    """Those that make sense for the desk's list."""
    review, name, found = desk.review, desk.view.name, {Filter(): "No filter"}
    if isinstance(desk.items, Checklist):
        found[Filter(to_do=True)] = "Not done yet"
    if name not in (*UNLINKED_LISTS, ListName.AUDIT, ListName.HOUSEHOLDS):
        found[Filter(contested=True)] = "With a serious rival"
        for field in review.fields:
            found |= {Filter("", field.name, how): f"{field.name} {words}" for how, words in _COMPARES.items()}
    sides = {ListName.UNLINKED_A: [0], ListName.UNLINKED_B: [1]}.get(name, [0, 1])
    for finder in sorted((review.finders[side] for side in sides), key=lambda each: len(each.table)):
        for heading, cells in finder.table.columns.items():
            if 1 < len(cells.values) <= (_MOST_AREAS if heading == finder.area else _MOST_VALUES):
                found |= {Filter(holds=(heading, x)): f"{heading} is {x[:60] or 'blank'}" for x in sorted(cells.values)}
    return found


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
        self.by_household = QCheckBox(labelled("By household", "by household"))
        self.by_household.clicked.connect(self._regrouped)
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
        self.setLayout(
            column(
                self.lists,
                self.search,
                self.only,
                self.by_household,
                self.useful_first,
                (self.table, 1),
                self.bar,
                self.progress,
                self.pace,
                spacing=5,
            )
        )
        self.setFixedWidth(15 * self.fontMetrics().height())

    def show_view(self, desk: Desk) -> None:
        """Set the controls to the desk's view."""
        view, wanted = desk.view, desk.view.filter
        self._name = view.name
        self.lists.set_options(list_titles(desk))
        self.lists.set_value(view.name)
        self.only.set_options(filters(desk))
        self.only.set_value(replace(wanted, text=""))
        self.by_household.setChecked(view.name == ListName.HOUSEHOLDS)
        self.by_household.setEnabled(view.name in QUEUES and desk.review.has_households)
        self.by_household.setVisible(self.by_household.isEnabled())
        self.useful_first.setChecked(view.most_useful_first)
        self.useful_first.setVisible(view.name in ORDERED_LISTS)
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
        widest = "<0.011" if desk.view.name in QUEUES else "erroneous"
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
        decided = len(desk.journal.said["households"]) if name == ListName.HOUSEHOLDS else desk.journal.count(*DEFINITE)
        done = len(items) - items.left if isinstance(items, Checklist) else decided
        tracked = name not in (ListName.DECIDED, ListName.ALL)
        self.bar.setVisible(tracked)
        self.bar.setValue(round(100 * done / max(done + items.left, 1)))
        done_word = "done" if isinstance(items, Checklist) else "decided"
        self.progress.setText(f"{items.left:,} left · {done:,} {done_word}" if tracked else f"{len(items):,} listed")
        seconds = seconds_a_decision(desk.journal.actions, desk.reviewer)
        to_go = f" · {duration(seconds * items.left)} to go" if seconds and tracked and items.left else ""
        self.pace.setText(f"{phrases.pace(seconds)} each{to_go}" if seconds else "Your pace will show here")
        if left_out := desk.listing.rule.left_out:
            self.pace.setText(f"Search finds {left_out:,} more")

    def _regrouped(self, by_household: bool) -> None:
        self.lists.set_value(ListName.HOUSEHOLDS if by_household else ListName.QUEUE)
        self._picked()

    def _picked(self, *_: object) -> None:
        self._ask()
        self.table.setFocus()

    def _ask(self) -> None:
        self._typing.stop()
        view = View(self.lists.value, self.useful_first.isChecked(), replace(self.only.value, text=self.search.text()))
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
        homes, by_household = desk.review.homes[side], desk.view.name in UNLINKED_LISTS
        housemate = (
            by_household and place > 0 and (above := self._items[place - 1][side]) >= 0 and homes[row] == homes[above]
        )
        return "    " * bool(housemate) + (desk.summary(side, row) or desk.journal.describe(subject))

    def status(self, place: int) -> str:
        desk, subject = self._desk, self._items[place]
        if desk.view.name == ListName.HOUSEHOLDS:
            return " : ".join(
                str(len(own.members(row))) for own, row in zip(desk.review.households, subject, strict=True)
            )
        if desk.view.name not in (ListName.QUEUE, ListName.AUDIT) and (state := desk.journal.state(subject)):
            return phrases.SHORT_WORDS[state]
        if is_pair(subject):
            return as_probability(desk.review.probability_of(np.array([subject]))[0]) if self._probabilities else ""
        return ("done" if desk.blind else "linked") if self.is_done(place) else ""

    def is_done(self, place: int) -> bool:
        return isinstance(self._items, Checklist) and bool(self._items.done[place])
