"""Every `linkreview` command, Python example and settings example in the manual is run, a page at a time."""

import json
import re
import shlex
import shutil
import sys
import types
from pathlib import Path

import pytest

from linkreview import cli
from linkreview.core.settings import from_toml, to_toml
from linkreview.example import Recipe, generate
from tests.project.made import QUICK, read_rows, write_decisions, write_pairs, write_rows

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These need a cluster, a download or a real window, and have tests of their own. Here their options are checked.
ONLY_PARSED = {"--scheduler", "fetch-model", "check"}
_BLOCK = re.compile(r"^ *```(\w+)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)
_COMMAND = re.compile(r"^\s*(?:\$ )?(?:uv run |python -m |\.venv/bin/)?linkreview(?: (.*))?$", re.MULTILINE)


def examples(page):
    for language, text in _BLOCK.findall(page.read_text(encoding="utf-8")):
        if language in ("sh", "bash", "console"):
            for line in _COMMAND.findall(text.replace("\\\n", " ")):
                yield "command", line
        elif language in ("python", "toml"):
            yield language, text


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The files that the manual's examples name."""
    folder = tmp_path_factory.mktemp("manual")
    census, survey, truth = generate(Recipe(size_a=240, size_b=160)).write(folder, ("census.csv", "survey.csv"))
    true = [tuple(row.values()) for row in read_rows(truth)]
    write_pairs(folder / "prior.csv", true[:10])
    write_decisions(folder / "decisions.csv", [(*pair, "accept") for pair in true[10:15]])
    for path in (census, survey):
        write_rows(path.with_stem(f"{path.stem}-v2"), read_rows(path)[:2:-1])
    people = [
        {"fullname": f"{row['first_name']} {row['last_name']}", "dob": row["birth_date"], "addr": [row["address"]]}
        for row in read_rows(census)[:12]
    ]
    pairs = [{"profile1": one, "profile2": people[number // 2 * 2]} for number, one in enumerate(people)]
    (folder / "pairs.jsonl").write_text("".join(json.dumps(pair) + "\n" for pair in pairs))
    (folder / "settings.toml").write_text(to_toml(QUICK), encoding="utf-8")
    shutil.copytree(ROOT / "resources" / "settings", folder / "resources" / "settings")
    link = ["link", census, survey, "-o", folder / "first.csv", "--project", folder / "job.linkreview"]
    assert cli.execute(list(map(str, link))) == 0
    return folder


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name)
def test_the_examples_of_a_page_run(page, folder, run, tmp_path, monkeypatch):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    monkeypatch.setitem(sys.modules, "linkreview.gui.app", types.SimpleNamespace(main=lambda *_, **__: 0))
    names = {}
    for kind, text in examples(page):
        if kind == "toml":
            from_toml(text, page.name)
        elif kind == "python":
            exec(compile(text, page.name, "exec"), names)
        elif ONLY_PARSED & set(words := shlex.split(text, comments=True)):
            cli.parse(words)
        else:
            run(shlex.join(words))


def test_every_command_and_every_option_of_the_main_ones_is_in_the_manual(run):
    manual = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    assert [name for name, (_, shown) in cli.COMMANDS.items() if shown and f"linkreview {name}" not in manual] == []
    for name in ("link", "decide", "update", "refresh", "export"):
        options = set(re.findall(r"--[a-z-]+", run(f"{name} --help").out))
        assert [option for option in options if option not in manual] == []
