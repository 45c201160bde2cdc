"""Columns and texts whose arrays stay in the project's file, and bringing such arrays into memory."""

from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

import numpy as np

from linkreview.core.arrays import Ints, run_places, running_total
from linkreview.engine.records.strings import Bytes, Strings
from linkreview.engine.records.table import Column
from linkreview.project.store.stored_array import StoredArray

Value = TypeVar("Value")
_LARGEST_SHARE = 1 / 64


def is_on_disk(array: object) -> bool:
    return type(array) is StoredArray and array.in_memory is None


class StoredStrings(Strings):
    def __init__(self, data: Bytes, offsets: Ints) -> None:
        self.stored = data, offsets

    def buffers(self) -> tuple[Bytes, Ints]:
        return np.asarray(self.stored[0]), np.asarray(self.stored[1])

    def __len__(self) -> int:
        return len(self.stored[1]) - 1

    def take(self, places: Ints) -> Strings:
        data, offsets = self.stored
        if not (is_on_disk(data) or is_on_disk(offsets)) or len(places) > _LARGEST_SHARE * len(self):
            return super().take(places)
        starts, ends = offsets[np.array([places, places + 1], np.int64)]
        if len(places) == 1:
            return Strings(data[starts[0] : ends[0]], np.array([0, ends[0] - starts[0]]))
        return Strings(data[run_places(starts, ends - starts)], running_total(ends - starts, np.int64))


class StoredColumn(Column):
    """Its `codes` are a real array, so that any kernel can take them."""

    _codes: Ints

    def __init__(self, column: Column) -> None:
        vars(self).update(_codes=column.codes, values=column.values, padded=column.padded)

    @property
    def codes(self) -> Ints:
        return np.asarray(self._codes)

    def codes_at(self, rows: Ints) -> Ints:
        return self._codes[rows]

    def __len__(self) -> int:
        return len(self._codes)


def with_stored_columns(value: Value) -> Value:
    """A value that has just been decoded, with each column that is on disk made a StoredColumn."""
    made: dict[tuple[int, int], Column] = {}

    def stored(item: Any) -> Any:
        if type(item) is Column and type(item.codes) is StoredArray:
            return made.setdefault((id(item.codes), id(item.values)), StoredColumn(item))
        return item

    return _rebuilt(value, stored)


def brought_in(value: Value) -> Value:
    """The value with real arrays in place of stored ones; the value itself if it has none."""
    return _rebuilt(value, lambda item: item.whole() if type(item) is StoredArray else item)


def has_arrays_on_disk(value: object) -> bool:
    return _rebuilt(value, lambda item: None if is_on_disk(item) else item) is not value


def _rebuilt(value: Any, change: Callable[[Any], Any]) -> Any:
    """A copy of each tuple, dictionary and dataclass in which `change` replaces something."""
    if isinstance(value, str | int | float):
        return value
    if (changed := change(value)) is not value or isinstance(value, Column):
        return changed
    if isinstance(value, tuple):
        parts: dict[Any, Any] = dict(enumerate(value))
    elif is_dataclass(value):
        parts = {field.name: getattr(value, field.name) for field in fields(value) if field.init}
    else:
        parts = dict(value) if isinstance(value, dict) else {}
    new = {key: _rebuilt(part, change) for key, part in parts.items()}
    if all(new[key] is part for key, part in parts.items()):
        return value
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(new.values())
    if isinstance(value, dict):
        return new
    return replace(value, **new)
