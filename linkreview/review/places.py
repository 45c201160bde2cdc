"""Finding the people of one file by where they live: at an address, on a street or in a postcode."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from linkreview.core.arrays import Flags, Ints
from linkreview.engine.compare.comparators.addresses import ADDRESS, POSTCODE
from linkreview.engine.compare.spans import Spans, batches
from linkreview.engine.records.strings import Strings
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


def _streets_and_numbers(addresses: Strings) -> tuple[Strings, Strings]:
    """The tidy addresses' words that start with a letter, and those that start with a digit."""
    tidy = [ADDRESS.tidied(Spans.of(batch.texts)) for batch in batches(addresses)]
    streets, numbers = (
        Strings.together(some.substituted(unwanted, " ").translated().strings() for some in tidy)
        for unwanted in (r"(^| )\d\S*", r"(^| )[^\d ]\S*")
    )
    return streets, numbers


class _Tidied:
    """A column with a tidy value in place of each of its own. It has nothing by row, so a census's takes no room."""

    def __init__(self, column: Column, tidy: Strings) -> None:
        self._column, self._tidy = column, Column.of(tidy)
        self.values = self._tidy.values

    @cached_property
    def spellings(self) -> list[str]:
        return self.values.tolist()

    def code_of(self, value: str) -> int:
        """-1 for a blank, or a value that is not here."""
        found = np.flatnonzero(self.values == value)
        return int(found[0]) if value and len(found) else -1

    def codes(self, rows: Ints) -> Ints:
        return self._tidy.codes[self._column.codes_at(rows)]

    def rows(self, codes: Sequence[int]) -> Ints:
        if not len(codes):
            return np.empty(0, np.int64)
        return self._column.rows_with(np.isin(self._tidy.codes, codes))


class Places:
    """Addresses are tidied as for comparing, so "7 King's Dr." finds "7 KINGS DRIVE"."""

    def __init__(self, table: Table, columns: AddressColumns, area: str | None, homes: Ints) -> None:
        blank = Column(np.zeros(len(table), np.int32), np.array([""], object))
        address, postcode = (table.joined(names) if names else blank for names in (columns.address, columns.postcode))
        self._streets, self._numbers = (_Tidied(address, tidy) for tidy in _streets_and_numbers(address.values))
        self._postcodes = _Tidied(postcode, POSTCODE.tidy(postcode.values))
        self._area, self._homes = table[area] if area else blank, homes

    def find(self, text: str, postcode: str = "", area: str = "") -> Place | None:
        """None if the text names no street or postcode of this file. A postcode may be in the text.

        Streets of one name are kept apart by postcode or else by area: the one asked for alone, if there is one.
        """
        for part in dict.fromkeys([text, text.partition(",")[0]]):
            rest, typed = self._without_postcode(part)
            (street,), (number,) = _streets_and_numbers(Strings.of([rest]))
            if street:
                rows = self._streets.rows(self._streets_like(street, bool(number or typed)))
            else:
                rows = self._postcodes.rows([self._postcodes.code_of(typed)] if typed else [])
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
                if len(code) >= _SHORTEST_POSTCODE and self._postcodes.code_of(code) >= 0:
                    return " ".join(words[:start] + words[start + size :]), code
        return text, ""

    def _streets_like(self, street: str, surely_a_place: bool) -> list[int]:
        # The file may add a flat or a town to the street. One word alone is likelier to be a person's name.
        within = surely_a_place and " " in street
        streets = self._streets.values
        matches = streets.matching(f"(^| ){re.escape(street)}( |$)") if within else streets == street
        if matches.any() or not (surely_a_place or " " in street):
            return list(np.flatnonzero(matches))
        likeness = process.cdist([street], self._streets.spellings, scorer=fuzz.ratio, score_cutoff=_SAME_STREET)[0]
        return [int(likeness.argmax())] if likeness.any() else []

    def _in_locality(self, rows: Ints, postcode: str, area: str, strictly: bool) -> Ints:
        codes = self._postcodes.codes(rows)
        here = codes == self._postcodes.code_of(postcode)
        in_area = (self._area.cells(rows) == area) & bool(area)
        if here.any() or strictly:
            # Those whose postcode is blank or mistyped are on the street too.
            areas = [name for name in set(self._area.cells(rows[here])) if name]
            return rows[here | np.isin(self._area.cells(rows), areas)]
        if in_area.any() or not (postcode or area):
            return rows[in_area] if in_area.any() else rows
        near = [code for code in np.unique(codes) if OSA.distance(self._postcodes.values[int(code)], postcode) <= 1]
        return rows[np.isin(codes, near)]

    def _in_order(self, rows: Ints, number: set[str]) -> Place:
        distinct, place = np.unique(self._numbers.codes(rows), return_inverse=True)
        numbers = self._numbers.values[distinct].tolist()
        house = np.array([float((re.findall(r"\d+", text) or ["inf"])[-1]) for text in numbers])[place]
        exact = np.array([number <= set(text.split()) for text in numbers], bool)[place]
        locality = self._area.codes_at(rows) if len(self._area.values) > 1 else self._postcodes.codes(rows)
        has_the_number = np.isin(locality, locality[exact])
        order = np.lexsort((rows, self._homes[rows], house, self._streets.codes(rows), locality, ~has_the_number))
        return Place(rows[order], exact[order] if number else None)
