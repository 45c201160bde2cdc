"""How this reviewer likes the desk. It is remembered on their computer, not in the project."""

from dataclasses import asdict, dataclass

from PySide6.QtGui import QFont

from linkreview.gui.preferences import preferences
from linkreview.project.journal.reviewers import login_name

SMALLEST_STEP, LARGEST_STEP = -2, 10
_NAME = "review/reviewer"


def reviewer_name() -> str:
    return str(preferences().value(_NAME, "") or login_name())


def remember_name(name: str) -> None:
    preferences().setValue(_NAME, name)


@dataclass(frozen=True)
class DeskPreferences:
    """`text_step` is in points above the window's own text size."""

    text_step: int = 1
    hide_probabilities: bool = False
    auto_advance: bool = True

    @classmethod
    def remembered(cls) -> "DeskPreferences":
        stored = preferences()
        return cls(*(stored.value(f"review/{name}", usual, type(usual)) for name, usual in asdict(cls()).items()))  # type: ignore[arg-type]

    def remember(self) -> None:
        stored = preferences()
        for name, value in asdict(self).items():
            stored.setValue(f"review/{name}", value)

    def font(self, usual: QFont) -> QFont:
        font = QFont(usual)
        font.setPointSizeF(usual.pointSizeF() + self.text_step)
        return font
