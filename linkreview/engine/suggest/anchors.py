"""A few pairs of records that plainly match, which show how the two files' columns and codes correspond."""

from collections import Counter
from dataclasses import dataclass, field
from math import log

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.engine.compare.hashes import Numbering, combined, unique_matches
from linkreview.engine.suggest.column_pairs import Pairing, overlap
from linkreview.engine.suggest.headings import Role
from linkreview.engine.suggest.sketch import Sketch

ENOUGH_ANCHORS = 10
_MOST_ANCHORS = 600
_KEYS_TRIED = 3


@dataclass(frozen=True, eq=False)
class Anchors:
    """Rows of A and B. They guide suggestions only, and never reach the model."""

    a: Ints
    b: Ints
    _cells: dict[tuple[Sketch, bool], list[str]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.a)

    def values(self, a: Sketch, b: Sketch) -> list[tuple[str, str]]:
        for key, rows in (((a, True), self.a), ((b, False), self.b)):
            if key not in self._cells:
                self._cells[key] = key[0].cells_at(rows) if len(rows) else []
        return list(zip(self._cells[a, True], self._cells[b, False], strict=True))

    def filled(self, a: Sketch, b: Sketch) -> list[tuple[str, str]]:
        return [(x, y) for x, y in self.values(a, b) if x and y]

    def agreement(self, a: Sketch, b: Sketch) -> float:
        """Cohen's kappa, but never below 0."""
        return _kappa(self.filled(a, b))

    def translation(self, a: Sketch, b: Sketch) -> tuple[dict[str, str], float]:
        """For each code of B, the code of A that it plainly goes with; and the agreement once so translated."""
        pairs = self.filled(a, b)
        of_b = Counter(y for _, y in pairs)
        table = {y: x for (x, y), n in Counter(pairs).items() if n >= 3 and n > 0.65 * of_b[y]}
        return table, _kappa([(x, table.get(y, "")) for x, y in pairs])


def _kappa(pairs: list[tuple[str, str]]) -> float:
    if len(pairs) < ENOUGH_ANCHORS:
        return 0.0
    of_a, of_b = (Counter(side) for side in zip(*pairs, strict=True))
    chance = sum(n * of_b[value] for value, n in of_a.items()) / len(pairs) ** 2
    return max(0.0, (sum(x == y for x, y in pairs) / len(pairs) - chance) / max(1 - chance, 0.05))


def find_anchors(pairings: list[Pairing]) -> Anchors:
    """Sampled records of the smaller file that agree with just one record of the other on a key rare enough."""
    usable = [
        pairing
        for pairing in pairings
        if pairing.role not in (Role.HOUSEHOLD, Role.RECORD_ID) and overlap(pairing.a, pairing.b) > 0.02
    ]
    parts = [part for pairing in usable for part in _single_columns(pairing)]
    if not parts:
        return Anchors(np.empty(0, np.int32), np.empty(0, np.int32))
    a_is_small = len(parts[0][0].table) <= len(parts[0][1].table)
    sides = sorted((part if a_is_small else part[::-1] for part in parts), key=lambda part: -part[0].information)
    needed = log(len(sides[0][1].table)) + 5
    found: dict[int, int] = {}
    # Each key leaves out a different column, so that the anchors also show how often those columns differ.
    for omitted in range(min(_KEYS_TRIED, len(sides))):
        rest = sides[:omitted] + sides[omitted + 1 :] if len(sides) > 2 else sides
        enough = np.searchsorted(np.cumsum([small.information for small, _ in rest]), needed)
        found |= _unique_matches(rest[: max(2, int(enough) + 1)])
    chosen = sorted(found)[:_MOST_ANCHORS]
    small_rows, large_rows = sides[0][0].rows[chosen], np.array([found[at] for at in chosen], np.int32)
    return Anchors(small_rows, large_rows) if a_is_small else Anchors(large_rows, small_rows)


def _single_columns(pairing: Pairing) -> list[tuple[Sketch, Sketch]]:
    """Columns that can be matched as typed. Dates count only if both files write them alike."""
    a, b = pairing.a, pairing.b
    if len(a.columns) != len(b.columns):
        return []
    if len(a.columns) == 1 and a.role != Role.DATE:
        return [(a, b)]
    parts = [
        (Sketch.of(a.table, a.rows, x), Sketch.of(b.table, b.rows, y))
        for x, y in zip(a.columns, b.columns, strict=True)
    ]
    return [part for part in parts if overlap(*part) > 0.3]


def _unique_matches(key: list[tuple[Sketch, Sketch]]) -> dict[int, int]:
    """From positions in the smaller file's sample to rows of the larger file."""
    (small, large), *rest = key
    probes, wanted = small.hashes_at(small.rows) * (small.codes > 0), Numbering()
    wanted.add(probes)
    # Each column is looked at only in the rows that have agreed with some probe so far.
    rows = large.column.rows_with(wanted.find(large.value_hashes) >= 0)
    keys = large.hashes_at(rows)
    for small, large in rest:
        probes, wanted = combined(probes, small.hashes_at(small.rows) * (small.codes > 0)), Numbering()
        wanted.add(probes)
        keys = combined(keys, large.hashes_at(rows))
        agree = wanted.find(keys) >= 0
        rows, keys = rows[agree], keys[agree]
    places, found = unique_matches(probes, keys)
    return dict(zip(places.tolist(), rows[found].tolist(), strict=True))
