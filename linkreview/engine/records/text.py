"""A text file, gzipped or not, as a stream of blocks of UTF-8. The whole is never in memory."""

import codecs
import gzip
import hashlib
import io
import zlib
from collections.abc import Generator, Iterator
from itertools import chain, filterfalse, islice, pairwise
from pathlib import Path

import numpy as np

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.engine.records import limits

_GZIP = b"\x1f\x8b"
_CHUNK = 2**21
LONGEST_LINE = 100_000
_FIRST_LINES, _ACCENTED_LINES = 20, 5_000
# No encoding has these bytes within a character, so they can part the words before the encoding is known.
_TO_SPACES = bytes.maketrans(bytes(range(ord("0"))) + b";", b" " * (ord("0") + 1))
# The encodings of offices' files. chardet also knows those of old printers and mainframes, which can be chosen.
_IN_USE = (
    "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 "
    "cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp1258 "
    "iso8859-2 iso8859-5 iso8859-7 iso8859-15 mac-roman cp850 cp852 cp866 koi8-r cp874 cp932 euc-jp gb18030 big5 cp949"
)


class TextFile:
    """`encoding` and `checksum` are known once `blocks` has been gone through. A gzipped file gets no checksum here."""

    def __init__(self, path: Path, encoding: str | None, progress: Progress) -> None:
        self.encoding, self.checksum = encoding or "", ""
        self._path, self._progress = path, progress

    def blocks(self) -> Generator[bytes, None, None]:
        """At least one, each of whole lines that end in a line feed."""
        blocks = self._whole_lines()
        yield next(blocks).removeprefix(codecs.BOM_UTF8)
        yield from blocks

    def _whole_lines(self) -> Iterator[bytes]:
        """A chunk waits for the next, so that a last line with no line feed is in the same block as those before it."""
        waiting = [b""]
        for chunk in self._as_utf8():
            if cut := waiting[-1].rfind(b"\n") + 1:
                yield b"".join([*waiting[:-1], memoryview(waiting[-1])[:cut]])
                waiting = [waiting[-1][cut:]]
            elif sum(map(len, waiting)) > limits.ROW_BYTES:
                raise limits.long_cell(self._path.name, "a line")
            waiting.append(chunk)
        last = b"".join(waiting).rstrip(b"\x1a")
        yield last if last.endswith(b"\n") else last + b"\n"

    def _as_utf8(self) -> Iterator[bytes]:
        """With a line feed for every kind of line end. The encoding is undecided for as long as the text is ASCII."""
        name, is_chosen, self.encoding = self._path.name, bool(self.encoding), self.encoding or "ascii"
        decoder, line_ends = _decoder(self.encoding, name), io.IncrementalNewlineDecoder(None, translate=True)
        for (chunk, line), (following, _) in pairwise(chain(self._counted_chunks(), [(b"", 0)])):
            if not is_chosen and (not chunk.isascii() or b"\0" in chunk):
                self.encoding = _detected(chunk + following, name)
                decoder, is_chosen = _decoder(self.encoding, name), self.encoding != "ascii"
            try:
                text = line_ends.decode(decoder.decode(chunk, not following), not following).encode()
            except UnicodeError as error:
                where = f"{name}, line {line + _line_ends(chunk[: getattr(error, 'start', 0)]):,}"
                raise InputError(f"{where} is not {self.encoding} text. Choose another encoding.") from None
            yield text

    def _counted_chunks(self, to_keep: bool = True) -> Iterator[tuple[bytes, int]]:
        """Each with the line that it starts in. A file that is heading past a limit is first counted to its end."""
        name, whole = self._path.name, self._path.stat().st_size
        limits.check_unpacked(name, whole, whole)
        size, lines, is_counted = 0, 0, not to_keep
        for chunk, packed in self._chunks():
            line, size, lines = lines + 1, size + len(chunk), lines + _line_ends(chunk)
            limits.check_unpacked(name, packed, size)
            limits.check_size(name, rows=lines - 1)
            if not is_counted and max(lines / limits.ROWS, size / limits.TEXT_BYTES) * whole > packed:
                is_counted = all(self._counted_chunks(to_keep=False))
            if to_keep:
                self._progress.report(f"Reading {name}", packed / whole if packed < whole else None)
            yield chunk, line

    def _chunks(self) -> Iterator[tuple[bytes, int]]:
        """Each with how much of the file has been read by then."""
        with self._path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
            digest = hashlib.sha256()
            try:
                while chunk := stream.read(_CHUNK):
                    self._progress.check()
                    if stream is file:
                        digest.update(chunk)
                    yield chunk, file.tell()
            except (EOFError, gzip.BadGzipFile, zlib.error):
                raise InputError(
                    f"{self._path.name} is damaged or was not copied to its end. Get a new copy."
                ) from None
            self.checksum = digest.hexdigest() if stream is file else ""


def count_lines(data: bytes, end: str = "\n") -> int:
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(end)))


def first_lines(data: bytes, count: int) -> list[str]:
    lines = data[: 2**22].split(b"\n", count)[:-1]
    return [line.decode(errors="ignore")[:LONGEST_LINE] for line in lines]


def _line_ends(chunk: bytes) -> int:
    return count_lines(chunk) or count_lines(chunk, "\r")


def _decoder(encoding: str, name: str) -> codecs.IncrementalDecoder:
    try:
        b"    ".decode(encoding, "ignore")  # which also refuses the codecs that are not of text, such as base64
    except (LookupError, ValueError):
        raise InputError(f"{name}: '{encoding}' is not an encoding. Try utf-8 or windows-1252.") from None
    return codecs.getincrementaldecoder(encoding)()


def _detected(data: bytes, name: str) -> str:
    import chardet

    encoding = chardet.detect(_sample(data), include_encodings=_IN_USE.split())["encoding"]
    if encoding is None:
        raise InputError(
            f"{name} is not a table that can be read. Save it as CSV, Excel, Parquet, Stata, SPSS or SAS, "
            "with that format's usual extension."
        )
    return encoding.lower()


def _sample(data: bytes) -> bytes:
    """chardet knows prose and not ids or dates, so it gets the distinct words of the first and the accented lines.

    Data with zero bytes in most lines, such as UTF-16, cannot be cut into words before its encoding is known.
    """
    if 2 * data.count(0) > _line_ends(data):
        return data
    lines = data.splitlines()
    chosen = [*lines[:_FIRST_LINES], *islice(filterfalse(bytes.isascii, lines), _ACCENTED_LINES)]
    words = dict.fromkeys(b" ".join(chosen).translate(_TO_SPACES).split())
    return b" ".join(word for word in words if word.isalpha() or not word.isascii())
