"""Between pyarrow and columns of text. pyarrow's own conversions import pandas, which is slow, so these use buffers."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkreview.core.arrays import Flags, Texts
from linkreview.engine.records.numbers import as_text
from linkreview.engine.records.strings import Strings
from linkreview.engine.records.table import Column

# Converting holds the GIL, so it goes in steps that the window does not notice.
STEP = 100_000
_PADDING = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\0\ufeff\u200b"


def to_numpy(array: pa.Array | pa.ChunkedArray, dtype: type) -> np.ndarray:
    """For an array of that type with no nulls."""
    if not len(array):
        return np.empty(0, dtype)
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    return np.frombuffer(array.buffers()[1], dtype)[array.offset : array.offset + len(array)]


def without_nulls(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    """Parsed text with "" for each null, which takes no room in it."""
    chunks = [pa.Array.from_buffers(c.type, len(c), [None, *c.buffers()[1:]], offset=c.offset) for c in texts.chunks]
    return pa.chunked_array(chunks, texts.type)


def from_texts(texts: Texts | Sequence[str]) -> pa.Array:
    pieces, lengths = [], [np.zeros(1, np.int64)]
    for start in range(0, len(texts), STEP):
        encoded = [text.encode(errors="replace") for text in texts[start : start + STEP]]
        pieces.append(b"".join(encoded))
        lengths.append(np.fromiter(map(len, encoded), np.int64, len(encoded)))
    buffers = [None, pa.py_buffer(np.concatenate(lengths).cumsum()), pa.py_buffer(b"".join(pieces))]
    return pa.Array.from_buffers(pa.large_string(), len(texts), buffers)


def matching(texts: Texts, pattern: str) -> Flags:
    """Which texts hold the pattern, in any case. It is ten times as quick as `re`."""
    found = pc.match_substring_regex(from_texts(texts), pattern, ignore_case=True)
    return to_numpy(found.cast(pa.int8()), np.int8) > 0


def one_text(data: bytes) -> pa.Array:
    """UTF-8 as an array of one string, without copying."""
    return pa.Array.from_buffers(
        pa.large_string(), 1, [None, pa.py_buffer(np.array([0, len(data)])), pa.py_buffer(data)]
    )


def to_texts(array: pa.Array) -> Texts:
    texts = np.empty(len(array), object)
    for start in range(0, len(array), STEP):
        texts[start : start + STEP] = array.slice(start, STEP).to_pylist()
    return texts


def to_column(cells: pa.ChunkedArray | pa.Array) -> Column:
    """Cells of any type, as text with no white space around it."""
    if isinstance(cells.type, pa.BaseExtensionType):
        return _of_extension(cells)
    if pa.types.is_dictionary(cells.type):
        whole = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
        used = pc.dictionary_encode(whole.indices, null_encoding="encode")
        values = to_column(whole.dictionary.take(used.dictionary))
        could_be_id = len(values.values) > 0.9 * len(whole)
        return Column(
            values.codes[to_numpy(used.indices, np.int32)], values.values, values.padded if could_be_id else None
        )
    if pa.types.is_nested(cells.type) or pa.types.is_null(cells.type):
        return Column.of(as_text(cell).strip() for cell in cells.to_pylist())
    if pa.types.is_integer(cells.type) or pa.types.is_float32(cells.type) or pa.types.is_string_view(cells.type):
        # By way of text, a float32 0.1 stays 0.1 and does not become 0.10000000149.
        was_float, cells = pa.types.is_float32(cells.type), cells.cast(pa.string())
        cells = cells.cast(pa.float64()) if was_float else cells
    is_text = pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type)
    encoded = pc.dictionary_encode(cells, null_encoding="encode")
    if isinstance(encoded, pa.ChunkedArray):
        encoded = encoded.combine_chunks()
    codes = to_numpy(encoded.indices, np.int32).copy()
    if not is_text or cells.null_count:
        texts = Column.of(as_text(value).strip(_PADDING) for value in encoded.dictionary.to_pylist())
        return Column(texts.codes[codes], texts.values)
    column = Column(codes, Strings.from_arrow(encoded.dictionary))
    values = trimmed(encoded.dictionary)
    return column if values.equals(encoded.dictionary) else column.trimmed(to_texts(values))


def _of_extension(cells: pa.ChunkedArray | pa.Array) -> Column:
    """A UUID, JSON, or one of pandas' periods and intervals."""
    if cells.type.extension_name.startswith("pandas."):
        return Column.of("" if value != value else str(value) for value in cells.to_pandas())
    return Column.of(as_text(value).strip(_PADDING) for value in cells.to_pylist())


def trimmed(cells: pa.Array) -> pa.Array:
    return pc.utf8_trim(cells, _PADDING)


def release_memory() -> None:
    """pyarrow would keep the memory that reading a large file took, and nothing later uses it.

    It has little effect while another file is still being read.
    """
    pa.default_memory_pool().release_unused()
