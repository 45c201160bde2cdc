import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from linkreview.gui.files.page import FilesPage
from linkreview.gui.widgets.editor import Editor
from linkreview.project.linkage import Linkage
from tests.gui.conftest import PATIENCE_MS


class Analyst:
    """Works the Files page with the mouse and the keys."""

    def __init__(self, page, qtbot, settle):
        self.page, self.linkage, self._qtbot, self._settle = page, page.linkage, qtbot, settle

    @property
    def dialog(self):
        return next((dialog for dialog in self.page.findChildren(Editor) if dialog.is_open), None)

    def wait(self):
        self._qtbot.waitUntil(lambda: getattr(self.dialog, "settled", True), timeout=PATIENCE_MS)
        self._settle(self.page)

    def drop(self, *paths, on=None):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        point = on.mapTo(self.page, on.rect().center()) if on else self.page.rect().topLeft()
        how = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        QApplication.sendEvent(self.page, QDragEnterEvent(QPointF(point), *how))
        QApplication.sendEvent(self.page, QDropEvent(QPointF(point), *how))
        self.wait()

    def click(self, widget, at=None):
        assert widget.isVisible()
        assert widget.isEnabled()
        self._qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=at or widget.rect().center())
        self.wait()

    def turn_to(self, tabs, tab):
        self.click(tabs.tabBar(), tabs.tabBar().tabRect(tabs.indexOf(tab)).center())

    def click_cell(self, table, row, column=0):
        index = table.model().index(row, column)
        table.scrollTo(index)
        self.click(table.viewport(), table.visualRect(index).center())

    def type(self, box, text):
        box.selectAll()
        self._qtbot.keyClick(box, Qt.Key.Key_Delete)
        self._qtbot.keyClicks(box, text)
        self.wait()

    def type_in_cell(self, grid, row, column, text):
        self.click_cell(grid, row, column)
        self._qtbot.keyClick(grid, Qt.Key.Key_F2)
        editor = grid.viewport().focusWidget()
        editor.selectAll()
        self._qtbot.keyClicks(editor, text)
        self.press(editor, Qt.Key.Key_Return)

    def press(self, widget, key):
        self._qtbot.keyClick(widget, key)
        QApplication.processEvents()
        self.wait()

    def pick(self, box, text):
        assert box.isVisible()
        assert box.findText(text) >= 0
        box.setCurrentIndex(box.findText(text))
        self.wait()

    def column(self, table, place):
        return [table.model().index(row, place).data() for row in range(table.model().rowCount())]


@pytest.fixture
def show_analyst(show_page, qtbot, settle):
    return lambda linkage: Analyst(show_page(FilesPage, linkage), qtbot, settle)


@pytest.fixture
def analyst(show_analyst):
    return show_analyst(Linkage())


@pytest.fixture
def loaded(analyst, example_files):
    analyst.drop(example_files / "a.csv", example_files / "b.csv")
    return analyst
