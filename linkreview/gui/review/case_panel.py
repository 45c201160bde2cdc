"""The case on show: its records, households and rivals. It draws, and decides nothing."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QLineEdit, QScrollArea, QWidget

from linkreview.gui.review.habits import Habits
from linkreview.gui.review.household_view import HouseholdView
from linkreview.gui.review.keys import labelled
from linkreview.gui.review.paint import as_probability
from linkreview.gui.review.pair_view import PairView
from linkreview.gui.review.rivals import BlockDrawing, RivalList, Values
from linkreview.gui.widgets.cards import Card
from linkreview.gui.widgets.controls import column, holding, named, row, scrolling
from linkreview.gui.widgets.text import ElidedLabel, Label, count
from linkreview.project.journal.decisions import NO_ROW, is_pair, side_and_row
from linkreview.review.case import Case, Option, pairs_beyond
from linkreview.review.desk import Desk
from linkreview.review.differences import shown
from linkreview.review.session import Review

_HOUSEHOLD_LINES_IN_SIGHT = 6


def quiet_scrolling(content: QWidget) -> QScrollArea:
    """A scroll area that leaves the keys to the desk."""
    area = scrolling(content)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return area


def sized(usual: QFont, habits: Habits) -> QFont:
    font = QFont(usual)
    font.setPointSizeF(usual.pointSizeF() + habits.text_step)
    return font


def _describe(review: Review, option: Option) -> tuple[str, Values]:
    side = 1 if option.side is None else option.side
    records, row = review.journal.records[side], option.subject[side]
    (levels,) = review.levels(*np.array([option.subject], np.int32).T).tolist()
    found = {field.columns[side]: field.agreement[level] for field, level in zip(review.fields, levels, strict=True)}
    values = [(text, agreement) for names, agreement in found.items() if (text := shown(records.table, names, row))]
    return "The pair in question" if option.side is None else f"{'AB'[side]} · {records.ids[row]}", values


class CasePanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.pair, self.household = PairView(), HouseholdView()
        self.rivals, self.drawing = RivalList(), BlockDrawing()
        self.question, self.probability = ElidedLabel(role="heading"), Label(role="heading")
        self.remarks = Label(role="warning", wrap=True)
        self.search = named(QLineEdit(clearButtonEnabled=True), "Search the other file")
        self.household_hint = ElidedLabel(role="muted")
        self.household_hint.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._pair_area, self._rival_area = quiet_scrolling(self.pair), quiet_scrolling(self.rivals)
        self._household_area = quiet_scrolling(self.household)
        self._shown: object = None

        heading = row(Label("Households", "heading"), (self.household_hint, 1))
        self._households = holding(column(heading, self._household_area))
        records = Card()
        records.body.addLayout(row((self.question, 1), self.probability))
        # The fields start at the same height for every pair, so the eye need not hunt; the rest follows them.
        records.body.addWidget(self._pair_area, 1000)
        records.body.addWidget(self.remarks)
        records.body.addWidget(self._households)
        records.body.addStretch(1)
        records.body.setSpacing(4)
        self._households.setContentsMargins(0, 8, 0, 0)
        self.remarks.setContentsMargins(0, 4, 0, 0)
        self.pair.grown.connect(self._pair_area.setMaximumHeight)
        self._offers = Card("Rivals")
        self._offer_keys = named(Label("← → to look", "muted"), "", "A rival's number accepts it.")
        self._offers.header.addWidget(self._offer_keys)
        self._offers.body.addLayout(column(self.search, (self._rival_area, 1), self.drawing))
        self._offers.setMinimumWidth(250)
        self.setLayout(row((records, 13), (self._offers, 5)))

    def scroll_by(self, pages: int) -> None:
        for area in (self._pair_area, self._household_area):
            bar = area.verticalScrollBar()
            bar.setValue(bar.value() + pages * bar.pageStep() * 3 // 4)

    def show_case(self, desk: Desk, case: Case, habits: Habits) -> None:
        records = desk.journal.records
        figures = not (habits.hide_probabilities or desk.blind)
        for view in (self.pair, self.household, self.rivals, self.remarks):
            view.setFont(sized(self.font(), habits))
        if self._shown != case.subject:
            self._shown = case.subject
            self._pair_area.verticalScrollBar().setValue(0)

        def title(side: int, row: int) -> str:
            return "" if row == NO_ROW else f"{'AB'[side]} · {records[side].table.name} · {records[side].ids[row]}"

        titles = title(0, case.pair[0]), title(1, case.pair[1])
        self.pair.show_pair(titles, case.lines, case.other_lines, case.weighing if figures else None)
        self.remarks.setText(" ".join(case.remarks))
        self.remarks.setVisible(bool(case.remarks))
        self._show_heading(desk, case, figures)
        self.rivals.show_options(case.options, case.looking_at, partial(_describe, desk.review), figures)
        in_sight = self.rivals.area_of(case.looking_at)
        self._rival_area.ensureVisible(0, int(in_sight.center().y()), 0, int(in_sight.height() / 2))
        self.drawing.setVisible(is_pair(case.subject) and len(case.options) > 1)
        if is_pair(case.subject):
            self.drawing.show_block(case.options, pairs_beyond(desk.review, case.options), case.looking_at, figures)

        self._households.setVisible(bool(case.household))
        self.household.show_lines(case.household, case.pair, desk.summary, figures)
        lines_in_sight = min(len(case.household), _HOUSEHOLD_LINES_IN_SIGHT)
        self._household_area.setFixedHeight(int(self.household.area_of(lines_in_sight).top()) + 2)
        ticked = sum(line.ticked for line in case.household)
        hints = [
            labelled(f"Accept the {ticked} ticked", "accept household"),
            labelled("reject all", "reject household"),
        ]
        self.household_hint.setText(" · ".join([*hints, "Alt+number ticks"]) if ticked else "")

    def _show_heading(self, desk: Desk, case: Case, figures: bool) -> None:
        option = case.options[case.looking_at] if case.options else None
        self._offer_keys.setVisible(len(case.options) > 1)
        self.search.setVisible(not is_pair(case.subject) and not desk.journal.batch)
        if is_pair(case.subject):
            rivals = len(case.options) - 1
            self.question.setText(
                f"Rival {case.looking_at + 1}: the same person?" if case.looking_at else "The same person?"
            )
            self._offers.title.setText(count(rivals, "rival") if rivals else "No rivals")
        else:
            other = desk.journal.records[1 - side_and_row(case.subject)[0]].table.name
            self.question.setText(
                f"Is this person in {other}?" + (f"  Candidate {case.looking_at + 1}" if option else "")
            )
            self.search.setPlaceholderText(labelled(f"Search {other}", "search other"))
            found = "Search results" if self.search.text().strip() else "Best candidates"
            self._offers.title.setText("Looking…" if desk.needs_candidates else found if option else "Nothing found")
        text = ""
        if figures and option and case.weighing:
            known = desk.review.candidates.find(np.array([case.pair]))[0] >= 0 or option.probability
            chance = f"Probability {as_probability(option.probability or 0)}" if known else "Outside the blocks"
            if option.state in ("accept", "reject"):
                chance = f"Decided at {as_probability(desk.before_review(case.pair, option.probability or 0))}"
            text = f"{chance} · weight {case.weighing.weight:.1f}".replace("-", "−")
        self.probability.setText(text)
