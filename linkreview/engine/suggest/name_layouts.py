"""How each file writes its whole names: which end the family name is at, and whether people have two."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import product
from math import sqrt

import numpy as np

from linkreview.core.settings.files import NameOrder
from linkreview.engine.compare.clean_text import cleaned, without_spaces
from linkreview.engine.compare.hashes import unique_matches
from linkreview.engine.compare.scripts import across_scripts, rules_across
from linkreview.engine.compare.spans import Spans
from linkreview.engine.compare.words import Words
from linkreview.engine.records.names.name_words import is_initials, with_particles_joined
from linkreview.engine.records.names.split import INITIAL, Layout, known_given_names, name_key
from linkreview.engine.records.names.written import read_names, unspaced_parts
from linkreview.engine.records.strings import Strings
from linkreview.engine.records.table import Column
from linkreview.engine.suggest.headings import Role
from linkreview.engine.suggest.sketch import Sketch

_SAYS_FAMILY_FIRST = re.compile(
    r"^(nom|name|nachname|surname|last|family|apellidos?|cognome|fio) .*(pre|vor|fore|first|given|nom)|^fio$"
)
# The cosine between the words at the two ends of names, above which their order may change from row to row.
_ENDS_ALIKE = 0.15
_FEWEST_MATCHES, _REORDERED = 10, 0.08


@dataclass
class _Names:
    """A sample of one file's names. `open` ones do not say their order; `given` and `family` are known to be so."""

    whole: Sketch | None
    parts: list[Sketch]
    open: list[list[str]]
    sexes: list[str]
    given: list[list[str]]
    family: list[list[str]]

    @classmethod
    def of(cls, whole: Sketch | None, sketches: list[Sketch]) -> "_Names":
        parts = [next((s for s in sketches if s.role == role), None) for role in (Role.GIVEN, Role.FAMILY)]
        given, family = ([with_particles_joined(cell.split(), 1) for cell in s.cells] if s else [] for s in parts)
        names = cls(whole, [part for part in parts if part], [], [], given, family)
        if whole:
            sexes = next((sketch.cells for sketch in sketches if sketch.role == Role.SEX), [""] * len(whole.rows))
            for (words, marked), sex, cell in zip(read_names(whole.typed), sexes, whole.cells, strict=True):
                if cell and marked and words:
                    words = words if words[1:] else unspaced_parts(words[0])
                    family.append(with_particles_joined(" ".join(words[:marked]).split(), 1))
                    given.append(words[marked:])
                elif cell and len(words) > 1:
                    names.open.append(words)
                    names.sexes.append(sex)
        return names

    @property
    def lists(self) -> list[list[str]]:
        return [*self.open, *self.given, *self.family]

    def ends(self, direction: int) -> tuple[Counter[str], Counter[str]]:
        """The given names and the family names, if the open names are read forwards (1) or backwards (-1)."""
        first, last = (Counter(words[::direction][end] for words in self.open) for end in (0, -1))
        return first + _all(self.given), last + _all(self.family)

    def order(self, direction: int) -> NameOrder:
        """In Vietnamese, one of a few words stands between the family name and the given name."""
        if direction > 0:
            return "given_first"
        long = [words for words in self.open if len(words) > 2]
        inner, last = (_agreeing_pairs([words[place] for words in long]) for place in (1, -1))
        return (
            "given_last"
            if 2 * len(long) > len(self.open) and inner > max(3 * last, 0.08 * len(long) ** 2)
            else "family_first"
        )

    def signs_of_given_first(self) -> float:
        """Given names are in the list of names, tell sex, and are what gets cut to an initial."""
        if not self.whole or not self.open:
            return 1.0

        def signs(end: int) -> float:
            words = [name_key(names[end]) for names in self.open]
            listed = np.mean([(word in known_given_names()) + 0.5 * (word == INITIAL) for word in words])
            sexed = [(word, sex) for word, sex in zip(words, self.sexes, strict=True) if sex]
            as_family = _cosine(Counter(map(name_key, _all(self.family).elements())), Counter(words))
            return (
                float(listed)
                - as_family
                + 2 * _agreeing_pairs(sexed) / (_agreeing_pairs([word for word, _ in sexed]) + 20)
            )

        headed = 0.5 * bool(_SAYS_FAMILY_FIRST.search(" ".join(self.whole.heading.words)))
        return 0.05 + signs(0) - signs(-1) - headed

    def column(self) -> Column | None:
        sketches = [self.whole] if self.whole else self.parts
        if not sketches or any(sketch.derived for sketch in sketches):
            return None
        return sketches[0].table.joined(name for sketch in sketches for name in sketch.columns)


