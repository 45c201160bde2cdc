"""How soon the real window shows, and the longest stall of its event loop in each step of a whole job."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.public_sets import public_set


def main(argv):
    parser = argparse.ArgumentParser(prog="window", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="holds a.csv and b.csv (default: sadinle_50k)")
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
        _report("A new project", _probe(environment, folder))
        _report("Reopening it", _probe(environment, next(Path(home).rglob("*.linkreview"))))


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
    print(f"  {'step':<28}{'seconds':>8}{'worst stall ms':>16}{'of it own CPU ms':>18}{'over 100 ms':>13}")
    for name, step in found["steps"].items():
        stall, own = max(step["stalls"], default=(0, 0))
        over = sum(length > 0.1 for length, _ in step["stalls"])
        print(f"  {name:<28}{step['seconds']:>8.2f}{stall * 1000:>16.0f}{own * 1000:>18.0f}{over:>13}")
