"""The words of one name, with its title and suffix set apart and its particles joined on."""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from linkreview.core.resources import word_lines

_SUFFIXES = {"junior": "Jr", "senior": "Sr", "third": "III", "fourth": "IV"}
_SEX_OF_TITLE = {"man": "m", "woman": "f", "title": ""}
_SEX_OF_BABY = {"boy": "m", "male": "m", "garçon": "m", "girl": "f", "female": "f", "fille": "f"}
_MADAME, _MONSIEUR = re.compile(r"^M(?:me|ME)\b", re.M), re.compile(r"^M\b\.? ?")
_PACKED = re.compile(r"\b(?!II|IV)(?:[A-Z]{2}|[B-DF-HJ-NP-TV-XZ]{3})\b")
_CAPITALS = re.compile(r"[A-Z]{4}")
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


def bare(value: str, names_before: int = 0) -> Bare:
    """`names_before` counts the names that stand in other columns, as given names do for a column of family names."""
    if is_plain(value):
        return Bare(value.split())
    lists, words, sex, suffix, unnamed = lexicon(), list[str](), "", "", False
    spaced = value.translate(_SPACED).split()
    for word in spaced:
        key, opens = _key(word), not words or words[-1] == ","
        title = next((kind for kind in _SEX_OF_TITLE if key in lists[kind]), None)
        if words and (generation := _generation(key, names_before + len(words) - words.count(","))):
            suffix = generation
        elif title and opens and not (names_before and len(spaced) == 1):
            sex = sex or _SEX_OF_TITLE[title]
        elif (opens and key in lists["baby"] and not names_before) or (unnamed and key in lists["after baby"]):
            unnamed, sex = True, sex or _SEX_OF_BABY.get(key, "")
        elif word != "," or not opens:
            words.append(word)
    return Bare(words[:-1] if words[-1:] == [","] else words, sex, suffix)


def with_parts(value: str, given: str, family: str) -> str:
    """The name rewritten so that these are read as its parts, and its title and suffix say what they said."""
    _, sex, suffix = bare(value)
    title, after = {"m": "Mr", "f": "Ms"}.get(sex, ""), _SUFFIXES.get(suffix, "")
    return " ".join(f"{family}, {title} {given} {after}".split())


def _generation(key: str, names_before: int) -> str:
    lists = lexicon()
    written = ("", "written ") if names_before > 1 else ("",)
    return next((kind for kind in _SUFFIXES for how in written if key in lists.get(how + kind, ())), "")


def suffix_of(cell: str) -> str:
    """What a cell in a column of suffixes says, or "" if it is none that is known."""
    return _generation(_key(cell), 2)


def column_habits(values: list[str]) -> Callable[[str], str]:
    """Rewrites what only the whole column can settle: M. for Monsieur, and MS or SR as initials, as in `KR Suresh`."""
    lines, least = "\n".join(values), 0.02 * len(values)
    french = len(_MADAME.findall(lines)) > least
    packs = sum(found.lower() not in _listed() for found in _PACKED.findall(lines)) > least
    # Among family names in capitals, LI and WU are two of them.
    packs = packs and len(_CAPITALS.findall(lines)) < 10 * least

    def rewritten(value: str) -> str:
        value = _MONSIEUR.sub("Mr ", value) if french else value
        return _PACKED.sub(lambda found: " ".join(found[0]), value) if packs and not value.isupper() else value

    return rewritten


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
            is_open = place > 0 or word.islower() or (word.isupper() and not words[-1].isupper())
        else:
            is_open = joins or key in lists["particle"]
    return names


def is_particle(word: str) -> bool:
    return _key(word) in lexicon()["particle"] or _key(word) in lexicon()["particle or name"]
