"""Which columns are compared, how, and for which pairs of records."""

from typing import Annotated, Literal

from msgspec import Meta

from linkreview.core.settings.design import Side
from linkreview.core.settings.section import Section

Kind = Literal[
    "given_name",
    "middle_name",
    "family_name",
    "suffix",
    "full_name",
    "sex",
    "date",
    "number",
    "address",
    "postcode",
    "phone",
    "email",
    "identifier",
    "code",
    "text",
    "long_text",
    "edit_distance",
    "embedding",
]
Positive = Annotated[float, Meta(gt=0, le=1e12)]
Columns = Annotated[tuple[str, ...], Meta(min_length=1)]
Alternatives = Annotated[tuple[Columns, ...], Meta(max_length=4)]


class Field(Section, frozen=True):
    """One comparison. Several columns are joined by spaces; for a date, three columns are year, month and day.

    `or_a`, `or_b`: alternatives, each of one or more columns. The best pair counts, but a date only fills a blank.
    `missing`: values that count as blank, matched without regard to case (for a date, in any spelling).
    `cuts`: the limits of the partial levels: differences for `number`, shares of letters changed for `edit_distance`,
        `text` and names, numbers of characters changed for `identifier` and `postcode`. None: the kind's own.
    `list_separator`: the cells hold lists, and the best pair of items counts.
    `shift`: what to take from B's numbers, or years of dates, before comparing, as for ages ten years on.
        None: learn it.
    `swaps_with`: the field whose values are sometimes written in this one.
    `m_prior`, `u_prior`: Dirichlet counts, one for each level from "different" up to "same".
    `use`: a field used only to "block" gives no evidence.
    `model`: the folder of an `embedding` field's model.
    """

    name: str
    a: Columns
    b: Columns
    kind: Kind | None = None
    use: Literal["compare", "block", "off"] = "compare"
    missing: tuple[str, ...] | None = None
    cuts: Annotated[tuple[Positive, ...], Meta(max_length=12)] | None = None
    list_separator: str | None = None
    shift: Annotated[float, Meta(ge=-1e12, le=1e12)] | None = None
    swaps_with: str | None = None
    m_prior: tuple[Positive, ...] | None = None
    u_prior: tuple[Positive, ...] | None = None
    model: str | None = None
    or_a: Alternatives | None = None
    or_b: Alternatives | None = None
    why: str = ""

    def groups(self, side: Side) -> tuple[Columns, ...]:
        """The main columns in one file, then each alternative's."""
        return (self.a, *(self.or_a or ())) if side == "a" else (self.b, *(self.or_b or ()))

    def columns(self, side: Side) -> tuple[str, ...]:
        """Every column that it reads in one file."""
        return tuple(name for group in self.groups(side) for name in group)


class LeftOut(Section, frozen=True):
    """A column that no field uses, with the reason."""

    file: Side
    column: str
    why: str


class Pass(Section, frozen=True):
    """Compare the pairs that agree on every key. A key is a field's name, or `name:part` such as `surname:sound`."""

    keys: Columns
    why: str = ""
