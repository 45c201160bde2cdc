"""What each column holds, from its heading where the values bear that out, and else from the values alone."""

import re
from collections import Counter
from dataclasses import replace
from statistics import mean, median

import numpy as np

from linkreview.core.settings.fields_and_passes import Kind
from linkreview.engine.records.dates import month_number, read_dates
from linkreview.engine.records.names.name_words import bare, column_habits, is_particle, suffix_of
from linkreview.engine.records.names.split import known_given_names
from linkreview.engine.records.names.written import is_east_asian
from linkreview.engine.suggest.headings import NAMES, Role
from linkreview.engine.suggest.sketch import Sketch, determines, fold, share

KIND_OF_ROLE: dict[Role, Kind] = {
    Role.IDENTIFIER: "identifier",
    Role.RECORD_ID: "identifier",
    Role.GIVEN: "given_name",
    Role.MIDDLE: "middle_name",
    Role.SUFFIX: "suffix",
    Role.SEX: "sex",
    Role.FAMILY: "family_name",
    Role.FULL_NAME: "full_name",
    Role.DATE: "date",
    Role.YEAR: "number",
    Role.AGE: "number",
    Role.NUMBER: "number",
    Role.ADDRESS: "address",
    Role.POSTCODE: "postcode",
    Role.PHONE: "phone",
    Role.EMAIL: "email",
    Role.TOWN: "text",
    Role.TEXT: "text",
    Role.LONG_TEXT: "long_text",
}
ROLE_OF_KIND: dict[Kind, Role] = {kind: role for role, kind in KIND_OF_ROLE.items()} | {
    "identifier": Role.IDENTIFIER,
    "code": Role.CODE,
}

_DIGIT = re.compile(r"\d").search
_WORDS = re.compile(r"[^\W\d_][^\d@_]*").fullmatch
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?").fullmatch
_MEASUREMENT = re.compile(r"[-+]?\d+[.,]\d{1,3}").fullmatch
_DATE = re.compile(
    r"\d{8}|\d{1,4}([-/. ]+)\w{1,9}[-/., ]+\d{1,4}([ T]\d.*)?|\w{3,9}\.? \d\d?\w*,? \d{4}|\d\d?\w{3}\d{4}"
)
_PHONE = re.compile(r"(\+|\(|0)[\d ()./-]{8,18}|\d{3}[ .-]\d{3}[ .-]\d{4}").fullmatch
_POSTCODE = re.compile(r"[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d|\d{4} ?[a-z]{2}", re.I).fullmatch
_STREET = re.compile(
    r"^\d+\w?,? [^\W\d]{2}|[^\W\d]{3}\.?,? \d+ ?\w?$|(stra(ss|ß)e|str\.|weg|gasse|straat)\b"
    r"|\b(street|st|road|rd|avenue|ave|lane|ln|drive|dr|place|crescent|close|rue|calle|avenida|via|rua)\b",
    re.I,
).search
_SEXES = {
    "m": "m male man männlich maennlich mann h homme hombre masculin masculino v maschio mężczyzna muž erkek "
    "м муж мужской ذكر 男 男性 남 남자",
    "f": "f female woman w weiblich frau femme mujer féminin feminin femenino feminino femmina vrouw k kobieta "
    "kvinna kvinde žena kadın ж жен женский أنثى انثى 女 女性 여 여자",
}
SEX_OF_WORD = {word: sex for sex, words in _SEXES.items() for word in words.split()}


def with_roles(sketches: list[Sketch]) -> list[Sketch]:
    """The columns of one file. Names are told apart last, since that takes the other columns."""
    return _with_names_settled([_with_role(sketch) for sketch in sketches])


def _with_role(sketch: Sketch) -> Sketch:
    separator = _list_separator(sketch.glance)
    values = sketch.glance
    if separator:
        values = [item.strip() for cell in values for item in cell.split(separator) if item.strip()]
        sketch = replace(sketch, list_separator=separator)
    if beside_name := _role_beside_name(values):
        return sketch.with_role(beside_name)
    said = sketch.heading.role
    if said == Role.DAY and _are_dates(values):
        said = Role.DATE
    if said and values and _bears_out(said, sketch, values):
        return sketch.with_role(said)
    return sketch.with_role(_role_of_values(sketch, values) if values else said or Role.TEXT)


