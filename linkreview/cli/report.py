"""`linkreview report PROJECT -o REPORT.html`."""

import argparse
from pathlib import Path

from linkreview.cli.common import add_group_options, add_key_options, add_project, console_progress, say
from linkreview.cli.open_project import opened
from linkreview.results.bounds.link_count import find_bounds
from linkreview.results.report.content import report_html


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    parser.add_argument("-o", "--output", metavar="REPORT.html", type=Path, required=True, help="where to write it")
    add_group_options(parser)
    add_key_options(parser, required=False)


def run(args: argparse.Namespace) -> None:
    progress, names = console_progress(), args.by_a or args.by_b
    with opened(args, args.output) as (results, outputs):
        bounds = find_bounds(results, args.key, progress, args.epsilon, args.error_rate) if args.key else None
        html = report_html(results, progress, ("a" if args.by_a else "b", names) if names else None, bounds)
        outputs.text(args.output, html)
    say(f"The report is written to {args.output}.")
