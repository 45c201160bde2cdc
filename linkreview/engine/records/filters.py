"""Who is linked."""

from collections.abc import Mapping

import numpy as np

from linkreview.core.arrays import Flags
from linkreview.core.errors import InputError
from linkreview.core.settings.files import Condition, DateOrder
from linkreview.engine.records.dates import date_column, read_dates
from linkreview.engine.records.numbers import read_numbers
from linkreview.engine.records.table import Table


def meets(table: Table, condition: Condition, date_orders: Mapping[str, DateOrder]) -> Flags:
    """For each row. Words match without regard to case, and a blank is neither at least nor at most anything."""
    column = table[condition.column]
    if condition.test in ("blank", "filled"):
        return ((column.values == "") == (condition.test == "blank"))[column.codes]
    where = f"{table.name}, filter on '{condition.column}'"
    if condition.test in ("is", "is_not"):
        if not condition.values:
            raise InputError(f"{where}: give at least one value.")
        wanted = {value.strip().casefold() for value in condition.values}
        return (column.among(wanted) == (condition.test == "is"))[column.codes]

    at_least = condition.test == "at_least"
    compare = np.greater_equal if at_least else np.less_equal
    if len(condition.values) == 1:
        number, numbers = read_numbers(condition.values)[0], read_numbers(column.values)
        date = read_dates(condition.values)
        is_year = date.valid[0] and not date.month[0]
        if not np.isnan(number) and not (is_year and _holds_whole_dates(table, condition.column)):
            return compare(numbers, number)[column.codes]
        if date.valid[0] and date.year[0] and date.settled:
            codes, dates = date_column(table, [condition.column], date_orders)
            # A limit of 1980 takes in the whole of 1980, as does a value of 1980.
            ends = (0, 99) if at_least else (99, 0)
            limit, values = (
                d.year.astype(int) * 10_000 + np.where(d.month, d.month, end) * 100 + np.where(d.day, d.day, end)
                for d, end in zip((date, dates), ends, strict=True)
            )
            return (compare(values, limit) & (dates.year > 0))[codes]
    raise InputError(f"{where}: give one number, or one date written as 1955-04-03.")


def _holds_whole_dates(table: Table, column: str) -> bool:
    dates = read_dates(table[column].values[:1000])
    return bool(np.sum(dates.valid & (dates.day > 0)) > 0.25 * len(dates.day))
