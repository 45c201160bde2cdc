"""Small comparisons for tests."""

import numpy as np

from linkreview.compare.encode import encode
from linkreview.core.progress import Progress
from linkreview.records.table import Table
from linkreview.settings import Settings
from linkreview.settings.comparison import Field
from linkreview.settings.estimation import ModelSettings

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
