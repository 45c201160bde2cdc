"""The desk's searches of whole files. On a census they take seconds, so all run in the background."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QLineEdit

from linkreview.gui.job_runner import Jobs
from linkreview.gui.widgets.notice import Notice
from linkreview.project.journal.decisions import Subject, is_pair
from linkreview.review.desk import Desk
from linkreview.review.offers import Offer, lookalikes

_TYPING_PAUSE_MS = 200
_LOOKING, _AHEAD = "review candidates", "review next candidates"


class Searches(QObject):
    """`box` holds the text to look for in the other file. `offered`: the desk has been given what was found."""

    offered = Signal()

    def __init__(self, jobs: Jobs, notice: Notice, box: QLineEdit) -> None:
        super().__init__(box)
        self._jobs, self._notice, self._box = jobs, notice, box
        self._desk: Desk | None = None
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._typing.timeout.connect(self.look)
        box.textChanged.connect(lambda: self._typing.start())
        box.returnPressed.connect(self.look)

    @property
    def running(self) -> bool:
        return self._jobs.find(_LOOKING) is not None

    def set_desk(self, desk: Desk | None) -> None:
        self._jobs.cancel(_LOOKING, _AHEAD)
        self._desk = desk

    def clear(self) -> None:
        self._box.clear()
        self._typing.stop()

    def look(self) -> None:
        """Fetch the candidates of the single record on show, or the records that match the text."""
        self._typing.stop()
        if (desk := self._desk) is None or (record := desk.subject) is None or is_pair(record):
            return

        def offer(found: Offer) -> None:
            desk.offer(record, found)
            self.offered.emit()
            if following := desk.next_record:
                self._jobs.run("Looking ahead", partial(desk.look_for, following, ""), key=_AHEAD, quiet=True)

        work = partial(desk.look_for, record, self._box.text())
        self._jobs.run("Looking for candidates", work, offer, key=_LOOKING, quiet=True, notice=self._notice)

    def find_lookalikes(self, desk: Desk, record: Subject, take: Callable[[list[int]], object]) -> None:
        """`take` is called once the job has gone, so it may ask a question and decide."""
        self._jobs.run(
            "Looking for records like it",
            lambda _: lookalikes(desk.review, record),
            lambda rows: QTimer.singleShot(0, self, partial(take, rows)),
            key=_LOOKING,
            notice=self._notice,
            quiet=True,
        )
