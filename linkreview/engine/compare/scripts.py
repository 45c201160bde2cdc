"""Names that the two files write in different scripts, reduced to what both scripts write.

Arabic and Hebrew leave out most vowels, so there only consonants are compared. For other scripts, the letters that
rival romanisations disagree on are made alike. The rules run on tidy text of both files, whatever its script was.
"""

import re
from collections.abc import Callable

import numpy as np
from anyascii import anyascii

from linkreview.core.arrays import Floats
from linkreview.engine.compare.spans import Spans, batches
from linkreview.engine.records.strings import Strings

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

Rules = tuple[tuple[str, str], ...]


def rules_across(a: Strings, b: Strings) -> Rules:
    """There are none, unless many pairs of A's values and B's are in two scripts."""
    if not (a.isascii() and b.isascii()):
        for (_, _, rules), in_a, in_b in zip(_SCRIPTS, _shares(a), _shares(b), strict=True):
            if abs(in_a - in_b) > 0.15 or in_a * (1 - in_b) + in_b * (1 - in_a) > 0.4:
                return rules
    return ()


def across_scripts(tidy: Callable[[Spans], Spans], values: Spans, rules: Rules) -> Spans:
    """The tidy forms of the values, reduced further by these rules."""
    if not rules:
        return tidy(values)
    # Tidying tells apart Chinese characters that sound alike, which Latin letters cannot.
    lines = "\n".join(tidy(Spans.of(list(map(anyascii, values.strings()))) if rules == _CHINESE else values).strings())
    for pattern, replacement in rules:
        lines = re.sub(pattern, replacement, lines)
    return Spans.of(lines.lower().split("\n")[: len(values)])


def _shares(values: Strings) -> Floats:
    """For each script, the share of the values, blanks aside, that start in it."""
    counts = np.zeros(len(_SCRIPTS))
    for batch in batches(values):
        starts = np.array(batch.texts.tolist(), "U1").view(np.uint32)
        counts += [np.count_nonzero((starts >= low) & (starts < high)) for low, high, _ in _SCRIPTS]
    return counts / max(int(np.count_nonzero(values.sizes())), 1)
