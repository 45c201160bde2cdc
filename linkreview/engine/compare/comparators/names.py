"""Given, middle and family names, suffixes, and whole names that are not split."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from string import ascii_letters, ascii_lowercase, ascii_uppercase

import jellyfish
import numpy as np

from linkreview.core.arrays import Flags, Ints
from linkreview.core.resources import word_lines
from linkreview.core.settings.fields_and_passes import Field
from linkreview.engine.compare.clean_text import cleaned, compact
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
from linkreview.engine.compare.spans import SPACE, Spans
from linkreview.engine.compare.words import Members, Words
from linkreview.engine.records.names.name_words import bare, is_particle, is_plain, lexicon, suffix_of

_CUTS = (0.34, 0.5)
_SPELLINGS = re.compile(r"ck|(?:ie|ey|ee|y)$|(.)\1", re.M)
_NO_SUFFIX = "none"
# Encoding puts those that it has learned in their place.
_NO_VARIANTS = Members(np.empty(0, np.int64), np.empty(0, np.int64))
_FEMININE_ENDINGS = ("elle", "ella", "ette", "etta", "ina", "ine", "ia", "le", "la", "ne", "na", "a", "e")
_FEMININE_LAST_LETTERS = ("a", "e")


def _loosely_spelt(names: list[str]) -> list[str]:
    lines = _SPELLINGS.sub(lambda found: found[1] or ("k" if found[0] == "ck" else "i"), "\n".join([*names, ""]))
    return lines.replace("\n", "~\n").split("\n")[:-1]


@cache
def _listed_words() -> list[str]:
    return list(chain.from_iterable(lexicon().values()))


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
    for name, fulls in zip(_loosely_spelt(list(forms)), list(forms.values()), strict=True):
        forms[name] |= fulls
    return {name: " ".join(fulls) for name, fulls in forms.items()}


def _masculines(names: Spans) -> Ints:
    texts = names.tolist()
    known = set(texts)
    return hashes([_masculine(name, known) for name in texts])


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


def _spelling(texts: Spans) -> Ints:
    """One hash for names that differ by spaces or by written-out umlauts."""
    joined = compact(texts)
    letters, before = joined.characters, np.roll(joined.characters, 1)
    is_umlaut = (letters == ord("e")) & ((before == ord("a")) | (before == ord("o")) | (before == ord("u")))
    is_umlaut[joined.starts[joined.lengths > 0]] = False
    return compact(replace(joined, characters=np.where(is_umlaut, SPACE, letters))).hashes()


def _tidy_names(values: Spans, names_before: int = 0) -> Spans:
    """Without titles and suffixes. `Mrs` or `Baby Boy` alone is no given name."""
    words = Words(values.translated(ascii_uppercase, ascii_lowercase))
    in_doubt = ~values.holds_only(ascii_letters + " -'") | (words.total(words.spans.among(_listed_words())) > 0)

    def bared(value: str) -> str:
        return value if is_plain(value) else " ".join(bare(value, names_before=names_before).words)

    return cleaned(values.rewritten(in_doubt, bared))


def _tidy_suffixes(values: Spans) -> Spans:
    """Having none is a value too, as a father often has none beside his son's Jr."""
    both = zip(values.strings(), cleaned(values).strings(), strict=True)
    return Spans.of([suffix_of(value) or text or _NO_SUFFIX for value, text in both])


def _name_features(texts: Spans, _: Field) -> Features:
    words, joined, first_letter = Words(texts), compact(texts), texts.first(1).hashes()
    several, are_particles = words.counts > 1, words.spans.among(filter(is_particle, _listed_words()))
    is_long = (words.spans.lengths > 2) & ~are_particles | ~several[words.owners]
    long_words = words.only(is_long)
    starts_with_initial = _is_gap(texts.at(1))
    return Features(
        joined,
        tags={
            "name": texts.hashes(),
            "spelling": _spelling(texts),
            "words": words.unordered(),
            "sound": hashes(list(map(jellyfish.metaphone, joined.strings()))),
            "rough sound": parts.sound(joined),
            "first letter": first_letter,
            "start": long_words.first(3).hashes() * (long_words.lengths > 2),
            "initial": first_letter * starts_with_initial,
            "initials": words.joined(words.spans.first(1)).hashes() * several,
            "as initials": joined.where(starts_with_initial & _is_gap(texts.at(-2)) | (texts.lengths <= 3)).hashes(),
        },
        sets={"long words": words.members(words.hashes * is_long), "variants": _NO_VARIANTS},
    )


