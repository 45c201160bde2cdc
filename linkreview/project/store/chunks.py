"""The documents' arrays in the file: written in short transactions, read when needed, and overwritten once unused.

A small array is a few chunks, each named by its digest. A large one is a row of pages, which hangs from a chunk.
"""

import secrets
import threading
import time
import weakref
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice

import numpy as np

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.project.store import codec, faults, pages
from linkreview.project.store.database import Database
from linkreview.project.store.stored_array import StoredArray, note_saved, saved_name

_RECENT_PAGES = 2048
_PAGES_AT_ONCE = 32
_DELETE_SOME_PAGES = """
DELETE FROM pages WHERE rowid IN (SELECT rowid FROM pages WHERE digest = ? LIMIT ?) RETURNING length(data)
"""


@dataclass(eq=False)
class Packed:
    """A value whose chunks are in the file already, so that giving it a name takes no time."""

    body: bytes = b""
    digests: set[bytes] = field(default_factory=set)


class Chunks:
    """A chunk stays while a document uses it, a packed value awaits its name, or a stored array may yet read it."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._unnamed: weakref.WeakSet[Packed] = weakref.WeakSet()
        self._arrays: list[weakref.ref[StoredArray]] = []
        # Whether unused chunks are deleted in the background, and those that a sweep left because they were still held.
        self.sweeps = True
        self._spared: set[bytes] = set()
        self._sweeper: threading.Thread | None = None
        self.recent_page = lru_cache(_RECENT_PAGES)(self._page)

    def pack(self, value: object, progress: Progress, frozen: bool) -> Packed:
        """As `Project.pack`."""
        packed = Packed()
        chunks: dict[bytes, bytes] = {}
        rows: list[tuple[bytes, int, int, bytes]] = []

        def flush(least: int = 0) -> None:
            progress.check()
            if sum(map(len, chunks.values())) + sum(len(row[-1]) for row in rows) >= (least or codec.CHUNK_BYTES):
                with self._database.writing() as connection:
                    self._hold(packed, chunks)
                    connection.executemany("INSERT OR IGNORE INTO chunks VALUES (?, ?)", chunks.items())
                    connection.executemany("INSERT INTO pages VALUES (?, ?, ?, ?)", rows)
                chunks.clear()
                rows.clear()

        def keep(chunk: bytes) -> bytes:
            name = codec.digest(chunk)
            chunks[name] = chunk
            flush()
            return name

        def keep_large(array: np.ndarray) -> bytes:
            numbers = range(-(-array.size // pages.items_on_a_page(array.dtype)))
            with self._database.changing:
                name = saved_name(array) if frozen else b""
                if self._database.rows("SELECT count(*) FROM pages WHERE digest = ?", name) == [(len(numbers),)]:
                    self._hold(packed, [name])
                    return name
            name, array = keep(secrets.token_bytes(16)), np.asarray(array)

            def rows_from(start: int) -> list[tuple[bytes, int, int, bytes]]:
                some = numbers[start : start + _PAGES_AT_ONCE]
                made = zip(some, pages.compressed(array, some), strict=True)
                return [(name, number, pages.checksum(name, number, page), page) for number, page in made]

            for some in progress.map(rows_from, numbers[::_PAGES_AT_ONCE]):
                rows.extend(some)
                flush()
            if frozen:
                flush(1)
                note_saved(array, name)
            return name

        with faults.in_words(self._database.path):
            packed.body = codec.encode(value, keep, keep_large)
        flush(1)
        return packed

    def chunk(self, name: bytes) -> bytes:
        found = self._database.rows("SELECT data FROM chunks WHERE digest = ?", name)
        if not found or codec.digest(found[0][0]) != name:
            raise faults.damaged(self._database.path)
        return bytes(found[0][0])

    def array(self, name: bytes, dtype: np.dtype, shape: tuple[int, ...]) -> StoredArray:
        array = StoredArray(self, name, dtype, shape)
        self._arrays = [*(other for other in self._arrays if other() is not None), weakref.ref(array)]
        return array

    def read(
        self, name: bytes, wanted: Iterable[tuple[int, np.ndarray]], each: Callable[[int], None] | None = None
    ) -> None:
        """Fill each array with the page of that number. With `each`, that is called after every page in turn."""
        with self._database.even_if_closed() as database:
            fetched = ((_checked_page(database, name, number), number, items) for number, items in wanted)
            if each is None:
                # Only this thread fetches, since it may be holding the file.
                for _ in Progress().map(_expand_all, iter(lambda: list(islice(fetched, _PAGES_AT_ONCE)), [])):
                    pass
                return
            for page, number, items in fetched:
                pages.expand(page, items)
                each(number)

    def named(self, values: Iterable[Packed], released: bool) -> None:
        """Documents now use these values. If any others were `released` by that, their chunks are swept away."""
        self._unnamed -= set(values)
        if self.sweeps and (released or (self._spared and self._spared - self._held())):
            self._spared = set()
            self._sweeper = threading.Thread(target=self._sweep, args=(self._sweeper,), name="project sweeper")
            self._sweeper.start()

    def last_sweep(self) -> None:
        if self._sweeper:
            self._sweeper.join()
        self._unnamed.clear()
        self._arrays.clear()
        self._sweep()
        self.recent_page.cache_clear()

    def _page(self, name: bytes, number: int, dtype: np.dtype, length: int) -> np.ndarray:
        items = np.empty(length, dtype)
        self.read(name, [(number, items)], lambda _: None)
        return items

    def _hold(self, packed: Packed, digests: Iterable[bytes]) -> None:
        self._unnamed.add(packed)
        packed.digests.update(digests)

    def _held(self) -> set[bytes]:
        arrays = (array.name for each in self._arrays if (array := each()) is not None)
        return set(arrays).union(*(packed.digests for packed in self._unnamed))

    def _sweep(self, earlier: threading.Thread | None = None) -> None:
        """Overwrite the chunks that nothing uses. If the disk refuses, the next sweep finds them again."""
        if earlier:
            earlier.join()
        if self._database.read_only:
            return
        with suppress(InputError):
            query = "SELECT digest FROM chunks WHERE digest NOT IN (SELECT digest FROM uses)"
            unused = [name for (name,) in self._database.rows(query)]
            while unused:
                self._free_some(unused)
                time.sleep(0.001)  # locks are not fair: let a waiting decision go first

    def _free_some(self, unused: list[bytes]) -> None:
        """One short transaction's worth, from the end of the list. A chunk goes after the pages that hang from it."""
        rows, freed = self._database.rows, 0
        with self._database.writing():
            held = self._held()
            while unused and freed < codec.CHUNK_BYTES:
                name = unused.pop()
                if rows("SELECT 1 FROM uses WHERE digest = ?", name):
                    continue
                if name in held:
                    self._spared.add(name)
                    continue
                if sizes := rows(_DELETE_SOME_PAGES, name, _PAGES_AT_ONCE):
                    unused.append(name)
                else:
                    sizes = rows("DELETE FROM chunks WHERE digest = ? RETURNING length(data)", name)
                freed += sum(size for (size,) in sizes)


def _checked_page(database: Database, name: bytes, number: int) -> bytes:
    found = database.rows("SELECT checksum, data FROM pages WHERE digest = ? AND number = ?", name, number)
    if not found and database.read_only:
        raise InputError(f"{database.path} has been changed since it was opened here. Open it again.")
    if not found or found[0][0] != pages.checksum(name, number, found[0][1]):
        raise faults.damaged(database.path)
    return bytes(found[0][1])


def _expand_all(fetched: list[tuple[bytes, int, np.ndarray]]) -> None:
    for page, _, items in fetched:
        pages.expand(page, items)
