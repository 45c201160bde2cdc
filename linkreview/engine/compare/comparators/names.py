"""Given, middle and family names, suffixes, and whole names that are not split."""

from dataclasses import replace
from functools import partial

from linkreview.core.settings.fields_and_passes import Field
from linkreview.engine.compare.clean_text import cleaned
from linkreview.engine.compare.comparators import parts
from linkreview.engine.compare.comparators.name_features import (
    full_features,
    full_tags,
    given_features,
    given_tags,
    name_features,
    suffix_features,
    tidy_names,
    tidy_suffixes,
)
from linkreview.engine.compare.comparators.parts import edit_share, edits
from linkreview.engine.compare.levels import (
    Check,
    Comparator,
    Level,
    Test,
    both_have,
    crossing,
    different,
    level,
    meet,
    same,
)

_CUTS = (0.34, 0.5)
_RESPELLED = Level(
    "respelled", "same but for spacing, order or accents", ((meet("spelling"),), (meet("words"),)), 0.2, banded=True
)
_INITIAL = level("initial", "initial agrees", meet("initial", "first letter"), banded=True)
_IN_THE_MIDDLE = crossing("middle", "is the other's middle name", 0.1)
_SHARED_WORD = Test(Check.SHARE_OF_SMALLER, 0.5, "long words")


def _typo_levels(field: Field, *between: Level) -> list[Level]:
    """As Winkler found, a name is less often miswritten at its start, so likeness there counts for more."""
    cuts, first = field.cuts or _CUTS, meet("first letter")
    sounds = ((meet("sound"),), (meet("rough sound"), edit_share(0.5)))
    similar = [Level("sound", "sounds alike", sounds, 0.7, banded=True), *parts.share_levels(cuts, banded=True)]
    otherwise = tuple(way for own in similar for way in own.ways)
    return [
        level("variant", "a variant seen in these files", Test(Check.HOLDS, 0, "variants", "name"), banded=True),
        level("silent_typo", "one typo, sounds the same", meet("sound"), edits(1), share=1.5, banded=True),
        level("typo", "one typo", first, edits(1), edit_share(0.5), share=3, banded=True),
        *between,
        level("first_typo", "one typo, in the first letter", edits(1), edit_share(0.5), share=0.5, banded=True),
        Level("part", "one is part of the other", ((Test(Check.CONTAINS, 3),), (_SHARED_WORD,)), 0.7, banded=True),
        *(replace(own, ways=tuple((first, *way) for way in own.ways)) for own in similar),
        level("start", "starts alike", meet("start"), share=0.2),
        Level("other_start", "similar, but for the first letter", otherwise, 0.3),
        level("first_letter", "same first letter only", first, share=0.3),
    ]


def _middle_levels(field: Field) -> list[Level]:
    nickname = level("nickname", "nickname", Test(Check.SHARE_OF_SMALLER, 0, "full forms"), share=1.5, banded=True)
    return [
        same(),
        level("initials", "all initials agree", meet("as initials", "initials"), share=0.2),
        _INITIAL,
        _RESPELLED,
        level("other_sex", "look-alike of the other sex", meet("masculine", "name"), share=0.05),
        *_typo_levels(field, nickname),
        different(0.7),
    ]


def _given_levels(field: Field) -> list[Level]:
    *levels, last = _middle_levels(field)
    return [*levels, _IN_THE_MIDDLE, crossing("middle_initial", "fits the other's middle initial", 0.1), last]


def _family_levels(field: Field) -> list[Level]:
    return [same(), _RESPELLED, replace(_INITIAL, share=0.2), *_typo_levels(field), _IN_THE_MIDDLE, different(1.5)]


def _suffix_levels(_: Field) -> list[Level]:
    return [same(), level("one_has_none", "only one has a suffix", ~both_have("suffix")), different(0.02)]


def _full_levels(field: Field) -> list[Level]:
    shared_word = Test(Check.SHARE_OF_SMALLER, 0, "long words")
    nickname = Test(Check.SHARE_OF_SMALLER, 0, "in full")
    initial = ((meet("words", "first cut short"),), (meet("words", "last cut short"),))
    return [
        same(),
        replace(_RESPELLED, share=4),
        level("other_sex", "look-alike of the other sex", meet("masculine"), share=0.03),
        level("nickname", "nickname", nickname),
        level("other_name", "look-alike, but another name", meet("but for given names"), edits(1), share=0.1),
        level("typo", "one typo", edits(1), edit_share(0.34), share=3, banded=True),
        level("extra_words", "one has extra words", Test(Check.SHARE_OF_SMALLER, 1, "words in it"), share=1.5),
        Level("initial", "initial agrees", initial, 0.7),
        level("sound", "sounds alike", meet("sound")),
        *parts.share_levels(field.cuts or (0.2, 0.34)),
        level(
            "word_and_initials",
            "a word and the initials agree",
            shared_word,
            Test(Check.SHARE_OF_SMALLER, 1, "initials"),
        ),
        level("word", "a word agrees", shared_word, share=0.5),
        different(0.2),
    ]


_KEYS = {"sound": parts.sound, "initial": parts.start(1), "start": parts.start(3), "end": parts.end(3)}
GIVEN_NAME = Comparator(
    "Given name", _given_levels, tidy_names, given_features, _KEYS, transliterated=True, column_tags=given_tags
)
MIDDLE_NAME = replace(GIVEN_NAME, title="Middle names", levels=_middle_levels)
FAMILY_NAME = Comparator(
    "Family name", _family_levels, partial(tidy_names, names_before=1), name_features, _KEYS, transliterated=True
)
SUFFIX = Comparator("Suffix, such as Jr", _suffix_levels, tidy_suffixes, suffix_features)
FULL_NAME = Comparator(
    "Whole name, not split",
    _full_levels,
    cleaned,
    full_features,
    {"words": parts.unordered_words, "start": parts.start(3), "end": parts.end(4), "longest_word": parts.longest_word},
    transliterated=True,
    column_tags=full_tags,
)
