"""Confirming likely duplicates within one file, with the desk's view and keys."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from linkreview.gui.review import phrases
from linkreview.gui.review.action_bar import key_button
from linkreview.gui.review.case_panel import DeskScrollArea
from linkreview.gui.review.desk_preferences import DeskPreferences
from linkreview.gui.review.keys import KEYS
from linkreview.gui.review.pair_view import PairView
from linkreview.gui.widgets.cards import Card
from linkreview.gui.widgets.controls import button, column, command, row
from linkreview.gui.widgets.notice import Notice
from linkreview.gui.widgets.text import Label, as_probability
from linkreview.project.journal.decisions import WORDS, Action, Verdict
from linkreview.project.journal.subject_arrays import as_subjects
from linkreview.review.differences import field_lines, other_lines
from linkreview.review.duplicate_check import DuplicateCheck

_ANSWERS: tuple[tuple[Verdict, str, str | None], ...] = (
    ("accept", "The same person", "good"),
    ("reject", "Different people", "bad"),
    ("unsure", "Unsure", None),
)


class PairCheck(NamedTuple):
    """A request to the Review page. `finished` is called once it has gone back to the desk."""

    title: str
    check: DuplicateCheck
    finished: Callable[[], object]


class PairChecker(QWidget):
    finished = Signal()
    said = Signal(str)
    intro = "Are these one person? Press A for yes or R for no, and Finish when you have seen enough."

    def __init__(self, title: str, check: DuplicateCheck, reviewer: str) -> None:
        super().__init__()
        self.check, self.reviewer, self._pairs = check, reviewer, as_subjects(check.pairs)
        self.place = self._next_open(0)
        self.notice, self.view, self.status = Notice(), PairView(), Label(role="heading")
        self.view.setFont(DeskPreferences.remembered().font(self.font()))
        card = Card(title)
        card.header.addWidget(self.status)
        card.body.addWidget(DeskScrollArea(self.view), 1)
        buttons = row()
        for verdict, text, role in _ANSWERS:
            answer = command(self, text, partial(self._answer, verdict), KEYS[verdict].keys)
            buttons.addWidget(key_button(text, verdict, answer, role))
        for name, step in (("next", 1), ("previous", -1)):
            command(self, KEYS[name].does, partial(self._move, step), KEYS[name].keys, repeat=True)
        self.finish_button = button("Finish", self.finished.emit, "primary")
        self.setLayout(column(self.notice, (card, 1), row(buttons, None, self.finish_button)))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._draw()

    def undo(self) -> None:
        self._step("undone", self.check.log().draft_undo(self.reviewer))

    def redo(self) -> None:
        self._step("redone", self.check.log().draft_redo(self.reviewer))

    def _step(self, verb: str, step: Action | None) -> None:
        with self.notice.catching():
            if step:
                self.check.save([step])
                pairs = self.check.log().subjects_of(step, self.check.kind)
                self.place = next((self._pairs.index(pair) for pair in pairs if pair in self._pairs), self.place)
            self.said.emit(phrases.stepped(verb, step and self.check.log().action(step.target)))
        self._draw()

    def _answer(self, verdict: Verdict) -> None:
        if self.place < len(self._pairs):
            with self.notice.catching():
                self.check.answer(self.place, verdict, self.reviewer)
                self.place = self._next_open(self.place + 1)
            self._draw()

    def _next_open(self, start: int) -> int:
        places = self.check.open_places()
        return next((place for place in places if place >= start), places[0] if places else len(self._pairs))

    def _move(self, step: int) -> None:
        self.place = max(min(self.place + step, len(self._pairs) - 1), 0)
        self._draw()

    def _draw(self) -> None:
        check, records, answers = self.check, self.check.log().records[0], self.check.states()
        self.view.setVisible(self.place < len(self._pairs))
        if self.place == len(self._pairs):
            self.status.setText(f"All {len(self._pairs):,} answered and saved. Undo still works.")
            return
        pair, tables, fields = self._pairs[self.place], (records.table, records.table), check.fields
        levels = check.levels[self.place].tolist()
        titles = str(records.ids[pair[0]]), str(records.ids[pair[1]])
        self.view.show_pair(titles, field_lines(tables, fields, pair, levels), other_lines(tables, fields, pair), None)
        said = [WORDS[answers[pair]]] if pair in answers else []
        chance = (
            None if check.probability is None or DeskPreferences.remembered().hide_probabilities else check.probability
        )
        shown = [] if chance is None else [f"probability {as_probability(chance[self.place])}"]
        self.status.setText(" · ".join([f"{self.place + 1:,} of {len(self._pairs):,}", *shown, *said]))
