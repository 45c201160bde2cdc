"""A bounded sample of rows that is the same whatever order the rows are in."""

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.engine.records.checksums import checksums
from linkreview.engine.records.strings import STEP
from linkreview.engine.records.table import Table

SAMPLE_ROWS = 2000
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def sample_rows(table: Table) -> Ints:
    """Rows chosen and ordered by a hash of their values, so that any first few are a random sample too."""
    hashed, variety, size = [], 1, SAMPLE_ROWS
    # Columns with few values are cheap to hash, and together soon tell nearly all rows apart.
    for name in sorted(table.columns, key=lambda name: (len(table[name].values), name)):
        column = table[name]
        if variety > len(table) ** 3 and len(column.values) > 5 * size:
            break
        hashed.append((checksums(column.values), column.codes))
        variety *= len(column.values)
    rows, lowest, limit = np.empty(0, np.int64), np.empty(0, np.uint64), np.iinfo(np.uint64).max
    for start in range(0, len(table), STEP):
        hashes = np.zeros(min(STEP, len(table) - start), np.uint64)
        for of_values, codes in hashed:
            hashes += of_values.take(codes[start : start + STEP])
            hashes *= _MIXER
            hashes ^= hashes >> np.uint64(29)
        low = np.flatnonzero(hashes <= limit)
        rows, lowest = np.append(rows, start + low), np.append(lowest, hashes[low])
        if len(rows) > size:
            limit = np.partition(lowest, size)[size]
            rows, lowest = rows[lowest <= limit], lowest[lowest <= limit]
    if len(set(lowest.tolist())) == len(rows):
        return rows[np.argsort(lowest)[:size]].astype(np.int32)
    cells = zip(lowest.tolist(), *(table[name].cells(rows) for name in sorted(table.columns)), rows, strict=True)
    return np.array([row[-1] for row in sorted(cells)[:size]], np.int32)
