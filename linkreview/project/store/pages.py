"""A large array as pages, each of which can be checked and read alone."""

import zlib
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

# Showing one case reads a page of each of about a hundred arrays. The size is part of the format.
PAGE_BYTES = 1 << 16


def items_on_a_page(dtype: np.dtype) -> int:
    return PAGE_BYTES // dtype.itemsize


def checksum(array: bytes, number: int, page: bytes) -> int:
    """It covers the page's place too, so that no page can be taken for another."""
    return zlib.crc32(page, zlib.crc32(array + number.to_bytes(8)))


def compressed(array: np.ndarray, numbers: range) -> Iterator[bytes]:
    """These pages of the array. With their bytes shuffled, as in HDF5, codes and offsets shrink several times more."""
    step, flat = items_on_a_page(array.dtype), array.reshape(-1) if array.flags.c_contiguous else array.flat
    for number in numbers:
        items = np.asarray(flat[number * step : (number + 1) * step])
        shuffled = np.ascontiguousarray(items.view(np.uint8).reshape(len(items), -1).T)
        yield pa.compress(shuffled, "zstd", asbytes=True)


def expand(page: bytes, items: np.ndarray) -> None:
    """Fill the flat array `items`, which has the page's type and length."""
    shuffled = np.frombuffer(pa.decompress(page, items.nbytes, "zstd", asbytes=True), np.uint8)
    for byte, row in enumerate(shuffled.reshape(items.itemsize, -1)):
        items.view(np.uint8)[byte :: items.itemsize] = row
