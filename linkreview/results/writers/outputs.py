"""Output files appear whole, all together, or not at all."""

import errno
import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import TracebackType
from typing import Self

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.results.writers.table_formats import Columns, writer_for

Paths = Sequence[Path | None]
_SQLITE = b"SQLite format 3\0"


def _check_place(path: Path) -> None:
    """Refuse, before any long work, a place that cannot be written."""
    with _explained(path):
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give the name of a file.")
        if not path.parent.is_dir():
            raise InputError(f"{path} cannot be written: there is no folder {path.parent}. Make it, or choose another.")
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not an ordinary file. Choose another name.")
        if path.exists():
            with path.open("r+b") as file:
                if file.read(len(_SQLITE)) == _SQLITE:
                    raise InputError(f"{path} is a project, and an output never replaces one. Choose another name.")
        _temporary(path).unlink()


class Outputs:
    """A `with` block that writes under temporary names, and gives the files their names once all are complete.

    The `tables` and `others` that are to be written are checked at once, so that a fault costs no work.
    """

    def __init__(self, protected: Paths = (), tables: Paths = (), others: Paths = ()) -> None:
        self._protected = [path for path in protected if path]
        self._staged: dict[Path, Path] = {}
        planned = [path for path in (*tables, *others) if path]
        for number, path in enumerate(planned):
            if path in tables:
                writer_for(path)
            self._check(path, planned[:number])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        try:
            for path, temporary in self._staged.items() if error is None else ():
                with _explained(path):
                    temporary.replace(path)
        finally:
            for temporary in self._staged.values():
                temporary.unlink(missing_ok=True)

    def _check(self, path: Path, earlier: Iterable[Path]) -> None:
        if any(_same(path, other) for other in self._protected):
            raise InputError(f"{path} is an input or a project, and an output never replaces one. Choose another name.")
        if any(_same(path, other) for other in earlier):
            raise InputError(f"{path} is named for two outputs. Give each a name of its own.")
        _check_place(path)

    @contextmanager
    def file(self, path: Path) -> Iterator[Path]:
        """Where to write what will become `path`. Like the project, it is readable by its owner only."""
        self._check(path, self._staged)
        with _explained(path):
            temporary = self._staged[_real(path)] = _temporary(_real(path))
            yield temporary
            with temporary.open("r+b") as file:
                os.fsync(file.fileno())

    def text(self, path: Path, text: str) -> None:
        with self.file(path) as temporary:
            temporary.write_bytes(text.encode())

    def json(self, path: Path, value: object) -> None:
        self.text(path, json.dumps(value, indent=2, allow_nan=False) + "\n")

    def table(self, path: Path, columns: Columns, progress: Progress | None = None) -> None:
        write = writer_for(path)
        with self.file(path) as temporary:
            write(temporary, path.name, columns, progress or Progress())


def _real(path: Path) -> Path:
    """Unlike `resolve`, this raises nothing for a loop of links."""
    return Path(os.path.realpath(path))


def _same(one: Path, other: Path) -> bool:
    return one.samefile(other) if all(map(os.path.exists, (one, other))) else _real(one) == _real(other)


def _temporary(path: Path) -> Path:
    handle, name = tempfile.mkstemp(prefix=".linkreview-", suffix=".part", dir=path.parent)
    os.close(handle)
    return Path(name)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            advice = "the disk is full. Free some space, or choose another disk"
        elif error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
            advice = "it or its folder is read-only, or another program has it open. Close it, or choose another place"
        else:
            advice = f"{error.strerror or error}. Choose another place"
        raise InputError(f"{path} cannot be written: {advice}.") from None
