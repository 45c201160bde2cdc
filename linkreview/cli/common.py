"""What the commands share. Nothing slow is imported until a command runs."""

import argparse
import csv
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from linkreview.core.progress import Progress

FORMATS = ".csv, .xlsx, .parquet, .dta or .sav"
MOST_WORKERS = 1024
_SECONDS_BETWEEN_LINES = 5


def say(text: str) -> None:
    """Progress, warnings and faults go to standard error."""
    _print(text, sys.stderr)


def show(text: str) -> None:
    """What a command was asked to report goes to standard output."""
    _print(text, sys.stdout)


def _print(text: str, stream: TextIO | None) -> None:
    # A name or a cell may hold control characters, which a terminal would obey.
    plain = "".join(letter if letter.isprintable() or letter == "\n" else ascii(letter)[1:-1] for letter in text)
    if stream:
        with suppress(OSError):  # nobody is listening, which is no reason to lose the work
            print(plain + "\n", end="", file=stream, flush=True)  # in one piece, since threads report too


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        say(f"Warning: {warning}")


def console_progress(workers: int | None = None) -> "Progress":
    """A line when a step begins, and one every few seconds while it lasts."""
    from linkreview.core.progress import Progress

    seen: set[str] = set()
    last = time.monotonic()

    def report(what: str, fraction: float | None) -> None:
        nonlocal last
        if what not in seen or time.monotonic() - last > _SECONDS_BETWEEN_LINES:
            say(f"{what}: {fraction:.0%}" if fraction and what in seen else what)
            seen.add(what)
            last = time.monotonic()

    return Progress(report, workers)


def positive_int(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def column_names(text: str) -> tuple[str, ...]:
    """COL,COL. A name that holds a comma goes in double quotes."""
    names = tuple(name.strip() for name in next(csv.reader([text]), []))
    if not names or "" in names:
        raise argparse.ArgumentTypeError(f"'{text}' is not a list of column names with commas between")
    return names


def add_project(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", type=Path, help="a .linkreview file")


def add_link_outputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="LINKS", type=Path, required=True, help=f"write the links: {FORMATS}")
    parser.add_argument("--candidates", metavar="FILE", type=Path, help="write every candidate pair too")
    parser.add_argument("--summary", metavar="FILE.json", type=Path, help="write the figures of the run")


def add_key_options(parser: argparse.ArgumentParser, required: bool) -> None:
    add = parser.add_argument
    add("--key", metavar="COL,COL", type=column_names, required=required, help="the columns that close pairs agree on")
    add("--epsilon", metavar="N", type=int, default=0, help="how many of them a close pair may differ on (default: 0)")
    add("--error-rate", metavar="X", type=float, help="the share of true pairs that are not close (default: estimated)")


def add_group_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    for side in "ab":
        add(f"--by-{side}", metavar="COL,COL", type=column_names, help=f"break down by these columns of {side.upper()}")


def add_workers(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--workers", metavar="N", type=_workers, help="cores to use (default: all)")


def add_machine_options(parser: argparse.ArgumentParser) -> None:
    add_workers(parser)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="compare the pairs on this Dask cluster")


def _workers(text: str) -> int:
    if positive_int(text) > MOST_WORKERS:
        raise argparse.ArgumentTypeError(f"{text} is over the limit of {MOST_WORKERS}")
    return int(text)
