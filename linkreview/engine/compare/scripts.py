"""Names that the two files write in different scripts, reduced to what both scripts write.

Arabic and Hebrew leave out most vowels, so there only consonants are compared. For other scripts, the letters that
rival romanisations disagree on are made alike. The rules run on tidy text of both files, whatever its script was.
"""

import re
from collections.abc import Callable, Sequence

import numpy as np
from anyascii import anyascii

_DOUBLES = (r"(\w)\1+", r"\1")
# A capital A stands for any opening vowel, which even Arabic and Hebrew write.
_OPENING_VOWEL = (r"\b[aeiou]+", "A")
_ARABIC = (
    (r"\b[ae][lrsnzdt]h? (?=\w)", "al"),
    (r"\b([ae]bd\w{0,2}|ab[ouw]+) ", r"\1"),
    (r" (?=(al|el|ud|ed)?d(i|ee|y)ne?\b|[au]llah?\b|allh\b)", ""),
    _OPENING_VOWEL,
    (r"\B[aeiouyw]", ""),
    *(("ch", "sh"), ("[cq]", "k"), ("dj|g", "j"), ("v", "f"), ("p", "b"), ("dh", "z")),
    _DOUBLES,
    (r"\Bh\b|\bAl(?=\w\w)|(?<=\bAbd)l|(?<=\bAb)l(?=\w\w)|l(?=dn\b)", ""),
)
_HEBREW = (
    (r"\b[aeiouyj]+", "A"),
    *((r"\b[vw]", "b"), (r"\Bh\b", ""), ("t[sz]", "z"), ("sc?h", "s"), ("th", "t"), ("ph?", "f"), ("[ckqh]+", "k")),
    (r"\B[aeiouyvwb]", ""),
    _DOUBLES,
)
_KOREAN = (
    *((" ", ""), ("w?oo|eo|ou|wu", "u"), ("ee|ui", "i"), ("oi", "oe"), ("ch", "j"), ("sh", "s"), (r"h\b", "")),
    *(("k", "g"), ("p", "b"), ("t", "d"), (r"r(?![aeiouy])", ""), ("r", "l"), (r"\b(lh?|y)(?=i)|\bl(?=y)", "")),
    _DOUBLES,
)
_CHINESE = ((" ", ""), ("(?<=[ln])(v|yu)", "u"))
_INDIC = (
    _OPENING_VOWEL,
    (r"\B[aeiouy]", ""),
    (r"\Bh", ""),
    ("w", "v"),
    ("x", "ks"),
    ("f", "p"),
    ("m(?=[^m\\s])", "n"),
    _DOUBLES,
)
_ALPHABETS = (
    *(
        ("shch|sch|tch", "ch"),
        ("[kc]h", "h"),
        ("x", "ks"),
        ("w|ff", "v"),
        ("ph", "f"),
        ("c", "k"),
        ("ou|oy(?![aeiou])", "u"),
    ),
    *(("[yj]", "i"), ("i(?=e)", "")),
    _DOUBLES,
)
# The code points of each script, and its rules.
_SCRIPTS = (
    (0x0370, 0x0590, _ALPHABETS),
    (0x0590, 0x0600, _HEBREW),
    (0x0600, 0x0780, _ARABIC),
    (0x0900, 0x0E00, _INDIC),
    (0x3400, 0xA000, _CHINESE),
    (0xAC00, 0xD7A4, _KOREAN),
)

Tidy = Callable[[Sequence[str]], list[str]]


def across_scripts(tidy: Tidy, a: Sequence[str], b: Sequence[str]) -> list[str]:
    """The tidy forms of A's values and then B's, reduced further if many pairs of them are in two scripts."""
    values = [*a, *b]
    starts = [np.array([value for value in side if value] or [""], "U1").view(np.uint32) for side in (a, b)]
    for low, high, rules in _SCRIPTS:
        in_a, in_b = (np.mean((side >= low) & (side < high)) for side in starts)
        if abs(in_a - in_b) > 0.15 or in_a * (1 - in_b) + in_b * (1 - in_a) > 0.4:
            # Tidying tells apart Chinese characters that sound alike, which Latin letters cannot.
            lines = "\n".join(tidy(list(map(anyascii, values)) if rules is _CHINESE else values))
            for pattern, replacement in rules:
                lines = re.sub(pattern, replacement, lines)
            return lines.lower().split("\n")
    return tidy(values)
