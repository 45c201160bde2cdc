"""Many texts as stretches of one array of bytes, so that they are cut, rewritten and hashed without Python's help."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from linkreview.core.arrays import Flags, Ints
from linkreview.core.kernels import kernel
from linkreview.engine.compare.hashes import Numbering, hashes, span_hashes
from linkreview.engine.records.arrow import to_numpy
from linkreview.engine.records.strings import Strings

SPACE = ord(" ")
# So many texts are worked on at once. Their arrays then stay in the processor's cache, and memory is flat.
BATCH = 1 << 15
# No byte of UTF-8 is this one.
_DROPPED = 255


@dataclass(frozen=True, eq=False)
class Spans:
    """Text i is `characters[starts[i]:stops[i]]`. Places and lengths count bytes, which in tidy text are characters."""

    characters: Ints
    starts: Ints
    stops: Ints

    @staticmethod
    def of(texts: Sequence[str]) -> "Spans":
        characters, offsets = Strings.of(texts).buffers()
        return Spans(characters, offsets[:-1], offsets[1:])

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def lengths(self) -> Ints:
        return self.stops - self.starts

    def strings(self) -> Strings:
        return self._joined(np.arange(1, len(self) + 1), 0)

    def tolist(self) -> list[str]:
        return self.strings().tolist()

    def hashes(self) -> Ints:
        return span_hashes(self.characters, self.starts, self.stops)

    def order(self) -> Ints:
        """The places of the texts, in the order of the alphabet."""
        return to_numpy(pc.sort_indices(self.strings().arrow()), np.int64)

    def among(self, texts: Iterable[str]) -> Flags:
        known = Numbering()
        known.add(hashes(list(texts)) | 1)
        return known.find(self.hashes() | 1) >= 0

    def at(self, place: int) -> Ints:
        """Each text's byte in this place, counted from the end if it is negative; 0 where the text is too short."""
        if not len(self.characters):
            return np.zeros(len(self), np.uint8)
        found = self.characters.take((self.stops if place < 0 else self.starts) + place, mode="clip")
        return found * (self.lengths > max(place, ~place))

    def leading(self, characters: str) -> Ints:
        """How many bytes at the start of each text are among these ASCII characters."""
        return self._leading(_flags(characters))

    def find(self, characters: str) -> Ints:
        """The place of the first of these ASCII characters in each text, or else its length."""
        return self._leading(~_flags(characters))

    def holds(self, characters: str) -> Flags:
        return self.find(characters) < self.lengths

    def holds_only(self, characters: str) -> Flags:
        return self.leading(characters) == self.lengths

    def take(self, places: Ints) -> "Spans":
        return Spans(self.characters, self.starts[places], self.stops[places])

    def first(self, count: int | Ints) -> "Spans":
        return Spans(self.characters, self.starts, np.minimum(self.starts + count, self.stops))

    def after(self, count: int | Ints) -> "Spans":
        return Spans(self.characters, np.minimum(self.starts + count, self.stops), self.stops)

    def last(self, count: int | Ints) -> "Spans":
        return Spans(self.characters, np.maximum(self.stops - count, self.starts), self.stops)

    def where(self, wanted: Flags) -> "Spans":
        """With the other texts blank."""
        return Spans(self.characters, self.starts, self.starts + self.lengths * wanted)

    def replaced(self, chosen: Flags, new: Callable[["Spans"], "Spans"]) -> "Spans":
        """With the chosen texts replaced by what `new` makes of them."""
        places = np.flatnonzero(chosen)
        return self.put(places, new(self.take(places))) if len(places) else self

    def rewritten(self, chosen: Flags, rewrite: Callable[[str], str]) -> "Spans":
        """With the chosen texts, which should be few, rewritten one by one."""
        return self.replaced(chosen, lambda some: Spans.of(list(map(rewrite, some.strings()))))

    def put(self, places: Ints, new: "Spans") -> "Spans":
        starts, stops, size = self.starts.copy(), self.stops.copy(), len(self.characters)
        starts[places], stops[places] = new.starts + size, new.stops + size
        return Spans(np.concatenate([self.characters, new.characters]), starts, stops)

    def substituted(self, pattern: str, replacement: str) -> "Spans":
        """With every match of a pattern of RE2 replaced."""
        return Spans.of(Strings.from_arrow(pc.replace_substring_regex(self.strings().arrow(), pattern, replacement)))

    def translated(self, old: str = "", new: str = "", dropped: str = "", single: str = "") -> "Spans":
        """As `str.translate` does it, for ASCII, but with single spaces and none at either end.

        A run of one of the characters in `single`, once translated, also becomes one.
        """
        characters, offsets = np.empty(self.lengths.sum() + 1, np.uint8), np.zeros(len(self) + 1, np.int64)
        table, squeezed = _table(old, new, dropped), _flags(single + " ")
        _translate(self.characters, self.starts, self.stops, table, squeezed, characters, offsets)
        return Spans(characters[: offsets[-1]], offsets[:-1], offsets[1:])

    def joined(self, ends: Ints, separator: str = "") -> "Spans":
        """One text for each run of texts, of which `ends` are the places after the last. Blanks get no separator."""
        return Spans.of(self._joined(ends, ord(separator or "\0")))

    def _joined(self, ends: Ints, separator: int) -> Strings:
        room = self.lengths.sum() + len(self) * bool(separator)
        characters, offsets = np.empty(room, np.uint8), np.zeros(len(ends) + 1, np.int64)
        _join(self.characters, self.starts, self.stops, ends, separator, characters, offsets)
        return Strings(characters[: offsets[-1]], offsets)

    def _leading(self, wanted: Flags) -> Ints:
        counts = np.empty(len(self), np.int64)
        _count_leading(self.characters, self.starts, self.stops, wanted, counts)
        return counts


