"""One record for each cluster: a chosen one, or a golden record made column by column."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.core.errors import InputError
from linkreview.core.settings import Settings
from linkreview.duplicates.detection import Found
from linkreview.duplicates.second_returns import in_second_returns, merits_of_returns, strays
from linkreview.engine.records.dates import date_column, read_dates
from linkreview.engine.records.prepare import ID_SEPARATOR, Records
from linkreview.engine.records.strings import Strings
from linkreview.engine.records.table import Column, Table

Keep = Literal["most_complete", "most_recent"]
Rule = Literal["kept", "most_complete", "most_frequent", "most_recent"]


@dataclass(frozen=True)
class MergeRules:
    """`keep` chooses the record whose id stands for the cluster. `rule` fills each column that `by_column` leaves out:
    with the kept record's value, the longest, the commonest, or the latest by the column `dated_by`.

    Every rule but "kept" passes over blanks and placeholders, and gives a tie to the kept record.
    """

    keep: Keep = "most_complete"
    rule: Rule = "kept"
    by_column: Mapping[str, Rule] = field(default_factory=dict)
    dated_by: str | None = None


def kept_rows(found: Found, clusters: Ints, rules: MergeRules, *preferred: Ints) -> Ints:
    """For each record, the row that stands for its cluster. Any `preferred` rows win; the last tie goes by id.

    Where a household was counted twice, its returns compete as wholes.
    """
    records, settings = found.records, found.comparison.settings
    rows = _clustered(clusters)
    table = records.source.take(records.source_rows[rows])
    filled = np.sum([_known(table, name, settings) for name in table.columns], axis=0)
    # Of two equally complete records, the one with the commoner values has fewer typos.
    in_file = records.source.columns.values()
    usual = np.sum([np.log(column.counts()[column.codes[records.source_rows[rows]]]) for column in in_file], axis=0)
    recency = [_recency(records, settings, rules, rows)] if rules.keep == "most_recent" else []
    chosen, by_key = [np.isin(rows, these) for these in preferred], np.argsort(np.argsort(records.keys(rows)))
    own = [*recency, filled, usual.round(6), -by_key]
    homes = found.comparison.homes[0]
    returned = in_second_returns(homes, rows, clusters)
    of_the_return = merits_of_returns(homes, rows, returned, [*chosen, *recency, np.bincount(homes)[homes[rows]], *own])
    kept = np.arange(len(records), dtype=np.int32)
    kept[rows] = rows[_best(clusters[rows], [*chosen, *of_the_return, homes[rows] * returned, *own])]
    return kept


def merge(found: Found, kept: Ints, rules: MergeRules) -> Table:
    """The whole file with only the kept record of each cluster. Rows that the filter leaves out stay as they are."""
    records, settings = found.records, found.comparison.settings
    source = records.source
    for name in rules.by_column:
        source[name]  # refuses a column that the file lacks
    rows = _clustered(kept)
    in_source, is_kept = records.source_rows[rows], kept[rows] == rows
    table = source.take(in_source)
    by_key = np.argsort(np.argsort(records.keys(rows)))
    columns, (alone, hosts) = dict(source.columns), strays(found.comparison.homes[0], rows, kept)
    for name, column in source.columns.items():
        rule = rules.by_column.get(name, rules.rule)
        if name in records.id_columns:
            continue
        if name in (settings.a.household or ()):
            # A rule must not move anyone to another household, but those whom only a second return has join the first.
            codes = column.codes.copy()
            codes[records.source_rows[alone]] = codes[records.source_rows[hosts]]
            columns[name] = Column(codes, column.values)
        elif rule != "kept":
            merit = (
                _recency(records, settings, rules, rows)
                if rule == "most_recent"
                else _merit(rule, table[name], kept[rows])
            )
            merits = [_known(table, name, settings), merit, is_kept]
            codes = column.codes.copy()
            codes[in_source] = column.codes[in_source[_best(kept[rows], [*merits, -by_key])]]
            columns[name] = Column(codes, column.values)
    staying = np.delete(np.arange(len(source), dtype=np.int32), in_source[~is_kept])
    return Table(
        source.name, {name: column.take(staying) for name, column in columns.items()}, source.file_rows(staying)
    )


def way_back(ids: Strings, kept: Ints) -> dict[str, Column]:
    """Every record's id, beside the id of the record that stands for it."""
    return {"id": Column(np.arange(len(ids), dtype=np.int32), ids), "cluster": Column(kept, ids)}


def ids_as_read(table: Table, id_columns: Sequence[str]) -> Strings:
    """Of every row, whether or not it is linked. With no id column, it is the row's number in the file."""
    if not id_columns:
        return Strings.of_numbers(table.file_rows(np.arange(len(table))) + 1)
    ids = table.joined(id_columns, ID_SEPARATOR)
    return ids.values.take(ids.codes)


def _clustered(clusters: Ints) -> Ints:
    return np.flatnonzero(np.bincount(clusters)[clusters] > 1)


def _best(groups: Ints, merits: list[np.ndarray]) -> Ints:
    """For each entry, the entry of its group that is highest in the first merit, then in the second, and so on."""
    order = np.lexsort((*reversed(merits), groups))
    return order[np.searchsorted(groups[order], groups, side="right") - 1]


def _known(table: Table, name: str, settings: Settings) -> np.ndarray:
    fields = [field for field in settings.fields or () if name in field.a]
    blanks = {"", *(value.lower() for field in fields for value in field.missing or ())}
    column = table[name]
    known = np.array([value.lower() not in blanks for value in column.values], bool)
    if any(field.kind == "date" and field.a == (name,) and field.missing for field in fields):
        dates = read_dates(column.values, settings.a.date_orders.get(name)).iso()
        known &= np.array([date not in blanks for date in dates], bool)
    return known[column.codes]


def _merit(rule: Rule, column: Column, groups: Ints) -> Ints:
    if rule == "most_complete":
        return np.array([len(value) for value in column.values], np.int64)[column.codes]
    votes = groups.astype(np.int64) * len(column.values) + column.codes
    _, which, counts = np.unique(votes, return_inverse=True, return_counts=True)
    return counts[which]


def _recency(records: Records, settings: Settings, rules: MergeRules, rows: Ints) -> Ints:
    if rules.dated_by is None:
        raise InputError("To take the most recent, name the column that says when each record was made.")
    codes, dates = date_column(records.compared, [rules.dated_by], settings.a.date_orders)
    if not dates.readable.any():
        raise InputError(f"{records.source.name}, column '{rules.dated_by}' holds no dates. Choose another column.")
    return (dates.year.astype(np.int64) * 10_000 + dates.month.astype(np.int64) * 100 + dates.day)[codes[rows]]
