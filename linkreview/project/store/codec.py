"""Values as MessagePack, with their arrays set apart. Nothing in the file names a class or runs as code.

The reader says which type it expects, so classes can move and be renamed. The names of their fields are the format.
"""

import hashlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from linkreview.engine.records.strings import Strings
from linkreview.project.store.on_disk import StoredStrings
from linkreview.project.store.stored_array import StoredArray

# A chunk is coded with the GIL held and written with the project locked, so it is kept to a few milliseconds.
CHUNK_BYTES = 1 << 21
CHUNK_TEXTS = 1 << 16
# An array of numbers that is larger than this is kept in pages.
LARGE_BYTES = 1 << 18
# One that is no larger than this is read whole at once, since a sitting would soon have read most of its pages.
READ_AT_ONCE_BYTES = 1 << 22
TEXT = "text"
AGAIN, PAGED = "again", "paged"


def digest(chunk: bytes) -> bytes:
    """A chunk's name and checksum. Equal chunks, such as a column that two tables share, are stored once."""
    return hashlib.sha256(chunk).digest()


def encode(value: object, keep: Callable[[bytes], bytes], keep_large: Callable[[np.ndarray], bytes]) -> bytes:
    """`keep` stores a chunk, and `keep_large` an array in pages. Each returns a digest."""
    seen: dict[int, tuple[np.ndarray, tuple[object, ...]]] = {}

    def described(array: np.ndarray) -> tuple[object, ...]:
        kind = TEXT if array.dtype == object else array.dtype.str
        if kind != TEXT and array.size * array.dtype.itemsize > LARGE_BYTES:
            return kind, array.shape, [keep_large(array)], PAGED
        return kind, array.shape, [keep(chunk) for chunk in _chunks(array.reshape(-1))]

    def plain(item: object) -> object:
        if isinstance(item, np.ndarray):
            if id(item) in seen:
                return *seen[id(item)][1], AGAIN
            seen[id(item)] = item, described(item)
            return seen[id(item)][1]
        if isinstance(item, Strings):
            return item.stored if isinstance(item, StoredStrings) else item.buffers()
        if isinstance(item, np.generic):
            return item.item()
        if isinstance(item, Path):
            return os.fsencode(item)
        raise TypeError(f"A {type(item).__name__} cannot be kept in a project.")

    return msgspec.msgpack.encode(value, enc_hook=plain)


class Decoder:
    """An array that a value held twice is read once. So are texts and large arrays, in all that a decoder reads."""

    def __init__(
        self, fetch: Callable[[bytes], bytes], large: Callable[[bytes, np.dtype, tuple[int, ...]], StoredArray]
    ) -> None:
        self._fetch, self._large = fetch, large
        self._made: dict[tuple[object, ...], Any] = {}

    def decode(self, body: bytes, expected: Any, longest: int | None = None) -> Any:
        """A large array with more rows than `longest` stays on disk."""

        def rich(expected: Any, stored: Any) -> object:
            if expected is Path:
                return Path(os.fsdecode(stored))
            return self._strings(stored, longest) if expected is Strings else self._array(stored, longest)

        return msgspec.msgpack.decode(body, type=expected, dec_hook=rich)

    def _strings(self, stored: Any, longest: int | None) -> Strings:
        """Format 1 has an array of text, and later formats two of numbers."""
        arrays = [stored] if stored[0] == TEXT else stored
        key = Strings, *(name for _, _, digests, *_ in arrays for name in digests)
        if key not in self._made:
            if stored[0] == TEXT:
                self._made[key] = Strings.together(Strings.of(self._part(TEXT, name)) for name in stored[2])
            else:
                parts = [self._array(array, longest) for array in arrays]
                self._made[key] = (StoredStrings if any(type(part) is StoredArray for part in parts) else Strings)(
                    *parts
                )
        strings: Strings = self._made[key]
        return strings

    def _array(self, stored: Any, longest: int | None) -> Any:
        kind, shape, digests, *marks = stored
        key = kind, *shape, *digests
        if PAGED in marks:
            if key not in self._made:
                if (name := (PAGED, *digests)) in self._made:
                    self._made[key] = self._made[name].in_shape(tuple(shape))
                else:
                    self._made[key] = self._made[name] = self._large(digests[0], np.dtype(kind), tuple(shape))
            array = self._made[key]
            stays = longest is not None and max(shape) > longest
            return array if stays and array.size * array.dtype.itemsize > READ_AT_ONCE_BYTES else array.whole()
        if key not in self._made or not (kind == TEXT or AGAIN in marks):
            # Joining copies, so the array is writable; a read-only one would make numba compile every kernel again.
            parts = [self._part(kind, name) for name in digests]
            self._made[key] = np.concatenate([np.empty(0, object if kind == TEXT else kind), *parts]).reshape(shape)
        return self._made[key]

    def _part(self, kind: str, name: bytes) -> np.ndarray:
        chunk = self._fetch(name)
        if kind != TEXT:
            return np.frombuffer(chunk, kind)
        texts = msgspec.msgpack.decode(chunk, type=list[str])
        return np.fromiter(texts, object, len(texts))


def _chunks(flat: np.ndarray) -> Iterator[bytes]:
    if flat.dtype == object:
        for start in range(0, len(flat), CHUNK_TEXTS):
            yield msgspec.msgpack.encode(flat[start : start + CHUNK_TEXTS].tolist(), enc_hook=_numpy_text)
    elif len(flat):
        yield flat.tobytes()


def _numpy_text(item: object) -> str:
    if not isinstance(item, str):
        raise TypeError(f"An array of objects must hold text, not a {type(item).__name__}.")
    return str(item)
