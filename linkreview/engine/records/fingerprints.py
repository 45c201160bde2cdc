"""A number for each record that changes when its values change, and at no other time."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from linkreview.core.arrays import Texts
from linkreview.engine.records.dates import read_dates
from linkreview.engine.records.table import Table

Hashes = NDArray[np.uint64]
_STEP = 20_000
_WRITTEN_DATE = re.compile(r"\d{1,4}[-/. ]\w{1,9}[-/. ]\d{1,4}(?:[ T]00:00(?::00)?)?")
_DECIMAL = re.compile(r"-?\d+[.,]\d+")


def fingerprints(table: Table, columns: Iterable[str] | None = None) -> Hashes:
    """The order of rows and columns, blank cells, and the way a format spells dates and numbers all count for nothing.

    Projects hold these numbers, so the recipe can never change.
    """
    total = np.zeros(len(table), np.uint64)
    for name in table.columns if columns is None else columns:
        column = table[name]
        hashes = _hashed(_canonical(column.values.texts()))
        salt = _hashed([name.casefold()])
        total += np.where(hashes == 0, np.uint64(0), _mixed(hashes ^ _mixed(salt)))[column.codes]
    return total


def _canonical(values: Texts) -> Texts:
    for start in range(0, len(values), _STEP):
        step = values[start : start + _STEP]
        together = "".join(step)
        if not together.isascii():
            step[:] = [unicodedata.normalize("NFC", value) for value in step]
        if "." in together or "," in together:
            step[:] = [v.replace(",", ".").rstrip("0").rstrip(".") if _DECIMAL.fullmatch(v) else v for v in step]
    if any(map(_WRITTEN_DATE.fullmatch, values[:1000])):
        places = np.flatnonzero([bool(_WRITTEN_DATE.fullmatch(value)) for value in values])
        dates = read_dates(values[places])
        if dates.settled:
            values[places[dates.valid]] = np.array(dates.iso(), object)[dates.valid]
    return values


def _hashed(texts: Texts | list[str]) -> Hashes:
    """The sum of a scrambled number for each character in its place; 0 for ""."""
    hashes = np.zeros(len(texts), np.uint64)
    for start in range(0, len(texts), _STEP):
        step = texts[start : start + _STEP]
        lengths = np.fromiter(map(len, step), np.int64, len(step))
        ends = lengths.cumsum()
        characters = np.frombuffer("".join(step).encode("utf-32-le", "surrogatepass"), "<u4").astype(np.uint64)
        places = (np.arange(len(characters)) - np.repeat(ends - lengths, lengths) + 1).astype(np.uint64)
        sums = np.zeros(len(characters) + 1, np.uint64)
        np.cumsum(_mixed(characters | places << np.uint64(32)), out=sums[1:])
        hashes[start : start + _STEP] = sums[ends] - sums[ends - lengths]
    return hashes


def _mixed(numbers: Hashes) -> Hashes:
    """The finishing steps of SplitMix64."""
    numbers = (numbers ^ numbers >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    numbers = (numbers ^ numbers >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return numbers ^ numbers >> np.uint64(31)
