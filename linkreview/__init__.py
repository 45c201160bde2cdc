"""Bayesian one-to-one record linkage and clerical review.

`link(a, b)` links two data frames or files, and `open_project(path)` opens a saved project.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from linkreview.core.version import version

if TYPE_CHECKING:
    from linkreview.api import Result, link, open_project
    from linkreview.core.errors import InputError
    from linkreview.core.settings import Settings

__all__ = ["InputError", "Result", "Settings", "link", "open_project"]

# Imported on first use, so that the commands start at once.
_MODULES = {"InputError": "core.errors", "Settings": "core.settings"}


def __getattr__(name: str) -> object:
    if name == "__version__":
        return version()
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
