"""What went wrong with a project file, in the analyst's words."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
import sqlcipher3

from linkreview.core.errors import InputError

_SAFE = "What was saved before is safe."
_DAMAGED = "is damaged or was cut short, and has not been changed. Copy it again, or restore it from a backup."
_FOREIGN = "is not a linkreview project, and has not been changed. Choose a file that linkreview saved."
_UNWRITABLE = f"cannot be written: it or its folder is read-only or has gone. {_SAFE} Save it in another folder."
_BY_CODE = {
    sqlcipher3.SQLITE_FULL: f"could not be saved: the disk is full. {_SAFE} Free some space and try again.",
    sqlcipher3.SQLITE_IOERR: f"could not be read or saved. {_SAFE} Check that its disk is connected and not full.",
    sqlcipher3.SQLITE_READONLY: _UNWRITABLE,
    sqlcipher3.SQLITE_CANTOPEN: "cannot be opened. Check that you may read and write both it and its folder.",
    sqlcipher3.SQLITE_BUSY: "is being used by another program. Close it there and try again.",
    sqlcipher3.SQLITE_NOTADB: _FOREIGN,
}


def damaged(path: Path | None) -> InputError:
    return InputError(f"{path} {_DAMAGED}")


def foreign(path: Path) -> InputError:
    return InputError(f"{path} {_FOREIGN}")


def primary_code(error: sqlcipher3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


@contextmanager
def in_words(path: Path | None) -> Iterator[None]:
    try:
        yield
    except sqlcipher3.ProgrammingError:
        raise
    except sqlcipher3.Error as error:
        raise InputError(f"{path} {_BY_CODE.get(primary_code(error), _DAMAGED)}") from error
    except msgspec.DecodeError as error:
        raise damaged(path) from error
    except (UnicodeEncodeError, OverflowError) as error:
        advice = "a file's name is not valid text, or a setting is too large. Rename the file, or lower the setting"
        raise InputError(f"The project cannot be saved: {advice}.") from error
    except OSError as error:
        raise InputError(f"{path} cannot be used: {error.strerror}. Choose another name or folder.") from error
