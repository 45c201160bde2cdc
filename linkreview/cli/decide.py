"""`linkreview decide PROJECT FILE`."""

import argparse
from pathlib import Path

from linkreview.cli.common import add_project, console_progress, say, warn
from linkreview.cli.open_project import opened
from linkreview.project.journal.reviewers import login_name
from linkreview.project.state import Stage
from linkreview.review.outside_decisions import import_decisions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_project(parser)
    add("file", metavar="FILE", type=Path, help="id_a,id_b,decision (accept, reject or unsure); optionally reason,note")
    add("--reviewer", metavar="NAME", help="who decided (default: your login name)")
    add("--overrule", action="store_true", help="let these overturn earlier and near-certain links")
    add("--skip-unknown", action="store_true", help="leave out the rows whose ids are not found, instead of stopping")


def run(args: argparse.Namespace) -> None:
    with opened(args, writes=True) as (results, _):
        linkage = results.linkage
        linkage.run(Stage.PREPARE, console_progress())
        reviewer = args.reviewer or login_name()
        done = import_decisions(linkage, args.file, reviewer, overrule=args.overrule, skip_unknown=args.skip_unknown)
        warn(done.warnings)
        say(done.in_words())
        if linkage.is_current(Stage.SAMPLE):
            say(f"Pairs that await review: {len(linkage.links().awaiting):,}.")
