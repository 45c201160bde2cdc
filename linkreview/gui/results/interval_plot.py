"""A chart of rates with their intervals, one row for each group."""

import html

import numpy as np
import pyqtgraph as pg

from linkreview.gui.theme import colours
from linkreview.gui.widgets.plot import Plot, pen
from linkreview.gui.widgets.text import shortened
from linkreview.gui.widgets.ticks import round_ticks
from linkreview.results.sheets import IntervalChart

_LONGEST_LABEL = 22


class IntervalPlot(Plot):
    def __init__(self, chart: IntervalChart) -> None:
        super().__init__(chart.title, "Net undercount rate, with its 95% interval")
        self.chart, rows, line = chart, len(chart.labels), self.fontMetrics().height()
        self.setFixedHeight(rows * (line + 3 + 5 * len(chart.series)) + 3 * line + 8)
        labels = [shortened(label, _LONGEST_LABEL) for label in chart.labels]
        axis = self.getAxis("left")
        axis.setTicks([list(enumerate(labels)), []])
        axis.setWidth(max(map(self.fontMetrics().horizontalAdvance, labels)) + 14)
        ends = [0, *(100 * end for own in chart.series.values() for estimate in own.values() for end in estimate)]
        # Several series need room on the right for their legend.
        low, high = min(ends), max(ends) + (max(ends) - min(ends)) * 0.15 * (len(chart.series) > 1)
        self.getAxis("bottom").setTicks(round_ticks(low, high, 6, "%"))
        self.invertY()
        self.setXRange(low, high, padding=0.04)
        self.setYRange(-0.5, rows - 0.5, padding=0)
        if len(chart.series) > 1:
            self.legend()
        self.draw()

    def draw(self) -> None:
        self.clear()
        shades, series = colours(), self.chart.series
        self.addItem(pg.InfiniteLine(0, pen=pen(shades.muted, dashed=True)))
        for place, (name, own) in enumerate(series.items()):
            colour = shades.series[place % len(shades.series)]
            offset = (place - (len(series) - 1) / 2) * 0.6 / len(series)
            y = np.array([self.chart.labels.index(label) for label in own]) + offset
            value, low, high = 100 * np.array(list(own.values())).T
            self.plot(np.column_stack([low, high]).ravel(), y.repeat(2), connect="pairs", pen=pen(colour, 2))
            marks = {"symbol": "ost"[place % 3], "symbolSize": 8, "symbolBrush": colour, "symbolPen": None}
            self.plot(value, y, pen=None, name=html.escape(name) or None, **marks)
