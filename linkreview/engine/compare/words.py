"""The words of many tidy texts as arrays, so that Python handles each distinct word once and no text at all."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Ints
from linkreview.core.kernels import kernel
from linkreview.engine.compare.hashes import Numbering, representatives
from linkreview.engine.compare.spans import SPACE, Spans


@dataclass(frozen=True, eq=False)
class Members:
    """A set for each text: `hashes[i]` belongs to text `owners[i]`. A hash of 0 is no member."""

    owners: Ints
    hashes: Ints

    def of(self, texts: slice) -> "Members":
        """The sets of these texts alone, which are numbered from 0."""
        kept = (self.owners >= texts.start) & (self.owners < texts.stop)
        return Members(self.owners[kept] - texts.start, self.hashes[kept])


class Words:
    """`spans` and `hashes` have one entry a word, text after text; `firsts` and `lasts` are each text's places there.

    An empty text has one empty word, whose hash is 0.
    """

    def __init__(self, texts: Spans) -> None:
        stops, self.lasts = np.empty(texts.lengths.sum() + len(texts), np.int64), np.empty(len(texts), np.int64)
        stops = stops[: _split(texts.characters, texts.starts, texts.stops, stops, self.lasts)]
        self.firsts = np.append(0, self.lasts + 1)[:-1]
        starts = np.roll(stops, 1) + 1
        starts[self.firsts] = texts.starts
        self.spans = Spans(texts.characters, starts, stops)
        self.hashes = self.spans.hashes()

    @property
    def counts(self) -> Ints:
        return self.lasts - self.firsts + 1

    @property
    def owners(self) -> Ints:
        return np.repeat(np.arange(len(self.lasts)), self.counts)

    def distinct(self) -> tuple[Spans, Ints]:
        """The distinct words, and each word's place among them."""
        numbering = Numbering()
        numbers = numbering.add(self.hashes | 1)
        return self.spans.take(representatives(numbers, len(numbering))), numbers

    def alphabetical(self) -> Spans:
        """The words, with each text's in the order of the alphabet."""
        distinct, numbers = self.distinct()
        order = distinct.order()
        ranked = np.sort(self.owners << 32 | representatives(order, len(order))[numbers])
        return distinct.take(order[ranked & 0xFFFFFFFF])

    def members(self, values: Ints | None = None) -> Members:
        return Members(self.owners, self.hashes if values is None else values)

    def total(self, values: Ints | Flags) -> Ints:
        """For each text, the sum of its words' values. Of hashes, that is a hash that ignores their order."""
        return np.diff(np.cumsum(values, dtype=np.int64)[self.lasts], prepend=0)

    def unordered(self) -> Ints:
        """A hash of each text that ignores the order of its words; 0 unless it has several."""
        return self.total(self.hashes) * (self.firsts < self.lasts)

    def joined(self, new_words: Spans, separator: str = "") -> Spans:
        """The texts with these words in place of their own."""
        return new_words.joined(self.lasts + 1, separator)

    def only(self, wanted: Flags) -> Spans:
        """Each text's wanted words, run together."""
        return self.joined(self.spans.where(wanted))


@kernel
def _split(characters: Ints, starts: Ints, stops: Ints, word_stops: Ints, lasts: Ints) -> int:
    count = 0
    for text in range(len(starts)):
        for place in range(starts[text], stops[text]):
            word_stops[np.uint64(count)] = place
            count += characters[np.uint64(place)] == SPACE
        word_stops[count], lasts[text] = stops[text], count
        count += 1
    return count
