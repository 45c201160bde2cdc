"""The tables of a project file, its format version, and the way from older versions to this one."""

from collections.abc import Callable

from sqlcipher3 import Connection

from linkreview.project.store.format_2 import to_format_2

APPLICATION_ID = int.from_bytes(b"LnkR")
PAGE_BYTES = 16384

# MIGRATIONS[v - 1] turns format v into v + 1. Renaming or removing a field of a stored class needs one;
# adding a field that has a default does not.
MIGRATIONS: tuple[Callable[[Connection], None], ...] = (to_format_2,)

_TABLES = f"""
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
CREATE TABLE about (kind TEXT NOT NULL);
CREATE TABLE documents (name TEXT PRIMARY KEY, body BLOB NOT NULL);
CREATE TABLE chunks (digest BLOB PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE uses (name TEXT NOT NULL, digest BLOB NOT NULL, PRIMARY KEY (name, digest)) WITHOUT ROWID;
CREATE TABLE log (number INTEGER PRIMARY KEY, entry TEXT NOT NULL);
CREATE TRIGGER log_is_not_changed BEFORE UPDATE ON log BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER log_is_not_erased BEFORE DELETE ON log BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
"""


def current_version() -> int:
    return len(MIGRATIONS) + 1


def create(connection: Connection, kind: str) -> None:
    connection.executescript(_TABLES)
    connection.execute("INSERT INTO about VALUES (?)", (kind,))
    connection.execute(f"PRAGMA user_version = {current_version()}")
    connection.execute("COMMIT")


def copy_contents(source: Connection, target: Connection) -> None:
    """Into a file that has just been created. SQLite's own backup cannot go between plain and encrypted files."""
    with source, target:
        source.execute("BEGIN")
        target.execute("BEGIN")
        target.execute("DELETE FROM about")
        for (table,) in target.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            rows = source.execute(f"SELECT * FROM {table}")
            target.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows.description))})", rows)


def migrate(connection: Connection, version: int) -> None:
    """To be called inside a transaction, so that a failure leaves the file as it was."""
    for step in MIGRATIONS[version - 1 :]:
        step(connection)
    connection.execute(f"PRAGMA user_version = {current_version()}")
