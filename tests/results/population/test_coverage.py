import pytest

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.design import Design, Scope
from linkreview.example import AreaSample, Recipe, generate
from linkreview.results.population.coverage import estimate_coverage
from linkreview.results.run_results import Results
from tests.project.made import say
from tests.results.made import run_on


def declare(linkage, **design):
    linkage.choose(linkage.chosen.replace(design=Design(**{"kind": "two_lists", **design})))


def population(linkage):
    return estimate_coverage(Results(linkage), Progress())


def test_the_population_needs_a_design_and_follows_decisions(linkage):
    with pytest.raises(InputError, match="No design"):
        population(linkage)
    declare(linkage, group_by=("sex",))
    before = population(linkage)
    links = linkage.links().final()
    assert before.overall.total.size.value == pytest.approx(601 * 401 / (linkage.link_count()[0] + 1) - 1, abs=2)
    assert sum(group["estimate"] for group in before.summary()["groups"]["sex"]) == pytest.approx(
        before.summary()["estimate"]
    )
    for a, b in zip(links.a[:20], links.b[:20], strict=True):
        say(linkage, a, b, "reject" if a % 2 else "unsure")
    after, rejected = population(linkage), int((links.a[:20] % 2).sum())
    assert after.overall.total.links == pytest.approx(before.overall.total.links - rejected, abs=2)
    assert after.each_way[0].links == pytest.approx(before.each_way[0].links - rejected, abs=2)
    assert after.each_way[1].size.value == pytest.approx(601 * 401 / (len(links) - 20 + 1) - 1)


def test_who_counts_leaves_out_duplicates_and_other_values(reviewed, example):
    linkage = reviewed[0]
    declare(linkage, who_counts=(Scope("b", "sex", ("f",)),))
    assert population(linkage).counted == {"a": 599, "b": (example.b["sex"].cells() == "F").sum()}


@pytest.mark.parametrize("survey", ["a", "b"])
def test_an_area_survey_estimates_the_census_coverage(survey):
    made = generate(Recipe(size_a=3000, areas=AreaSample(fractions=(0.2, 0.3, 0.5))))
    design = Design("survey", survey, "weight", "stratum", "cluster", group_file=survey, group_by=("stratum", "sex"))
    found = population(run_on(*((made.a, made.b) if survey == "b" else (made.b, made.a)), design=design))
    weight = made.b["weight"].cells().astype(float)
    summary = found.summary()
    coverage = summary["coverage_a" if survey == "b" else "coverage_b"]["estimate"]
    assert coverage == pytest.approx(weight[made.truth[:, 1]].sum() / weight.sum(), abs=0.01)
    assert summary["interval"][0] < made.population < summary["interval"][1]
    assert [groups.others is None for groups, _ in found.by_group] == [True, False]


def test_a_bad_weight_is_named_by_its_row(linkage):
    declare(linkage, kind="survey", weight="last_name")
    with pytest.raises(InputError, match=r"b.csv, column 'last_name'.* row 1 "):
        population(linkage)
