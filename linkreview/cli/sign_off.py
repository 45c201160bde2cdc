"""`linkreview sign-off PROJECT`."""

import argparse

from linkreview.cli.common import add_project, console_progress, say, warn
from linkreview.cli.open_project import opened
from linkreview.core.errors import InputError
from linkreview.project.journal.reviewers import login_name
from linkreview.results.releases.sign_off import proposal, sign


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_project(parser)
    add("--signer", metavar="NAME", help="who signs (default: your login name)")
    add("--note", metavar="TEXT", default="", help="what the release is for")
    add("--anyway", action="store_true", help="sign although work is outstanding; the release records it")


def run(args: argparse.Namespace) -> None:
    with opened(args, writes=True) as (results, _):
        proposed = proposal(results, console_progress())
        if proposed.unfinished and not args.anyway:
            refusal = "Nothing was signed. Finish this work first, or add --anyway."
            raise InputError("\n  ".join([refusal, *proposed.unfinished]))
        release = sign(results.linkage, proposed, args.signer or login_name(), args.note)
    warn(release.outstanding)
    say(f"Release {release.number} is signed. Links: {release.links:,}.")
