"""Finding the people of one file by where they live: at an address, on a street or in a postcode."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from linkreview.core.arrays import Flags, Ints
from linkreview.core.label_index import LabelIndex
from linkreview.engine.compare.comparators.addresses import ADDRESS, POSTCODE
from linkreview.engine.records.table import Column, Table
from linkreview.review.columns import AddressColumns

# How alike, out of 100, a misspelt street must be.
_SAME_STREET = 86
_SHORTEST_POSTCODE = 4


class Place(NamedTuple):
    """`rows` are a street's or a postcode's people, in order of house. `exact` marks those at the number asked for.

    It is None if no number was asked for.
    """

    rows: Ints
    exact: Flags | None

    @property
    def residents(self) -> Ints:
        return self.rows if self.exact is None else self.rows[self.exact]


def _streets_and_numbers(addresses: Sequence[str]) -> tuple[list[str], list[str]]:
    split = [text.split() for text in ADDRESS.tidy(addresses)]
    streets, numbers = (
        [" ".join(x for x in words if x[0].isdigit() == wanted) for words in split] for wanted in (0, 1)
    )
    return streets, numbers


class _Index:
    """A tidied column, with the rows of each value."""

    def __init__(self, column: Column) -> None:
        self.codes, self.values = column.codes, column.values.tolist()
        self.code_of = {value: code for code, value in enumerate(self.values) if value}
        self._rows = LabelIndex.build(column.codes, len(self.values))

    def rows(self, codes: Sequence[int]) -> Ints:
        return self._rows.of_each(np.array(codes, np.int64))[0]


class Places:
    """Addresses are tidied as for comparing, so "7 King's Dr." finds "7 KINGS DRIVE"."""

    def __init__(self, table: Table, columns: AddressColumns, area: str | None, homes: Ints) -> None:
        blank = Column(np.zeros(len(table), np.int32), np.array([""], object))
        address, postcode = (table.joined(names) if names else blank for names in (columns.address, columns.postcode))
        streets, numbers = _streets_and_numbers(address.values.tolist())
        self._streets, self._numbers = _Index(address.mapped(streets)), address.mapped(numbers)
        self._postcodes = _Index(postcode.mapped(POSTCODE.tidy(postcode.values.tolist())))
        self._area, self._homes = table[area] if area else blank, homes

    def find(self, text: str, postcode: str = "", area: str = "") -> Place | None:
        """None if the text names no street or postcode of this file. A postcode may be in the text.

        Streets of one name are kept apart by postcode or else by area: the one asked for alone, if there is one.
        """
        for part in dict.fromkeys([text, text.partition(",")[0]]):
            rest, typed = self._without_postcode(part)
            (street,), (number,) = _streets_and_numbers([rest])
            if street:
                rows = self._streets.rows(self._streets_like(street, bool(number or typed)))
            else:
                rows = self._postcodes.rows([self._postcodes.code_of[typed]] if typed else [])
            if len(rows):
                (wanted,) = POSTCODE.tidy([typed or postcode or text[len(part) :]])
                return self._in_order(self._in_locality(rows, wanted, area, bool(typed)), set(number.split()))
        return None

    def _without_postcode(self, text: str) -> tuple[str, str]:
        words = re.findall(r"[^\s,]+", text)
        for size in (2, 1):
            # A number at the start, with words after it, is the house's.
            for start in range(len(words) - size, -(len(words) == size), -1):
                (code,) = POSTCODE.tidy([" ".join(words[start : start + size])])
                if len(code) >= _SHORTEST_POSTCODE and code in self._postcodes.code_of:
                    return " ".join(words[:start] + words[start + size :]), code
        return text, ""

    def _streets_like(self, street: str, surely_a_place: bool) -> list[int]:
        known = self._streets.code_of
        # The file may add a flat or a town to the street. One word alone is likelier to be a person's name.
        within = surely_a_place and " " in street
        found = [code for name, code in known.items() if name == street or (within and f" {street} " in f" {name} ")]
        if found or not (surely_a_place or " " in street):
            return found
        best = process.extractOne(street, self._streets.values, scorer=fuzz.ratio, score_cutoff=_SAME_STREET)
        return [best[2]] if best else []

    def _in_locality(self, rows: Ints, postcode: str, area: str, strictly: bool) -> Ints:
        codes = self._postcodes.codes[rows]
        here = codes == self._postcodes.code_of.get(postcode, -1)
        in_area = (self._area.cells(rows) == area) & bool(area)
        if here.any() or strictly:
            # Those whose postcode is blank or mistyped are on the street too.
            areas = [name for name in set(self._area.cells(rows[here])) if name]
            return rows[here | np.isin(self._area.cells(rows), areas)]
        if in_area.any() or not (postcode or area):
            return rows[in_area] if in_area.any() else rows
        near = [code for code in np.unique(codes) if OSA.distance(self._postcodes.values[code], postcode) <= 1]
        return rows[np.isin(codes, near)]

    def _in_order(self, rows: Ints, number: set[str]) -> Place:
        distinct, place = np.unique(self._numbers.codes[rows], return_inverse=True)
        numbers = self._numbers.values[distinct].tolist()
        house = np.array([float((re.findall(r"\d+", text) or ["inf"])[-1]) for text in numbers])[place]
        exact = np.array([number <= set(text.split()) for text in numbers], bool)[place]
        locality = self._area.codes[rows] if len(self._area.values) > 1 else self._postcodes.codes[rows]
        has_the_number = np.isin(locality, locality[exact])
        order = np.lexsort((rows, self._homes[rows], house, self._streets.codes[rows], locality, ~has_the_number))
        return Place(rows[order], exact[order] if number else None)
