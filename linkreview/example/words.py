"""The word lists of a language, and drawing from them with the long tails that real names have."""

import math
import tomllib
from dataclasses import dataclass
from functools import cache

import numpy as np

from linkreview.core.arrays import Ints, Texts, unique_inverse
from linkreview.core.resources import resource
from linkreview.engine.records.table import Column

# The share of people who hold one of the commonest 1, 10, 100... words.
_GIVEN_NAME_SHARES = (0.035, 0.22, 0.72, 0.95, 1.0)
_FAMILY_NAME_SHARES = (0.012, 0.06, 0.22, 0.55, 0.84, 0.97, 1.0)
_STREET_SHARES = (0.015, 0.08, 0.25, 0.6, 1.0)
_OCCUPATION_SHARES = (0.08, 0.5, 1.0)
# A prime above the number of combinations in any pattern, so that neighbouring ranks get unlike words.
_SCRAMBLE = 15_485_863


def _words(text: str) -> Texts:
    return np.array([word.replace("_", " ") for word in dict.fromkeys(text.split())], dtype=object)


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Words by rank: the common ones, then every combination of the parts of each pattern."""

    common: Texts
    patterns: tuple[tuple[Texts, ...], ...]
    shares: tuple[float, ...]

    def __len__(self) -> int:
        return len(self.common) + sum(math.prod(map(len, pattern)) for pattern in self.patterns)

    def draw(self, count: int, rng: np.random.Generator) -> Ints:
        """Ranks, spread evenly on a log scale within each power of ten."""
        limits = np.minimum([0, *(10**power for power in range(len(self.shares)))], len(self))
        ranks = np.expm1(np.interp(rng.random(count), (0, *self.shares), np.log1p(limits)))
        return np.minimum(ranks.astype(np.int32), len(self) - 1)

    def spell(self, ranks: Ints) -> Column:
        used, codes = unique_inverse(ranks, len(self))
        words = self.common[np.minimum(used, len(self.common) - 1)]
        first = len(self.common)
        for pattern in self.patterns:
            shape = [len(part) for part in pattern]
            size = math.prod(shape)
            here = (used >= first) & (used < first + size)
            picks = np.unravel_index((used[here] - first).astype(np.int64) * _SCRAMBLE % size, shape)
            words[here] = np.add.reduce([part[pick] for part, pick in zip(pattern, picks, strict=True)])
            first += size
        return Column(codes, words).mapped(words)


@dataclass(frozen=True, eq=False)
class Language:
    """One file of `resources/example/`. `address` orders "number" and "street"; `postcode` is "letters" or "digits"."""

    male: Vocabulary
    female: Vocabulary
    family: Vocabulary
    street: Vocabulary
    occupations: Vocabulary
    student: str
    retired: str
    address: list[str]
    postcode: str
    households_per_postcode: int
    nicknames: dict[str, str]
    respellings: dict[str, str]
    abbreviations: dict[str, str]


@cache
def language(name: str) -> Language:
    entries = tomllib.loads(resource("example", f"{name}.toml").read_text(encoding="utf-8"))
    parts = {part: _words(text) for part, text in entries.pop("parts").items()}
    for key, shares in (
        ("male", _GIVEN_NAME_SHARES),
        ("female", _GIVEN_NAME_SHARES),
        ("family", _FAMILY_NAME_SHARES),
        ("street", _STREET_SHARES),
    ):
        patterns = tuple(tuple(parts[part] for part in pattern) for pattern in entries[key]["patterns"])
        entries[key] = Vocabulary(_words(entries[key]["common"]), patterns, shares)
    entries["occupations"] = Vocabulary(_words(entries["occupations"]), (), _OCCUPATION_SHARES)
    return Language(**entries)