class Batch(NamedTuple):
    """Some of a field's texts, and their places among them all."""

    places: slice
    texts: Strings


def batches(texts: Strings) -> Iterator[Batch]:
    """There is always one."""
    characters, offsets = texts.buffers()
    for start in range(0, max(len(texts), 1), BATCH):
        own = offsets[start : start + BATCH + 1]
        yield Batch(slice(start, start + len(own) - 1), Strings(characters[own[0] : own[-1]], own - own[0]))


@cache
def _flags(characters: str) -> Flags:
    flags = np.zeros(256, bool)
    flags[list(characters.encode())] = True
    return flags


@cache
def _table(old: str, new: str, dropped: str) -> Ints:
    table = np.arange(256, dtype=np.uint8)
    table[list(old.encode())], table[list(dropped.encode())] = list(new.encode()), _DROPPED
    return table


@kernel
def _count_leading(characters: Ints, starts: Ints, stops: Ints, wanted: Flags, counts: Ints) -> None:
    for text in range(len(counts)):
        place = starts[text]
        while place < stops[text] and wanted[characters[np.uint64(place)]]:
            place += 1
        counts[text] = place - starts[text]


@kernel
def _translate(
    characters: Ints, starts: Ints, stops: Ints, table: Ints, squeezed: Flags, result: Ints, offsets: Ints
) -> None:
    size = 0
    for text in range(len(starts)):
        before = SPACE
        for place in range(starts[text], stops[text]):
            new = table[characters[np.uint64(place)]]
            result[np.uint64(size)] = new
            size += (new != _DROPPED) & ~((new == before) & squeezed[new])
            before = before if new == _DROPPED else new
        size -= (before == SPACE) & (size > offsets[text])
        offsets[text + 1] = size


@kernel
def _join(characters: Ints, starts: Ints, stops: Ints, ends: Ints, separator: int, result: Ints, offsets: Ints) -> None:
    size, piece = 0, 0
    for text in range(len(ends)):
        while piece < ends[text]:
            place, stop = starts[piece], stops[piece]
            if separator and size > offsets[text] and place < stop:
                result[size] = separator
                size += 1
            while place < stop:
                result[np.uint64(size)] = characters[np.uint64(place)]
                size, place = size + 1, place + 1
            piece += 1
        offsets[text + 1] = size
