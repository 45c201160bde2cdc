"""Parts of values that several comparators test or block on."""

import re
from collections.abc import Callable, Sequence

from linkreview.core.settings.fields_and_passes import Field
from linkreview.engine.compare.clean_text import clean, compact, plain
from linkreview.engine.compare.levels import Check, Features, Level, Test, level

Part = Callable[[Sequence[str]], list[str]]

_SOUND_CLASSES = str.maketrans("bfpvcgjkqsxzdtnaeiouy", "bbbbkkkkksssttmaaaaaa", "hw ")
_WHOLE_NUMBER = re.compile(r"0*(\d+?)(?:\.0+)?")
_REPEATS = re.compile(r"([bkstlmr])(?=\1)")


def unspaced(values: Sequence[str]) -> list[str]:
    return compact(clean(values))


def tidy_codes(values: Sequence[str]) -> list[str]:
    """01, 1 and 1.0 are one code. Signs and other marks stay: they may be all that tells two codes apart."""
    texts = [value.lower() for value in plain(values)]
    padded = ((text[:1] == "0" or "." in text) and _WHOLE_NUMBER.fullmatch(text) for text in texts)
    return [number[1] if number else text for number, text in zip(padded, texts, strict=True)]


def only_text(texts: Sequence[str], _: Field) -> Features:
    return Features(texts)


def start(length: int) -> Part:
    return lambda texts: [text[:length] for text in texts]


def end(length: int) -> Part:
    return lambda texts: [text[-length:] for text in texts]


def first_half(texts: Sequence[str]) -> list[str]:
    return [text[: (len(text) + 1) // 2] for text in texts]


def second_half(texts: Sequence[str]) -> list[str]:
    return [text[len(text) // 2 :] for text in texts]


def sound(texts: Sequence[str]) -> list[str]:
    """Soundex's classes of consonants, but for the first letter too, so that Canady meets Kennedy."""
    lines = _REPEATS.sub("", "\n".join(texts).translate(_SOUND_CLASSES)).replace("a", "")
    return [consonants[:5] or text[:1] for consonants, text in zip(lines.split("\n"), texts, strict=False)]


def sorted_words(texts: Sequence[str]) -> list[str]:
    return [" ".join(sorted(text.split())) if " " in text else "" for text in texts]


def longest_word(texts: Sequence[str]) -> list[str]:
    return [max(sorted(text.split(" ")), key=len) for text in texts]


def edits(count: float) -> Test:
    return Test(Check.EDITS, count)


def edit_share(share: float) -> Test:
    return Test(Check.EDIT_SHARE, share)


def edit_levels(counts: Sequence[float]) -> list[Level]:
    labels = {count: f"up to {count:g} characters differ" for count in counts} | {1: "one character differs"}
    return [level(f"edits_{count:g}", labels[count], edits(count), share=1 / count) for count in counts]


def share_levels(cuts: Sequence[float], check: Check = Check.EDIT_SHARE, banded: bool = False) -> list[Level]:
    return [
        level(f"letters_{cut:g}", f"up to {cut:.0%} of letters differ", Test(check, cut), share=1 / rank, banded=banded)
        for rank, cut in enumerate(cuts, start=1)
    ]
