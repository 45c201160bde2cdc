"""What the commands that work on a saved project share."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from linkreview.cli.common import column_names
from linkreview.results.run_results import Results
from linkreview.results.writers.outputs import Outputs, Paths
from linkreview.saved_project import open_linkage


@contextmanager
def opened(
    args: argparse.Namespace, *others: Path | None, tables: Paths = (), inputs: Paths = (), writes: bool = False
) -> Iterator[tuple[Results, Outputs]]:
    """The project's results, once the outputs are known to be safe to write. `inputs` are the command's own."""
    with open_linkage(args.project, read_only=not writes) as linkage:
        if writes:
            linkage.check_writable()
        linkage.scheduler = vars(args).get("scheduler")
        with Outputs([*linkage.protected, *inputs], tables, others) as outputs:
            yield Results(linkage), outputs


def add_key_options(parser: argparse.ArgumentParser, required: bool) -> None:
    add = parser.add_argument
    add("--key", metavar="COL,COL", type=column_names, required=required, help="the columns that close pairs agree on")
    add("--epsilon", metavar="N", type=int, default=0, help="how many of them a close pair may differ on (default: 0)")
    add("--error-rate", metavar="X", type=float, help="the share of true pairs that are not close (default: estimated)")


def add_group_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    for side in "ab":
        add(f"--by-{side}", metavar="COL,COL", type=column_names, help=f"break down by these columns of {side.upper()}")
