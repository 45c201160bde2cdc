"""Given, middle and family names, suffixes, and whole names that are not split."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import jellyfish
import numpy as np

from linkreview.core.arrays import Ints
from linkreview.core.resources import word_lines
from linkreview.core.settings.fields_and_passes import Field
from linkreview.engine.compare.clean_text import clean, compact
from linkreview.engine.compare.comparators import parts
from linkreview.engine.compare.comparators.parts import edit_share, edits
from linkreview.engine.compare.hashes import hashes
from linkreview.engine.compare.levels import (
    Check,
    Comparator,
    Features,
    Level,
    Test,
    both_have,
    crossing,
    different,
    level,
    meet,
    same,
)
from linkreview.engine.compare.words import Members, Words
from linkreview.engine.records.names.name_words import bare, is_particle, is_plain, suffix_of

_CUTS = (0.34, 0.5)
_SPELLINGS = re.compile(r"ck|(?:ie|ey|ee|y)$|(.)\1")
_NO_SUFFIX = "none"
# Encoding puts those that it has learned in their place.
_NO_VARIANTS = Members(np.empty(0, np.int64), np.empty(0, np.int64))
_FEMININE_ENDINGS = ("elle", "ella", "ette", "etta", "ina", "ine", "ia", "le", "la", "ne", "na", "a", "e")
_FEMININE_LAST_LETTERS = ("a", "e")


def _loosely_spelt(name: str) -> str:
    return _SPELLINGS.sub(lambda found: found[1] or ("k" if found[0] == "ck" else "i"), name) + "~"


@cache
def _full_forms() -> dict[str, str]:
    """For each known given name, itself and the names that it can be short for."""
    from nicknames import NickNamer

    forms: dict[str, set[str]] = defaultdict(set)
    groups = [[name, *short] for name, short in NickNamer().nickname_lookup.items()]
    for full, *shortened in (*groups, *map(str.split, word_lines("short-names.txt"))):
        for name in (full, *shortened):
            forms[name].add(full)
    # Viky is Vicky, and Debby is Debbie.
    for name, fulls in list(forms.items()):
        forms[_loosely_spelt(name)] |= fulls
    return {name: " ".join(fulls) for name, fulls in forms.items()}


def _masculine(name: str, known: set[str]) -> str:
    """The name in the files of which this one looks like the feminine: Daniel for Danielle, Mario for Maria."""
    if name.endswith(_FEMININE_LAST_LETTERS):
        if name.endswith("a") and name[:-1] + "o" in known:
            return name[:-1] + "o"
        for ending in _FEMININE_ENDINGS:
            stem = name.removesuffix(ending)
            if stem != name and len(stem) >= 4 and stem[-1] not in "aeiouy" and stem in known:
                return stem
    return ""


def _spelling(texts: Sequence[str]) -> list[str]:
    """One spelling for names that differ by spaces or by written-out umlauts."""
    lines = "\n".join(texts).replace(" ", "")
    return lines.replace("ae", "a").replace("oe", "o").replace("ue", "u").split("\n")


def _tidy_names(values: Sequence[str], names_before: int = 0) -> list[str]:
    """Without titles and suffixes. `Mrs` or `Baby Boy` alone is no given name."""
    return clean(
        value if is_plain(value) else " ".join(bare(value, names_before=names_before).words) for value in values
    )


def _tidy_suffixes(values: Sequence[str]) -> list[str]:
    """Having none is a value too, as a father often has none beside his son's Jr."""
    return [suffix_of(value) or text or _NO_SUFFIX for value, text in zip(values, clean(values), strict=True)]


def _name_features(texts: Sequence[str], _: Field) -> Features:
    joined = compact(texts)
    only_initials = np.array([text[1:2] in ("", " ") and text[-2:-1] in ("", " ") for text in texts], bool)
    long_words = [_long_words(text) if " " in text else text for text in texts]
    first_letter = hashes([text[:1] for text in texts])
    return Features(
        joined,
        tags={
            "spelling": hashes(_spelling(texts)),
            "words": hashes(parts.sorted_words(texts)),
            "sound": hashes(list(map(jellyfish.metaphone, joined))),
            "rough sound": hashes(parts.sound(joined)),
            "first letter": first_letter,
            "start": hashes([text[:3] if len(text) > 2 else "" for text in long_words]),
            "initial": first_letter * [text[1:2] in ("", " ") for text in texts],
            "initials": hashes([_initials(text) if " " in text else "" for text in texts]),
            "as initials": hashes(joined) * (only_initials | [len(text) <= 3 for text in texts]),
        },
        sets={"long words": long_words, "variants": _NO_VARIANTS},
    )


