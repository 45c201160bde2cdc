"""The light and the dark look."""

from dataclasses import asdict, dataclass
from functools import cache
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from linkreview.core.resources import resource

THEMES = {"system": "As the &system", "light": "&Light", "dark": "&Dark"}


@dataclass(frozen=True)
class Colours:
    """Each is "#rrggbb". A `_soft` colour is a background for its namesake; `series` is safe for the colour-blind."""

    dark: bool
    window: str
    surface: str
    raised: str
    border: str
    text: str
    muted: str
    accent: str
    on_accent: str
    accent_soft: str
    good: str
    good_soft: str
    warning: str
    warning_soft: str
    bad: str
    bad_soft: str
    series: tuple[str, ...]


LIGHT = Colours(
    dark=False,
    window="#f3f5f8",
    surface="#ffffff",
    raised="#eceff4",
    border="#d5dae3",
    text="#1b2330",
    muted="#5b6677",
    accent="#2560c8",
    on_accent="#ffffff",
    accent_soft="#e2ecfd",
    good="#14724a",
    good_soft="#dff4e8",
    warning="#8a5a00",
    warning_soft="#fdf1d4",
    bad="#b8322a",
    bad_soft="#fde6e3",
    series=("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6b5b95", "#5b6677"),
)
DARK = Colours(
    dark=True,
    window="#14181f",
    surface="#1d232c",
    raised="#29313d",
    border="#384252",
    text="#e6eaf0",
    muted="#9ca8b9",
    accent="#78a9ff",
    on_accent="#0e1622",
    accent_soft="#223554",
    good="#62d39b",
    good_soft="#17382b",
    warning="#f0c05a",
    warning_soft="#3d3117",
    bad="#ff9187",
    bad_soft="#452323",
    series=("#56b4e9", "#f08a3c", "#2fc79b", "#e094c0", "#f0e442", "#8fa8ff", "#b8a6e8", "#9ca8b9"),
)


class Theme(QObject):
    """The colours in use. `changed` tells whatever paints itself to do so again."""

    changed = Signal()
    _restyled = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.colours = LIGHT
        self._name = self._sheet = ""
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system)

    def use(self, name: str) -> None:
        """`name` is a key of THEMES."""
        first, self._name = not self._name, name
        system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        wanted = DARK if name == "dark" or (name != "light" and system_is_dark) else LIGHT
        if wanted is self.colours and not first:
            return
        self.colours = wanted
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        if first:
            application.setStyle("Fusion")
        application.setPalette(_palette(wanted))
        self._sheet = _style_sheet(wanted, application.font().pointSizeF())
        self._restyled.emit(self._sheet)
        self.changed.emit()

    def dress(self, window: QWidget) -> None:
        """Style a window and its dialogs, from now on.

        With the sheet on the application instead, Qt styles a widget afresh for each layout that is put around it, and
        a page takes three times as long to build.
        """
        window.setStyleSheet(self._sheet)
        self._restyled.connect(window.setStyleSheet)

    def _follow_system(self) -> None:
        self.use(self._name)


@cache
def theme() -> Theme:
    return Theme()


def colours() -> Colours:
    return theme().colours


def tinted(colour: str, opacity: float) -> QColor:
    tint = QColor(colour)
    tint.setAlphaF(opacity)
    return tint


def _style_sheet(colours: Colours, points: float) -> str:
    return Template(resource("theme.qss").read_text(encoding="utf-8")).substitute(
        asdict(colours),
        icons=resource("icons").as_posix(),
        shade="dark" if colours.dark else "light",
        heading_size=f"{points + 0.5}pt",
        title_size=f"{points + 5}pt",
        figure_size=f"{points + 7}pt",
    )


def _palette(colours: Colours) -> QPalette:
    role = QPalette.ColorRole
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    palette = QPalette(QColor(colours.raised), QColor(colours.window))
    for colour, roles in (
        (colours.text, texts),
        (colours.surface, (role.Base, role.ToolTipBase)),
        (colours.window, (role.AlternateBase,)),
        (colours.muted, (role.PlaceholderText,)),
        (colours.accent, (role.Highlight, role.Link, role.LinkVisited, role.Accent)),
        (colours.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, tinted(colours.muted, 0.7))
    return palette
