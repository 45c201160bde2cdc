"""Taking from a column's values what a file's format has put around them."""

import re

import pyarrow.compute as pc

from linkreview.engine.records.formulas import unescaped
from linkreview.engine.records.strings import Strings
from linkreview.engine.records.table import Column

PADDING = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\0\ufeff\u200b"
_FIRST_BYTES, _LAST_BYTES = (bytes(character.encode()[end] for character in PADDING) for end in (0, -1))
_EMPTY_AFTER_SPACE = re.compile(' +""')


def without_padding(column: Column) -> Column:
    values = column.values
    if not (values.starting(_FIRST_BYTES) | values.ending(_LAST_BYTES)).any():
        return column
    return column.trimmed(Strings.from_arrow(pc.utf8_trim(values.arrow(), PADDING)))


def as_entered(column: Column) -> Column:
    """For delimited text: without padding, and without what guards a cell from spreadsheets."""
    quoted = column.values.ending(b'"')
    column = column.edited(quoted, lambda value: "" if _EMPTY_AFTER_SPACE.fullmatch(value) else value)
    if not column.values.starting(b"'=").any():
        return without_padding(column)
    column = without_padding(column)
    column = column if column.padded is None else Column(column.codes, column.padded)
    return without_padding(column.edited(column.values.starting(b"'="), unescaped))
