"""Confirming likely duplicates within one file, with the desk's view and keys."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from linkreview.core.arrays import Ints
from linkreview.duplicates.resolution import Duplicates
from linkreview.gui.review import phrases
from linkreview.gui.review.action_bar import key_button
from linkreview.gui.review.case_panel import quiet_scrolling, sized
from linkreview.gui.review.habits import Habits, reviewer_name
from linkreview.gui.review.keys import KEYS
from linkreview.gui.review.paint import as_probability
from linkreview.gui.review.pair_view import PairView
from linkreview.gui.widgets.cards import Card
from linkreview.gui.widgets.controls import button, column, command, row
from linkreview.gui.widgets.notice import Notice
from linkreview.gui.widgets.text import Label
from linkreview.project.journal.decisions import WORDS, Action, Subject, Verdict
from linkreview.review.differences import field_lines, other_lines
from linkreview.review.evidence import guides_to

_ANSWERS: tuple[tuple[Verdict, str, str | None], ...] = (
    ("accept", "The same person", "good"),
    ("reject", "Different people", "bad"),
    ("unsure", "Unsure", None),
)


class PairCheck(NamedTuple):
    """The pairs at these `places` of those found. `finished` is called once the page has gone back to the desk."""

    title: str
    duplicates: Duplicates
    places: Ints
    finished: Callable[[], object]


class PairChecker(QWidget):
    finished = Signal()
    said = Signal(str)
    intro = "Are these one person? Press A for yes or R for no, and Finish when you have seen enough."

    def __init__(self, check: PairCheck) -> None:
        super().__init__()
        self.duplicates, self._found = check.duplicates, check.duplicates.found
        self._pairs: list[Subject] = [(a, b) for a, b in self._found.pairs[check.places].tolist()]
        self._probabilities = self._found.probability[check.places]
        self.place = self._next_open(0)
        self.notice, self.view, self.status = Notice(), PairView(), Label(role="heading")
        self.view.setFont(sized(self.font(), Habits.remembered()))
        card = Card(check.title)
        card.header.addWidget(self.status)
        card.body.addWidget(quiet_scrolling(self.view), 1)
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
        self._step("undone", self.duplicates.log.draft_undo(reviewer_name()))

    def redo(self) -> None:
        self._step("redone", self.duplicates.log.draft_redo(reviewer_name()))

    def _step(self, verb: str, step: Action | None) -> None:
        with self.notice.catching():
            if step:
                self.duplicates.linkage.record([step])
                pairs = self.duplicates.log.subjects_of(step, self.duplicates.kind)
                self.place = next((self._pairs.index(pair) for pair in pairs if pair in self._pairs), self.place)
            self.said.emit(phrases.stepped(verb, step and self.duplicates.log.action(step.target)))
        self._draw()

    def _answer(self, verdict: Verdict) -> None:
        if self.place < len(self._pairs):
            with self.notice.catching():
                self.duplicates.answer(
                    self._pairs[self.place], verdict, reviewer_name(), self._probabilities[self.place]
                )
                self.place = self._next_open(self.place + 1)
            self._draw()

    def _next_open(self, start: int) -> int:
        places, answers = (*range(start, len(self._pairs)), *range(start)), self.duplicates.answers
        return next((place for place in places if self._pairs[place] not in answers), len(self._pairs))

    def _move(self, step: int) -> None:
        self.place = max(min(self.place + step, len(self._pairs) - 1), 0)
        self._draw()

    def _draw(self) -> None:
        records, comparison, answers = self._found.records, self._found.comparison, self.duplicates.answers
        self.view.setVisible(self.place < len(self._pairs))
        if self.place == len(self._pairs):
            self.status.setText(f"All {len(self._pairs):,} answered. Undo still works.")
            return
        pair, tables, fields = self._pairs[self.place], (records.table, records.table), guides_to(comparison)
        levels = comparison.levels(*np.array([pair], np.int32).T)[0].tolist()
        titles = str(records.ids[pair[0]]), str(records.ids[pair[1]])
        self.view.show_pair(titles, field_lines(tables, fields, pair, levels), other_lines(tables, fields, pair), None)
        said = [WORDS[answers[pair]]] if pair in answers else []
        chance = [f"probability {as_probability(self._probabilities[self.place])}"]
        shown = [] if Habits.remembered().hide_probabilities else chance
        self.status.setText(" · ".join([f"{self.place + 1:,} of {len(self._pairs):,}", *shown, *said]))
