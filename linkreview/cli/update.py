"""`linkreview update PROJECT --a FILE --b FILE`."""

import argparse
from pathlib import Path

from linkreview.cli.common import add_machine_options, add_project, column_names, console_progress, say, show, warn
from linkreview.cli.open_project import opened
from linkreview.core.errors import InputError
from linkreview.core.settings.design import SIDES

_LINKS_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_project(parser)
    add("--a", metavar="FILE", type=Path, help="the new delivery of A")
    add("--b", metavar="FILE", type=Path, help="the new delivery of B")
    for side in "ab":
        add(
            f"--id-{side}",
            metavar="COL,COL",
            type=column_names,
            help=f"the id in the new {side.upper()}, if it has another name",
        )
    add("--preview", action="store_true", help="show what would change, and change nothing")
    add("--changes", metavar="FILE", type=Path, help="write every changed record and link, with the values")
    add_machine_options(parser)


def run(args: argparse.Namespace) -> None:
    if not (args.a or args.b):
        raise InputError("No new file is named. Give --a FILE, --b FILE or both.")

    ids = {side: names for side, names in zip(SIDES, (args.id_a, args.id_b), strict=True) if names}
    with opened(args, tables=[args.changes], inputs=[args.a, args.b], writes=not args.preview) as (results, outputs):
        delivery = results.linkage.delivery(args.a, args.b, ids=ids).run(console_progress(args.workers))
        if args.changes:
            outputs.table(args.changes, delivery.table())
        if not args.preview:
            results.linkage.accept_delivery(delivery)
    warn(delivery.warnings)
    for line in delivery.describe():
        show(line)
    for word, links in (("gained", delivery.links_gained), ("lost", delivery.links_lost)):
        for id_a, id_b in links[:_LINKS_SHOWN]:
            show(f"  {word}: {id_a}, {id_b}")
        if len(links) > _LINKS_SHOWN:
            show(f"  and {len(links) - _LINKS_SHOWN:,} more {word}; --changes FILE lists them all")
    say(f"{args.project} has not been changed." if args.preview else f"{args.project} now holds the new delivery.")
