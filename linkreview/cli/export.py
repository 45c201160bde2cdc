"""`linkreview export PROJECT -o LINKS`."""

import argparse

from linkreview.cli import link_files
from linkreview.cli.common import add_project, check_outputs, console_progress, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    link_files.add_arguments(parser)
    parser.add_argument("--include-unreviewed", action="store_true", help="also the links that still await review")


def run(args: argparse.Namespace) -> None:
    from linkreview.results.writers.outputs import Outputs
    from linkreview.saved_project import open_linkage

    with open_linkage(args.project, read_only=True) as linkage:
        check_outputs([args.output, args.candidates], [args.summary], linkage.protected)
        finished = linkage.finished_run
        links = finished.links if args.include_unreviewed else finished.links.final()
        with Outputs(linkage.protected) as outputs:
            link_files.write(args, outputs, linkage, finished, links, console_progress())
    say(link_files.report(args, links))
    if left_out := len(finished.links) - len(links):
        say(f"Likely links left out until they are reviewed: {left_out:,}. --include-unreviewed adds them.")
