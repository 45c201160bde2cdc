"""One SQLite file of named documents and an append-only log. Any thread may use it."""

import os
import threading
import time
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

import msgspec
from sqlcipher3 import Connection

from linkreview.core.errors import InputError
from linkreview.project.store import codec, faults, schema
from linkreview.project.store.connection import checked_version, connect, is_database, salt_of
from linkreview.project.store.lock import FileLock, writers_lock
from linkreview.project.store.passphrases import WrongPassphrase
from linkreview.project.store.staged_file import StagedFile

Entry = TypeVar("Entry")
Kind = Literal["project", "batch"]
# Documents that another run can make again. Any other is someone's work.
REPLACEABLE = ("linkage/", "view/")


@dataclass(eq=False)
class Packed:
    """A value whose chunks are in the file already, so that giving it a name takes no time."""

    body: bytes = b""
    digests: set[bytes] = field(default_factory=set)


class Project:
    """`read_only` is the reason why the file cannot be changed, or "" if it can. With no `path` it is in memory.

    `passphrase` is "" unless the file is encrypted.
    """

    def __init__(
        self, connection: Connection, path: Path | None, lock: FileLock | None, read_only: str, passphrase: str = ""
    ) -> None:
        self.path, self.read_only, self.passphrase = path, read_only, passphrase
        self._connection = connection
        self._lock = lock
        self._turn = threading.RLock()
        self._unnamed: weakref.WeakSet[Packed] = weakref.WeakSet()
        self._sweeper: threading.Thread | None = None
        self._closed = False
        self.kind: Kind = self._rows("SELECT kind FROM about")[0][0]

    @classmethod
    def in_memory(cls, kind: Kind = "project") -> Self:
        connection = connect(None)
        schema.create(connection, kind)
        return cls(connection, None, None, "")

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
                        schema.copy_contents(original, connection)
                with connection:
                    connection.execute("BEGIN IMMEDIATE")
                    schema.migrate(connection, version)
            project = cls(connection, path, lock, reason, passphrase)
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
                    connection.execute("PRAGMA journal_mode = MEMORY")  # a failure discards the whole file
                    schema.create(connection, self.kind)
                    with self._turn:
                        schema.copy_contents(self._connection, connection)
                    with Project(connection, path, None, "") as copy:
                        if finish:
                            finish(copy)
                # A journal left by the file that is being replaced would be played back into the new one.
                real.with_name(f"{real.name}-journal").unlink(missing_ok=True)
                staged.place()
            project = Project(connect(path, passphrase), path, lock, "", passphrase)
            on_failure.pop_all()
        return project

    def close(self) -> None:
        if self._sweeper:
            self._sweeper.join()
        with self._turn:
            if self._closed:
                return
            self._unnamed.clear()
            self._sweep()
            self._closed = True
            self._connection.close()
            if self._lock:
                self._lock.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def check_writable(self) -> None:
        if self.read_only:
            raise InputError(self.read_only)

    def pack(self, value: object, check: Callable[[], None] | None = None) -> Packed:
        """The slow half of saving. It writes in short transactions, between which a decision can be saved."""
        packed = Packed()
        waiting: dict[bytes, bytes] = {}

        def flush() -> None:
            if check:
                check()
            with self._writing() as connection:
                self._unnamed.add(packed)
                packed.digests.update(waiting)
                connection.executemany("INSERT OR IGNORE INTO chunks VALUES (?, ?)", waiting.items())
            waiting.clear()

        def keep(chunk: bytes) -> bytes:
            name = codec.digest(chunk)
            waiting[name] = chunk
            if sum(map(len, waiting.values())) >= codec.CHUNK_BYTES:
                flush()
            return name

        with faults.in_words(self.path):
            packed.body = codec.encode(value, keep)
        if waiting:
            flush()
        return packed

    def write(self, documents: Mapping[str, object], entries: Sequence[object] = ()) -> None:
        """Name these values (packed or not; None deletes) and add to the log: all or nothing, on disk on return."""
        packs = {
            name: value if value is None or isinstance(value, Packed) else self.pack(value)
            for name, value in documents.items()
        }
        released = 0
        with self._turn:
            with self._writing() as connection:
                for name, packed in packs.items():
                    connection.execute("DELETE FROM documents WHERE name = ?", (name,))
                    released += connection.execute("DELETE FROM uses WHERE name = ?", (name,)).rowcount
                    if packed:
                        connection.execute("INSERT INTO documents VALUES (?, ?)", (name, packed.body))
                        connection.executemany("INSERT INTO uses VALUES (?, ?)", [(name, d) for d in packed.digests])
                rows = [(msgspec.json.encode(entry).decode(),) for entry in entries]
                connection.executemany("INSERT INTO log (entry) VALUES (?)", rows)
            self._unnamed -= {packed for packed in packs.values() if packed}
            if released:
                self._sweeper = threading.Thread(target=self._sweep, args=(self._sweeper,), name="project sweeper")
                self._sweeper.start()

    def put_document(self, name: str, value: object) -> None:
        self.write({name: value})

    def append(self, entries: Sequence[object]) -> None:
        self.write({}, entries)

    @contextmanager
    def reading(self) -> Iterator[Callable[[str, Any], Any]]:
        """Gives `read(name, type)`. All that is read meanwhile, the log too, is from one state of the file."""
        decoder = codec.Decoder(self._chunk)

        def read(name: str, expected: Any) -> Any:
            found = self._rows("SELECT body FROM documents WHERE name = ?", name)
            return decoder.decode(found[0][0], expected) if found else None

        with self._using() as connection, connection:
            connection.execute("BEGIN")
            yield read

    def document(self, name: str, expected: Any) -> Any:
        with self.reading() as read:
            return read(name, expected)

    def document_names(self, prefix: str = "") -> list[str]:
        return [name for (name,) in self._rows("SELECT name FROM documents ORDER BY name") if name.startswith(prefix)]

    def log(self, expected: type[Entry]) -> list[Entry]:
        decoder = msgspec.json.Decoder(expected)
        with faults.in_words(self.path):
            return [decoder.decode(entry) for (entry,) in self._rows("SELECT entry FROM log ORDER BY number")]

    def _chunk(self, name: bytes) -> bytes:
        found = self._rows("SELECT data FROM chunks WHERE digest = ?", name)
        if not found or codec.digest(found[0][0]) != name:
            raise faults.damaged(self.path)
        return bytes(found[0][0])

    def _sweep(self, earlier: threading.Thread | None = None) -> None:
        """Overwrite the chunks that nothing uses. If the disk refuses, the next sweep finds them again."""
        if earlier:
            earlier.join()
        if self.read_only:
            return
        with suppress(InputError):
            unused = self._rows("SELECT digest FROM chunks WHERE digest NOT IN (SELECT digest FROM uses)")
            while unused:
                with self._writing() as connection:
                    freed = 0
                    while unused and freed < codec.CHUNK_BYTES:
                        (name,) = unused.pop()
                        named = self._rows("SELECT 1 FROM uses WHERE digest = ?", name)
                        if not named and not any(name in packed.digests for packed in self._unnamed):
                            freed += self._rows("SELECT total(length(data)) FROM chunks WHERE digest = ?", name)[0][0]
                            connection.execute("DELETE FROM chunks WHERE digest = ?", (name,))
                time.sleep(0.001)  # locks are not fair: let a waiting decision go first

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._using() as connection:
            return connection.execute(query, values).fetchall()

    @contextmanager
    def _using(self) -> Iterator[Connection]:
        with self._turn, faults.in_words(self.path):
            if self._closed:
                raise InputError(f"{self.path or 'The project'} has been closed. Open it again.")
            yield self._connection

    @contextmanager
    def _writing(self) -> Iterator[Connection]:
        self.check_writable()
        with self._using() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection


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
            if project._rows("SELECT 1 FROM log LIMIT 1"):
                return "holds decisions"
            has_work = kind == "project" and any(not name.startswith(REPLACEABLE) for name in project.document_names())
            return "holds review work or a release" if has_work else ""
    except WrongPassphrase:
        return "is encrypted, and may hold decisions"