def _initials(text: str) -> str:
    return "".join(word[0] for word in text.split())


def _long_words(text: str) -> str:
    return " ".join(word for word in text.split() if len(word) > 2 and not is_particle(word))


def _given_features(texts: Sequence[str], field: Field) -> Features:
    features, forms, known = _name_features(texts, field), _full_forms(), set(texts)
    tags = {"name": hashes(texts), "masculine": hashes([_masculine(text, known) for text in texts])}
    firsts = (text.partition(" ")[0] for text in texts)
    sets = {"full forms": [forms.get(name) or forms.get(_loosely_spelt(name), "") * (len(name) < 7) for name in firsts]}
    return Features(features.text, {**features.tags, **tags}, {**features.sets, **sets})


def _full_features(texts: Sequence[str], _: Field) -> Features:
    words, forms = Words(texts), _full_forms()
    own, known = words.hashes, set(words.distinct)
    whole = words.total(own)
    initials = hashes([word[:1] for word in words.distinct])[words.numbers]
    is_given = np.array([word in forms for word in words.distinct], bool)[words.numbers]

    def rewritten(new_words: list[str]) -> Ints:
        return words.total(hashes(new_words)[words.numbers])

    return Features(
        ["".join(sorted(text.split())) for text in texts],
        tags={
            "words": whole,
            "spelling": hashes(_spelling(texts)),
            "masculine": rewritten([_masculine(word, known) or word for word in words.distinct]),
            "sound": rewritten(parts.sound(words.distinct)),
            "but for given names": (words.total(own * ~is_given) + words.total(is_given)) * (words.total(is_given) > 0),
            "first cut short": (whole + (initials - own)[words.firsts]) * (words.firsts < words.lasts),
            "last cut short": (whole + (initials - own)[words.lasts]) * (words.firsts < words.lasts),
        },
        sets={
            "words in it": words.members(own),
            "long words": words.members(own * (words.lengths > 2)),
            "initials": words.members(initials),
            "in full": _in_full(words, whole),
        },
    )


def _in_full(words: Words, whole: Ints) -> Members:
    """Each name with one of its words in a full form, in every way: Bill Walker and Walker William share one."""
    forms = Words([_full_forms().get(word, "") for word in words.distinct])
    sizes = ((forms.lasts - forms.firsts + 1) * (forms.lengths[forms.firsts] > 0))[words.numbers]
    word = np.repeat(np.arange(len(sizes)), sizes)
    form = forms.firsts[words.numbers[word]] + np.arange(len(word)) - (np.cumsum(sizes) - sizes)[word]
    owners = words.owners[word]
    return Members(owners, whole[owners] - words.hashes[word] + forms.hashes[form])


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
        level("variant", "a variant seen in these files", Test(Check.SHARE_OF_SMALLER, 0, "variants"), banded=True),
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


def _suffix_features(texts: Sequence[str], _: Field) -> Features:
    return Features(texts, {"suffix": hashes(texts) * [text != _NO_SUFFIX for text in texts]})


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
GIVEN_NAME = Comparator("Given name", _given_levels, _tidy_names, _given_features, _KEYS, transliterated=True)
MIDDLE_NAME = replace(GIVEN_NAME, title="Middle names", levels=_middle_levels)
FAMILY_NAME = Comparator(
    "Family name", _family_levels, partial(_tidy_names, names_before=1), _name_features, _KEYS, transliterated=True
)
SUFFIX = Comparator("Suffix, such as Jr", _suffix_levels, _tidy_suffixes, _suffix_features)
FULL_NAME = Comparator(
    "Whole name, not split",
    _full_levels,
    clean,
    _full_features,
    {"words": parts.sorted_words, "start": parts.start(3), "end": parts.end(4), "longest_word": parts.longest_word},
    transliterated=True,
)
