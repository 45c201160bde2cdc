import json

import numpy as np
import pytest

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.design import Design, Scope
from linkreview.core.settings.fields_and_passes import Field
from linkreview.core.settings.files import FileSettings, Recode
from linkreview.example import AreaSample, Recipe, generate
from linkreview.project.journal.decisions import Decision
from linkreview.results.population import samples, tables
from linkreview.results.population.coverage import estimate_coverage
from linkreview.results.population.method import method
from linkreview.results.population.numbers import coverage_summary
from linkreview.results.run_results import Results
from tests.project.made import say
from tests.results.made import FIELDS, run_on, with_columns

SURVEY = Design("survey", "b", "weight", "stratum", "cluster")


@pytest.fixture(scope="module")
def made():
    areas = AreaSample(fractions=(0.3, 0.4, 0.5))
    return generate(Recipe(size_a=3000, areas=areas, duplicates=0.02, movers=0.08, minority=0.2))


@pytest.fixture(scope="module")
def surveyed(made):
    """Tests share it, so that its duplicates are found once. One that decides anything undoes it."""
    return run_on(with_columns(made.a, rooms=np.arange(len(made.a)) % 4), made.b, fields=FIELDS)


def population(linkage, design=None, **changes):
    return estimate_coverage(Results(linkage).under((design or Design("two_lists")).replace(**changes)), Progress())


def test_the_population_needs_a_design_and_follows_decisions(linkage):
    with pytest.raises(InputError, match="No design"):
        estimate_coverage(Results(linkage), Progress())
    before, links = population(linkage), linkage.links().final()
    expected = Results(linkage).link_count.expected
    assert before.total.population.value == pytest.approx(601 * 401 / (expected + 1) - 1, abs=3)
    for a, b in zip(links.a[:20], links.b[:20], strict=True):
        say(linkage, a, b, "reject" if a % 2 else "unsure")
    after, rejected = population(linkage), int((links.a[:20] % 2).sum())
    assert after.total.population.value == pytest.approx(601 * 401 / (expected - rejected + 1) - 1, abs=4)
    assert after.each_way[1].population.value == pytest.approx(601 * 401 / (len(links) - 20 + 1) - 1, abs=3)
    assert after.each_way[0].population.value <= after.total.population.value + 4


def test_a_record_that_does_not_count_is_left_out_and_a_coded_one_is_erroneous(reviewed, example):
    found = population(reviewed[0], who_counts=(Scope("b", "sex", ("f",)),))
    assert found.system.survey.counts.sum() == (example.b["sex"].cells() == "F").sum()
    assert found.total.census_count == 600 and found.total.erroneous.value == pytest.approx(1, abs=0.9)


def test_an_area_survey_holds_the_truth_whichever_file_it_is(made, surveyed):
    found = population(surveyed, SURVEY, post_strata=("ethnicity", "sex"))
    total, minority = found.total, found.breakdowns[0].groups["Minority"]
    assert total.population.low < made.population < total.population.high
    assert minority.population.low < made.minority_population < minority.population.high
    assert total.omissions.value - total.erroneous.value == pytest.approx(total.net_undercount.value)
    homes = found.households
    assert homes.in_missed_households.value + homes.in_counted_households.value == pytest.approx(total.omissions.value)
    assert homes.in_missed_households.value > homes.in_counted_households.value > 0
    assert "ethnicity × sex" in " ".join(method(found)) and json.dumps(coverage_summary(found), allow_nan=False)
    swapped = population(run_on(made.b, made.a, fields=FIELDS), SURVEY, survey="a", post_strata=("ethnicity", "sex"))
    assert swapped.total.population == pytest.approx(total.population, rel=0.01)
    assert "coverage_b" in coverage_summary(swapped)


