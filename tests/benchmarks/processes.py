"""Measuring linkreview and Splink as whole processes, imports included. Needs Linux or macOS."""

import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

LINKREVIEW = [str(Path(sys.executable).with_name("linkreview"))]
HEADER = f"{'':<32}{'seconds':>9}{'CPU':>8}{'MB':>8}{'errors':>8}{'false':>8}{'missed':>8}"


@dataclass
class Run:
    seconds: float
    cpu: float
    megabytes: float
    false: int = 0
    missed: int = 0
    stages: dict = field(default_factory=dict)


def add_splink_option(parser):
    parser.add_argument(
        "--splink",
        default=os.environ.get("LINKREVIEW_SPLINK"),
        metavar="PYTHON",
        help="the Python of an environment that has Splink 5 (default: $LINKREVIEW_SPLINK; with none, it is not run)",
    )


def measure(command, env=os.environ, **options):
    # Both tools keep their compiled modules, as they would on a user's computer.
    options["env"] = {name: value for name, value in env.items() if name != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output, **options)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            output.seek(0)
            sys.exit(f"{command[0]} exited with {process.returncode}:\n{output.read().decode()[-3000:]}")
    return Run(
        seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10)
    )


def run_linkreview(folder, *options, **process_options):
    with tempfile.TemporaryDirectory() as scratch:
        links, summary = Path(scratch, "links.csv"), Path(scratch, "summary.json")
        files = folder / "a.csv", folder / "b.csv", "-o", links, "--id", "id", "--summary", summary
        run = measure([*LINKREVIEW, "link", *files, *options], **process_options)
        run.stages = json.loads(summary.read_bytes())["seconds"]
        return _scored(run, links, folder)


def run_splink(python, script, folder, *options):
    with tempfile.TemporaryDirectory() as scratch:
        links = Path(scratch, "links.csv")
        return _scored(measure([python, script, folder, links, *options], cwd=scratch), links, folder)


def in_turn(title, folder, peer, options, *link_options):
    """Run both tools `options.repeats` times and report. Returns linkreview's runs."""
    ours, theirs = [], []
    for _ in range(options.repeats):
        ours.append(run_linkreview(folder, *link_options))
        if options.splink:
            theirs.append(run_splink(options.splink, peer, folder))
    report(title, ours, theirs)
    return ours


def report(title, ours, theirs):
    """Medians over the runs. Each ratio is of two runs made one after the other, so that drift in speed cancels."""
    print(f"{title}\n{_line('linkreview', ours)}")
    stages = {stage: statistics.median(run.stages[stage] for run in ours) for stage in ours[0].stages}
    stages["start-up and writing"] = statistics.median(run.seconds - sum(run.stages.values()) for run in ours)
    print("    " + ", ".join(f"{stage} {seconds:.2f}" for stage, seconds in stages.items()))
    if theirs:
        ratio = statistics.median(one.seconds / other.seconds for one, other in zip(ours, theirs, strict=False))
        print(f"{_line('Splink', theirs)}\n  linkreview takes {ratio:.3f} of Splink's time")
    sys.stdout.flush()


def _line(tool, runs):
    seconds, cpu, megabytes, false, missed = (
        statistics.median_low(getattr(run, name) for run in runs)
        for name in ("seconds", "cpu", "megabytes", "false", "missed")
    )
    return f"  {tool:<30}{seconds:>9.2f}{cpu:>8.1f}{megabytes:>8,.0f}{false + missed:>8,}{false:>8,}{missed:>8,}"


def _scored(run, links, folder):
    found, true = _pairs(links), _pairs(folder / "truth.csv")
    run.false, run.missed = len(found - true), len(true - found)
    return run


def _pairs(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {f"{row['id_a']}\t{row['id_b']}" for row in csv.DictReader(file)}
