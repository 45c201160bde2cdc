from xml.etree import ElementTree

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QImage, QTextDocumentFragment, QWheelEvent
from PySide6.QtWidgets import QApplication

from linkreview.gui.theme import DARK, LIGHT, theme
from linkreview.gui.widgets.controls import Choice
from linkreview.gui.widgets.forms import DecimalBox, spin
from linkreview.gui.widgets.plot import Plot, pen
from linkreview.gui.widgets.table import LazyTable
from linkreview.gui.widgets.text import Label, duration, tooltip


def test_markup_in_a_value_stays_text():
    value = "<b>Ann</b> &amp; <img src='x'>"
    assert Label(value).textFormat() == Qt.TextFormat.PlainText
    assert QTextDocumentFragment.fromHtml(tooltip(value)).toPlainText() == value


@pytest.mark.parametrize(
    ("seconds", "words"), [(0.2, "under a second"), (1.2, "1 second"), (200, "3 minutes"), (7300, "2 hours")]
)
def test_durations(seconds, words):
    assert duration(seconds) == words


def test_a_choice_reports_the_analysts_changes_only(qtbot):
    heard = []
    box = Choice("Kind", {None: "None", ("a", "b"): "Both", 3: "Three"}, heard.append)
    qtbot.addWidget(box)
    box.set_value(3)
    qtbot.keyClick(box, Qt.Key.Key_Up)
    box.set_options({1: "One", ("a", "b"): "Both"})
    assert heard == [("a", "b")] and box.value == ("a", "b")


def test_a_table_of_a_million_rows_reads_only_what_shows(qtbot):
    asked, opened = set(), []
    table = LazyTable("People")
    qtbot.addWidget(table)
    table.row_opened.connect(opened.append)
    table.show_rows(["Row"], 1_000_000, lambda row, column: asked.add(row) or str(row))
    table.show()
    qtbot.keyClick(table, Qt.Key.Key_End)
    qtbot.keyClick(table, Qt.Key.Key_Z)
    qtbot.keyClick(table, Qt.Key.Key_Return)
    table.grab()
    assert opened == [table.current_row] == [999_999]
    assert 999_999 in asked and len(asked) < 200


def test_spare_width_goes_to_the_column_that_is_cut_short(qtbot):
    table = LazyTable("People")
    qtbot.addWidget(table)
    table.resize(900, 200)
    table.show()
    table.show_list(["Id", "Values", "Sex"], [["1", "a long line of values " * 12, "F"]])
    assert table.columnWidth(1) > 750 and not table.horizontalScrollBar().maximum()


def test_scrolling_past_a_box_changes_nothing(qtbot):
    number, choice = spin("Seed", 0, 9, 5), Choice("Kind", {1: "One", 2: "Two"})
    share = DecimalBox(value=0.5, singleStep=0.1)
    for box in (number, share, choice):
        qtbot.addWidget(box)
        place, buttons, keys = QPointF(5, 5), Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
        down = QWheelEvent(place, place, QPoint(), QPoint(0, -120), buttons, keys, Qt.ScrollPhase.NoScrollPhase, False)
        QApplication.sendEvent(box, down)
    assert (number.value(), share.value(), choice.value) == (5, 0.5, 1)


def test_a_plot_follows_the_theme_and_is_saved_by_key(qtbot, tmp_path, answers):
    plot = Plot("Links", "Sweep", "Number of links")
    qtbot.addWidget(plot)
    plot.plot([1, 3, 2], pen=pen("#ff0000", 3))
    plot.show()
    plot.activateWindow()
    qtbot.waitUntil(plot.hasFocus)
    theme().use("dark")
    for name in ("plot.png", "plot.svg"):
        answers.append(tmp_path / name)
        qtbot.keyClick(plot, Qt.Key.Key_E, Qt.KeyboardModifier.ControlModifier)
    picture = QImage(str(tmp_path / "plot.png"))
    assert picture.pixelColor(2, 2).name() == DARK.surface
    assert "#ff0000" in {picture.pixelColor(x, picture.height() // 3).name() for x in range(picture.width())}
    assert "Number of links" in "".join(ElementTree.parse(tmp_path / "plot.svg").getroot().itertext())


def luminance(colour):
    channels = QColor(colour).getRgbF()[:3]
    linear = [value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4 for value in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("colours", [LIGHT, DARK], ids=["light", "dark"])
def test_text_has_the_contrast_that_wcag_aa_asks_for(colours):
    inks = ("text", "muted", "accent", "good", "warning", "bad")
    pairs = [(ink, ground) for ink in inks for ground in ("window", "surface", "raised")]
    pairs += [(ink, f"{ink}_soft") for ink in inks[2:]] + [("on_accent", "accent")]
    for pair in pairs:
        darker, lighter = sorted(luminance(getattr(colours, name)) for name in pair)
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, pair
