"""Confirming pairs that are not links, such as likely duplicates within one file, with the desk's view and keys."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from linkreview.core.arrays import Floats, Ints, Texts
from linkreview.engine.compare.comparison import Comparison
from linkreview.engine.records.table import Table
from linkreview.gui.review.action_bar import key_button
from linkreview.gui.review.case_panel import quiet_scrolling, sized
from linkreview.gui.review.habits import Habits
from linkreview.gui.review.keys import KEYS
from linkreview.gui.review.paint import as_probability
from linkreview.gui.review.pair_view import PairView
from linkreview.gui.widgets.cards import Card
from linkreview.gui.widgets.controls import button, column, command, row
from linkreview.gui.widgets.notice import Notice
from linkreview.gui.widgets.text import Label
from linkreview.project.journal.decisions import WORDS, Subject, Verdict
from linkreview.review.differences import field_lines, other_lines
from linkreview.review.session import guides_to

_ANSWERS: tuple[tuple[Verdict, str, str | None], ...] = (
    ("accept", "The same person", "good"),
    ("reject", "Different people", "bad"),
    ("unsure", "Unsure", None),
)


@dataclass(frozen=True, eq=False)
class PairCheck:
    """(n, 2) `pairs` of rows of one table. `save(pair, verdict)` keeps an answer; None withdraws it.

    `finished` is called once the reviewer has pressed Finish and the page has gone back to the desk.
    """

    title: str
    table: Table
    ids: Texts
    pairs: Ints
    probabilities: Floats
    comparison: Comparison
    answers: Mapping[Subject, Verdict]
    save: Callable[[Subject, Verdict | None], object]
    finished: Callable[[], object] | None = None


class PairChecker(QWidget):
    finished = Signal()
    intro = "Are these one person? Press A for yes or R for no, and Finish when you have seen enough."

    def __init__(self, check: PairCheck) -> None:
        super().__init__()
        self.check, self.answers = check, dict(check.answers)
        self._pairs: list[Subject] = [(a, b) for a, b in check.pairs.tolist()]
        self._undo: list[tuple[int, Verdict | None]] = []
        self._redo: list[tuple[int, Verdict | None]] = []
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
        self._step(self._undo, self._redo)

    def redo(self) -> None:
        self._step(self._redo, self._undo)

    def _step(self, source: list[tuple[int, Verdict | None]], sink: list[tuple[int, Verdict | None]]) -> None:
        if source:
            with self.notice.catching():
                sink.append(self._put(*source[-1]))
                self.place = source.pop()[0]
            self._draw()

    def _answer(self, verdict: Verdict) -> None:
        if self.place < len(self._pairs):
            with self.notice.catching():
                self._undo.append(self._put(self.place, verdict))
                self._redo.clear()
                self.place = self._next_open(self.place + 1)
            self._draw()

    def _put(self, place: int, verdict: Verdict | None) -> tuple[int, Verdict | None]:
        """Returns what would put it back."""
        pair = self._pairs[place]
        self.check.save(pair, verdict)
        before = self.answers.pop(pair, None)
        if verdict:
            self.answers[pair] = verdict
        return place, before

    def _next_open(self, start: int) -> int:
        places = (*range(start, len(self._pairs)), *range(start))
        return next((place for place in places if self._pairs[place] not in self.answers), len(self._pairs))

    def _move(self, step: int) -> None:
        self.place = max(min(self.place + step, len(self._pairs) - 1), 0)
        self._draw()

    def _draw(self) -> None:
        check = self.check
        self.view.setVisible(self.place < len(self._pairs))
        if self.place == len(self._pairs):
            self.status.setText(f"All {len(self._pairs):,} answered. Undo still works.")
            return
        pair, tables, fields = self._pairs[self.place], (check.table, check.table), guides_to(check.comparison)
        levels = check.comparison.levels(*check.pairs[self.place, :, None])[0].tolist()
        titles = str(check.ids[pair[0]]), str(check.ids[pair[1]])
        self.view.show_pair(titles, field_lines(tables, fields, pair, levels), other_lines(tables, fields, pair), None)
        said = [WORDS[self.answers[pair]]] if pair in self.answers else []
        chance = [f"probability {as_probability(check.probabilities[self.place])}"]
        shown = [] if Habits.remembered().hide_probabilities else chance
        self.status.setText(" · ".join([f"{self.place + 1:,} of {len(self._pairs):,}", *shown, *said]))
