"""What a sample of rows shows about one column, or about several that are compared as one."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, islice
from math import log
from typing import TypeVar

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.core.settings.files import DateOrder, Derived, FileSettings
from linkreview.engine.compare.hashes import hashes
from linkreview.engine.records.dates import date_column, read_dates
from linkreview.engine.records.names.columns import NameSplitter
from linkreview.engine.records.prepare import prepare
from linkreview.engine.records.strings import Strings
from linkreview.engine.records.table import Column, Table
from linkreview.engine.suggest.headings import Heading, Role, read_heading

Value = TypeVar("Value")

GLANCE = 200
_WHOLE_NUMBER = re.compile(r"0*(\d+?)(\.0+)?")
_RUN_OF_WORDS = re.compile(r"[^\W\d]+( [^\W\d]+)*")


def fold(value: str) -> str:
    """A value without the differences of spelling that never matter: case and leading zeros."""
    number = (value[:1] == "0" or "." in value) and _WHOLE_NUMBER.fullmatch(value)
    return number[1] if number else value.lower()


def folded_hashes(values: Strings) -> Ints:
    """A hash of each value, alike where `fold` makes values alike; 0 for a blank."""
    has_fraction = values.holding(".0") if (values.data == ord(".")).any() else False
    values = values.substituted(f"^{_WHOLE_NUMBER.pattern}$", r"\1", values.starting(b"0") | has_fraction).lower()
    return hashes(values if values.isascii() else values.substituted("ς", "σ", values.holding("ς")))


@dataclass(frozen=True, eq=False)
class Sketch:
    """`table` is the whole file and `rows` its sample. `missing` values count as blank."""

    table: Table
    rows: Ints
    columns: tuple[str, ...]
    heading: Heading
    role: Role = Role.TEXT
    missing: tuple[str, ...] = ()
    list_separator: str | None = None
    date_order: DateOrder | None = None
    derived: Derived | None = None

    @classmethod
    def of(cls, table: Table, rows: Ints, *columns: str) -> "Sketch":
        return cls(table, rows, columns, read_heading(columns[0]))

    def with_role(self, role: Role) -> "Sketch":
        if role == self.role:
            return self
        sketch = replace(self, role=role)
        if Role.DATE not in (role, self.role):
            # Only dates are read in a way of their own, so all that has been worked out still holds.
            vars(sketch).update(vars(self) | {"role": role})
        return sketch

    def derive(self, derived: Derived, role: Role, names: NameSplitter | None = None) -> "Sketch":
        """The sketch of a new column that is made from this one."""
        while derived.name in self.table.columns:
            derived = derived.replace(name=f"{derived.name} (derived)")
        orders = {self.name: self.date_order} if self.date_order else {}
        table = prepare(self.table, FileSettings(id=(), derived=(derived,), date_orders=orders), names).table
        sketch = replace(Sketch.of(table, self.rows, derived.name), role=role, derived=derived)
        # A placeholder must not come back as a value that looks real.
        blank = {cell for cell, origin in zip(sketch.typed, self.cells, strict=True) if not origin}
        real = {cell for cell, origin in zip(sketch.typed, self.cells, strict=True) if origin}
        return replace(sketch, missing=tuple(sorted(blank - real - {""})))

    @property
    def name(self) -> str:
        return " + ".join(self.columns)

    def typed_at(self, rows: Ints) -> list[str]:
        parts = [self.table[name].cells(rows).tolist() for name in self.columns]
        return parts[0] if len(parts) == 1 else [" ".join(filter(None, row)) for row in zip(*parts, strict=True)]

    def cells_at(self, rows: Ints) -> list[str]:
        """Values as they compare: folded, dates in ISO form, and placeholders blank."""
        if self.role == Role.DATE:
            dates = self._dates_at(rows)
            return ["" if date in self.missing else date for date in dates] if self.missing else dates
        typed = self.typed_at(rows)
        blank = {value.lower() for value in self.missing}
        folded = {value: "" if blank and value.lower() in blank else fold(value) for value in set(typed)}
        return list(map(folded.__getitem__, typed))

    def _dates_at(self, rows: Ints) -> list[str]:
        if len(self.columns) == 3:
            parts = Table(self.table.name, {name: self.table[name].take(rows) for name in self.columns})
            codes, dates = date_column(parts, self.columns, {})
            return np.array(dates.iso(), object)[codes].tolist()
        return read_dates(self.table[self.columns[0]].cells(rows), self.date_order).iso()

    @cached_property
    def typed(self) -> list[str]:
        return self.typed_at(self.rows)

    @cached_property
    def cells(self) -> list[str]:
        return self.cells_at(self.rows)

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(filter(None, self.cells))

    @cached_property
    def codes(self) -> Ints:
        """A number for each sampled cell's value; 0 is blank."""
        numbers = {value: number for number, value in enumerate(["", *self.counts])}
        return np.array(list(map(numbers.__getitem__, self.cells)))

    @cached_property
    def column(self) -> Column:
        """Of every row of the file, and not of the sample alone."""
        return self.table.joined(self.columns)

    @cached_property
    def value_hashes(self) -> Ints:
        return folded_hashes(self.column.values)

    def hashes_at(self, rows: Ints) -> Ints:
        if len(rows) >= len(self.column.values) or "value_hashes" in vars(self):
            return self.value_hashes[self.column.codes[rows]]
        return folded_hashes(self.column.values.take(self.column.codes[rows]))

    @cached_property
    def glance(self) -> list[str]:
        """A few filled cells, as typed."""
        return list(islice(compress(self.typed, self.cells), GLANCE))

    @cached_property
    def shapes(self) -> Counter[str]:
        """How values are written, with words as "a" and digits as "9"."""
        return Counter(re.sub(r"\d", "9", _RUN_OF_WORDS.sub("a", value[:40])) for value in self.glance[:60])

    @cached_property
    def total(self) -> int:
        return self.counts.total()

    @property
    def filled(self) -> float:
        return self.total / max(len(self.rows), 1)

    @cached_property
    def chance(self) -> float:
        """How often two filled cells agree; never quite 0."""
        total = self.total
        return (sum(n * (n - 1) for n in self.counts.values()) + 1) / (total * (total - 1) + 1)

    @property
    def information(self) -> float:
        return -log(self.chance) * self.filled

    @cached_property
    def few_values(self) -> bool:
        """Whether the column holds a short list of codes, typos apart."""
        total = self.total
        common = sum(n for _, n in self.counts.most_common(40) if n > 1)
        return total > 0 and common >= 0.9 * total and self.chance > 0.02


