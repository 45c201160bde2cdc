"""`linkreview bounds PROJECT --key COL,COL`."""

import argparse
from pathlib import Path

from linkreview.cli.common import add_key_options, add_project, column_names, console_progress, show, warn
from linkreview.cli.open_project import opened
from linkreview.core.errors import InputError
from linkreview.results.bounds.link_count import find_bounds
from linkreview.results.bounds.mean_bounds import Statistic, bound_mean


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    add_key_options(parser, required=True)
    parser.add_argument("--summary", metavar="FILE.json", type=Path, help="write the figures")
    mean = parser.add_argument_group("bounds on a mean over the links, with a column of A and then one of B")
    add = mean.add_mutually_exclusive_group().add_argument
    add("--product", nargs=2, metavar=("COL_A", "COL_B"), help="of the product of two numbers")
    add("--cell", nargs=4, metavar=("COL_A", "VALUE", "COL_B", "VALUE"), help="of one cell of a cross-table")
    slope = "of the slope on the first predictor, when a column of {} is regressed on columns of {}"
    add("--slope-of-b", nargs=2, metavar=("COLS_A", "COL_B"), type=column_names, help=slope.format("B", "A"))
    add("--slope-of-a", nargs=2, metavar=("COL_A", "COLS_B"), type=column_names, help=slope.format("A", "B"))
    mean.add_argument("--sampling-error", action="store_true", help="widen them, to hold for the population")


def run(args: argparse.Namespace) -> None:
    statistic, progress = _statistic(args), console_progress()
    with opened(args, args.summary) as (results, outputs):
        bounds = find_bounds(results, args.key, progress, args.epsilon, args.error_rate)
        sheets, summary = [bounds.sheet(), bounds.error_rates_sheet()], bounds.summary()
        if statistic:
            mean = bound_mean(results, bounds, statistic, progress, args.sampling_error)
            sheets.append(mean.sheet())
            summary["mean"] = mean.summary()
        if args.summary:
            outputs.json(args.summary, summary)
    warn(bounds.cautions)
    show("\n".join(sheet.as_text() for sheet in sheets))


def _statistic(args: argparse.Namespace) -> Statistic | None:
    if args.product:
        return Statistic("product", "a", (args.product[0],), args.product[1])
    if args.cell:
        column_a, value_a, column_b, value_b = args.cell
        return Statistic("cell", "a", (column_a,), column_b, (value_a, value_b))
    if slope := args.slope_of_b or args.slope_of_a:
        predictors, response = slope if args.slope_of_b else slope[::-1]
        if len(response) > 1:
            raise InputError(f"Only one column can be regressed at a time, not {', '.join(response)}.")
        return Statistic("coefficient", "a" if args.slope_of_b else "b", predictors, response[0])
    return None