def suggest_layouts(wholes: list[Sketch | None], files: list[list[Sketch]]) -> list[Layout]:
    """One for each file. `wholes` are their columns of whole names, and `files` all their columns."""
    both = [_Names.of(whole, sketches) for whole, sketches in zip(wholes, files, strict=True)]
    signs = [names.signs_of_given_first() for names in both]
    _make_comparable(both)

    def merit(directions: tuple[int, ...]) -> float:
        a, b = (names.ends(direction) for names, direction in zip(both, directions, strict=True))
        return float(np.dot(directions, signs)) + 3 * sum(map(_cosine, a, b))

    directions = max(product((1, -1), repeat=2), key=merit)
    ends = [own.ends(way) for own, way in zip(both, directions, strict=True)]
    # In Chinese, or in a chain of fathers' names, a word can stand at either end though the order never changes.
    alike = [_cosine(*own) for own in ends]
    could_mix = [bool(own.open) and likeness > _ENDS_ALIKE for own, likeness in zip(both, alike, strict=True)]
    mixed = [could_mix[side] and (all(could_mix) or alike[side] > alike[1 - side] + _ENDS_ALIKE) for side in (0, 1)]
    if any(mixed) and _keeps_its_order(both):
        mixed = [False, False]
    given, family = (a + b for a, b in zip(*ends, strict=True))
    inner = [words[::way][-2] for own, way in zip(both, directions, strict=True) for words in own.open if words[2:]]
    two = sum(family[word] > 3 * given[word] or -bool(given[word]) for word in inner if word != INITIAL) > 0
    return [
        Layout("either" if is_mixed else own.order(way), 2 if two else 1)
        for own, way, is_mixed in zip(both, directions, mixed, strict=True)
    ]


def _make_comparable(both: list[_Names]) -> None:
    """Rewrites every word in tidy form, in one script, with one word for all initials."""
    a, b = (sorted({word for words in names.lists for word in words}) for names in both)
    tidy = dict(zip(a + b, without_spaces(_in_one_script(Strings.of(a), Strings.of(b))).tolist(), strict=False))
    for words in (*both[0].lists, *both[1].lists):
        words[:] = [INITIAL if is_initials(word) else tidy[word] for word in words]


def _in_one_script(a: Strings, b: Strings) -> Spans:
    return across_scripts(cleaned, Spans.of(Strings.together([a, b])), rules_across(a, b))


def _keeps_its_order(both: list[_Names]) -> bool:
    """Whether names that are of the same words in both files, and unique, nearly all have or all lack one order."""
    columns = [names.column() for names in both]
    if columns[0] is None or columns[1] is None:
        return False
    a, b = (column.values for column in columns if column)
    texts = _in_one_script(a, b)
    unordered, written = Words(texts).unordered(), texts.hashes()
    in_a, in_b = unique_matches(unordered[: len(a)], unordered[len(a) :])
    reordered = written[in_a] != written[len(a) + in_b]
    return len(reordered) >= _FEWEST_MATCHES and not _REORDERED < reordered.mean() < 1 - _REORDERED


def _all(lists: list[list[str]]) -> Counter[str]:
    return Counter(word for words in lists for word in words)


def _agreeing_pairs(values: list) -> int:
    return sum(count * (count - 1) for count in Counter(values).values())


def _cosine(x: Counter[str], y: Counter[str]) -> float:
    norms = sqrt(sum(count**2 for count in x.values()) * sum(count**2 for count in y.values()))
    return sum(count * y[word] for word, count in x.items()) / norms if norms else 0.0
