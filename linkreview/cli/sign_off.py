"""`linkreview sign-off PROJECT`."""

import argparse

from linkreview.cli.common import add_project, say, warn
from linkreview.cli.finished import opened
from linkreview.core.errors import InputError
from linkreview.project.journal.reviewers import login_name
from linkreview.results.releases.outstanding import outstanding
from linkreview.results.releases.sign_off import sign_off


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_project(parser)
    add("--signer", metavar="NAME", help="who signs (default: your login name)")
    add("--note", metavar="TEXT", default="", help="what the release is for")
    add("--anyway", action="store_true", help="sign although work is outstanding; the release records it")


def run(args: argparse.Namespace) -> None:
    with opened(args, writes=True) as (results, _):
        if not args.anyway and (unfinished := outstanding(results)):
            raise InputError("\n  ".join(["Nothing was signed. Finish this work first, or add --anyway.", *unfinished]))
        release = sign_off(results.linkage, results, args.signer or login_name(), args.note)
    warn(release.outstanding)
    say(f"Release {release.number} is signed. Links: {release.links:,}.")
