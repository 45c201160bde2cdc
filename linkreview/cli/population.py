"""`linkreview population PROJECT`."""

import argparse
from pathlib import Path

from linkreview.cli.common import FORMATS, add_project, column_names, console_progress, say, show
from linkreview.cli.finished import add_group_options, opened
from linkreview.core.errors import InputError
from linkreview.core.settings.design import Design, Scope
from linkreview.project.state import SIDES, Stage
from linkreview.results.population.coverage import check_design, estimate_coverage
from linkreview.results.run_results import Results
from linkreview.results.variables import grouping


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


def run(args: argparse.Namespace) -> None:
    design = _design(args)
    with opened(args, args.summary, tables=[args.output], writes=design is not None) as (results, outputs):
        linkage = results.linkage
        names = args.by_a or args.by_b
        groupings = [grouping(results, "a" if args.by_a else "b", name) for name in names] if names else None
        if design:
            linkage.require(Stage.SAMPLE)
            check_design(design, results.records("a"), results.records("b"))
            linkage.choose(linkage.chosen.replace(design=design))
            say("The design is saved in the project.")
            results = Results(linkage)
        elif not linkage.settings.design:
            raise InputError("No design has been declared, so there is no estimate. Add --two-lists or --survey.")
        coverage = estimate_coverage(results, console_progress(), groupings)
        if args.output:
            outputs.table(args.output, coverage.table())
        if args.summary:
            outputs.json(args.summary, coverage.summary())
    show("\n".join(sheet.as_text() for sheet in coverage.sheets()))


def _design(args: argparse.Namespace) -> Design | None:
    if (args.weight or args.stratum or args.cluster) and not args.survey:
        raise InputError("--weight, --stratum and --cluster describe a survey. Add --survey a or --survey b.")
    try:
        given = zip(SIDES, (args.count_a or (), args.count_b or ()), strict=True)
        rules = tuple(Scope(side, name, column_names(values)) for side, each in given for name, values in each)
    except argparse.ArgumentTypeError:
        raise InputError("Give the values that count with commas between, such as resident,student.") from None
    if not (args.two_lists or args.survey):
        if rules:
            raise InputError("Who counts is part of the design. Add --two-lists or --survey.")
        return None
    return Design(
        "survey" if args.survey else "two_lists",
        args.survey or "b",
        args.weight,
        args.stratum,
        args.cluster,
        rules,
        "a" if args.by_a else "b",
        args.by_a or args.by_b or (),
    )
