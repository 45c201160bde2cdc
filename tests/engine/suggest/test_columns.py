import itertools
import random
import zlib

import jellyfish
import numpy as np
import pytest

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings import Settings, from_toml, to_toml
from linkreview.core.settings.fields_and_passes import Field, LeftOut, Pass
from linkreview.core.settings.files import FileSettings
from linkreview.engine.records.prepare import prepare
from linkreview.engine.records.table import Table
from linkreview.engine.suggest.columns import suggest_columns
from tests.engine.suggest.made_up import (
    STATES,
    USUAL,
    field_of,
    kinds,
    people,
    reasons,
    sex,
    suggested,
    table,
    two_groups,
)

USUAL_KINDS = {
    ("Vorname", "~", "Vorname"): "given_name",
    ("Name", "~", "Name"): "family_name",
    ("Geburtsdatum", "~", "Geburtsdatum"): "date",
    ("Geschlecht", "~", "Geschlecht"): "sex",
    ("PLZ", "~", "PLZ"): "postcode",
}


def sometimes(every, value, otherwise):
    return lambda person: value if int(person["tax"]) % every == 0 else otherwise(person)


def counter(prefix=""):
    numbers = itertools.count(1)
    return lambda _: f"{prefix}{next(numbers)}"


@pytest.mark.parametrize("count", [1, 30, 900])
def test_german_headings_at_any_size(count):
    settings, _ = suggested(count=count)
    assert kinds(settings) == USUAL_KINDS
    assert field_of(settings, "Vorname").swaps_with == "Name"
    assert all(field.why for field in settings.fields)
    assert from_toml(to_toml(settings)) == settings


def test_columns_pair_across_languages_and_date_layouts():
    french = {
        "code_postal": "postcode",
        "nom": "family",
        "prénom": "given",
        "jour_naissance": lambda p: p["born"].day,
        "mois_naissance": lambda p: p["born"].strftime("%b").upper(),
        "année_naissance": lambda p: p["born"].year,
        "sexe": lambda p: "Homme" if p["male"] else "Femme",
    }
    settings, _ = suggested(USUAL | {"Geburtsdatum": lambda p: p["born"].strftime("%d.%m.%Y")}, french)
    assert kinds(settings) == {
        ("Vorname", "~", "prénom"): "given_name",
        ("Name", "~", "nom"): "family_name",
        ("Geburtsdatum", "~", "année_naissance", "mois_naissance", "jour_naissance"): "date",
        ("Geschlecht", "~", "sexe"): "sex",
        ("PLZ", "~", "code_postal"): "postcode",
    }
    assert settings.b.recodes[0].table == {"Homme": "m", "Femme": "w"}


def test_meaningless_headings_in_another_order_pair_by_their_values():
    hows = ["given", "family", "born", sex, "postcode", "state", "tax"]
    order = [3, 0, 6, 5, 1, 4, 2]
    settings, _ = suggested(
        {f"V{n}": how for n, how in enumerate(hows)}, {f"V{n}": hows[old] for n, old in enumerate(order)}
    )
    assert {(field.a, field.b) for field in settings.fields} == {
        ((f"V{old}",), (f"V{n}",)) for n, old in enumerate(order)
    }
    assert [field.kind for field in settings.fields[:3]] == ["given_name", "family_name", "date"]


def test_files_of_codes_keep_every_column():
    rng = random.Random(3)
    sizes = [2, 3, 5, 5, 8, 8, 12, 31, 40, 300]
    rows = [[str(rng.randrange(size) + 1) for size in sizes] for _ in range(1500)]
    a, b = (
        Table.of("f", {f"q{n}": cells for n, cells in enumerate(zip(*part, strict=True))})
        for part in (rows[:1000], rows[500:])
    )
    settings, _ = suggest_columns(a, b, Settings(), Progress())
    assert kinds(settings) == {(f"q{n}", "~", f"q{n}"): "code" for n in range(len(sizes))}
    assert not any(field.missing for field in settings.fields)
    assert settings.a.recodes == settings.b.recodes == settings.a.id == ()


def test_whole_names_and_addresses_are_compared_with_their_parts():
    settings, _ = suggested(
        {"first": "given", "surname": "family", "street": "street", "house_no": "house", "dob": "born"},
        {"name": lambda p: f"{p['given']} {p['family']}", "address": lambda p: f"{p['street']} {p['house']}"}
        | {"birth_date": "born"},
    )
    assert kinds(settings) == {
        ("first", "~", "given name"): "given_name",
        ("surname", "~", "family name"): "family_name",
        ("street", "house_no", "~", "address"): "address",
        ("dob", "~", "birth_date"): "date",
    }
    assert (settings.a.household, settings.b.household) == (("house_no", "street"), ("address",))


