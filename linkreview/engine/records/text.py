"""A text file, gzipped or not, as UTF-8. It is handled in chunks, so that no step holds the GIL for long."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from itertools import filterfalse, islice
from pathlib import Path

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.engine.records import limits

_GZIP = b"\x1f\x8b"
_CHUNK = 2**22
LONGEST_LINE = 100_000
# No encoding has these bytes within a character, so they can part the words before the encoding is known.
_TO_SPACES = bytes.maketrans(bytes(range(ord("0"))) + b";", b" " * (ord("0") + 1))
_ENOUGH_WORDS = 5_000
# Those that offices' files come in. chardet also knows those of old printers and mainframes, which can be chosen.
_IN_USE = (
    "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp1258 "
    "iso8859-2 iso8859-5 iso8859-7 iso8859-15 mac-roman cp850 cp852 cp866 koi8-r cp874 cp932 euc-jp gb18030 big5 cp949"
)


def read_text(path: Path, encoding: str | None, progress: Progress) -> tuple[bytes, str]:
    """The text, with every line ending in a line feed, and the name of the encoding that it had."""
    chunks = _checked_chunks(path, progress)
    encoding = encoding or _detected(chunks, path.name)
    try:
        b"    ".decode(encoding, "ignore")
    except (LookupError, ValueError):
        raise InputError(f"{path.name}: '{encoding}' is not an encoding. Try utf-8 or windows-1252.") from None
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), translate=True)
    for number, chunk in enumerate(chunks):
        progress.check()
        try:
            chunks[number] = decoder.decode(chunk, number == len(chunks) - 1).encode()
        except UnicodeError as error:
            before = [*chunks[:number], chunk[: getattr(error, "start", 0)]]
            line = sum(part.count(b"\n") for part in before) + 1
            raise InputError(f"{path.name}, line {line:,} is not {encoding} text. Choose another encoding.") from None
    chunks[0] = chunks[0].removeprefix(codecs.BOM_UTF8)
    chunks[-1] = chunks[-1].rstrip(b"\x1a")
    return b"".join(chunks if chunks[-1].endswith(b"\n") else [*chunks, b"\n"]), encoding


def count_lines(data: bytes) -> int:
    return sum(data.count(b"\n", at, at + _CHUNK) for at in range(0, len(data), _CHUNK))


def first_lines(data: bytes, count: int) -> list[str]:
    lines = data[: 2**22].split(b"\n", count)[:-1]
    return [line.decode(errors="ignore")[:LONGEST_LINE] for line in lines]


def _checked_chunks(path: Path, progress: Progress) -> list[bytes]:
    """A large file is gone through once without being kept, so that one past a limit cannot fill the memory."""
    limits.check_unpacked(path.name, path.stat().st_size, path.stat().st_size)
    chunks, size, lines = [], 0, 0
    for chunk, packed in _chunks(path, progress):
        size, lines = size + len(chunk), lines + (chunk.count(b"\n") or chunk.count(b"\r"))
        limits.check_unpacked(path.name, packed, size)
        limits.check_size(path.name, rows=lines - 1)
        if size <= limits.SMALL_BYTES:
            chunks.append(chunk)
    if size > limits.SMALL_BYTES:
        chunks.clear()
        chunks.extend(chunk for chunk, _ in _chunks(path, progress))
    return chunks or [b""]


def _chunks(path: Path, progress: Progress) -> Iterator[tuple[bytes, int]]:
    """Each with how much of the file has been read by then."""
    with path.open("rb") as file:
        stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
        try:
            while chunk := stream.read(_CHUNK):
                progress.check()
                yield chunk, file.tell()
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise InputError(f"{path.name} is damaged or was not copied to its end. Get a new copy.") from None


def _detected(chunks: list[bytes], name: str) -> str:
    # UTF-16 and files that are not text have zero bytes, and are shown to the detector as they are.
    sample = chunks[0] if b"\0" in chunks[0] else _words(chunks)
    if not sample:
        return "ascii"  # which spares most runs the tenth of a second that chardet takes to load
    import chardet

    encoding = chardet.detect(sample, prefer_superset=True, include_encodings=_IN_USE.split())["encoding"]
    if encoding is None:
        raise InputError(
            f"{name} is not a table that can be read. Save it as CSV, Excel, Parquet, Stata, SPSS or SAS, "
            "with that format's usual extension."
        )
    return encoding.lower()


def _words(chunks: list[bytes]) -> bytes:
    """The distinct words of the first two chunks that are not ASCII. The detector knows prose, and not ids or dates."""
    first = next((number for number, chunk in enumerate(chunks) if not chunk.isascii()), len(chunks))
    found = b"".join(chunks[first : first + 2]).translate(_TO_SPACES).split()
    words = dict.fromkeys(found if first + 2 >= len(chunks) else found[:-1])
    accented, plain = filterfalse(bytes.isascii, words), filter(bytes.isalpha, words)
    return b" ".join([*islice(accented, _ENOUGH_WORDS), *islice(plain, _ENOUGH_WORDS)])
