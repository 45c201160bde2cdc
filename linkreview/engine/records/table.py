"""A table of text, whatever kind of file it came from."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Ints, Texts
from linkreview.core.errors import InputError
from linkreview.engine.records.strings import Strings


def measured(measure: Callable[[str], int], texts: Texts, dtype: type) -> Ints:
    """A number for each text, in steps between which the window can have its turn."""
    steps = [texts[start : start + 200_000] for start in range(0, len(texts) + 1, 200_000)]
    return np.concatenate([np.fromiter(map(measure, step), dtype, len(step)) for step in steps])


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
        seen: dict[str, int] = {}
        codes = np.array([seen.setdefault(cell, len(seen)) for cell in cells], np.int32)
        return cls(codes, list(seen))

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
        return np.bincount(self.codes, minlength=len(self.values))

    def filled(self) -> Flags:
        return (self.values != "")[self.codes]

    def lengths(self) -> Ints:
        """How many characters each of `values` has."""
        return self.values.lengths()

    def take(self, rows: Ints) -> "Column":
        used, codes = np.unique(self.codes_at(rows), return_inverse=True)
        padded = None if self.padded is None else self.padded.take(used)
        return Column(codes.astype(np.int32), self.values.take(used), padded)

    def trimmed(self, values: Texts | Sequence[str]) -> "Column":
        """The column with these values in place of its own, which have white space around them."""
        if list(values) == self.values.tolist():
            return self
        column = self.mapped(values)
        could_be_id = len(column.values) == len(self.values) > 0.9 * len(self)
        # A space before every value belongs to the separator, as in `Ann, 12`.
        if not could_be_id or all(
            old[:1] in " " and old[1:] == new for old, new in zip(self.values, values, strict=True)
        ):
            return column
        return Column(self.codes, column.values, self.values)

    def mapped(self, new_values: Iterable[str]) -> "Column":
        """The column with each of `values` replaced by the new value in its place."""
        merged = Column.of(new_values)
        return Column(merged.codes[self.codes], merged.values)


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

    def joined(self, columns: Iterable[str], separator: str = " ") -> Column:
        """Several columns as one."""
        result, *others = (self[name] for name in columns)
        for other in others:
            both, codes = np.unique(
                result.codes.astype(np.int64) * len(other.values) + other.codes, return_inverse=True
            )
            left, right = np.divmod(both, len(other.values))
            texts = Column.of(result.values[left] + separator + other.values[right])
            result = Column(texts.codes[codes], texts.values)
        return result
