import contextlib
import json
import os
import subprocess
import sys

import pytest

from linkreview.core.settings import read_settings
from linkreview.project import jobs
from linkreview.project.linkage import Linkage
from tests.project.made import read_links, read_rows, write_decisions, write_pairs, write_rows

LINK = "link a.csv b.csv -o links.csv"
SUMMARY = {
    "records": {"a", "b"},
    "blocks": {"w0", "count", "single_pair", "largest", "candidate_pairs", "reduction_ratio", "pairs_completeness"},
    "links": {"written", "expected", "interval", "awaiting_review"},
    "sampler": {"chains", "sweeps", "max_rhat", "min_ess"},
    "seconds": {"read", "compare", "fit", "blocks", "sample"},
}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_files_are_as_documented(run, here):
    printed = run(f"{LINK} --truth truth.csv --summary s.json")
    assert not printed.out and "F1" in printed.err
    assert (here / "links.csv").read_bytes() == (here / "first.csv").read_bytes()  # the truth changes nothing
    links, candidates = read_rows(here / "links.csv"), read_rows(here / "candidates.csv")
    assert list(links[0]) == ["id_a", "id_b", "probability", "status"]
    assert list(candidates[0]) == ["id_a", "id_b", "weight", "probability", "block"]
    found = set(read_links(here / "links.csv"))
    assert found == {(row["id_a"], row["id_b"]) for row in candidates if float(row["probability"]) > 0.5}

    truth = {tuple(row.values()) for row in read_rows(here / "truth.csv")}
    summary = json.loads((here / "s.json").read_text())
    assert all(keys <= set(summary[section]) for section, keys in SUMMARY.items())
    assert summary["records"] == {"a": 600, "b": 400} and summary["pairs_compared"] == 240_000
    assert (summary["population"], summary["blocks"]["pairs_completeness_source"]) == (None, "truth")
    assert summary["links"]["written"] == len(links) and summary["truth"]["errors"] == len(found ^ truth) < 20
    assert summary["blocks"]["count"] == len({row["block"] for row in candidates})
    in_blocks = truth & {(row["id_a"], row["id_b"]) for row in candidates}
    assert summary["blocks"]["pairs_completeness"] == len(in_blocks) / len(truth)


@pytest.mark.parametrize("workers", [1, 5])
def test_the_bytes_do_not_depend_on_the_workers(run, here, workers):
    run(f"{LINK} --candidates again.csv --workers {workers}")
    assert (here / "links.csv").read_bytes() == (here / "first.csv").read_bytes()
    assert (here / "again.csv").read_bytes() == (here / "candidates.csv").read_bytes()


def test_saved_settings_give_the_same_run(run, here):
    run(f"{LINK} --seed 7 --save-settings used.toml --candidates one.csv")
    used = read_settings(here / "used.toml")
    assert used.seed == 7 and used.a.id == ("id",) and None not in (used.blocks.w0, used.passes, used.fields)
    run(f"{LINK} --settings used.toml --save-settings again.toml --candidates two.csv")
    assert (here / "one.csv").read_bytes() == (here / "two.csv").read_bytes() != (here / "candidates.csv").read_bytes()
    assert read_settings(here / "again.toml") == used


def test_ids_may_differ_between_the_files_and_have_parts(run, here):
    rows = [{"area": row["id"][:3], "no": row.pop("id")[3:], **row} for row in read_rows(here / "b.csv")]
    write_rows(here / "b.csv", rows)
    run(f"{LINK} --id-a id --id-b area,no")
    found = {(a, b.replace("|", "")) for a, b in read_links(here / "links.csv")}
    assert found == set(read_links(here / "first.csv"))


def test_links_made_beforehand(run, here):
    sure = [pair for pair, status in read_links(here / "first.csv").items() if status == "auto"][:30]
    write_pairs(here / "prior.csv", [*sure, ("C9999", sure[0][1])])
    assert "'C9999'" in run(f"{LINK} --prior-links prior.csv").err
    assert [pair for pair, status in read_links(here / "links.csv").items() if status == "prelinked"] == sure


