"""The case on show: its records, households and rivals. It draws, and decides nothing."""

from functools import partial

import numpy as np
from PySide6.QtCore import QCoreApplication, QEvent, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QScrollArea, QWidget

from linkreview.engine.compare.levels import Agreement
from linkreview.gui.review.desk_preferences import DeskPreferences
from linkreview.gui.review.household_view import HouseholdView
from linkreview.gui.review.keys import labelled
from linkreview.gui.review.pair_view import PairView
from linkreview.gui.review.rivals import RivalList, Values
from linkreview.gui.widgets.cards import Card
from linkreview.gui.widgets.controls import column, holding, named, row
from linkreview.gui.widgets.paint import smaller
from linkreview.gui.widgets.text import ElidedLabel, Label, as_probability, count, set_role, signed
from linkreview.project.journal.decisions import NO_ROW, is_pair, side_and_row
from linkreview.review.case import Case, Option
from linkreview.review.desk import Desk
from linkreview.review.differences import shown, value_of
from linkreview.review.session import Review

# Beside a pair, the households may take this share of the height. As the case itself, they may take more.
_BESIDE_A_PAIR, _AS_THE_CASE = 0.33, 0.7


class DeskScrollArea(QScrollArea):
    """It leaves the keys to the desk, and its content is as wide with the scroll bar as without it.

    The content's height follows its width, so a bar that changed the width could come and go without end.
    """

    def __init__(self, content: QWidget) -> None:
        super().__init__()
        self._content, inner = content, holding(column(content))
        set_role(inner, "scrolled")
        self.setWidget(inner)
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._content.setFixedWidth(max(self.width() - self.verticalScrollBar().sizeHint().width(), 0))
        super().resizeEvent(event)


def _describe(review: Review, on_a_street: bool, option: Option) -> tuple[str, Values]:
    """On a street, each person is headed by their address, and nothing is marked as differing."""
    side = 1 if option.side is None else option.side
    records, row = review.journal.records[side], option.subject[side]
    (levels,) = review.levels(*np.array([option.subject], np.int32).T).tolist()
    of_the_home = [each.field for each in review.household_columns[1]] if on_a_street else []
    found = {
        field.columns[side]: (
            value_of(records.table, field, side, row),
            Agreement.MISSING if on_a_street else field.agreement[levels[i]],
        )
        for i, field in enumerate(review.fields)
        if i not in of_the_home
    }
    heading = "The pair in question" if option.side is None else f"{'AB'[side]} · {records.ids[row]}"
    address = shown(records.table, review.finders[side].columns.address, row) if on_a_street else ""
    return address or heading, [value for value in found.values() if value[0]]


class CasePanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.pair, self.household = PairView(), HouseholdView()
        self.rivals, self.folded = RivalList(), Label(role="muted", wrap=True)
        self.question, self.probability = ElidedLabel(role="heading"), Label(role="heading")
        self.remarks = Label(role="warning", wrap=True)
        self.search = named(QLineEdit(clearButtonEnabled=True), "Search the other file")
        self.household_note = Label(role="heading", wrap=True)
        self.household_hint = Label(role="muted", wrap=True)
        self.household_hint.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._pair_area, self._rival_area = DeskScrollArea(self.pair), DeskScrollArea(self.rivals)
        self._household_area = DeskScrollArea(self.household)
        self._shown: object = None
        self._offer: object = None
        self._by_household = False

        heading = row((self.household_note, 1), (self.household_hint, 1))
        self._households = holding(column(heading, self._household_area, spacing=2))
        self.household.grown.connect(self._fit_households)
        records = self._records = Card()
        records.body.addLayout(row((self.question, 1), self.probability))
        # The fields start at the same height for every pair, so the eye need not hunt; the rest follows them.
        records.body.addWidget(self._pair_area, 1000)
        records.body.addWidget(self.remarks)
        records.body.addWidget(self._households)
        records.body.addStretch(1)
        records.body.setSpacing(4)
        self._households.setContentsMargins(0, 2, 0, 0)
        self.remarks.setContentsMargins(0, 4, 0, 0)
        self.pair.grown.connect(self._pair_area.setMaximumHeight)
        self._offers = Card("Rivals")
        self._offer_keys = named(Label("← → to look", "muted"), "", "A rival's number accepts it.")
        self._offers.header.addWidget(self._offer_keys)
        self._offers.body.addLayout(column(self.search, (self._rival_area, 1), self.folded))
        self._offers.setMinimumWidth(250)
        self.setLayout(row((records, 13), (self._offers, 5)))

    def scroll_by(self, pages: int) -> None:
        for area in (self._pair_area, self._household_area):
            bar = area.verticalScrollBar()
            bar.setValue(bar.value() + pages * bar.pageStep() * 3 // 4)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_households()

    def _fit_households(self) -> None:
        most = self.height() * (_AS_THE_CASE if self._by_household else _BESIDE_A_PAIR)
        self._household_area.setFixedHeight(min(self.household.minimumHeight() + 2, int(most)))

    def show_case(self, desk: Desk, case: Case, preferences: DeskPreferences) -> None:
        records = desk.journal.records
        figures = not (preferences.hide_probabilities or desk.blind)
        for view in (self.pair, self.household, self.rivals):
            view.setFont(preferences.font(self.font()))
        self.remarks.setFont(smaller(self.pair.font()))
        if self._shown != case.subject:
            self._shown = case.subject
            self._pair_area.verticalScrollBar().setValue(0)
            self._household_area.verticalScrollBar().setValue(0)
        if self._by_household != desk.by_household:
            self._by_household = desk.by_household
            self._records.body.removeWidget(self._households)
            self._records.body.insertWidget(1 if desk.by_household else 3, self._households)
            self._offers.setVisible(not desk.by_household)

        def title(side: int, row: int) -> str:
            return "" if row == NO_ROW else f"{'AB'[side]} · {records[side].table.name} · {records[side].ids[row]}"

        titles = title(0, case.pair[0]), title(1, case.pair[1])
        self.pair.show_pair(titles, case.lines, case.other_lines, case.weighing if figures else None)
        self.remarks.setText(" ".join(case.remarks))
        self.remarks.setVisible(bool(case.remarks))
        self._show_heading(desk, case, figures)
        self._show_households(desk, case, figures)
        if not desk.by_household:
            offer = desk.offered
            self.rivals.show_options(
                case.options,
                case.looking_at,
                partial(_describe, desk.review, bool(offer and offer.is_a_street)),
                figures,
            )
            in_sight = self.rivals.area_of(case.looking_at)
            if offer is not self._offer:
                self._offer = offer
                # The list must have its new height before it can scroll to the house that was asked for.
                QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
                self._rival_area.verticalScrollBar().setValue(int(in_sight.top() - in_sight.height()))
            self._rival_area.ensureVisible(0, int(in_sight.center().y()), 0, int(in_sight.height() / 2))
            self.folded.setText(f"Press → to see {count(case.folded, 'faint rival')}.")
            self.folded.setVisible(case.folded > 0)

    def _show_households(self, desk: Desk, case: Case, figures: bool) -> None:
        lines, rivals = case.household.lines, len(case.options) - 1
        self._households.setVisible(bool(lines))
        self.household.show_sheet(case.household, case.pair, figures, desk.by_household)
        ticked = sum(line.ticked for line in lines)
        if desk.by_household:
            note = f"{count(rivals, 'rival household')}: ← → to look" if rivals else "No rival household"
            hint = "To pair anew, press two lines' numbers, or drag"
        else:
            note = case.household_note or "Households"
            accept = labelled(f"Accept the {ticked} ticked", "accept household")
            hint = f"{accept} · {labelled('reject all', 'reject household')}" if ticked else ""
        self.household_note.setText(note)
        self.household_hint.setText(hint)
        self.household_hint.setVisible(bool(hint))

    def _show_heading(self, desk: Desk, case: Case, figures: bool) -> None:
        option = case.options[case.looking_at] if case.options else None
        self._offer_keys.setVisible(len(case.options) > 1)
        self.search.setVisible(not is_pair(case.subject))
        if desk.by_household and option:
            self.question.setText(
                f"Rival {case.looking_at}: the same household?" if case.looking_at else "The same household?"
            )
            self.probability.setText(f"Probability {as_probability(option.probability or 0)}" if figures else "")
            return
        if is_pair(case.subject):
            rivals = len(case.options) - 1
            self.question.setText(
                f"Rival {case.looking_at + 1}: the same person?" if case.looking_at else "The same person?"
            )
            self._offers.title.setText(
                count(rivals, "rival") if rivals else "No serious rival" if case.folded else "No rivals"
            )
        else:
            other = desk.journal.records[1 - side_and_row(case.subject)[0]].table.name
            self.question.setText(
                f"Is this person in {other}?" + (f"  Candidate {case.looking_at + 1}" if option else "")
            )
            self.search.setPlaceholderText(labelled("Name, address or postcode", "search other"))
            found = "Search results" if self.search.text().strip() else "Best candidates"
            self._offers.title.setText("Looking…" if desk.needs_candidates else found if option else "Nothing found")
        text = ""
        if figures and option and case.weighing:
            known = desk.review.candidates.find(np.array([case.pair]))[0] >= 0 or option.probability
            chance = f"Probability {as_probability(option.probability or 0)}" if known else "Not a likely pair"
            if option.state in ("accept", "reject"):
                chance = f"Decided at {as_probability(desk.before_review(case.pair, option.probability or 0))}"
            text = f"{chance} · weight {signed(case.weighing.weight, '.1f')}"
        self.probability.setText(text)
