"""Saving a large project, reopening it, deciding in it and exporting from it."""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

from linkreview.example import Recipe, generate
from linkreview.project.journal.decisions import Decision
from linkreview.project.linkage import Linkage
from linkreview.project.state import Stage
from tests.benchmarks.processes import LINKREVIEW, measure
from tests.project.made import sampled, say

DECISIONS = 10_000


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1_000_000, help="records in each file")
    parser.add_argument("--keep", type=Path, metavar="FILE", help="keep the project here, or use the one that is here")
    args = parser.parse_args(argv)
    with tempfile.TemporaryDirectory() as scratch:
        path = args.keep or Path(scratch, "job.linkreview")
        if not path.exists():
            _make(path, Path(scratch), args.size)
        print(f"the file: {path.stat().st_size / 1e6:,.0f} MB")
        with _timed("reopening, ready to review", Linkage.open, path) as linkage:
            _decide_one_by_one(linkage)
            _timed("building the comparisons again, in the background", lambda: linkage.run(Stage.COMPARE))
        for name, command in (("export", ["export", path, "-o", Path(scratch, "links.csv")]), ("--help", ["--help"])):
            run = measure([*LINKREVIEW, *command])
            print(f"linkreview {name}: {run.seconds:.2f} s ({run.cpu:.2f} s of CPU)")


def _timed(what, work, *arguments):
    wall, cpu = time.perf_counter(), time.process_time()
    result = work(*arguments)
    print(f"{what}: {time.perf_counter() - wall:.2f} s ({time.process_time() - cpu:.2f} s of CPU)")
    sys.stdout.flush()
    return result


def _make(path, folder, size):
    generate(Recipe(size_a=size, size_b=size)).write(folder)
    with sampled(folder) as linkage:
        _timed(f"saving {size:,} x {size:,}", linkage.save_as, path)
        links = linkage.links()
        count = min(DECISIONS, len(links) // 2)
        decisions = [Decision(int(a), int(b), "accept") for a, b in zip(links.a[:count], links.b[:count], strict=True)]
        linkage.record([linkage.journal.draft([decision], "Ann") for decision in decisions])


def _decide_one_by_one(linkage):
    made, wall, cpu = len(linkage.log), [], []
    for a, b in linkage.links().awaiting[:50]:
        started = time.perf_counter(), time.process_time()
        say(linkage, a, b, "accept")
        wall.append(time.perf_counter() - started[0])
        cpu.append(time.process_time() - started[1])
    print(
        f"a decision with its rivals, after {made:,} others: median {statistics.median(wall) * 1e3:.1f} ms "
        f"({statistics.median(cpu) * 1e3:.1f} ms of CPU), worst {max(wall) * 1e3:.1f} ms"
    )
