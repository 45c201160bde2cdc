"""How the two files were collected, which coverage and population estimates rest on."""

from typing import Annotated, Literal

from msgspec import Meta

from linkreview.core.settings.section import Section

Side = Literal["a", "b"]
SIDES: tuple[Side, Side] = ("a", "b")
Procedure = Literal["A", "B", "C"]


class Scope(Section, frozen=True):
    """Only the records of this file whose column holds one of these values count."""

    file: Side
    column: str
    values: tuple[str, ...]


class Design(Section, frozen=True):
    """Two full lists of one population, or a census and a sample survey. Nothing here is ever suggested.

    `survey`: which file is the survey. `weight`, `stratum` and `cluster` are its columns; without them every record
        weighs 1, there is one stratum, and each household was sampled on its own.
    `who_counts`: a record must pass every rule of its file; with no rules everybody counts.
    `group_file`, `group_by`: the columns of one file by which link rates and estimates are broken down.
    `post_strata`: the columns to cross, the most important first. With none, those of `group_by` serve.
    `smallest_cell`: a post-stratum with fewer records of the survey, or of B, is collapsed.
    `age_bands`: the first age of each band, for a post-stratum of ages, or of dates of birth given the `census_day`.
    `residence`: the survey's column in which these values mark `in_movers` and `out_movers`.
    `procedure`: movers are counted by the out-movers (A), the in-movers (B), or the in-movers at the out-movers'
        match rate (C).
    """

    kind: Literal["two_lists", "survey"]
    survey: Side = "b"
    weight: str | None = None
    stratum: str | None = None
    cluster: str | None = None
    who_counts: tuple[Scope, ...] = ()
    group_file: Side = "b"
    group_by: tuple[str, ...] = ()
    post_strata: tuple[str, ...] = ()
    smallest_cell: Annotated[int, Meta(ge=1, le=10**9)] = 50
    age_bands: tuple[Annotated[int, Meta(ge=0, le=130)], ...] = (0, 10, 18, 30, 50, 65)
    census_day: str | None = None
    residence: str | None = None
    in_movers: tuple[str, ...] = ()
    out_movers: tuple[str, ...] = ()
    procedure: Procedure = "B"

    @property
    def sides(self) -> tuple[Side, Side]:
        """The census, and the file that measures its coverage. Of two lists, A is taken for the census."""
        return ("b", "a") if self.kind == "survey" and self.survey == "a" else ("a", "b")
