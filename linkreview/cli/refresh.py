"""`linkreview refresh PROJECT`."""

import argparse

from linkreview.cli.common import add_machine_options, add_project, console_progress, say, warn
from linkreview.cli.open_project import opened
from linkreview.project.state import Stage


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    parser.add_argument("--learn", action="store_true", help="fit the model again, with the decisions made so far")
    add_machine_options(parser)


def run(args: argparse.Namespace) -> None:
    with opened(args, writes=True) as (results, _):
        linkage = results.linkage
        linkage.run(Stage.SAMPLE, console_progress(args.workers), Stage.FIT if args.learn else None)
        warn(linkage.warnings)
        say(f"{args.project} is up to date. Pairs that await review: {len(linkage.links().awaiting):,}.")
