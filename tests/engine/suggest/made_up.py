"""Pairs of small files of German people in households, for trying suggestions on."""

import datetime
import random

from linkreview.core.progress import Progress
from linkreview.core.settings import Settings
from linkreview.engine.records.table import Table
from linkreview.engine.suggest.columns import suggest_columns

# ruff: noqa: SIM905
MEN = "Jürgen Uwe Dieter Günter Horst Jörg Klaus Wolfgang Bernd Holger Lukas Jonas Finn Torsten Sven Rüdiger".split()
WOMEN = "Ursula Renate Heike Birgit Jutta Sabine Monika Anke Silke Gudrun Leonie Katrin Bärbel Antje Ute Elke".split()
STEMS = "Stein Berg Rosen Linden Eichen Schön Grün Weiß Kirch Mühl Alt Neu Ober Unter Hoch Wald Feld Sonnen".split()
ENDINGS = "mann er bauer meier huber hofer bach thal ecker inger schmidt müller hardt ke".split()
STATES = ["ledig", "verheiratet", "geschieden", "verwitwet"]


def people(count, seed=1):
    rng = random.Random(seed)
    found = []
    while len(found) < count:
        place = rng.randrange(60)
        home = {
            "family": rng.choice(STEMS) + rng.choice(ENDINGS),
            "street": rng.choice(STEMS) + rng.choice(["straße", "weg", "gasse"]),
            "house": str(rng.randrange(1, 80)),
            "postcode": str(10115 + 137 * place),
            "district": f"D{place // 10}",
            "home": len(found),
        }
        for _ in range(rng.choice([1, 2, 2, 3, 4])):
            male = rng.random() < 0.5
            born = datetime.date(1935, 1, 1) + datetime.timedelta(rng.randrange(30_000))
            given = rng.choice(MEN if male else WOMEN)
            if rng.random() < 0.4:
                given += "-" + rng.choice(MEN if male else WOMEN)
            tax = str(rng.randrange(10**10, 10**11))
            found.append(home | {"given": given, "male": male, "born": born, "state": rng.randrange(4), "tax": tax})
    return found[:count]


def table(name, persons, /, **columns):
    """Each column is a key of the person, or a function of the person."""
    cells = {
        heading: [str(how(person) if callable(how) else person[how]) for person in persons]
        for heading, how in columns.items()
    }
    return Table.of(name, cells)


def two_groups(count=900, seed=1):
    """Two shuffled lists that share half their people."""
    everyone = people(count * 3 // 2, seed)
    a, b = everyone[:count], everyone[-count:]
    random.Random(seed).shuffle(a)
    random.Random(seed + 1).shuffle(b)
    return a, b


def sex(person):
    return "m" if person["male"] else "w"


USUAL = {"Vorname": "given", "Name": "family", "Geburtsdatum": "born", "Geschlecht": sex, "PLZ": "postcode"}


def suggested(columns_a=USUAL, columns_b=None, settings=None, count=900):
    a, b = two_groups(count)
    tables = table("a.csv", a, **columns_a), table("b.csv", b, **(columns_b or columns_a))
    return suggest_columns(*tables, settings or Settings(), Progress())


def kinds(settings):
    return {(*field.a, "~", *field.b): field.kind for field in settings.fields}


def field_of(settings, column):
    return next(field for field in settings.fields if column in field.a)


def reasons(settings, file="a"):
    return {entry.column: entry.why for entry in settings.left_out if entry.file == file}
