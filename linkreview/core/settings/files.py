"""How each file is read and prepared."""

from typing import Annotated, Literal

from msgspec import Meta

from linkreview.core.settings.section import Section

DateOrder = Literal["dmy", "mdy", "ymd"]
Format = Literal["delimited", "fixed_width", "excel", "parquet", "stata", "spss", "sas"]
NameOrder = Literal["given_first", "family_first", "given_last", "either"]
NamePart = Literal["given_name", "middle_names", "given_names", "family_name"]
Derivation = Literal["year", "month", "day", "year_minus_age", "join", "split", "suffix", "sex", NamePart]
Test = Literal["is", "is_not", "at_least", "at_most", "blank", "filled"]


class FixedColumn(Section, frozen=True):
    """A column of a fixed-width file. The first character of a line is at 1."""

    name: Annotated[str, Meta(min_length=1)]
    start: Annotated[int, Meta(ge=1, le=100_000)]
    width: Annotated[int, Meta(ge=1, le=100_000)]


class Reading(Section, frozen=True):
    """Overrides of what is understood from the file. None stays None, as the next delivery may be saved differently.

    `header_row`: the line that names the columns, from 1; 0 if there is none.
    `footer_rows`: how many rows at the end, empty ones aside, are not records.
    `labelled`: the columns of a Stata or SPSS file to read as their value labels, not their codes.
    """

    format: Format | None = None
    encoding: str | None = None
    separator: Annotated[str, Meta(pattern=r'^[^"\r\n]\Z')] | None = None
    header_row: Annotated[int, Meta(ge=0, le=10_000)] | None = None
    footer_rows: Annotated[int, Meta(ge=0, le=100)] | None = None
    sheet: str | None = None
    layout: Annotated[tuple[FixedColumn, ...], Meta(min_length=1)] | None = None
    labelled: tuple[str, ...] = ()


class Recode(Section, frozen=True):
    """Values of a column that are compared as other values. Exports and the review page keep the originals."""

    column: str
    table: dict[str, str]
    why: str = ""


class Derived(Section, frozen=True):
    """A new column. `year_minus_age` takes (a date or year column, an age column), or an age column and `year`.

    `split` keeps one `part`, counted from 1, or from the end if negative.
    A part of a whole name depends on the `order` of its words, and on how many `family_names` a person can have.
    `suffix` and `sex` are what a name's Jr or Sr, and its title, say.
    """

    name: Annotated[str, Meta(min_length=1)]
    how: Derivation
    columns: Annotated[tuple[str, ...], Meta(min_length=1)]
    year: Annotated[int, Meta(ge=1000, le=3000)] | None = None
    separator: str = " "
    part: int = 1
    order: NameOrder | None = None
    family_names: Literal[1, 2] | None = None
    why: str = ""


class Condition(Section, frozen=True):
    """`is` and `is_not` take any number of values; `at_least` and `at_most` take one number or date."""

    column: str
    test: Test = "is"
    values: tuple[str, ...] = ()


class FileSettings(Section, frozen=True):
    """`id = ()` numbers the rows, and `household = ()` declares that there is no household key.

    `columns`: those that enter the project; None is all. `filter`: only records that meet every condition are linked.
    """

    id: tuple[str, ...] | None = None
    household: tuple[str, ...] | None = None
    date_orders: dict[str, DateOrder] = {}  # noqa: RUF012 - msgspec copies empty defaults
    recodes: tuple[Recode, ...] | None = None
    derived: tuple[Derived, ...] | None = None
    reading: Reading = Reading()
    columns: Annotated[tuple[str, ...], Meta(min_length=1)] | None = None
    filter: tuple[Condition, ...] = ()