def test_the_scheduler_is_passed_to_the_fit_and_not_kept(run, here, monkeypatch):
    given = []
    monkeypatch.setattr(jobs, "on_cluster", lambda address, progress: given.append(address) or contextlib.nullcontext())
    run(f"{LINK} --scheduler tcp://127.0.0.1:8786 --project job.linkreview --save-settings used.toml")
    assert set(given) == {"tcp://127.0.0.1:8786"}
    assert not any(b"127.0.0.1" in data for data in contents(here).values())


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("link a.csv absent.csv -o links.csv", "absent.csv"),
        ("link a.csv job.linkreview -o links.csv", "job.linkreview"),
        ("link a.csv b.csv", "-o/--output"),
        ("link a.csv b.csv -o links.doc", "links.doc"),
        ("link a.csv b.csv -o absent/links.csv", "no folder"),
        ("link a.csv b.csv -o ./a.csv", "is an input"),
        (f"{LINK} --truth truth.csv --candidates truth.csv", "is an input"),
        (f"{LINK} --summary job.linkreview", "project"),
        (f"{LINK} --candidates links.csv", "two outputs"),
        (f"{LINK} --project links.csv", "project"),
        (f"{LINK} --project b.csv", "not a project"),
        (f"{LINK} --project absent/job.linkreview", "folder"),
        (f"{LINK} --id number", "no column 'number'"),
        (f"{LINK} --id sex", "id column 'sex'"),
        (f"{LINK} --workers 0", "above 0"),
        (f"{LINK} --seed -1", "seed"),
        (f"{LINK} --settings a.csv", "not valid TOML"),
        (f"{LINK} --truth a.csv --project new.linkreview", "No pair is left"),
        (f"{LINK} --scheduler nonsense", "'nonsense'"),
        (f"{LINK} --seed {2**70} --project new.linkreview", "seed"),
        (f"link a.csv b.csv -o {'long' * 80}.csv", "cannot be"),
        ("lnk a.csv b.csv", "'lnk' is neither a command nor a project"),
        ("export a.csv -o links.csv", "not a linkreview project"),
        ("export job.linkreview -o links.csv --summary job.linkreview", "project"),
        ("decide job.linkreview truth.csv", "needs the columns id_a, id_b, decision"),
        ("update job.linkreview", "--a FILE"),
        ("update job.linkreview --b absent.csv", "absent.csv"),
    ],
)
def test_a_fault_exits_2_in_words_and_touches_nothing(run, here, line, message):
    before = contents(here)
    assert message in run(line, 2).err.splitlines()[-1]
    assert contents(here) == before


def test_an_export_never_replaces_the_files_that_the_project_came_from(run, here):
    run(f"{LINK} --project job.linkreview")
    assert "is an input" in run("export job.linkreview -o b.csv", 2).err


def test_a_project_with_decisions_is_not_overwritten(run, here):
    write_decisions(here / "d.csv", [("C001", "S001", "unsure")])
    run("decide job.linkreview d.csv")
    before = contents(here)
    assert "holds decisions" in run(f"{LINK} --project job.linkreview", 2).err
    assert contents(here) == before


@pytest.mark.parametrize(("fault", "code"), [(KeyboardInterrupt, 130), (KeyError("Ann Smith"), 1)])
def test_a_run_that_stops_at_the_last_step_leaves_no_file_and_no_traceback(run, here, monkeypatch, fault, code):
    def stop(*_):
        raise fault

    monkeypatch.setattr(Linkage, "save_as", stop)
    monkeypatch.delenv("LINKREVIEW_DEBUG")
    before = contents(here)
    said = run(f"{LINK} --project new.linkreview --summary s.json", code).err
    assert contents(here) == before and "Traceback" not in said and "Smith" not in said


def process(folder, *arguments):
    command = [sys.executable, "-X", "importtime", "-m", "linkreview", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    lines = done.stderr.decode().splitlines()
    return done, {line.rpartition("|")[2].strip() for line in lines if line.startswith("import time")}


def test_a_whole_process_on_a_plain_console_imports_nothing_slow(here):
    (here / "a.csv").rename(here / "zählung.csv")
    done, imported = process(here, "link", "zählung.csv", "b.csv", "-o", "links.csv", "--summary", "s.json")
    assert done.returncode == 0 and not done.stdout and b"z\\xe4hlung.csv" in done.stderr
    assert (here / "links.csv").read_bytes() == (here / "first.csv").read_bytes()
    assert "numba" in imported
    assert not imported & {"PySide6", "pandas", "scipy.stats", "scipy.optimize", "jinja2", "distributed"}


def test_help_imports_no_library(tmp_path):
    for arguments in (["--help"], ["link", "--help"]):
        done, imported = process(tmp_path, *arguments)
        assert done.returncode == 0 and b"usage: linkreview" in done.stdout
        assert "argparse" in imported and not imported & {"numpy", "msgspec", "sqlite3"}
