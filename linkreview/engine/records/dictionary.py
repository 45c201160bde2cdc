"""Dictionary encoding of packed texts, a block at a time and without the GIL.

pyarrow's own cannot carry its table from one block to the next, and takes several times as long for ids.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types

from linkreview.core.arrays import Ints
from linkreview.core.kernels import kernel
from linkreview.engine.records.strings import STEP, Bytes, Strings

_WORD = 8
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_CODE_BITS = np.uint64(2**32 - 1)
# How many texts ahead the memory that a look-up needs is asked for.
_AHEAD = 12
intrinsic: Any = extending.intrinsic


class Dictionary:
    """Numbers the distinct texts from 0, in the order in which they first come.

    While each text is the last one again or sorts after it, as ids and household numbers do in a sorted file, no hash
    table is needed. After that there is one with linear probing, in which a slot holds half a hash and a code plus 1.
    """

    def __init__(self) -> None:
        self._count = 0
        self._data, self._offsets = np.empty(0, np.uint8), np.zeros(1, np.int64)
        self._slots = np.empty(0, np.uint64)

    def encode(self, texts: Strings) -> Ints:
        codes = np.empty(len(texts), np.int32)
        data, offsets = texts.buffers()
        for start in range(0, len(texts), STEP):
            ends = offsets[start : start + STEP + 1]
            step = np.concatenate([data[ends[0] : ends[-1]], np.zeros(_WORD, np.uint8)])
            self._encode(step, ends - ends[0], codes[start : start + STEP])
        return codes

    def values(self) -> Strings:
        """The distinct texts. The dictionary cannot be used after this."""
        del self._slots
        self._offsets.resize(self._count + 1, refcheck=False)
        self._data.resize(self._offsets[-1], refcheck=False)
        return Strings(self._data, self._offsets)

    def _encode(self, data: Bytes, offsets: Ints, codes: Ints) -> None:
        used = int(self._offsets[self._count])
        self._data = with_room(self._data, used, len(data))
        self._offsets = with_room(self._offsets, self._count + 1, len(codes))
        done = 0
        if not len(self._slots):
            done, self._count = _number(data, offsets, codes, self._data, self._offsets, self._count, self._slots)
        if done < len(codes):
            self._make_slots(self._count + len(codes) - done)
            rest = offsets[done:], codes[done:]
            _, self._count = _number(data, *rest, self._data, self._offsets, self._count, self._slots)

    def _make_slots(self, most: int) -> None:
        """Enough for `most` texts. Those already known are entered again, each written over itself."""
        if 3 * most < 2 * len(self._slots):
            return
        del self._slots
        self._slots = np.zeros(1 << (3 * most // 2).bit_length(), np.uint64)
        for start in range(0, self._count, STEP):
            offsets = self._offsets[start : min(start + STEP, self._count) + 1]
            codes = np.empty(len(offsets) - 1, np.int32)
            _number(self._data, offsets, codes, self._data, self._offsets, start, self._slots)


def distinct(texts: Strings) -> tuple[Ints, Strings]:
    """The code of each text, and the distinct texts in the order in which they first come."""
    dictionary = Dictionary()
    return dictionary.encode(texts), dictionary.values()


def with_room(array: np.ndarray, used: int, more: int) -> np.ndarray:
    """An array that starts as this one does. Room that is never written takes no memory."""
    if used + more <= len(array):
        return array
    larger = np.empty((4 if array.nbytes < 2**26 else 2) * used + more, array.dtype)
    larger[:used] = array[:used]
    return larger


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [arguments[1]])


@intrinsic
def _load(_: Any, array: Any, place: Any) -> Any:
    """The eight bytes from that place, as one number."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.bitcast(_address(context, builder, signature, arguments), ir.IntType(64).as_pointer())
        return builder.load(address, align=1)

    return types.uint64(array, types.int64), generate


@intrinsic
def _prefetch(_: Any, array: Any, place: Any) -> Any:
    """Have the processor start to fetch that item."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.bitcast(_address(context, builder, signature, arguments), ir.IntType(8).as_pointer())
        reading, into_every_cache, as_data = (ir.IntType(32)(number) for number in (0, 3, 1))
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[reading.type] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, reading, into_every_cache, as_data])
        return context.get_dummy_value()

    return types.void(array, types.int64), generate


@kernel
def _number(
    data: Bytes, offsets: Ints, codes: Ints, known: Bytes, ends: Ints, count: int, slots: Any
) -> tuple[int, int]:
    """Fill in `codes`, and add new texts to the `count` that are in `known` and `ends`. Gives how many were done, and
    the new count. With no `slots`, it stops at the first text that is out of order.

    Both `data` and `known` have eight bytes to spare, since they are read eight at a time.
    """

    def word(array: Bytes, start: int, at: int, size: int) -> Any:
        """Without the bytes past the text's end."""
        return _load(array, start + at) << np.uint64(8 * max(at + _WORD - size, 0))

    rows, last_slot = len(codes), len(slots) - 1
    hashes = np.empty(rows if last_slot > 0 else 0, np.uint64)
    for row in range(len(hashes)):
        start, size = offsets[row], offsets[row + 1] - offsets[row]
        mixed = np.uint64(size) * _MULTIPLIER
        for at in range(0, size, _WORD):
            mixed ^= word(data, start, at, size)
            mixed = (mixed ^ mixed >> _HALF) * _MULTIPLIER
        mixed = (mixed ^ mixed >> _HALF) * _MULTIPLIER
        hashes[row] = mixed ^ mixed >> _HALF
    for row in range(rows):
        start, size, code = offsets[row], offsets[row + 1] - offsets[row], count
        if last_slot > 0:
            if row + 2 * _AHEAD < rows:
                _prefetch(slots, np.int64(hashes[row + 2 * _AHEAD]) & last_slot)
                _prefetch(ends, np.int64(slots[np.int64(hashes[row + _AHEAD]) & last_slot] & _CODE_BITS))
            slot, half = np.int64(hashes[row]) & last_slot, hashes[row] & ~_CODE_BITS
            while slots[slot]:
                if slots[slot] & ~_CODE_BITS == half:
                    other: Any = np.int64(slots[slot] & _CODE_BITS) - 1
                    same = ends[other + 1] - ends[other] == size
                    for at in range(0, size * same, _WORD):
                        same &= word(data, start, at, size) == word(known, ends[other], at, size)
                    if same:
                        code = other
                        break
                slot = (slot + 1) & last_slot
            slots[slot] = half | np.uint64(code + 1)
        elif count:
            later, at = size - (ends[count] - ends[count - 1]), 0
            while not later and at < size:
                later = np.int64(data[start + at]) - np.int64(known[ends[count - 1] + at])
                at += 1
            if later < 0:
                return row, count
            code = count - (later == 0)
        codes[row] = code
        if code == count:
            end = ends[count]
            for at in range(size):
                known[np.uint64(end + at)] = data[np.uint64(start + at)]
            count += 1
            ends[count] = end + size
    return rows, count
