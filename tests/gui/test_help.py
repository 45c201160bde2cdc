import pytest
from PySide6.QtCore import QUrl
from PySide6.QtWidgets import QWidget

from linkreview.gui.help import Manual


@pytest.mark.parametrize(
    ("start", "link"), [("index.md", "settings.md#blocking-passes"), ("settings.md", "#blocking-passes")]
)
def test_a_link_to_a_section_opens_with_that_section_at_the_top(qtbot, start, link):
    qtbot.addWidget(parent := QWidget())
    manual = Manual(parent)
    manual.open_at(start)
    manual.reader.anchorClicked.emit(QUrl(link))
    assert manual.reader.textCursor().block().text() == "Blocking passes"
    assert -5 <= manual.reader.cursorRect().top() < 60
    manual.close()


def test_long_commands_are_wrapped_to_the_width_of_the_page(qtbot):
    qtbot.addWidget(parent := QWidget())
    manual = Manual(parent)
    manual.open_at("commands.md")
    assert manual.reader.document().size().width() <= manual.reader.viewport().width()
    manual.close()
