"""Large arrays stay in the file. With small pages, a small array counts as large."""

import gc
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from linkreview.core.arrays import Ints
from linkreview.core.errors import Cancelled, InputError
from linkreview.core.label_index import LabelIndex
from linkreview.core.progress import Progress
from linkreview.engine.records.prepare import Records
from linkreview.engine.records.strings import Strings
from linkreview.example import Recipe, generate
from linkreview.project.linkage import Linkage
from linkreview.project.state import Stage
from linkreview.project.store import codec, on_disk, pages, stored_array
from linkreview.project.store.project_file import Project
from linkreview.review.lists import ListName, View
from linkreview.review.project_review import open_desk
from tests.project.made import QUICK, create, statuses
from tests.review.made import linked

NUMBERS = np.random.default_rng(0).integers(1 << 40, size=3000)


@pytest.fixture(autouse=True)
def small_pages(monkeypatch):
    monkeypatch.setattr(pages, "PAGE_BYTES", 512)
    monkeypatch.setattr(codec, "LARGE_BYTES", 1024)
    monkeypatch.setattr(codec, "READ_AT_ONCE_BYTES", 0)
    monkeypatch.setattr(stored_array, "_FEW_PAGES", 8)
    monkeypatch.setattr(stored_array, "_LARGEST_SHARE", 0.9)
    monkeypatch.setattr(on_disk, "_LARGEST_SHARE", 0.9)


@pytest.fixture
def project(tmp_path):
    with create(tmp_path / "job") as project:
        project.put_document("numbers", NUMBERS)
        yield project


def on_disk_in(project, name="numbers", expected=Ints):
    with project.reading() as read:
        return read(name, expected, 0)


def pages_in(project):
    project._chunks._sweeper and project._chunks._sweeper.join()
    return project._database.rows("SELECT count(*) FROM pages")[0][0]


