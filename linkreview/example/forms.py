"""Writing the true people down as the columns of one file."""

import numpy as np

from linkreview.core.arrays import Ints, unique_inverse
from linkreview.engine.records.table import Column, Table
from linkreview.example.population import CENSUS_DAY, DWELLINGS_PER_STREET, Population
from linkreview.example.slips import Scribe, replacing
from linkreview.example.words import Language

_POSTCODE_LETTERS = "ABDEFGHJLNPQRSTUWXYZ"
_FEWEST_POSTCODES = 12


def fill_in(people: Population, who: Ints, dwelling: Ints, words: Language, scribe: Scribe) -> dict[str, Column]:
    """The forms of the people `who`, each living in the matching entry of `dwelling`."""
    female, age = people.female[who], people.age[who]
    given, family = _names(people, who, words, scribe)
    sex = Column((female ^ scribe.slips(0.004)).astype(np.int32), np.array(["M", "F"], dtype=object))
    return {
        "first_name": given,
        "last_name": family,
        "sex": scribe.blank(sex, 0.01),
        "birth_date": scribe.blank(scribe.dates(CENSUS_DAY - (age * 365.25).astype(np.int64)), 0.04),
        "address": _addresses(people, dwelling, words, scribe),
        "postcode": scribe.blank(scribe.mistype(_postcodes(people, dwelling, words), 0.015), 0.015),
        "occupation": scribe.blank(_occupations(people, who, words, scribe), 0.08),
    }


def _either(choice: np.ndarray, if_true: Column, if_false: Column) -> Column:
    values = np.concatenate([if_false.values, if_true.values])
    return Column(np.where(choice, if_true.codes + len(if_false.values), if_false.codes), values).mapped(values)


def _names(people: Population, who: Ints, words: Language, scribe: Scribe) -> tuple[Column, Column]:
    ranks = people.given[who]
    given = _either(people.female[who], words.female.spell(ranks), words.male.spell(ranks))
    given = scribe.change(given, 0.08, lambda name: words.nicknames.get(name, name))
    given = scribe.change(given, 0.012, lambda name: name[0])
    # Another family name altogether, as after a marriage.
    family = words.family.spell(scribe.nudge(people.family[who], 0.008, (17, 101, 263)) % len(words.family))
    given, family = (
        scribe.blank(scribe.mistype(scribe.change(names, 0.02, replacing(words.respellings)), 0.035), 0.012)
        for names in (given, family)
    )
    return scribe.swap(given, family, 0.005)


def _addresses(people: Population, dwelling: Ints, words: Language, scribe: Scribe) -> Column:
    street_number, place = np.divmod(dwelling, DWELLINGS_PER_STREET)
    street = words.street.spell(people.street[street_number])
    street = scribe.mistype(scribe.change(street, 0.1, replacing(words.abbreviations)), 0.025)
    numbers = np.maximum(1, scribe.nudge(place + 1 + street_number % 4 * 20, 0.015, (-2, -1, 1, 2, 10)))
    number = Column(numbers, np.arange(numbers.max(initial=0) + 1).astype(str).astype(object))
    parts = Table("address", {"number": number, "street": street})
    return scribe.blank(parts.joined(words.address), 0.015)


def _postcodes(people: Population, dwelling: Ints, words: Language) -> Column:
    size = max(1, min(words.households_per_postcode, len(people.dwelling) // _FEWEST_POSTCODES))
    used, codes = unique_inverse(dwelling // size, len(people.dwelling))
    spell = _lettered_postcode if words.postcode == "letters" else lambda number: f"{(1067 + number * 37) % 99991:05}"
    texts = [spell(number) for number in used.tolist()]
    return Column(codes, np.array(texts, dtype=object)).mapped(texts)


def _lettered_postcode(number: int) -> str:
    sector, unit = divmod(number, 40)
    district, sector = divmod(sector, 5)
    town, district = divmod(district, 25)
    town_letters, unit_letters = (
        "".join(_POSTCODE_LETTERS[place] for place in divmod(value % 400, 20))
        for value in (town * 47 + 189, unit * 83 + sector * 29 + district * 7)
    )
    return f"{town_letters}{district + 1} {sector + 1}{unit_letters}"


def _occupations(people: Population, who: Ints, words: Language, scribe: Scribe) -> Column:
    jobs = words.occupations.spell(scribe.nudge(people.occupation[who], 0.08, (1, 2, 5)) % len(words.occupations))
    stage = np.searchsorted([5, 19, 66], people.age[who])
    return _either(stage == 2, jobs, Column(stage, np.array(["", words.student, "", words.retired], dtype=object)))
