"""How each file is read and prepared."""

from typing import Literal

from linkreview.settings.section import Section

DateOrder = Literal["dmy", "mdy", "ymd"]


class Recode(Section, frozen=True):
    """Values of a column that are compared as other values. Exports and the review page keep the originals."""

    column: str
    table: dict[str, str]
    why: str = ""


class Derived(Section, frozen=True):
    """A new column. `year_minus_age` takes (a date or year column, an age column), or an age column and `year`."""

    name: str
    how: Literal["year", "month", "day", "year_minus_age", "join", "split"]
    columns: tuple[str, ...]
    year: int | None = None
    separator: str = " "
    part: int = 1
    why: str = ""


class FileSettings(Section, frozen=True):
    """`id = ()` numbers the rows, and `household = ()` declares that there is no household key."""

    id: tuple[str, ...] | None = None
    household: tuple[str, ...] | None = None
    date_orders: dict[str, DateOrder] = {}  # noqa: RUF012 - msgspec copies empty defaults
    recodes: tuple[Recode, ...] | None = None
    derived: tuple[Derived, ...] | None = None
