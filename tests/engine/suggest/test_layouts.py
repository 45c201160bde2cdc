"""The same information gives the same links, however the columns are laid out."""

import random
from functools import cache

import jellyfish
import pytest

from linkreview.engine.records.table import Table
from linkreview.example import Recipe, generate
from tests.engine.model.outcomes import linked

HEADINGS = {
    "first_name": ["Prénom", "Vorname", "名", "GivenName"],
    "last_name": ["Nom de famille", "Nachname", "姓", "SURNAME"],
    "name": ["Nom complet", "Name", "姓名", "person"],
    "sex": ["Sexe", "Geschlecht", "性别", "gender"],
    "birth_date": ["Date de naissance", "Geburtsdatum", "出生日期", "V4"],
    "year": ["Année de naissance", "Geburtsjahr", "出生年", "dob_y"],
    "month": ["Mois de naissance", "Geburtsmonat", "出生月", "dob_m"],
    "day": ["Jour de naissance", "Tag der Geburt", "出生日", "dob_d"],
    "postcode": ["Code postal", "PLZ", "邮编", "V5"],
}
WHOLE_NAMES = ["{0} {1}", "{1} {0}", "{1}, {0}", "{2} {0}", "{3} {0} {1}"]
EXTRAS = {
    "initial": lambda row: row["first_name"][:1],
    "soundex": lambda row: jellyfish.soundex(row["last_name"]),
    "copy": lambda row: row["last_name"].upper(),
    "age": lambda row: str(2021 - int(row["birth_date"][:4])) if row["birth_date"] else "",
    "match_key": lambda row: row["last_name"][:3] + row["first_name"][:2] + row["birth_date"][:4],
}


@cache
def tidy_files():
    made = generate(Recipe(size_a=900, size_b=700, overlap=0.7, noise=2.5, movers=0.3, seed=5))
    names = ("first_name", "last_name", "sex", "birth_date", "postcode")
    files = [[{name: own[name][row] for name in names} for row in range(len(own))] for own in (made.a, made.b)]
    return files, made.truth, linked(*map(as_table, files), made.truth).errors


def as_table(rows):
    return Table.of("file", {name: [row[name] for row in rows] for name in rows[0]})


def relaid(rows, extras, rng):
    rows = [row | {name: EXTRAS[name](row) for name in extras} for row in rows]
    forms, date_form = rng.choice([[], *zip(WHOLE_NAMES), WHOLE_NAMES[:3]]), rng.choice(["iso", "dmy", "parts"])
    keeps_parts, fills_blanks = not forms or rng.random() < 0.2, rng.random() < 0.5
    for row in rows:
        given, family, title = row["first_name"], row["last_name"], {"M": "Mr", "F": "Ms"}.get(row["sex"], "")
        if forms:
            row["name"] = " ".join(rng.choice(forms).format(given, family, family.upper(), title).split()).strip(", ")
        if not keeps_parts:
            del row["first_name"], row["last_name"]
        year, month, day = row["birth_date"].split("-") if row["birth_date"] else ("", "", "")
        if date_form == "parts":
            row.update(year=year, month=month.lstrip("0"), day=day.lstrip("0"))
            del row["birth_date"]
        elif date_form == "dmy" and year:
            row["birth_date"] = f"{day}.{month}.{year}"
        fillers = {"birth_date": "9999-99-99", "year": "9999", "month": "99", "day": "99", "age": "999"}
        row.update({name: fillers.get(name, "UNKNOWN") for name, cell in row.items() if fills_blanks and not cell})
    order, language = rng.sample(list(rows[0]), len(rows[0])), rng.randrange(4)
    return as_table([{HEADINGS.get(name, [name] * 4)[language]: row[name] for name in order} for row in rows])


def linked_once_relaid(seed):
    files, truth, _ = tidy_files()
    rng = random.Random(seed)
    extras = rng.sample(sorted(EXTRAS), rng.randrange(3))
    return linked(*(relaid(rows, extras, rng) for rows in files), truth)


@pytest.mark.parametrize("seed", range(8))
def test_any_layout_gives_about_the_errors_of_the_tidy_one(seed):
    assert linked_once_relaid(seed).errors <= 1.25 * tidy_files()[2] + 5
