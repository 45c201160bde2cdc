"""Many texts packed as Arrow packs them, in a fifth of the memory that Python's strings take.

pyarrow's own conversions import pandas, which is slow, so everything here goes by way of buffers.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, overload

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from linkreview.core.arrays import Flags, Ints, Texts, for_kernel

Bytes = NDArray[np.uint8]
# Converting holds the GIL, so it goes in steps that the window does not notice.
STEP = 100_000


class Strings(Sequence[str]):
    """Text i is the UTF-8 in `data[offsets[i]:offsets[i + 1]]`. `offsets` is int64 and starts at 0. Nothing changes them.

    It is indexed and compared as an array of objects is, and makes Python strings only of the texts that are asked for.
    A subclass that keeps its texts elsewhere replaces `buffers`, `__len__` and `take`.
    """

    def __init__(self, data: Bytes, offsets: Ints) -> None:
        self._buffers = for_kernel(data, np.uint8), for_kernel(offsets, np.int64)

    @staticmethod
    def of(texts: "Strings | Texts | Sequence[str]") -> "Strings":
        if isinstance(texts, Strings):
            return texts
        data, offsets = bytearray(), np.zeros(len(texts) + 1, np.int64)
        for start in range(0, len(texts), STEP):
            step = list(texts[start : start + STEP])
            together = "".join(step)
            sized = step if together.isascii() else [text.encode(errors="replace") for text in step]
            offsets[start + 1 : start + 1 + STEP] = np.fromiter(map(len, sized), np.int64, len(step))
            data += together.encode(errors="replace")
        return Strings(np.frombuffer(data, np.uint8), offsets.cumsum(out=offsets))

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
        buffers = [None, pa.py_buffer(for_kernel(places, np.int64))]
        return Strings.from_arrow(self.arrow().take(pa.Array.from_buffers(pa.int64(), len(places), buffers)))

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
            return str(self.take(np.array([range(count)[which]])).arrow().to_pylist()[0])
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
        import pyarrow.compute as pc

        return np.frombuffer(pc.utf8_length(self.arrow()).buffers()[1], np.int64, len(self))

    def isascii(self) -> bool:
        return bool(self.data.max(initial=0) < 128)

    def __eq__(self, text: object) -> Flags:  # type: ignore[override]
        """Which texts are this one."""
        if not isinstance(text, str):
            return NotImplemented
        if not text or not len(self):
            return np.asarray(self.offsets[1:] == self.offsets[:-1])
        import pyarrow.compute as pc

        return to_flags(pc.equal(self.arrow(), Strings.of([text]).arrow()[0]))

    def __ne__(self, text: object) -> Flags:  # type: ignore[override]
        return ~(self == text) if isinstance(text, str) else NotImplemented

    def __contains__(self, text: object) -> bool:
        return isinstance(text, str) and bool((self == text).any())

    __hash__ = None  # type: ignore[assignment]


def to_flags(array: pa.Array) -> Flags:
    """For an array of booleans with no nulls."""
    bits = np.frombuffer(array.buffers()[1] or b"", np.uint8)
    return np.unpackbits(bits, count=array.offset + len(array), bitorder="little")[array.offset :].view(bool)
