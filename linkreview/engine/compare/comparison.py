"""Two encoded files, which give the comparison vector of any pair of records."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from linkreview.core.arrays import Ints, Levels, for_kernel
from linkreview.core.settings import Settings
from linkreview.core.settings.design import Side
from linkreview.engine.compare.encoded_field import EncodedField
from linkreview.engine.compare.hashes import fold, renumbered


@dataclass(frozen=True, eq=False)
class Comparison:
    """`fields` give evidence; `blocking_fields` only choose pairs. If `one_file`, A and B are the same records.

    The traits are the codes of columns that are not compared, but may tell which records have a partner.
    """

    n_a: int
    n_b: int
    fields: tuple[EncodedField, ...]
    blocking_fields: tuple[EncodedField, ...]
    settings: Settings
    warnings: tuple[str, ...] = ()
    traits_a: tuple[Ints, ...] = ()
    traits_b: tuple[Ints, ...] = ()
    one_file: bool = False
    households: tuple[Ints, Ints] | None = None

    @cached_property
    def homes(self) -> tuple[Ints, Ints]:
        """Each record's household in A and in B, numbered from 0 without gaps."""
        return self.households or (np.arange(self.n_a, dtype=np.int32), np.arange(self.n_b, dtype=np.int32))

    def levels(self, rows_a: Ints, rows_b: Ints) -> Levels:
        """The comparison vectors, (pairs, fields)."""
        return np.ascontiguousarray(self.levels_by_field(rows_a, rows_b).T)

    def levels_by_field(self, rows_a: Ints, rows_b: Ints) -> Levels:
        """(fields, pairs)"""
        a, b = for_kernel(rows_a, np.int32), for_kernel(rows_b, np.int32)
        result = np.empty((len(self.fields), len(a)), np.uint8)
        for encoded, row in zip(self.fields, result, strict=True):
            encoded.write_levels(a, b, row)
        return result

    def within(self, side: Side) -> "Comparison":
        """One file against itself."""
        file = replace(self.between(side, None, None), one_file=True)
        for name in ("shuffled", "ranks"):
            if (known := vars(self).get(f"{name}_{side}")) is not None:
                vars(file)[f"{name}_a"] = known  # where its cached property would keep the same
        return file

    def between(self, side: Side, left: Ints | None, right: Ints | None) -> "Comparison":
        """Some rows of one file as A, and some as B. None is every row, and copies nothing."""
        fields, blocking = (
            tuple(encoded.between(side, left, side, right) for encoded in some)
            for some in (self.fields, self.blocking_fields)
        )
        homes = self.homes[side == "b"]
        a, b = (homes if rows is None else renumbered(homes[rows])[1] for rows in (left, right))
        return Comparison(len(a), len(b), fields, blocking, self.settings, households=(a, b))

    @cached_property
    def shuffled_a(self) -> Ints:
        """The rows in an order that looks random but follows from their values, so samples ignore the file's order."""
        return self._shuffled("a", self.n_a)

    @cached_property
    def shuffled_b(self) -> Ints:
        return self.shuffled_a if self.one_file else self._shuffled("b", self.n_b)

    @cached_property
    def ranks_a(self) -> Ints:
        """Each row's place in the shuffled order."""
        return _inverse(self.shuffled_a)

    @cached_property
    def ranks_b(self) -> Ints:
        return self.ranks_a if self.one_file else _inverse(self.shuffled_b)

    def _shuffled(self, side: Side, size: int) -> Ints:
        first, *others = (encoded.key_lookups("", side)[0] for encoded in self.fields + self.blocking_fields)
        rows, keys = np.arange(size, dtype=np.int32), (first.hashes | 1)[first.codes]
        for hashes, codes in others:
            fold(keys, hashes | 1, codes, rows)
        # With its row in the low bits of each hash, a plain sort does the work of a much slower argsort.
        low = (1 << size.bit_length()) - 1
        keys &= ~low
        keys |= rows
        keys.sort()
        keys &= low
        return keys.astype(np.int32)


def _inverse(order: Ints) -> Ints:
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order), dtype=np.int32)
    return places
