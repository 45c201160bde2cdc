"""One SQLite file of named documents and an append-only log. Any thread may use it."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

import msgspec

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.project.store import codec, faults, schema
from linkreview.project.store.chunks import Chunks, Packed
from linkreview.project.store.connection import checked_version, connect, is_database, journal_of, salt_of
from linkreview.project.store.database import Database
from linkreview.project.store.lock import writers_lock
from linkreview.project.store.passphrases import WrongPassphrase
from linkreview.project.store.staged_file import StagedFile

Entry = TypeVar("Entry")
Kind = Literal["project", "batch"]
# Documents that another run can make again. Any other is someone's work.
REPLACEABLE = ("linkage/", "view/", "cache/")


class Project:
    def __init__(self, database: Database) -> None:
        self._database, self._chunks = database, Chunks(database)
        self.kind: Kind = database.rows("SELECT kind FROM about")[0][0]

    @property
    def path(self) -> Path | None:
        """None while it is in memory."""
        return self._database.path

    @property
    def read_only(self) -> str:
        """The reason why the file cannot be changed, or "" if it can."""
        return self._database.read_only

    @property
    def passphrase(self) -> str:
        """It is "" unless the file is encrypted."""
        return self._database.passphrase

    @property
    def saves(self) -> bool:
        return self.path is not None and not self.read_only

    @classmethod
    def in_memory(cls, kind: Kind = "project") -> Self:
        connection = connect(None)
        schema.create(connection, kind)
        return cls(Database(connection, None, None, ""))

    @classmethod
    def open(cls, path: Path, read_only: bool = False, passphrase: str = "") -> Self:
        """A project that is open elsewhere, or cannot be written, opens read-only. A plain one needs no passphrase."""
        with faults.in_words(path):
            if not path.is_file():
                raise InputError(f"{path} was not found. Check the name of the project.")
        if not salt_of(path):
            passphrase = ""
        elif not passphrase.strip():
            raise WrongPassphrase(f"{path} is encrypted. Give its passphrase.")
        reason = f"{path} was opened for reading only." if read_only else ""
        if not reason and not os.access(path, os.W_OK):
            reason = f"{path} is read-only. To change it, save a copy under another name."
        with faults.in_words(path), ExitStack() as on_failure:
            connection = on_failure.enter_context(closing(connect(path, passphrase)))
            version = checked_version(connection, path)
            lock = None
            if not reason:
                try:
                    lock = writers_lock(path)
                    on_failure.callback(lock.release)
                except InputError as error:
                    reason = str(error)
            if version < schema.current_version():
                if reason:
                    original, connection = connection, connect(None)
                    with closing(original):
                        schema.create(connection, "")
                        Database(original, path, None, reason).copy_into(connection)
                with connection:
                    connection.execute("BEGIN IMMEDIATE")
                    schema.migrate(connection, version)
            project = cls(Database(connection, path, lock, reason, passphrase))
            on_failure.pop_all()
        return project

    def copy_to(self, path: Path, finish: Callable[["Project"], None] | None = None, passphrase: str = "") -> "Project":
        """A copy, open for writing. `finish` adds to it before it gets its name, so it is never seen half-written."""
        with faults.in_words(path), ExitStack() as on_failure:
            lock = writers_lock(path)
            on_failure.callback(lock.release)
            _check_replaceable(path, self.kind, passphrase)
            real = path.resolve()
            with closing(StagedFile(real)) as staged:
                with closing(connect(staged.path, passphrase)) as connection:
                    # A failure discards the whole file, so it is flushed once, at the end.
                    connection.executescript("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF")
                    schema.create(connection, self.kind)
                    self._database.copy_into(connection)
                    if finish:
                        copy = Project(Database(connection, path, None, ""))
                        copy._chunks.sweeps = False  # this project's stored arrays may go on in it
                        finish(copy)
                staged.flush()
                # A journal left by the file that is being replaced would be played back into the new one.
                journal_of(real).unlink(missing_ok=True)
                staged.place()
            project = Project(Database(connect(path, passphrase), path, lock, "", passphrase))
            on_failure.pop_all()
        return project

    def move_to(self, path: Path, finish: Callable[["Project"], None], passphrase: str) -> None:
        """Go on in a copy. The arrays that are still on disk, and the values that jobs have packed, go on there too."""
        with self._database.changing, self.copy_to(path, finish, passphrase) as other:
            self._database.exchange_files(other._database)

    def close(self) -> None:
        if not self._database.closed:
            self._chunks.last_sweep()
            self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def check_writable(self) -> None:
        self._database.check_writable()

    def pack(self, value: object, progress: Progress | None = None, frozen: bool = False) -> Packed:
        """The slow half of saving. It writes in short transactions, between which a decision can be saved.

        The large arrays of a `frozen` value never change, so each is written once, however many values hold it.
        """
        return self._chunks.pack(value, progress or Progress(), frozen)

    def write(self, documents: Mapping[str, object], entries: Sequence[object] = ()) -> None:
        """Name these values (packed or not; None deletes) and add to the log: all or nothing, on disk on return."""
        packs = {
            name: value if value is None or isinstance(value, Packed) else self.pack(value)
            for name, value in documents.items()
        }
        released = 0
        with self._database.changing:
            with self._database.writing() as connection:
                for name, packed in packs.items():
                    connection.execute("DELETE FROM documents WHERE name = ?", (name,))
                    released += connection.execute("DELETE FROM uses WHERE name = ?", (name,)).rowcount
                    if packed:
                        connection.execute("INSERT INTO documents VALUES (?, ?)", (name, packed.body))
                        connection.executemany("INSERT INTO uses VALUES (?, ?)", [(name, d) for d in packed.digests])
                rows = [(msgspec.json.encode(entry).decode(),) for entry in entries]
                connection.executemany("INSERT INTO log (entry) VALUES (?)", rows)
            self._chunks.named(filter(None, packs.values()), bool(released))

    def put_document(self, name: str, value: object) -> None:
        self.write({name: value})

    def append(self, entries: Sequence[object]) -> None:
        self.write({}, entries)

    @contextmanager
    def reading(self) -> Iterator[Callable[..., Any]]:
        """Gives `read(name, type, longest)`, which leaves on disk any large array with more rows than `longest`.

        All that is read meanwhile, the log too, is from one state of the file.
        """
        decoder = codec.Decoder(self._chunks.chunk, self._chunks.array)

        def read(name: str, expected: Any, longest: int | None = None) -> Any:
            found = self._database.rows("SELECT body FROM documents WHERE name = ?", name)
            return decoder.decode(found[0][0], expected, longest) if found else None

        with self._database.reading():
            yield read

    def document(self, name: str, expected: Any) -> Any:
        with self.reading() as read:
            return read(name, expected)

    def document_names(self, prefix: str = "") -> list[str]:
        return [
            name
            for (name,) in self._database.rows("SELECT name FROM documents ORDER BY name")
            if name.startswith(prefix)
        ]

    def log(self, expected: type[Entry]) -> list[Entry]:
        decoder = msgspec.json.Decoder(expected)
        with faults.in_words(self.path):
            return [decoder.decode(entry) for (entry,) in self._database.rows("SELECT entry FROM log ORDER BY number")]


def check_place(path: Path, passphrase: str = "") -> None:
    """Refuse, before any long work, a name under which a new project could not be saved."""
    with faults.in_words(path):
        writers_lock(path).release()
        _check_replaceable(path, "project", passphrase)


def _check_replaceable(path: Path, kind: Kind, passphrase: str) -> None:
    """Only an empty file, or a project that is seen to hold no one's work, may be written over."""
    if not os.path.lexists(path) or (path.is_file() and path.stat().st_size == 0):
        return
    if why := _worth_keeping(path, kind, passphrase):
        raise InputError(f"{path} {why}, so it will not be overwritten. Choose another name.")


def _worth_keeping(path: Path, kind: Kind, passphrase: str) -> str:
    another_kind = f"exists and is not a {kind}"
    if not is_database(path):
        return another_kind
    if not os.access(path, os.W_OK):
        return "is read-only"
    try:
        with Project.open(path, True, passphrase) as project:
            if project.kind != kind:
                return another_kind
            if project._database.rows("SELECT 1 FROM log LIMIT 1"):
                return "holds decisions"
            has_work = kind == "project" and any(not name.startswith(REPLACEABLE) for name in project.document_names())
            return "holds review work or a release" if has_work else ""
    except WrongPassphrase:
        return "is encrypted, and may hold decisions"
