import os

import pytest

from linkreview.example import Recipe, generate
from linkreview.project.linkage import Linkage
from tests.project.made import sampled

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if os.name == "nt":  # where Qt's offscreen platform finds no fonts by itself
    os.environ.setdefault("QT_QPA_FONTDIR", os.environ["WINDIR"] + "\\Fonts")


@pytest.fixture(scope="session")
def example():
    return generate(Recipe(size_a=600, size_b=400))


@pytest.fixture(scope="session")
def example_files(example, tmp_path_factory):
    """The folder that holds the example's a.csv, b.csv and truth.csv. Tests share it, so they only read it."""
    folder = tmp_path_factory.mktemp("example")
    example.write(folder)
    return folder


@pytest.fixture(scope="session")
def finished(example_files, tmp_path_factory):
    path = tmp_path_factory.mktemp("finished") / "job.linkreview"
    sampled(example_files, project=path).close()
    return path


@pytest.fixture
def linkage(finished, tmp_path):
    """A sampled project of the example, with no decisions."""
    with Linkage.open(finished, read_only=True) as linkage:
        linkage.save_as(tmp_path / "job.linkreview")
        yield linkage