def _is_gap(characters: Ints) -> Flags:
    return (characters == 0) | (characters == SPACE)


def _given_features(texts: Spans, field: Field) -> Features:
    features, firsts = _name_features(texts, field), texts.first(texts.find(" "))
    forms, names, loose = _full_forms(), firsts.tolist(), _loosely_spelt(firsts.where(firsts.lengths < 7).tolist())
    in_full = Spans.of([forms.get(name) or forms.get(other, "") for name, other in zip(names, loose, strict=True)])
    tags, sets = {"masculine": _masculines(texts)}, {"full forms": Words(in_full).members()}
    return Features(features.text, {**features.tags, **tags}, {**features.sets, **sets})


def _full_features(texts: Spans, _: Field) -> Features:
    words = Words(texts)
    own, initials, (distinct, numbers) = words.hashes, words.spans.first(1).hashes(), words.distinct()
    whole, several, masculines = words.total(own), words.counts > 1, _masculines(distinct)[numbers]
    forms = Words(Spans.of([_full_forms().get(word, "") for word in distinct.strings()]))
    is_given = (forms.hashes[forms.firsts] != 0)[numbers]
    return Features(
        words.joined(words.alphabetical()),
        tags={
            "words": whole,
            "spelling": _spelling(texts),
            "masculine": words.total(np.where(masculines != 0, masculines, own)),
            "sound": words.total(parts.sound(distinct)[numbers]),
            "but for given names": words.total(np.where(is_given, 1, own)) * (words.total(is_given) > 0),
            "first cut short": (whole + (initials - own)[words.firsts]) * several,
            "last cut short": (whole + (initials - own)[words.lasts]) * several,
        },
        sets={
            "words in it": words.members(),
            "long words": words.members(own * (words.spans.lengths > 2)),
            "initials": words.members(initials),
            "in full": _in_full(words, forms, numbers, is_given),
        },
    )


def _in_full(words: Words, forms: Words, numbers: Ints, is_given: Flags) -> Members:
    """Each name with one of its words in a full form, in every way: Bill Walker and Walker William share one.

    Word i, if it `is_given`, has the full forms of text `numbers[i]` of `forms`.
    """
    sizes = forms.counts[numbers] * is_given
    word = np.repeat(np.arange(len(sizes)), sizes)
    form = forms.firsts[numbers[word]] + np.arange(len(word)) - (np.cumsum(sizes) - sizes)[word]
    owners = words.owners[word]
    return Members(owners, words.total(words.hashes)[owners] - words.hashes[word] + forms.hashes[form])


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


def _suffix_features(texts: Spans, _: Field) -> Features:
    return Features(texts, {"suffix": texts.hashes() * ~texts.among([_NO_SUFFIX])})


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
    "Given name", _given_levels, _tidy_names, _given_features, _KEYS, transliterated=True, whole_column=True
)
MIDDLE_NAME = replace(GIVEN_NAME, title="Middle names", levels=_middle_levels)
FAMILY_NAME = Comparator(
    "Family name", _family_levels, partial(_tidy_names, names_before=1), _name_features, _KEYS, transliterated=True
)
SUFFIX = Comparator("Suffix, such as Jr", _suffix_levels, _tidy_suffixes, _suffix_features)
FULL_NAME = Comparator(
    "Whole name, not split",
    _full_levels,
    cleaned,
    _full_features,
    {"words": parts.unordered_words, "start": parts.start(3), "end": parts.end(4), "longest_word": parts.longest_word},
    transliterated=True,
    whole_column=True,
)
