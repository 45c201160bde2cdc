"""Putting a failure into words."""

import logging
import traceback

from linkreview.core.errors import InputError

_log = logging.getLogger("linkreview")


def in_words(error: BaseException) -> str:
    """What to tell the analyst. A fault of the program itself is also logged."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The computer ran out of memory. Close other programs or block more narrowly, and try again."
    # Where it happened, but not the error's own message, which may quote a record.
    _log.error("%s at:\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename or 'A file could not be used'}: {error.strerror}."
    return f"Something went wrong inside linkreview ({type(error).__name__}: {error}). Saved decisions are safe."
