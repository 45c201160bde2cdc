"""Files that are written under a temporary name, so that they appear whole or not at all."""

import os
import secrets
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from linkreview.project.store.lock import FileLock

_PREFIX = ".linkreview-"
# Few, since Windows limits a path's length.
_HEX_DIGITS = 8


class StagedFile:
    """An empty file at `path`, readable by its owner only, in a folder beside `target` that closing removes.

    The folder is locked while in use. So one that a killed process left is known, and goes at the next write there.
    """

    def __init__(self, target: Path) -> None:
        ours = _PREFIX + "[0-9a-f]" * _HEX_DIGITS
        for left in [*target.parent.glob(ours), *target.parent.glob(f"{ours}.lock")]:
            with suppress(OSError):
                _remove(left.with_suffix(""), FileLock(left.with_suffix(".lock")))
        folder = target.with_name(_PREFIX + secrets.token_hex(_HEX_DIGITS // 2))
        self.target, self.path = target, folder / "part"
        self._lock = FileLock(folder.with_suffix(".lock"))
        try:
            folder.mkdir()
            self.path.touch(0o600)
        except OSError:
            self.close()
            raise

    def flush(self) -> None:
        """Wait until the contents are on the disk itself."""
        _flush(self.path, os.O_RDWR)

    def place(self) -> None:
        self.path.replace(self.target)
        with suppress(OSError):  # Windows and some network shares cannot flush a folder
            _flush(self.target.parent, os.O_RDONLY)

    def close(self) -> None:
        _remove(self.path.parent, self._lock)


def _remove(folder: Path, lock: FileLock) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    lock.release()


def _flush(path: Path, mode: int) -> None:
    handle = os.open(path, mode)
    try:
        os.fsync(handle)
        if sys.platform == "darwin":  # where fsync stops at the drive's cache
            import fcntl

            with suppress(OSError):
                fcntl.fcntl(handle, fcntl.F_FULLFSYNC)
    finally:
        os.close(handle)
