"""Output files appear whole, all together, or not at all, and never in the place of an input."""

import errno
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Self

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.project.inputs import Contents
from linkreview.project.store.connection import is_database
from linkreview.project.store.staged_file import StagedFile
from linkreview.results.writers.cells import Columns
from linkreview.results.writers.table_formats import writer_for

Paths = Sequence[Path | None]


class Outputs:
    """A `with` block that writes under temporary names, and gives the files their names once all are complete.

    `protected` are the inputs, by path or by contents. The `tables` and `others` that are to be written are checked at
    once, so that a fault costs no work.
    """

    def __init__(
        self, protected: Sequence[Path | Contents | None] = (), tables: Paths = (), others: Paths = ()
    ) -> None:
        self._paths = [each for each in protected if isinstance(each, Path)]
        self._contents = [each for each in protected if isinstance(each, Contents)]
        self._staged: list[StagedFile] = []
        self._cleanup = ExitStack()
        planned = [path for path in (*tables, *others) if path]
        for number, path in enumerate(planned):
            if path in tables:
                writer_for(path)
            with _explained(path):
                self._check(path, planned[:number])
                StagedFile(_real(path)).close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, *_: object) -> None:
        with self._cleanup:
            if kind is None:
                self._place_all()

    @contextmanager
    def file(self, path: Path) -> Iterator[Path]:
        """Where to write what will become `path`. Like the project, it is readable by its owner only."""
        with _explained(path):
            self._check(path, [staged.target for staged in self._staged])
            self._staged.append(staged := self._stage(_real(path)))
            yield staged.path
            staged.flush()

    def text(self, path: Path, text: str) -> None:
        with self.file(path) as temporary:
            temporary.write_bytes(text.encode())

    def json(self, path: Path, value: object) -> None:
        self.text(path, json.dumps(value, indent=2, allow_nan=False) + "\n")

    def table(self, path: Path, columns: Columns, progress: Progress | None = None) -> None:
        write = writer_for(path)
        with self.file(path) as temporary:
            write(temporary, path.name, columns, progress or Progress())

    def _stage(self, target: Path) -> StagedFile:
        return self._cleanup.enter_context(closing(StagedFile(target)))

    def _place_all(self) -> None:
        """Any file may refuse to be replaced, as an open one does on Windows, so each step can be undone."""
        with ExitStack() as undo:
            for staged in self._staged:
                with _explained(staged.target):
                    existed = staged.target.exists()
                    if existed and staged is not self._staged[-1]:
                        earlier = self._stage(staged.target)
                        staged.target.replace(earlier.path)
                        undo.callback(earlier.place)
                    staged.place()
                    if not existed:
                        undo.callback(staged.target.unlink)
            undo.pop_all()

    def _check(self, path: Path, earlier: Iterable[Path]) -> None:
        if any(_same(path, other) for other in self._paths):
            raise InputError(f"{path} is an input or a project, and an output never replaces one. Choose another name.")
        if any(_same(path, other) for other in earlier):
            raise InputError(f"{path} is named for two outputs. Give each a name of its own.")
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give the name of a file.")
        if not path.parent.is_dir():
            raise InputError(f"{path} cannot be written: there is no folder {path.parent}. Make it, or choose another.")
        if not path.exists():
            return
        if not path.is_file():
            raise InputError(f"{path} is not an ordinary file. Choose another name.")
        if is_database(path):
            raise InputError(f"{path} is a project, and an output never replaces one. Choose another name.")
        if path.stat().st_size in {each.size for each in self._contents} and Contents.of(path) in self._contents:
            raise InputError(f"{path} holds one of the inputs, and an output never replaces one. Choose another name.")
        path.open("r+b").close()


def _real(path: Path) -> Path:
    """Unlike `resolve`, this raises nothing for a loop of links."""
    return Path(os.path.realpath(path))


def _same(one: Path, other: Path) -> bool:
    return one.samefile(other) if all(map(os.path.exists, (one, other))) else _real(one) == _real(other)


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
