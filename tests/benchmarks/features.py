"""The time and memory of every command, and of every Results tab and team task in the window, on a generated census."""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.processes import LINKREVIEW, measure

KEY = "first_name,last_name,birth_date,postcode"
ESTIMATE = "--post-strata ethnicity,birth_date,sex --census-day 2021-03-21"
DESIGNS = {
    "survey": "--survey b --weight weight --stratum stratum --cluster cluster",
    "two lists": "--two-lists",
}
# In order, on one copy of the project, so the later ones meet the decisions, the design and the release.
COMMANDS = {
    "link": "link {a} {b} -o out.csv --id id",
    "link --summary": "link {a} {b} -o out.csv --id id --summary out.json",
    "open (releases)": "releases job",
    "decide, 1,000 pairs": "decide job {inputs}/decisions.csv --overrule",
    "export": "export job -o out.csv",
    "export --candidates": "export job -o out.csv --candidates more.csv --summary out.json",
    "table joined": f"table job joined -o out.csv --columns-a {KEY} --columns-b {KEY}",
    **{f"table {kind}": f"table job {kind} -o out.csv" for kind in ("households", "outcomes", "awaiting", "decisions")},
    "table draws": "table job draws -o out.csv",
    "bounds": f"bounds job --key {KEY}",
    "bounds --epsilon 1": f"bounds job --key {KEY} --epsilon 1",
    "bounds --product": f"bounds job --key {KEY} --product rooms income",
    "regress": "regress job --response-b income --on rooms --categories sex",
    "report": "report job -o out.html",
    "population": f"population job {{design}} {ESTIMATE} --by-a ethnicity -o out.csv",
    "report, with population": "report job -o out.html",
    "follow-up, write": "follow-up job -o out.csv --sheets out.html",
    "follow-up, import": "follow-up job --answers {inputs}/answers.csv --overrule",
    "sign-off": "sign-off job --anyway",
    "releases, write": "releases job -o out.csv --differences more.csv",
    "update": "update job --b {inputs}/later.csv --changes out.csv",
    "duplicates": "duplicates {a} -o out.csv --id id --pairs more.csv --merged merged.csv",
    "score-pairs": "score-pairs {inputs}/pairs.jsonl -o out.csv",
}


def main(argv):
    parser = argparse.ArgumentParser(prog="features", description=__doc__)
    size = "records, as N for two full lists or AxB for a census and an area survey (default: %(default)s)"
    parser.add_argument("size", nargs="?", default="10000", help=size)
    parser.add_argument("--only", nargs="+", default=[""], metavar="WORD", help="only the steps that hold such a word")
    parser.add_argument("--front", choices=("commands", "window"), help="default: both")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the files and the project, and reuse them")
    options = parser.parse_args(argv)

    measure([*LINKREVIEW, "warm-up"])
    with tempfile.TemporaryDirectory() as scratch:
        inputs = (options.keep or Path(scratch)).resolve() / options.size
        prepare(inputs, options.size)
        if options.front != "window":
            commands(inputs, Path(scratch), DESIGNS["survey" if "x" in options.size else "two lists"], options.only)
        if options.front != "commands":
            project = shutil.copy(inputs / "job.linkreview", Path(scratch, "window.linkreview"))
            screen = {} if os.environ.get("DISPLAY") else {"QT_QPA_PLATFORM": "offscreen"}
            environment = {**os.environ, **screen, "LINKREVIEW_HOME": scratch, "STARTED": str(time.time())}
            subprocess.run(_module("features_window", project, *options.only), env=environment, check=True)


def prepare(inputs, size):
    """In processes of their own, because a child's peak memory starts from its parent's."""
    if not (inputs / "pairs.jsonl").exists():
        measure(_module("features_inputs", inputs, *size.split("x")))
    if not (inputs / "job.linkreview").exists():
        link = "link a.csv b.csv -o links.csv --id id --project job.linkreview"
        run = measure([*LINKREVIEW, *link.split()], cwd=inputs)
        print(f"Linked and saved as a project in {run.seconds:.1f} s ({run.cpu:.1f} s CPU, {run.megabytes:,.0f} MB).")
        measure(_module("features_inputs", inputs))


def commands(inputs, scratch, design, words):
    shutil.copy(inputs / "job.linkreview", scratch / "job")
    folder = shlex.quote(str(inputs))
    print(f"{'command':<36}{'seconds':>9}{'CPU':>8}{'MB':>8}")
    for name, line in COMMANDS.items():
        if any(word in name for word in words):
            line = line.format(inputs=folder, a=f"{folder}/a.csv", b=f"{folder}/b.csv", design=design)
            run = measure([*LINKREVIEW, *shlex.split(line)], cwd=scratch)
            print(f"{name:<36}{run.seconds:>9.1f}{run.cpu:>8.1f}{run.megabytes:>8,.0f}", flush=True)


def _module(name, *arguments):
    return [sys.executable, "-m", f"tests.benchmarks.{name}", *map(str, arguments)]
