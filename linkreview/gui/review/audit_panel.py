"""Planning an audit, and reading its result."""

import math

from linkreview.core.estimate import Estimate
from linkreview.gui.page import Page
from linkreview.gui.review import phrases
from linkreview.gui.review.panel import Panel
from linkreview.gui.widgets import dialogs
from linkreview.gui.widgets.cards import Card, Figure
from linkreview.gui.widgets.controls import button, column, named, row, scrolling
from linkreview.gui.widgets.forms import DecimalBox, form, spin
from linkreview.gui.widgets.table import LazyTable
from linkreview.gui.widgets.text import Label, count, set_role
from linkreview.project.journal.decisions import day_of
from linkreview.project.journal.subject_arrays import as_pairs
from linkreview.review.audit import project_audits
from linkreview.review.audit.accuracy import AuditEstimate, estimate, sample_size
from linkreview.review.audit.audit_sample import AuditSample
from linkreview.review.lists import ListName
from linkreview.review.project_review import send_to_review

DRAW_AGAIN = "&Draw a new sample"


class AuditPanel(Panel):
    intro = "Check a blind random sample, to measure precision and recall without relying on the model."

    def __init__(self, page: Page) -> None:
        super().__init__(page)
        self._needed: int | None = None
        self.target = named(DecimalBox(decimals=2, minimum=50, maximum=99.99, suffix=" %"), "Precision to prove")
        self.target.setValue(99)
        self.target.setSingleStep(0.1)
        self.target.setKeyboardTracking(False)
        self.errors = spin("False links to allow for", 0, 1000, 0, self._plan)
        self.needed = Label(wrap=True)
        self.use_button = button("Use this size", lambda: self.links.setValue(self._needed or 0))
        self.links = spin("Links", 0, project_audits.LARGEST_SAMPLE, 400)
        self.unlinked = spin("Unlinked records", 0, project_audits.LARGEST_SAMPLE, 200)
        self.draw_button = button("Draw the sample", self._draw, "primary")
        size = Card("1. How large a sample?", "Precision is the share of links that are right.")
        size.body.addLayout(column(form(self.target, self.errors), self.needed, row(None, self.use_button), None))
        draw = Card(
            "2. Draw it",
            "This freezes the links that an export would write now. Pairs that still await review count as unlinked, "
            "so finish the queue first.",
        )
        draw.body.addLayout(column(form(self.links, self.unlinked), None))

        self.precision, self.recall, self.answered = Figure("Precision"), Figure("Recall"), Figure("Checked")
        self.caution = Label(role="warning", wrap=True)
        self.strata = LazyTable("The audit's strata", "No sample has been drawn yet. Choose its size, and draw it.")
        self.review_button = button("Check the sample", lambda: self.opened.emit(ListName.AUDIT))
        self.reopen_button = button("Send its disagreements to review", self._reopen)
        self._result = Card("Result")
        self._result.header.addLayout(row(self.reopen_button, self.review_button))
        figures = row(self.precision, self.recall, self.answered)
        self._result.body.addLayout(column(figures, self.caution, (self.strata, 1)))
        steps = column((scrolling(column(size, (draw, 1))), 1), row(None, self.draw_button))
        self.setLayout(row((steps, 2), (self._result, 4)))
        self.target.valueChanged.connect(self._plan)

    def refresh(self) -> None:
        self._plan()
        audit = self.desk.audit
        self.review_button.setEnabled(audit is not None)
        self.reopen_button.setEnabled(False)
        set_role(self.draw_button, None if audit else "primary")
        set_role(self.review_button, "primary" if audit else None)
        if audit is None:
            return
        finished = self.linkage.finished_run

        def work(_: object) -> tuple[AuditEstimate, bool]:
            return estimate(audit.tallies()), project_audits.is_outdated(finished, audit)

        def show(result: tuple[AuditEstimate, bool]) -> None:
            self._show_result(audit.sample, *result)

        self.page.run("Scoring the audit", work, show, key="audit result", quiet=True)

    def _show_result(self, sample: AuditSample, found: AuditEstimate, outdated: bool) -> None:
        self.reopen_button.setEnabled(any(stratum.errors for stratum in found.strata))
        self._result.title.setText(f"Audit {sample.number}, drawn on {day_of(sample.time)}")
        self.precision.set(*_in_words(found.precision))
        self.recall.set(*_in_words(found.recall))
        file = self.desk.journal.records[sample.side].table.name
        self.answered.set(
            f"{sum(each.answered for each in found.strata):,} of {len(sample.items):,}", f"records of {file}"
        )
        cautions = [] if found.complete else ["These figures are provisional until the whole sample has been checked."]
        if self.desk.audit:
            cautions += filter(None, [phrases.who_must_finish(self.desk.audit, self.desk.reviewer)])
        if outdated:
            cautions.append("The links have changed since this sample was drawn: it describes them as they were.")
        self.caution.setText(" ".join(cautions))
        rows = [
            (each.name, *(f"{n:,}" for n in (each.size, each.sampled, each.answered, each.errors, each.unsure)))
            for each in found.strata
        ]
        self.strata.show_list(("Stratum", "In all", "Drawn", "Checked", "Errors", "Unsure"), rows, right=range(1, 6))

    def _plan(self) -> None:
        finished, target, errors = self.linkage.finished_run, self.target.value() / 100, self.errors.value()

        def show(needed: int | None) -> None:
            self._needed = needed
            self.use_button.setEnabled(needed is not None)
            if needed is None:
                self.needed.setText("There are too few links to show that, even by checking them all.")
            else:
                found = f"at most {errors:,} of them are false" if errors else "none of them is false"
                self.needed.setText(
                    f"Check {count(needed, 'link')}. If {found}, the whole 95% interval lies at or above {target:.2%}."
                )

        def work(_: object) -> int | None:
            return sample_size(project_audits.stratum_sizes(finished), target, errors)

        self.page.run("Sizing the sample", work, show, key="audit size", quiet=True)

    def _draw(self) -> None:
        if self.desk.audit:
            question = "The figures will then come from the new sample alone. The answers so far stay in the log."
            if dialogs.ask(self, "Start another audit?", question, DRAW_AGAIN) != DRAW_AGAIN:
                return
        with self.page.notice.catching():
            draw = project_audits.audit_job(self.linkage, self.links.value(), self.unlinked.value())
            self.page.run("Drawing the sample", lambda _: draw(), self._drawn, key="audit sample")

    def _drawn(self, sample: AuditSample) -> None:
        self.desk.audit = project_audits.keep_audit(self.linkage, sample)
        self.opened.emit(ListName.AUDIT)

    def _reopen(self) -> None:
        assert self.desk.audit
        with self.page.notice.catching():
            pairs, reason = as_pairs(self.desk.audit.disagreements()), "An auditor saw this pair differently"
            sent = send_to_review(self.linkage, pairs, reason, even_if_decided=True)
            self.page.notice.succeed(f"Sent {count(sent, 'pair')} to the queue.")


def _in_words(found: Estimate | None) -> tuple[str, str]:
    """The ends are rounded outwards."""
    if found is None:
        return "–", "needs an answer in each stratum"
    low, high = math.floor(found.low * 10_000) / 10_000, math.ceil(found.high * 10_000) / 10_000
    return f"{found.value:.2%}", f"95% interval {low:.2%} to {high:.2%}"
