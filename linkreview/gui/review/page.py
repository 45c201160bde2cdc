"""The Review page: the desk, with the band, the team, field follow-up, the audit and the log beside it."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from linkreview.core.progress import Progress
from linkreview.gui.page import Page
from linkreview.gui.review.audit_panel import AuditPanel
from linkreview.gui.review.band_panel import BandPanel
from linkreview.gui.review.checker import PairCheck, PairChecker
from linkreview.gui.review.desk_preferences import remember_name, reviewer_name
from linkreview.gui.review.desk_view import DeskView
from linkreview.gui.review.follow_up_panel import FollowUpPanel
from linkreview.gui.review.log_panel import LogPanel
from linkreview.gui.review.panel import Panel
from linkreview.gui.review.team_panel import TeamPanel
from linkreview.gui.widgets import dialogs
from linkreview.gui.widgets.controls import button, named
from linkreview.gui.workspace import Workspace
from linkreview.project.journal.decisions import Subject
from linkreview.project.journal.reviewers import checked_name
from linkreview.project.state import Stage
from linkreview.review.desk import Desk
from linkreview.review.lists import ListName, View
from linkreview.review.project_review import ProjectReview, open_desk

TABS: dict[str, type[Panel] | None] = {
    "Decide": None,
    "Band": BandPanel,
    "Team": TeamPanel,
    "Follow-up": FollowUpPanel,
    "Audit": AuditPanel,
    "Log": LogPanel,
}
_TAB_KEYS = {"Follow-up": "Alt+U"}  # Alt+F is the File menu's
_OPENING, _LEARNING = "review desk", "review learning"


class ReviewPage(Page):
    intro = "A accepts, R rejects, and ? lists all the keys."

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.desk: Desk | None = None
        self.checker: PairChecker | None = None
        self.reviewer = reviewer_name()
        self.view = DeskView(workspace.jobs, self.notice)
        self.view.said.connect(workspace.say)
        self.onward = button("Go to the results →", partial(workspace.go_to, "results"), "primary")
        self.view.done.onward.addWidget(self.onward)
        self.panels: dict[str, Panel] = {}
        self._band = self.linkage.chosen.review
        # The pair to show once there is a desk.
        self._wanted: Subject | None = None
        self._first_view = View()
        self._prepared = False
        self._had_focus: QWidget | None = None
        self._indexed: object = None
        self._stack = QStackedWidget()
        self._stack.addWidget(self.view)
        self.body.addWidget(self._stack, 1)

        self.tabs = named(QTabBar(), "Parts of the Review page")
        self.tabs.setExpanding(False)
        self.tabs.setUsesScrollButtons(False)
        for place, name in enumerate(TABS):
            self.tabs.addTab(name)
            keys = _TAB_KEYS.get(name, f"Alt+{name[0]}")
            self.tabs.setTabToolTip(place, keys)
            self.shortcut(keys, f"Show the {name} tab", partial(self.show_tab, name))
        self.tabs.currentChanged.connect(self._turned)
        tip = "Fit the weights again in the background, with your decisions as known links and non-links"
        self.learn_button = button("Learn from my decisions", self._learn, tip=tip)
        self.name_button = button("", self._ask_name, "flat", "The name under which your decisions are logged")
        for widget in (self.tabs, self.learn_button, self.name_button):
            self.header.addWidget(widget)
        self.setFocusProxy(self.view)

    @property
    def review(self) -> ProjectReview | None:
        review = self.desk.review if self.desk else None
        return review if isinstance(review, ProjectReview) and review.current else None

    def refresh(self) -> None:
        linkage, jobs = self.linkage, self.workspace.jobs
        self.name_button.setText(f"Reviewer: {self.reviewer.replace('&', '&&')}")
        sampled = linkage.is_current(Stage.SAMPLE)
        self.tabs.setVisible(sampled and not self.checker)
        self._show_intro()
        self.learn_button.setVisible(sampled and not self.checker)
        self.learn_button.setEnabled(sampled and bool(linkage.log) and not jobs.find(_LEARNING))
        if self.checker:
            self.uncover()
        elif not sampled:
            self.view.set_desk(None)
            why = (
                "The probabilities are out of date"
                if linkage.is_stale(Stage.SAMPLE)
                else "Nothing has a probability yet"
            )
            kept = " Your decisions are kept." if linkage.log else ""
            self.cover(f"{why}, so there is nothing to review.{kept}", "Estimate probabilities", self._sample)
        elif linkage.encoded is None:
            self.cover("Preparing the comparisons…")
            if not jobs.busy:
                self.cover("The comparisons are not ready.", "Prepare them", self._prepare)
                if not self._prepared:
                    self._prepare()
        elif self.desk is None or self.review is None:
            self._open_desk()
        else:
            self._follow(self.desk)

    def receive(self, request: Subject | PairCheck) -> None:
        if isinstance(request, PairCheck):
            self._check_pairs(request)
        else:
            self.show_tab("Decide")
            self._wanted = int(request[0]), int(request[1])
            self.refresh()

    def _check_pairs(self, check: PairCheck) -> None:
        """Show these pairs in place of the desk until the reviewer has finished with them."""
        self._stop_checking()
        self.checker = PairChecker(check.title, check.check, self.reviewer)
        self.checker.finished.connect(self._stop_checking)
        self.checker.finished.connect(check.finished)
        self.checker.said.connect(self.workspace.say)
        self._stack.setEnabled(True)
        self._stack.setCurrentIndex(self._stack.addWidget(self.checker))
        self.refresh()
        self.checker.setFocus()

    def show_tab(self, name: str) -> None:
        if not self.tabs.isHidden():
            self.tabs.setCurrentIndex(list(TABS).index(name))
            self._focus()

    def undo(self) -> None:
        self._step("undo")

    def redo(self) -> None:
        self._step("redo")

    def view_state(self) -> dict[str, Any]:
        """Not the search, which is made of record values."""
        view = self.desk.view if self.desk else self._first_view
        return {"list": view.name.value, "most_useful_first": view.most_useful_first}

    def restore_view(self, state: dict[str, Any]) -> None:
        name = ListName(state["list"]) if state.get("list") in list(ListName) else ListName.QUEUE
        self._first_view = View(name, bool(state.get("most_useful_first")))
        if self.workspace.jobs.find(_OPENING):
            self._open_desk(again=True)

    def _focus(self) -> None:
        (self._stack.currentWidget() or self).setFocus()

    def _step(self, which: str) -> None:
        # The pair comes back into sight, so nothing is undone unseen.
        self.show_tab("Decide")
        getattr(self.checker or self.view, which)()

    def _stop_checking(self) -> None:
        if self.checker:
            self._stack.removeWidget(self.checker)
            self.checker.hide()
            self.checker.deleteLater()
            self.checker = None
            self._turned()
            self.refresh()

    def _sample(self) -> None:
        self.workspace.go_to("probabilities", "run" if self.linkage.is_current(Stage.READ) else None)

    def _prepare(self) -> None:
        self._prepared = True
        self.run("Preparing the comparisons", self.linkage.job(Stage.COMPARE).run, self.linkage.adopt)

    def _open_desk(self, again: bool = False) -> None:
        self.view.set_desk(None)
        if self._stack.isEnabled() and isinstance(panel := self._stack.currentWidget(), Panel):
            self._had_focus = panel.focusWidget()
            self._stack.setEnabled(False)
        if self.workspace.jobs.find(_OPENING) and not again:
            return
        linkage, earlier, reviewer = self.linkage, self.desk, self.reviewer
        view, posterior = earlier.view if earlier else self._first_view, linkage.posterior
        same_records = earlier is not None and earlier.journal.records == (linkage.records("a"), linkage.records("b"))
        if not same_records:
            self.cover("Opening the desk…")
            view = View(view.name, view.most_useful_first)

        def work(_: Progress) -> Desk | None:
            try:
                desk = open_desk(linkage, reviewer, view)
                desk.case()  # so that what it shows has been read from the project
                return desk
            except Exception:
                if linkage.posterior is posterior:
                    raise
                return None  # a newer run arrived meanwhile

        def opened(desk: Desk | None) -> None:
            if desk and earlier and same_records:
                desk.carry_on_from(earlier)
            self.desk = desk or earlier
            self.workspace.notify()

        self._band = linkage.chosen.review
        self.run("Opening the desk", work, opened, key=_OPENING, quiet=True)

    def _follow(self, desk: Desk) -> None:
        """After every change, the reviewer's own decisions included, so it does nothing that need not be done."""
        band = self.linkage.chosen.review
        if self.view.desk is not desk:
            was_covered = bool(self.covered)
            self.uncover()
            self._stack.setEnabled(True)
            self.view.set_desk(desk)
            if was_covered:
                self._focus()
            elif self._had_focus:
                self._had_focus.setFocus()
            self._had_focus = None
            if self._indexed is not desk.journal.records[0]:
                self._indexed = desk.journal.records[0]
                self.run("Indexing", desk.prepare_search, key="review index", quiet=True)
        if band != self._band or (desk.listing.version != desk.journal.version and not self.view.listing):
            self._band = band
            self.view.bar.offer_reasons(band.reasons)
            self.view.show_view(desk.view)
        if self._wanted:
            self._open_pair(desk, self._wanted)
            self._wanted = None
        self._show_panel()

    def _open_pair(self, desk: Desk, pair: Subject) -> None:
        if desk.view.name in (ListName.AUDIT, ListName.HOUSEHOLDS):
            desk.show(desk.listing_for(View()))
            self.view.list.show_view(desk)
        desk.go_to(pair)
        self.view.draw()

    def _turned(self) -> None:
        name = list(TABS)[self.tabs.currentIndex()]
        self.notice.clear()
        if (kind := TABS[name]) and name not in self.panels:
            panel = self.panels[name] = kind(self)
            panel.opened.connect(self._open_list)
            panel.altered.connect(self._lists_altered)
            self._stack.addWidget(panel)
        self._stack.setCurrentWidget(self.panels.get(name, self.view))
        self._stack.setEnabled(not kind or self.review is not None)
        self._show_intro()
        self._show_panel()

    def _show_intro(self) -> None:
        shown = self._stack.currentWidget()
        intro = shown.intro if isinstance(shown, Panel | PairChecker) else self.intro
        ready = self.checker or self.linkage.is_current(Stage.SAMPLE)
        self.set_intro(intro if ready else "Here you decide the pairs of which the model is unsure.")

    def _show_panel(self) -> None:
        panel = self._stack.currentWidget()
        if isinstance(panel, Panel) and self.desk and (review := self.review):
            panel.show_desk(self.desk, review)

    def _open_list(self, name: ListName) -> None:
        self.view.open_list(name)
        self.show_tab("Decide")

    def _lists_altered(self) -> None:
        if self.desk and (review := self.review):
            review.note_handouts()
            self.view.show_view(self.desk.view, from_the_top=True)
            self._show_panel()

    def _learn(self) -> None:
        job = self.linkage.job(Stage.SAMPLE, again=Stage.FIT)
        self.run("Learning from your decisions", job.run, self._learnt, key=_LEARNING)
        self.learn_button.setEnabled(False)
        self.view.setFocus()

    def _learnt(self, outcome: Any) -> None:
        if self.linkage.adopt(outcome):
            self.workspace.say("The weights now reflect your decisions. The case on show has not moved.")

    def _ask_name(self) -> None:
        typed = dialogs.ask_text(self, "Who is reviewing?", "Decisions are logged under this name.", self.reviewer)
        if typed is None:
            return
        with self.notice.catching():
            self.reviewer = checked_name(typed)
            remember_name(self.reviewer)
            if self.desk:
                self.desk.reviewer = self.reviewer
                self._lists_altered()
            self.refresh()
            self._focus()
