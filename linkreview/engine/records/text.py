"""A text file, gzipped or not, as a stream of blocks of UTF-8. The whole is never in memory."""

import codecs
import gzip
import hashlib
import zlib
from collections.abc import Generator, Iterator
from contextlib import suppress
from itertools import chain, filterfalse, islice
from pathlib import Path

import numpy as np

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.engine.records import limits

_GZIP = b"\x1f\x8b"
_CHUNK = 2**21
LONGEST_LINE = 100_000
# No encoding has these bytes within a character, so they can part the words before the encoding is known.
_TO_SPACES = bytes.maketrans(bytes(range(ord("0"))) + b";", b" " * (ord("0") + 1))
_ENOUGH_WORDS = 5_000
# Those that offices' files come in. chardet also knows those of old printers and mainframes, which can be chosen.
_IN_USE = (
    "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp1258 "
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
        for chunk in _with_line_feeds(self._as_utf8()):
            if cut := waiting[-1].rfind(b"\n") + 1:
                yield b"".join([*waiting[:-1], memoryview(waiting[-1])[:cut]])
                waiting = [waiting[-1][cut:]]
            elif sum(map(len, waiting)) > limits.ROW_BYTES:
                raise limits.long_cell(self._path.name, "a line")
            waiting.append(chunk)
        last = b"".join(waiting).rstrip(b"\x1a")
        yield last if last.endswith(b"\n") else last + b"\n"

    def _as_utf8(self) -> Iterator[bytes]:
        name, chunks = self._path.name, self._counted_chunks()
        if not self.encoding:
            # ASCII is the same in every encoding that it could turn out to be. UTF-16 has a zero byte in each line.
            for number, (chunk, line) in enumerate(chunks):
                is_binary = not number and b"\0" in chunk and 2 * chunk.count(0) >= _line_ends(chunk)
                if is_binary or not chunk.isascii():
                    seen = [(chunk, line), *islice(chunks, 2)]
                    self.encoding = _detected([each for each, _ in seen], is_binary, name)
                    chunks = chain(seen, chunks)
                    break
                yield chunk
        self.encoding = self.encoding or "ascii"
        try:
            b"    ".decode(self.encoding, "ignore")
        except (LookupError, ValueError):
            raise InputError(f"{name}: '{self.encoding}' is not an encoding. Try utf-8 or windows-1252.") from None
        decoder = codecs.getincrementaldecoder(self.encoding)()
        is_utf8 = codecs.lookup(self.encoding).name in ("ascii", "utf-8", "utf-8-sig")
        line = 1
        try:
            for chunk, line in chunks:  # noqa: B007 - the message needs it
                text = decoder.decode(chunk)
                yield chunk if is_utf8 else text.encode()
            yield decoder.decode(b"", True).encode()
        except UnicodeError as error:
            line += _line_ends(chunk[: getattr(error, "start", 0)])
            raise InputError(f"{name}, line {line:,} is not {self.encoding} text. Choose another encoding.") from None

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


def _with_line_feeds(chunks: Iterator[bytes]) -> Iterator[bytes]:
    after_return = False
    for chunk in filter(None, chunks):
        chunk, after_return = chunk.removeprefix(b"\n" * after_return), chunk.endswith(b"\r")
        codes = np.frombuffer(chunk, np.uint8)
        if b"\r" not in chunk:
            yield chunk
        elif ((codes[:-1] == ord("\r")) & (codes[1:] != ord("\n"))).any():
            yield chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        else:
            # Removing one byte is several times as quick as replacing two.
            yield chunk.replace(b"\r", b"") + b"\n" * after_return


def _detected(chunks: list[bytes], is_binary: bool, name: str) -> str:
    """From the first chunks that are not ASCII. UTF-16 and files that are not text are shown to chardet as they are."""
    if not is_binary:
        # chardet starts with this test too, but takes a seventh of a second to load, which most runs are spared.
        with suppress(UnicodeError):
            codecs.utf_8_decode(b"".join(chunks[:2]), "strict", not chunks[2:])
            return "utf-8-sig" if chunks[0].startswith(codecs.BOM_UTF8) else "utf-8"
    import chardet

    sample = chunks[0] if is_binary else _words(chunks)
    encoding = chardet.detect(sample, prefer_superset=True, include_encodings=_IN_USE.split())["encoding"]
    if encoding is None:
        raise InputError(
            f"{name} is not a table that can be read. Save it as CSV, Excel, Parquet, Stata, SPSS or SAS, "
            "with that format's usual extension."
        )
    return encoding.lower()


def _words(chunks: list[bytes]) -> bytes:
    """The distinct words of the first two chunks. The detector knows prose, and not ids or dates."""
    found = b"".join(chunks[:2]).translate(_TO_SPACES).split()
    words = dict.fromkeys(found[:-1] if chunks[2:] else found)
    accented, plain = filterfalse(bytes.isascii, words), filter(bytes.isalpha, words)
    return b" ".join([*islice(accented, _ENOUGH_WORDS), *islice(plain, _ENOUGH_WORDS)])
