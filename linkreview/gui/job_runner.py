"""The one way in which the window does slow work."""

import threading
import time
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from linkreview.core.errors import Cancelled
from linkreview.core.progress import Progress
from linkreview.gui.faults import in_words
from linkreview.gui.widgets.notice import Notice

_SECONDS_BETWEEN_REPORTS = 0.05


class Job(QObject):
    """Made by `Jobs.run`. `running` is true from then until it has ended, waiting its turn included."""

    progressed = Signal(str, object)
    _reported = Signal(str, object)
    _returned = Signal()

    def __init__(
        self, title: str, work: Callable[[Progress], Any], key: str | None, quiet: bool, urgent: bool, alone: bool
    ) -> None:
        super().__init__()
        self.title, self.key, self.quiet, self.urgent, self.alone = title, key, quiet, urgent or alone, alone
        self.what = ""
        self.fraction: float | None = None
        self.running = True
        self.cancelled = False
        self.abandoned = False
        self.result: Any = None
        self.error: Exception | None = None
        self.worker = threading.Thread(target=self._work, args=(work,), name=f"linkreview: {title}")
        self._progress = Progress(self._report)
        self._last_report = ("", 0.0)
        self._reported.connect(self._show, Qt.ConnectionType.QueuedConnection)

    @property
    def started(self) -> bool:
        return self.worker.ident is not None

    def cancel(self) -> None:
        if self.running and not self.urgent:
            self.cancelled = True
            self._progress.cancel()
            self._show("Stopping", None)
            if not self.started:
                self._returned.emit()

    def waits_for(self, earlier: "Job") -> bool:
        in_turn = not (self.quiet or self.urgent or earlier.quiet or earlier.urgent)
        apart = earlier.alone or (self.alone and earlier.quiet)
        return in_turn or apart or (self.key is not None and self.key == earlier.key)

    def _work(self, work: Callable[[Progress], Any]) -> None:
        try:
            self.result = work(self._progress)
        except Cancelled:
            self.cancelled = True
        except Exception as error:
            self.error = error
        finally:
            self._returned.emit()

    def _report(self, what: str, fraction: float | None) -> None:
        last_what, last_time = self._last_report
        if what != last_what or time.monotonic() - last_time > _SECONDS_BETWEEN_REPORTS:
            self._last_report = what, time.monotonic()
            self._reported.emit(what, fraction)

    def _show(self, what: str, fraction: float | None) -> None:
        if self.running and not self.abandoned:
            self.what, self.fraction = ("Stopping", None) if self.cancelled else (what, fraction)
            self.progressed.emit(self.what, self.fraction)


class Jobs(QObject):
    """`changed`: a job came, went or progressed. `finished`: one ended. `unreported`: a failure nobody showed."""

    changed = Signal()
    finished = Signal(Job)
    unreported = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._endings: dict[Job, Callable[[], None]] = {}
        self._put_off: list[Job] = []
        self._closed = False

    def run(
        self,
        title: str,
        work: Callable[[Progress], Any],
        done: Callable[[Any], object] | None = None,
        *,
        notice: Notice | None = None,
        failed: Callable[[str], object] | None = None,
        ended: Callable[[], object] | None = None,
        key: str | None = None,
        quiet: bool = False,
        urgent: bool = False,
        alone: bool = False,
    ) -> Job:
        """Call `work(progress)` on a thread, and then `done(result)` on this one unless it was cancelled or failed.

        Jobs take turns, except that a `quiet` one (not shown) or an `urgent` one (not cancellable) starts at once.
        A job cancels any earlier one with its `key`. A failure goes to `failed`, or else to `notice`.
        `ended` is called however the job ended. A job that is `alone` may change the linkage: until it has ended the
        window is `held`, no other job starts, and none delivers its result.
        """
        job = Job(title, work, key, quiet, urgent, alone)
        if self._closed:
            job.running = False
            return job
        self.cancel(key)
        if notice and not quiet:
            notice.clear_error()

        def end() -> None:
            try:
                if job.error and not job.cancelled:
                    raise job.error
                if done and not job.cancelled:
                    done(job.result)
            except Exception as error:
                job.error = error
                self._tell(in_words(error), notice, failed)
            finally:
                job.result = None
                if ended:
                    ended()

        self._endings[job] = end
        job._returned.connect(self._job_returned, Qt.ConnectionType.QueuedConnection)
        if not quiet:
            job.progressed.connect(self.changed)
        self._start_those_due()
        return job

    @property
    def busy(self) -> bool:
        """Whether the analyst is waiting for something; quiet jobs do not count."""
        return bool(self.shown)

    @property
    def held(self) -> bool:
        """Whether a worker has the linkage to itself, so that nothing else may read or change it."""
        return any(job.alone for job in self._endings)

    @property
    def idle(self) -> bool:
        return not self._endings

    @property
    def shown(self) -> list[Job]:
        return [job for job in self._endings if not job.quiet]

    def find(self, key: str | None) -> Job | None:
        """The latest job with this key that has not ended."""
        return next((job for job in reversed(self._endings) if key is not None and job.key == key), None)

    def cancel(self, *keys: str | None) -> None:
        for job in filter(None, map(self.find, keys)):
            job.cancel()

    def abandon(self) -> None:
        """Cancel all that can be, and tell their owners nothing more: they are about to be deleted."""
        for job in list(self._endings):
            if not (job.urgent and job.started):
                job.cancel()
                job.abandoned = True
                self._endings[job] = lambda: None

    def close(self) -> None:
        """Cancel what can be, and wait for every thread. No job runs afterwards."""
        self._closed = True
        self.abandon()
        for job in list(self._endings):
            self._end(job)

    def _tell(self, message: str, notice: Notice | None, failed: Callable[[str], object] | None) -> None:
        if failed:
            failed(message)
        elif notice:
            notice.error(message)
        if not failed and not (notice and notice.isVisible()):
            self.unreported.emit(message)

    def _job_returned(self) -> None:
        job = self.sender()
        if isinstance(job, Job):
            self._put_off.insert(0 if job.alone else len(self._put_off), job)
        while self._put_off and not any(x.alone and x.started and x not in self._put_off for x in self._endings):
            if (job := self._put_off.pop(0)) in self._endings:
                self._end(job)

    def _end(self, job: Job) -> None:
        if job.started:
            job.worker.join()
        job.running = False
        try:
            self._endings.pop(job)()
        finally:
            self.finished.emit(job)
            self._start_those_due()

    def _start_those_due(self) -> None:
        jobs = list(self._endings)
        for place, job in enumerate(jobs):
            if not (job.started or job.cancelled or self._closed or any(map(job.waits_for, jobs[:place]))):
                job.worker.start()
        self.changed.emit()
