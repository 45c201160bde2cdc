import pytest

from linkreview.review.project_review import open_desk
from tests.review.made import project


@pytest.fixture
def linkage(tmp_path):
    with project(tmp_path) as opened:
        yield opened


@pytest.fixture
def desk(linkage):
    return open_desk(linkage, "Ann")
