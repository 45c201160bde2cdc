"""Runs the early stages by itself, one at a time, so that each shows as soon as it is ready."""

from collections.abc import Callable

from linkreview.core.settings.design import SIDES
from linkreview.gui.job_runner import Job
from linkreview.gui.page import Page
from linkreview.project.jobs import Outcome
from linkreview.project.state import Stage

_KEY = "files/stages"
_TITLES = {
    Stage.READ: "Reading the files",
    Stage.PREPARE: "Pairing the columns",
    Stage.COMPARE: "Choosing the pairs to compare",
}


class Stages:
    """A stage that failed or was cancelled is not tried again until its inputs change, or `retry` is called."""

    def __init__(self, page: Page, failed: Callable[[str], object]) -> None:
        self._page, self._linkage, self._failed = page, page.linkage, failed
        self._tried: object = None
        self._going_on = False

    @property
    def running(self) -> bool:
        return self._page.workspace.jobs.find(_KEY) is not None

    def retry(self) -> None:
        self._tried = None
        self.advance()

    def go_on(self) -> None:
        """Once these stages are done, turn to the Blocks page, which compares the records."""
        self._going_on = True
        if not self.running:
            self.retry()

    def advance(self) -> None:
        linkage, stage = self._linkage, self._next()
        if stage is None:
            if self._going_on and self._page.isVisible():
                self._page.workspace.go_to("blocks", "run")
            self._going_on = False
            return
        inputs = stage, linkage.chosen, [(linkage.file(side), linkage.is_merged(side)) for side in SIDES]
        if inputs == self._tried:
            return
        self._tried = inputs

        def done(outcome: Outcome) -> None:
            linkage.adopt(outcome)
            self._tried = None
            self.advance()

        def ended() -> None:
            if not self.running and (job.error or job.cancelled):
                self._going_on = False
                if job.cancelled:
                    self._page.notice.inform("Stopped.", "Carry on", self._resume)
                elif stage is Stage.READ:
                    self._read_apart()

        job: Job = self._page.run(
            _TITLES[stage], linkage.job(stage).run, done, failed=self._failed, ended=ended, key=_KEY
        )

    def _read_apart(self) -> None:
        """One faulty file must not keep the other from showing. The fault has been reported already."""
        linkage = self._linkage
        unread = [side for side in SIDES if linkage.file(side) and not linkage.source(side)]
        for side in unread if len(unread) > 1 else ():
            self._page.run(
                _TITLES[Stage.READ], linkage.read_job(side).run, linkage.adopt, failed=lambda _: None, notice=None
            )

    def _resume(self) -> None:
        self._page.notice.clear()
        self.retry()

    def _next(self) -> Stage | None:
        linkage = self._linkage
        if any(linkage.file(side) and not linkage.source(side) for side in SIDES):
            return Stage.READ
        if not linkage.is_current(Stage.READ):
            return None
        for stage in (Stage.PREPARE, Stage.COMPARE):
            if not linkage.is_current(stage):
                return stage
        # A project of another version has its settings, but the pair counts need the comparison made again.
        wanted = linkage.encoded is None and not self._going_on and not self._page.workspace.jobs.busy
        return Stage.COMPARE if wanted else None
