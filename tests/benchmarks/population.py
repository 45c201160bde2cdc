"""Population estimates end to end from files: how often their intervals hold the truth, and their bias."""

import argparse
import csv
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from linkreview.core.progress import Progress
from linkreview.core.settings.design import Design, Scope
from linkreview.example import AreaSample, Recipe, generate
from linkreview.project.linkage import Linkage
from linkreview.results.matches import Matches
from linkreview.results.population.coverage import estimate_coverage
from linkreview.results.population.domains import Domains, estimate_domains, everybody
from linkreview.results.population.dual_system import estimate_cells
from linkreview.results.run_results import Results
from tests.public_sets import public_set
from tests.results.made import audit_truthfully

SURVEY = Design("survey", "b", "weight", "stratum", "cluster", group_by=("ethnicity",))
LISTS = Design("two_lists", group_by=("ethnicity",))
SAMPLE, EVERYWHERE = AreaSample(fractions=(0.3, 0.4, 0.5)), AreaSample(fractions=(1, 1, 1))
PLAIN, HARD = {"movers": 0.0}, {"movers": 0.08, "duplicates": 0.02}
SCENARIOS = {
    "lists": (LISTS, Recipe(4000, areas=EVERYWHERE, **PLAIN)),
    "survey": (SURVEY, Recipe(8000, areas=SAMPLE, **PLAIN)),
    "hard-lists": (LISTS, Recipe(4000, areas=EVERYWHERE, **HARD)),
    "hard-survey": (SURVEY, Recipe(8000, areas=SAMPLE, **HARD)),
}


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", default=["pes_movers", *SCENARIOS])
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=0)
    args = parser.parse_args(argv)
    for name in args.scenarios:
        if name == "pes_movers":
            pes_movers()
        else:
            generated(name, range(args.first_seed, args.first_seed + args.runs))


def linked(folder: Path) -> Linkage:
    linkage = Linkage()
    for side in "ab":
        linkage.set_file(side, folder / f"{side}.csv")
    linkage.run()
    return linkage


def generated(name: str, seeds: range) -> None:
    """A fifth of the households are of a minority with few names, whom both files miss 2.5 times as often."""
    design, recipe = SCENARIOS[name]
    found = {"no review": [], "after an audit": [], "with the truth": []}
    for seed in seeds:
        made = generate(replace(recipe, seed=seed, minority=0.2))
        with tempfile.TemporaryDirectory() as folder:
            made.write(Path(folder))
            linkage = linked(Path(folder))
        for stage, runs in found.items():
            if stage == "after an audit":
                audit_truthfully(linkage, made.truth, 200, 200)
            coverage = estimate_coverage(Results(linkage).under(design), Progress())
            estimates = coverage.total.population, coverage.breakdowns[0].groups["Minority"].population
            if stage == "with the truth":
                estimates = with_the_truth(coverage.system, made)
            runs.append(np.array(estimates) / [[made.population], [made.minority_population]] - 1)
    for stage, runs in found.items():
        for place, who in enumerate(("total", "minority")):
            error, low, high = np.array(runs)[:, place].T
            added = error - np.array(found["with the truth"])[:, place, 0]
            print(
                f"{name}, {stage}, {who}: {((low <= 0) & (high >= 0)).sum()} of {len(runs)} hold, at "
                f"±{(high - low).mean() / 2:.1%}; mean error {mean(error)}, of which linkage adds {mean(added)}",
                flush=True,
            )


def mean(errors):
    return f"{errors.mean():+.2%} (s.e. {errors.std() / len(errors) ** 0.5:.2%})"


def with_the_truth(system, made):
    """With the true links and duplicates, what is left of the error is that of sampling."""
    census = replace(system.census, person=1 - np.isin(system.census.rows, made.duplicates) / 2)
    system = replace(system, census=census, survey=replace(system.survey, person=np.ones(len(made.b))))
    cells = estimate_cells(system, Matches.certain("b", made.truth))
    minority = ((table["ethnicity"].cells() == "Minority") * 1 for table in (made.a, made.b))
    return everybody(system, cells).population, estimate_domains(system, cells, Domains(*minority, 2))[1].population


def pes_movers() -> None:
    folder = public_set("pes_movers")
    with (folder / "population.csv").open(encoding="utf-8") as file:
        truth = {(row["column"], row["group"]): int(row["people"]) for row in csv.DictReader(file)}
    residents = (Scope("b", "residence_status", ("Non-mover", "In-mover")),)
    design = Design("survey", "b", "weight", "stratum", "ea", residents, "b", ("region", "sex", "tenure", "ea"))
    coverage = estimate_coverage(Results(linked(folder)).under(design), Progress())
    found = {(each.column, group): own for each in coverage.breakdowns for group, own in each.groups.items()}
    found["", "Total"] = coverage.total
    held = {key: found[key].population.low <= people <= found[key].population.high for key, people in truth.items()}
    areas = [key for key in truth if key[0] == "ea"]
    for key in (key for key in truth if key not in areas):
        print(
            "pes_movers, {}: {:,.0f} ({:,.0f} to {:,.0f}); true {:,}".format(key[1], *found[key].population, truth[key])
        )
    off = np.mean([abs(found[key].population.value / truth[key] - 1) for key in areas])
    print(f"pes_movers, {len(areas)} areas: off by {off:.2%} on average; {sum(map(held.get, areas))} intervals hold")
    print("pes_movers, erroneous enumerations: {:,.0f} ({:,.0f} to {:,.0f})".format(*coverage.total.erroneous))
