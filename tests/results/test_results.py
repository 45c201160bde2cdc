import json
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.design import Design, Scope
from linkreview.core.settings.fields_and_passes import Field, LeftOut, Pass
from linkreview.core.settings.files import Condition, FileSettings, Recode
from linkreview.engine.records.table import Column, Table
from linkreview.example import AreaSample, Recipe, generate
from linkreview.project.linkage import Linkage
from linkreview.results.bounds.safeguards import Statistic, bound_mean, find_bounds
from linkreview.results.export_tables import PLAIN_TABLES, draws_table, joined_table
from linkreview.results.link_totals import Results
from linkreview.results.population.coverage_estimate import estimate_coverage
from linkreview.results.regression.linked_regression import fit_regression
from linkreview.results.releases.sign_off import draft, outstanding, released_links, sign_off
from linkreview.results.report.content import report_html
from linkreview.results.writers.table_file import write_table
from linkreview.review.audit.project_audits import draw_audit
from tests.project.made import QUICK, say

KEY = ("first_name", "last_name", "birth_date")
FIELDS = tuple(Field(name, (name,), (name,)) for name in (*KEY, "address"))
READERS = {
    ".csv": lambda path: pd.read_csv(path, dtype=str, keep_default_na=False),
    ".xlsx": lambda path: pd.read_excel(path, dtype=str, keep_default_na=False, engine="openpyxl"),
    ".parquet": pd.read_parquet,
    ".dta": pd.read_stata,
    ".sav": pd.read_spss,
}


def run_on(a, b, /, **settings):
    linkage = Linkage()
    linkage.set_table("a", a)
    linkage.set_table("b", b)
    linkage.choose(QUICK.replace(**settings))
    linkage.run()
    return linkage


def with_columns(table, **cells):
    return Table(table.name, {**table.columns, **{name: Column.of(map(str, each)) for name, each in cells.items()}})


def frame(table):
    return pd.DataFrame({name: cells.cells() if isinstance(cells, Column) else cells for name, cells in table.items()})


def declare(linkage, **design):
    linkage.choose(linkage.chosen.replace(design=Design(**{"kind": "two_lists", **design})))


def population(linkage):
    return estimate_coverage(Results(linkage), Progress())


@pytest.fixture
def reviewed(linkage):
    """With the first link accepted, the second rejected, the third unsure, and three unlinked records of A coded."""
    links = linkage.links().final()
    first, second, third = zip(links.a[:3], links.b[:3], strict=True)
    say(linkage, *first, "accept", probability=0.625, reason="Moved house", note="Lives at Quince Cottage")
    say(linkage, *second, "reject")
    say(linkage, *third, "unsure")
    unlinked = np.setdiff1d(np.arange(600), [*linkage.links().a, *linkage.links().awaiting[:, 0], second[0]])
    for row, code in zip(unlinked, ("no_match", "duplicate", "too_little"), strict=False):
        say(linkage, row, -1, code)
    ids = linkage.records("a").ids
    return linkage, ids[links.a[:3]], ids[unlinked[:4]]


@pytest.mark.parametrize("extension", READERS)
def test_every_export_is_read_back_by_another_reader(reviewed, tmp_path, extension):
    results = Results(reviewed[0])
    sign_off(results.linkage, results, "Ann")
    tables = [make(results) for make in PLAIN_TABLES.values()]
    tables += [joined_table(results, ["first_name", "id"], ["postcode"]), draws_table(results, Progress(), 2)]
    for table in [*tables, released_links(results.linkage, 1).columns]:
        write_table(tmp_path / f"t{extension}", table)
        read, written = READERS[extension](tmp_path / f"t{extension}"), frame(table)
        assert list(read.columns) == list(written.columns) and len(read) == len(written) > 0
        for name, cells in written.items():
            if pd.api.types.is_numeric_dtype(cells):
                np.testing.assert_array_equal(pd.to_numeric(read[name]).astype(float), cells)
            else:
                assert read[name].tolist() == cells.tolist()


def test_joined_links_carry_the_review_and_the_original_values(reviewed, example_files):
    linkage, (accepted, rejected, unsure), _ = reviewed
    table = frame(joined_table(Results(linkage), ["last_name"], ["address"])).set_index("id_a")
    row = table.loc[accepted]
    assert (row.status, row.probability, row.probability_before_review) == ("accepted", 1, 0.625)
    assert (row.reviewer, row.reason, row.time) == ("Ann", "Moved house", linkage.log[0].time)
    assert rejected not in table.index and unsure not in table.index
    assert table.probability_before_review.drop(accepted).min() > 0.5
    a, b = (READERS[".csv"](example_files / f"{side}.csv").set_index("id") for side in "ab")
    assert table.a_last_name.tolist() == a.last_name[table.index].tolist()
    assert table.b_address.tolist() == b.address[table.id_b].tolist()


