"""`linkreview link` with no settings against hand-tuned Splink on the public sets: time, memory and errors."""

import argparse
import os
import statistics
import tempfile

from linkreview.core.resources import resource
from tests.benchmarks.processes import (
    HEADER,
    LINKREVIEW,
    add_splink_option,
    in_turn,
    measure,
    report,
    run_linkreview,
    run_splink,
)
from tests.public_sets import SHARED, public_set

SETS = ("sadinle_50k", "ons_census_cis", "pseudopeople_census_2020_2030", "union_army", "winkler_census")
PEER = SHARED / "peers" / "splink_peer.py"


def main(argv):
    parser = argparse.ArgumentParser(prog="side_by_side", description=__doc__)
    parser.add_argument("work", nargs="*", default=[*SETS, "paper", "first-run", "help"], help="default: %(default)s")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--same-pairs", action="store_true", help="also give Splink the paper's pairs (6 GB, minutes)")
    add_splink_option(parser)
    options = parser.parse_args(argv)

    measure([*LINKREVIEW, "warm-up"])
    print(HEADER)
    for work in options.work:
        if work == "help":
            seconds = statistics.median(measure([*LINKREVIEW, "--help"]).seconds for _ in range(9))
            print(f"linkreview --help takes {seconds:.3f} s")
        elif work == "first-run":
            _first_run(public_set(SETS[0]))
        elif work == "paper":
            folder, settings = public_set(SETS[0]), resource("settings", "paper.toml")
            ours = in_turn(
                "the paper's settings, and Splink's narrower blocking", folder, PEER, options, "--settings", settings
            )
            if options.splink and options.same_pairs:
                report("the paper's pairs for both", ours, [run_splink(options.splink, PEER, folder, "paper")])
        else:
            in_turn(work, public_set(work), PEER, options)


def _first_run(folder):
    with tempfile.TemporaryDirectory() as cache:
        first, second = (run_linkreview(folder, env=os.environ | {"NUMBA_CACHE_DIR": cache}) for _ in range(2))
    print(f"the first run after installing takes {first.seconds - second.seconds:.1f} s more than the second")
