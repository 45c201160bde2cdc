"""The tidy form of a name, and the features that its levels test. Encoding adds the set "variants"."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cache
from itertools import chain
from string import ascii_letters, ascii_lowercase, ascii_uppercase

import jellyfish
import numpy as np

from linkreview.core.arrays import Flags, Ints, run_places
from linkreview.core.resources import word_lines
from linkreview.core.settings.fields_and_passes import Field
from linkreview.engine.compare.clean_text import cleaned, without_spaces
from linkreview.engine.compare.comparators import parts
from linkreview.engine.compare.hashes import hashes
from linkreview.engine.compare.levels import Features
from linkreview.engine.compare.spans import SPACE, Spans, batches
from linkreview.engine.compare.words import Members, Words
from linkreview.engine.records.names.name_words import bare, is_particle, is_plain, lexicon, suffix_of
from linkreview.engine.records.strings import Strings

_SPELLINGS = re.compile(r"ck|(?:ie|ey|ee|y)$|(.)\1", re.M)
_NO_SUFFIX = "none"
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


def given_tags(texts: Strings) -> dict[str, Ints]:
    known = set(texts)
    return {"masculine": hashes([_masculine(name, known) for name in texts])}


def full_tags(texts: Strings) -> dict[str, Ints]:
    known = {word for batch in batches(texts) for word in Words(Spans.of(batch.texts)).distinct()[0].strings()}

    def masculine(words: Words) -> Ints:
        distinct, numbers = words.distinct()
        return words.total(hashes([_masculine(word, known) or word for word in distinct.strings()])[numbers])

    return {"masculine": np.concatenate([masculine(Words(Spans.of(batch.texts))) for batch in batches(texts)])}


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
    joined = without_spaces(texts)
    letters, before = joined.characters, np.roll(joined.characters, 1)
    is_umlaut = (letters == ord("e")) & ((before == ord("a")) | (before == ord("o")) | (before == ord("u")))
    is_umlaut[joined.starts[joined.lengths > 0]] = False
    return without_spaces(replace(joined, characters=np.where(is_umlaut, SPACE, letters))).hashes()


def tidy_names(values: Spans, names_before: int = 0) -> Spans:
    """Without titles and suffixes. `Mrs` or `Baby Boy` alone is no given name."""
    words = Words(values.translated(ascii_uppercase, ascii_lowercase))
    in_doubt = ~values.holds_only(ascii_letters + " -'") | (words.total(words.spans.among(_listed_words())) > 0)

    def bared(value: str) -> str:
        return value if is_plain(value) else " ".join(bare(value, names_before=names_before).words)

    return cleaned(values.rewritten(in_doubt, bared))


def tidy_suffixes(values: Spans) -> Spans:
    """Having none is a value too, as a father often has none beside his son's Jr."""
    both = zip(values.strings(), cleaned(values).strings(), strict=True)
    return Spans.of([suffix_of(value) or text or _NO_SUFFIX for value, text in both])


def name_features(texts: Spans, _: Field) -> Features:
    words, joined, first_letter = Words(texts), without_spaces(texts), texts.first(1).hashes()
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
        sets={"long words": words.members(words.hashes * is_long)},
    )


def _is_gap(characters: Ints) -> Flags:
    return (characters == 0) | (characters == SPACE)


def given_features(texts: Spans, field: Field) -> Features:
    features, firsts = name_features(texts, field), texts.first(texts.find(" "))
    forms, names, loose = _full_forms(), firsts.tolist(), _loosely_spelt(firsts.where(firsts.lengths < 7).tolist())
    in_full = Spans.of([forms.get(name) or forms.get(other, "") for name, other in zip(names, loose, strict=True)])
    return features.adding({}, {"full forms": Words(in_full).members()})


def full_features(texts: Spans, _: Field) -> Features:
    words = Words(texts)
    own, initials, (distinct, numbers) = words.hashes, words.spans.first(1).hashes(), words.distinct()
    whole, several = words.total(own), words.counts > 1
    forms = Words(Spans.of([_full_forms().get(word, "") for word in distinct.strings()]))
    is_given = (forms.hashes[forms.firsts] != 0)[numbers]
    return Features(
        words.joined(words.alphabetical()),
        tags={
            "words": whole,
            "spelling": _spelling(texts),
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
    form = run_places(forms.firsts[numbers], sizes)
    owners = words.owners[word]
    return Members(owners, words.total(words.hashes)[owners] - words.hashes[word] + forms.hashes[form])


def suffix_features(texts: Spans, _: Field) -> Features:
    return Features(texts, {"suffix": texts.hashes() * ~texts.among([_NO_SUFFIX])})
