"""`linkreview releases PROJECT [NUMBER]`."""

import argparse
from pathlib import Path

from linkreview.cli.common import FORMATS, add_project, console_progress, positive_int, say, show
from linkreview.cli.open_project import opened
from linkreview.core.errors import InputError
from linkreview.project.state import Stage
from linkreview.results.releases.draft import differences
from linkreview.results.releases.release import released_links, releases
from linkreview.results.releases.sign_off import releases_sheet


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_project(parser)
    add("number", metavar="NUMBER", nargs="?", type=positive_int, help="which release (default: the latest)")
    add("-o", "--output", metavar="LINKS", type=Path, help=f"write its links, as they were signed: {FORMATS}")
    add("--differences", metavar="FILE", type=Path, help="write how the accepted links now differ from it")


def run(args: argparse.Namespace) -> None:
    with opened(args, tables=[args.output, args.differences]) as (results, outputs):
        linkage, progress = results.linkage, console_progress()
        number = args.number or len(releases(linkage))
        if not number and (args.output or args.differences):
            raise InputError("Nothing has been signed off yet. Run `linkreview sign-off PROJECT` first.")
        if args.output:
            outputs.table(args.output, released_links(linkage, number).columns, progress)
        since = (
            differences(results, number) if number and (args.differences or linkage.is_current(Stage.SAMPLE)) else None
        )
        if since and args.differences:
            outputs.table(args.differences, since.changes, progress)
        show(releases_sheet(linkage).as_text() + str(since or ""))
    if args.output:
        say(f"Release {number} is written to {args.output}.")
