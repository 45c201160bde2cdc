"""Text of no special kind."""

import html

from linkreview.core.settings.fields_and_passes import Field
from linkreview.engine.compare.clean_text import cleaned, without_spaces
from linkreview.engine.compare.comparators import parts
from linkreview.engine.compare.levels import Check, Comparator, Features, Level, Test, different, level, same
from linkreview.engine.compare.spans import Spans
from linkreview.engine.compare.words import Words


def _words_features(texts: Spans, _: Field) -> Features:
    return Features(without_spaces(texts), sets={"words": Words(texts).members()})


def _text_levels(field: Field) -> list[Level]:
    contained = ((Test(Check.SHARE_OF_SMALLER, 1, "words"),), (Test(Check.CONTAINS, 3),))
    return [
        same(),
        level("typo", "one typo", parts.edits(1), parts.edit_share(0.5), share=3, banded=True),
        Level("part", "one is part of the other", contained, banded=True),
        *parts.share_levels(field.cuts or (0.25, 0.5)),
        different(2),
    ]


def _long_text_levels(_: Field) -> list[Level]:
    def shared(share: float) -> Test:
        return Test(Check.SHARE_OF_LARGER, share, "words")

    return [
        same(),
        level("respelled", "same words in another order", shared(1)),
        level("most_words", "nearly all words agree", shared(0.75), share=3),
        level("extra_words", "one has extra words", Test(Check.SHARE_OF_SMALLER, 1, "words")),
        level("half_the_words", "half the words agree", shared(0.5)),
        level("some_words", "some words agree", shared(0.25), share=0.3),
        different(0.2),
    ]


def _edit_distance_levels(field: Field) -> list[Level]:
    return [same(), *parts.share_levels(field.cuts or (0.25, 0.5), Check.LEVENSHTEIN_SHARE), different(0.5)]


def _embedding_levels(field: Field) -> list[Level]:
    cuts = enumerate(field.cuts or (0.05, 0.15, 0.3, 0.5), start=1)
    near = [
        level(f"within_{cut:g}", f"meaning within {cut:g}", Test(Check.COSINE, 1 - cut), share=2 / rank)
        for rank, cut in cuts
    ]
    return [same(), *near, different(0.2)]


def _embedding_features(texts: Spans, field: Field) -> Features:
    from linkreview.engine.compare.embedding import embed

    return Features(texts, vectors=embed(texts.tolist(), field))


def _tidy_prose(values: Spans) -> Spans:
    return cleaned(values.rewritten(values.holds("&"), html.unescape))


_SHORT_KEYS = {"start": parts.start(3), "end": parts.end(3)}
_LONG_KEYS = {"start": parts.start(12), "end": parts.end(12), "longest_word": parts.longest_word}
TEXT = Comparator("Short text", _text_levels, cleaned, _words_features, _SHORT_KEYS, transliterated=True)
LONG_TEXT = Comparator("Long text", _long_text_levels, _tidy_prose, _words_features, _LONG_KEYS, identifying=True)
EDIT_DISTANCE = Comparator("Plain edit distance", _edit_distance_levels, cleaned, parts.only_text, _SHORT_KEYS)
EMBEDDING = Comparator(
    "Meaning (embedding)",
    _embedding_levels,
    _tidy_prose,
    _embedding_features,
    _LONG_KEYS,
    identifying=True,
    whole_column=True,
)
