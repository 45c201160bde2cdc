"""Phone numbers, email addresses, identifiers and codes."""

from dataclasses import replace
from string import digits

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.core.settings.fields_and_passes import Field
from linkreview.engine.compare.clean_text import plain, without_spaces
from linkreview.engine.compare.comparators import parts
from linkreview.engine.compare.comparators.parts import edit_share, edits
from linkreview.engine.compare.hashes import Numbering, combined, representatives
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

_NO_DIGITS = "".join(chr(code) for code in range(128) if chr(code) not in digits)
_NO_PART_OF_THE_NUMBER = r"(\d)\.0$| ?(?:x|ext|poste)\.? ?\d{1,5}$|\(0\)"


def _tidy_phones(values: Spans) -> Spans:
    """National numbers, without a country code or a trunk prefix."""
    numbers = plain(values).substituted(_NO_PART_OF_THE_NUMBER, r"\1").substituted(r"\+", "00")
    numbers = numbers.translated(dropped=_NO_DIGITS)
    if (numbers.leading("0") > 1).any():
        numbers = numbers.last(_national_lengths(numbers))
    return numbers.after(numbers.leading("0"))


def _national_lengths(numbers: Spans) -> Ints:
    """The prefix follows from how a number starts and how long it is, so one number of each form is parsed."""
    import phonenumbers

    # A country code has up to three digits, and 00 may come before it.
    starts = numbers.first(np.where(numbers.leading("0") > 0, 5, 3))
    forms, order = Numbering().add(combined(starts.hashes() | 1, numbers.lengths + 1)), numbers.order()
    counts = np.bincount(forms)
    examples = numbers.take(order[representatives(forms[order], len(counts))]).tolist()
    international = [form for form, text in enumerate(examples) if text.startswith("00")]
    usual = min(international, key=lambda form: (-counts[form], examples[form][:5], len(examples[form])))
    length, region = _parsed(examples[usual], phonenumbers.UNKNOWN_REGION)
    country, trunk = (
        phonenumbers.country_code_for_region(region),
        phonenumbers.ndd_prefix_for_region(region, True),
    )
    prefixes = ("0", str(country), trunk or "0")
    # Parsing is slow, and takes nothing from a number that starts with no prefix and is no longer than usual.
    lengths = [
        _parsed(text, region)[0] if len(text) > length or text.startswith(prefixes) else len(text) for text in examples
    ]
    return np.array(lengths)[forms]


def _parsed(text: str, region: str) -> tuple[int, str]:
    """The length of the national number, and its country. What is no phone number is kept whole."""
    import phonenumbers

    try:
        number = phonenumbers.parse(f"+{text[2:]}" if text.startswith("00") else text, region)
    except phonenumbers.NumberParseException:
        return len(text), region
    return len(str(number.national_number)), phonenumbers.region_code_for_country_code(number.country_code or 0)


def _phone_features(texts: Spans, _: Field) -> Features:
    return Features(texts, {"area": texts.first(3).hashes() * (texts.lengths > 8)})


def _phone_levels(_: Field) -> list[Level]:
    """One number under two area codes is two lines, and no slip of the pen."""
    typos = [
        replace(typo, ways=((meet("area"), *typo.ways[0]), (~both_have("area"), *typo.ways[0])))
        for typo in parts.edit_levels((1, 2))
    ]
    return [same(), level("part", "one is part of the other", Test(Check.CONTAINS, 4)), *typos, different(3)]


def _tidy_emails(values: Spans) -> Spans:
    texts, scheme = without_spaces(plain(values)), "mailto:"
    return texts.after(len(scheme) * texts.first(len(scheme)).among([scheme]))


def _mailboxes(texts: Spans) -> Spans:
    return parts.unspaced(texts.first(texts.find("@+")))


def _email_features(texts: Spans, _: Field) -> Features:
    mailboxes = _mailboxes(texts)
    return Features(mailboxes, {"mailbox": mailboxes.hashes()})


def _email_levels(_: Field) -> list[Level]:
    return [
        same(),
        level("mailbox", "same before the @", meet("mailbox")),
        level("typo", "one typo before the @", edits(1), edit_share(0.25)),
        Level("similar_mailbox", "similar before the @", ((edit_share(0.34),), (Test(Check.CONTAINS, 5),)), 0.5),
        different(3),
    ]


def _tidy_identifiers(values: Spans) -> Spans:
    """Without a mask, as in XXX-XX-1234, or leading zeros."""
    texts = parts.unspaced(parts.tidy_codes(values))
    mask = texts.leading("x")
    shown = texts.after(mask)
    is_masked = (mask >= 3) & (shown.lengths >= 3) & (shown.lengths <= 6) & shown.holds_only(digits)
    return parts.unpadded(texts.after(mask * is_masked))


def _last_four(texts: Spans) -> Ints:
    """0789 is 789, as a shorter text has lost its zeros."""
    four = texts.last(4)
    return four.last(np.maximum(four.lengths - four.leading("0"), 1)).hashes()


def _identifier_features(texts: Spans, _: Field) -> Features:
    last_four = _last_four(texts)
    return Features(texts, {"last four": last_four, "only four": last_four * (texts.lengths <= 4)})


def _identifier_levels(field: Field) -> list[Level]:
    last_four = level("last_four", "the last four agree", meet("only four", "last four"))
    return [same(), last_four, *parts.edit_levels(field.cuts or (1, 2)), different(1)]


_PIECES = {"start": parts.first_half, "end": parts.second_half, "last_four": _last_four}
PHONE = Comparator(
    "Phone number",
    _phone_levels,
    _tidy_phones,
    _phone_features,
    {"end": parts.end(4)},
    identifying=True,
    whole_column=True,
)
EMAIL = Comparator(
    "Email address",
    _email_levels,
    _tidy_emails,
    _email_features,
    {"mailbox": lambda texts: _mailboxes(texts).hashes()},
    identifying=True,
)
IDENTIFIER = Comparator(
    "Identifier", _identifier_levels, _tidy_identifiers, _identifier_features, _PIECES, identifying=True
)
CODE = Comparator("Code or category", lambda _: [same(), different()], parts.tidy_codes, parts.only_text)
SEX = replace(CODE, title="Sex", only_one=True)