def test_each_record_has_one_outcome(reviewed):
    linkage, decided, coded = reviewed
    table = frame(PLAIN_TABLES["outcomes"](Results(linkage)))
    assert Counter(table.file) == {"a": 600, "b": 400}
    outcome = table[table.file == "a"].set_index("id").outcome
    assert outcome[decided].tolist() == ["linked", "not linked", "unresolved"]
    assert outcome[coded[:3]].tolist() == ["confirmed no match", "out of scope", "unresolved"]
    linked = table[table.outcome == "linked"]
    seen_from = [set(zip(each.id, each.partner_id, strict=True)) for _, each in linked.groupby("file")]
    assert seen_from[0] == {pair[::-1] for pair in seen_from[1]} and len(seen_from[0]) == len(linkage.links().final())
    awaiting = frame(PLAIN_TABLES["awaiting"](Results(linkage))).set_index("id_a")
    assert awaiting.state[decided[2]] == "unsure" and awaiting.probability.is_monotonic_decreasing


def test_records_that_were_filtered_out_or_never_compared_are_listed(example):
    blank = {name: ["", *column.cells()[1:]] for name, column in example.b.columns.items() if name != "id"}
    women = FileSettings(filter=(Condition("sex", "is", ("F",)),))
    linkage = run_on(example.a, with_columns(example.b, **blank), a=women, passes=(Pass(("postcode",)),))
    table = frame(PLAIN_TABLES["outcomes"](Results(linkage)))
    assert (
        table.id[table.detail == "filtered out"].tolist()
        == example.a["id"].cells()[example.a["sex"].cells() != "F"].tolist()
    )
    assert table.outcome[table.file == "b"].iloc[0] == "never compared"


def test_plausible_link_sets_honour_decisions(reviewed):
    linkage, (accepted, rejected, _), coded = reviewed
    table = frame(draws_table(Results(linkage), Progress(), 8))
    assert not table.duplicated(["draw", "id_a"]).any() and not table.duplicated(["draw", "id_b"]).any()
    assert (table.id_a == accepted).sum() == 8 and not table.id_a.isin(coded[:2]).any()
    partner = linkage.records("b").ids[linkage.constraints.rejected[0, 1]]
    assert not ((table.id_a == rejected) & (table.id_b == partner)).any()
    assert len(table) / 8 == pytest.approx(linkage.link_count()[0], abs=3)


def test_bounds_hold_the_truth_and_distrust_a_low_error_rate(linkage, example):
    bounds = find_bounds(Results(linkage), KEY, Progress())
    low, high = bounds.safe.links_interval
    assert 0 < low <= len(example.truth) <= high and bounds.accepted.inside and not bounds.cautions
    assert bounds.error_rate_limit > 1 - bounds.close.are_close(*example.truth.T).mean()
    hopeful = find_bounds(Results(linkage), KEY, Progress(), error_rate=0.01)
    assert hopeful.as_asked.links_interval[1] < len(example.truth)
    assert hopeful.safe.links_interval == (low, 400) and "is below" in hopeful.cautions[0]
    looser = find_bounds(Results(linkage), (*KEY, "postcode"), Progress(), epsilon=1)
    assert low < looser.safe.links_interval[0] <= len(example.truth)
    cell = bound_mean(Results(linkage), looser, Statistic("cell", "b", ("sex",), "sex", ("f", "F")), Progress())
    both = (example.a["sex"].cells(example.truth[:, 0]) == "F") & (example.b["sex"].cells(example.truth[:, 1]) == "F")
    assert 0 < cell.low < both.mean() < cell.high < 1


def test_files_deduplicated_on_a_weak_key_lose_their_lower_end(example):
    rng = np.random.default_rng(0)
    keys = [divmod(rng.permutation(900)[: len(table)], 30) for table in (example.a, example.b)]
    a, b = (with_columns(table, x=x, y=y) for table, (x, y) in zip((example.a, example.b), keys, strict=True))
    linkage = run_on(a, b, fields=FIELDS)
    bounds = find_bounds(Results(linkage), ("x", "y"), Progress())
    assert bounds.as_asked.links_interval[0] > 200 and bounds.safe.links_interval[0] == 0
    assert "de-duplication" in bounds.cautions[0]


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


def test_regression_finds_a_relation_across_the_files(example):
    rng = np.random.default_rng(0)
    age, tenure, income = rng.uniform(20, 70, 600), rng.choice([1, 2, 3], 600, p=[0.6, 0.2, 0.2]), rng.normal(size=400)
    a, b = example.truth.T
    income[b] += 0.2 * age[a] + 3 * (tenure[a] == 2)
    cells = ["refused", *income[1:]]
    linkage = run_on(
        with_columns(example.a, age=age, tenure=tenure), with_columns(example.b, income=cells), fields=FIELDS
    )
    found = fit_regression(Results(linkage), "b", "income", ["age"], ["tenure"], Progress(), draws=5)
    assert found.terms == ("(intercept)", "age", "tenure = 2", "tenure = 3")
    assert (abs(found.fit.estimate - [0, 0.2, 3, 0]) < 3 * found.fit.standard_error).all()
    with pytest.raises(InputError, match="does not hold numbers"):
        fit_regression(Results(linkage), "b", "sex", ["age"], [], Progress())


