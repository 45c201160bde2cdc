"""One file's indexes of words and of places, each built when it is first needed, on any thread."""

import threading
from collections.abc import Sequence

import numpy as np

from linkreview.core.arrays import Flags, Ints
from linkreview.core.progress import Progress
from linkreview.engine.records.table import Table
from linkreview.review.columns import address_columns
from linkreview.review.differences import shown
from linkreview.review.evidence import FieldGuide
from linkreview.review.places import Places
from linkreview.review.search import SearchIndex


class Finder:
    """`area` is the column that names each record's small area, if the file has one."""

    def __init__(self, table: Table, fields: Sequence[FieldGuide], side: int, area: str | None, homes: Ints) -> None:
        self.table, self.area, self.columns = table, area, address_columns(table, fields, side)
        self._homes, self._building = homes, threading.Lock()
        self._words: SearchIndex | None = None
        self._places: Places | None = None

    def words(self, progress: Progress | None = None) -> SearchIndex:
        with self._building:
            self._words = self._words or SearchIndex(self.table, progress or Progress())
        return self._words

    def places(self) -> Places:
        with self._building:
            self._places = self._places or Places(self.table, self.columns, self.area, self._homes)
        return self._places

    def area_of(self, row: int) -> str:
        return self.table[self.area][row] if self.area else ""

    def addresses_of(self, row: int) -> list[tuple[str, str, str]]:
        """A record's addresses as `Places.find` takes them: any earlier one first, since a mover was counted there."""
        address, postcode = (shown(self.table, names, row) for names in (self.columns.address, self.columns.postcode))
        found = [(self.table[name][row], "", "") for name in self.columns.others]
        return [each for each in (*found, (address, postcode, self.area_of(row))) if each[0]]

    def at_place(self, text: str) -> Flags | None:
        """Which records live at the place that the text names; None if it names none."""
        place = self.places().find(text)
        if place is None:
            return None
        is_there = np.zeros(len(self.table), bool)
        is_there[place.residents] = True
        return is_there
