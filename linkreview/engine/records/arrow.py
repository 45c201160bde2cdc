"""pyarrow's arrays as columns of text. pyarrow's own conversions import pandas, which is slow, so these use buffers."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkreview.core.arrays import Ints
from linkreview.engine.records.builder import ColumnBuilder
from linkreview.engine.records.cleaning import without_padding
from linkreview.engine.records.numbers import as_text
from linkreview.engine.records.strings import Strings
from linkreview.engine.records.table import Column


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


def to_column(chunks: Iterable[pa.Array]) -> Column:
    """Cells of any type, as text with no white space around it."""
    builder = ColumnBuilder()
    for cells in chunks:
        builder.add(*_as_texts(cells))
    return without_padding(builder.column())


def _as_texts(cells: pa.Array) -> tuple[Strings, Ints | None]:
    """The texts, and each cell's place among them if they are not one for each cell."""
    kind = cells.type
    if isinstance(kind, pa.BaseExtensionType) and kind.extension_name.startswith("pandas."):
        return Strings.of(["" if value != value else str(value) for value in cells.to_pandas()]), None
    if isinstance(kind, pa.BaseExtensionType) or pa.types.is_nested(kind) or pa.types.is_null(kind):
        return Strings.of([as_text(cell) for cell in cells.to_pylist()]), None
    if pa.types.is_dictionary(kind):
        used = pc.dictionary_encode(cells.indices, null_encoding="encode")
        texts, places = _as_texts(cells.dictionary.take(used.dictionary))
        codes = to_numpy(used.indices, np.int32)
        return texts, codes if places is None else places[codes]
    if pa.types.is_integer(kind) or kind in (pa.string(), pa.large_string(), pa.string_view()):
        return Strings.from_arrow(cells.cast(pa.large_string())), None
    # By way of text, a float32 0.1 stays 0.1 and does not become 0.10000000149.
    cells = cells.cast(pa.string()).cast(pa.float64()) if pa.types.is_float32(kind) else cells
    used = pc.dictionary_encode(cells, null_encoding="encode")
    return Strings.of([as_text(value) for value in used.dictionary.to_pylist()]), to_numpy(used.indices, np.int32)


def release_memory() -> None:
    """pyarrow would keep the memory that reading a large file took, and nothing later uses it.

    It has little effect while another file is still being read.
    """
    pa.default_memory_pool().release_unused()
