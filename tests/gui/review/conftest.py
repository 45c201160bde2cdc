import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from linkreview.gui.review.page import ReviewPage
from tests.review.made import project


@pytest.fixture
def linkage(tmp_path):
    with project(tmp_path) as opened:
        yield opened


@pytest.fixture
def review(show_page, settle):
    """Show the Review page on a linkage, ready for keys."""

    def show(linkage):
        page = show_page(ReviewPage, linkage)
        settle(page)
        return page

    return show


@pytest.fixture
def page(linkage, review):
    return review(linkage)


@pytest.fixture
def press(settle):
    """Press keys such as "A" or "Shift+H" wherever the focus is, and wait for what follows each."""

    def keys(widget, *sequences):
        for sequence in sequences:
            QTest.keySequence(QApplication.focusWidget() or widget, sequence)
            settle(widget)

    return keys
