"""The words of many tidy texts as arrays, so that Python handles each distinct word once and no text at all."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linkreview.core.arrays import Flags, Ints
from linkreview.engine.compare.hashes import Numbering, packed, packed_hashes, representatives

_SPACE, _LINE_END = 32, 10


@dataclass(frozen=True, eq=False)
class Members:
    """A set for each text: `hashes[i]` belongs to text `owners[i]`. A hash of 0 is no member."""

    owners: Ints
    hashes: Ints


class Words:
    """Arrays have one entry a word, text after text. An empty text has one empty word, whose hash is 0."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._characters, _ = packed(texts)
        ends = np.flatnonzero((self._characters == _SPACE) | (self._characters == _LINE_END))
        self._starts = np.concatenate([[0], ends + 1])
        self.hashes = packed_hashes(self._characters, self._starts)
        self.lengths = np.diff(self._starts) - 1
        self.initials = self._characters[self._starts[:-1]] * (self.lengths > 0)
        self._is_last = self._characters[ends] == _LINE_END
        self.owners = np.cumsum(self._is_last) - self._is_last
        self.lasts = np.flatnonzero(self._is_last)
        self.firsts = np.concatenate([[0], self.lasts + 1])[:-1]

    @cached_property
    def _numbered(self) -> tuple[list[str], Ints]:
        numbering = Numbering()
        numbers = numbering.add(self.hashes | 1)
        chosen = np.zeros(len(numbers), bool)
        chosen[representatives(numbers, len(numbering))] = True
        found = self._characters[np.repeat(chosen, self.lengths + 1)].tobytes().decode()
        return found.replace("\n", " ").split(" ")[:-1], np.argsort(numbers[chosen])[numbers]

    @property
    def distinct(self) -> list[str]:
        return self._numbered[0]

    @property
    def numbers(self) -> Ints:
        """Each word's place in `distinct`."""
        return self._numbered[1]

    def members(self, values: Ints) -> Members:
        return Members(self.owners, values)

    def total(self, values: Ints) -> Ints:
        """For each text, the sum of its words' values. Of hashes, that is a hash that ignores their order."""
        return np.add.reduceat(values, self.firsts, dtype=np.int64) if len(values) else np.zeros(0, np.int64)

    def only(self, wanted: Flags) -> list[str]:
        """Each text's wanted words, run together."""
        kept = np.repeat(wanted, self.lengths + 1) & (self._characters != _SPACE) | (self._characters == _LINE_END)
        return self._characters[kept].tobytes().decode().split("\n")[:-1]

    def rewritten(self, new_words: Sequence[str]) -> list[str]:
        """The texts with each of `distinct` replaced by the new word in its place."""
        endings = np.array([[word + " " for word in new_words], [word + "\n" for word in new_words]], object)
        return "".join(endings[self._is_last * 1, self.numbers].tolist()).split("\n")[:-1]
