"""How often the bounds on the number of links miss the truth of the public sets."""

from itertools import combinations

from linkreview.core.progress import Progress
from linkreview.project.linkage import Linkage
from linkreview.results.bounds.link_count import find_bounds
from linkreview.results.run_results import Results
from tests.public_sets import SHARED

SETS = ("sadinle_50k", "ons_census_cis", "pseudopeople_census_2020_2030", "union_army", "winkler_census", "febrl4")


def main(argv: list[str]) -> None:
    """Arguments: the sets to try."""
    for name in argv or SETS:
        public_bounds(name)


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
