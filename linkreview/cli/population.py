"""`linkreview population PROJECT`."""

import argparse
from pathlib import Path
from typing import Any

from linkreview.cli.common import (
    FORMATS,
    add_group_options,
    add_project,
    column_names,
    console_progress,
    positive_int,
    say,
    show,
    warn,
)
from linkreview.cli.open_project import opened
from linkreview.core.errors import InputError
from linkreview.core.settings.design import SIDES, Design, Scope
from linkreview.results.population import tables
from linkreview.results.population.coverage import estimate_coverage
from linkreview.results.population.design import design_question
from linkreview.results.population.method import method
from linkreview.results.population.numbers import coverage_summary, coverage_table
from linkreview.results.sheets import Sheet

_SURVEY = ("weight", "stratum", "cluster", "residence", "in_movers", "out_movers")
_ESTIMATION = ("post_strata", "smallest_cell", "age_bands", "census_day", "procedure")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    add_group_options(parser)
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, help=f"write the estimates: {FORMATS}")
    parser.add_argument("--summary", metavar="FILE.json", type=Path, help="write the figures")
    design = parser.add_argument_group("declaring the design, which the project then keeps in place of any other")
    kind = design.add_mutually_exclusive_group().add_argument
    kind("--two-lists", action="store_true", help="both files are full lists of one population")
    kind("--survey", choices=("a", "b"), help="this file is a sample survey, and the other a census")
    for name in "weight", "stratum", "cluster":
        design.add_argument(f"--{name}", metavar="COL", help=f"the survey's column of {name} values")
    for side in "ab":
        rule = f"only records of {side.upper()} with one of these values count; may be repeated"
        design.add_argument(f"--count-{side}", nargs=2, metavar=("COL", "VALUES"), action="append", help=rule)
    design.add_argument("--residence", metavar="COL", help="the survey's column that marks movers")
    for way in "in", "out":
        design.add_argument(f"--{way}-movers", metavar="VALUES", type=column_names, help=f"its values for {way}-movers")
    design.add_argument("--anyway", action="store_true", help="although the survey is larger than its census")
    add = parser.add_argument_group("the estimate; these are kept only along with a design").add_argument
    add("--post-strata", metavar="COL,COL", type=column_names, help="cross these columns, the most important first")
    add("--smallest-cell", metavar="N", type=positive_int, help="collapse post-strata with fewer records (default: 50)")
    add("--age-bands", metavar="AGE,AGE", type=_ages, help="the first age of each band (default: 0,10,18,30,50,65)")
    add("--census-day", metavar="YYYY-MM-DD", help="the day on which to work out ages from dates of birth")
    add("--procedure", choices=("A", "B", "C"), help="how movers are counted (default: B)")


def run(args: argparse.Namespace) -> None:
    declared = _design(args)
    with opened(args, args.summary, tables=[args.output], writes=declared is not None) as (results, outputs):
        linkage = results.linkage
        if not (design := declared or results.finished_run.settings.design):
            raise InputError("No design has been declared, so there is no estimate. Add --two-lists or --survey.")
        if names := args.by_a or args.by_b:
            design = design.replace(group_file="a" if args.by_a else "b", group_by=names)
        design = design.replace(**_given(args, _ESTIMATION))
        question = design_question(design, results.records("a"), results.records("b"))
        if declared and question and not args.anyway:
            raise InputError(f"{question} If so, give --survey {design.sides[0]}. If not, add --anyway.")
        coverage = estimate_coverage(results.under(design), console_progress())
        if declared:
            linkage.choose(linkage.chosen.replace(design=design))
            say("The design is saved in the project.")
        if args.output:
            outputs.table(args.output, coverage_table(coverage))
        if args.summary:
            outputs.json(args.summary, coverage_summary(coverage))
    warn(coverage.cautions)
    strata = tables.post_strata_sheet(coverage) if coverage.strata.columns else None
    overall = tables.overall_sheet(coverage), tables.alternatives_sheet(coverage)
    sheets = (*overall, *tables.group_sheets(coverage), strata, Sheet("Design and method", notes=method(coverage)))
    show("\n".join(sheet.as_text() for sheet in sheets if sheet))


def _ages(text: str) -> tuple[int, ...]:
    ages = text.split(",")
    if not all(age.strip().isdecimal() and int(age) <= 130 for age in ages):
        raise argparse.ArgumentTypeError(f"'{text}' is not a list of ages with commas between, such as 0,18,65")
    return tuple(map(int, ages))


def _given(args: argparse.Namespace, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(args, name))}


def _design(args: argparse.Namespace) -> Design | None:
    if (survey := _given(args, _SURVEY)) and not args.survey:
        raise InputError(f"--{next(iter(survey)).replace('_', '-')} describes a survey. Add --survey a or --survey b.")
    try:
        given = zip(SIDES, (args.count_a or (), args.count_b or ()), strict=True)
        rules = tuple(Scope(side, name, column_names(values)) for side, each in given for name, values in each)
    except argparse.ArgumentTypeError:
        raise InputError("Give the values that count with commas between, such as resident,student.") from None
    if args.two_lists or args.survey:
        return Design("survey" if args.survey else "two_lists", args.survey or "b", who_counts=rules, **survey)
    if rules:
        raise InputError("Who counts is part of the design. Add --two-lists or --survey.")
    return None
