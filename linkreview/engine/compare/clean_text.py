"""Text as it is compared: lower-case ASCII words."""

import re
import string
import unicodedata
from collections.abc import Iterable, Sequence

from anyascii import anyascii

from linkreview.engine.compare.spans import Spans

# No name, address or title is this long, and one huge cell must not slow a run.
LONGEST_TEXT = 1000

_KEPT = string.ascii_letters + string.digits
_IDEOGRAPH = re.compile("[\u3400-\u9fff]")
# Arabic and Hebrew letters that romanising would drop, or that writers use for each other; and optional vowel marks.
_ABJADS = str.maketrans("اأإآٱعىةؤئאע", "aaaaaeyhwyaa", "ـء") | dict.fromkeys(
    [*range(0x64B, 0x653), *range(0x5B0, 0x5BE)]
)
_ASCII = "".join(map(chr, range(128)))
_WHITE_SPACE = "".join(filter(str.isspace, _ASCII))
_MARKS = "".join(character for character in _ASCII if character not in _KEPT)


def plain(values: Spans) -> Spans:
    """In lower case, without accents or outer spaces, and on one line; punctuation stays."""
    return _lowered(values, _WHITE_SPACE)


def cleaned(values: Spans) -> Spans:
    """Without case, accents or punctuation, and with single spaces between words."""
    return _lowered(values, _MARKS, dropped="'")


def clean(values: Iterable[str]) -> list[str]:
    """`cleaned`, for Python's strings."""
    return cleaned(Spans.of(values if isinstance(values, Sequence) else list(values))).tolist()


def without_spaces(texts: Spans) -> Spans:
    return texts.translated(dropped=" ")


def _lowered(values: Spans, spaces: str, dropped: str = "") -> Spans:
    unfit = values.lengths > LONGEST_TEXT
    if values.characters.max(initial=0) > 127:
        unfit |= ~values.holds_only(_ASCII)
    old, new = string.ascii_uppercase + spaces, string.ascii_lowercase + " " * len(spaces)
    return values.rewritten(unfit, _romanised).translated(old, new, dropped)


def _romanised(value: str) -> str:
    """Many Chinese characters share a spelling, so each gets a mark of its own: 伟 and 薇 are close, not the same."""
    text = unicodedata.normalize("NFC", value[:LONGEST_TEXT])
    marked = _IDEOGRAPH.sub(lambda found: found[0] + _KEPT[26 + ord(found[0]) % 36], text.translate(_ABJADS))
    return anyascii(marked)