def test_a_release_never_changes_and_the_draft_shows_its_differences(reviewed, example_files, tmp_path):
    linkage = reviewed[0]
    draw_audit(linkage, 20, 0)
    release = sign_off(linkage, Results(linkage), "Bo", "First estimates")
    assert {each.split()[0] for each in release.outstanding} >= {"Pairs", "Cases", "Audit"}
    with pytest.raises(InputError, match="nothing new"):
        sign_off(linkage, Results(linkage), "Bo")
    write_table(tmp_path / "then.csv", joined_table(Results(linkage)))

    links = linkage.links().final()
    say(linkage, links.a[5], links.b[5], "reject")
    say(linkage, links.a[6], links.b[6], "accept")
    say(linkage, *linkage.pending_pairs[0], "accept")
    since = draft(Results(linkage))
    assert (since.added, since.removed, since.restated) == (1, 1, 1)
    assert frame(since.changes).iloc[2].tolist()[::2] == [linkage.records("a").ids[links.a[5]], "removed", ""]
    assert "The links have changed since audit 1 was drawn." in outstanding(Results(linkage))
    assert Results(linkage).audit_caveat == "of earlier links"
    assert sign_off(linkage, Results(linkage), "Bo").number == 2

    READERS[".csv"](example_files / "a.csv").iloc[:300:-1].to_csv(tmp_path / "fewer.csv", index=False)
    linkage.accept_delivery(linkage.delivery(a=tmp_path / "fewer.csv").run(Progress()))
    assert draft(Results(linkage)).removed > 100
    linkage.set_w0(30)
    with Linkage.open(linkage.path, read_only=True) as reopened:
        write_table(tmp_path / "now.csv", released_links(reopened, 1).columns)
    assert (tmp_path / "now.csv").read_bytes() == (tmp_path / "then.csv").read_bytes()


def test_the_report_holds_no_record_value_and_no_small_group(example):
    region = ["Quarnby"] * 4 + ["<b>North</b>"] * 250 + ["South"] * 100 + ["West"] * 46
    hidden = FileSettings(
        recodes=(Recode("last_name", {"Zyxwell": "Zyxwel"}, "Zyxwell is misspelt"),),
        filter=(Condition("first_name", "is_not", ("Quillon",)),),
    )
    fields = (*FIELDS, Field("job", ("occupation",), ("occupation",), "text", missing=("Xanthic",), why="Xanthic"))
    linkage = run_on(
        example.a,
        with_columns(example.b, region=region),
        a=hidden,
        fields=fields,
        left_out=(LeftOut("a", "postcode", "mostly Wyvern"),),
        design=Design("two_lists", group_by=("region",)),
    )
    say(linkage, *example.truth[0], "accept", reason="Jabberwock", note="Jabberwock")
    draw_audit(linkage, 20, 20)
    results = Results(linkage)
    html = report_html(results, Progress(), bounds=find_bounds(results, KEY, Progress()))
    assert not re.search(r"Quarnby|Zyxwel|Quillon|Xanthic|Wyvern|Jabberwock|<b>|<script|src=|href=|url\(|\bnan\b", html)
    shown = set(re.findall(r"[\w-]+", re.sub(r"<style>.*</style>|<[^>]*>", " ", html, flags=re.DOTALL)))
    for table in example.a, example.b:
        assert not shown & {value for name in ("id", *KEY) for value in table[name].values} - {"West", "North"}
    rates = re.findall(
        r"<tr><td>([^<]*)</td><td class=\"figure\">(\d+)</td>", html.split("Link rate by")[1].split("</table>")[0]
    )
    assert rates == [
        ("&lt;b&gt;North&lt;/b&gt;", "250"),
        ("South", "100"),
        ("West, with groups too small to show", "50"),
        ("Total", "400"),
    ]
    assert html.count("West") == 2 and html.count("<svg") == 7
    with pytest.raises(InputError, match="identifies people"):
        report_html(results, Progress(), ("a", ["last_name"]))


@pytest.mark.parametrize("recipe", [Recipe(1, 1, overlap=1), Recipe(60, 40, overlap=0)])
def test_tiny_or_unrelated_files_still_give_a_report(recipe):
    made = generate(recipe)
    for design in Design("two_lists", group_by=("sex",)), Design("survey", group_by=("sex",)):
        results = Results(run_on(made.a, made.b, fields=FIELDS, design=design))
        html = report_html(results, Progress(), bounds=find_bounds(results, KEY, Progress()))
        assert "mean very little" in html and not re.search(r"\b(nan|inf)\b", html)
        assert json.dumps(estimate_coverage(results, Progress()).summary(), allow_nan=False)
        assert sign_off(results.linkage, results, "Ann").links <= 1 and draft(results).is_released
