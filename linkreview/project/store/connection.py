"""Opening a project's SQLite file, and telling whether it is one."""

import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path

from linkreview.core.errors import InputError
from linkreview.project.store import faults, schema

BUSY_SECONDS = 10


def is_project(path: Path) -> bool:
    """Whether the file is a project or a batch, whatever its name."""
    if not path.is_file():
        return False
    # Asked through SQLite, because on POSIX closing the file by any other route drops this process's locks on it.
    try:
        with closing(sqlite3.connect(f"{_uri(path)}?immutable=1", uri=True)) as connection:
            connection.execute("PRAGMA writable_schema = ON")  # read the header even of a file that was cut short
            return bool(connection.execute("PRAGMA application_id").fetchone()[0] == schema.APPLICATION_ID)
    except sqlite3.Error:
        return False


def _uri(path: Path) -> str:
    # An empty authority makes a Windows share (//server/folder) part of the path, as SQLite requires.
    uri = path.resolve().as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def connect(path: Path | None) -> sqlite3.Connection:
    target = f"{_uri(path)}?mode=rw" if path else ":memory:"
    connection = sqlite3.connect(target, BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True)
    with ExitStack() as on_failure:
        on_failure.callback(connection.close)
        for pragma in ("trusted_schema = OFF", "secure_delete = ON", "temp_store = MEMORY", "synchronous = EXTRA"):
            connection.execute(f"PRAGMA {pragma}")
        on_failure.pop_all()
    return connection


def checked_version(connection: sqlite3.Connection, path: Path) -> int:
    application, version, page_bytes = (
        connection.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version", "page_size")
    )
    if application != schema.APPLICATION_ID or version < 1:
        raise faults.foreign(path)
    if version > schema.current_version():
        raise InputError(
            f"{path} was saved by a newer version of linkreview (format {version}), and has not been changed. "
            "Update linkreview to open it."
        )
    if path.stat().st_size % page_bytes:
        raise faults.damaged(path)
    return int(version)
