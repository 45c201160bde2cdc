"""Small comparisons for tests."""

from functools import reduce

import numpy as np

from linkreview.core.progress import Progress
from linkreview.core.settings import Settings
from linkreview.core.settings.estimation import ModelSettings
from linkreview.core.settings.fields_and_passes import Field
from linkreview.engine.compare.blocking import key_source
from linkreview.engine.compare.encode import encode
from linkreview.engine.compare.hashes import combined
from linkreview.engine.records.table import Table

NO_BANDS = ModelSettings(frequency=False)


def field(name, kind, **options):
    return Field(name, (name,), (name,), kind, **options)


def compared(a, b, *fields, model=NO_BANDS):
    return encode(Table.of("a.csv", a), Table.of("b.csv", b), Settings(fields=fields, model=model), Progress())


def named_levels(comparison, rows_a, rows_b):
    levels = comparison.levels(np.array(rows_a), np.array(rows_b))
    return [[own.level_names[level] for own, level in zip(comparison.fields, row, strict=True)] for row in levels]


def every_pair(comparison):
    return np.divmod(np.arange(comparison.n_a * comparison.n_b), comparison.n_b)


def record_keys(comparison, keys, side, rows):
    """One hash a record for all the keys of a pass; 0 if any of them is blank."""
    each = (encoded.key(part, side, rows) for encoded, part in (key_source(comparison, key) for key in keys))
    return reduce(combined, each, np.ones(len(rows), np.int64))
