"""How often the interval of a slope holds the truth, on public sets that are given invented columns."""

import argparse

import numpy as np

from linkreview.project.linkage import Linkage
from linkreview.results.matches import modelled_matches
from linkreview.results.regression.columns import regress_on_matches
from linkreview.results.run_results import Results
from tests.public_sets import public_set


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=["union_army", "sadinle_50k"])
    parser.add_argument("--runs", type=int, default=200)
    args = parser.parse_args(argv)
    for name in args.sets:
        linkage = Linkage()
        for side in "ab":
            linkage.set_file(side, public_set(name) / f"{side}.csv")
        linkage.run()
        linkage.set_truth(public_set(name) / "truth.csv")
        for noise in 1.0, 0.5:
            print(f"{name}, noise {noise}: {slopes(Results(linkage), linkage.truth, noise, args.runs)}")


def slopes(results: Results, truth: np.ndarray, noise: float, runs: int) -> str:
    """The true slope is 1. A record of B with no partner has a predictor that A does not hold."""
    rng, fits, plain = np.random.default_rng(0), [], []
    matches = modelled_matches(results, "b")
    seen = matches.where(matches.partner >= 0)
    for _ in range(runs):
        x, unseen = rng.normal(size=len(results.records("a"))), rng.normal(size=len(results.records("b")))
        unseen[truth[:, 1]] = x[truth[:, 0]]
        y = unseen + noise * rng.normal(size=len(unseen))
        fit = regress_on_matches(seen, x[seen.partner, None], y[seen.row])
        fits.append((fit.estimate[1], fit.low[1] <= 1 <= fit.high[1], fit.high[1] - fit.estimate[1]))
        plain.append(np.polyfit(x[results.accepted.a], y[results.accepted.b], 1)[0])
    slope, held, margin = np.mean(fits, axis=0)
    return f"slope {slope:.4f} ± {margin:.4f}, held in {held:.1%}; {np.mean(plain):.4f} on the accepted links"
