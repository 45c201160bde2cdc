"""Compiling the kernels ahead of their first use. The window has another process do it, so that it never stalls."""

import sys
from pathlib import Path
from typing import Any, cast

import numba

from linkreview.core.kernels import kernel


def is_warm() -> bool:
    """With nowhere to cache the kernels, another process cannot help."""
    return not (marker := _marker()) or marker.exists()


def command() -> list[str]:
    """The process that does the compiling."""
    return [sys.executable, *([] if getattr(sys, "frozen", False) else ["-m", "linkreview"]), "warm-up"]


def mark_warm() -> None:
    if marker := _marker():
        marker.touch()


@kernel
def _never_called() -> None:
    """numba says where it would cache this, and so where it caches the rest."""


def _marker() -> Path | None:
    """Beside the compiled kernels, and named after what makes them stale: another install, Python or numba."""
    installed = Path(sys.executable if getattr(sys, "frozen", False) else __file__).stat().st_mtime_ns
    folder = cast(Any, _never_called).stats.cache_path
    return Path(folder, f"warm-{installed}-{sys.implementation.cache_tag}-{numba.__version__}") if folder else None
