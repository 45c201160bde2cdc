"""Phone numbers, email addresses, identifiers and codes."""

import re
from collections.abc import Sequence

from linkreview.core.settings.fields_and_passes import Field
from linkreview.engine.compare.clean_text import plain
from linkreview.engine.compare.comparators import parts
from linkreview.engine.compare.comparators.parts import edit_share, edits
from linkreview.engine.compare.hashes import hashes
from linkreview.engine.compare.levels import Check, Comparator, Features, Level, Test, different, level, meet, same

_ONLY_DIGITS = {code: chr(code) if chr(code) in "0123456789\n" else None for code in range(128)}
_WHOLE_NUMBER = re.compile(r"0*(\d+?)(?:\.0+)?")
# What is left of a number without its country code or trunk prefix, in most countries.
_NATIONAL_DIGITS = 9


def _tidy_phones(values: Sequence[str]) -> list[str]:
    lines = "\n".join([*plain(values), ""]).replace("(0)", "").replace(".0\n", "\n").translate(_ONLY_DIGITS)
    return [digits.lstrip("0")[-_NATIONAL_DIGITS:] for digits in lines.split("\n")[:-1]]


def _phone_levels(_: Field) -> list[Level]:
    part = level("part", "one is part of the other", Test(Check.CONTAINS, 4))
    return [same(), part, *parts.edit_levels((1, 2)), different(3)]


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


def _tidy_codes(values: Sequence[str]) -> list[str]:
    """01, 1 and 1.0 are one code. Signs and other marks stay: they may be all that tells two codes apart."""
    texts = [value.lower() for value in plain(values)]
    return [number[1] if (number := _WHOLE_NUMBER.fullmatch(text)) else text for text in texts]


def _tidy_identifiers(values: Sequence[str]) -> list[str]:
    return [text.lstrip("0") or text for text in parts.unspaced(_tidy_codes(values))]


_HALVES = {"start": parts.first_half, "end": parts.second_half}
PHONE = Comparator("Phone number", _phone_levels, _tidy_phones, parts.only_text, {"end": parts.end(4)}, True)
EMAIL = Comparator("Email address", _email_levels, _tidy_emails, _email_features, {"mailbox": _mailboxes}, True)
IDENTIFIER = Comparator(
    "Identifier",
    lambda field: [same(), *parts.edit_levels(field.cuts or (1, 2)), different(1)],
    _tidy_identifiers,
    parts.only_text,
    _HALVES,
    True,
)
CODE = Comparator("Code or category", lambda _: [same(), different()], _tidy_codes, parts.only_text)