EXTRAS = {
    "copy": "family",
    "copy in capitals": lambda p: p["family"].upper(),
    "initial": lambda p: p["given"][0],
    "initials": lambda p: p["given"][0] + p["family"][0],
    "soundex": lambda p: jellyfish.soundex(p["family"]),
    "hash": lambda p: zlib.crc32(p["family"].encode()),
    "hash of both names": lambda p: zlib.crc32((p["given"] + p["family"]).encode()),
    "joined": lambda p: f"{p['family']}, {p['given']}",
    "match key": lambda p: p["family"][:3] + p["given"][:2] + p["postcode"],
    "age": lambda p: 2021 - p["born"].year - (p["born"].month > 3),
    "year": lambda p: p["born"].year,
    "birth month": lambda p: p["born"].month,
    "date again": lambda p: p["born"].strftime("%d/%m/%Y"),
    "district": "district",
    "label": lambda p: "männlich" if p["male"] else "weiblich",
    "constant": lambda p: "DE",
    "empty": lambda p: "",
}


@pytest.mark.parametrize("how", EXTRAS)
def test_a_copied_or_derived_column_changes_no_field(how):
    heading = how if how in ("age", "year") else "extra"
    settings, _ = suggested({heading: EXTRAS[how]} | USUAL)
    assert kinds(settings) == USUAL_KINDS
    assert heading in reasons(settings)


@pytest.mark.parametrize("how", ["soundex", "joined", "initials"])
def test_a_derived_column_is_seen_through_a_heading_that_calls_it_a_name(how):
    assert kinds(suggested(USUAL | {f"surname_{how}": EXTRAS[how]})[0]) == USUAL_KINDS


def test_repeated_records_do_not_make_everything_follow_from_an_identifier():
    columns = USUAL | {"ssn": "tax", "status": "state"}
    file = table("f", people(150) * 2, **columns)
    assert [field.name for field in suggest_columns(file, file, Settings(), Progress())[0].fields] == list(columns)


def test_empty_and_constant_columns_are_warned_of_by_name():
    _, warnings = suggested(
        USUAL | {"Land": lambda p: "DE", "Tel": "tax"}, USUAL | {"Land": lambda p: "DE", "Tel": lambda p: ""}
    )
    assert set(warnings) == {
        "Column 'Land' is left out. It is constant.",
        "Column 'Tel' is left out. It is empty in b.csv.",
        "Column 'Tel' of a.csv, with 900 phone numbers, is left out. The other file has nothing to compare it with.",
    }


def test_numberings_are_ids_but_no_evidence_and_a_tax_number_is_evidence():
    def columns(prefix):
        homes = {}
        own = {"lfd_nr": counter(prefix), "hh_id": lambda p: homes.setdefault(p["home"], len(homes)), "n": counter()}
        return USUAL | own | {"Steuer-ID": "tax"}

    settings, warnings = suggested(columns("A"), columns("B"))
    assert (settings.a.id, settings.a.household, warnings) == (("lfd_nr",), ("hh_id",), ())
    assert kinds(settings) == USUAL_KINDS | {("Steuer-ID", "~", "Steuer-ID"): "identifier"}


def test_an_id_of_household_and_person_number():
    seen = {}
    within = lambda p: next(seen.setdefault(p["home"], itertools.count(1)))  # noqa: E731
    file = table("a.csv", people(300), hid="home", pernum=within, **USUAL)
    assert suggest_columns(file, file, Settings(), Progress())[0].a.id == ("hid", "pernum")


def test_placeholders_are_found_and_the_surname_null_is_not_one():
    rare_names = iter(["Null", "NULL", "Na", "NA", "None", "Nan"] * 2)
    settings, warnings = suggested(
        {
            "forename": sometimes(20, "UNKNOWN", lambda p: p["given"]),
            "middle name": sometimes(3, "NA", lambda p: p["street"]),
            "surname": lambda p: next(rare_names, p["family"]),
            "dob": sometimes(3, "01/01/1900", lambda p: p["born"].strftime("%d/%m/%Y")),
            "status": sometimes(9, "99", lambda p: p["state"] + 1),
            "postcode": sometimes(10, "8888", lambda p: p["postcode"]),
            "phone": sometimes(15, "000 000 0000", lambda p: "0" + p["tax"][1:]),
            "house_no": sometimes(40, "NULL", sometimes(41, ".", lambda p: p["house"])),
        }
    )
    assert {field.name: field.missing for field in settings.fields} == {
        "forename": ("UNKNOWN",),
        "middle name": ("NA",),
        "surname": (),
        "dob": ("1900-01-01",),
        "status": ("99",),
        "postcode": ("8888",),
        "phone": ("000 000 0000",),
        "house_no": (".", "NULL"),
    }
    assert any("'dob'" in warning and "1900-01-01" in warning for warning in warnings)