@pytest.mark.parametrize("shape", [(3000,), (2, 1500), (1000, 3)])
@pytest.mark.parametrize("dtype", [np.uint8, np.int32, np.float64, bool])
def test_it_is_indexed_as_the_array_is_and_stays_on_disk(project, shape, dtype):
    array, rng = (NUMBERS % 251 // 2).astype(dtype).reshape(shape[::-1]).T, np.random.default_rng(1)
    project.put_document("array", array)
    for axis, length in enumerate(shape):
        for size in (0, 1, (2, 3), 200) if length > 3 else (1,):
            stored, places = on_disk_in(project, "array"), rng.integers(-length, length, size)
            np.testing.assert_array_equal(stored.take(places, axis), array.take(places, axis), strict=True)
            assert on_disk.is_on_disk(stored)
    for index in (1, -1, slice(1, 90, 7), slice(None, None, -40), [1, 0], np.arange(len(array)) % 2 == 0, (..., 1)):
        np.testing.assert_array_equal(on_disk_in(project, "array")[index], array[index], strict=True)
    with pytest.raises(IndexError):
        on_disk_in(project, "array")[len(array)]
    stored = on_disk_in(project, "array")
    assert (stored == array).all() and stored.sum() == array.sum() and np.asarray(stored).flags.writeable


def test_a_few_texts_are_read_alone(project):
    texts = [f"Zoë {number}" * (number % 3) for number in range(2000)]
    project.put_document("texts", Strings.of(texts))
    stored = on_disk_in(project, "texts", Strings)
    assert [stored[1999], *stored[[3, 1, 701]]] == [texts[place] for place in (1999, 3, 1, 701)]
    assert on_disk.is_on_disk(stored.stored[0]) and stored.tolist() == texts


def test_a_replaced_array_can_be_read_for_as_long_as_it_is_held_and_then_goes(project):
    stored = on_disk_in(project)
    project.put_document("numbers", None)
    assert pages_in(project) == 47 and stored[2999] == NUMBERS[2999]
    del stored
    project.append([1])
    assert pages_in(project) == 0


def test_it_follows_the_project_to_an_encrypted_copy_and_outlasts_closing(project, tmp_path):
    stored, waiting = on_disk_in(project), project.pack(-NUMBERS)
    project.move_to(tmp_path / "copy", lambda copy: copy.put_document("numbers", None), "four words or more")
    (tmp_path / "job").unlink()
    project.write({"later": waiting, "again": project.pack(stored, frozen=True)})
    assert stored[5] == NUMBERS[5] and project.document("later", Ints)[7] == -NUMBERS[7]
    assert pages_in(project) == 2 * 47
    project.close()
    np.testing.assert_array_equal(stored, NUMBERS)
    assert [path.name for path in tmp_path.iterdir()] == ["copy"]


def test_the_pages_of_a_save_that_stopped_halfway_go_and_are_not_taken_for_the_array(project, monkeypatch):
    monkeypatch.setattr(codec, "CHUNK_BYTES", 1)
    progress, array = Progress(), np.tile(NUMBERS, 9)
    monkeypatch.setattr(
        progress, "check", lambda: pages_in(project) < 100 or progress.cancel() or Progress.check(progress)
    )
    with pytest.raises(Cancelled):
        project.pack(array, progress, frozen=True)
    assert pages_in(project) >= 100
    project.write({"numbers": project.pack(array, frozen=True)})
    gc.collect()
    project.close()
    with Project.open(project.path) as again:
        assert pages_in(again) == 422 and (again.document("numbers", Ints) == array).all()


def test_an_array_is_written_once_only_if_it_is_frozen(project):
    array = NUMBERS.copy()
    project.write({name: project.pack(each, frozen=True) for name, each in (("a", array), ("b", array[None, :]))})
    assert pages_in(project) == 2 * 47
    array[0] = 5
    project.write({"a": array, "b": None, "numbers": None})
    assert pages_in(project) == 47 and project.document("a", Ints)[0] == 5


def test_a_reader_is_told_when_another_window_has_replaced_what_it_was_reading(project):
    with Project.open(project.path) as reader:
        stored = on_disk_in(reader)
        project.put_document("numbers", NUMBERS + 1)
        pages_in(project)
        with pytest.raises(InputError, match="has been changed since it was opened"):
            stored[0]


@pytest.mark.parametrize("fault", ["data = substr(data, 2)", "number = 999", "number = number - 4"])
def test_a_spoilt_or_misplaced_page_is_noticed(project, fault):
    with closing(sqlite3.connect(project.path)) as connection, connection:
        connection.execute(f"UPDATE OR REPLACE pages SET {fault} WHERE number = 9")
    assert on_disk_in(project)[0] == NUMBERS[0]
    with pytest.raises(InputError, match="damaged"):
        on_disk_in(project)[[5 * 64, 9 * 64]]


@pytest.mark.parametrize("size", [40, 100_000])
def test_the_index_of_labels_is_the_same_whether_most_occur_or_not(size):
    labels = np.random.default_rng(2).integers(40, size=60) * (size // 40)
    index, wanted = LabelIndex.build(labels, size), np.arange(0, size, size // 80 + 1)
    positions, owner = index.of_each(wanted)
    assert list(zip(owner, positions, strict=True)) == list(zip(*np.nonzero(wanted[:, None] == labels), strict=True))
    assert index.labels_at(index.place_at_each_position()).tolist() == labels.tolist()


def _review(linkage):
    """What a reviewer sees in a dozen cases of each queue."""
    seen = []
    for name in (ListName.QUEUE, ListName.HOUSEHOLDS):
        desk = open_desk(linkage, "Ann", View(name))
        for verdict in ("accept", "reject") * 3:
            case = desk.case()
            seen.append((case.subject, case.options, case.lines, case.weighing, case.household))
            desk.decide(desk.rule(verdict))
    return seen


def test_a_census_is_reviewed_as_in_memory_without_reading_any_of_its_arrays_whole(tmp_path, monkeypatch):
    files = generate(Recipe(size_a=6000, size_b=300))
    settings = QUICK.replace(review=QUICK.review.replace(low=0.0001, high=1.0))
    with linked(files.a, files.b, settings) as fresh:
        fresh.save_as(tmp_path / "job")
        fresh.save_as(tmp_path / "other")
        expected = _review(fresh)
    monkeypatch.setattr(Records, "rows_of", None)  # a logged decision is never searched for
    monkeypatch.setattr("linkreview.review.columns._ROWS_LOOKED_AT", 1000)
    with Linkage.open(tmp_path / "job") as linkage:
        assert _review(linkage) == expected
    with Linkage.open(tmp_path / "job") as linkage:
        assert open_desk(linkage, "Ann").case() and statuses(linkage) == statuses(fresh)
        gc.collect()
        arrays = [array for each in linkage._project._chunks._arrays if (array := each()) is not None]
        of_census = [on_disk.is_on_disk(array) for array in arrays if max(array.shape) >= 6000]
        assert len(of_census) > 20 and all(of_census)
        linkage.run(again=Stage.SAMPLE)
        linkage.run(again=Stage.FIT)
        assert len(statuses(linkage).keys() ^ statuses(fresh).keys()) < 10
