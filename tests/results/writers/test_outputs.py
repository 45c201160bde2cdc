"""An output never replaces an input, and leaves nothing half-done."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from linkreview.cli import execute
from linkreview.core.errors import InputError
from linkreview.results.writers.outputs import Outputs
from tests.project.made import read_rows, sampled, write_pairs, write_rows


def test_the_inputs_of_every_delivery_are_known_after_the_folder_is_renamed(example, tmp_path, monkeypatch, capsys):
    job = tmp_path / "job"
    job.mkdir()
    a, b, truth = example.write(job)
    with sampled(job, project=job / "job.linkreview") as linkage:
        linkage.set_truth(truth)
        linkage.set_prior_links(write_pairs(job / "prior.csv", [tuple(read_rows(truth)[0].values())]))
        linkage.set_truth(None)
        linkage.accept_delivery(linkage.delivery(b=write_rows(job / "b2.csv", read_rows(b)[1:])).run())
        write_rows(b, read_rows(b)[:5])
        with pytest.raises(InputError, match="is an input"):
            Outputs(linkage.protected, [b])
    example.write(job)
    monkeypatch.chdir(job.rename(tmp_path / "renamed"))
    shutil.copy(a.name, "census copy.csv")
    for name in (a.name, b.name, truth.name, "b2.csv", "prior.csv", "census copy.csv"):
        before = Path(name).read_bytes()
        for command in (["export"], ["report"], ["table", "outcomes"]):
            assert execute([command[0], "job.linkreview", *command[1:], "-o", name]) == 2
            assert "holds one of the inputs" in capsys.readouterr().err and Path(name).read_bytes() == before
    Path("same size.csv").write_bytes(Path(a.name).read_bytes()[::-1])
    assert execute(["export", "job.linkreview", "-o", "same size.csv"]) == 0


@pytest.mark.parametrize("held", ["second", "third"])
def test_when_one_file_is_open_elsewhere_none_is_replaced(tmp_path, monkeypatch, held):
    replace = Path.replace

    def as_on_windows(source, target):
        if held in (source.name, target.name):
            raise PermissionError(13, "in use")
        return replace(source, target)

    earlier = {name: f"earlier {name}" for name in ("first", "second", "third")}
    for name, text in earlier.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.raises(InputError, match=f"{held} cannot be written.*another program"), Outputs() as outputs:
        for name in ("new", *earlier):
            outputs.text(tmp_path / name, "later")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == earlier


EXPORTING = """
import pathlib, sys
from linkreview.project.store.staged_file import StagedFile
staged = StagedFile(pathlib.Path(sys.argv[1], "joined.xlsx"))
for file in (staged.path, staged.path.with_name("a library's working file")):
    file.write_text("half of the records")
print(flush=True)
sys.stdin.read()
"""


def test_what_a_killed_export_left_goes_at_the_next_one_but_a_running_export_is_left_alone(tmp_path):
    def export():
        with Outputs() as outputs:
            outputs.text(tmp_path / "links.csv", "links")
        return sum("records" in path.read_text() for path in tmp_path.rglob("*") if path.is_file() and not path.suffix)

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", EXPORTING, tmp_path], **pipes) as other:
        other.stdout.readline()
        assert export() == 2
        other.kill()
    assert export() == 0 and list(tmp_path.iterdir()) == [tmp_path / "links.csv"]


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows refuses to replace a file that is open")
@pytest.mark.parametrize("sharing", [1, 3])
def test_a_file_that_is_open_as_in_excel_is_left_with_all_the_others(tmp_path, sharing):
    import _winapi

    paths = [tmp_path / "links.csv", tmp_path / "joined.xlsx"]
    for path in paths:
        path.write_text("earlier")
    access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
    handle = _winapi.CreateFile(str(paths[1]), access, sharing, 0, _winapi.OPEN_EXISTING, 0, 0)
    with pytest.raises(InputError, match="another program has it open"), Outputs() as outputs:
        for path in paths:
            outputs.text(path, "later")
    _winapi.CloseHandle(handle)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier", "earlier"]
