"""`linkreview table PROJECT KIND -o FILE`."""

import argparse
from pathlib import Path

from linkreview.cli.common import FORMATS, add_project, column_names, console_progress, positive_int, say
from linkreview.cli.open_project import opened
from linkreview.core.errors import InputError
from linkreview.results.exports.catalogue import EXPORTS
from linkreview.results.exports.links import draws_table, joined_table
from linkreview.results.run_results import FEWEST_DRAWS
from linkreview.results.writers.cells import Columns


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_project(parser)
    kinds = {"joined": "The accepted links with columns of both files.", "draws": "Plausible sets of links."}
    kinds |= {kind: each.description for kind, each in EXPORTS.items()}
    add("kind", choices=kinds, help=" ".join(f"{kind}: {what}" for kind, what in kinds.items()))
    add("-o", "--output", metavar="FILE", type=Path, required=True, help=FORMATS)
    for side in "ab":
        add(f"--columns-{side}", metavar="COL,COL", type=column_names, default=(), help=f"joined: of {side.upper()}")
    add("--draws", metavar="N", type=positive_int, help="draws: how many sets (default: 20)")


def run(args: argparse.Namespace) -> None:
    if bool(args.columns_a or args.columns_b) != (args.kind == "joined"):
        raise InputError("The joined table needs --columns-a or --columns-b, and the other tables take neither.")
    if args.draws and args.kind != "draws":
        raise InputError("--draws is only for the table of draws. Leave it out.")
    progress = console_progress()
    table: Columns
    with opened(args, tables=[args.output]) as (results, outputs):
        if args.kind == "joined":
            table = joined_table(results, args.columns_a, args.columns_b)
            say(f"Pairs that await review, and are left out: {len(results.accepted.awaiting):,}.")
        elif args.kind == "draws":
            table = draws_table(results, progress, args.draws or FEWEST_DRAWS)
        else:
            table = EXPORTS[args.kind].make(results)
        outputs.table(args.output, table, progress)
    say(f"Rows written to {args.output}: {len(next(iter(table.values()))):,}.")
