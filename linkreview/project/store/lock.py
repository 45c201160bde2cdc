"""One writer to a project."""

import os
import sqlite3
from contextlib import suppress
from pathlib import Path

from linkreview.core.errors import InputError
from linkreview.project.store.faults import primary_code


class Lock:
    """An SQLite lock on an empty file beside the project.

    It works wherever the project itself does, leaves the project free to be read, and is let go if the process dies.
    """

    def __init__(self, project: Path) -> None:
        real = Path(os.path.realpath(project))  # resolve() would raise on a link to itself
        self._path = real.with_name(f".{real.name}.lock")
        connection = None
        try:
            connection = sqlite3.connect(self._path, timeout=0, isolation_level=None, check_same_thread=False)
            connection.execute("PRAGMA journal_mode = OFF")
            connection.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            if connection:
                connection.close()
            if primary_code(error) == sqlite3.SQLITE_BUSY:
                raise InputError(
                    f"{project} is open in another window or command, so it cannot be changed here. "
                    "Close it there and open it again."
                ) from None
            raise InputError(
                f"{project} cannot be written: its folder is read-only, full or missing. Use another folder."
            ) from None
        self._connection = connection

    def release(self) -> None:
        self._connection.close()
        with suppress(OSError):
            self._path.unlink()