def _role_beside_name(values: list[str]) -> Role | None:
    """Codes such as FR and de are also titles and particles, so a column must have several."""
    distinct = {value.lower() for value in values}
    if len(distinct) > 40:
        return None
    rewritten = column_habits(values)
    names = {value: (bare(rewritten(value)), suffix_of(value)) for value in set(values)}
    sexes = [name.sex * (not name.words) for name, _ in map(names.__getitem__, values)]
    if share(sexes, bool) > 0.7 and min(map(sexes.count, "mf")) > 0.1 * len(sexes):
        return Role.TITLE
    suffixes = [names[value][1] for value in values]
    if share(suffixes, bool) > 0.8 and "junior" in suffixes:
        return Role.SUFFIX
    particles = {value for value in distinct if all(map(is_particle, value.split()))}
    return (
        Role.PARTICLE if len(particles) > 2 and share(values, lambda value: value.lower() in particles) > 0.8 else None
    )


def _list_separator(values: list[str]) -> str | None:
    for separator in ";|,":
        lists = [value.split(separator) for value in values if separator in value]
        if len(lists) < max(2, 0.05 * len(values)):
            continue
        items = [item.strip() for cell in lists for item in cell]
        if share(items, lambda item: "@" in item or _PHONE(item)) > 0.8:
            return separator
        # Commas and semicolons also stand in "Smith, Ann", addresses and prose, so the items must look like people.
        people = share(items, lambda item: _WORDS(item) and 1 <= item.count(" ") <= 3) > 0.85
        if separator == "|" or (len(lists) > 0.2 * len(values) and (people or separator == ";")):
            return separator
    return None


def _bears_out(role: Role, sketch: Sketch, values: list[str]) -> bool:
    if role == Role.MIDDLE and "father" in sketch.heading.words and share(values, lambda value: " " in value) > 0.5:
        return False
    if role in NAMES or role in (Role.SOME_NAME, Role.INITIALS):
        return share(values, _WORDS) > 0.6
    if role in (Role.ADDRESS, Role.TOWN):
        return share(values, _NUMBER) < 0.5
    match role:
        case Role.DATE:
            written_out = share(values, lambda value: len(value) > 4) > 0.2
            # One filler counts once, however many rows it fills.
            return written_out and read_dates(sorted(set(values))).readable.mean() > 0.7
        case Role.YEAR:
            return _within(values, 1300, 2600) > 0.7
        case Role.MONTH:
            return share(values, month_number) > 0.7
        case Role.DAY:
            return _within(values, 1, 31) > 0.7
        case Role.AGE | Role.NUMBER:
            return share(values, _NUMBER) > 0.8
        case Role.EMAIL:
            return share(values, lambda value: "@" in value) > 0.5
        case Role.PHONE | Role.IDENTIFIER:
            return share(values, lambda value: len(value) > 3 and _DIGIT(value)) > 0.5
        case Role.RECORD_ID:
            return not sketch.few_values
        case Role.SEX:
            return sketch.few_values or len(sketch.counts) <= 3
    return True


def _within(values: list[str], low: int, high: int) -> float:
    return share(map(fold, values), lambda value: value.isdecimal() and len(value) < 9 and low <= int(value) <= high)


def _are_dates(values: list[str]) -> bool:
    values = sorted(set(values))
    if share(values, _DATE.fullmatch) < 0.4:
        return False
    dates = read_dates(values)
    return bool(np.mean(dates.valid & (dates.year > 1500) & (dates.year < 2200)) > 0.8)


def _role_of_values(sketch: Sketch, values: list[str]) -> Role:
    if share(values, lambda value: "@" in value) > 0.6:
        return Role.EMAIL
    if _are_dates(values):
        return Role.DATE
    if share(values, _POSTCODE) > 0.7:
        return Role.POSTCODE
    if share(values, _PHONE) > 0.7:
        return Role.PHONE
    if share(values, _NUMBER) > 0.9:
        return _role_of_numbers(sketch, values)
    if share(values, lambda value: value.lower() in SEX_OF_WORD) > 0.9 and len(sketch.counts) < 10:
        return Role.SEX
    if share(values, month_number) > 0.9:
        return Role.MONTH
    words = mean(value.count(" ") + 1 for value in values)
    length = mean(map(len, values))
    if sketch.few_values or length < 3:
        return Role.CODE
    if share(values, _STREET) > 0.5 and words < 12:
        # "Area 12" has the form of an address, but all such values have the one street.
        streets = Counter(value.strip("0123456789 ") for value in values)
        return Role.CODE if max(streets.values()) > 0.9 * len(values) else Role.ADDRESS
    if words >= 5:
        return Role.LONG_TEXT
    if share(values, _DIGIT) > 0.7 and words < 1.5:
        return Role.IDENTIFIER if length >= 5 and sketch.chance < 0.005 else Role.CODE
    if share(values, _WORDS) > 0.8 and words >= 1.7 and _with_listed_names(values) > 0.2:
        return Role.FULL_NAME
    return Role.TEXT


