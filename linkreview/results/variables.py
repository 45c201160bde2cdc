"""Columns of the two files as the estimates need them: groups and numbers."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, Texts
from linkreview.core.errors import InputError
from linkreview.core.groups import tally
from linkreview.core.natural_order import natural_key
from linkreview.core.settings import Settings
from linkreview.core.settings.design import Side
from linkreview.core.settings.fields_and_passes import Field
from linkreview.engine.compare.values import blanked, read_values
from linkreview.engine.records.numbers import read_numbers
from linkreview.engine.records.prepare import Records
from linkreview.engine.records.strings import Strings
from linkreview.engine.records.table import Column
from linkreview.results.run_results import Results, facing, other
from linkreview.results.tallies import cross_table, first_rows, narrowed

UNCLASSIFIED = 0
MOST_GROUPS = 500
# Below this agreement among the links (Cohen's kappa), the other file's column of the same name means something else.
SAME_MEANING = 0.5
_RECORDS_PER_AREA = 10


def columns_of(field: Field, side: Side) -> tuple[str, ...]:
    return field.a if side == "a" else field.b


def fields_with(settings: Settings, side: Side, column: str) -> list[Field]:
    return [field for field in settings.fields or () if column in columns_of(field, side)]


def folded(values: Iterable[str]) -> list[str]:
    return [value.casefold() for value in values]


def without_placeholders(results: Results, side: Side, name: str, recoded: bool = False) -> Column:
    """A column with the placeholders of its fields made blank."""
    records, fields = results.records(side), fields_with(results.finished_run.settings, side, name)
    placeholders = [value for field in fields for value in field.missing or ()]
    return blanked((records.compared if recoded else records.table)[name], placeholders)


def as_compared(results: Results, field: Field) -> tuple[Strings, dict[Side, Ints]]:
    """The field's values in the tidy form that the linkage compares, and each record's place among them, by file."""
    run = results.finished_run
    values = read_values(field, run.records_a.compared, run.records_b.compared, run.settings.a, run.settings.b)
    return values.texts, {"a": values.a[0], "b": values.b[0]}


def counterpart(results: Results, side: Side, name: str) -> str | None:
    """The other file's column that this one is compared with, or else has its name."""
    for field in fields_with(results.finished_run.settings, side, name):
        own, others = columns_of(field, side), columns_of(field, other(side))
        if len(own) == len(others):
            return others[own.index(name)]
    return name if name in results.records(other(side)).table.columns else None


def shared_codes(one: Column, another: Column, tidy: Callable[[Texts], list[str]]) -> tuple[Ints, Ints]:
    """A code for each of the two columns' `values`. Equal values get equal codes, and a blank gets 0."""
    codes = Column.of(["", *tidy(one.values[:]), *tidy(another.values[:])]).codes[1:]
    return codes[: len(one.values)], codes[len(one.values) :]


@dataclass(frozen=True, eq=False)
class Grouping:
    """The groups of one `column` of file `side`, which index `labels`. Group 0 is the unclassified.

    `named` is the group of each record of that file. `others` is the same for the other file, if it has a column of
    that meaning. Both are in the smallest integer type that holds them.
    """

    side: Side
    column: str
    labels: tuple[str, ...]
    named: Ints
    others: Ints | None
    is_age_bands: bool = False

    @property
    def is_ordered(self) -> bool:
        """Whether the groups are numbers or ranges of them, so that neighbours are alike."""
        return all(label[:1].isdigit() for label in self.labels[1:])

    def of(self, side: Side) -> Ints | None:
        return self.named if side == self.side else self.others

    def sizes(self, side: Side, kept: Flags | None = None) -> Ints:
        """How many of one file's `kept` records each group holds."""
        groups = self.of(side)
        assert groups is not None
        return cross_table([groups], [len(self.labels)], kept)

    def combined(self, groups: Flags, label: str) -> "Grouping":
        """With these groups as one, which comes last."""
        new = narrowed(np.where(groups, len(self.labels), np.arange(len(self.labels))))
        others = None if self.others is None else new[self.others]
        return replace(self, labels=(*self.labels, label), named=new[self.named], others=others)


