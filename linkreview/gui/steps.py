"""The row of steps along the top, each with how far it has got."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QFrame, QSizePolicy

from linkreview.gui.pages import PAGES
from linkreview.gui.theme import colours
from linkreview.gui.widgets.controls import row
from linkreview.gui.widgets.paint import CENTRE, bold, smooth_painter, write
from linkreview.gui.widgets.text import count, set_role

if TYPE_CHECKING:
    from linkreview.project.linkage import Linkage


class Status(NamedTuple):
    mark: Literal["to do", "done", "stale"] = "to do"
    caption: str = ""


_STALE = Status("stale", "Out of date")


def statuses(linkage: "Linkage") -> dict[str, Status]:
    from linkreview.project.journal.decisions import DEFINITE
    from linkreview.project.state import Stage

    found = {
        "files": Status(caption="Choose two files"),
        "blocks": _STALE if linkage.is_stale(Stage.BLOCKS) else Status(caption="Find candidate pairs"),
        "probabilities": Status(caption="Count the links"),
        "review": Status(caption="Decide close calls"),
        "results": Status(caption="Export and report"),
    }
    if (a := linkage.records("a")) is not None and (b := linkage.records("b")) is not None:
        found["files"] = Status("done", f"{len(a):,} × {len(b):,} records")
    if linkage.blocks is not None:
        found["blocks"] = Status("done", count(linkage.blocks.candidates, "candidate pair"))
    if linkage.posterior is not None:
        found["probabilities"] = Status("done", f"About {count(round(linkage.posterior.expected_links), 'link')}")
        if linkage.log and (journal := linkage.journal) and (decided := journal.count(*DEFINITE)):
            found["review"] = Status(caption=f"{decided:,} decided")
    elif linkage.is_stale(Stage.SAMPLE):
        found |= dict.fromkeys(("probabilities", "review", "results"), _STALE)
    return found


class Step(QAbstractButton):
    def __init__(self, number: int, title: str) -> None:
        super().__init__()
        self.number = number
        self.setText(title)
        self.setToolTip(f"Ctrl+{number}")
        self.setCheckable(True)
        self.setAutoExclusive(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.status = Status()

    def set_status(self, status: Status) -> None:
        self.status = status
        self.setAccessibleName(f"Step {self.number}, {self.text()}. {status.caption}")
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        widest = max(map(metrics.horizontalAdvance, ("1,000,000 × 1,000,000 records", self.status.caption)))
        return QSize(widest + 56, 2 * metrics.height() + 16)

    def minimumSizeHint(self) -> QSize:
        return QSize(self.sizeHint().width() // 2, self.sizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        shades, area = colours(), QRectF(self.rect())
        line = self.fontMetrics().height()
        sign, ink, fill = {
            "to do": (str(self.number), shades.muted, shades.raised),
            "done": ("✓", shades.good, shades.good_soft),
            "stale": ("!", shades.warning, shades.warning_soft),
        }[self.status.mark]
        if self.isChecked() and self.status.mark != "stale":
            ink, fill = shades.on_accent, shades.accent

        with smooth_painter(self) as painter:
            painter.setOpacity(1 if self.isEnabled() else 0.5)
            if self.hasFocus() or (self.underMouse() and self.isEnabled()):
                painter.setPen(QPen(QColor(shades.accent)) if self.hasFocus() else QPen(Qt.PenStyle.NoPen))
                painter.setBrush(QColor(shades.window))
                painter.drawRoundedRect(area.adjusted(1, 2, -1, -5), 6, 6)
            if self.isChecked():
                painter.fillRect(QRectF(4, area.bottom() - 3, area.width() - 8, 3), QColor(shades.accent))

            middle = area.center().y() - 1.5
            disc = QRectF(0, 0, line + 10, line + 10)
            disc.moveCenter(QPointF(10 + disc.width() / 2, middle))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(fill))
            painter.drawEllipse(disc)
            write(painter, disc, sign, ink, bold(self.font()), CENTRE)

            words = QRectF(disc.right() + 9, middle - line, area.right() - disc.right() - 12, line)
            write(painter, words, self.text(), shades.accent if self.isChecked() else shades.text, bold(self.font()))
            ink = shades.warning if self.status.mark == "stale" else shades.muted
            write(painter, words.translated(0, line), self.status.caption, ink, self.font())


class StepBar(QFrame):
    def __init__(self, go_to: Callable[[str], object]) -> None:
        super().__init__()
        set_role(self, "steps")
        self.setAccessibleName("Steps")
        self.steps = {name: Step(number, name.title()) for number, name in enumerate(PAGES, start=1)}
        for name, step in self.steps.items():
            step.clicked.connect(lambda _=False, name=name: go_to(name))
        self.row = row(*self.steps.values(), None, spacing=2, margins=(8, 0, 12, 0))
        self.setLayout(self.row)

    def follow(self, linkage: "Linkage") -> None:
        for name, status in statuses(linkage).items():
            self.steps[name].set_status(status)
