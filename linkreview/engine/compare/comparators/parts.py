"""Parts of values that several comparators test or block on."""

from collections.abc import Callable, Sequence
from string import digits

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.core.settings.fields_and_passes import Field
from linkreview.engine.compare.clean_text import cleaned, plain, without_spaces
from linkreview.engine.compare.levels import Check, Features, Level, Test, level
from linkreview.engine.compare.spans import Spans
from linkreview.engine.compare.words import Words

# The hashes of a part of each text; 0 where it has none.
Part = Callable[[Spans], Ints]


def unspaced(values: Spans) -> Spans:
    return without_spaces(cleaned(values))


def tidy_codes(values: Spans) -> Spans:
    """01, 1 and 1.0 are one code. Signs and other marks stay: they may be all that tells two codes apart."""
    texts = plain(values)
    return texts.replaced(texts.leading(digits) > 0, _as_whole_numbers)


def _as_whole_numbers(texts: Spans) -> Spans:
    size = texts.leading(digits)
    rest = texts.after(size)
    is_whole = (rest.lengths == 0) | ((rest.at(0) == ord(".")) & (rest.lengths > 1) & rest.after(1).holds_only("0"))
    zeros = np.minimum(texts.leading("0"), size - 1)
    return texts.first(np.where(is_whole, size, texts.lengths)).after(zeros * is_whole)


def unpadded(texts: Spans) -> Spans:
    """Without leading zeros, which spreadsheets drop, unless they are all that there is."""
    zeros = texts.leading("0")
    return texts.after(zeros * (zeros < texts.lengths))


def only_text(texts: Spans, _: Field) -> Features:
    return Features(texts)


def start(length: int) -> Part:
    return lambda texts: texts.first(length).hashes()


def end(length: int) -> Part:
    return lambda texts: texts.last(length).hashes()


def first_half(texts: Spans) -> Ints:
    return texts.first((texts.lengths + 1) >> 1).hashes()


def second_half(texts: Spans) -> Ints:
    return texts.after(texts.lengths >> 1).hashes()


def sound(texts: Spans) -> Ints:
    """Soundex's classes of consonants, but for the first letter too, so that Canady meets Kennedy."""
    classes = texts.translated("bfpvcgjkqsxzdtnaeiouy", "bbbbkkkkksssttmaaaaaa", dropped="hw ", single="bkstlmr")
    consonants = start(5)(classes.translated(dropped="a"))
    return np.where(consonants != 0, consonants, start(1)(texts))


def unordered_words(texts: Spans) -> Ints:
    return Words(texts).unordered()


def longest_word(texts: Spans) -> Ints:
    """Of several that are as long, the first in the alphabet."""
    words = Words(texts)
    ordered = words.alphabetical()
    best = np.maximum.reduceat((ordered.lengths << 40) - np.arange(len(ordered)), words.firsts)
    return ordered.take(-best % (1 << 40)).hashes()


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
