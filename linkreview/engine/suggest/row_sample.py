"""A bounded sample of rows that is the same whatever order the rows are in."""

import zlib

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.engine.records.table import Table

SAMPLE_ROWS = 2000
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def sample_rows(table: Table, size: int = SAMPLE_ROWS) -> Ints:
    """Rows chosen and ordered by a hash of their values, so that any first few are a random sample too."""
    hashes = np.zeros(len(table), np.uint64)
    variety = 1
    # Columns with few values are cheap to hash, and together soon tell nearly all rows apart.
    for name in sorted(table.columns, key=lambda name: (len(table[name].values), name)):
        column = table[name]
        if variety > len(table) ** 3 and len(column.values) > 5 * size:
            break
        of_values = np.fromiter(map(zlib.crc32, map(str.encode, column.values)), np.uint64, len(column.values))
        hashes += of_values[column.codes]
        hashes *= _MIXER
        hashes ^= hashes >> np.uint64(29)
        variety *= len(column.values)
    limit = np.partition(hashes, size)[size] if len(table) > size else np.iinfo(np.uint64).max
    rows = np.flatnonzero(hashes <= limit)
    cells = zip(hashes[rows].tolist(), *(table[name].cells(rows) for name in sorted(table.columns)), rows, strict=True)
    return np.array([row[-1] for row in sorted(cells)[:size]], np.int32)
