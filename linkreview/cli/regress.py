"""`linkreview regress PROJECT --response-b COL --on COL,COL`."""

import argparse
from pathlib import Path

from linkreview.cli.common import FORMATS, add_project, column_names, positive_int, show
from linkreview.cli.open_project import opened
from linkreview.core.settings.design import Side
from linkreview.results.regression.columns import fit_regression


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_project(parser)
    response = parser.add_mutually_exclusive_group(required=True)
    for side in "ab":
        response.add_argument(f"--response-{side}", metavar="COL", help=f"the column of {side.upper()} to explain")
    add("--on", metavar="COL,COL", type=column_names, default=(), help="predictors from the other file")
    add("--categories", metavar="COL,COL", type=column_names, default=(), help="predictors whose numbers are codes")
    add("--draws", type=positive_int, help=argparse.SUPPRESS)  # once the number of link sets; now it has no effect
    add("-o", "--output", metavar="FILE", type=Path, help=f"write the coefficients: {FORMATS}")


def run(args: argparse.Namespace) -> None:
    side: Side = "a" if args.response_a else "b"
    response = args.response_a or args.response_b
    with opened(args, tables=[args.output]) as (results, outputs):
        regression = fit_regression(results, side, response, args.on, args.categories)
        if args.output:
            outputs.table(args.output, regression.table())
    show(regression.sheet().as_text())
