import os
import sqlite3
import stat
import subprocess
import sys
import threading
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from linkreview.core.arrays import Floats, Ints
from linkreview.core.errors import InputError
from linkreview.engine.records.table import Table
from linkreview.project.store import codec, lock, schema
from linkreview.project.store.project_file import Project
from tests.project.made import create


@dataclass(frozen=True)
class Kept:
    table: Table
    grid: Ints
    odd: Floats
    nothing: Ints | None
    floor: float
    where: Path
    pairs: tuple[tuple[str, int], ...]


@dataclass(frozen=True)
class Moved:
    """Part of `Kept` under another name, and a field that is newer than the file."""

    floor: float
    added: int = 7


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a job #1?%20é.linkreview".replace("?", "" if os.name == "nt" else "?")


def kept():
    table = Table.of("a.csv", {"by": ["007", "", "Müller\0\n", "007"], "'; drop": ["=1+1"] * 4})
    grid = np.arange(12, dtype=np.int32).reshape(3, 4).T
    return Kept(table, grid, np.array([np.nan, -np.inf]), None, np.float64(-np.inf), Path("é/b"), (("x", 2**64 - 1),))


def test_a_value_comes_back_as_it_went_in(path, monkeypatch):
    monkeypatch.setattr(codec, "CHUNK_BYTES", 16)
    monkeypatch.setattr(codec, "CHUNK_TEXTS", 2)
    value = kept()
    with create(path) as project:
        project.write({"kept": value, "empty": np.empty((0, 2), np.int32)})
    with Project.open(path) as project:
        back = project.document("kept", Kept)
        assert project.document("empty", Ints).shape == (0, 2)
        assert project.document("absent", Kept) is None
    assert {name: list(column.cells()) for name, column in back.table.columns.items()} == {
        name: list(column.cells()) for name, column in value.table.columns.items()
    }
    np.testing.assert_array_equal(back.grid, value.grid, strict=True)
    np.testing.assert_array_equal(back.odd, value.odd, strict=True)
    assert back.grid.flags.writeable and back.grid.flags.aligned
    assert (back.nothing, back.floor, back.where, back.pairs) == (None, -np.inf, value.where, value.pairs)


def test_the_format_names_no_class(path):
    with create(path) as project:
        project.put_document("kept", kept())
        assert project.document("kept", Moved) == Moved(-np.inf)
    assert b"Kept" not in path.read_bytes() and b"linkreview" not in path.read_bytes()


def test_objects_are_refused_rather_than_pickled():
    with Project.in_memory() as project, pytest.raises(TypeError):
        project.put_document("code", np.array([print], object))


@pytest.mark.skipif(os.name == "nt", reason="Windows has no file modes")
def test_it_is_one_private_file_with_a_rollback_journal(path):
    with create(path) as project:
        project.append([{"said": "yes"}])
    assert list(path.parent.iterdir()) == [path]
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("PRAGMA journal_mode").fetchone() == ("delete",)
        assert connection.execute("PRAGMA user_version").fetchone() == (schema.current_version(),)


def test_the_log_cannot_be_changed_or_erased(path):
    with create(path) as project:
        project.append([1, 2])
        project.append([3])
        assert project.log(int) == [1, 2, 3]
    with closing(sqlite3.connect(path)) as connection:
        for change in ("DELETE FROM log", "UPDATE log SET entry = '4'"):
            with pytest.raises(sqlite3.IntegrityError, match="append-only"):
                connection.execute(change)


def test_replaced_and_abandoned_values_leave_no_trace(path):
    names = np.array([f"Zebedee{number}" for number in range(20_000)], object)
    with create(path) as project:
        project.write({"old": names, "small": "Zebedee", "shares": names[:5], "also": names[:5]})
        abandoned = project.pack(names[::-1])
        assert b"Zebedee19999" in path.read_bytes()
        project.write({"old": np.array(["Ann"], object), "small": None, "also": None})
    assert abandoned.digests
    assert path.read_bytes().count(b"Zebedee") == 5


def test_a_packed_value_survives_a_sweep_until_it_is_named(path):
    with create(path) as project:
        project.put_document("first", np.arange(5))
        waiting = project.pack(np.arange(5))
        project.put_document("first", None)
        project._chunks._sweeper.join()
        project.put_document("second", waiting)
    with Project.open(path) as project:
        assert project.document("second", Ints).tolist() == [0, 1, 2, 3, 4]


