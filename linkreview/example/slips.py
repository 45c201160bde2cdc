"""The mistakes that people and scanners make in writing a record down."""

from collections.abc import Callable, Iterable

import numpy as np

from linkreview.core.arrays import Flags, Ints, unique_inverse
from linkreview.engine.records.strings import Strings
from linkreview.engine.records.table import Column
from linkreview.example.population import CENSUS_DAY

_LONG_AGO = np.datetime64("1800-01-01")
_KEYBOARD = "qwertyuiopasdfghjklzxcvbnm"


def overwritten(column: Column, rows: Ints, cells: Iterable[str]) -> Column:
    """The column with new cells in some rows."""
    merged = Column.of(Strings.together([column.values, Strings.of(cells)]))
    codes = merged.codes[column.codes]
    codes[rows] = merged.codes[len(column.values) :]
    return Column(codes, merged.values)


def replacing(replacements: dict[str, str]) -> Callable[[str], str]:
    """Makes the first of the replacements that applies to a text."""
    return lambda text: next((text.replace(old, new, 1) for old, new in replacements.items() if old in text), text)


def _mistyped(text: str, kind: int, where: float) -> str:
    if len(text) < 3:
        return text
    at = int(where * (len(text) - 1))
    before, letter, after = text[:at], text[at], text[at + 1 :]
    if letter.isdigit():
        return before + str((int(letter) + 1 + kind) % 10) + after
    if kind == 0 or letter == " ":
        return text[: at + 1] + after[1:]
    if kind == 1 and at:
        return before + after[0] + letter + after[1:]
    if kind == 2 and at:
        return before + letter + letter + after
    neighbour = _KEYBOARD[_KEYBOARD.find(letter.lower()) - 1]
    return before + (neighbour.upper() if letter.isupper() else neighbour) + after


class Scribe:
    """Spoils the records of one file. Slips come together: a neighbour who answers for a household gets much wrong."""

    def __init__(self, household: Ints, noise: float, rng: np.random.Generator) -> None:
        self._rng = rng
        by_proxy = (rng.random(household.max(initial=0) + 1) < 0.06)[household]
        self._carelessness = noise * np.where(by_proxy, 5.0, 0.75) * rng.gamma(3, 1 / 3, len(household))

    def slips(self, rate: float) -> Flags:
        """The rows that suffer a slip which an average record suffers at this rate."""
        return self._rng.random(len(self._carelessness)) < -np.expm1(-rate * self._carelessness)

    def change(self, column: Column, rate: float, change: Callable[[str], str]) -> Column:
        rows = np.flatnonzero(self.slips(rate))
        before = column.take(rows)
        return overwritten(column, rows, Strings.of(map(change, before.values)).take(before.codes))

    def blank(self, column: Column, rate: float) -> Column:
        return self.change(column, rate, lambda _: "")

    def mistype(self, column: Column, rate: float) -> Column:
        rows = np.flatnonzero(self.slips(rate))
        kinds, places = self._rng.integers(5, size=len(rows)).tolist(), self._rng.random(len(rows)).tolist()
        return overwritten(column, rows, map(_mistyped, column.cells(rows), kinds, places))

    def swap(self, left: Column, right: Column, rate: float) -> tuple[Column, Column]:
        rows = np.flatnonzero(self.slips(rate))
        return overwritten(left, rows, right.cells(rows)), overwritten(right, rows, left.cells(rows))

    def nudge(self, numbers: Ints, rate: float, steps: tuple[int, ...]) -> Ints:
        return numbers + self.slips(rate) * self._rng.choice(np.array(steps, np.int32), len(numbers))

    def dates(self, days: np.ndarray) -> Column:
        """Dates as yyyy-mm-dd: some a little out, some with day and month swapped, some guessed as 1 January."""
        months = days.astype("datetime64[M]")
        year, month = np.divmod(months.astype(np.int32), 12)
        day = (days - months).astype(np.int32)
        del days, months  # at the size of a census, each takes half a gigabyte
        swapped = self.slips(0.02) & (day < 12)
        month, day = np.where(swapped, day, month), np.where(swapped, month, day)
        year = self.nudge(year, 0.015, (-10, -2, -1, -1, 1, 1))
        month = self.nudge(month, 0.006, (-1, 1)) % 12
        day = np.abs(self.nudge(day, 0.012, (-10, -1, 1, 2)))
        known = ~self.slips(0.008)
        written = (year * 12 + month * known).astype("datetime64[M]").astype("datetime64[D]") + day * known
        days_after = (np.minimum(written, CENSUS_DAY) - _LONG_AGO).astype(np.int64)
        used, codes = unique_inverse(days_after, int(days_after.max(initial=0)) + 1)
        return Column(codes, (_LONG_AGO + used).astype(str).tolist())
