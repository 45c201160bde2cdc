"""The tables of a project file, its format version, and the way from older versions to this one."""

from collections.abc import Callable, Iterator
from typing import Any

from sqlcipher3 import Connection

from linkreview.project.store.format_2 import PAGES_TABLE, to_format_2

APPLICATION_ID = int.from_bytes(b"LnkR")
PAGE_BYTES = 16384
_ROWS_AT_ONCE = 16
_TABLE_NAMES = "about", "documents", "chunks", "pages", "uses", "log"

# MIGRATIONS[v - 1] turns format v into v + 1. Renaming or removing a field of a stored class needs one;
# adding a field that has a default does not.
MIGRATIONS: tuple[Callable[[Connection], None], ...] = (to_format_2,)

_TABLES = f"""
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
CREATE TABLE about (kind TEXT NOT NULL);
CREATE TABLE documents (name TEXT PRIMARY KEY, body BLOB NOT NULL);
CREATE TABLE chunks (digest BLOB PRIMARY KEY, data BLOB NOT NULL);
{PAGES_TABLE};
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


def copy_contents(query: Callable[..., list[Any]], target: Connection) -> None:
    """Into a file that has just been created. SQLite's own backup cannot go between plain and encrypted files.

    `query` gives the source's rows. It is asked for a few at a time, so that other threads can read in between.
    """
    with target:
        target.execute("BEGIN")
        target.execute("DELETE FROM about")
        for table, definition in query("SELECT name, sql FROM sqlite_master WHERE type = 'table'"):
            if table not in _TABLE_NAMES:
                continue
            for rows in [query(f"SELECT * FROM {table}")] if "WITHOUT ROWID" in definition else _in_steps(query, table):
                for row in rows:
                    target.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)


def _in_steps(query: Callable[..., list[Any]], table: str) -> Iterator[list[Any]]:
    last = 0
    while rows := query(f"SELECT rowid, * FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT ?", last, _ROWS_AT_ONCE):
        last = rows[-1][0]
        yield [row[1:] for row in rows]


def migrate(connection: Connection, version: int) -> None:
    """To be called inside a transaction, so that a failure leaves the file as it was."""
    for step in MIGRATIONS[version - 1 :]:
        step(connection)
    connection.execute(f"PRAGMA user_version = {current_version()}")
