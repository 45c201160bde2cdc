"""The manual and the list of shortcuts, shown without a network."""

import re
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QAction,
    QColor,
    QImage,
    QKeySequence,
    QTextBlock,
    QTextBlockFormat,
    QTextCursor,
    QTextDocument,
    QTextFrameFormat,
    QTextTable,
)
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QMessageBox, QTextBrowser, QWidget

from linkreview.core.resources import resource
from linkreview.gui.theme import colours
from linkreview.gui.widgets.controls import button, column, named, row
from linkreview.gui.widgets.table import LazyTable

TOPIC_OF_PAGE = {
    "files": "files.md",
    "blocks": "blocks-and-probabilities.md",
    "probabilities": "blocks-and-probabilities.md",
    "review": "reviewing.md",
    "results": "results.md",
}
_PICTURE_WIDTH = 720
_LINE_GAP = 3


def topics() -> dict[str, str]:
    """The title of each file of the manual, in the order in which its index mentions them."""
    texts = {path.name: path.read_text(encoding="utf-8") for path in sorted(resource("docs").glob("*.md"))}
    order = dict.fromkeys(["index.md", *re.findall(r"\]\(([\w-]+\.md)", texts["index.md"]), *texts])
    return {name: texts[name].partition("\n")[0].lstrip("# ") for name in order if name in texts}


def anchor(heading: str) -> str:
    """The name by which a link points to this heading, as GitHub makes it."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


class _Reader(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        picture = QImage(str(resource("docs", "images", QUrl(name).fileName())))
        if picture.width() > _PICTURE_WIDTH:
            ratio = self.devicePixelRatioF()
            picture = picture.scaledToWidth(round(_PICTURE_WIDTH * ratio), Qt.TransformationMode.SmoothTransformation)
            picture.setDevicePixelRatio(ratio)
        return picture


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("linkreview help")
        self.resize(1100, 660)
        self._topics = topics()
        self.contents = named(QListWidget(), "Topics")
        self.contents.addItems(list(self._topics.values()))
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.setFixedWidth(280)
        self.contents.currentRowChanged.connect(self._read)
        self.search = named(
            QLineEdit(placeholderText="Search the manual", clearButtonEnabled=True), "Search the manual"
        )
        self.search.setFixedWidth(280)
        self.search.textChanged.connect(self._narrow)
        self.search.returnPressed.connect(self._find)
        self.reader = named(_Reader(), "The manual")
        self.reader.setOpenLinks(False)
        self.reader.document().setDocumentMargin(18)
        self.reader.anchorClicked.connect(self._follow)
        self.setLayout(row(column(self.search, self.contents), (self.reader, 1), margins=(12, 12, 12, 12)))

    def open_at(self, topic: str) -> None:
        self.contents.setCurrentRow(list(self._topics).index(topic if topic in self._topics else "index.md"))
        self.show()
        self.raise_()

    def _read(self, place: int) -> None:
        self.reader.setMarkdown(self._text(list(self._topics)[place]))
        # Qt never wraps an example, so the end of a long command would be out of sight.
        whole, wrapped = QTextCursor(self.reader.document()), QTextBlockFormat()
        wrapped.setNonBreakableLines(False)
        wrapped.setLineHeight(_LINE_GAP, QTextBlockFormat.LineHeightTypes.LineDistanceHeight.value)
        whole.select(QTextCursor.SelectionType.Document)
        whole.mergeBlockFormat(wrapped)
        spaced = QTextBlockFormat()
        spaced.setTopMargin(16)
        for heading in self._headings():
            QTextCursor(heading).mergeBlockFormat(spaced)
        for table in self.reader.document().rootFrame().childFrames():
            if isinstance(table, QTextTable):
                look = table.format()
                look.setCellPadding(5)
                look.setBorderCollapse(True)
                look.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
                look.setTopMargin(8)
                look.setBottomMargin(8)
                look.setBorderBrush(QColor(colours().border))
                table.setFormat(look)
        self._find()

    def _follow(self, link: QUrl) -> None:
        """Links that lead out of the manual are not followed."""
        topic = Path(link.path()).name or list(self._topics)[self.contents.currentRow()]
        if not (link.isRelative() and topic in self._topics):
            return
        self.open_at(topic)
        if block := next((each for each in self._headings() if anchor(each.text()) == link.fragment()), None):
            # Coming from the end puts the heading at the top of the view, not at its foot.
            self.reader.moveCursor(QTextCursor.MoveOperation.End)
            self.reader.setTextCursor(QTextCursor(block))

    def _headings(self) -> Iterator[QTextBlock]:
        block = self.reader.document().firstBlock()
        while block.isValid():
            if block.blockFormat().headingLevel():
                yield block
            block = block.next()

    def _narrow(self, words: str) -> None:
        for place, topic in enumerate(self._topics):
            self.contents.setRowHidden(place, words.casefold() not in self._text(topic).casefold())

    def _find(self) -> None:
        if not self.reader.find(self.search.text()):
            self.reader.moveCursor(QTextCursor.MoveOperation.Start)
            self.reader.find(self.search.text())

    def _text(self, topic: str) -> str:
        return resource("docs", topic).read_text(encoding="utf-8")


class Shortcuts(QDialog):
    """Made from the commands themselves, so it is never out of date."""

    def __init__(self, parent: QWidget, commands: dict[str, Iterable[QAction]]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Keyboard shortcuts")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(760, 600)
        self.rows = [
            (
                where,
                " or ".join(key.toString(QKeySequence.SequenceFormat.NativeText) for key in keys),
                action.iconText(),
            )
            for where, actions in commands.items()
            for action in actions
            if (keys := action.shortcuts())
        ]
        table = LazyTable("Keyboard shortcuts")
        table.show_list(("Where", "Keys", "What they do"), self.rows)
        self.setLayout(column(table, row(None, button("Close", self.accept)), margins=(12, 12, 12, 12)))


def about(parent: QWidget) -> None:
    QMessageBox.about(
        parent,
        "About linkreview",
        f"linkreview {version('linkreview')}\n\n"
        "Bayesian one-to-one record linkage and clerical review. Records stay on this computer.\n\n"
        "Built with Qt and PySide6, which are used under the GNU LGPL version 3.",
    )