def test_decisions_are_saved_while_another_thread_saves_results(path, monkeypatch):
    monkeypatch.setattr(codec, "CHUNK_BYTES", 8000)
    with create(path) as project:
        saving = threading.Thread(target=lambda: [project.put_document("big", np.arange(9000) + n) for n in range(4)])
        saving.start()
        for number in range(20):
            project.append([number])
        saving.join()
    with Project.open(path) as project:
        assert project.log(int) == list(range(20))
        assert project.document("big", Ints).tolist() == list(range(3, 9003))


TAKE_TURNS = """
import os, pathlib, sys, time
from linkreview.core.errors import InputError
from linkreview.project.store.lock import writers_lock
path, turns, end = pathlib.Path(sys.argv[1]), 0, time.monotonic() + 0.5
while time.monotonic() < end:
    try:
        lock = writers_lock(path)
    except InputError:
        continue
    os.mkdir(f"{path} in use")  # which fails if another writer is here
    os.rmdir(f"{path} in use")
    lock.release()
    turns += 1
print(turns)
"""


def test_processes_that_open_and_close_in_a_loop_never_write_together(path):
    racing = [subprocess.Popen([sys.executable, "-c", TAKE_TURNS, path], stdout=subprocess.PIPE) for _ in range(3)]
    turns = [process.communicate()[0] for process in racing]
    assert [process.returncode for process in racing] == [0, 0, 0] and sum(map(int, turns)) > 50
    assert not list(path.parent.iterdir())


@pytest.mark.skipif(os.name == "nt", reason="Windows removes no file that is open")
def test_a_lock_on_a_file_that_its_last_holder_has_removed_is_taken_again(path, monkeypatch):
    holders, take = [lock.writers_lock(path)], lock._take

    def released_just_now(handle):
        if holders:
            holders.pop().release()
        take(handle)

    monkeypatch.setattr(lock, "_take", released_just_now)
    second = lock.writers_lock(path)
    with pytest.raises(InputError, match="open in another window"):
        lock.writers_lock(path)
    second.release()


def test_a_decision_outlasts_a_reader(path):
    with create(path) as project, Project.open(path, read_only=True) as reader:
        saving = threading.Thread(target=project.append, args=([1],))
        with reader.reading():
            assert reader.log(int) == []
            saving.start()
            saving.join(0.2)
            assert saving.is_alive()
        saving.join()
        assert reader.log(int) == [1]
        assert int(project._database.rows("PRAGMA busy_timeout")[0][0]) >= 60_000
        assert project._database.rows("PRAGMA fullfsync") == [(1,)]


def test_a_project_that_is_open_elsewhere_is_read_but_not_written(path):
    with create(path) as first:
        first.append([1])
        with Project.open(path) as second:
            assert second.log(int) == [1]
            with pytest.raises(InputError, match="open in another window"):
                second.append([2])
        with pytest.raises(InputError, match="open in another window"):
            create(path)
        first.append([3])
    with Project.open(path) as third:
        third.append([4])
        assert third.log(int) == [1, 3, 4]


@pytest.mark.parametrize(
    ("work", "message"),
    [(lambda one: one.append([1]), "holds decisions"), (lambda one: one.put_document("release/1", 1), "a release")],
)
def test_nobodys_work_is_overwritten(path, work, message):
    create(path).close()
    with create(path) as project:
        work(project)
    before = path.read_bytes()
    with pytest.raises(InputError, match=message):
        create(path)
    assert path.read_bytes() == before


def test_another_kind_of_file_is_not_overwritten(tmp_path):
    (tmp_path / "notes").write_text("mine")
    create(tmp_path / "batch", "batch").close()
    for name in ("notes", "batch"):
        with pytest.raises(InputError, match="is not a project"):
            create(tmp_path / name)


@pytest.mark.parametrize("read_only", [True, False])
def test_an_older_format_is_migrated(path, monkeypatch, read_only):
    with create(path) as project:
        project.put_document("old name", 5)
    before = path.read_bytes()
    steps = *schema.MIGRATIONS, lambda file: file.execute("UPDATE documents SET name = 'new name'")
    monkeypatch.setattr(schema, "MIGRATIONS", steps)
    with Project.open(path, read_only) as project:
        assert project.document("new name", int) == 5
    assert (path.read_bytes() == before) == read_only


def test_only_an_array_that_was_shared_comes_back_shared():
    shared = np.zeros(3)
    with Project.in_memory() as project:
        project.put_document("three", (shared, shared, np.zeros(3)))
        first, second, third = project.document("three", tuple[Floats, ...])
    assert first is second and not np.shares_memory(first, third)
