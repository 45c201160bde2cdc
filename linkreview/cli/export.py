"""`linkreview export PROJECT -o LINKS`."""

import argparse

from linkreview.cli.common import add_link_outputs, add_project, console_progress, say
from linkreview.cli.link_files import write_links
from linkreview.cli.open_project import opened


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    add_link_outputs(parser)
    parser.add_argument("--include-unreviewed", action="store_true", help="also the links that still await review")


def run(args: argparse.Namespace) -> None:
    with opened(args, args.summary, tables=[args.output, args.candidates]) as (results, outputs):
        finished = results.finished_run
        links = finished.links if args.include_unreviewed else finished.links.final()
        written = write_links(args, outputs, results, links, console_progress())
    say(written)
    if left_out := len(finished.links) - len(links):
        say(f"Likely links left out until they are reviewed: {left_out:,}. --include-unreviewed adds them.")
