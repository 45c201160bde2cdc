"""A number for each record that changes when its values change, and at no other time."""

import re
import unicodedata
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linkreview.core.arrays import Ints, for_kernel
from linkreview.core.kernels import kernel
from linkreview.engine.records.dates import read_dates
from linkreview.engine.records.strings import Bytes, Strings
from linkreview.engine.records.table import Table

Hashes = NDArray[np.uint64]
_WRITTEN_DATE = re.compile(r"\d{1,4}[-/. ]\w{1,9}[-/. ]\d{1,4}(?:[ T]00:00(?::00)?)?")
_DECIMAL = re.compile(r"-?\d+[.,]\d+")
# In RE2's syntax, quick tests that pass all that the exact ones do. Normalising changes nothing below U+0300.
_MAY_BE_DATE = r"^\pN{1,4}[-/. ][^-/. ]{1,9}[-/. ]\pN"
_MAY_BE_DECIMAL = r"^-?\pN+[.,]\pN+$"
_MAY_BE_DECOMPOSED = r"[^\x00-\x{2ff}\x{400}-\x{482}]"


def fingerprints(table: Table, columns: Iterable[str] | None = None) -> Hashes:
    """The order of rows and columns, blank cells, and the way a format spells dates and numbers all count for nothing.

    Projects hold these numbers, so the recipe can never change.
    """
    total = np.zeros(len(table), np.uint64)
    for name in table.columns if columns is None else columns:
        column = table[name]
        salt, hashes = np.zeros(1, np.uint64), np.empty(len(column.values), np.uint64)
        _hash(*Strings.of([name.casefold()]).buffers(), salt)
        _hash(*_canonical(column.values).buffers(), hashes)
        _add(hashes, salt[0], for_kernel(column.codes, np.int32), total)
    return total


def _canonical(values: Strings) -> Strings:
    if not values.isascii():
        which = values.matching(_MAY_BE_DECOMPOSED)
        values = values.replaced(which, map(partial(unicodedata.normalize, "NFC"), values[which]))
    if any((values.data == ord(mark)).any() for mark in ".,"):
        which = values.matching(_MAY_BE_DECIMAL)
        values = values.replaced(which, map(_shortest, values[which]))
    if any(map(_WRITTEN_DATE.fullmatch, values[:1000])):
        which = values.matching(_MAY_BE_DATE)
        which[which] = [bool(_WRITTEN_DATE.fullmatch(value)) for value in values[which]]
        dates = read_dates(values[which])
        if dates.settled:
            which[which] = dates.valid
            values = values.replaced(which, np.array(dates.iso(), object)[dates.valid])
    return values


def _shortest(value: str) -> str:
    return value.replace(",", ".").rstrip("0").rstrip(".") if _DECIMAL.fullmatch(value) else value


@kernel
def _hash(data: Bytes, offsets: Ints, hashes: Hashes) -> None:
    """The sum of a scrambled number for each character in its place; 0 for ""."""
    for text in range(len(hashes)):
        total, place, at = np.uint64(0), 0, offsets[text]
        while at < offsets[text + 1]:
            character = np.int64(data[at])
            following = 0 if character < 0xC0 else 1 if character < 0xE0 else 2 if character < 0xF0 else 3
            if following:
                character &= 0x3F >> following
            for step in range(following):
                character = character << 6 | data[at + 1 + step] & 0x3F
            place, at = place + 1, at + 1 + following
            total += _mixed(np.uint64(character | place << 32))
        hashes[text] = total


@kernel
def _add(hashes: Hashes, salt: Any, codes: Ints, total: Hashes) -> None:
    for row in range(len(codes)):
        number = hashes[codes[row]]
        if number:
            total[row] += _mixed(number ^ _mixed(salt))


@kernel
def _mixed(number: Any) -> Any:
    """The finishing steps of SplitMix64."""
    number = (number ^ number >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    number = (number ^ number >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return number ^ number >> np.uint64(31)
