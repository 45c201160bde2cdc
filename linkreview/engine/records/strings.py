"""Many texts packed as Arrow packs them, in a fifth of the memory that Python's strings take.

pyarrow's own conversions import pandas, which is slow, so everything here goes by way of buffers.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, overload

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from linkreview.core.arrays import Flags, Ints, Texts, for_kernel

Bytes = NDArray[np.uint8]
# Converting holds the GIL, so it goes in steps that the window does not notice.
STEP = 100_000


class Strings(Sequence[str]):
    """Text i is the UTF-8 in `data[offsets[i]:offsets[i + 1]]`. `offsets` is int64 and starts at 0.

    It is indexed and compared as an array of objects is, and makes Python strings only of the texts that are asked for.
    A subclass that keeps its texts elsewhere replaces `buffers`, `__len__` and `take`.
    """

    def __init__(self, data: Bytes, offsets: Ints) -> None:
        self._buffers = for_kernel(data, np.uint8), for_kernel(offsets, np.int64)

    @staticmethod
    def of(texts: Iterable[str]) -> "Strings":
        if isinstance(texts, Strings):
            return texts
        data, sizes, remaining = bytearray(), [np.zeros(1, np.int64)], iter(texts)
        while step := list(islice(remaining, STEP)):
            together = "".join(step)
            sized = step if together.isascii() else [text.encode(errors="replace") for text in step]
            sizes.append(np.fromiter(map(len, sized), np.int64, len(step)))
            data += together.encode(errors="replace")
        return Strings(np.frombuffer(data, np.uint8), np.concatenate(sizes).cumsum())

    @staticmethod
    def of_numbers(numbers: Ints) -> "Strings":
        return Strings.from_arrow(from_ints(numbers).cast(pa.large_string()))

    @staticmethod
    def from_arrow(array: pa.Array | pa.ChunkedArray) -> "Strings":
        """For an array of strings in which a null takes no room, and so is ""."""
        if isinstance(array, pa.ChunkedArray):
            return Strings.together(map(Strings.from_arrow, array.chunks))
        if not len(array):
            return Strings.of([])
        _, ends, data = array.buffers()
        kind: Any = np.int64 if array.type in (pa.large_string(), pa.large_binary()) else np.int32
        offsets = np.frombuffer(ends, kind, array.offset + len(array) + 1)[array.offset :]
        used = np.frombuffer(data or b"", np.uint8)[offsets[0] : offsets[-1]]
        return Strings(used, offsets - offsets[0] if offsets[0] else offsets)

    @staticmethod
    def together(parts: Iterable["Strings"]) -> "Strings":
        """One part after another."""
        data, offsets = [np.empty(0, np.uint8)], [np.zeros(1, np.int64)]
        for part in filter(len, parts):
            data.append(part.data)
            offsets.append(part.offsets[1:] + offsets[-1][-1])
        return Strings(np.concatenate(data), np.concatenate(offsets))

    def buffers(self) -> tuple[Bytes, Ints]:
        """`data` and `offsets`, laid out for kernels."""
        return self._buffers

    @property
    def data(self) -> Bytes:
        return self.buffers()[0]

    @property
    def offsets(self) -> Ints:
        return self.buffers()[1]

    def arrow(self) -> pa.Array:
        """As a `large_string` array, without copying."""
        buffers = [None, pa.py_buffer(self.offsets), pa.py_buffer(self.data)]
        return pa.Array.from_buffers(pa.large_string(), len(self), buffers)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def take(self, places: Ints) -> "Strings":
        """The texts in these places, which count from 0, still packed."""
        if len(places) == 1:
            ends = self.offsets[[places[0], places[0] + 1]]
            return Strings(self.data[ends[0] : ends[1]], ends - ends[0])
        return Strings.from_arrow(self.arrow().take(from_ints(places)))

    def texts(self) -> Texts:
        """All of them as Python strings, which for a census's ids or addresses takes seconds and gigabytes."""
        array, texts = self.arrow(), np.empty(len(self), object)
        for start in range(0, len(self), STEP):
            texts[start : start + STEP] = array.slice(start, STEP).to_pylist()
        return texts

    @overload
    def __getitem__(self, which: int | np.integer[Any]) -> str: ...
    @overload
    def __getitem__(self, which: slice | Ints | Flags | Sequence[int]) -> Any: ...
    def __getitem__(self, which: Any) -> str | Texts:
        """One text, or an array of objects."""
        count = len(self)
        if isinstance(which, int | np.integer):
            return self.take(np.array([range(count)[which]])).data.tobytes().decode()
        places = np.arange(*which.indices(count)) if isinstance(which, slice) else np.asarray(which)
        places = np.flatnonzero(places) if places.dtype == bool else places.astype(np.int64, copy=False)
        if places.size >= count:
            return np.asarray(self.texts()[places])
        return self.take(np.where(places < 0, places + count, places).ravel()).texts().reshape(places.shape)

    def __iter__(self) -> Iterator[str]:
        for start in range(0, len(self), STEP):
            yield from self.arrow().slice(start, STEP).to_pylist()

    def tolist(self) -> list[str]:
        return list(self)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.texts(), dtype)

    def sizes(self) -> Ints:
        """How many bytes each text has."""
        return np.diff(self.offsets)

    def lengths(self) -> Ints:
        """How many characters each text has."""
        if self.isascii():
            return self.sizes()
        return np.frombuffer(_compute().utf8_length(self.arrow()).buffers()[1], np.int64, len(self))

    def isascii(self) -> bool:
        return bool(self.data.max(initial=0) < 128)

    def starting(self, choices: bytes) -> Flags:
        """Which texts have one of these as their first byte."""
        return self._with_byte(choices, self.offsets[:-1], 0)

    def ending(self, choices: bytes) -> Flags:
        return self._with_byte(choices, self.offsets[1:], -1)

    def _with_byte(self, choices: bytes, places: Ints, shift: int) -> Flags:
        is_choice, found = np.zeros(256, bool), np.zeros(len(self), bool)
        is_choice[list(choices)] = True
        for start in range(0, len(self) if len(self.data) else 0, STEP):
            bytes_there = self.data.take(places[start : start + STEP] + shift, mode="clip")
            is_choice.take(bytes_there, out=found[start : start + STEP], mode="clip")
        return found & (self != "") if found.any() else found

    def holding(self, part: str) -> Flags:
        return to_flags(_compute().match_substring(self.arrow(), part))

    def matching(self, pattern: str, ignore_case: bool = False) -> Flags:
        """Which texts hold the pattern, which is in RE2's syntax. It is ten times as quick as `re`."""
        return to_flags(_compute().match_substring_regex(self.arrow(), pattern, ignore_case=ignore_case))

    def places_in(self, others: "Strings") -> Ints:
        """Where each text first is among the others, or -1."""
        found = _compute().index_in(self.arrow(), value_set=others.arrow())
        places = np.frombuffer(found.buffers()[1] or b"", np.int32, len(found))
        return np.where(to_flags(found.is_valid()), places, np.int32(-1))

    def lower(self) -> "Strings":
        """In lower case, one character at a time."""
        convert = _compute().ascii_lower if self.isascii() else _compute().utf8_lower
        return Strings.from_arrow(convert(self.arrow()))

    def replaced(self, which: Flags, new: Iterable[str]) -> "Strings":
        """With the chosen texts replaced, in order, by the new ones."""
        if not len(places := np.flatnonzero(which)):
            return self
        order = np.arange(len(self))
        order[places] = len(self) + np.arange(len(places))
        return Strings.together([self, Strings.of(new)]).take(order)

    def substituted(self, pattern: str, new: str, which: Flags) -> "Strings":
        """With an RE2 pattern replaced in the chosen texts. That is slow, so a quick test should choose them."""
        if not which.any():
            return self
        chosen = self.take(np.flatnonzero(which)).arrow()
        return self.replaced(which, Strings.from_arrow(_compute().replace_substring_regex(chosen, pattern, new)))

    def joined(self, separator: str, others: "Strings", skip_blanks: bool = False) -> "Strings":
        """Each text with the separator and the other text in its place."""
        between = Strings.of([separator]).arrow()[0]
        if skip_blanks:
            between = Strings.of(["", separator]).take(((self != "") & (others != "")).view(np.int8)).arrow()
        return Strings.from_arrow(_compute().binary_join_element_wise(self.arrow(), others.arrow(), between))

    def __eq__(self, text: object) -> Flags:  # type: ignore[override]
        """Which texts are this one."""
        if not isinstance(text, str):
            return NotImplemented
        if not text or not len(self):
            return np.asarray(self.offsets[1:] == self.offsets[:-1])
        return to_flags(_compute().equal(self.arrow(), Strings.of([text]).arrow()[0]))

    def __ne__(self, text: object) -> Flags:  # type: ignore[override]
        return ~(self == text) if isinstance(text, str) else NotImplemented

    def __contains__(self, text: object) -> bool:
        return isinstance(text, str) and bool((self == text).any())

    __hash__ = None  # type: ignore[assignment]


def _compute() -> Any:
    """It takes a twentieth of a second to import."""
    import pyarrow.compute

    return pyarrow.compute


def from_ints(numbers: Ints) -> pa.Array:
    return pa.Array.from_buffers(pa.int64(), len(numbers), [None, pa.py_buffer(for_kernel(numbers, np.int64))])


def to_flags(array: pa.Array) -> Flags:
    """For an array of booleans with no nulls."""
    bits = np.frombuffer(array.buffers()[1] or b"", np.uint8)
    return np.unpackbits(bits, count=array.offset + len(array), bitorder="little")[array.offset :].view(bool)
