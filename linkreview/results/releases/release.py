"""A signed release, as the project keeps it. The names of the fields are part of the project's format."""

from dataclasses import dataclass, replace

import numpy as np

from linkreview.core.arrays import Floats, Texts
from linkreview.core.errors import InputError
from linkreview.engine.records.table import Column
from linkreview.project.documents import Document
from linkreview.project.linkage import Linkage
from linkreview.project.record_map import RecordMaps
from linkreview.results.writers.cells import Columns


@dataclass(frozen=True)
class Release:
    """`outstanding` is what was unfinished when it was signed.

    `population` is the estimate then, with the two ends of its interval. It is empty if there was none.
    """

    number: int
    time: str
    signer: str
    note: str
    links: int
    outstanding: tuple[str, ...]
    population: tuple[float, ...] = ()


@dataclass(frozen=True, eq=False)
class ReleasedLinks:
    """The exported columns as they were, and the keys that find the same records in a later delivery."""

    order: tuple[str, ...]
    texts: dict[str, Column]
    numbers: dict[str, Floats]
    keys_a: Texts
    keys_b: Texts

    @classmethod
    def of(cls, columns: Columns, keys_a: Texts, keys_b: Texts) -> "ReleasedLinks":
        texts, numbers = {}, {}
        for name, cells in columns.items():
            if isinstance(cells, np.ndarray) and cells.dtype != object:
                numbers[name] = cells
            else:
                texts[name] = cells if isinstance(cells, Column) else Column.of(cells)
        return cls(tuple(columns), texts, numbers, keys_a, keys_b)

    @property
    def columns(self) -> Columns:
        return {name: self.texts[name] if name in self.texts else self.numbers[name] for name in self.order}

    def rekeyed(self, maps: RecordMaps) -> "ReleasedLinks":
        return replace(self, keys_a=maps[0].keys(self.keys_a), keys_b=maps[1].keys(self.keys_b))


RELEASES: Document[Release] = Document("release/", Release)
RELEASED_LINKS = Document("released-links/", ReleasedLinks, ReleasedLinks.rekeyed)


def releases(linkage: Linkage) -> list[Release]:
    """Oldest first. They are there even while the results are out of date."""
    return [each for number in range(RELEASES.count(linkage)) if (each := RELEASES.read(linkage, number + 1))]


def released_links(linkage: Linkage, number: int) -> ReleasedLinks:
    if not (RELEASES.read(linkage, number) and (links := RELEASED_LINKS.read(linkage, number))):
        raise InputError(f"There is no release {number}: this project has {len(releases(linkage))}.")
    return links