def test_records_that_do_not_count_need_no_place_in_the_design(made):
    visitor, homeless = np.arange(len(made.b)) % 25 == 0, np.arange(len(made.a)) % 50 == 0
    a = with_columns(made.a, cluster=np.where(homeless, "", made.a["cluster"].cells()))
    b = with_columns(made.b, counts=np.where(visitor, "no", "yes"))
    blanked = with_columns(b, **{name: np.where(visitor, "", b[name].cells()) for name in ("stratum", "cluster")})
    design = SURVEY.replace(who_counts=(Scope("b", "counts", ("yes",)),))
    placed, unplaced = (population(run_on(a, survey, fields=FIELDS), design) for survey in (b, blanked))
    assert unplaced.system.e_sample == "areas" and len(unplaced.system.jackknife) == len(placed.system.jackknife)
    assert unplaced.total.population == pytest.approx(placed.total.population)


def test_duplicates_are_found_without_being_asked_for(made, surveyed):
    twice = len(made.duplicates)
    assert population(surveyed, SURVEY, cluster=None).total.erroneous.value == pytest.approx(twice, rel=0.15)
    sampled = population(surveyed, SURVEY)
    assert sampled.total.erroneous.low < twice < sampled.total.erroneous.high
    in_sample = np.isin(made.a["cluster"].cells(), made.b["cluster"].cells())
    census = sampled.system.census
    assert np.array_equal(census.rows[census.weight > 0], np.flatnonzero(in_sample))


def test_a_large_census_with_no_areas_is_examined_by_a_random_sample(made, surveyed, monkeypatch):
    whole = population(surveyed, SURVEY, cluster=None).total
    monkeypatch.setattr(samples, "MOST_EXAMINED", 1000)
    found = population(surveyed, SURVEY, cluster=None)
    census, total = found.system.census, found.total
    assert np.count_nonzero(census.weight) == pytest.approx(1000, rel=0.1) and "at random" in " ".join(method(found))
    assert census.weight.sum() == pytest.approx(len(made.a)) and total.standard_error > whole.standard_error
    assert total.erroneous.low < len(made.duplicates) < total.erroneous.high


def test_an_erroneous_enumeration_counts_by_the_weight_of_its_area(made, surveyed):
    before, weights = population(surveyed, SURVEY), made.b["weight"].cells().astype(float)
    census, results = before.system.census, Results(surveyed)
    everyone = np.arange(len(made.a))
    free = (census.person_of(everyone) == 1) & ~results.holding("a", np.column_stack(results.likely_pairs[:2]))
    sampled = np.isin(everyone, census.rows[census.weight > 0])
    inside, outside = (np.flatnonzero(free & each)[0] for each in (sampled, ~sampled))
    weight = weights[made.b["cluster"].cells() == made.a["cluster"].cells()[inside]][0]
    coded = [Decision(int(row), -1, "erroneous") for row in (inside, outside)]
    surveyed.record([surveyed.journal.draft(coded, "Ann")])
    after = population(surveyed, SURVEY)
    surveyed.record([surveyed.journal.draft_undo("Ann")])
    added = after.total.erroneous.value - before.total.erroneous.value
    assert added == pytest.approx(weight * len(made.a) / census.weight.sum())


def test_every_area_is_estimated_from_its_count_whether_or_not_it_was_sampled(made, surveyed):
    found = population(surveyed, SURVEY, group_by=("cluster", "stratum", "ethnicity"))
    areas, strata, _ = (each.groups for each in found.breakdowns)
    assert found.strata.columns == ("ethnicity",) and set(areas) == set(made.a["cluster"].cells())
    assert sum(area.population.value for area in areas.values()) == pytest.approx(found.total.population.value)
    assert all(
        1 < area.population.value / area.census_count < 1.3 and area.omissions.value > 0 for area in areas.values()
    )
    # The census does not know the survey's strata, so they have a match rate and no population.
    assert all(np.isnan(each.population.value) and 0.7 < each.coverage[0].value < 1 for each in strata.values())


