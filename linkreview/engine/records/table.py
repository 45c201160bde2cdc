"""A table of text, whatever kind of file it came from."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Ints, Texts, unique_inverse
from linkreview.core.errors import InputError
from linkreview.engine.records.strings import STEP, Strings


@dataclass(frozen=True, eq=False, init=False)
class Column:
    """Row i holds `values[codes[i]]`. The values are distinct, with no white space around them; a blank cell is "".

    `padded` is `values` with the white space that they came with. Only a column that could be the id keeps it.
    """

    codes: Ints
    values: Strings
    padded: Strings | None = None

    def __init__(self, codes: Ints, values: Strings | Texts | Sequence[str], padded: Strings | None = None) -> None:
        vars(self).update(codes=codes, values=Strings.of(values), padded=padded)

    @classmethod
    def of(cls, cells: Iterable[str]) -> "Column":
        # numba is slow to import, and the window opens without it.
        from linkreview.engine.records.dictionary import distinct

        return cls(*distinct(Strings.of(cells)))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> str:
        return self.values[int(self.codes_at(np.array([row]))[0])]

    def codes_at(self, rows: Ints) -> Ints:
        """A subclass that keeps its codes elsewhere can fetch these alone."""
        return self.codes[rows]

    def cells(self, rows: Ints | None = None) -> Texts:
        return np.asarray(self.values[self.codes if rows is None else self.codes_at(rows)])

    def counts(self) -> Ints:
        """How many rows hold each of `values`."""
        from linkreview.core.groups import tally

        return tally(self.codes, len(self.values)).astype(np.int64)

    def filled(self) -> Flags:
        blanks = np.flatnonzero(self.values == "")
        return np.asarray(self.codes != int(blanks[0])) if len(blanks) == 1 else ~np.isin(self.codes, blanks)

    def rows_with(self, which: Flags) -> Ints:
        """The rows that hold any of these `values`. It goes in steps, since numpy copies the codes that it looks up."""
        steps = range(0, len(self) + 1, STEP)
        return np.concatenate([start + np.flatnonzero(which.take(self.codes[start : start + STEP])) for start in steps])

    def take(self, rows: Ints) -> "Column":
        used, codes = unique_inverse(self.codes_at(rows), len(self.values))
        padded = None if self.padded is None else self.padded.take(used)
        return Column(codes, self.values.take(used), padded)

    def at(self, rows: Ints) -> "Column":
        """Like `take`, but it keeps all the values."""
        return Column(self.codes[rows], self.values)

    def trimmed(self, values: Strings) -> "Column":
        """The column with these values in place of its own, which have white space around them."""
        if len(values.data) == len(self.values.data):
            return self
        column = self.mapped(values)
        if not len(column.values) == len(self.values) > 0.9 * len(self):
            return column
        # A space before every value belongs to the separator, as in `Ann, 12`.
        after_space = self.values.starting(b" ") & (self.values.sizes() == values.sizes() + 1)
        return column if (after_space | (self.values == "")).all() else Column(self.codes, column.values, self.values)

    def mapped(self, new_values: Iterable[str]) -> "Column":
        """The column with each of `values` replaced by the new value in its place."""
        merged = Column.of(new_values)
        return Column(self.codes, merged.values) if len(merged.values) == len(merged) else merged.at(self.codes)

    def edited(self, which: Flags, edit: Callable[[str], str]) -> "Column":
        """The column with some of `values` edited. Only those become Python strings."""
        if not which.any():
            return self
        return self.mapped(self.values.replaced(which, map(edit, self.values.take(np.flatnonzero(which)))))

    def among(self, folded: Collection[str]) -> Flags:
        """Which of `values` are, in any case, among these texts that have been through `casefold`."""
        found = self.values.lower().places_in(Strings.of(folded)) >= 0
        if not self.values.isascii():
            accented = np.flatnonzero(self.values.lengths() != self.values.sizes())
            found[accented] = [value.casefold() in folded for value in self.values.take(accented)]
        return found


@dataclass(frozen=True, eq=False)
class Table:
    """`name` is the file's name, for messages.

    `origin` is each row's place in the file, from 0 for the row under the header. It is None if no row was skipped or
    merged away.
    """

    name: str
    columns: Mapping[str, Column]
    origin: Ints | None = None

    @classmethod
    def of(cls, name: str, cells: Mapping[str, Iterable[str]]) -> "Table":
        return cls(name, {column: Column.of(values) for column, values in cells.items()})

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def __getitem__(self, column: str) -> Column:
        if column not in self.columns:
            raise InputError(f"{self.name} has no column '{column}'. Choose from: {', '.join(self.columns)}.")
        return self.columns[column]

    def take(self, rows: Ints) -> "Table":
        return Table(self.name, {name: column.take(rows) for name, column in self.columns.items()})

    def only(self, columns: Iterable[str]) -> "Table":
        return Table(self.name, {name: self[name] for name in columns}, self.origin)

    def file_rows(self, rows: Ints) -> Ints:
        return rows if self.origin is None else self.origin[rows]

    def joined(self, columns: Iterable[str], separator: str = " ", skip_blanks: bool = False) -> Column:
        """Several columns as one."""
        result, *others = (self[name] for name in columns)
        for other in others:
            pairs = result.codes.astype(np.int64) * len(other.values) + other.codes
            both, codes = unique_inverse(pairs, len(result.values) * len(other.values))
            left, right = np.divmod(both, len(other.values))
            texts = result.values.take(left).joined(separator, other.values.take(right), skip_blanks)
            result = Column.of(texts).at(codes)
        return result
