"""Values as MessagePack, with their arrays set apart in chunks. Nothing in the file names a class or runs as code.

The reader says which type it expects, so classes can move and be renamed. The names of their fields are the format.
"""

import hashlib
import math
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

# A chunk is coded with the GIL held and written with the project locked, so it is kept to a few milliseconds.
CHUNK_BYTES = 1 << 21
CHUNK_TEXTS = 1 << 16
TEXT = "text"


def digest(chunk: bytes) -> bytes:
    """A chunk's name and checksum. Equal chunks, such as a column that two tables share, are stored once."""
    return hashlib.sha256(chunk).digest()


def encode(value: object, keep: Callable[[bytes], bytes]) -> bytes:
    """`keep(chunk)` stores a chunk and returns its digest."""
    seen: dict[int, tuple[np.ndarray, tuple[str, tuple[int, ...], list[bytes]]]] = {}

    def plain(item: object) -> object:
        if isinstance(item, np.ndarray):
            if id(item) not in seen:
                kind = TEXT if item.dtype == object else item.dtype.str
                seen[id(item)] = item, (kind, item.shape, [keep(chunk) for chunk in _chunks(item.reshape(-1))])
            return seen[id(item)][1]
        if isinstance(item, np.generic):
            return item.item()
        if isinstance(item, Path):
            return os.fsencode(item)
        raise TypeError(f"A {type(item).__name__} cannot be kept in a project.")

    return msgspec.msgpack.encode(value, enc_hook=plain)


class Decoder:
    """Values that one decoder reads share their arrays of text, which are slow to make and large."""

    def __init__(self, fetch: Callable[[bytes], bytes]) -> None:
        self._fetch = fetch
        self._texts: dict[tuple[bytes, ...], np.ndarray] = {}

    def decode(self, body: bytes, expected: Any) -> Any:
        return msgspec.msgpack.decode(body, type=expected, dec_hook=self._rich)

    def _rich(self, expected: Any, stored: Any) -> object:
        if expected is Path:
            return Path(os.fsdecode(stored))
        kind, shape, digests = stored
        if kind != TEXT:
            # Joining copies, so the array is writable; a read-only one would make numba compile every kernel again.
            parts = [np.frombuffer(self._fetch(name), kind) for name in digests]
            return np.concatenate([np.empty(0, kind), *parts]).reshape(shape)
        key = tuple(digests)
        if key not in self._texts:
            texts, start = np.empty(math.prod(shape), object), 0
            for name in digests:
                part = msgspec.msgpack.decode(self._fetch(name), type=list[str])
                texts[start : start + len(part)] = part
                start += len(part)
            self._texts[key] = texts
        flat = self._texts[key]
        return flat if len(shape) == 1 else flat.reshape(shape)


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
