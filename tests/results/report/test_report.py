import json
import re

import numpy as np
import pytest

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.design import Design
from linkreview.core.settings.fields_and_passes import Field, LeftOut
from linkreview.core.settings.files import Condition, Derived, FileSettings, Recode
from linkreview.example import Recipe, generate
from linkreview.results.bounds.link_count import find_bounds
from linkreview.results.population.coverage import estimate_coverage
from linkreview.results.population.numbers import coverage_summary
from linkreview.results.releases.draft import draft
from linkreview.results.report.content import report_html
from linkreview.results.run_results import Results
from linkreview.results.sheets import count_cells
from tests.project.made import draw_audit, say
from tests.results.made import FIELDS, KEY, run_on, sign_off, with_columns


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


@pytest.mark.parametrize("declared", [(), ("side",)])
def test_the_population_is_that_of_the_design_whatever_the_report_is_broken_down_by(example, declared):
    # One side holds nearly all who are in only one list, so that post-stratifying by it changes the total.
    sides = [np.full(len(table), "East", object) for table in (example.a, example.b)]
    for side, rows in zip(sides, example.truth.T, strict=True):
        side[rows[100:]] = "West"
    a, b = with_columns(example.a, side=sides[0]), with_columns(example.b, side=sides[1])
    results = Results(run_on(a, b, fields=FIELDS, design=Design("two_lists", group_by=declared)))
    value, interval = count_cells(estimate_coverage(results, Progress()).total.population)
    for names in ["side"], ["sex"], []:
        row = f'<td>Population</td><td class="figure">{value}</td><td class="figure">{interval}</td>'
        assert row in report_html(results, Progress(), ("b", names))


def test_a_group_of_one_erroneous_enumeration_is_not_named(example):
    a = with_columns(example.a, faith=["Jedi"] + ["None"] * 299 + ["Some"] * 300)
    linkage = run_on(a, example.b, fields=FIELDS, design=Design("two_lists"))
    say(linkage, 0, -1, "erroneous")
    html = report_html(Results(linkage), Progress(), ("a", ["faith"]))
    assert "Population by faith" in html and "Jedi" not in html


@pytest.mark.parametrize("recipe", [Recipe(1, 1, overlap=1), Recipe(60, 40, overlap=0)])
def test_tiny_or_unrelated_files_still_give_a_report(recipe):
    made = generate(recipe)
    for design in Design("two_lists", group_by=("sex",)), Design("survey", group_by=("sex",)):
        results = Results(run_on(made.a, made.b, fields=FIELDS, design=design))
        html = report_html(results, Progress(), bounds=find_bounds(results, KEY, Progress()))
        assert "mean very little" in html and not re.search(r"\b(nan|inf)\b", html)
        assert json.dumps(coverage_summary(estimate_coverage(results, Progress())), allow_nan=False)
        assert sign_off(results.linkage, "Ann").links <= 1 and draft(results).is_released


def test_postcodes_dates_and_notes_cannot_be_groups_whether_or_not_they_are_compared(example):
    note = ["Neighbour says they are away a lot"] * 40 + [""] * 360
    tenure = ["Owned with a mortgage or loan", "Rented from a private landlord"] * 200
    b = with_columns(example.b, q7=note, remarks=["dog", "gate"] * 200, tenure=tenure, q8=example.b["postcode"].cells())
    sector = Derived("sector", "split", ("postcode",)), Derived("initial", "split", ("first_name",))
    results = Results(run_on(example.a, b, fields=FIELDS, b=FileSettings(derived=sector)))
    for name in "postcode", "q8", "q7", "remarks", "birth_date", "household", "initial":
        with pytest.raises(InputError, match="identifies people"):
            report_html(results, Progress(), ("b", [name]))
    assert "private landlord" in report_html(results, Progress(), ("b", ["tenure", "sector", "sex"]))


def test_areas_are_in_their_natural_order_and_their_long_table_comes_last(example):
    areas = [f"Area {row % 50 + 1}" for row in range(len(example.a))]
    html = report_html(Results(run_on(with_columns(example.a, zone=areas), example.b)), Progress(), ("a", ["zone"]))
    assert re.findall(r"<td>(Area \d+)</td>", html) == areas[:50]
    assert html.index("Its 51 rows are under") < html.index("What each field") < html.index("<td>Area 1</td>")
