"""An array that stays in the project's file, and stands in for the array itself."""

import math
import threading
import weakref
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Any, Protocol

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from linkreview.core.arrays import Ints
from linkreview.project.store.pages import items_on_a_page

# Up to this many pages are asked for at once by a screen, and are worth keeping. More are a stage's, which passes on.
_FEW_PAGES = 64
# So few items are quicker to fetch one by one.
_FEW_ITEMS = 24
# Picking out more than this share of the items is slower than reading them all.
_LARGEST_SHARE = 1 / 16
# The names under which arrays in memory have been saved, by the arrays' identities.
_saved: dict[int, bytes] = {}


class Source(Protocol):
    def read(
        self, name: bytes, pages: Iterable[tuple[int, np.ndarray]], each: Callable[[int], None] | None = None
    ) -> None: ...
    def recent_page(self, name: bytes, number: int, dtype: np.dtype, length: int) -> np.ndarray: ...


class StoredArray(NDArrayOperatorsMixin):
    """Indexing its first axis, or `take`, reads only the pages that hold those items.

    Anything else reads it whole, once. A kernel must be handed `np.asarray` of it.
    """

    def __init__(self, source: Source, name: bytes, dtype: np.dtype, shape: tuple[int, ...]) -> None:
        self.source, self.name, self.dtype, self.shape = source, name, dtype, shape
        self.size, self.ndim = math.prod(shape), len(shape)
        self.in_memory: np.ndarray | None = None
        self._step, self._pages_passed = items_on_a_page(dtype), 0
        self._loading = threading.Lock()
        self._original: StoredArray | None = None

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """It passes for an array, for msgspec's check of a field's type and for code that tells arrays from columns."""
        return np.ndarray

    __hash__ = object.__hash__

    def __len__(self) -> int:
        return self.shape[0]

    def in_shape(self, shape: tuple[int, ...]) -> "StoredArray":
        """The same items, which are brought into memory only once."""
        other = StoredArray(self.source, self.name, self.dtype, shape)
        other._original = self
        return other

    def whole(self) -> np.ndarray:
        with self._loading:
            if self.in_memory is None and self._original is not None:
                self.in_memory = self._original.whole().reshape(self.shape)
            if self.in_memory is None:
                flat, starts = np.empty(self.size, self.dtype), range(0, self.size, self._step)
                pages = ((number, flat[start : start + self._step]) for number, start in enumerate(starts))
                self.source.read(self.name, pages)
                note_saved(flat, self.name)
                self.in_memory = flat.reshape(self.shape)
        return self.in_memory

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.whole(), dtype, copy=copy)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return getattr(ufunc, method)(*(x.whole() if type(x) is StoredArray else x for x in inputs), **options)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.whole(), name)

    def __iter__(self) -> Any:
        return iter(self.whole())

    def __reduce_ex__(self, protocol: Any) -> Any:
        return self.whole().__reduce_ex__(protocol)

    def __getitem__(self, index: Any) -> Any:
        if self.in_memory is not None:
            return self.in_memory[index]
        if isinstance(index, slice):
            rows = range(len(self))[index]
            if len(rows) <= _LARGEST_SHARE * len(self):
                return self.take(np.arange(rows.start, rows.stop, rows.step), 0)
        is_rows = isinstance(index, int | np.integer | list | np.ndarray) and np.asarray(index).dtype.kind in "iu"
        return self.take(index, 0) if is_rows else self.whole()[index]

    def take(self, indices: Any, axis: int | None = None) -> Any:
        shape, indices = (self.size,) if axis is None else self.shape, np.asarray(indices, np.int64)
        place = (axis or 0) % len(shape)
        before, length, after = shape[:place], shape[place], shape[place + 1 :]
        if self.in_memory is not None or indices.size > _LARGEST_SHARE * length:
            return self.whole().take(indices, axis)
        if length == self.size and indices.size <= _FEW_ITEMS:
            items = np.array([self._item(range(length)[index]) for index in indices.ravel().tolist()], self.dtype)
        else:
            if indices.size and not -length <= indices.min() <= indices.max() < length:
                raise IndexError(f"An index is outside an axis of length {length}.")
            rows = np.arange(math.prod(before))[:, None] * length + indices.ravel() % length
            items = self._items((rows[:, :, None] * math.prod(after) + np.arange(math.prod(after))).ravel())
        return items.reshape((*before, *indices.shape, *after))[()]

    def _item(self, place: int) -> Any:
        number, within = divmod(place, self._step)
        return self.source.recent_page(self.name, number, self.dtype, self._length_of(number))[within]

    def _items(self, places: Ints) -> np.ndarray:
        """By their places in the flattened array."""
        order, items = np.argsort(places), np.empty(len(places), self.dtype)
        pages, within = np.divmod(places[order], self._step)
        starts = [*np.flatnonzero(np.diff(pages, prepend=-1)).tolist(), len(pages)]
        spans = {int(pages[start]): slice(start, stop) for start, stop in pairwise(starts)}
        if len(spans) <= _FEW_PAGES:
            for number, span in spans.items():
                page = self.source.recent_page(self.name, number, self.dtype, self._length_of(number))
                items[order[span]] = page[within[span]]
            return items
        # An array that has been gone through once already is likely to be gone through again.
        if self._pages_passed * self._step >= self.size:
            return np.asarray(self.whole().take(places))
        self._pages_passed += len(spans)
        page = np.empty(self._step, self.dtype)

        def pick(number: int) -> None:
            items[order[spans[number]]] = page[within[spans[number]]]

        self.source.read(self.name, ((number, page[: self._length_of(number)]) for number in spans), pick)
        return items

    def _length_of(self, page: int) -> int:
        return min(self._step, self.size - page * self._step)


def note_saved(array: np.ndarray, name: bytes) -> None:
    owner = _owner(array)
    _saved[id(owner)] = name
    weakref.finalize(owner, _saved.pop, id(owner), None)


def saved_name(array: Any) -> bytes:
    """The name that its pages were last given, in any project; empty if it has not been saved."""
    return array.name if type(array) is StoredArray else _saved.get(id(_owner(array)), b"")


def _owner(array: np.ndarray) -> np.ndarray:
    """The array of which this is only another shape, or else itself."""
    base = array.base
    if isinstance(base, np.ndarray) and (base.size, base.dtype) == (array.size, array.dtype):
        return base if base.flags.c_contiguous and array.flags.c_contiguous else array
    return array
