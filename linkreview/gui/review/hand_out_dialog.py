"""Choosing what work goes to whom, and with which columns."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QWidget

from linkreview.gui.widgets.controls import Choice, button, column, named, row
from linkreview.gui.widgets.forms import ColumnPicker, form, spin
from linkreview.gui.widgets.notice import Notice
from linkreview.gui.widgets.text import ElidedLabel, count
from linkreview.project.journal.decisions import WITHIN
from linkreview.review.batches.batch import Batch
from linkreview.review.batches.shares import Plan, checked_reviewers, needed_columns
from linkreview.review.hand_out import typed_columns
from linkreview.review.lists import TITLES, UNLINKED_LISTS, ListName
from linkreview.review.project_review import ProjectReview

WORK: dict[str, str] = {
    ListName.QUEUE: "Pairs",
    ListName.HOUSEHOLDS: "Households",
    **{name: TITLES[name] for name in (*UNLINKED_LISTS, ListName.AUDIT)},
    WITHIN[0]: "Duplicates in A",
    WITHIN[1]: "Duplicates in B",
}


def what_leaves(batches: Sequence[Batch]) -> str:
    """For the lead to agree to before any file is written."""
    one_file, lines = batches[0].work in WITHIN, []
    for batch in batches[:12]:
        records = " and ".join(f"{len(x):,} of {x.table.name}" for x in batch.records[: 2 - one_file])
        lines.append(f"{batch.reviewer}: {count(len(batch.cases), 'case')}. Records: {records}.")
    lines += [f"… and {len(batches) - 12:,} more reviewers."] * (len(batches) > 12)
    columns = (
        f"From {x.table.name}: the id, {', '.join(x.table.columns)}." for x in batches[0].records[: 2 - one_file]
    )
    return "\n\n".join(["\n".join(lines), *columns])


class HandOutDialog(QDialog):
    """`planned` carries the plan, and the column of each file that names the area (None for no area)."""

    planned = Signal(object, object)

    def __init__(
        self, parent: QWidget, review: ProjectReview, lists: Sequence[ListName], reviewers: Sequence[str]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Hand out work")
        self.notice = Notice()
        self.work = Choice("Work", {x: title for x, title in WORK.items() if x in (*lists, *WITHIN)}, self._work_chosen)
        self.reviewers = named(QLineEdit(", ".join(reviewers), placeholderText="Such as Ann, Bob"), "Reviewers")
        self.twice = spin("Share reviewed twice, blind", 0, 100, 10)
        self.twice.setSuffix(" %")
        self.most = spin("Cases to hand out", 0, 10_000_000, 0, lowest_means="All that are left")
        self.by_area = QCheckBox("Give each area to one reviewer")
        self.whole_areas = QCheckBox("Include everyone in the cases' areas, to be searched")
        self.households = QCheckBox("Include the other members of each household")
        self.encrypted = QCheckBox("Encrypt each batch with a passphrase of its own")
        for box in (self.whole_areas, self.households, self.encrypted):
            box.setChecked(True)
        self.areas, self.columns, pickers = list[Choice](), list[ColumnPicker](), row()
        for side, (finder, needed) in enumerate(zip(review.finders, needed_columns(review), strict=True)):
            names = {None: "none"} | {name: name for name in finder.table.columns}
            self.areas.append(Choice(f"Column of {'AB'[side]} that names the area", names, self._work_chosen))
            self.areas[side].set_value(finder.area)
            self.columns.append(ColumnPicker(f"Columns of file {'AB'[side]} that reviewers see"))
            self.columns[side].offer(typed_columns(review, side), needed)
            title = ElidedLabel(role="muted")
            title.setText(f"Sent with the ids of {finder.table.name}")
            pickers.addLayout(column(title, self.columns[side]))
        self.go = button("See what will leave…", self._plan, "primary")
        questions = form(self.work, self.reviewers, self.twice, self.most, *self.areas)
        ticks = self.by_area, self.whole_areas, self.households, self.encrypted
        body = row((column(questions, *ticks, None), 1), (pickers, 1), spacing=16)
        buttons = row(None, button("Cancel", self.reject), self.go)
        self.setLayout(column(self.notice, (body, 1), buttons, margins=(12, 12, 12, 12)))
        self.resize(900, 460)
        self._work_chosen()
        self.reviewers.setFocus()

    @property
    def _area(self) -> tuple[str, str] | None:
        a, b = (choice.value for choice in self.areas)
        return (a, b) if a and b else None

    def _work_chosen(self, _: object = None) -> None:
        work, has_area = self.work.value, self._area is not None
        self.by_area.setEnabled(has_area)
        # A searcher who keeps to few areas needs few records.
        searching = has_area and work in (*UNLINKED_LISTS, ListName.AUDIT)
        self.by_area.setChecked(searching)
        self.whole_areas.setVisible(searching)
        self.households.setEnabled(work not in (ListName.HOUSEHOLDS, *WITHIN))
        self.twice.setEnabled(work != ListName.AUDIT)

    def _plan(self) -> None:
        names = tuple(name for name in self.reviewers.text().split(",") if name.strip())
        twice = self.twice.value() / 100 if len(names) > 1 else 0
        ticks = self.households.isChecked(), self.encrypted.isChecked()
        areas = self.by_area.isChecked(), self.whole_areas.isChecked()
        columns = self.columns[0].ticked, self.columns[1].ticked
        plan = Plan(names, columns, twice, self.most.value() or None, *ticks, self.work.value, *areas)
        with self.notice.catching():
            checked_reviewers(plan)
            self.planned.emit(plan, self._area)
