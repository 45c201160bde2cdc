"""The base of the Review page's tabs beside the desk."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from linkreview.gui.page import Page
from linkreview.review.desk import Desk
from linkreview.review.lists import ListName
from linkreview.review.project_review import ProjectReview


class Panel(QWidget):
    """`opened` asks for one of the desk's lists, and `altered` says that the lists are no longer as they were."""

    opened = Signal(ListName)
    altered = Signal()
    intro = ""

    def __init__(self, page: Page) -> None:
        super().__init__()
        self.page, self.linkage = page, page.linkage

    def show_desk(self, desk: Desk, review: ProjectReview) -> None:
        self.desk, self.review = desk, review
        self.refresh()

    def refresh(self) -> None:
        """Called whenever the tab comes into sight, and after any change while it is."""
