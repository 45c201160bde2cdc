"""Where the public test sets lie. They are not part of the project, because several state no licence."""

import os
from pathlib import Path

import pytest

SHARED = Path(os.environ.get("LINKREVIEW_SHARED", Path(__file__).resolve().parents[2] / "shared"))


def public_set(name):
    """The folder that holds a.csv, b.csv and truth.csv; skips the test where it is absent."""
    folder = SHARED / "data" / name
    if not folder.is_dir():
        pytest.skip(f"the public set {name} is not in {folder.parent}")
    return folder
