"""How the process's memory is managed. Only the program's own entry point changes it, never the Python API."""

import ctypes
import os
import sys

# The options of glibc's mallopt.
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8


def reuse_freed_memory() -> None:
    """Working arrays come and go by the thousand. One pool for all threads makes that quicker, and the peak lower."""
    # pyarrow's own allocator keeps hundreds of megabytes that nothing else can use.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        for option, value in (_ARENA_MAX, 1), (_MMAP_THRESHOLD, 32 << 20), (_TRIM_THRESHOLD, 512 << 20):
            mallopt(option, value)
