"""What the commands that read a finished project share."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from linkreview.cli.common import Paths, check_outputs, column_names
from linkreview.results.run_results import Results
from linkreview.saved_project import open_linkage

FORMATS = ".csv, .xlsx, .parquet, .dta or .sav"


@contextmanager
def opened(project: Path, *outputs: Path | None, tables: Paths = (), writes: bool = False) -> Iterator[Results]:
    """The project's results, once the outputs are known to be safe to write. `tables` are more, in table formats."""
    with open_linkage(project, read_only=not writes) as linkage:
        check_outputs(tables, outputs, linkage.protected)
        yield Results(linkage)


def add_key_options(parser: argparse.ArgumentParser, required: bool) -> None:
    add = parser.add_argument
    add("--key", metavar="COL,COL", type=column_names, required=required, help="the columns that close pairs agree on")
    add("--epsilon", metavar="N", type=int, default=0, help="how many of them a close pair may differ on (default: 0)")
    add("--error-rate", metavar="X", type=float, help="the share of true pairs that are not close (default: estimated)")


def add_group_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    for side in "ab":
        add(f"--by-{side}", metavar="COL,COL", type=column_names, help=f"break down by these columns of {side.upper()}")
