"""What the analyst gives besides settings. These classes are stored, so their field names are part of the format."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from linkreview.core.arrays import Ints, Texts, distinct
from linkreview.core.constraints import pair_keys, pairs_of_keys
from linkreview.core.errors import InputError
from linkreview.engine.records.id_pairs import read_pairs
from linkreview.engine.records.prepare import Records
from linkreview.engine.records.table import Table
from linkreview.project.record_map import RecordMaps


class Contents(NamedTuple):
    """What a file is known by once it has been moved or renamed: its size and SHA-256."""

    size: int
    checksum: str

    @classmethod
    def of(cls, path: Path) -> "Contents":
        with path.open("rb") as file:
            return cls(path.stat().st_size, hashlib.file_digest(file, "sha256").hexdigest())


class InputFile(NamedTuple):
    path: Path
    contents: Contents | None


@dataclass(frozen=True)
class NamedFile:
    """`path` is None for a table given in memory. Naming a file again gives a new `token`, so it is read again."""

    path: Path | None
    token: str


@dataclass(frozen=True, eq=False)
class Merged:
    """A file's table with its duplicates merged. It stands in for the file only while that is still `contents`.

    `removed` holds the records that were merged away, so that the verdicts on them can follow a new delivery.
    """

    contents: str
    table: Table
    token: str
    removed: Table | None = None


@dataclass(frozen=True, eq=False)
class GivenPairs:
    """Known links, by the records' keys so that they outlive sorting."""

    path: Path
    keys_a: Texts
    keys_b: Texts
    warnings: tuple[str, ...]
    token: str
    contents: Contents | None = None

    @classmethod
    def read(cls, path: Path, a: Records, b: Records, token: str) -> "GivenPairs":
        found = read_pairs(path, a, b)
        if found.total and not len(found.rows):
            raise InputError(" ".join([*found.warnings, "No pair is left. Check the ids, and the id columns chosen."]))
        pairs = pairs_of_keys(distinct(pair_keys(*found.rows.T)))
        keys_a, keys_b = a.keys(pairs[:, 0]), b.keys(pairs[:, 1])
        given = cls(path.absolute(), keys_a, keys_b, tuple(found.warnings), token, Contents.of(path))
        given._found[a] = pairs
        return given

    def rekeyed(self, maps: RecordMaps) -> "GivenPairs":
        a, b = maps
        if not (a.changes_keys or b.changes_keys):
            return self
        return replace(self, keys_a=a.keys(self.keys_a), keys_b=b.keys(self.keys_b))

    def rows(self, a: Records, b: Records) -> Ints:
        """The (n, 2) pairs whose records are both still there."""
        if a not in self._found:
            pairs = np.column_stack([a.rows_of_keys(self.keys_a), b.rows_of_keys(self.keys_b)]).astype(np.int32)
            self._found[a] = pairs[(pairs >= 0).all(axis=1)]
        return self._found[a]

    @cached_property
    def _found(self) -> WeakKeyDictionary[Records, Ints]:
        """By the records of A alone, since both files are always prepared together."""
        return WeakKeyDictionary()
