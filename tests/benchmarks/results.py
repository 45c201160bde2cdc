"""The results of whole linkages: bounds on the public sets, and the time of each result."""

import argparse
import tempfile
import time
from itertools import combinations
from pathlib import Path

from linkreview.core.progress import Progress
from linkreview.core.settings.design import Design
from linkreview.example import Recipe, generate
from linkreview.project.linkage import Linkage
from linkreview.results.bounds.link_count import find_bounds
from linkreview.results.exports.links import draws_table, joined_table
from linkreview.results.exports.outcomes import outcomes_table
from linkreview.results.population.coverage import estimate_coverage
from linkreview.results.releases.sign_off import draft, sign_off
from linkreview.results.report.content import report_html
from linkreview.results.run_results import Results
from tests.public_sets import SHARED
from tests.tables import write_table

SETS = ("sadinle_50k", "ons_census_cis", "pseudopeople_census_2020_2030", "union_army", "winkler_census", "febrl4")


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=20_000, help="records in each file, for the timings; 0 for none")
    parser.add_argument("--sets", nargs="*", default=SETS)
    args = parser.parse_args(argv)
    if args.size:
        timings(args.size)
    for name in args.sets:
        public_bounds(name)


def linked(example, design=None) -> Linkage:
    linkage = Linkage()
    linkage.set_table("a", example.a)
    linkage.set_table("b", example.b)
    linkage.choose(linkage.chosen.replace(design=design))
    linkage.run()
    return linkage


def timings(size: int) -> None:
    linkage = linked(generate(Recipe(size_a=size, size_b=size)), Design("two_lists", group_by=("sex",)))
    key, progress = ("first_name", "last_name", "birth_date", "postcode"), Progress()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        steps = {
            "bounds, epsilon 0": lambda results: find_bounds(results, key, progress),
            "bounds, epsilon 1": lambda results: find_bounds(results, key, progress, 1),
            "population by sex": lambda results: estimate_coverage(results, progress),
            "the same, with the duplicates known": lambda results: estimate_coverage(results, progress),
            "joined links": lambda results: write_table(path, joined_table(results, key, key)),
            "outcomes": lambda results: write_table(path, outcomes_table(results)),
            "20 link sets": lambda results: write_table(path, draws_table(results, progress)),
            "sign-off": lambda results: sign_off(linkage, results, "benchmark"),
            "differences from a release": draft,
            "report": lambda results: report_html(results, progress),
        }
        for name, step in steps.items():
            start, start_cpu = time.perf_counter(), time.process_time()
            step(Results(linkage.snapshot()))
            seconds, cpu = time.perf_counter() - start, time.process_time() - start_cpu
            print(f"{size:,} x {size:,}, {name}: {seconds:.2f} s ({cpu:.2f} s CPU)")


def public_bounds(name: str) -> None:
    """With the error rate left to be estimated, for every key of three or four of the first five fields."""
    folder = SHARED / "data" / name
    if not folder.is_dir():
        print(f"{name}: skipped, as it is not in {folder.parent}")
        return
    linkage = Linkage()
    for side in "ab":
        linkage.set_file(side, folder / f"{side}.csv")
    linkage.run()
    linkage.set_truth(folder / "truth.csv")
    results, truth = Results(linkage), len(linkage.truth)
    fields = [field.name for field in linkage.settings.fields if field.use == "compare"][:5]
    keys = [key for size in (3, 4) for key in combinations(fields, size)]
    intervals = [find_bounds(results, key, Progress()).safe.links_interval for key in keys]
    too_high, too_low = sum(low > truth for low, _ in intervals), sum(high < truth for _, high in intervals)
    low, high = linkage.link_count().interval
    print(
        f"{name}: {truth:,} true links; Bayesian {low:,} to {high:,}; of {len(keys)} keys, the lower end is too high "
        f"for {too_high} and the upper too low for {too_low}; lowest upper end {min(high for _, high in intervals):,}"
    )
