"""Street addresses and postcodes."""

import re
from functools import cache

from linkreview.core.arrays import Flags, Ints
from linkreview.core.resources import word_lines
from linkreview.core.settings.fields_and_passes import Field
from linkreview.engine.compare.clean_text import cleaned, without_spaces
from linkreview.engine.compare.comparators import parts
from linkreview.engine.compare.comparators.parts import edit_share, edits
from linkreview.engine.compare.levels import (
    Check,
    Comparator,
    Features,
    Level,
    Test,
    both_have,
    different,
    level,
    meet,
    same,
)
from linkreview.engine.compare.spans import Spans
from linkreview.engine.compare.words import Words

_ORDINAL = re.compile(r"(?:st|nd|rd|th)\b(?<=\d..)")
_JOINED_STREET = re.compile(r"str(?<=[a-z]{6})(?:asse)?\b")


@cache
def _short_forms() -> dict[str, str]:
    return {word: short for short, *words in map(str.split, word_lines("address-words.txt")) for word in words}


@cache
def _number_words() -> dict[str, int]:
    return {word: int(number) for number, *words in map(str.split, word_lines("number-words.txt")) for word in words}


def _with_digits(text: str) -> str:
    """Number words as digits: "one hundred twenty first" is 121."""
    values = _number_words()
    result: list[str] = []
    running = 0
    for word in text.split():
        value = values.get(word)
        if value is None:
            if not (running >= 100 and word == "and"):
                result.append(word)
                running = 0
            continue
        room = 100 if running % 100 == 0 else 10 if running % 10 == 0 and running % 100 >= 20 else 0
        if running and (value < room or (value >= 100 and running < value)):
            running = running * value if value >= 100 else running + value
            result.pop()
        else:
            running = value
        result.append(str(running))
    return " ".join(result)


def _tidy_addresses(values: Spans) -> Spans:
    words = Words(cleaned(values))
    distinct, numbers = words.distinct()
    lines = _JOINED_STREET.sub(" st", _ORDINAL.sub("", "\n".join([*distinct.strings(), ""]))).split("\n")[:-1]
    result = words.joined(Spans.of(list(map(_short_forms().get, lines, lines))).take(numbers), " ")
    return result.rewritten(words.total(distinct.among(_number_words())[numbers]) > 0, _with_digits)


def _is_number(words: Words) -> Flags:
    initials = words.spans.at(0)
    return (initials >= ord("0")) & (initials <= ord("9"))


def _streets(texts: Spans) -> Ints:
    return (words := Words(texts)).only(~_is_number(words)).hashes()


def _numbers(texts: Spans) -> Ints:
    return (words := Words(texts)).only(_is_number(words)).hashes()


def _address_features(texts: Spans, _: Field) -> Features:
    words, joined = Words(texts), without_spaces(texts)
    is_number = _is_number(words)
    tags = {
        "joined": joined.hashes(),
        "street": words.only(~is_number).hashes(),
        "number": words.total(words.hashes * is_number),
    }
    return Features(joined, tags, {"words": words.members()})


def _address_levels(_: Field) -> list[Level]:
    def like(test: Test) -> tuple[tuple[Test, ...], ...]:
        return (test, meet("number")), (test, ~both_have("number"))

    return [
        same(),
        Level(
            "respelled",
            "same but for spacing or order",
            ((meet("joined"),), (Test(Check.SHARE_OF_LARGER, 1, "words"),)),
            0.4,
        ),
        Level("typo", "typos in the words", like(edit_share(0.2)), 3, banded=True),
        level("number_typo", "same street, number one digit off", meet("street"), edits(1)),
        level("extra_words", "one has extra words", Test(Check.SHARE_OF_SMALLER, 1, "words")),
        level("street", "same street, other number", meet("street"), share=0.4),
        Level("similar_words", "similar words", like(edit_share(0.4)), 0.7),
        level("similar_street", "similar street, other number", edit_share(0.3), share=0.3),
        level("number", "only the number agrees", meet("number"), share=0.2),
        different(4),
    ]


def _postcode_levels(field: Field) -> list[Level]:
    area = level("area", "same area", meet("area"), share=0.5)
    return [same(), *parts.edit_levels(field.cuts or (1, 2)), area, different(2)]


def _tidy_postcodes(values: Spans) -> Spans:
    """Spreadsheets drop leading zeros, and other programs add `.0`."""
    return parts.unpadded(parts.unspaced(parts.tidy_codes(values)))


ADDRESS = Comparator(
    "Address",
    _address_levels,
    _tidy_addresses,
    _address_features,
    {"street": _streets, "number": _numbers, "start": parts.start(5)},
)
POSTCODE = Comparator(
    "Postcode",
    _postcode_levels,
    _tidy_postcodes,
    lambda texts, _: Features(texts, {"area": parts.first_half(texts)}),
    {"start": parts.first_half, "end": parts.second_half},
)