def test_blanks_are_shared_among_the_groups(made, surveyed):
    (sexes,) = population(surveyed, SURVEY, group_by=("sex",)).breakdowns
    assert list(sexes.groups) == ["F", "M"] and sexes.blanks == (made.a["sex"].cells() == "").sum() > 0
    (jobs,) = population(surveyed, SURVEY, group_by=("occupation",)).breakdowns
    assert jobs.groups["Unclassified"].census_count == (made.a["occupation"].cells() == "").sum()


def test_dates_of_birth_give_age_bands_and_a_chart_by_age_and_sex(made, surveyed):
    found = population(surveyed, SURVEY, post_strata=("birth_date", "sex"), census_day="2021-03-21", age_bands=(18, 65))
    ages, born = found.breakdowns[0].groups, made.a["birth_date"].cells()
    assert list(ages) == ["0–17", "18–64", "65 and over"]
    assert ages["0–17"].census_count / len(born) == pytest.approx((born[born != ""] > "2003-03-21").mean(), abs=0.005)
    chart = tables.charts(found)[0]
    assert chart.labels == tuple(ages) and list(chart.series) == ["F", "M"]


def test_ages_and_groups_are_read_as_the_linkage_reads_them(example):
    """A filler date is no great age, a short year takes the files' century, and merged values take their new name."""

    def long_ago(table):
        return [date and f"{int(date[:4]) - 150}{date[4:]}" for date in table["birth_date"].cells()]

    born = np.array(long_ago(example.a))
    born[:100] = ""
    short = ["1800-01-01" if not date else "/".join([date[8:], date[5:7], date[2:4]]) for date in born]
    a = with_columns(example.a, birth_date=short, town=["Ayr", "Elie", "Troon"] * 200)
    b = with_columns(example.b, birth_date=long_ago(example.b))
    fields = (*FIELDS[:2], Field("born", ("birth_date",), ("birth_date",), "date", missing=("01/01/1800",)), FIELDS[3])
    recodes = (Recode("town", {"Ayr": "West", "Troon": "West", "Elie": "7"}),)
    linkage = run_on(a, b, fields=fields, a=FileSettings(recodes=recodes))
    asked = {"group_file": "a", "group_by": ("birth_date", "town"), "census_day": "1871-03-21", "age_bands": (18,)}
    ages, towns = (
        {label: own.census_count for label, own in each.groups.items()}
        for each in population(linkage, **asked).breakdowns
    )
    children, blanks = (born > "1853-03-21").sum(), (born == "").sum()
    assert ages == pytest.approx(
        {"0–17": children, "18 and over": 600 - children - blanks, "Unclassified": blanks}, abs=3
    )
    assert towns == {"Elie": 200, "West": 400}


def test_movers_are_marked_by_a_column_and_the_other_procedure_is_shown(made, surveyed):
    movers = SURVEY.replace(residence="residence", in_movers=("in-mover",))
    found, stayers = population(surveyed, movers), (Scope("b", "residence", ("Non-mover",)),)
    assert found.total.population.value == pytest.approx(population(surveyed, SURVEY).total.population.value)
    without = population(surveyed, SURVEY, who_counts=stayers).total.population.value
    assert list(found.procedures) == ["A"] and found.procedures["A"].population.value == pytest.approx(
        without, rel=1e-3
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"weight": "last_name"}, r"survey.csv, column 'last_name'.* row 1 "),
        ({"post_strata": ("rooms",)}, "survey.csv has no column that says the same"),
        ({"post_strata": ("cluster",)}, "names the clusters"),
        ({"post_strata": ("cluster",), "cluster": None}, "has nobody in groups that hold"),
        ({"post_strata": ("birth_date",)}, "Give the census day"),
        ({"post_strata": ("height",)}, "no column"),
        ({"census_day": "21/03/2021"}, "year first"),
        ({"procedure": "C"}, "needs both"),
        ({"residence": "residence", "out_movers": ("Gone",)}, "has 'Gone' in 'residence'"),
    ],
)
def test_a_design_that_the_files_cannot_support_is_refused_with_the_reason(surveyed, changes, message):
    with pytest.raises(InputError, match=message):
        population(surveyed, SURVEY, **changes)
