"""Saving a large project, reopening it, deciding in it and exporting from it."""

import argparse
import resource
import statistics
import sys
import tempfile
import time
from pathlib import Path

from linkreview.core.settings import Settings
from linkreview.example import Recipe, generate
from linkreview.project.journal.decisions import Decision
from linkreview.project.linkage import Linkage
from linkreview.review.project_review import open_desk
from tests.benchmarks.processes import LINKREVIEW, measure
from tests.project.made import sampled

DECISIONS = 10_000
KEYS = 100


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1_000_000, help="records in each generated file")
    parser.add_argument("--files", type=Path, metavar="FOLDER", help="link the a.csv and b.csv here instead")
    parser.add_argument("--keep", type=Path, metavar="FILE", help="make the project here, or time the one that is here")
    parser.add_argument("--passphrase", default="", help="of an encrypted project")
    args = parser.parse_args(argv)
    with tempfile.TemporaryDirectory() as scratch:
        path = args.keep or Path(scratch, "job.linkreview")
        if not path.exists():
            if not args.files:
                generate(Recipe(size_a=args.size, size_b=args.size)).write(Path(scratch))
            _make(path, args.files or Path(scratch), args.passphrase)
            if args.keep:
                return  # so that the next run's memory is that of opening alone
        print(f"the file: {path.stat().st_size / 1e6:,.0f} MB")
        with _timed("reopening, ready to review", Linkage.open, path, False, args.passphrase) as linkage:
            _decide_one_by_one(_timed("opening the desk", open_desk, linkage, "benchmark"))
        if not args.passphrase:
            run = measure([*LINKREVIEW, "export", path, "-o", Path(scratch, "links.csv")])
            print(f"linkreview export: {run.seconds:.2f} s ({run.cpu:.2f} s of CPU), {run.megabytes:,.0f} MB")


def _timed(what, work, *arguments):
    wall, cpu = time.perf_counter(), time.process_time()
    result = work(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10)
    seconds = f"{time.perf_counter() - wall:.2f} s ({time.process_time() - cpu:.2f} s of CPU)"
    print(f"{what}: {seconds}; {peak:,.0f} MB at most so far", flush=True)
    return result


def _make(path, folder, passphrase):
    """With some decisions spread over the whole census, as after weeks of review."""
    with _timed("linking", sampled, folder, Settings()) as linkage:
        _timed("saving", linkage.save_as, path, passphrase)
        links = linkage.links()
        some = slice(0, None, max(len(links) // DECISIONS, 2))
        decisions = [Decision(int(a), int(b), "accept") for a, b in zip(links.a[some], links.b[some], strict=True)]
        linkage.record([linkage.journal.draft([decision], "Ann") for decision in decisions])


def _decide_one_by_one(desk):
    """Each is undone afterwards, so a project that is kept has the same queue next time."""
    made, wall, cpu = len(desk.journal.actions), [], []
    while desk.subject and len(wall) < KEYS:
        started = time.perf_counter(), time.process_time()
        desk.decide(desk.rule("reject" if len(wall) % 2 else "accept"))
        desk.case()
        wall.append(time.perf_counter() - started[0])
        cpu.append(time.process_time() - started[1])
    while desk.undo():
        pass
    print(
        f"a decision and the next case, after {made:,} others: median {statistics.median(wall) * 1e3:.1f} ms "
        f"({statistics.median(cpu) * 1e3:.1f} ms of CPU), worst {max(wall) * 1e3:.1f} ms ({max(cpu) * 1e3:.1f})"
    )
