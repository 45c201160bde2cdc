"""Which records of a file share a household."""

from functools import reduce

import numpy as np

from linkreview.core.arrays import Flags, Ints
from linkreview.core.settings import Settings
from linkreview.core.settings.design import Side
from linkreview.engine.compare.comparators import COMPARATORS
from linkreview.engine.compare.hashes import Numbering, combined, hashes
from linkreview.engine.compare.values import blanked
from linkreview.engine.records.table import Table

_SHARED_BY_HOUSEMATES = 0.8


def household_numbers(table: Table, settings: Settings, side: Side) -> Ints:
    """(records,): each record's household, numbered from 0 without gaps. `table` is the file as it is compared.

    The key's columns are compared in tidy form. A record with a blank in its key lives alone, as does everyone if
    there is no key; but a part that whole households lack, such as the number of a flat, may be blank.
    """
    parts = [_tidy_hashes(table, name, settings, side) for name in getattr(settings, side).household or ()]
    if not parts:
        return np.arange(len(table), dtype=np.int32)
    filled = [np.where(part == 0, 1, part) for part in parts]
    alone = np.all([part == 0 for part in parts], axis=0)
    for number, part in enumerate(parts):
        if not _is_optional(part == 0, filled[:number] + filled[number + 1 :]):
            alone |= part == 0
    numbering = Numbering()
    numbers = numbering.add(reduce(combined, filled) * ~alone)
    return np.where(alone, len(numbering) + np.cumsum(alone) - 1, numbers).astype(np.int32)


def _tidy_hashes(table: Table, name: str, settings: Settings, side: Side) -> Ints:
    fields = [field for field in settings.fields or () if name in getattr(field, side)]
    column = blanked(table[name], [value for field in fields for value in field.missing or ()])
    values = column.values.tolist()
    is_prose = 2 * sum(" " in value for value in values) > len(values)
    kinds = (field.kind for field in fields if field.kind in ("address", "postcode"))
    return hashes(COMPARATORS[next(kinds, "address" if is_prose else "code")].tidy(values))[column.codes]


def _is_optional(blank: Flags, others: list[Ints]) -> bool:
    """Whether those who share the rest of the key with a record that lacks this part nearly always lack it too."""
    if not others or not blank.any():
        return False
    groups = Numbering().add(reduce(combined, others))
    mates, blank_mates = (np.bincount(groups, weights)[groups[blank]] - 1 for weights in (None, blank))
    return bool(mates.any() and np.mean(blank_mates[mates > 0] / mates[mates > 0]) > _SHARED_BY_HOUSEMATES)
