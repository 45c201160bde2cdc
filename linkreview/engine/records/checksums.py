"""A CRC-32 of each text, by which samples are drawn that do not depend on the order of the rows."""

import zlib

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.core.kernels import kernel
from linkreview.engine.records.strings import Bytes, Strings

_ONES = 0xFFFFFFFF
_TABLE = np.array([zlib.crc32(bytes([byte]), _ONES) ^ _ONES for byte in range(256)], np.uint32)


def checksums(texts: Strings) -> Ints:
    """The same as zlib's, as uint32."""
    result = np.empty(len(texts), np.uint32)
    _crc32(*texts.buffers(), _TABLE, result)
    return result


def sample(texts: Strings, size: int) -> list[str]:
    """About that many of them."""
    return texts.take(np.flatnonzero(checksums(texts) < 2**32 * size / max(len(texts), 1))).tolist()


@kernel
def _crc32(data: Bytes, offsets: Ints, table: Ints, result: Ints) -> None:
    for text in range(len(result)):
        crc = _ONES
        for place in range(offsets[text], offsets[text + 1]):
            crc = table[(crc ^ data[place]) & 0xFF] ^ crc >> 8
        result[text] = crc ^ _ONES
