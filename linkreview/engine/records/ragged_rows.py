"""Refusing a record of delimited text that has too many or too few cells."""

import numpy as np

from linkreview.core.arrays import Flags, Ints
from linkreview.core.errors import InputError
from linkreview.engine.records import outline
from linkreview.engine.records.cleaning import as_entered
from linkreview.engine.records.grid import Grid
from linkreview.engine.records.strings import Strings
from linkreview.engine.records.table import Column


class RaggedRows:
    """Notes the rows that are not as wide as the table, block by block, and judges them once all are read."""

    def __init__(self, name: str, separator: str, width: int) -> None:
        self._name, self._separator, self._width = name, separator, width
        self._rows = 0
        # For each block: the rows, their lines, their widths, and whether they have anything past the last column.
        self._noted: list[tuple[Ints, Ints, Ints, Flags]] = []

    def note(self, grid: Grid) -> None:
        if len(rows := np.flatnonzero(grid.widths != self._width)):
            spills = np.zeros(len(rows), bool)
            for cells in grid.columns[self._width :]:
                spills |= as_entered(Column.of(Strings.from_arrow(cells).take(rows))).filled()
            self._noted.append((self._rows + rows, grid.lines[rows], grid.widths[rows], spills))
        self._rows += len(grid)

    def check(self, columns: list[Column], has_totals: bool) -> None:
        if not self._noted:
            return
        rows, lines, widths, spills = map(np.concatenate, zip(*self._noted, strict=True))
        is_record = np.zeros(self._rows, bool)
        for column in columns:
            is_record |= column.filled()
        # An empty cell too many is a stray separator, unless it could be a blank last column that was pushed along.
        ends_blank = is_record & ~columns[-1].filled()
        ends_blank[rows] = False
        too_many = spills | ((widths > self._width) & ends_blank.any())
        for place in np.flatnonzero((is_record[rows] | spills) & (too_many | (widths < self._width))):
            if not (has_totals and outline.is_subtotal([column[rows[place]] for column in columns])):
                raise InputError(
                    f"{self._name}, line {lines[place]:,} has {widths[place]} cell{'s' * int(widths[place] > 1)} where "
                    f"the table has {self._width}. "
                    + (
                        f"Put quotation marks round a value that holds {self._separator!r}, or correct the line."
                        if too_many[place]
                        else "Correct or remove the line, or check that the file was copied to its end."
                    )
                )