@pytest.mark.parametrize("heading", ["Familienstand", "x17"])
def test_different_codes_are_recoded_from_records_that_match(heading):
    a = USUAL | {"marital": lambda p: STATES[p["state"]]}
    b = USUAL | {"Geschlecht": lambda p: 1 + p["male"], heading: lambda p: 4 - p["state"]}
    settings, _ = suggested(a, b)
    assert {recode.column: recode.table for recode in settings.b.recodes} == {
        "Geschlecht": {"1": "w", "2": "m"},
        heading: {"4": "ledig", "3": "verheiratet", "2": "geschieden", "1": "verwitwet"},
    }


def test_the_same_codes_meaning_opposite_things_are_recoded():
    settings, _ = suggested(
        USUAL | {"Geschlecht": lambda p: 2 - p["male"]}, USUAL | {"Geschlecht": lambda p: 1 + p["male"]}
    )
    assert settings.b.recodes[0].table == {"1": "2", "2": "1"}


@pytest.mark.parametrize(
    "other",
    [
        {"age": lambda p: 2021 - p["born"].year},
        {
            "age_at_entry": lambda p: 20 + p["state"],
            "entry_date": lambda p: f"{p['born'].year + 20 + p['state']}-06-15",
        },
        {"birth_year": lambda p: p["born"].year},
    ],
)
def test_a_year_of_birth_is_derived_where_the_files_differ(other):
    names = {"Vorname": "given", "Name": "family", "PLZ": "postcode"}
    group_a, group_b = two_groups()
    a, b = table("a", group_a, **names, dob="born"), table("b", group_b, **names, **other)
    settings, _ = suggest_columns(a, b, Settings(), Progress())
    year = next(field for field in settings.fields if field.kind == "number")
    for file, given, columns, group in ((a, settings.a, year.a, group_a), (b, settings.b, year.b, group_b)):
        assert prepare(file, given).compared[columns[0]].cells().tolist() == [str(p["born"].year) for p in group]


def test_lists_in_a_cell():
    emails = sometimes(3, "a@x.org; b@x.org", lambda p: f"u{p['tax']}@post.de")
    field = field_of(suggested(USUAL | {"contact": emails})[0], "contact")
    assert (field.kind, field.list_separator) == ("email", ";")


def test_what_the_analyst_gave_stands():
    fields = (Field("n", ("Name",), ("Name",), "text", missing=("x",)), Field("v", ("Vorname",), ("Vorname",)))
    given = Settings(fields=fields, a=FileSettings(id=(), household=("PLZ",)))
    settings, _ = suggested(settings=given)
    assert settings.fields == (fields[0], fields[1].replace(kind="given_name", missing=()))
    assert settings.a.household == ("PLZ",)
    assert suggested(settings=settings)[0] == settings
    without, _ = suggested(settings=Settings(left_out=(LeftOut("a", "PLZ", "Not to be used."),)))
    assert reasons(without) == {"PLZ": "Not to be used."}


def test_a_field_on_a_missing_column_and_files_with_nothing_in_common_are_refused():
    with pytest.raises(InputError, match=r"a\.csv has no column 'Ort'"):
        suggested(settings=Settings(fields=(Field("Ort", ("Ort",), ("PLZ",)),)))
    with pytest.raises(InputError, match="no columns that can be compared"):
        suggested({"Vorname": "given"}, {"Geburtsdatum": "born"})


def test_row_order_changes_nothing():
    columns = USUAL | {"status": sometimes(700, "99", lambda p: p["state"]), "street": "street", "n": "house"}
    a, b = (table("f", group, **columns) for group in two_groups(5000))
    order = np.random.default_rng(1).permutation(5000)
    shuffled = [Table.of("f", {name: column.cells(order) for name, column in t.columns.items()}) for t in (a, b)]
    assert suggest_columns(*shuffled, Settings(), Progress()) == suggest_columns(a, b, Settings(), Progress())


def test_a_survey_of_one_district_keeps_the_district():
    census = people(20_000)
    survey = [person for person in census if person["district"] == "D2"][:60]
    columns = {"Vorname": "given", "Name": "family", "Geschlecht": sex, "Bezirk": "district"}
    settings, _ = suggest_columns(table("s", survey, **columns), table("c", census, **columns), Settings(), Progress())
    assert [field.name for field in settings.fields] == list(columns)


def test_a_pass_may_name_a_shared_column_that_is_no_evidence():
    settings, _ = suggested(USUAL | {"Bezirk": "district"}, settings=Settings(passes=(Pass(("Bezirk",)),)))
    assert field_of(settings, "Bezirk").use == "block"
