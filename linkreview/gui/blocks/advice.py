"""Whether moving w0 would help, in a sentence."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from linkreview.core.arrays import Floats
from linkreview.gui.blocks.landscape import Landscape
from linkreview.gui.theme import colours
from linkreview.gui.widgets.paint import bold, write
from linkreview.gui.widgets.text import count, duration, tooltip

_SECONDS_WORTH_SAVING = 30
_TOO_LITTLE = "The files say too little to count links"


def advice(landscape: Landscape, seconds: Floats, w0: float) -> tuple[str, bool]:
    """The sentence, and whether it asks for a change. `seconds` is the next step's time at each step of the curves."""
    if move := _better_threshold(landscape, seconds, w0):
        return f"{_TOO_LITTLE}. {move}" if landscape.says_too_little else move, True
    if landscape.says_too_little:
        return f"{_TOO_LITTLE}, and moving w₀ would not help. Compare more columns.", True
    links = landscape.expected_links
    if hidden := round(links[-1] + landscape.fit.links_beyond - links[landscape.curves.step(w0)]):
        return f"Moving w₀ would not help. About {count(hidden, 'link')} may stay hidden, too faint to pick out.", False
    return "Moving w₀ would not help: next to no links lie below it.", False


def _better_threshold(landscape: Landscape, seconds: Floats, w0: float) -> str:
    if w0 < landscape.fit.floor:
        return "This is below the pairs that were kept, so the files will be scanned again."
    suggested, links = landscape.suggested_w0, landscape.expected_links
    here, there = landscape.curves.step(w0), landscape.curves.step(suggested)
    if (gain := round(links[there] - links[here])) > 0:
        return f"Lowering w₀ to {suggested:.2f} would keep about {count(gain, 'more link')}."
    if (saving := float(seconds[here] - seconds[there])) > _SECONDS_WORTH_SAVING:
        return f"Raising w₀ to {suggested:.2f} would save {duration(saving)}, and lose only faint links."
    return ""


class AdviceLine(QWidget):
    """Painted, as a label would lay the page out again at every step of the slider."""

    def __init__(self) -> None:
        super().__init__()
        self.text, self._asks = "", False
        self.setFont(bold(self.font()))
        self.setFixedHeight(self.fontMetrics().height() + 2)

    def say(self, text: str, asks: bool) -> None:
        self.text, self._asks = text, asks
        self.setAccessibleName(text)
        self.setToolTip(tooltip(text))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            write(
                painter,
                QRectF(self.rect()),
                self.text,
                colours().warning if self._asks else colours().text,
                self.font(),
            )
