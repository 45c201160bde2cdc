"""Each fault gets a message in words, and loses nothing."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from linkreview.core.arrays import Ints
from linkreview.core.errors import InputError
from linkreview.project.linkage import Linkage
from linkreview.project.state import Stage
from linkreview.project.store.project_file import Project
from tests.project.made import create, sampled, say, statuses

posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX limits and modes")


@pytest.fixture(scope="module")
def original(example_files, tmp_path_factory):
    path = tmp_path_factory.mktemp("original") / "job.linkreview"
    with sampled(example_files, project=path) as linkage:
        say(linkage, 0, 0, "accept")
    return path


@pytest.fixture
def path(original, tmp_path):
    return shutil.copy(original, tmp_path / original.name)


def refused(path, message):
    before = path.read_bytes()
    with pytest.raises(InputError, match=message) as caught:
        Linkage.open(path)
    assert path.name in str(caught.value)
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("left", [100, 20_000, 16384 * 9, -16384, -1])
def test_a_truncated_project(path, left):
    path.write_bytes(path.read_bytes()[:left])
    refused(path, "damaged or was cut short")


def test_a_record_spoilt_on_disk_is_noticed(path, example):
    name = max(example.a["last_name"].values, key=len).encode()
    path.write_bytes(path.read_bytes().replace(name, name[::-1]))
    refused(path, "damaged")


@pytest.mark.parametrize("contents", [b"", b"id,name\n1,Ann\n" * 99])
def test_a_foreign_file(path, contents):
    path.write_bytes(contents)
    refused(path, "not a linkreview project")


def test_another_programs_database(tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as connection:
        connection.execute("CREATE TABLE people (name)")
    refused(tmp_path / "other.db", "not a linkreview project")


def test_a_project_from_a_newer_version(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    refused(path, "newer version of linkreview")


def test_a_missing_project_is_not_made(tmp_path):
    with pytest.raises(InputError, match="was not found"):
        Linkage.open(tmp_path / "absent.linkreview")
    assert not list(tmp_path.iterdir())


def test_a_decision_that_cannot_be_saved_has_not_happened(path):
    with Linkage.open(path) as linkage:
        before = statuses(linkage)
        linkage._project._database._connection.execute("PRAGMA max_page_count = 1")  # it can grow no further
        with pytest.raises(InputError, match="the disk is full"):
            say(linkage, 1, 1, "accept", note="long " * 99_999)
        assert len(linkage.log) == 1 and statuses(linkage) == before
        linkage._project._database._connection.execute("PRAGMA max_page_count = 99999")
        say(linkage, 1, 1, "accept")
    with Linkage.open(path) as linkage:
        assert linkage.journal.subjects("accept") == {(0, 0), (1, 1)}


@posix
def test_a_disk_that_fills_in_mid_save_keeps_the_last_state(tmp_path):
    import resource

    path, noise = tmp_path / "job.linkreview", np.random.default_rng(0).random(1_000_000)
    with create(path) as project:
        project.put_document("result", np.arange(3))
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (3_000_000, limits[1]))
        try:
            with pytest.raises(InputError, match="full"):
                project.put_document("result", noise)
            with pytest.raises(InputError, match="full"):
                project.copy_to(tmp_path / "copy", lambda copy: copy.put_document("more", -noise))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(tmp_path.iterdir()) == [path]
    with Project.open(path) as project:
        assert project.document("result", Ints).tolist() == [0, 1, 2]


AS_AN_ORDINARY_USER = """
import os, pathlib, tempfile
from linkreview.core.errors import InputError
from linkreview.project.store.project_file import Project
from tests.project.made import create
if os.getuid() == 0:  # modes mean nothing to root
    os.setuid(65534)
with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as elsewhere:
    path = pathlib.Path(folder, "job")
    with create(path) as project:
        project.append([1])
    os.chmod(folder, 0o500)
    with Project.open(path) as project:
        for attempt in (lambda: project.append([2]), lambda: create(path.with_name("new"))):
            try:
                attempt()
            except InputError as error:
                print(error)
        with project.copy_to(pathlib.Path(elsewhere, "copy")) as copy:
            copy.append([3])
            print(copy.log(int))
    os.chmod(folder, 0o700)
"""


@posix
def test_a_project_in_a_read_only_folder_can_be_read_and_saved_elsewhere():
    environment = {name: value for name, value in os.environ.items() if name != "TMPDIR"}
    output = subprocess.check_output([sys.executable, "-c", AS_AN_ORDINARY_USER], text=True, env=environment)
    assert output.count("its folder is read-only") == 2 and output.endswith("[1, 3]\n")


@posix
def test_a_project_that_is_deleted_while_open_can_be_saved_again(path):
    with Linkage.open(path) as linkage:
        path.unlink()
        with pytest.raises(InputError, match="Save it in another folder"):
            say(linkage, 1, 1, "accept")
        linkage.save_as(path.with_name("rescued.linkreview"))
    with Linkage.open(path.with_name("rescued.linkreview")) as linkage:
        assert statuses(linkage)[0, 0] == "accepted"


def test_the_source_files_are_not_needed_again(example, tmp_path):
    a, b, _ = example.write(tmp_path)
    with sampled(tmp_path, project=tmp_path / "job.linkreview") as linkage:
        a.unlink(), b.unlink()
        chosen = linkage.chosen
        linkage.choose(chosen.replace(seed=5, a=chosen.a.replace(columns=tuple(example.a.columns)[:-1])))
        linkage.run()
        assert len(linkage.links()) > 300
        fewer = linkage.chosen
        linkage.choose(chosen)
        with pytest.raises(InputError, match=r"a\.csv"):
            linkage.run()
        linkage.choose(fewer)
        assert linkage.is_current(Stage.SAMPLE)


def test_a_result_in_an_unknown_shape_is_made_again_and_the_decisions_stand(path):
    with Project.open(path) as project:
        project.put_document("linkage/fitted", {"from": "another model"})
    with Linkage.open(path) as linkage:
        assert linkage.is_current(Stage.COMPARE) and linkage.fit is None and linkage.posterior is None
        assert "cannot read the saved results" in " ".join(linkage.warnings)
        linkage.run()
        assert "cannot read" not in " ".join(linkage.warnings)
        assert statuses(linkage)[0, 0] == "accepted"


def test_saving_clears_away_only_the_folders_that_a_killed_write_left(tmp_path):
    for name in (".linkreview-0a1b2c3d", ".linkreview-venv", ".linkreview-0.1.0"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "part").write_text("contents")
    create(tmp_path / "job.linkreview").close()
    assert sorted(path.parent.name for path in tmp_path.glob("*/part")) == [".linkreview-0.1.0", ".linkreview-venv"]


def test_a_batch_is_not_opened_as_an_empty_project(tmp_path):
    create(tmp_path / "renamed.linkreview", "batch").close()
    with pytest.raises(InputError, match="is a batch, not a project"):
        Linkage.open(tmp_path / "renamed.linkreview")
