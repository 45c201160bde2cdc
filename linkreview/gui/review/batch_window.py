"""The window of a reviewer who was handed a batch: the desk, and nothing else."""

from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow

from linkreview.gui import help
from linkreview.gui.job_runner import Jobs
from linkreview.gui.review.checker import PairChecker
from linkreview.gui.review.desk_view import DeskView
from linkreview.gui.status import StatusBar
from linkreview.gui.widgets.controls import column, command, holding
from linkreview.gui.widgets.notice import Notice
from linkreview.review.batches.batch_file import BatchReview


class BatchWindow(QMainWindow):
    def __init__(self, review: BatchReview) -> None:
        super().__init__()
        self.review, self.jobs, self.notice = review, Jobs(self), Notice()
        self.view: DeskView | PairChecker
        if check := review.duplicates():
            self.view = PairChecker(
                "One person, entered twice? Beware of twins and namesakes.", check, review.batch.reviewer
            )
            self.view.finished.connect(self.close)
        else:
            self.view = DeskView(self.jobs, self.notice)
        self.setCentralWidget(holding(column(self.notice, (self.view, 1), margins=(12, 10, 12, 6))))
        status = StatusBar(self.jobs)
        self.setStatusBar(status)
        self.view.said.connect(status.say)
        self.setWindowTitle(
            f"{Path(review.project.path or '').stem} – reviewed by {review.batch.reviewer} – linkreview"
        )
        self.resize(self.screen().availableSize().boundedTo(QSize(1440, 900)))

        bar = self.menuBar()
        bar.addMenu("&File").addAction(command(self, "&Close", self.close, ["Ctrl+W", "Ctrl+Q"]))
        undo = command(self, "&Undo", self.view.undo, "Ctrl+Z")
        bar.addMenu("&Edit").addActions([undo, command(self, "&Redo", self.view.redo, ["Ctrl+Shift+Z", "Ctrl+Y"])])
        guide = command(self, "&Guide for reviewers", lambda: help.Manual(self).open_at("reviewing.md"), "F1")
        help_menu = bar.addMenu("&Help")
        help_menu.addAction(guide)
        if isinstance(self.view, DeskView):
            help_menu.addAction(command(self, "&Keyboard shortcuts", self.view.commands["help"].trigger, "Ctrl+/"))
            self.view.set_desk(review.desk())
        self.view.setFocus()
        if review.project.read_only:
            self.notice.warn(review.project.read_only)
        else:
            status.say(
                f"This batch is for {review.batch.reviewer}. Every decision is saved at once. Press ? for the keys."
            )

    def closeEvent(self, event: QCloseEvent) -> None:
        self.jobs.close()
        self.review.project.close()
