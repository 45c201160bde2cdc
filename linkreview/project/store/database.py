"""The one connection to a project's file, which threads take turns to use."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from sqlcipher3 import Connection

from linkreview.core.errors import InputError
from linkreview.project.store import faults, schema
from linkreview.project.store.connection import connect
from linkreview.project.store.lock import FileLock


class Database:
    """`read_only` is the reason why the file cannot be changed, or "" if it can. With no `path` it is in memory.

    `passphrase` is "" unless the file is encrypted. Holding `changing` keeps out writers, but not readers.
    """

    def __init__(
        self, connection: Connection, path: Path | None, lock: FileLock | None, read_only: str, passphrase: str = ""
    ) -> None:
        self.path, self.read_only, self.passphrase = path, read_only, passphrase
        self.closed = False
        self.changing = threading.RLock()
        self._connection, self._lock = connection, lock
        self._turn = threading.RLock()

    def check_writable(self) -> None:
        if self.read_only:
            raise InputError(self.read_only)

    def rows(self, query: str, *values: object) -> list[Any]:
        with self._using() as connection:
            return connection.execute(query, values).fetchall()

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        self.check_writable()
        with self.changing, self._using() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def reading(self) -> Iterator[None]:
        """No thread or process changes the file meanwhile."""
        with self._turn, self._snapshot():
            yield

    @contextmanager
    def even_if_closed(self) -> Iterator["Database"]:
        """For reading. A file that has been closed is opened just for the while."""
        if not (self.closed and self.path):
            yield self
            return
        with faults.in_words(self.path), closing(connect(self.path, self.passphrase)) as connection:
            yield Database(connection, self.path, None, f"{self.path} has been closed.")

    def copy_into(self, target: Connection) -> None:
        """Other threads may read meanwhile."""
        with self.changing, self._snapshot():
            schema.copy_contents(self.rows, target)

    def exchange_files(self, other: "Database") -> None:
        """Swap files with `other`, so that whatever holds this database goes on in the other's file."""
        with self.changing, self._turn:
            for name in ("path", "read_only", "passphrase", "_connection", "_lock"):
                vars(self)[name], vars(other)[name] = vars(other)[name], vars(self)[name]

    def close(self) -> None:
        with self.changing, self._turn:
            self.closed = True
            self._connection.close()
            if self._lock:
                self._lock.release()

    @contextmanager
    def _snapshot(self) -> Iterator[None]:
        self.rows("SAVEPOINT reading")
        try:
            with faults.in_words(self.path):
                yield
        finally:
            with self._using() as connection:
                if connection.in_transaction:  # a fault may have ended it
                    connection.execute("RELEASE reading")

    @contextmanager
    def _using(self) -> Iterator[Connection]:
        with self._turn, faults.in_words(self.path):
            if self.closed:
                raise InputError(f"{self.path or 'The project'} has been closed. Open it again.")
            yield self._connection
