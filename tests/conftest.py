import os

import pytest

from linkreview.example import Recipe, generate

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(scope="session")
def example():
    return generate(Recipe(size_a=600, size_b=400))


@pytest.fixture(scope="session")
def example_files(example, tmp_path_factory):
    """The folder that holds the example's a.csv, b.csv and truth.csv. Tests share it, so they only read it."""
    folder = tmp_path_factory.mktemp("example")
    example.write(folder)
    return folder
