"""What stands in place of the case when a list is done, or while a large step is being saved."""

from functools import partial

from PySide6.QtCore import Qt, Signal

from linkreview.gui.review import phrases
from linkreview.gui.widgets.cards import Card
from linkreview.gui.widgets.controls import button, column, holding, row
from linkreview.gui.widgets.text import Label
from linkreview.review.desk import Desk
from linkreview.review.lists import QUEUES, ListName

_OTHER_LISTS = {
    ListName.QUEUE: "Back to the queue",
    ListName.UNSURE: "The unsure",
    ListName.ADJUDICATION: "Adjudicate",
    ListName.LEFTOVERS: "Household leftovers",
    ListName.UNLINKED_A: "Unlinked in A",
    ListName.UNLINKED_B: "Unlinked in B",
}


class FinishCard(Card):
    """`opened` asks for another list. What is added to `onward` goes below the buttons for those."""

    opened = Signal(ListName)

    def __init__(self) -> None:
        super().__init__()
        self.heading, self.detail = Label(role="title"), Label(role="muted", wrap=True)
        self.elsewhere = Label("Other pairs are out in batches. Merge those on the Team tab.", "warning", wrap=True)
        for label in (self.heading, self.detail, self.elsewhere):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.buttons = {name: button(text, partial(self.opened.emit, name)) for name, text in _OTHER_LISTS.items()}
        self.onward = row()
        self._ways_on = holding(column(row(None, *self.buttons.values(), None), row(None, self.onward, None)))
        self._ways_on.setContentsMargins(0, 10, 0, 0)
        self.body.addLayout(column(None, self.heading, self.detail, self.elsewhere, self._ways_on, None))

    def show_finished(self, desk: Desk) -> None:
        journal = desk.journal
        self.say(*phrases.finished(desk))
        away = not journal.batch and desk.review.away.any()
        self.elsewhere.setVisible(bool(away) and desk.view.name in QUEUES)
        worth_opening = {
            ListName.QUEUE: desk.view.name not in QUEUES and desk.review.main_list in QUEUES,
            ListName.LEFTOVERS: not journal.batch and desk.review.has_households,
            ListName.UNSURE: bool(journal.waiting("unsure")),
            ListName.ADJUDICATION: not journal.batch and bool(journal.waiting("refer", "disputed")),
        }
        for name, each in self.buttons.items():
            each.setVisible(name != desk.view.name and worth_opening.get(name, not journal.batch))
        self._ways_on.setVisible(not desk.view.filter)

    def say(self, heading: str, detail: str = "") -> None:
        self.heading.setText(heading)
        self.detail.setText(detail)
        self.elsewhere.hide()
        self._ways_on.hide()
