"""A small file with people entered twice, and relatives who must stay apart."""

import datetime

from linkreview.core.settings import Settings
from linkreview.core.settings.review import ReviewSettings
from tests.engine.suggest.made_up import people, sex, table

TWICE = 30
# Every likely pair is sure, so that counts do not hang on a probability's second decimal.
NARROW_BAND = Settings(review=ReviewSettings(high=0.5))
COLUMNS = {
    "first_name": "given",
    "last_name": "family",
    "sex": sex,
    "born": "born",
    "address": lambda person: f"{person['street']} {person['house']}",
    "postcode": "postcode",
}


def file_with_repeats(count=600, with_id=True):
    """The table, and its true pairs of rows. The last ten rows are five pairs of relatives."""
    everyone = people(count, seed=2)
    slips = [{}, {"born": ""}, {"postcode": ""}]
    again = []
    for number, person in enumerate(everyone[: 10 * TWICE : 10]):
        typo = {"family": person["family"][:-1]} if number % 2 else {}
        again.append(person | slips[number % 3] | typo)
    relatives = []
    for number, (one, other, years) in enumerate(
        [("Anna", "Lena", 0), ("Ella", "Emma", 0), ("Daniel", "Daniela", 0), ("Karl", "Karl", 30), ("Tim", "Max", 2)]
    ):
        first = everyone[0] | {"family": f"Zwilling{'abcde'[number] * 3}", "house": 90 + number, "given": one}
        born = datetime.date(1960, 3, 4 + number)
        relatives += [first | {"born": born}, first | {"given": other, "born": born.replace(year=1960 + years)}]
    rows = [person | {"id": f"p{row:04}"} for row, person in enumerate(everyone + again + relatives)]
    columns = {"id": "id"} | COLUMNS if with_id else COLUMNS
    return table("people.csv", rows, **columns), {(10 * number, count + number) for number in range(TWICE)}
