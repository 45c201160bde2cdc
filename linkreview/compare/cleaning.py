"""Text as it is compared: lower-case ASCII words."""

import string
import unicodedata
from collections.abc import Iterable

from anyascii import anyascii

# No name, address or title is this long, and one huge cell must not slow a run.
LONGEST_TEXT = 1000

_KEPT = string.ascii_letters + string.digits
_TO_WORDS = {code: chr(code).lower() if chr(code) in _KEPT else " " for code in range(128)} | {ord("'"): None}


def plain(values: Iterable[str]) -> list[str]:
    """Without accents or outer spaces, on one line; case and punctuation stay."""
    cut = (value[:LONGEST_TEXT] for value in values)
    folded = (value if value.isascii() else anyascii(unicodedata.normalize("NFC", value)) for value in cut)
    return [" ".join(value.split()) for value in folded]


def clean(values: Iterable[str]) -> list[str]:
    """Without case, accents or punctuation, and with single spaces between words."""
    lines = "\n".join([*plain(values), ""]).translate(_TO_WORDS | {ord("\n"): "\n"})
    while "  " in lines:
        lines = lines.replace("  ", " ")
    return lines.replace(" \n", "\n").replace("\n ", "\n").lstrip(" ").split("\n")[:-1]


def compact(texts: Iterable[str]) -> list[str]:
    return [text.replace(" ", "") for text in texts]
