"""The bar along the bottom: what is being done, how far it is, and Cancel."""

from PySide6.QtWidgets import QProgressBar, QStatusBar

from linkreview.gui.job_runner import Job, Jobs
from linkreview.gui.widgets import controls
from linkreview.gui.widgets.text import ElidedLabel

_SAY_FOR_MS = 6000


class StatusBar(QStatusBar):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self.place = ElidedLabel(role="muted")
        self.place.setContentsMargins(8, 0, 0, 0)
        self.addWidget(self.place, 1)
        self.activity = ElidedLabel()
        self.bar = controls.named(QProgressBar(), "Progress")
        self.bar.setFixedWidth(180)
        self.bar.setTextVisible(False)
        self.cancel_button = controls.button("Cancel", self.cancel, "flat", "Stop this job (Ctrl+.)")
        self._working = controls.holding(controls.row(None, self.activity, self.bar, self.cancel_button))
        self.addPermanentWidget(self._working)
        self.setSizeGripEnabled(False)
        self.setMinimumHeight(self.cancel_button.sizeHint().height() + 6)
        self._working.hide()
        jobs.changed.connect(self._follow)

    def say(self, text: str) -> None:
        self.showMessage(text, _SAY_FOR_MS)

    def cancel(self) -> None:
        """Those that wait their turn go too: they were asked for in the belief that the first would finish."""
        for job in reversed(self._jobs.shown):
            job.cancel()

    def _follow(self) -> None:
        shown = self._jobs.shown
        self._working.setVisible(bool(shown))
        if shown:
            self._show(next((job for job in shown if job.urgent), shown[0]), len(shown) - 1)

    def _show(self, job: Job, waiting: int) -> None:
        text = f"{job.title}: {job.what}" if job.what and job.what != job.title else f"{job.title}…"
        self.activity.setText(f"{text} ({waiting} more to follow)" if waiting else text)
        self.bar.setRange(0, 0 if job.fraction is None else 1000)
        self.bar.setValue(round(1000 * (job.fraction or 0)))
        self.cancel_button.setEnabled(not job.urgent and not job.cancelled)
