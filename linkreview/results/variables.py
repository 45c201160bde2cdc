"""Columns of the two files as the estimates need them: groups and numbers."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, Texts
from linkreview.core.errors import InputError
from linkreview.core.settings import Settings
from linkreview.core.settings.design import Side
from linkreview.core.settings.fields_and_passes import Field
from linkreview.engine.records.numbers import read_numbers
from linkreview.engine.records.prepare import Records
from linkreview.engine.records.table import Column
from linkreview.results.run_results import Results, facing, other

UNCLASSIFIED = 0
MOST_GROUPS = 500
# Below this share of links agreeing, the other file's column of the same name means something else.
SAME_MEANING = 0.8


def columns_of(field: Field, side: Side) -> tuple[str, ...]:
    return field.a if side == "a" else field.b


def fields_with(settings: Settings, side: Side, column: str) -> list[Field]:
    return [field for field in settings.fields or () if column in columns_of(field, side)]


def folded(values: Iterable[str]) -> list[str]:
    return [value.casefold() for value in values]


def filled(results: Results, side: Side, name: str, recoded: bool = False) -> Column:
    """A column with the placeholders of its fields made blank."""
    records = results.records(side)
    column = (records.compared if recoded else records.table)[name]
    fields = fields_with(results.finished_run.settings, side, name)
    placeholders = set(folded(value for field in fields for value in field.missing or ()))
    if not placeholders:
        return column
    return column.mapped("" if value.casefold() in placeholders else value for value in column.values)


def counterpart(results: Results, side: Side, name: str) -> str | None:
    """The other file's column that this one is compared with, or else has its name."""
    for field in fields_with(results.finished_run.settings, side, name):
        own, others = columns_of(field, side), columns_of(field, other(side))
        if len(own) == len(others):
            return others[own.index(name)]
    return name if name in results.records(other(side)).table.columns else None


def shared_codes(one: Column, another: Column, tidy: Callable[[Texts], list[str]]) -> tuple[Ints, Ints]:
    """Equal values of the two columns get equal codes, and a blank gets 0."""
    codes = Column.of(["", *tidy(one.values), *tidy(another.values)]).codes[1:]
    return codes[one.codes], codes[len(one.values) :][another.codes]


@dataclass(frozen=True, eq=False)
class Grouping:
    """The groups of one column of the named file. Group 0 is the unclassified.

    `named` is each record's group; `others` is the same for the other file, if it has a column of that meaning.
    """

    side: Side
    column: str
    labels: tuple[str, ...]
    named: Ints
    others: Ints | None

    def of(self, side: Side) -> Ints | None:
        return self.named if side == self.side else self.others

    def combined(self, groups: Flags, label: str) -> "Grouping":
        """With these groups as one, which comes last."""
        new = np.where(groups, len(self.labels), np.arange(len(self.labels)))
        others = None if self.others is None else new[self.others]
        return Grouping(self.side, self.column, (*self.labels, label), new[self.named], others)


def check_groups(records: Records, name: str) -> None:
    if (values := len(records.compared[name].values)) > MOST_GROUPS:
        raise InputError(
            f"'{name}' of {records.table.name} has {values:,} different values, and the limit for groups is "
            f"{MOST_GROUPS}. Choose a coarser column, or derive one."
        )


def grouping(results: Results, side: Side, name: str) -> Grouping:
    check_groups(results.records(side), name)
    own, partner = filled(results, side, name, recoded=True), counterpart(results, side, name)
    theirs = filled(results, other(side), partner, recoded=True) if partner else Column.of([])
    named, others = shared_codes(own, theirs, folded)
    present, first_row = np.unique(named, return_index=True)
    labels = results.records(side).table[name].cells(first_row[present > 0])
    order = np.lexsort((np.array(folded(labels), str), read_numbers(labels)))
    group_of_code = np.full(max(named.max(), others.max(initial=0)) + 1, UNCLASSIFIED)
    group_of_code[present[present > 0][order]] = np.arange(1, len(labels) + 1)
    named, others = group_of_code[named], group_of_code[others]
    rows, partners = facing(results.accepted_pairs, side).T
    known = named[rows] != UNCLASSIFIED
    alike = partner and (named[rows] == others[partners])[known].sum() >= SAME_MEANING * known.sum()
    return Grouping(side, name, ("Unclassified", *labels[order]), named, others if alike else None)


def numbers(results: Results, side: Side, name: str) -> Floats | None:
    """NaN where a cell is not a number; None if most of the column is not numbers."""
    column = filled(results, side, name)
    values, counts = read_numbers(column.values), column.counts()
    is_number = np.isfinite(values)
    if 2 * counts[is_number].sum() <= counts[column.values != ""].sum():
        return None
    return np.where(is_number, values, np.nan)[column.codes]


def required_numbers(results: Results, side: Side, name: str) -> Floats:
    values = numbers(results, side, name)
    if values is None:
        raise InputError(f"'{name}' of {results.name(side)} does not hold numbers. Choose a column that does.")
    return values


def one_of(column: Column, values: Iterable[str]) -> Flags:
    """Which rows hold one of these values, without regard to case."""
    wanted = set(folded(values))
    return np.array([value in wanted for value in folded(column.values)], bool)[column.codes]
