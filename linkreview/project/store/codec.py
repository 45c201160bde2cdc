"""Values as MessagePack, with their arrays set apart in chunks. Nothing in the file names a class or runs as code.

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

# A chunk is coded with the GIL held and written with the project locked, so it is kept to a few milliseconds.
CHUNK_BYTES = 1 << 21
CHUNK_TEXTS = 1 << 16
TEXT = "text"
AGAIN = "again"


def digest(chunk: bytes) -> bytes:
    """A chunk's name and checksum. Equal chunks, such as a column that two tables share, are stored once."""
    return hashlib.sha256(chunk).digest()


def encode(value: object, keep: Callable[[bytes], bytes]) -> bytes:
    """`keep(chunk)` stores a chunk and returns its digest."""
    seen: dict[int, tuple[object, tuple[str, tuple[int, ...], list[bytes]]]] = {}

    def plain(item: object) -> object:
        if isinstance(item, np.ndarray | Strings):
            if id(item) in seen:
                return *seen[id(item)][1], AGAIN
            array = np.asarray(item)
            kind = TEXT if array.dtype == object else array.dtype.str
            seen[id(item)] = item, (kind, array.shape, [keep(chunk) for chunk in _chunks(array.reshape(-1))])
            return seen[id(item)][1]
        if isinstance(item, np.generic):
            return item.item()
        if isinstance(item, Path):
            return os.fsencode(item)
        raise TypeError(f"A {type(item).__name__} cannot be kept in a project.")

    return msgspec.msgpack.encode(value, enc_hook=plain)


class Decoder:
    """An array that a value held twice is read once. So is text, which is slow to make, in all that a decoder reads."""

    def __init__(self, fetch: Callable[[bytes], bytes]) -> None:
        self._fetch = fetch
        self._made: dict[tuple[object, ...], np.ndarray] = {}

    def decode(self, body: bytes, expected: Any) -> Any:
        return msgspec.msgpack.decode(body, type=expected, dec_hook=self._rich)

    def _rich(self, expected: Any, stored: Any) -> object:
        if expected is Path:
            return Path(os.fsdecode(stored))
        kind, shape, digests, *marks = stored
        key = kind, *shape, *digests
        if key not in self._made or not (kind == TEXT or AGAIN in marks):
            # Joining copies, so the array is writable; a read-only one would make numba compile every kernel again.
            parts = [self._part(kind, name) for name in digests]
            self._made[key] = np.concatenate([np.empty(0, object if kind == TEXT else kind), *parts]).reshape(shape)
        return Strings.of(self._made[key]) if expected is Strings else self._made[key]

    def _part(self, kind: str, name: bytes) -> np.ndarray:
        chunk = self._fetch(name)
        if kind != TEXT:
            return np.frombuffer(chunk, kind)
        texts = msgspec.msgpack.decode(chunk, type=list[str])
        return np.fromiter(texts, object, len(texts))


def _chunks(flat: np.ndarray) -> Iterator[bytes]:
    is_text = flat.dtype == object
    step = CHUNK_TEXTS if is_text else CHUNK_BYTES // flat.itemsize
    for start in range(0, len(flat), step):
        part = flat[start : start + step]
        yield msgspec.msgpack.encode(part.tolist(), enc_hook=_numpy_text) if is_text else part.tobytes()


def _numpy_text(item: object) -> str:
    if not isinstance(item, str):
        raise TypeError(f"An array of objects must hold text, not a {type(item).__name__}.")
    return str(item)