def _role_of_numbers(sketch: Sketch, values: list[str]) -> Role:
    distinct = len(sketch.counts)
    if _within(values, 1750, 2100) > 0.95:
        return Role.YEAR
    if _within(values, 1, 12) > 0.97 and distinct >= 12 and sketch.chance < 0.09:
        return Role.MONTH
    if _within(values, 1, 31) > 0.97 and distinct >= 28 and "31" in sketch.counts and sketch.chance < 0.04:
        return Role.DAY
    if _within(values, 0, 110) > 0.97 and distinct >= 50 and sketch.chance < 0.025 and _within(values, 90, 110) < 0.04:
        return Role.AGE
    if share(values, _MEASUREMENT) > 0.5 and not sketch.few_values:
        return Role.NUMBER
    long_and_rare = median(map(len, values)) >= 6 and sketch.chance < 0.005
    return Role.IDENTIFIER if long_and_rare and share(values, str.isdecimal) > 0.9 else Role.CODE


def _with_listed_names(values: list[str]) -> float:
    return share(values, lambda value: not known_given_names().isdisjoint(value.lower().split()))


def _with_names_settled(sketches: list[Sketch]) -> list[Sketch]:
    """Headings such as `name`, `fname` and `nom` mean different things in different files, and some say nothing."""
    roles = {sketch: sketch.role for sketch in sketches}
    vague = [sketch for sketch in sketches if sketch.role == Role.SOME_NAME]
    if not vague and NAMES.isdisjoint(roles.values()):
        vague = [
            sketch
            for sketch in sketches
            if sketch.role == Role.TEXT and sketch.heading.role is None and share(sketch.glance, _WORDS) > 0.8
        ]
    sexes = [sketch for sketch in sketches if 0.4 < sketch.chance < 0.65 and sketch.few_values]

    def looks_given(sketch: Sketch) -> float:
        tells_sex = any(determines(sketch, sex, purity=0.7) for sex in sexes)
        return _with_listed_names(sketch.glance) + 0.5 * tells_sex

    family = next((sketch for sketch in sketches if sketch.role == Role.FAMILY), None)
    alone = len(vague) == 1 and NAMES.isdisjoint(roles.values())
    for sketch in list(vague):
        if _is_whole_name(sketch, family, alone):
            roles[sketch] = Role.FULL_NAME
            vague = [other for other in vague if other is not sketch and other.role == Role.SOME_NAME]
    if vague and Role.GIVEN not in roles.values():
        best = max(vague, key=looks_given)
        beside_family = best.role == Role.SOME_NAME and (len(vague) > 1 or Role.FAMILY in roles.values())
        if beside_family or looks_given(best) > 0.35:
            roles[best] = Role.GIVEN
            vague.remove(best)
    named = Role.GIVEN in roles.values()
    for sketch in sorted(vague, key=lambda sketch: -sketch.information):
        if sketch.role == Role.SOME_NAME or (named and Role.FAMILY not in roles.values()):
            roles[sketch] = Role.FAMILY
    initials = next((sketch for sketch in sketches if sketch.role == Role.INITIALS), None)
    given = next((sketch for sketch, role in roles.items() if role == Role.GIVEN), None)
    if initials and not given and Role.FULL_NAME not in roles.values():
        roles[initials] = Role.GIVEN
    elif (
        initials
        and given
        and share(zip(initials.cells, given.cells, strict=True), lambda row: row[0][:1] not in row[1][:1])
        > 0.4 * initials.filled
    ):
        roles[initials] = Role.MIDDLE
    return [sketch.with_role(role) for sketch, role in roles.items()]


def _is_whole_name(sketch: Sketch, family: Sketch | None, alone: bool) -> bool:
    """`alone`: the file has no other column that could be a name."""
    if family:
        return (
            share(zip(family.cells, sketch.cells, strict=True), lambda row: row[0] in row[1]) > 0.8
            and sketch.filled > 0.2
        )
    several = share(sketch.glance, lambda value: " " in value or "," in value or "." in value)
    unspaced = share(sketch.glance, lambda value: 1 < len(value) < 7 and is_east_asian(value))
    if sketch.role == Role.SOME_NAME:
        return several > (0.4 if alone else 0.75) or (alone and unspaced > 0.75)
    # With no heading to go by, whole names are nearly all different, yet made of words that recur.
    starts = {value[:1] if unspaced > 0.75 else value.split()[0] for value in sketch.counts}
    return max(several, unspaced) > 0.75 and sketch.chance < 0.002 and len(starts) < 0.7 * len(sketch.counts)
