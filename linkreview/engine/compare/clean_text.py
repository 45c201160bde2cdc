"""Text as it is compared: lower-case ASCII words."""

import re
import string
import unicodedata
from collections.abc import Iterable

from anyascii import anyascii

# No name, address or title is this long, and one huge cell must not slow a run.
LONGEST_TEXT = 1000

_KEPT = string.ascii_letters + string.digits
_IDEOGRAPH = re.compile("[\u3400-\u9fff]")
# Arabic and Hebrew letters that romanising would drop, or that writers use for each other; and optional vowel marks.
_ABJADS = str.maketrans("اأإآٱعىةؤئאע", "aaaaaeyhwyaa", "ـء") | dict.fromkeys(
    [*range(0x64B, 0x653), *range(0x5B0, 0x5BE)]
)
_TO_WORDS = {code: chr(code).lower() if chr(code) in _KEPT else " " for code in range(128)} | {ord("'"): None}
_TO_WORDS[ord("\n")] = "\n"
_TO_SPACES = {code: " " if chr(code).isspace() and chr(code) != "\n" else chr(code) for code in range(128)}


def plain(values: Iterable[str]) -> list[str]:
    """Without accents or outer spaces, on one line; case and punctuation stay."""
    return _spaced(_ascii_lines(values).translate(_TO_SPACES))


def clean(values: Iterable[str]) -> list[str]:
    """Without case, accents or punctuation, and with single spaces between words."""
    return _spaced(_ascii_lines(values).translate(_TO_WORDS))


def _ascii_lines(values: Iterable[str]) -> str:
    """One line a value. Most columns are fit as they are, which can be seen from all their values at once."""
    values = list(values)
    lines = "\n".join([*values, ""])
    if lines.isascii() and lines.count("\n") == len(values) and max(map(len, values), default=0) <= LONGEST_TEXT:
        return lines
    fit = [
        value if value.isascii() and len(value) <= LONGEST_TEXT and "\n" not in value else _romanised(value)
        for value in values
    ]
    return "\n".join([*fit, ""])


def _romanised(value: str) -> str:
    """Many Chinese characters share a spelling, so each gets a mark of its own: 伟 and 薇 are close, not the same."""
    text = unicodedata.normalize("NFC", value[:LONGEST_TEXT])
    marked = _IDEOGRAPH.sub(lambda found: found[0] + _KEPT[26 + ord(found[0]) % 36], text.translate(_ABJADS))
    return anyascii(marked).replace("\n", " ")


def _spaced(lines: str) -> list[str]:
    while "  " in lines:
        lines = lines.replace("  ", " ")
    return lines.replace(" \n", "\n").replace("\n ", "\n").lstrip(" ").split("\n")[:-1]


def compact(texts: Iterable[str]) -> list[str]:
    return [text.replace(" ", "") for text in texts]
