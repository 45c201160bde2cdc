"""A text file, gzipped or not, as UTF-8."""

import codecs
import gzip
import zlib
from pathlib import Path

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.records import limits

GZIP = b"\x1f\x8b"
_CHUNK = 2**22


def read_text(path: Path, encoding: str | None, progress: Progress) -> tuple[bytes, str]:
    """The text, with every line ending in a line feed, and the name of the encoding that it had."""
    data = _unpacked(path, progress)
    if encoding is None and data.isascii() and b"\0" not in data:
        encoding = "ascii"  # spares most runs the tenth of a second that chardet takes to load
    else:
        encoding = encoding or _detected(data, path.name)
        data = _as_utf8(data, encoding, path.name, progress)
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    data = data.removeprefix(codecs.BOM_UTF8).rstrip(b"\x1a")
    return data if data.endswith(b"\n") else data + b"\n", encoding


def _unpacked(path: Path, progress: Progress) -> bytes:
    size = path.stat().st_size
    limits.check_unpacked(path.name, size, size)
    with path.open("rb") as file:
        if not file.peek(2).startswith(GZIP):
            return file.read()
        chunks = []
        try:
            with gzip.open(file) as unpacked:
                while chunk := unpacked.read(_CHUNK):
                    chunks.append(chunk)
                    progress.check()
                    limits.check_unpacked(path.name, size, len(chunks) * _CHUNK)
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise InputError(f"{path.name} is damaged or was not copied to its end. Get a new copy.") from None
    return b"".join(chunks)


def _detected(data: bytes, name: str) -> str:
    import chardet

    # A few accented names are thin evidence, and most files that are not Unicode are Windows-1252.
    guesses = chardet.detect_all(data, max_bytes=len(data), prefer_superset=True, ignore_threshold=True)
    encoding = max(guesses, key=lambda guess: guess["confidence"] * (1 + (guess["encoding"] == "Windows-1252")))[
        "encoding"
    ]
    if encoding is None:
        raise InputError(
            f"{name} is not a table that can be read. Save it as CSV, Excel, Parquet, Stata, SPSS or SAS, "
            "with that format's usual extension."
        )
    return encoding.lower()


def _as_utf8(data: bytes, encoding: str, name: str, progress: Progress) -> bytes:
    try:
        b"    ".decode(encoding, "ignore")
    except (LookupError, UnicodeError):
        raise InputError(f"{name}: '{encoding}' is not an encoding. Try utf-8 or windows-1252.") from None
    decoder = codecs.getincrementaldecoder(encoding)()
    chunks = []
    for start in range(0, len(data), _CHUNK):
        progress.check()
        try:
            chunks.append(decoder.decode(data[start : start + _CHUNK], start + _CHUNK >= len(data)).encode())
        except UnicodeError as error:
            line = data.count(b"\n", 0, start + getattr(error, "start", 0)) + 1
            raise InputError(f"{name}, line {line:,} is not {encoding} text. Choose another encoding.") from None
    return b"".join(chunks)
