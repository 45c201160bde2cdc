"""Locks that end with their process."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from linkreview.core.errors import InputError


class FileLock:
    """An empty file that one holder has at a time, and that is removed on release. Raises BlockingIOError if taken."""

    def __init__(self, path: Path) -> None:
        self._path = path
        while True:
            self._handle = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
            try:
                _take(self._handle)
                # Its last holder may have removed the file after we opened it, and a lock on that keeps nobody out.
                with suppress(FileNotFoundError):
                    if os.path.samestat(os.fstat(self._handle), path.stat()):
                        return
            except OSError:
                os.close(self._handle)
                raise
            os.close(self._handle)

    def release(self) -> None:
        # POSIX must remove the file while it is still ours. Windows removes only a file that nobody has open.
        steps = [self._path.unlink, lambda: os.close(self._handle)]
        for step in reversed(steps) if sys.platform == "win32" else steps:
            with suppress(OSError):
                step()


def _take(handle: int) -> None:
    if sys.platform == "win32":
        import msvcrt

        try:
            msvcrt.locking(handle, msvcrt.LK_NBLCK, 1)
        except PermissionError:
            raise BlockingIOError from None
    else:
        import fcntl

        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)


def writers_lock(project: Path) -> FileLock:
    """It lies beside the project, which stays free to be read."""
    real = Path(os.path.realpath(project))  # resolve() would raise on a link to itself
    try:
        return FileLock(real.with_name(f".{real.name}.lock"))
    except BlockingIOError:
        raise InputError(
            f"{project} is open in another window or command, so it cannot be changed here. "
            "Close it there and open it again."
        ) from None
    except OSError:
        raise InputError(
            f"{project} cannot be written: its folder is read-only, full or missing. Use another folder."
        ) from None
