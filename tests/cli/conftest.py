import shlex
import shutil

import pytest

from linkreview.cli import execute


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command line in the test's own folder, checks its exit code, and returns what it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LINKREVIEW_DEBUG", "1")

    def run(line, code=0):
        exited = execute(shlex.split(line))
        printed = capsys.readouterr()
        assert exited == code, printed.err
        return printed

    return run


@pytest.fixture(scope="session")
def linked_folder(example, tmp_path_factory):
    folder = tmp_path_factory.mktemp("linked")
    a, b, _ = example.write(folder)
    outputs = {"-o": "first.csv", "--candidates": "candidates.csv", "--project": "job.linkreview"}
    options = [word for option, name in outputs.items() for word in (option, str(folder / name))]
    assert execute(["link", str(a), str(b), *options]) == 0
    return folder


@pytest.fixture
def here(linked_folder, tmp_path):
    """The test's folder, with a.csv, b.csv, truth.csv, and a run's first.csv, candidates.csv and job.linkreview."""
    return shutil.copytree(linked_folder, tmp_path, dirs_exist_ok=True)
