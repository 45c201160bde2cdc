"""Phone numbers, email addresses, identifiers and codes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from linkreview.core.settings.fields_and_passes import Field
from linkreview.engine.compare.clean_text import plain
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
    different,
    level,
    meet,
    same,
)

_ONLY_DIGITS = {code: chr(code) if chr(code) in "0123456789\n" else None for code in range(128)}
_EXTENSION = re.compile(r"(?<=\d)\.0$| ?(?:x|ext|poste)\.? ?\d{1,5}$|\(0\)", re.I | re.M)
_MASK = re.compile(r"^x{3,}(?=\d{3,6}$)", re.M)


def _tidy_phones(values: Sequence[str]) -> list[str]:
    """National numbers, without a country code or a trunk prefix."""
    lines = _EXTENSION.sub("", "\n".join([*plain(values), ""])).replace("+", "00").translate(_ONLY_DIGITS)
    numbers = lines.split("\n")[:-1]
    # The prefix follows from how a number starts and how long it is, so one number of each form is parsed.
    forms = Counter((number[:5], len(number)) for number in numbers if number.startswith("00"))
    if forms:
        examples = {(number[:5], len(number)): number for number in sorted(numbers)}
        region = _parsed(examples[max(sorted(forms), key=forms.__getitem__)], None)[1]
        kept = {form: _parsed(number, region)[0] for form, number in examples.items()}
        numbers = [number[-kept[number[:5], len(number)] :] for number in numbers]
    return [number.lstrip("0") for number in numbers]


def _parsed(digits: str, region: str | None) -> tuple[int, str | None]:
    """The length of the national number, and its country. What is no phone number is kept whole."""
    import phonenumbers

    try:
        number = phonenumbers.parse(f"+{digits[2:]}" if digits.startswith("00") else digits, region)
    except phonenumbers.NumberParseException:
        return len(digits), region
    return len(str(number.national_number)), phonenumbers.region_code_for_country_code(number.country_code or 0)


def _phone_features(texts: Sequence[str], _: Field) -> Features:
    return Features(texts, {"area": hashes([text[:3] * (len(text) > 8) for text in texts])})


def _phone_levels(_: Field) -> list[Level]:
    """One number under two area codes is two lines, and no slip of the pen."""
    typos = [
        replace(typo, ways=((meet("area"), *typo.ways[0]), (~both_have("area"), *typo.ways[0])))
        for typo in parts.edit_levels((1, 2))
    ]
    return [same(), level("part", "one is part of the other", Test(Check.CONTAINS, 4)), *typos, different(3)]


def _tidy_emails(values: Sequence[str]) -> list[str]:
    return [value.lower().replace(" ", "").removeprefix("mailto:") for value in plain(values)]


def _mailboxes(texts: Sequence[str]) -> list[str]:
    return parts.unspaced([text.partition("@")[0].partition("+")[0] for text in texts])


def _email_features(texts: Sequence[str], _: Field) -> Features:
    mailboxes = _mailboxes(texts)
    return Features(mailboxes, {"mailbox": hashes(mailboxes)})


def _email_levels(_: Field) -> list[Level]:
    return [
        same(),
        level("mailbox", "same before the @", meet("mailbox")),
        level("typo", "one typo before the @", edits(1), edit_share(0.25)),
        Level("similar_mailbox", "similar before the @", ((edit_share(0.34),), (Test(Check.CONTAINS, 5),)), 0.5),
        different(3),
    ]


def _tidy_identifiers(values: Sequence[str]) -> list[str]:
    """Without a mask, as in XXX-XX-1234, or leading zeros, which spreadsheets drop."""
    lines = _MASK.sub("", "\n".join([*parts.unspaced(parts.tidy_codes(values)), ""]))
    return [text.lstrip("0") or text for text in lines.split("\n")[:-1]]


def _last_four(texts: Sequence[str]) -> list[str]:
    return [text and text[-4:].zfill(4) for text in texts]


def _identifier_features(texts: Sequence[str], _: Field) -> Features:
    last_four = hashes(_last_four(texts))
    return Features(texts, {"last four": last_four, "only four": last_four * [len(text) <= 4 for text in texts]})


def _identifier_levels(field: Field) -> list[Level]:
    last_four = level("last_four", "the last four agree", meet("only four", "last four"))
    return [same(), last_four, *parts.edit_levels(field.cuts or (1, 2)), different(1)]


_PIECES = {"start": parts.first_half, "end": parts.second_half, "last_four": _last_four}
PHONE = Comparator("Phone number", _phone_levels, _tidy_phones, _phone_features, {"end": parts.end(4)}, True)
EMAIL = Comparator("Email address", _email_levels, _tidy_emails, _email_features, {"mailbox": _mailboxes}, True)
IDENTIFIER = Comparator("Identifier", _identifier_levels, _tidy_identifiers, _identifier_features, _PIECES, True)
CODE = Comparator("Code or category", lambda _: [same(), different()], parts.tidy_codes, parts.only_text)
SEX = replace(CODE, title="Sex", only_one=True)
