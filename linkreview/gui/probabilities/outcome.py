"""What the run found: the number of links, and how the single best linkage compares."""

from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from linkreview.core.arrays import Flags, Floats, Ints
from linkreview.engine.model.fit_result import Fit
from linkreview.engine.posterior import LinkCount
from linkreview.gui.theme import colours
from linkreview.gui.widgets.controls import column, holding
from linkreview.gui.widgets.plot import Plot, pen
from linkreview.gui.widgets.text import Label, count
from linkreview.gui.widgets.ticks import power_ticks, round_ticks

_MOST_BARS = 30
_PROBABILITY_BARS = 20
_ABOUT_THE_RANGE = (
    "The coloured bars hold 95% of the probability. To find hidden links, work through the unlinked records on the "
    "Review page. The audit there, and the bounds on the Results page, check the count without the model."
)


def in_words(counted: LinkCount) -> str:
    found, hidden, (low, high) = round(counted.found), round(counted.hidden), counted.interval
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


@dataclass(frozen=True, eq=False)
class Agreement:
    """Candidates counted by probability: `chosen` by the penalized-likelihood estimate, and the `others`."""

    chosen: Ints
    others: Ints
    links: int
    doubted: int
    missed: int

    @classmethod
    def of(cls, fit: Fit, probability: Floats) -> "Agreement":
        is_chosen: Flags = np.zeros(len(probability), bool)
        is_chosen[fit.best_links[fit.best_links < len(probability)]] = True
        bar = np.clip(np.ceil(probability * _PROBABILITY_BARS).astype(np.int8) - 1, 0, _PROBABILITY_BARS - 1)
        chosen, others = (np.bincount(bar[some], minlength=_PROBABILITY_BARS) for some in (is_chosen, ~is_chosen))
        half, links = _PROBABILITY_BARS // 2, len(fit.best_links)
        return cls(chosen, others, links, links - int(chosen[half:].sum()), int(others[half:].sum()))


class BestLinkage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.plot = Plot("The single best linkage against the posterior", "Posterior probability", "Candidate pairs")
        self.plot.legend(offset=(110, 2))
        self.caption = Label(role="muted", wrap=True)
        self.setLayout(column((self.plot, 1), self.caption))

    def show_agreement(self, found: Agreement) -> None:
        shades, step = colours(), 1 / _PROBABILITY_BARS
        self.plot.clear()
        for counts, offset, colour, name in (
            (found.others, 0.29, shades.series[1], "Not in the best linkage"),
            (found.chosen, 0.71, shades.series[0], "In the best linkage"),
        ):
            heights = np.where(counts > 0, np.log10(np.maximum(counts, 1)) + 0.3, 0)
            middles = (np.arange(_PROBABILITY_BARS) + offset) * step
            style = {"brush": colour, "pen": pg.mkPen(None), "name": name}
            self.plot.addItem(pg.BarGraphItem(x=middles, y0=-0.3, height=heights, width=0.4 * step, **style))
        self.plot.addItem(pg.InfiniteLine(0.5, pen=pen(shades.muted, dashed=True), span=(0, 0.8)))
        top = float(np.log10(max(found.chosen.max(), found.others.max(), 10)))
        self.plot.setRange(xRange=(0, 1.02), yRange=(-0.3, top * 1.12), padding=0)
        self.plot.getAxis("left").setTicks(power_ticks(top, 7))
        self.caption.setText(
            f"The single best linkage (by penalized likelihood) has {count(found.links, 'link')}, and must pick even "
            f"between equal rivals. The posterior puts {found.doubted:,} of them at 0.5 or less, and links "
            f"{count(found.missed, 'pair')} that it leaves out. Your results use the posterior."
        )
