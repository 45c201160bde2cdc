"""A text file, gzipped or not, as UTF-8. It is handled in chunks, so that no step holds the GIL for long."""

import codecs
import gzip
import io
import zlib
from pathlib import Path

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.engine.records import limits

_GZIP = b"\x1f\x8b"
_CHUNK = 2**22


def read_text(path: Path, encoding: str | None, progress: Progress) -> tuple[bytes, str]:
    """The text, with every line ending in a line feed, and the name of the encoding that it had."""
    chunks = _chunks(path, progress)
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


def count_lines(data: bytes, start: int, stop: int) -> int:
    return sum(data.count(b"\n", at, min(at + _CHUNK, stop)) for at in range(start, stop, _CHUNK))


def _chunks(path: Path, progress: Progress) -> list[bytes]:
    size = path.stat().st_size
    limits.check_unpacked(path.name, size, size)
    chunks = []
    with path.open("rb") as file:
        stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
        try:
            while chunk := stream.read(_CHUNK):
                chunks.append(chunk)
                progress.check()
                limits.check_unpacked(path.name, size, (len(chunks) - 1) * _CHUNK + len(chunk))
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise InputError(f"{path.name} is damaged or was not copied to its end. Get a new copy.") from None
    return chunks or [b""]


def _detected(chunks: list[bytes], name: str) -> str:
    first = next((number for number, chunk in enumerate(chunks) if not chunk.isascii() or b"\0" in chunk), None)
    if first is None:
        return "ascii"  # which spares most runs the tenth of a second that chardet takes to load
    import chardet

    sample = b"".join(chunks[first : first + 2])
    guesses = chardet.detect_all(sample, max_bytes=_CHUNK + 2**10, prefer_superset=True, ignore_threshold=True)
    # A few accented names are thin evidence, and most files that are not Unicode are Windows-1252.
    best = max(guesses, key=lambda guess: guess["confidence"] * (2 if guess["encoding"] == "Windows-1252" else 1))
    if best["encoding"] is None:
        raise InputError(
            f"{name} is not a table that can be read. Save it as CSV, Excel, Parquet, Stata, SPSS or SAS, "
            "with that format's usual extension."
        )
    return best["encoding"].lower()
