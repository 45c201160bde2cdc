"""The chains as they run."""

from itertools import cycle

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QWidget

from linkreview.core.settings.estimation import SamplerSettings
from linkreview.engine.posterior import Diagnostics, Traces
from linkreview.engine.posterior.diagnostics import AMPLE_ESS, ENOUGH_ESS, ENOUGH_RHAT, TRACE_NAMES, UNSTEADY_ERROR
from linkreview.gui.theme import colours
from linkreview.gui.widgets.controls import column, named, row
from linkreview.gui.widgets.forms import spin
from linkreview.gui.widgets.plot import Plot, pen
from linkreview.gui.widgets.text import Label, count, set_role
from linkreview.gui.widgets.ticks import round_ticks

# Over all chains. Qt draws long jagged lines slowly, and more points than pixels show nothing more.
_MOST_POINTS = 1000
_FEWEST_SWEEPS = 10
_HOW_TO_READ = "Each colour is a chain. They should overlap, with no drift."
_EXPLANATION = (
    f"R-hat compares the chains, and should be at most {ENOUGH_RHAT}. Effective draws are the independent draws that "
    f"the run is worth, and should be at least {ENOUGH_ESS:.0f}, or {AMPLE_ESS:.0f} for a firm interval."
)


class TracePlot(Plot):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} at each sweep", "Sweep")
        self.setMinimumHeight(64)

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
        self.getAxis("bottom").setTicks(round_ticks(0, length * 0.97, 4))
        self.getAxis("left").setTicks(round_ticks(low, high, 4))


class ChainsView(QWidget):
    """The sampler's settings, over a plot of each trace. `changed`: the analyst changed a setting."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._boxes = self.chains_box, self.burn_in_box, self.sweeps_box = (
            spin("Chains", 2, 32, 2, self.changed.emit),
            spin("Burn-in", -1, 1_000_000, -1, self.changed.emit, "Auto"),
            spin("Sweeps", 0, 1_000_000, 0, self.changed.emit, "Auto"),
        )
        for box in self._boxes[1:]:
            box.setSingleStep(100)
            named(box, box.accessibleName(), "Sweeps of each chain. Step down to Auto to let the sampler choose.")
        self.plots = [TracePlot(name) for name in TRACE_NAMES]
        self.numbers = [named(Label(role="muted"), "", _EXPLANATION) for _ in TRACE_NAMES]
        self.about = Label(_HOW_TO_READ, "muted", wrap=True)
        settings = (part for box in self._boxes for part in (Label(box.accessibleName(), "muted"), box))
        traces = zip(TRACE_NAMES, self.numbers, self.plots, strict=True)
        plots = ((column(Label(name), numbers, (plot, 1), spacing=1), 1) for name, numbers, plot in traces)
        self.setLayout(column(row((self.about, 1), *settings), (row(*plots), 1)))

    @property
    def settings(self) -> SamplerSettings:
        chains, burn_in, sweeps = (box.value() for box in self._boxes)
        return SamplerSettings(
            chains, None if burn_in < 0 else burn_in, max(sweeps, _FEWEST_SWEEPS) if sweeps else None
        )

    def show_settings(self, chosen: SamplerSettings, enabled: bool) -> None:
        for box, value in zip(self._boxes, (chosen.chains, chosen.burn_in, chosen.sweeps), strict=True):
            with QSignalBlocker(box):
                box.setValue(box.minimum() if value is None else value)
            box.setEnabled(enabled)

    def show_traces(self, traces: Traces | None, diagnostics: Diagnostics | None = None) -> None:
        self.about.setText(f"{_HOW_TO_READ} {_account(traces, diagnostics) if traces and diagnostics else ''}")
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


def _account(traces: Traces, diagnostics: Diagnostics) -> str:
    length = f"{traces.chains} chains of {count(traces.sweeps, 'sweep')}, after {traces.burn_in:,} of burn-in (shaded)."
    if diagnostics.unsteady_pairs:
        return f"{length} Simulation error is over {UNSTEADY_ERROR} for {count(diagnostics.unsteady_pairs, 'pair')}."
    return f"{length} No probability has a simulation error over {max(diagnostics.largest_error, 0.001):.3f}."
