"""The desk on the screen: it turns keys into decisions, and shows what comes next."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QCoreApplication, QEvent, QTimer, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from linkreview.gui import help
from linkreview.gui.job_runner import Jobs
from linkreview.gui.review import bulk, phrases, questions
from linkreview.gui.review.action_bar import ActionBar
from linkreview.gui.review.case_panel import CasePanel
from linkreview.gui.review.desk_preferences import LARGEST_STEP, SMALLEST_STEP, DeskPreferences
from linkreview.gui.review.finish import FinishCard
from linkreview.gui.review.keys import KEYS, labelled
from linkreview.gui.review.list_panel import ListPanel
from linkreview.gui.review.searches import Searches
from linkreview.gui.widgets.controls import column, command, row
from linkreview.gui.widgets.notice import Notice
from linkreview.gui.widgets.text import count
from linkreview.project.journal.decisions import Action, Decision, Subject, is_pair
from linkreview.project.journal.replay import Journal
from linkreview.review.desk import Desk
from linkreview.review.listing import Listing
from linkreview.review.lists import ListName, View
from linkreview.review.offers import NUMBERED_OPTIONS

_TOO_SOON = "Still loading, so that key did nothing. Press it again."
_LISTING = "review list"


class DeskView(QWidget):
    """A decision made while the desk or its list is being renewed waits, and counts only if the case is the same."""

    said = Signal(str)

    def __init__(self, jobs: Jobs, notice: Notice) -> None:
        super().__init__()
        self.desk: Desk | None = None
        self.preferences = DeskPreferences.remembered()
        self._jobs, self._notice = jobs, notice
        self._on_show: Subject | None = None
        # All on show that a decision rests on; and a decision that waits, with what was on show when it was made.
        self._seen: object = None
        self._early: tuple[object, Callable[[Desk], list[Decision]]] | None = None
        self.list, self.case = ListPanel(), CasePanel()
        self.commands = {
            name: command(self, KEYS[name].does, act, KEYS[name].keys, KEYS[name].repeats)
            for name, act in sorted(self._acts().items(), key=lambda each: list(KEYS).index(each[0]))
        }
        self.bar = ActionBar(self.commands, self.undo)
        self.done = FinishCard()
        self._stack = QStackedWidget()
        self._stack.addWidget(self.case)
        self._stack.addWidget(self.done)
        self.setLayout(row(self.list, (column((self._stack, 1), self.bar), 1)))
        self.setFocusProxy(self.list.table)

        self._searches = Searches(jobs, notice, self.case.search)
        self._searches.offered.connect(self.draw)
        self.case.search.returnPressed.connect(self.setFocus)
        self.bar.note.returnPressed.connect(self.setFocus)
        self.bar.reason.activated.connect(lambda: self.setFocus())
        self.list.wanted.connect(self.show_view)
        self.done.opened.connect(self.open_list)
        self.list.chosen.connect(lambda place: self._move(lambda desk: desk.go_to(desk.items[place])))
        self.case.rivals.chosen.connect(lambda place: self._move(lambda desk: desk.look_at(place)))
        self.case.household.joined.connect(lambda *lines: self._move(lambda desk: desk.join(*lines)))

    @property
    def finished(self) -> bool:
        return self._stack.currentWidget() is self.done

    @property
    def listing(self) -> bool:
        """Whether a list is being made."""
        return self._jobs.find(_LISTING) is not None

    def set_desk(self, desk: Desk | None) -> None:
        """With None, what is on show stays, and waits for the next desk."""
        self._jobs.cancel(_LISTING)
        self._searches.set_desk(desk)
        self.desk = desk
        if desk:
            desk.auto_advance = self.preferences.auto_advance
            self.bar.offer_reasons(desk.review.band.reasons)
            self.list.show_view(desk)
            self.draw()
            QTimer.singleShot(0, self, self._decide_early)

    def show_view(self, view: View, from_the_top: bool = False) -> None:
        """Make the list in the background. The same view again is brought up to date, and keeps its case on show."""
        if (desk := self.desk) is None:
            return

        def show(listing: Listing) -> None:
            desk.show(listing, from_the_top)
            self.list.show_view(desk)
            self.draw()

        self._jobs.run(
            "Making the list",
            lambda _: desk.listing_for(view),
            show,
            key=_LISTING,
            quiet=True,
            notice=self._notice,
            ended=self._decide_early,
        )

    def open_list(self, name: ListName) -> None:
        if self.desk:
            self.show_view(View(ListName(name), self.desk.view.most_useful_first), from_the_top=True)
            self.setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        self._early = None

    def undo(self) -> None:
        self._step("undone", Desk.undo, Journal.draft_undo)

    def redo(self) -> None:
        self._step("redone", Desk.redo, Journal.draft_redo)

    def draw(self) -> None:
        if (desk := self.desk) is None or self._jobs.held:
            return
        if desk.subject != self._on_show:
            # A reason, a note or a search was for the case that it was typed on.
            self._on_show = desk.subject
            self.bar.clear()
            self._searches.clear()
        self.list.show_items(desk, not self.preferences.hide_probabilities)
        case = desk.case()
        self.case.household.picked = None
        self._stack.setCurrentWidget(self.case if case else self.done)
        self._seen = case and (
            desk.view,
            case.subject,
            case.pair,
            [x.subject for x in case.household.lines if x.ticked],
        )
        for name, each in self.bar.buttons.items():
            each.setEnabled(case is not None and not (desk.blind and name in ("reject", "refer")))
        if case is None:
            self.done.show_finished(desk)
            return
        self.bar.buttons["none"].setText(labelled("None" if is_pair(case.subject) else "No match", "none"))
        self.case.show_case(desk, case, self.preferences)
        # Settling the layout now spares a second painting, and the flicker of it.
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        if desk.needs_candidates:
            self._searches.look()

    def _acts(self) -> dict[str, Callable[[], object]]:
        decide, move = self._decide, self._move
        acts: dict[str, Callable[[], object]] = {
            "none": partial(decide, Desk.none_of_them),
            "accept household": partial(decide, Desk.accept_household),
            "reject household": partial(decide, Desk.reject_household),
            "next": partial(move, lambda desk: desk.move(1)),
            "previous": partial(move, lambda desk: desk.move(-1)),
            "next rival": partial(move, lambda desk: desk.look_at(desk.looking_at + 1)),
            "previous rival": partial(move, lambda desk: desk.look_at(desk.looking_at - 1)),
            "scroll down": partial(self.case.scroll_by, 1),
            "scroll up": partial(self.case.scroll_by, -1),
            "reason": lambda: self.bar.next_reason(),
            "note": lambda: self.bar.note.setFocus(),
            "search": self.list.search.setFocus,
            "search other": lambda: self.case.search.isVisible() and self.case.search.setFocus(),
            "back": self._back,
            "list": self.list.lists.showPopup,
            "by household": self.list.by_household.click,
            "outcome": partial(decide, partial(questions.outcome, self)),
            "duplicate": partial(decide, self._ask_about_duplicate),
            "order": self.list.useful_first.click,
            "bulk": partial(decide, self._ask_about_bulk),
            "probabilities": lambda: self._adopt(hide_probabilities=not self.preferences.hide_probabilities),
            "auto advance": self._toggle_auto_advance,
            "larger": lambda: self._adopt(text_step=min(self.preferences.text_step + 1, LARGEST_STEP)),
            "smaller": lambda: self._adopt(text_step=max(self.preferences.text_step - 1, SMALLEST_STEP)),
            "help": lambda: help.Shortcuts(self, {"Reviewing": self.commands.values()}).show(),
        }
        for verdict in ("accept", "reject", "unsure", "refer", "follow_up"):
            acts[verdict] = partial(decide, partial(Desk.rule, verdict=verdict))
        for code in ("out_of_scope", "too_little"):
            acts[code] = partial(decide, partial(questions.code, self, code))
        for place in range(NUMBERED_OPTIONS):
            acts[f"pick {place + 1}"] = partial(self._number, place)
            acts[f"tick {place + 1}"] = partial(move, partial(Desk.toggle, line=place))
        return acts

    def _number(self, place: int) -> None:
        """Accepts that rival. By household, the first number chooses a member of A and the second a member of B."""
        view = self.case.household
        if not (self.desk and self.desk.subject and self.desk.by_household):
            self._decide(partial(Desk.pick, option=place))
        elif (first := view.picked) is not None:
            self._move(lambda desk: desk.join(first, place))
            self.said.emit("")
        elif place < len(view.lines):
            view.picked = place
            view.update()
            self.said.emit(
                f"Now press the line of this person's partner. {place + 1} again ticks or unticks; Esc cancels."
            )

    def _back(self) -> None:
        self.case.household.picked = None
        self.case.household.update()
        self.setFocus()

    def _ready_desk(self) -> Desk | None:
        return None if self.listing or self._jobs.held else self.desk

    def _move(self, move: Callable[[Desk], object]) -> None:
        if self.desk and not self._jobs.held:
            move(self.desk)
            self.draw()

    def _decide_early(self) -> None:
        if self._early and self._ready_desk():
            early, self._early = self._early, None
            self._decide_if(*early)

    def _decide_if(self, seen: object, propose: Callable[[Desk], list[Decision]]) -> None:
        if seen == self._seen:
            self._decide(propose)
        else:
            self.said.emit("Another case came up, so your last key decided nothing.")

    def _decide(self, propose: Callable[[Desk], list[Decision]]) -> None:
        desk = self._ready_desk()
        if desk is None and self._seen and not self._early and not self._jobs.held:
            self._early = self._seen, propose
            return
        if desk is None or desk.needs_candidates or self._searches.running:
            self.said.emit(_TOO_SOON)
            return
        if desk.subject is None:
            return
        with self._notice.catching():
            decisions = propose(desk)
            if not (decisions and questions.may_overturn(self, desk, decisions)):
                return
            left = desk.items.left
            desk.decide(decisions, self.bar.reason.value or "", self.bar.note.text().strip())
            self.bar.clear()
            self.draw()
            settled = left - desk.items.left - 1 if len(decisions) <= 2 else 0
            also = f" That settled {count(settled, 'other case')}." if settled > 0 else ""
            self.said.emit(phrases.decided(desk.journal, decisions) + also)

    def _step(
        self, verb: str, step: Callable[[Desk], Action | None], draft: Callable[[Journal, str], Action | None]
    ) -> None:
        if (desk := self._ready_desk()) is None:
            self._early = None
            self.said.emit(_TOO_SOON)
            return
        due, view = draft(desk.journal, desk.reviewer), desk.view

        def done(action: Action | None) -> None:
            self.said.emit(phrases.stepped(verb, action))
            if desk.view != view:
                self.list.show_view(desk)

        if due and desk.is_slow(due):
            self._take_large_step(f"The step is being {verb}", partial(step, desk), done)
            return
        with self._notice.catching():
            done(step(desk))
            self.draw()

    def _take_large_step(self, title: str, work: Callable[[], Any], done: Callable[[Any], object]) -> None:
        self.list.blank()
        self.done.say(f"{title}…")
        self._stack.setCurrentWidget(self.done)
        self._jobs.run(title, lambda _: work(), done, notice=self._notice, ended=self.draw, alone=True)

    def _ask_about_bulk(self, desk: Desk) -> list[Decision]:
        def done(made: tuple[list[Decision], str]) -> None:
            self.bar.clear()
            if made[0]:
                self.said.emit(phrases.decided(desk.journal, made[0]))
            if made[1]:
                self._notice.inform(made[1])

        if not bulk.is_possible(desk):
            self.said.emit("Only a list of pairs can be decided at once.")
        elif verdict := bulk.ask(self, desk):
            work = partial(bulk.decide, desk, verdict, self.bar.reason.value or "", self.bar.note.text().strip())
            self._take_large_step("Deciding the whole list", work, done)
        return []

    def _ask_about_duplicate(self, desk: Desk) -> list[Decision]:
        if desk.blind:
            return questions.code(self, "duplicate", desk)
        if record := questions.which_record(self, desk, "Which record is the duplicate?"):
            seen, ask = self._seen, partial(questions.duplicate, self, record)
            self.said.emit("Looking for records like it…")
            self._searches.find_lookalikes(desk, record, lambda rows: self._decide_if(seen, partial(ask, rows)))
        return []

    def _toggle_auto_advance(self) -> None:
        self._adopt(auto_advance=not self.preferences.auto_advance)
        self.said.emit(
            "Each decision moves on." if self.preferences.auto_advance else "Decisions stay on show. Down moves on."
        )

    def _adopt(self, **changes: Any) -> None:
        self.preferences = replace(self.preferences, **changes)
        self.preferences.remember()
        if self.desk:
            self.desk.auto_advance = self.preferences.auto_advance
        self.draw()
