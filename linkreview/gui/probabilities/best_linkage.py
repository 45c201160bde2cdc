"""How the single best linkage compares with the posterior."""

from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QWidget

from linkreview.core.arrays import Flags, Floats, Ints
from linkreview.engine.model.fit_result import Fit
from linkreview.gui.theme import colours
from linkreview.gui.widgets.controls import column
from linkreview.gui.widgets.plot import Plot, pen
from linkreview.gui.widgets.text import Label, count
from linkreview.gui.widgets.ticks import power_ticks

_PROBABILITY_BARS = 20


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
