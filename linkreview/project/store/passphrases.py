"""Making passphrases, reading them as people type them, and asking for them where there is no window."""

import getpass
import os
import re
import secrets
import sys
import unicodedata
from pathlib import Path

from linkreview.core.errors import InputError

VARIABLE = "LINKREVIEW_PASSPHRASE"
NO_RECOVERY = "A lost passphrase cannot be recovered, and without it nobody can open the file."
# None of these is mistaken for another when it is read out or copied by hand. Twenty of them hold 98 bits.
_LETTERS = "abcdefghjkmnpqrstuwxyz23456789"
_GROUPS, _GROUP = 4, 5


class WrongPassphrase(InputError):
    """The file is encrypted, and this passphrase, or none, does not open it."""


def generated() -> str:
    return "-".join("".join(secrets.choice(_LETTERS) for _ in range(_GROUP)) for _ in range(_GROUPS))


def canonical(passphrase: str) -> str:
    """The same for any keyboard's way of writing accents. In a generated one, case and dashes do not count either."""
    letters = re.sub(r"[\s\-–]", "", passphrase).lower()
    if re.fullmatch(f"[{_LETTERS}]{{{_GROUPS * _GROUP}}}", letters):
        return "-".join(letters[start : start + _GROUP] for start in range(0, len(letters), _GROUP))
    return unicodedata.normalize("NFC", passphrase.strip())


def asked_to_open(path: Path) -> str:
    return os.environ.get(VARIABLE) or _typed(f"Passphrase of {path}: ", f"{path} is encrypted.")


def asked_to_encrypt() -> str:
    """A typed one is asked for twice."""
    why = "Encrypting needs a passphrase."
    if not (passphrase := os.environ.get(VARIABLE)):
        passphrase = _typed(f"{NO_RECOVERY}\nNew passphrase: ", why)
        if _typed("The same again: ", why) != passphrase:
            raise InputError("The two passphrases differ. Try again.")
    if not passphrase.strip():
        raise InputError("The passphrase is empty. Give a few unrelated words.")
    return passphrase


def _typed(prompt: str, why: str) -> str:
    # A notebook has no terminal, but shows a prompt of its own.
    if (sys.stdin and sys.stdin.isatty()) or "ipykernel" in sys.modules:
        try:
            return getpass.getpass(prompt)
        except EOFError:
            pass
    raise InputError(f"{why} Set {VARIABLE} to the passphrase, or run this in a terminal to be asked for it.")
