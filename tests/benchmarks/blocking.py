"""The links that the suggested passes lose. Arguments: records a side of generated censuses (default 15000 200000).

Up to 20,000 a side the run is repeated on every pair. At any size, the true pairs that no pass met and whose weight is
above theta are counted: comparing every pair could link no more of them than that.
"""

import numpy as np

from linkreview.core.settings import Settings
from linkreview.example import Recipe, generate
from linkreview.project.state import Stage
from tests.engine.compare.made import record_keys
from tests.engine.model.outcomes import linked


def main(argv: list[str]) -> None:
    for size in map(int, argv or ["15000", "200000"]):
        made = generate(Recipe(size, size, seed=21))
        outcome = linked(made.a, made.b, made.truth)
        linkage, links = outcome.linkage, len(outcome.links.a)
        linkage.run(Stage.COMPARE)
        comparison, fit = linkage.comparison, linkage.fit
        a, b = made.truth.T
        for own in linkage.settings.passes:
            keys = record_keys(comparison, own.keys, "a", a)
            unmet = (keys == 0) | (keys != record_keys(comparison, own.keys, "b", b))
            a, b = a[unmet], b[unmet]
        lost = np.count_nonzero(fit.weigh(comparison.levels(a, b), a, b) > fit.theta)
        print(f"{size:,} a side: {len(a):,} true pairs not met, {lost:,} above theta ({lost / links:.3%} of the links)")
        if size <= 20_000:
            everything = linked(made.a, made.b, made.truth, Settings(passes=())).pairs
            lost = len(everything - outcome.pairs)
            print(f"  of {len(everything):,} links from every pair, {lost} ({lost / len(everything):.3%}) are lost")
