"""The Probabilities page."""

import threading
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer

from linkreview.core.arrays import Ints
from linkreview.core.progress import Progress
from linkreview.engine.posterior import (
    Diagnostics,
    LinkCount,
    Posterior,
    Sensitivity,
    Traces,
    expected_seconds,
    sample,
    sweep_theta,
)
from linkreview.gui.page import Page
from linkreview.gui.probabilities.best_linkage import Agreement, BestLinkage
from linkreview.gui.probabilities.chains import ChainsView
from linkreview.gui.probabilities.link_count import LinkCountView
from linkreview.gui.probabilities.sensitivity import SensitivityView
from linkreview.gui.widgets.cards import Card, Figure
from linkreview.gui.widgets.controls import button, column, row, tabbed
from linkreview.gui.widgets.link_count_figures import LinkCountFigures
from linkreview.gui.widgets.paint import bold
from linkreview.gui.widgets.text import Label, count, duration, set_role
from linkreview.gui.workspace import Workspace
from linkreview.project.state import Stage
from linkreview.review.project_review import send_to_review

_SAMPLE, _SWEEP, _COUNT = "probabilities", "theta sweep", "close calls"
_LIVE_MS = 150


class ProbabilitiesPage(Page):
    intro = "A record has at most one partner, so each pair is weighed against its rivals to find its probability."
    plots = 6

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._shown: Posterior | None = None
        # The worker leaves its latest traces here and a timer draws them, so a fast run cannot flood the window.
        self._live: list[Traces] = []
        self._enough = threading.Event()
        self._drawing = QTimer(self, interval=_LIVE_MS)
        self._drawing.timeout.connect(self._draw_live)

        self.start = button("Run", self._run, tip="Start afresh, with the decisions made so far (Ctrl+R)")
        self.more = button("Run for longer", self._continue, tip="Let the same chains run for as long again")
        self.stop = button("Stop here", self._stop, tip="Keep the sweeps so far. The run can be continued.")
        self.cancel = button("Cancel", lambda: workspace.jobs.cancel(_SAMPLE), tip="Drop this run")
        self.next = button("Review the close calls →", lambda: workspace.go_to("review"), "primary")
        self.header.addWidget(self.next)

        self.verdict, self.detail = Label(role="heading", wrap=True), Label(role="muted", wrap=True)
        self.verdict.setFont(bold(self.font()))
        self.figures, self.doubtful = LinkCountFigures(), Figure("Close calls")
        controls = column(self.start, self.more, self.stop, self.cancel, None, spacing=4)
        status = Card()
        verdict = column(self.verdict, self.detail, None, spacing=4)
        status.body.addLayout(row((verdict, 1), self.figures, self.doubtful, controls, spacing=22))

        self.count, self.chains = LinkCountView(), ChainsView()
        self.best, self.sensitivity = BestLinkage(), SensitivityView()
        tabs = {"Number of links": self.count, "Chains": self.chains, "Against the best linkage": self.best}
        self.tabs = tabbed("What the run found", {**tabs, "Sensitivity to the prior": self.sensitivity})
        found = Card()
        found.body.addWidget(self.tabs)
        self.body.addWidget(status)
        self.body.addWidget(found, 1)

        self.chains.changed.connect(self._change_settings)
        self.sensitivity.sweep_wanted.connect(self._sweep)
        self.sensitivity.sending_wanted.connect(self._send)
        self.sensitivity.review_wanted.connect(partial(workspace.go_to, "review"))
        self.shortcut("Ctrl+R", "Estimate probabilities", self.start.click)
        self.shortcut("Ctrl+Return", "Review the close calls", self.next.click)

    def refresh(self) -> None:
        linkage, jobs = self.linkage, self.workspace.jobs
        running = jobs.find(_SAMPLE) is not None
        posterior = None if running else linkage.posterior
        self.next.setEnabled(posterior is not None)
        if not (running or linkage.is_current(Stage.READ)):
            self.ask_for_files()
            return
        self.uncover()
        self._show_controls(running, posterior)
        for tab in (self.best, self.sensitivity):
            self.tabs.setTabEnabled(self.tabs.indexOf(tab), posterior is not None)
        if posterior is not self._shown:
            self._shown = posterior
            self.sensitivity.clear()
            jobs.cancel(_SWEEP)
        if posterior:
            self._show_posterior(posterior)
            return
        jobs.cancel(_COUNT)
        self.count.clear()
        self.figures.clear()
        self.doubtful.set("–")
        if running:
            self._say("Estimating the probabilities…", "heading", "")
            return
        self.chains.show_traces(None)
        blocks, is_stale = linkage.blocks, linkage.is_stale(Stage.SAMPLE)
        detail = "The records will be compared first."
        if blocks:
            seconds = expected_seconds(blocks.candidates, blocks.single_pair, linkage.chosen.sampler)
            detail = f"{count(blocks.candidates, 'candidate pair')} should take {duration(float(seconds))}."
        heading = "The last run is out of date. Run it again." if is_stale else "Ready to run."
        self._say(heading, "warning" if is_stale else "heading", detail)

    def receive(self, request: Any) -> None:
        if request == "run" and self.linkage.posterior is None and not self.workspace.jobs.find(_SAMPLE):
            self._run()

    def _change_settings(self) -> None:
        with self.notice.catching():
            self.linkage.choose(self.linkage.chosen.replace(sampler=self.chains.settings))
        self.workspace.notify()

    def _show_controls(self, running: bool, posterior: Posterior | None) -> None:
        self.chains.show_settings(self.linkage.chosen.sampler, not running)
        self.cancel.setVisible(running)
        self.stop.setVisible(running)
        self.stop.setEnabled(not self._enough.is_set())
        self.start.setVisible(not running)
        self.start.setEnabled(not running)
        self.start.setText("Run again" if posterior else "Run")
        set_role(self.start, None if posterior else "primary")
        self.more.setVisible(posterior is not None)
        set_role(self.more, "primary" if posterior and not posterior.diagnostics.converged else None)
        self.sensitivity.sweep.setEnabled(not self.workspace.jobs.find(_SWEEP))

    def _show_posterior(self, posterior: Posterior) -> None:
        finished = self.linkage.finished_run

        def work(_: Progress) -> tuple[LinkCount, int, Agreement]:
            return finished.link_count, len(finished.links.awaiting), Agreement.of(finished.fit, posterior.probability)

        def done(found: tuple[LinkCount, int, Agreement]) -> None:
            counted, awaiting, agreement = found
            self._show_verdict(posterior.diagnostics, counted.caveat)
            self.figures.show_count(counted)
            self.count.show_count(counted)
            self.doubtful.set(f"{awaiting:,}", "to review")
            self.best.show_agreement(agreement)

        self.run("Counting", work, done, key=_COUNT, quiet=True)
        self.chains.show_traces(posterior.traces, posterior.diagnostics)
        self.sensitivity.draw()

    def _show_verdict(self, diagnostics: Diagnostics, caveat: str) -> None:
        if caveat:
            verdict, _, why = caveat.partition(": ")
            unsettled = "" if diagnostics.converged else diagnostics.verdict
            self._say(f"{verdict}.", "warning", f"{why[:1].upper()}{why[1:]} {unsettled}")
        elif diagnostics.converged:
            self._say("The probabilities are ready.", "good", diagnostics.verdict)
        else:
            self._say("The probabilities have not settled yet.", "warning", diagnostics.verdict)

    def _say(self, verdict: str, role: str, detail: str) -> None:
        self.verdict.setText({"good": "✓ ", "warning": "! "}.get(role, "") + verdict)
        set_role(self.verdict, role)
        self.detail.setText(detail)

    def _run(self, earlier: Posterior | None = None) -> None:
        live = self._live = []
        self._enough.clear()

        def watch(traces: Traces) -> None:
            live[:] = [traces]

        job = self.linkage.job(
            Stage.SAMPLE, sampler=partial(sample, watch=watch, earlier=earlier, enough=self._enough.is_set)
        )
        started = self.run(
            "Estimating the probabilities", job.run, self.linkage.adopt, key=_SAMPLE, ended=self._drawing.stop
        )
        started.progressed.connect(self.detail.setText)
        self._drawing.start()
        self.chains.show_traces(earlier.traces if earlier else None)
        self.refresh()

    def _continue(self) -> None:
        self._run(self.linkage.posterior)

    def _stop(self) -> None:
        self._enough.set()
        self.stop.setEnabled(False)

    def _draw_live(self) -> None:
        if self._live and self.isVisible():
            traces = self._live.pop()
            self.chains.show_traces(traces)
            self.figures.found.set(f"{traces.links[:, -1].mean():,.0f}", f"at sweep {traces.links.shape[1]:,}")

    def _sweep(self) -> None:
        run = self.linkage.finished_run
        work = partial(sweep_theta, run.fit, run.blocks, run.posterior, run.constraints, run.settings)

        def done(found: Sensitivity) -> None:
            if self.linkage.posterior is run.posterior:
                self.sensitivity.show_sensitivity(found, run)

        self.run("Trying other priors", work, done, key=_SWEEP)
        self.sensitivity.sweep.setEnabled(False)

    def _send(self, rows: Ints) -> None:
        def done(sent: int) -> None:
            message = f"Sent {count(sent, 'pair')} to review." if sent else "These pairs are decided or sent already."
            self.notice.succeed(message, "Go to Review", lambda: self.workspace.go_to("review"))

        send = partial(send_to_review, self.linkage, rows, "Whether this is a link depends on the prior")
        self.run("Sending the pairs to review", lambda _: send(), done, alone=True)
