"""`linkreview table PROJECT KIND -o FILE`."""

import argparse
from pathlib import Path

from linkreview.cli.common import add_project, column_names, console_progress, positive_int, say
from linkreview.cli.finished import FORMATS, opened
from linkreview.core.errors import InputError

KINDS = {
    "joined": "the accepted links with columns of both files",
    "outcomes": "one row for each record",
    "awaiting": "the pairs that await review",
    "decisions": "the log of decisions",
    "draws": "plausible sets of links",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_project(parser)
    add("kind", choices=KINDS, help="; ".join(f"{kind}: {what}" for kind, what in KINDS.items()))
    add("-o", "--output", metavar="FILE", type=Path, required=True, help=FORMATS)
    for side in "ab":
        add(f"--columns-{side}", metavar="COL,COL", type=column_names, default=(), help=f"joined: of {side.upper()}")
    add("--draws", metavar="N", type=positive_int, help="draws: how many sets (default: 20)")


def run(args: argparse.Namespace) -> None:
    from linkreview.results.export_tables import PLAIN_TABLES, draws_table, joined_table
    from linkreview.results.link_totals import FEWEST_DRAWS
    from linkreview.results.writers.table_file import write_table

    if bool(args.columns_a or args.columns_b) != (args.kind == "joined"):
        raise InputError("The joined table needs --columns-a or --columns-b, and the other tables take neither.")
    if args.draws and args.kind != "draws":
        raise InputError("--draws is only for the table of draws. Leave it out.")
    progress = console_progress()
    with opened(args.project, tables=[args.output]) as results:
        if args.kind == "joined":
            table = joined_table(results, args.columns_a, args.columns_b)
            say(f"Pairs that await review, and are left out: {len(results.accepted.awaiting):,}.")
        elif args.kind == "draws":
            table = draws_table(results, progress, args.draws or FEWEST_DRAWS)
        else:
            table = PLAIN_TABLES[args.kind](results)
    write_table(args.output, table, progress)
    say(f"Rows written to {args.output}: {len(next(iter(table.values()))):,}.")