def joined(parts: list[Sketch], role: Role) -> Sketch:
    """Several columns of one file, compared as one."""
    missing = tuple(sorted({value for part in parts for value in part.missing}))
    heading = next((part.heading for part in parts if part.role == role), parts[0].heading)
    columns = tuple(name for part in parts for name in part.columns)
    table = Table(parts[0].table.name, {name: column for part in parts for name, column in part.table.columns.items()})
    return replace(parts[0], table=table, heading=heading, columns=columns, role=role, missing=missing)


def share(values: Iterable[Value], test: Callable[[Value], object]) -> float:
    results = [bool(test(value)) for value in values]
    return sum(results) / len(results) if results else 0.0


def determines(x: Sketch, y: Sketch, purity: float = 0.99, least: int = 20) -> bool:
    """Whether, in one file, rows that agree on x all but always agree on y, and at least `least` rows show it."""
    both = (x.codes > 0) & (y.codes > 0)
    if both.sum() < least:
        return False
    of_x = np.bincount(x.codes[both])
    pairs, of_pair = np.unique(x.codes[both] * (len(y.rows) + 1) + y.codes[both], return_counts=True)
    repeats = both.sum() - np.count_nonzero(of_x)
    exceptions = len(pairs) - np.count_nonzero(of_x)
    agreeing = (of_pair * (of_pair - 1)).sum() / max((of_x * (of_x - 1)).sum(), 1)
    allowed = (1 - purity) * (1 - y.chance)
    return bool(repeats >= least and exceptions <= 2 * allowed * repeats and agreeing >= 1 - 2 * allowed)
