"""Where the self-contained app starts."""

import multiprocessing
import os
import sys
from pathlib import Path

from linkreview.cli import main


def cache_folder() -> Path:
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or Path.home(), "linkreview", "cache")
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Caches" / "linkreview"
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "linkreview")


# Compiled kernels belong to the user: the app's own folder may be read-only, shared or signed.
os.environ.setdefault("NUMBA_CACHE_DIR", str(cache_folder()))
if sys.platform == "win32":
    # numba drops the kernels that another executable compiled, so the window goes by the name of the commands' program.
    sys.executable = str(Path(sys.executable).with_name("linkreview.exe"))
if sys.stdout is None or sys.stderr is None:  # started without a console on Windows
    sys.stdout = sys.stderr = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
multiprocessing.freeze_support()
main()
