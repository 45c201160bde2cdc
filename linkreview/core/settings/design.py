"""How the two files were collected, which coverage and population estimates rest on."""

from typing import Literal

from linkreview.core.settings.section import Section

Side = Literal["a", "b"]


class Scope(Section, frozen=True):
    """Only the records of this file whose column holds one of these values count."""

    file: Side
    column: str
    values: tuple[str, ...]


class Design(Section, frozen=True):
    """Two full lists of one population, or a census and a sample survey. Nothing here is ever suggested.

    `survey`: which file is the survey. `weight`, `stratum` and `cluster` are its columns; without them every record
        weighs 1, there is one stratum, and each record was sampled on its own.
    `who_counts`: a record must pass every rule of its file; with no rules everybody counts.
    `group_file`, `group_by`: the columns of one file by which link rates and estimates are broken down.
    """

    kind: Literal["two_lists", "survey"]
    survey: Side = "b"
    weight: str | None = None
    stratum: str | None = None
    cluster: str | None = None
    who_counts: tuple[Scope, ...] = ()
    group_file: Side = "b"
    group_by: tuple[str, ...] = ()
