"""Opening a project's SQLite file, plain or encrypted by SQLCipher, and telling whether it is one.

The header is read through SQLite, because on POSIX closing the file in any other way drops this process's locks on it.
"""

import secrets
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import sqlcipher3
from sqlcipher3 import Connection

from linkreview.core.errors import InputError
from linkreview.project.store import faults, schema
from linkreview.project.store.passphrases import WrongPassphrase, canonical

# A backup program or another reader can keep a writer out, and a decision must outlast it.
BUSY_SECONDS = 60
_PRAGMAS = "trusted_schema = OFF", "secure_delete = ON", "temp_store = MEMORY", "synchronous = EXTRA", "fullfsync = ON"
_CIPHER_PAGE_BYTES = 4096
_PLAIN_HEADER = b"SQLite format 3\0".hex()
# All of an encrypted file is ciphertext but its first 16 bytes, the salt. Ours begin with this, to say whose it is.
_SALT_PREFIX = f"{schema.APPLICATION_ID:08x}"


def _header(path: Path) -> str:
    """The first 16 bytes in hex, or "" if there is no such file."""
    with suppress(sqlcipher3.Error, OSError):
        if path.is_file() and path.stat().st_size >= 16:
            with closing(sqlcipher3.connect(path.absolute(), flags=sqlcipher3.SQLITE_OPEN_READONLY)) as connection:
                connection.set_key("unused")
                return str(connection.execute("PRAGMA cipher_salt").fetchone()[0])
    return ""


def salt_of(path: Path) -> str:
    """What tells one encrypted project or batch from another, whatever its name; "" for any other file."""
    header = _header(path)
    return header if header.startswith(_SALT_PREFIX) else ""


def is_database(path: Path) -> bool:
    """Whether the file is a project or a batch, even a damaged one, or else another program's database."""
    return _header(path).startswith((_PLAIN_HEADER, _SALT_PREFIX))


def journal_of(path: Path) -> Path:
    """SQLite's rollback journal, which holds pages of the file during a write, and after a crash."""
    return path.with_name(f"{path.name}-journal")


def connect(path: Path | None, passphrase: str = "") -> Connection:
    """With no path it is in memory. An empty file takes the passphrase as its own."""
    target, existing = path.absolute() if path else ":memory:", sqlcipher3.SQLITE_OPEN_READWRITE
    connection = sqlcipher3.connect(target, BUSY_SECONDS, isolation_level=None, check_same_thread=False, flags=existing)
    with ExitStack() as on_failure:
        on_failure.callback(connection.close)
        if path and passphrase:
            _unlock(connection, path, passphrase)
        else:
            connection.execute(f"PRAGMA page_size = {schema.PAGE_BYTES}")
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
        on_failure.pop_all()
    return connection


def _unlock(connection: Connection, path: Path, passphrase: str) -> None:
    connection.execute("PRAGMA cipher_log_level = NONE")
    connection.set_key(canonical(passphrase))
    if not path.stat().st_size:
        connection.execute(f"PRAGMA cipher_salt = \"x'{_SALT_PREFIX}{secrets.token_hex(12)}'\"")
        return
    if path.stat().st_size % _CIPHER_PAGE_BYTES:
        raise faults.damaged(path)
    try:
        connection.execute("PRAGMA user_version")
    except sqlcipher3.Error as error:
        if faults.primary_code(error) != sqlcipher3.SQLITE_NOTADB:
            raise
        raise WrongPassphrase(f"That is not the passphrase of {path}. A lost one cannot be recovered.") from None


def checked_version(connection: Connection, path: Path) -> int:
    application, version, page_bytes = (
        int(connection.execute(f"PRAGMA {name}").fetchone()[0])
        for name in ("application_id", "user_version", "page_size")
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
    return version
