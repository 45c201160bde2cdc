"""64-bit hashes of texts and of their combinations, and a hash table that numbers them."""

from collections.abc import Sequence

import numpy as np

from linkreview.core.arrays import Ints, for_kernel
from linkreview.core.kernels import kernel
from linkreview.engine.records.strings import Strings


def hashes(texts: Sequence[str]) -> Ints:
    """The same in every run and on every machine; 0 for an empty text."""
    characters, offsets = Strings.of(texts).buffers()
    return span_hashes(characters, offsets[:-1], offsets[1:])


def span_hashes(characters: Ints, starts: Ints, stops: Ints) -> Ints:
    result = np.zeros(len(starts), np.int64)
    _hash_texts(characters, starts, stops, result)
    return result


def combined(first: Ints, second: Ints) -> Ints:
    """One hash for two, in order. It is 0 where either is."""
    result = np.empty(len(first), np.int64)
    _combine(np.ascontiguousarray(first, np.int64), np.ascontiguousarray(second, np.int64), result)
    return result


def fold(keys: Ints, hashes: Ints, codes: Ints, rows: Ints) -> None:
    """Combines each of `keys`, in place, with `hashes[codes[row]]` for its row."""
    _fold(keys, for_kernel(hashes, np.int64), for_kernel(codes, np.int32), for_kernel(rows, np.int32))


class Numbering:
    """Numbers keys from 0, in the order in which they are first added. The key 0 has the number -1.

    It has room for the `expected` keys from the start. The more room it has to spare, the quicker it finds a key.
    """

    def __init__(self, expected: int = 0) -> None:
        self._keys = np.empty(expected, np.int64)
        self._slots = np.zeros(1 << (2 * expected).bit_length(), np.int32)
        self._size = 0

    def __len__(self) -> int:
        return self._size

    @property
    def keys(self) -> Ints:
        return self._keys[: self._size]

    def add(self, keys: Ints) -> Ints:
        numbers = np.empty(len(keys), np.int32)
        done = 0
        while done < len(keys):
            if self._size == len(self._keys):
                self._grow(max(4 * self._size, min(len(keys), 1 << 15)))
            read, self._size = _number(keys[done:], self._slots, self._keys, self._size, True, numbers[done:])
            done += read
        return numbers

    def find(self, keys: Ints) -> Ints:
        """-1 for a key that was never added."""
        numbers = np.empty(len(keys), np.int32)
        _number(keys, self._slots, self._keys, self._size, False, numbers)
        return numbers

    def _grow(self, capacity: int) -> None:
        known = self.keys
        self._keys = np.empty(capacity, np.int64)
        self._slots = np.zeros(1 << (2 * capacity - 1).bit_length(), np.int32)
        _number(known, self._slots, self._keys, 0, True, np.empty(len(known), np.int32))


def renumbered(numbers: Ints) -> tuple[Ints, Ints]:
    """The distinct numbers, as they first appear, and each one's place among them. None may be negative.

    Unlike the places that sorting gives, these do not depend on how the records happened to be numbered.
    """
    numbering = Numbering(len(numbers))
    places = numbering.add(numbers + np.int64(1))
    return numbering.keys - 1, places


def compact(numbers: Ints) -> Ints:
    """The numbers, `renumbered` only if they are too large to index an array of about their own length."""
    return numbers if numbers.max(initial=0) < 4 * len(numbers) + 100_000 else renumbered(numbers)[1]


def representatives(numbers: Ints, size: int) -> Ints:
    """For each number below `size`, one place where it stands."""
    places = np.zeros(size + 1, np.int64)
    places[numbers] = np.arange(len(numbers))
    return places[:size]


def unique_matches(keys_a: Ints, keys_b: Ints) -> Ints:
    """(2, matches): the places in each array of the keys, other than 0, that stand exactly once in both."""
    numbering = Numbering()
    sides = numbering.add(keys_a), numbering.find(keys_b)
    alone = np.all([np.bincount(numbers + 1, minlength=len(numbering) + 1)[1:] == 1 for numbers in sides], axis=0)
    return np.array([representatives(numbers, len(numbering))[alone] for numbers in sides])


@kernel
def _scrambled(value: int) -> int:
    value = (value ^ ((value >> 31) & 0x1FFFFFFFF)) * 0x7FB5D329728EA185
    value = (value ^ ((value >> 27) & 0x1FFFFFFFFF)) * 0x2545F4914F6CDD1D
    return value ^ ((value >> 33) & 0x7FFFFFFF)


@kernel
def _hash_texts(characters: Ints, starts: Ints, stops: Ints, result: Ints) -> None:
    for text in range(len(result)):
        value = result[text]
        for place in range(starts[text], stops[text]):
            value = _scrambled(value + characters[np.uint64(place)])
        result[text] = value


@kernel
def _both(first: int, second: int) -> int:
    return _scrambled(_scrambled(first) + second) if first != 0 and second != 0 else 0


@kernel
def _combine(first: Ints, second: Ints, result: Ints) -> None:
    for i in range(len(result)):
        result[i] = _both(first[i], second[i])


@kernel
def _fold(keys: Ints, hashes: Ints, codes: Ints, rows: Ints) -> None:
    for i in range(len(keys)):
        keys[i] = _both(keys[i], hashes[np.uint32(codes[np.uint32(rows[i])])])


@kernel
def _number(keys: Ints, slots: Ints, known: Ints, size: int, adding: bool, numbers: Ints) -> tuple[int, int]:
    """Open addressing. Stops early when `known` is full; returns the keys read and the new size."""
    mask = len(slots) - 1
    for i in range(len(keys)):
        key = keys[i]
        slot = ((key * 0x2545F4914F6CDD1D) >> 32) & mask
        while slots[slot] != 0 and known[slots[slot] - 1] != key:
            slot = (slot + 1) & mask
        if slots[slot] == 0 and adding and key != 0:
            if size == len(known):
                return i, size
            known[size] = key
            size += 1
            slots[slot] = size
        numbers[i] = slots[slot] - 1
    return len(keys), size
