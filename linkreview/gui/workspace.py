"""What the pages of one open project share."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from linkreview.gui.job_runner import Job, Jobs

if TYPE_CHECKING:
    from linkreview.project.linkage import Linkage


class Workspace(QObject):
    """`changed` is sent once for all the changes of one turn of the event loop; `changer` is then who made them."""

    changed = Signal()
    page_wanted = Signal(str, object)
    said = Signal(str)
    _linkage_changed = Signal()

    def __init__(self, linkage: "Linkage", jobs: Jobs | None = None) -> None:
        super().__init__()
        self.linkage = linkage
        self.jobs = jobs or Jobs(self)
        self.changer: object = None
        self._changers: set[object] = set()
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._announce)
        self._linkage_changed.connect(self._timer.start)
        self.jobs.finished.connect(self._job_finished)
        self._stop_listening = linkage.listen(self._linkage_changed.emit)

    def notify(self, source: object = None) -> None:
        """Have the pages drawn again. A page that has already shown its own change passes itself as `source`."""
        self._changers.add(source)
        self._timer.start()

    def go_to(self, page: str, request: object = None) -> None:
        self.page_wanted.emit(page, request)

    def say(self, text: str) -> None:
        self.said.emit(text)

    @property
    def settled(self) -> bool:
        return self.jobs.idle and not self._timer.isActive()

    def detach(self) -> None:
        """Hear and announce nothing more."""
        self._stop_listening()
        self.jobs.finished.disconnect(self._job_finished)
        self._timer.stop()
        self.blockSignals(True)

    def _job_finished(self, job: Job) -> None:
        if not job.quiet:
            self.notify()

    def _announce(self) -> None:
        if self.jobs.held:
            return  # the end of the job announces it all
        self.changer = self._changers.pop() if len(self._changers) == 1 else None
        self._changers.clear()
        self.changed.emit()
