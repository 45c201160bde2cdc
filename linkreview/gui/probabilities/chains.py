"""The chains as they run."""

from itertools import cycle

import numpy as np
import pyqtgraph as pg

from linkreview.engine.posterior import Diagnostics, Traces
from linkreview.engine.posterior.diagnostics import AMPLE_ESS, ENOUGH_ESS, ENOUGH_RHAT, TRACE_NAMES
from linkreview.gui.theme import colours
from linkreview.gui.widgets.cards import Card
from linkreview.gui.widgets.controls import named, row
from linkreview.gui.widgets.plot import Plot, pen
from linkreview.gui.widgets.text import Label, set_role
from linkreview.gui.widgets.ticks import round_ticks

# Over all chains. Qt draws long jagged lines slowly, and more points than pixels show nothing more.
_MOST_POINTS = 1000
_EXPLANATION = (
    f"R-hat compares the chains, and should be at most {ENOUGH_RHAT}. Effective draws are the independent draws that "
    f"the run is worth, and should be at least {ENOUGH_ESS:.0f}, or {AMPLE_ESS:.0f} for a firm interval."
)


class TracePlot(Plot):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} at each sweep")
        self.setMinimumHeight(64)
        self.plotItem.getAxis("left").setWidth(self.fontMetrics().horizontalAdvance("1,000,000"))

    def show_trace(self, trace: np.ndarray, burn_in: int) -> None:
        """`trace` is (chains, sweeps)."""
        shades, length = colours(), trace.shape[1]
        self.plotItem.clear()
        for side in ("left", "bottom"):
            self.getAxis(side).setTicks([[], []])
        if not length:
            return
        burn_in, sweeps = min(burn_in, length), np.arange(0, length, max(trace.size // _MOST_POINTS, 1))
        self.addItem(pg.LinearRegionItem((0, burn_in), movable=False, brush=shades.raised, pen=pg.mkPen(None)))
        for values, colour in zip(trace, cycle(shades.series)):
            self.addItem(pg.PlotCurveItem(sweeps + 1, values[sweeps], pen=pen(colour)))
        # The first sweeps can be far off, and would flatten the rest.
        settled = trace[:, burn_in // 2 :]
        low, high = float(settled.min()), float(settled.max())
        margin = (high - low) * 0.08 or 1.0
        self.setRange(xRange=(0, length), yRange=(low - margin, high + margin), padding=0)
        self.getAxis("bottom").setTicks(round_ticks(0, length * 0.97, 6))
        self.getAxis("left").setTicks(round_ticks(low, high, 4))


class ChainsCard(Card):
    def __init__(self) -> None:
        super().__init__("The chains", "One colour for each chain, sweep by sweep. They should overlap, with no drift.")
        self.header.addWidget(Label("Shaded sweeps are burn-in", "muted"))
        self.plots = [TracePlot(name) for name in TRACE_NAMES]
        self.numbers = [named(Label(role="muted"), "", _EXPLANATION) for _ in TRACE_NAMES]
        self.body.setSpacing(1)
        for name, plot, numbers in zip(TRACE_NAMES, self.plots, self.numbers, strict=True):
            self.body.addLayout(row(Label(name), None, numbers))
            self.body.addWidget(plot, 1)

    def show_traces(self, traces: Traces | None, diagnostics: Diagnostics | None = None) -> None:
        values = traces.named().values() if traces else [np.empty((0, 0))] * len(self.plots)
        for place, (plot, numbers, trace) in enumerate(zip(self.plots, self.numbers, values, strict=True)):
            plot.show_trace(trace, traces.burn_in if traces else 0)
            text, is_good = "", True
            if diagnostics:
                rhat, ess = diagnostics.rhat[place], diagnostics.ess[place]
                text = f"R-hat {rhat:.3f} · {ess:,.0f} effective draws" if np.ptp(trace) else "does not vary"
                is_good = not np.ptp(trace) or (rhat <= ENOUGH_RHAT and ess >= ENOUGH_ESS)
            numbers.setText(text)
            set_role(numbers, "muted" if is_good else "warning")
