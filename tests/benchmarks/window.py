"""How soon the real window shows, and the longest stall of its event loop in each step of a whole job."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.public_sets import public_set


def main(argv):
    parser = argparse.ArgumentParser(prog="window", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="has a.csv and b.csv (default: sadinle_50k); or a project")
    parser.add_argument("--first-run", action="store_true", help="start with no compiled kernels")
    options = parser.parse_args(argv)
    folder = options.folder or public_set("sadinle_50k")

    with tempfile.TemporaryDirectory() as home:
        environment = {**os.environ, "LINKREVIEW_HOME": home}
        environment.pop("QT_QPA_PLATFORM", None)
        if options.first_run:
            environment["NUMBA_CACHE_DIR"] = str(Path(home, "kernels"))
        else:
            subprocess.run([sys.executable, "-m", "linkreview", "warm-up"], check=True, capture_output=True)
        if folder.is_dir():
            _report("A new project", _probe(environment, folder))
        project = next(Path(home).rglob("*.linkreview")) if folder.is_dir() else folder
        _report("Reopening it", _probe(environment, project))


def _probe(environment, subject):
    headless = sys.platform == "linux" and not os.environ.get("DISPLAY") and shutil.which("xvfb-run")
    screen = ["xvfb-run", "-a", "-s", "-screen 0 1366x768x24"] if headless else []
    # A shell notes the time after the screen is up and just before Python starts.
    start = ["sh", "-c", 'STARTED=$(date +%s.%N) exec "$@"', "sh"] if headless else []
    command = [*screen, *start, sys.executable, "-m", "tests.benchmarks.window_probe", str(subject)]
    output = subprocess.check_output(command, env={**environment, "STARTED": str(time.time())}, text=True)
    return json.loads(output.splitlines()[-1])


def _report(title, found):
    print(f"{title}: the window shows after {found['shown']:.2f} s")
    headings = "times", "median s", "its CPU s", "worst s", "stall ms", "own CPU ms", "over 100"
    print(f"  {'step':<28}" + "".join(f"{heading:>11}" for heading in headings))
    for name, step in found["steps"].items():
        (wall, cpu), (stalls, own) = zip(*step["times"], strict=True), zip(*step["stalls"], strict=True)
        seconds = "".join(f"{each:>11.3f}" for each in (statistics.median(wall), statistics.median(cpu), max(wall)))
        over = sum(length > 0.1 for length in stalls)
        print(f"  {name:<28}{len(wall):>11}{seconds}{max(stalls) * 1000:>11.0f}{max(own) * 1000:>11.0f}{over:>11}")
