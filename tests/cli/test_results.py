import hashlib
import json
from pathlib import Path

import numpy as np
import pytest

from tests.project.made import read_rows, write_decisions, write_rows
from tests.results.simulations import section_six

KEY = "first_name,last_name,birth_date"


def read_json(name):
    return json.loads(Path(name).read_text())


def test_files_built_to_the_papers_counts_give_its_interval(run):
    parts = np.random.default_rng(0).integers(10**5, 10**6, (30_000, 3))
    for side, keys in zip("ab", section_six(), strict=True):
        rows = [dict(zip(("id", "x", "y", "z"), (row, *parts[key]), strict=True)) for row, key in enumerate(keys[:, 0])]
        write_rows(Path(f"{side}.csv"), rows)
    fields = (f'[[fields]]\nname = "{name}"\na = ["{name}"]\nb = ["{name}"]\nkind = "code"\n' for name in "xyz")
    Path("s.toml").write_text("".join(fields) + '[[passes]]\nkeys = ["x"]\n[sampler]\nburn_in = 10\nsweeps = 20\n')
    run("link a.csv b.csv -o links.csv --id id --settings s.toml --project six.linkreview")
    assert "8,536 to 10,996" in run("bounds six.linkreview --key x,y,z --error-rate 0.15 --summary s.json").out
    found = read_json("s.json")
    assert (found["unique_pairs"], found["within_file_pairs"], found["links_interval"]) == (8798, 202, [8536, 10996])
    assert (found["t_max"], found["s_max"]) == (262, 1723)


def test_bounds_on_a_mean(run, here):
    run(f"bounds job.linkreview --key {KEY},postcode --epsilon 1 --cell sex F sex F --summary s.json")
    mean = read_json("s.json")["mean"]
    assert 0 < mean["interval"][0] < mean["accepted_links"] < mean["interval"][1] < 1


def test_a_declared_design_is_kept_and_reaches_the_summary(run, here):
    assert "--two-lists" in run("population job.linkreview", 2).err
    run("population job.linkreview --two-lists --by-b sex --count-a sex F,M -o p.csv --summary p.json")
    run("export job.linkreview -o links.csv --summary s.json")
    assert read_json("s.json")["population"] == read_json("p.json")
    total, *groups = (float(row["population"]) for row in read_rows(Path("p.csv")))
    assert total == read_json("p.json")["estimate"] == pytest.approx(sum(groups))


def test_signing_off_lists_what_is_outstanding_first(run, here):
    link = read_rows(Path("first.csv"))[0]
    run(f"decide job.linkreview {write_decisions(Path('d.csv'), [(link['id_a'], link['id_b'], 'unsure')])}")
    assert "unsure: 1" in run("sign-off job.linkreview", 2).err
    assert "Nothing has been signed" in run("releases job.linkreview").out
    run("sign-off job.linkreview --anyway --signer Ann")
    run("export job.linkreview -o then.csv")
    run(f"decide job.linkreview {write_decisions(Path('d.csv'), [(link['id_a'], link['id_b'], 'accept')])}")
    assert "1 added, 0 removed" in run("releases job.linkreview 1 -o now.csv --differences changes.csv").out
    assert Path("now.csv").read_bytes() == Path("then.csv").read_bytes()
    assert [(row["id_a"], row["change"]) for row in read_rows(Path("changes.csv"))] == [(link["id_a"], "added")]


def test_the_report_is_the_same_each_time(run, here):
    for name in "one", "two":
        run(f"report job.linkreview -o {name}.html --by-a sex --key {KEY}")
    html = Path("one.html").read_text(encoding="utf-8")
    assert html == Path("two.html").read_text(encoding="utf-8")
    assert hashlib.sha256(Path("a.csv").read_bytes()).hexdigest() in html and "Link rate by sex of a.csv" in html


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("bounds job.linkreview --key nickname --summary out.json", "Choose from: "),
        ("bounds job.linkreview --key sex --error-rate 15 --summary out.json", "from 0 to 1"),
        ("bounds job.linkreview --key sex --error-rate nan --summary out.json", "from 0 to 1"),
        ("bounds job.linkreview --key sex --epsilon 1 --summary out.json", "0 to 0 disagreements"),
        ("bounds job.linkreview --key sex --product sex sex --summary out.json", "does not hold numbers"),
        ("bounds job.linkreview --key sex --summary job.linkreview", "never replaces"),
        ("population job.linkreview --survey b --weight nothing -o out.csv", "no column 'nothing'"),
        ("population job.linkreview --two-lists --count-a sex X -o out.csv", "Nobody in a.csv counts"),
        ("population job.linkreview --two-lists --by-a id -o out.csv", "limit for groups"),
        ("table job.linkreview joined --columns-a height -o out.csv", "no column 'height'"),
        ("table job.linkreview draws --draws 5000 -o out.csv", "1 to 1,000"),
        ("table job.linkreview outcomes -o out.txt", "must end in"),
        ("releases job.linkreview 3 -o out.csv", "no release 3"),
        ("report job.linkreview --by-b address -o out.html", "identifies people"),
    ],
)
def test_a_bad_request_is_explained_and_changes_nothing(run, here, line, message):
    project = Path("job.linkreview").read_bytes()
    assert message in run(line, 2).err
    assert not [*Path().glob("out.*"), *Path().glob("*.part")] and Path("job.linkreview").read_bytes() == project


def test_post_strata_apply_to_one_run_and_a_survey_larger_than_its_census_is_questioned(run, here):
    def summary(options):
        run(f"population job.linkreview --summary p.json {options}")
        return read_json("p.json")

    assert "other way round" in run("population job.linkreview --survey a", code=2).err
    assert "other way round" in summary("--survey a --anyway")["warnings"][0]
    assert summary("--two-lists")["post_strata"] == {"columns": [], "cells": 1}
    assert summary("--post-strata sex")["post_strata"] == {"columns": ["sex"], "cells": 2}
    assert summary("")["groups"] == {}
    assert "cannot be a post-stratum" in run("population job.linkreview --survey b --post-strata household", code=2).err
    assert summary("")["design"] == "two_lists"
