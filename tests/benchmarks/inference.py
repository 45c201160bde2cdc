"""Coverage of the confidence set and of population intervals in seeded simulations, and the speed of the bounds."""

import argparse
import time

import numpy as np

from linkreview.core.progress import Progress
from linkreview.example import AreaSample, Recipe, generate
from linkreview.results.bounds.close_pairs import find_close_pairs
from linkreview.results.bounds.confidence_set import confidence_set
from linkreview.results.bounds.mean_bounds import mean_bounds
from linkreview.results.population.estimates import Listing
from linkreview.results.population.survey import Sample, survey_estimate
from tests.results import simulations


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    runs = parser.parse_args(argv).runs
    for epsilon in 0, 1:
        time_bounds(20_000, epsilon)
    for epsilon, levels in (0, (12, 12, 12, 2)), (0, (100, 100, 30, 2)), (1, (40, 40, 40, 12)):
        inside, number = simulations.confidence_set_coverage(runs, 300, 350, 150, levels, epsilon)
        print(f"Confidence set, epsilon {epsilon}, fields of {levels} values: links {inside:.1%}, number {number:.1%}")
    for design, simulate in ("Two lists", simulations.two_list_coverage), ("Survey", simulations.survey_coverage):
        for both in True, False:
            total, group, coverage = simulate(runs, both)
            known = "both files" if both else "one file"
            print(f"{design}, groups in {known}: population {total:.1%}, a group {group:.1%}, coverage {coverage:.1%}")
    print(f"Generated area surveys with their true links: population {generated_coverage(runs // 2):.1%}")
    print(f"Regression slope: {simulations.regression_coverage(runs):.1%}")


def generated_coverage(runs: int) -> float:
    held = []
    for seed in range(runs):
        made = generate(Recipe(size_a=12_000, areas=AreaSample(fractions=(0.1, 0.15, 0.2)), seed=seed, noise=0))
        sample = Sample.of(made.b["weight"].cells().astype(float), made.b["stratum"].codes, made.b["cluster"].codes)
        census, survey = (Listing(np.ones(len(table), bool)) for table in (made.a, made.b))
        size = survey_estimate(census, survey, sample, [made.truth]).total.size
        held.append(size.low <= made.population <= size.high)
    return float(np.mean(held))


def time_bounds(records: int, epsilon: int) -> None:
    rng, links = np.random.default_rng(1), records * 9 // 10
    files = simulations.noisy_files(rng, records, records, links, (5000, 500, 100, 50), 0.01)
    x = rng.normal(size=records)
    y = x + rng.normal(size=records)
    start, start_cpu = time.perf_counter(), time.process_time()
    close = find_close_pairs(*files, epsilon, Progress())
    bounds = confidence_set(close, 0.01 if epsilon else 0.1)
    interval = bounds.links_interval
    low, high = mean_bounds(close, bounds, x, y, Progress())
    print(
        f"Bounds at {records:,} x {records:,}, epsilon {epsilon}: {time.perf_counter() - start:.2f} s "
        f"({time.process_time() - start_cpu:.2f} s CPU); links {interval} (true {links:,}); "
        f"mean {low:.2f} to {high:.2f} (true {(x * y)[:links].mean():.2f})"
    )
