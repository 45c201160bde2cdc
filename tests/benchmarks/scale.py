"""`linkreview link` with no settings against Splink on generated censuses of growing size."""

import argparse
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.processes import (
    HEADER,
    LINKREVIEW,
    add_splink_option,
    in_turn,
    measure,
)

SIZES = ("100000x100000", "1000000x1000000", "10000000x100000")
PEER = Path(__file__).with_name("splink_census.py")


def main(argv):
    parser = argparse.ArgumentParser(prog="scale", description=__doc__)
    parser.add_argument("sizes", nargs="*", default=SIZES, metavar="AxB", help="default: %(default)s")
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the generated files here, and reuse them")
    add_splink_option(parser)
    options = parser.parse_args(argv)

    measure([*LINKREVIEW, "warm-up"])
    print(HEADER)
    with tempfile.TemporaryDirectory() as scratch:
        for size in options.sizes:
            folder = generated(options.keep or Path(scratch), size)
            in_turn(" × ".join(f"{int(rows):,}" for rows in size.split("x")), folder, PEER, options)


def generated(root, size):
    folder = root.resolve() / size
    if not (folder / "truth.csv").exists():
        # In a process of its own, because a child's peak memory starts from its parent's.
        measure([sys.executable, "-m", "tests.benchmarks", "generate", folder, *size.split("x")])
    return folder
