"""The declared design, checked against the files and read from them: weights, clusters and movers."""

from datetime import date

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints
from linkreview.core.errors import InputError
from linkreview.core.settings.design import SIDES, Design
from linkreview.engine.records.numbers import read_numbers
from linkreview.engine.records.prepare import Records
from linkreview.engine.suggest.headings import Role, read_heading
from linkreview.results.population.dual_system import IN_MOVER, NON_MOVER, OUT_MOVER
from linkreview.results.run_results import Results
from linkreview.results.scope import in_scope
from linkreview.results.variables import check_groups, one_of
from linkreview.review.outcomes import record_outcomes

MOST_AREAS = 10_000
_KINDS_OF_MOVER = {"non_mover": NON_MOVER, "in_mover": IN_MOVER, "out_mover": OUT_MOVER}


def check_design(design: Design, a: Records, b: Records) -> None:
    """Refuse a design that does not fit the files, before any long work."""
    records = {"a": a, "b": b}
    counts = {side: in_scope(design, side, records[side]) for side in SIDES}
    census, survey = (records[side] for side in design.sides)
    for name in design.post_strata:
        if name not in census.table.columns and name not in survey.table.columns:
            raise InputError(f"The post-strata name '{name}', but there is no column of that name in either file.")
        if read_heading(name).role == Role.DATE:
            required_census_day(design, name)
    if not census_day(design):
        for name in design.group_by:
            check_groups(records[design.group_file], name, MOST_AREAS)
    if design.kind == "survey":
        survey_columns(design, survey, counts[design.survey])
        declared_movers(design, survey)


def design_question(design: Design, a: Records, b: Records) -> str:
    """What should be asked before a design that is possible, but probably a slip, is used."""
    census, survey = ({"a": a, "b": b}[side] for side in design.sides)
    if design.kind != "survey" or len(survey) <= len(census):
        return ""
    return (
        f"The survey, {survey.table.name}, has more records ({len(survey):,}) than its census, {census.table.name} "
        f"({len(census):,}). Are they the other way round?"
    )


def census_day(design: Design) -> date | None:
    try:
        return date.fromisoformat(design.census_day) if design.census_day else None
    except ValueError:
        raise InputError(f"The census day is '{design.census_day}'. Write it as 2031-03-23, year first.") from None


def required_census_day(design: Design, column: str) -> date:
    if not (day := census_day(design)):
        raise InputError(f"'{column}' holds dates, and ages depend on the day. Give the census day.")
    return day


def survey_columns(design: Design, survey: Records, counts: Flags) -> tuple[Floats, Ints, Ints | None]:
    """Each record's weight, stratum and, if a column names them, cluster."""

    def refuse(name: str, faulty: Flags, fault: str) -> None:
        if len(rows := survey.source_rows[faulty & counts]):
            raise InputError(
                f"{survey.table.name}, column '{name}': {fault} in row {rows[0] + 1:,} (counting from the first "
                f"record; {len(rows):,} in all). Fill it in, or leave those records out of who counts."
            )

    # A record that does not count may lack its place in the design. It joins another's, so as to add no empty cluster.
    place = np.arange(len(survey))
    for name in filter(None, (design.stratum, design.cluster)):
        blank = one_of(survey.table[name], [""])
        refuse(name, blank, "the design needs a value, but there is none")
        place[blank] = counts.argmax()

    weight: Floats = np.ones(len(survey))
    if design.weight:
        column = survey.table[design.weight]
        weight = read_numbers(column.values)[column.codes]
        refuse(design.weight, ~(np.isfinite(weight) & (weight > 0)), "the weight is not a number above 0")
    stratum = survey.table[design.stratum].codes[place] if design.stratum else np.zeros(len(survey), np.int32)
    return np.where(counts, weight, 0), stratum, survey.table[design.cluster].codes[place] if design.cluster else None


def declared_movers(design: Design, survey: Records) -> Ints:
    """NON_MOVER, IN_MOVER or OUT_MOVER for each record."""
    kind = np.full(len(survey), NON_MOVER)
    for mover, values in (IN_MOVER, design.in_movers), (OUT_MOVER, design.out_movers):
        if values and not design.residence:
            raise InputError(
                "Values are given for movers, but no column. Name the survey's column of residence status."
            )
        if values and design.residence:
            if not (marked := one_of(survey.table[design.residence], values)).any():
                raise InputError(
                    f"No record of {survey.table.name} has {' or '.join(map(repr, values))} in '{design.residence}'. "
                    "Check the values that mark movers."
                )
            kind[marked] = mover
    return kind


def movers(results: Results, design: Design) -> Ints:
    """As declared, unless a reviewer has found otherwise. Two full lists have no movers."""
    survey = design.sides[1]
    if design.kind != "survey":
        return np.full(len(results.records(survey)), NON_MOVER)
    kind = declared_movers(design, results.records(survey))
    for row, status in record_outcomes(results.journal, SIDES.index(survey)).residence.items():
        kind[row] = _KINDS_OF_MOVER.get(status, kind[row])
    return kind
