"""`linkreview follow-up PROJECT`."""

import argparse
from pathlib import Path

from linkreview.cli.common import FORMATS, add_project, console_progress, say, warn
from linkreview.cli.open_project import opened
from linkreview.core.errors import InputError
from linkreview.project.journal.reviewers import login_name
from linkreview.project.state import Stage
from linkreview.review.follow_up import cases_by_area, follow_up_table, import_answers
from linkreview.review.follow_up_sheets import follow_up_sheets
from linkreview.review.project_review import ProjectReview


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_project(parser)
    add("-o", "--output", metavar="FILE", type=Path, help=f"write the cases as a table to fill in: {FORMATS}")
    add("--sheets", metavar="FILE.html", type=Path, help="write the cases as sheets to print, by area")
    add("--answers", metavar="FILE", type=Path, help="import the table, filled in")
    add("--reviewer", metavar="NAME", help="under whose name the answers are logged (default: your login name)")
    add("--overrule", action="store_true", help="let the answers overturn earlier and near-certain links")


def run(args: argparse.Namespace) -> None:
    if not (args.output or args.sheets or args.answers):
        raise InputError("Say what to do: write the cases with -o or --sheets, or import them with --answers.")
    progress = console_progress()
    files = opened(args, args.sheets, tables=[args.output], inputs=[args.answers], writes=bool(args.answers))
    with files as (results, outputs):
        results.linkage.require(Stage.SAMPLE)
        results.linkage.run(Stage.COMPARE, progress)
        review = ProjectReview(results.linkage)
        if args.answers:
            done = import_answers(review, args.answers, args.reviewer or login_name(), args.overrule)
            warn(done.warnings)
            say(done.in_words())
        if args.output:
            outputs.table(args.output, {**follow_up_table(review)}, progress)
        if args.sheets:
            outputs.text(args.sheets, follow_up_sheets(review))
        say(f"Cases that await field follow-up: {len(cases_by_area(review)):,}.")
