"""Which records of a file share a household."""

from functools import reduce

import numpy as np

from linkreview.core.arrays import Flags, Ints, stretches
from linkreview.core.groups import looked_up, tally
from linkreview.core.progress import Progress
from linkreview.core.settings import Settings
from linkreview.core.settings.design import Side
from linkreview.engine.compare.comparators import COMPARATORS
from linkreview.engine.compare.hashes import Numbering
from linkreview.engine.compare.spans import BATCH, Spans, batches
from linkreview.engine.compare.values import blanked
from linkreview.engine.records.table import Table

_SHARED_BY_HOUSEMATES = 0.8


def household_numbers(table: Table, settings: Settings, side: Side, progress: Progress | None = None) -> Ints:
    """(records,): each record's household, numbered from 0 without gaps. `table` is the file as it is compared.

    The key's columns are compared in tidy form. A record with a blank in its key lives alone, as does everyone if
    there is no key; but a part that whole households lack, such as the number of a flat, may be blank.
    """
    key = getattr(settings, side).household or ()
    parts = [_tidy_numbers(table, name, settings, side, progress or Progress()) for name in key]
    if not parts:
        return np.arange(len(table), dtype=np.int32)
    alone = reduce(np.logical_and, (part < 0 for part in parts))
    for number, part in enumerate(parts):
        if not _is_optional(part < 0, parts[:number] + parts[number + 1 :]):
            alone |= part < 0
    numbers = reduce(lambda some, part: _numbers_of_both(some, part, alone), parts)
    numbers[alone] = numbers.max(initial=-1) + 1 + np.arange(np.count_nonzero(alone))
    return numbers


def _tidy_numbers(table: Table, name: str, settings: Settings, side: Side, progress: Progress) -> Ints:
    """(records,): the column's tidy values, numbered from 0 without gaps; -1 for a blank."""
    fields = [field for field in settings.fields or () if name in getattr(field, side)]
    column = blanked(table[name], [value for field in fields for value in field.missing or ()])
    values = column.values
    some = Spans.of(values.take(np.arange(0, len(values), len(values) // BATCH + 1)))
    is_prose = 2 * some.holds(" ").sum() > len(some)
    kinds = (field.kind for field in fields if field.kind in ("address", "postcode"))
    tidied = COMPARATORS[next(kinds, "address" if is_prose else "code")].tidied
    numbering, in_use = Numbering(len(values)), tally(column.codes, len(values)) > 0
    hashed = progress.map(lambda batch: tidied(Spans.of(batch.texts)).hashes() * in_use[batch.places], batches(values))
    return looked_up(np.concatenate([*map(numbering.add, hashed)]), column.codes)


def _numbers_of_both(first: Ints, second: Ints, left_out: Flags) -> Ints:
    """Numbers from 0 for the distinct pairs of two numbers, either of which may be -1; -1 for the records left out."""
    numbering, numbers = Numbering(len(first)), np.empty(len(first), np.int32)
    for rows in stretches(len(first), BATCH):
        numbers[rows] = numbering.add((first[rows] + np.int64(2) << 32 | second[rows] + 1) * ~left_out[rows])
    return numbers


def _is_optional(blank: Flags, others: list[Ints]) -> bool:
    """Whether those who share the rest of the key with a record that lacks this part nearly always lack it too."""
    if not others or not blank.any():
        return False
    nobody = np.zeros(len(blank), bool)
    groups = reduce(lambda some, part: _numbers_of_both(some, part, nobody), others) + 1
    theirs, size = groups[blank], int(groups.max()) + 1
    mates, blank_mates = (tally(own, size)[theirs] - 1 for own in (groups, theirs))
    return bool(mates.any() and np.mean(blank_mates[mates > 0] / mates[mates > 0]) > _SHARED_BY_HOUSEMATES)
