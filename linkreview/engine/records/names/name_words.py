"""The words of one name, with its title and suffix set apart and its particles joined on."""

import re
from functools import cache
from typing import NamedTuple

from linkreview.core.resources import word_lines

SUFFIXES = ("junior", "senior", "third", "fourth")
_SEX_OF_TITLE = {"man": "m", "woman": "f", "title": ""}
_SPACED = str.maketrans({",": " , ", "，": " , ", "،": " , ", ".": ". ", "(": " ", ")": " ", "・": " ", "·": " "})
_HAS_MARK = re.compile(f"[{re.escape(''.join(map(chr, _SPACED)))}]").search
is_initials = re.compile(r"[^\W\d\u3000-\uffff]\.?|[B-DF-HJ-NP-TV-XZ]{2,3}\.?").fullmatch


@cache
def lexicon() -> dict[str, frozenset[str]]:
    entries = (line.split(": ") for line in word_lines("name-words.txt"))
    return {kind: frozenset(words.split()) for kind, words in entries}


@cache
def _listed() -> frozenset[str]:
    return frozenset().union(*(words for kind, words in lexicon().items() if kind != "after baby"))


def _key(word: str) -> str:
    return word.lower().rstrip(".")


def is_plain(value: str) -> bool:
    """Whether the value has no listed word and no mark that parts words, as is so of most names."""
    return not _HAS_MARK(value) and _listed().isdisjoint(value.lower().split())


class Bare(NamedTuple):
    """A name without its title and suffix. `sex` is "m" or "f" if the title tells it. A comma is a word."""

    words: list[str]
    sex: str = ""
    suffix: str = ""


def bare(value: str, french: bool = False, names_before: int = 0) -> Bare:
    """`names_before` counts the names that stand in other columns. If `french`, a leading M is Monsieur."""
    if is_plain(value):
        return Bare(value.split())
    lists, words, sex, suffix = lexicon(), list[str](), "", ""
    spaced = value.translate(_SPACED).split()
    unnamed = False
    for place, word in enumerate(spaced):
        key, opens = _key(word), not words or words[-1] == ","
        is_last = place == len(spaced) - 1
        title = next(
            (kind for kind in _SEX_OF_TITLE if key in lists[kind]), "man" * (french and key == "m" and not sex)
        )
        names = names_before + sum(earlier != "," for earlier in words)
        generation = next(
            (
                kind
                for kind in SUFFIXES
                if key in lists[kind] or (names > 1 and key in lists.get(f"written {kind}", ()))
            ),
            "",
        )
        if generation and words and (names > 1 or key != "jun"):
            suffix = generation
        elif title and opens and not (is_last and names_before and not words):
            sex = sex or _SEX_OF_TITLE[title]
        elif (opens and key in lists["baby"] and not names_before) or (unnamed and key in lists["after baby"]):
            unnamed = True
            sex = sex or {"boy": "m", "male": "m", "girl": "f", "female": "f"}.get(key, "")
        elif word != "," or not opens:
            words.append(word)
    return Bare(words[:-1] if words[-1:] == [","] else words, sex, suffix)


def writes_monsieur(values: list[str]) -> bool:
    return sum(value[:3].lower() == "mme" for value in values) > 0.02 * len(values)


def with_particles_joined(words: list[str], fewest: int) -> list[str]:
    """The names among the words: `van der Wal` and `Abd al-Rahman` are one each. At least `fewest` are left."""
    keys = list(map(_key, words))
    if _listed().isdisjoint(keys):
        return words
    lists, names, is_open = lexicon(), list[str](), False
    for place, (word, key) in enumerate(zip(words, keys, strict=True)):
        spare = len(names) + len(words) - place > fewest
        inner = 0 < place < len(words) - 1
        if inner and key in lists["child of"] and not is_open:
            continue
        joins = inner and key in lists["joiner"]
        if names and spare and (joins or key in lists["ending"] or (is_open and not is_initials(word))):
            names[-1] += f" {word}"
        else:
            names.append(word)
        if key in lists["particle or name"]:
            is_open = place > 0 or keys[1:2] in (["de"], ["der"], ["den"], ["la"]) or word.islower()
        else:
            is_open = joins or key in lists["particle"]
    return names


def is_particle(word: str) -> bool:
    return _key(word) in lexicon()["particle"] or _key(word) in lexicon()["particle or name"]
