"""How hot loops are compiled.

numba's cache only watches the file that a kernel is in, so a kernel calls no kernel of another file.
This reaches into numba's private parts, so pyproject.toml allows only the versions that have been tried.
"""

import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


class _QuickCache(FunctionCache):
    """Loads a compiled kernel without first importing the whole compiler, which takes a quarter of a second."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        try:
            return self._load_overload(signature, context)
        except (OSError, AttributeError, ImportError):  # an earlier version's cache may name a class that has gone
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # a full disk costs only another compilation
            super().save_overload(signature, compiled)


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and run without the GIL."""
    compiled: Any = numba.njit(**_OPTIONS)(function)
    try:
        compiled._cache = _QuickCache(function)
    except RuntimeError:  # neither the program's folder nor the home folder can be written
        with suppress(OSError, RuntimeError):
            cast(Any, numba.config).CACHE_DIR = os.environ["NUMBA_CACHE_DIR"] = str(_private_folder())
            compiled._cache = _QuickCache(function)
    return cast(Function, compiled)


def subkernel(function: Function) -> Function:
    """For what only kernels call. With no entry for Python and no cache of its own, it compiles much sooner."""
    return register_jitable(**_OPTIONS)(function)


def _private_folder() -> Path:
    """In the temporary folder, which POSIX users share. What is cached is run, so nobody else may write there."""
    user = os.getuid() if sys.platform != "win32" else 0
    folder = Path(tempfile.gettempdir(), f"linkreview-kernels-{user}")
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if sys.platform != "win32" and (found.st_uid != user or found.st_mode & 0o022):
        raise PermissionError(folder)
    return folder
