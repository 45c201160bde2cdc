from collections import Counter

import numpy as np

from linkreview.results import tallies
from linkreview.results.tallies import combinations, cross_table, narrowed


def test_counting_in_pieces_gives_what_counting_one_by_one_does(monkeypatch):
    monkeypatch.setattr(tallies, "_PIECE", 64)
    rng, shape = np.random.default_rng(0), (200, 3)
    columns, kept = [narrowed(rng.integers(0, size, 2000)) for size in shape], rng.random(2000) < 0.7
    cells = list(zip(*(column.tolist() for column in columns), strict=True))
    table = cross_table(columns, shape, kept)
    assert {cell: count for cell, count in np.ndenumerate(table) if count} == Counter(
        cell for cell, counts in zip(cells, kept, strict=True) if counts
    )
    numbers, first = combinations(columns, shape)
    assert first[numbers].tolist() == list(map(cells.index, cells))
