"""Splits whole names into their parts, by their order and by what both files show of each word.

Unless a cell says outright which word is the family name, the column's order does. Where that changes from row to row,
it is the word that is most often a family name elsewhere. Those counts are learned by hard expectation-maximisation
over both files, so that one name is split alike in each.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import pairwise
from math import log
from typing import Literal, NamedTuple

import numpy as np
from anyascii import anyascii

from linkreview.core.arrays import Flags, Floats
from linkreview.core.settings.files import NameOrder
from linkreview.engine.records import checksums
from linkreview.engine.records.names.name_words import is_initials, with_particles_joined
from linkreview.engine.records.names.written import Written, read_names, unspaced_parts
from linkreview.engine.records.strings import Strings
from linkreview.engine.records.table import Column

_NAMES_LEARNED_FROM, _ROUNDS = 8000, 5
INITIAL = "."
# The log odds of a name that was seen twice as a family name, and never as a given name.
_PLAINLY_FAMILY = -1.6
_PLAINLY_GIVEN = -_PLAINLY_FAMILY
# Every figure that a lean is compared with. Names on the same sides of them are split alike.
THRESHOLDS = _PLAINLY_FAMILY, 0, _PLAINLY_GIVEN
# A compound counts as one name if it is written solid at least this often, for each time that it has a space.
_SOLID_SHARE = 0.2
_NOT_A_LETTER = re.compile("[^a-z]")


class Layout(NamedTuple):
    """How a column writes names. `family_names` is the most that a person has, 1 or 2."""

    order: NameOrder = "given_first"
    family_names: Literal[1, 2] = 1


class Parts(NamedTuple):
    given_name: str
    middle_names: str
    family_name: str


@cache
def known_given_names() -> frozenset[str]:
    import nicknames

    return frozenset(name for triplet in nicknames.name_triplets() for name in (triplet.name1, triplet.name2))


def name_key(name: str) -> str:
    """One key for a name's spellings with and without accents and spaces. All initials share one."""
    if is_initials(name):
        return INITIAL
    return name.lower() if name.isascii() and name.isalpha() else _NOT_A_LETTER.sub("", anyascii(name).lower())


