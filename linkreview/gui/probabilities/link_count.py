"""The posterior of the number of links."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from linkreview.engine.posterior import LinkCount
from linkreview.gui.theme import colours
from linkreview.gui.widgets.controls import column, holding
from linkreview.gui.widgets.link_count_figures import found_and_hidden
from linkreview.gui.widgets.plot import Plot, pen
from linkreview.gui.widgets.text import Label, count
from linkreview.gui.widgets.ticks import round_ticks

_MOST_BARS = 30
_ABOUT_THE_RANGE = (
    "The coloured bars hold 95% of the probability. To find hidden links, work through the unlinked records on the "
    "Review page. The audit there, and the bounds on the Results page, check the count without the model."
)


def in_words(counted: LinkCount) -> str:
    (found, hidden), (low, high) = found_and_hidden(counted), counted.interval
    if counted.caveat:
        return (
            f"About {count(found, 'link')} can be seen. The model puts the true number from {low:,} to {high:,}, "
            "but with so little to go on there could be many more."
        )
    more = f"About {hidden:,} more" if hidden else "Next to none"
    return (
        f"About {count(found, 'link')} can be seen among the candidates. {more} may be hidden, where a person's two "
        f"records differ too much or say too little. The true number is very likely from {low:,} to {high:,}."
    )


class LinkCountView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.summary = Label(wrap=True)
        self.plot = Plot("Posterior of the number of true links", "Number of true links", "How likely")
        self.plot.getAxis("left").setTicks([[], []])
        self._caption = Label(_ABOUT_THE_RANGE, "muted", wrap=True)
        self._waiting = Label("What the run finds will show here.", "muted")
        self._waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._found = holding(column(self.summary, (self.plot, 1), self._caption))
        self.setLayout(column(self._waiting, self._found))

    def clear(self) -> None:
        self._found.hide()
        self._waiting.show()

    def show_count(self, counted: LinkCount) -> None:
        self.summary.setText(in_words(counted))
        draws, (low, high), shades = counted.draws.round().astype(np.int64), counted.interval, colours()
        # A few far draws would squeeze the rest into a corner.
        least, most = np.quantile(draws, [0.002, 0.998], method="nearest")
        draws = draws[(draws >= least) & (draws <= most)]
        first = int(least)
        width = int(np.ptp(draws)) // min(_MOST_BARS, int(np.sqrt(len(draws))) + 1) + 1
        heights = np.bincount((draws - first) // width)
        middles = first + np.arange(len(heights)) * width + (width - 1) / 2
        brushes = [shades.accent if low - width / 2 < x < high + width / 2 else shades.border for x in middles]
        self._waiting.hide()
        self._found.show()
        self.plot.clear()
        self.plot.addItem(
            pg.BarGraphItem(x=middles, height=heights, width=0.9 * width, brushes=brushes, pen=pg.mkPen(None))
        )
        label = {"position": 0.93, "color": shades.text, "anchors": [(0, 0.5)] * 2}
        self.plot.addItem(pg.InfiniteLine(counted.found, pen=pen(shades.series[1], 2), label="found", labelOpts=label))
        left, right = min(middles[0], counted.found) - 2 * width, max(middles[-1], counted.found) + 2 * width
        self.plot.setRange(xRange=(left, right), yRange=(0, heights.max() * 1.18), padding=0)
        self.plot.getAxis("bottom").setTicks(round_ticks(max(left, 0), right, 6))
