"""Coverage of the confidence set and of population intervals in seeded simulations, and the speed of the bounds."""

import argparse
import time

import numpy as np

from linkreview.core.progress import Progress
from linkreview.results.bounds.close_pairs import find_close_pairs
from linkreview.results.bounds.confidence_set import confidence_set
from linkreview.results.bounds.mean_programme import mean_bounds
from tests.results import simulations
from tests.results.population.worlds import intervals_held


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    runs = parser.parse_args(argv).runs
    for epsilon in 0, 1:
        time_bounds(20_000, epsilon)
    for epsilon, levels in (0, (12, 12, 12, 2)), (0, (100, 100, 30, 2)), (1, (40, 40, 40, 12)):
        inside, number = simulations.confidence_set_coverage(runs, 300, 350, 150, levels, epsilon)
        print(f"Confidence set, epsilon {epsilon}, fields of {levels} values: links {inside:.1%}, number {number:.1%}")
    for design, sampled in ("Two lists", None), ("Area survey", (20, 30)):
        held, errors, _ = intervals_held(runs, sampled)
        shares = ", ".join(f"{name} {share:.1%}" for name, share in held.items())
        print(f"{design}, true links: {shares}; mean errors {errors[0]:+.2%} and {errors[1]:+.2%}")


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