class Vocabulary:
    """How often each name is a given name and a family name, in whole names and in columns that say which."""

    def __init__(self, wholes: Iterable[tuple[Column, Layout]], given: Sequence[Column], family: Sequence[Column]):
        samples = [
            (read_names(checksums.sample(column.values, _NAMES_LEARNED_FROM)), layout) for column, layout in wholes
        ]
        self._keys: dict[str, str] = {}
        self._family_spellings = {value for column in family for value in column.values}
        self._family_spellings.update(
            own.names[0] for sample, _ in samples for own in sample if own.marked and own.names[1:]
        )
        stated = self._counted(given), self._counted(family)
        # Initials are given names unless the files show otherwise.
        stated[0].update({**dict.fromkeys(known_given_names(), 2), INITIAL: 20})
        names = [[self._key(name) for name in written.names] for sample, _ in samples for written in sample]
        solid = Counter(key for keys in names for key in keys) + stated[0] + stated[1]
        spaced = Counter(x + y for keys in names if len(keys) > 2 for x, y in pairwise(keys))
        self._compounds = {key for key, count in solid.items() if count >= _SOLID_SHARE * spaced[key]}
        self._learn(*stated)
        for left in reversed(range(_ROUNDS if any(layout.order == "either" for _, layout in samples) else 1)):
            counts = stated[0].copy(), stated[1].copy()
            for sample, layout in samples:
                for written in sample:
                    for own, found in zip(counts, self._sightings(written, layout, guess=left < 2), strict=True):
                        own.update(map(self._key, found))
            self._learn(*counts)
        long = [
            own.names
            for sample, layout in samples
            for own in sample
            if layout == Layout() and own.names[2:] and not own.marked
        ]
        cut_short = sum(self.lean(names[-1]) > _PLAINLY_GIVEN for names in long)
        # In chains of fathers' names, which may stop before the family name, many names end in a given name.
        self._chains = len(long) > 0.6 * len(names) and cut_short > 0.06 * len(long)

    def _sightings(self, written: Written, layout: Layout, guess: bool) -> tuple[list[str], list[str]]:
        """The given names and the family names that a name shows.

        Unless told to `guess`, a name whose order is open and whose ends lean alike shows nothing, so that what is
        known spreads first. Where an inner word may be a second family name, it is not its own evidence.
        """
        names, marked = written
        if len(names) == 1 and marked:
            names = unspaced_parts(names[0], self._family_spellings)
        if len(names) < 2:
            return [], []
        if marked:
            return names[marked:], with_particles_joined(" ".join(names[:marked]).split(), 1)
        if layout.order == "either" and not guess and self.lean(names[0]) == self.lean(names[-1]):
            return [], []
        if layout.family_names == 1:
            start, stop = self._family_span(names, layout)
            return names[:start] + names[stop:], names[start:stop]
        at = self._family_place(names, layout)
        return [names[-1 if at == 0 else 0]], [names[at]]

    def _key(self, name: str) -> str:
        if name not in self._keys:
            self._keys[name] = name_key(name)
        return self._keys[name]

    def _counted(self, columns: Iterable[Column]) -> Counter[str]:
        counts = Counter[str]()
        for column in columns:
            for value, count in zip(column.values.tolist(), column.counts().tolist(), strict=True):
                for name in with_particles_joined(value.split(), 1) if " " in value else [value]:
                    counts[self._key(name)] += count
        return counts

    def _learn(self, given: Counter[str], family: Counter[str]) -> None:
        self._log_odds = {key: log((given[key] + 0.5) / (family[key] + 0.5)) for key in given.keys() | family.keys()}

    def lean(self, name: str) -> float:
        """The log odds that it is a given name and not a family name; 0 if it was never seen as either."""
        return self._log_odds.get(self._key(name), 0.0)

    def leans(self, keys: Strings) -> Floats:
        """`lean` for the names that have these keys."""
        return np.append(list(self._log_odds.values()), 0.0)[keys.places_in(Strings.of(self._log_odds))]

    def are_compounds(self, keys: Strings) -> Flags:
        return keys.places_in(self._packed_compounds) >= 0

    @cached_property
    def _packed_compounds(self) -> Strings:
        return Strings.of(self._compounds)

    def parts(self, written: Written, layout: Layout) -> Parts:
        names, marked = written
        if len(names) == 1 and marked:
            names = unspaced_parts(names[0], self._family_spellings)
        if len(names) < 2:
            name = "".join(names)
            return Parts(name, "", "") if self.lean(name) > 0 and not marked else Parts("", "", name)
        if len(names) > 2:
            names = self._with_compounds(names, marked, layout)
        if self._chains and layout == Layout() and not marked and self.lean(names[-1]) > _PLAINLY_GIVEN:
            return Parts(names[0], " ".join(names[1:]), "")
        start, stop = (0, marked) if marked else self._family_span(names, layout)
        rest = names[stop:] + names[:start]
        if layout.order == "given_last" and not marked:
            rest.insert(0, rest.pop())
        elif layout.order == "either" and not marked:
            rest.sort(key=lambda name: bool(is_initials(name)))
        return Parts(rest[0], " ".join(rest[1:]), " ".join(names[start:stop]))

    def _family_place(self, names: list[str], layout: Layout) -> int:
        if layout.order != "either":
            return len(names) - 1 if layout.order == "given_first" else 0
        words = [place for place, name in enumerate(names) if self._key(name) != INITIAL]
        ends = (words[-1], words[0]) if len(words) > 1 else (*words, len(names) - 1, 0)
        return min(ends, key=lambda place: self.lean(names[place]))

    def _family_span(self, names: list[str], layout: Layout) -> tuple[int, int]:
        """The name beside the family name joins it unless it is known as a given name; or, where people have one
        family name, only if it is well known as one."""
        start = self._family_place(names, layout)
        beside = [at for at in (start - 1, start + 1) if 0 < at < len(names) - 1 and not is_initials(names[at])]
        second = min(beside, key=lambda place: self.lean(names[place]), default=start)
        is_needed = layout.family_names == 1 and sum(not is_initials(name) for name in names) < 3
        if is_needed or self.lean(names[second]) > (0 if layout.family_names > 1 else _PLAINLY_FAMILY):
            second = start
        return min(start, second), max(start, second) + 1

    def _with_compounds(self, names: list[str], marked: int, layout: Layout) -> list[str]:
        """`Xiu Ying` is one name in files that also write `Xiuying`, and `Mac Donald` if that is a family name."""
        joined, family = names[: marked + 1], -1 if marked else self._family_place(names, layout)
        for place in range(len(joined), len(names)):
            key = self._key(joined[-1]) + self._key(names[place])
            fits = family not in (place - 1, place) or self._log_odds.get(key, 0.0) < 0
            if key in self._compounds and fits and len(joined) + len(names) - place > 2:
                joined[-1] += f" {names[place]}"
            else:
                joined.append(names[place])
        return joined
