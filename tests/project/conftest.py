import pytest

from linkreview.project.linkage import Linkage
from tests.project.made import sampled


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
