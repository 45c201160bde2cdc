"""Projects that earlier versions saved."""

import json
import shutil

import pytest

from linkreview.project.linkage import Linkage
from linkreview.project.state import Stage
from linkreview.project.store.schema import current_version
from tests.project.made import say
from tests.project.store.make_fixture import FIXTURES, contents


@pytest.mark.parametrize("version", range(1, current_version() + 1))
def test_a_project_of_every_format_opens_with_all_its_work(version, tmp_path):
    fixture = FIXTURES / f"format-{version}.linkreview"
    expected = json.loads(fixture.with_suffix(".json").read_text())
    with Linkage.open(shutil.copyfile(fixture, tmp_path / fixture.name)) as linkage:
        assert contents(linkage) == expected
        say(linkage, 0, 0, "unsure")
        linkage.record([linkage.journal.draft_undo("Ann")])
        linkage.run(again=Stage.FIT)
        assert contents(linkage)["states"] == expected["states"]
    assert all(found for state, found in expected["states"].items() if state not in ("clear", "prelinked"))
    assert set(expected["links"].values()) == {"auto", "accepted", "prelinked", "unreviewed"}