def check_groups(records: Records, name: str, most: int = MOST_GROUPS) -> None:
    """A limit above MOST_GROUPS holds only as far as the groups are large enough to be areas."""
    most = max(min(most, len(records) // _RECORDS_PER_AREA), MOST_GROUPS)
    if (values := len(records.compared[name].values)) > most:
        raise InputError(
            f"'{name}' of {records.table.name} has {values:,} different values, and the limit for groups is "
            f"{most:,}. Choose a coarser column, or derive one."
        )


def grouping(results: Results, side: Side, name: str, most: int = MOST_GROUPS) -> Grouping:
    check_groups(results.records(side), name, most)
    own, partner = without_placeholders(results, side, name, recoded=True), counterpart(results, side, name)
    theirs = without_placeholders(results, other(side), partner, recoded=True) if partner else Column.of([])
    named, others = shared_codes(own, theirs, folded)
    typed = results.records(side).table[name]
    rows = first_rows(typed.codes, len(typed.values))
    rows = np.sort(rows[(rows >= 0) & (named[own.codes[rows]] > 0)])
    present, first, spellings = np.unique(named[own.codes[rows]], return_index=True, return_counts=True)
    # A group is named as it was typed, unless a recode has made it of several values.
    labels = np.where(spellings > 1, own.cells(rows[first]), typed.cells(rows[first]))
    # A range such as 5-9 is placed by its first number.
    starts = [re.sub(r"(?<=\d)\s*(?:[-–+]|to\b|and\b).*", "", label) for label in labels]
    order = np.lexsort((np.array(list(map(natural_key, labels)), str), read_numbers(starts)))
    group_of_code = np.full(max(named.max(), others.max(initial=0)) + 1, UNCLASSIFIED)
    group_of_code[present[order]] = np.arange(1, len(labels) + 1)
    of_records = (narrowed(group_of_code)[codes][column.codes] for codes, column in ((named, own), (others, theirs)))
    groups = Grouping(side, name, ("Unclassified", *labels[order]), next(of_records), next(of_records))
    return groups if partner and mean_the_same(results, groups) else replace(groups, others=None)


def mean_the_same(results: Results, groups: Grouping) -> bool:
    """Whether the links agree on their groups in the two files. With no links to say, they are taken to."""
    if groups.others is None:
        return False
    rows, partners = facing(results.accepted_pairs, groups.side).T
    one, another = groups.named[rows], groups.others[partners]
    if not (one != UNCLASSIFIED).any():
        return True
    known = (one != UNCLASSIFIED) & (another != UNCLASSIFIED)
    if known.sum() < SAME_MEANING * (one != UNCLASSIFIED).sum():
        return False
    shares = [np.bincount(each[known], minlength=len(groups.labels)) / known.sum() for each in (one, another)]
    chance = shares[0] @ shares[1]
    return bool((one == another)[known].mean() - chance >= SAME_MEANING * (1 - chance) - 1e-9)


class Numbers(NamedTuple):
    """Record i has `values[codes[i]]`, which is NaN where its cell is not a number."""

    codes: Ints
    values: Floats

    def at(self, rows: Ints | slice = slice(None)) -> Floats:
        return self.values[self.codes[rows]]


def numbers(results: Results, side: Side, name: str) -> Numbers | None:
    """None if most of the column is not numbers."""
    column = without_placeholders(results, side, name)
    values, counts = read_numbers(column.values), tally(column.codes, len(column.values))
    is_number = np.isfinite(values)
    if 2 * counts[is_number].sum() <= counts[column.values != ""].sum():
        return None
    return Numbers(column.codes, np.where(is_number, values, np.nan))


def required_numbers(results: Results, side: Side, name: str) -> Numbers:
    found = numbers(results, side, name)
    if found is None:
        raise InputError(f"'{name}' of {results.name(side)} does not hold numbers. Choose a column that does.")
    return found


def one_of(column: Column, values: Iterable[str]) -> Flags:
    """Which rows hold one of these values, without regard to case."""
    wanted = set(folded(values))
    return np.array([value in wanted for value in folded(column.values)], bool)[column.codes]
