"""Ways in which real files hold names, births and contacts, each of which once gave wrong links."""

import datetime
import random
from collections import Counter

import numpy as np
import pytest

from linkreview.core.progress import Progress
from linkreview.core.settings import Settings, from_toml, to_toml
from linkreview.duplicates.detection import find_duplicates
from linkreview.engine.compare.encode import encode
from linkreview.engine.records.prepare import prepare_both
from linkreview.engine.records.table import Table
from linkreview.engine.suggest.columns import suggest_columns
from linkreview.engine.suggest.passes import suggest_passes
from tests.engine.compare.made import record_keys
from tests.engine.model.outcomes import linked
from tests.engine.suggest.made_up import MEN, STATES, people, reasons, sex, table

PEOPLE = people(500)
PARTS = {"first_name": "given", "last_name": "family"}
REST = {"sex": sex, "dob": "born", "postcode": "postcode"}
ROWS = np.arange(len(PEOPLE))


def some(every, how, otherwise=""):
    """`how` for one person in `every`, and `otherwise` for the rest: each a key, a function or a constant."""

    def cell(person):
        chosen = how if int(person["tax"]) % every == 0 else otherwise
        return chosen(person) if callable(chosen) else person.get(chosen, chosen)

    return cell


def whole(person):
    return f"{person['given']} {person['family']}"


class Compared:
    """Two files of the same people in the same order, with every setting suggested."""

    def __init__(self, columns_a, columns_b=None, persons=PEOPLE):
        a, b = table("a.csv", persons, **columns_a), table("b.csv", persons, **(columns_b or columns_a))
        self.settings, warnings = suggest_columns(a, b, Settings(), Progress())
        self.records = prepare_both(a, b, self.settings)
        self.comparison = encode(*(own.compared for own in self.records), self.settings, Progress())
        self.warnings = " ".join([*warnings, *self.comparison.warnings])
        assert from_toml(to_toml(self.settings)) == self.settings

    def field(self, kind):
        (found,) = (field for field in self.comparison.fields if field.kind == kind)
        return found

    def levels(self, kind, a=None, b=None):
        """How many true pairs, or pairs of these rows, are at each level of the one field of this kind."""
        field, rows = self.field(kind), np.arange(self.comparison.n_a)
        levels = self.comparison.levels(rows if a is None else a, rows if b is None else b)
        return Counter(np.array(field.scale.ids)[levels[:, self.comparison.fields.index(field)]].tolist())

    def agrees(self, *kinds):
        return all(self.levels(kind).keys() == {"same"} for kind in kinds)


@pytest.mark.parametrize("whole_name", [whole, lambda p: f"{p['family']} {p['given']}"])
def test_the_new_tenants_of_a_home_are_not_linked_to_the_old(whole_name):
    others = people(len(PEOPLE), seed=2)
    later = [
        old if old["home"] % 10 < 3 else old | {"given": new["given"], "family": new["family"], "male": new["male"]}
        for old, new in zip(PEOPLE, others, strict=True)
    ]
    columns = {"name": whole_name, "sex": sex, "address": lambda p: f"{p['house']} {p['street']}", "zip": "postcode"}
    stayed = [(row, row) for row in ROWS if later[row] is PEOPLE[row]]
    assert linked(table("a", PEOPLE, **columns), table("b", later, **columns), stayed).errors <= 12


def test_namesakes_with_another_birth_date_and_postcode_are_not_linked():
    only_a, only_b = people(500, seed=3), people(500, seed=4)
    assert len(set(map(whole, only_a)) & set(map(whole, only_b))) > 8
    a, b = (table("f", PEOPLE + own, name=whole, **REST) for own in (only_a, only_b))
    assert linked(a, b, np.column_stack([ROWS, ROWS])).errors <= 3


def test_a_title_tells_sex_and_is_no_part_of_the_name():
    def titled(letters):
        return {"name": lambda p: f"{'Mr' if p['male'] else 'Mrs'} {p['given'][:letters]} {p['family']}", "dob": "born"}

    found = Compared(titled(99), titled(1))
    assert found.agrees("sex", "family_name") and found.levels("given_name").keys() == {"initial"}
    men, women = (np.flatnonzero([p["male"] == male for p in PEOPLE])[:99] for male in (True, False))
    assert found.levels("sex", men, women).keys() == {"different"}


@pytest.mark.parametrize(
    "columns",
    [
        PARTS | {"suffix": "suffix"},
        PARTS | {"last_name": lambda p: f"{p['family']} {p['suffix']}".strip()},
        {"name": lambda p: f"{whole(p)}, {p['suffix']}.".strip(", .")},
    ],
)
def test_senior_and_junior_differ_in_their_suffix_alone(columns):
    persons = [
        p | {"suffix": suffix}
        for suffix, group in (("Sr", PEOPLE[:20]), ("Jr", PEOPLE[:20]), ("", PEOPLE[20:]))
        for p in group
    ]
    found, fathers = Compared(columns | REST, persons=persons), np.arange(20)
    assert found.levels("suffix", fathers, fathers + 20) == {"different": 20}
    assert found.levels("family_name", fathers, fathers + 20) == {"same": 20}
    assert found.agrees("suffix")


def test_initials_meet_given_names_and_a_particle_joins_its_family_name():
    particle = some(3, "van der", some(4, "de", some(5, "ten")))
    a = {"voornaam": "given", "tussenvoegsel": particle, "achternaam": "family"}
    b = {"voorletters": lambda p: p["given"][0] + ".", "achternaam": lambda p: f"{particle(p)} {p['family']}".strip()}
    found = Compared(a | REST, b | REST)
    assert found.levels("given_name").keys() == {"initial"} and found.agrees("family_name")


def test_codes_that_look_like_titles_or_particles_stay_codes():
    codes = {"country": some(7, "BE", some(9, "CH", "FR")), "language": some(11, "fr", some(13, "it", "de"))}
    assert [field.kind for field in Compared(PARTS | REST | codes).settings.fields[-2:]] == ["code", "code"]


def test_numbered_areas_are_no_addresses():
    assert Compared(PARTS | REST | {"cluster": lambda p: f"Area {p['house']}"}).settings.fields[-1].kind == "code"


def test_a_chain_of_fathers_names_that_stops_short_has_no_family_name():
    men = [p | {"father": MEN[p["home"] % 16], "grandfather": MEN[p["home"] % 13]} for p in PEOPLE]

    def chain(family):
        return {"name": lambda p: f"{p['given']} {p['father']} {p['grandfather']} {family(p)}".strip()} | REST

    found = Compared(chain(some(1, "family")), chain(some(4, "", "family")), men)
    assert found.levels("family_name").keys() == {"same", "missing"} and found.agrees("middle_name")


def phone(person, line=1):
    return f"0{line}{person['tax'][2:]}"


def address(person):
    return f"{person['house']} {person['street']}"


@pytest.mark.parametrize(
    ("kind", "own", "usual", "other"),
    [
        ("family_name", "last_name", "family", lambda p: p["street"]),
        ("address", "address", address, lambda p: f"{p['tax'][-3:]} Neustraße"),
        ("phone", "phone", phone, lambda p: phone(p, 7)[::-1].zfill(11)),
    ],
)
def test_the_best_alternative_counts_under_any_heading_and_is_blocked_on(kind, own, usual, other):
    a = PARTS | REST | {own: usual}
    found = Compared(a, a | {own: some(4, other, usual), "x7": some(4, usual)})
    field, changed = found.field(kind), [int(p["tax"]) % 4 == 0 for p in PEOPLE]
    assert field.settings.or_b == (("x7",),) and found.agrees(kind)
    assert field.groups_used(ROWS, ROWS).tolist() == [[0] * len(ROWS), changed]
    keys_a, keys_b = (record_keys(found.comparison, [f"{own}:alternative_in_b"], side, ROWS) for side in "ab")
    assert (keys_a == keys_b).tolist() == changed


def test_large_files_get_a_pass_for_the_alternative(monkeypatch):
    monkeypatch.setattr("linkreview.engine.suggest.passes._UNBLOCKED_COMPARISONS", 0)
    found = Compared(
        PARTS | REST, PARTS | REST | {"last_name": some(4, "street", "family"), "born_as": some(4, "family")}
    )
    assert "last_name:alternative_in_b" in [own.keys[0] for own in suggest_passes(found.comparison, Progress())]


def test_two_phones_in_each_file_are_one_field_if_they_are_mixed_up():
    a = PARTS | REST | {"phone": phone, "mobile": lambda p: phone(p, 7)}
    assert Compared(a, a | {"phone": some(3, a["mobile"], phone), "mobile": some(3, phone, a["mobile"])}).agrees(
        "phone"
    )


def test_someone_elses_name_is_no_alternative_and_is_not_dropped_in_silence():
    found = Compared(PARTS | REST, PARTS | REST | {"mother_surname": lambda p: PEOPLE[int(p["tax"]) % 500]["family"]})
    assert found.field("family_name").settings.or_b is None
    assert "Column 'mother_surname' of b.csv, with 500 family names, is left out" in found.warnings


def in_scripts(given, family):
    """People whose names are pairs of spellings."""
    rng = random.Random(1)
    given, family = ([pair.split("=") for pair in pairs.split(", ")] for pairs in (given, family))
    return [p | {"given": rng.choice(given), "father": rng.choice(given), "family": rng.choice(family)} for p in PEOPLE]


@pytest.mark.parametrize(
    ("given", "family", "own", "latin"),
    [
        (
            "수영=Soo-young, 동민=Dong-min, 희정=Hee-jung, 기성=Ki-sung, 우진=Woo-jin, 준호=Joon-ho",
            "김=Kim, 이=Lee, 박=Park, 최=Choi, 정=Jung, 윤=Yoon, 임=Lim, 남궁=Namgung",
            "{2}{0}",
            "{0} {2}",
        ),
        (
            "محمد=Mohammed, عبد الرحمن=Abdel Rahman, عبدالله=Abdullah, فاطمة=Fatima, إبراهيم=Ibrahim, يوسف=Yousef, "
            "خالد=Khaled, علي=Ali, نور الدين=Nour El-Din, عائشة=Aisha",
            "الخطيب=Al-Khatib, أبو عمار=Abu Ammar, قاسم=Qassem, النجار=Alnajjar, حجازي=Hijazi, الشريف=El Sherif",
            "{0} {1} {2}",
            "{0} {1} {2}",
        ),
        (
            "דוד=David, שרה=Sarah, משה=Moshe, יצחק=Yitzhak, רחל=Rachel, אברהם=Avraham",
            "לוי=Levi, מזרחי=Mizrahi, פרץ=Peretz, ביטון=Biton, פרידמן=Friedman",
            "{0} {2}",
            "{0} {2}",
        ),
        (
            "Юлия=Julia, Алексей=Alexei, Михаил=Mikhail, Дмитрий=Dmitry, Татьяна=Tatiana",
            "Иванов=Ivanoff, Хрущев=Khrushchev, Достоевский=Dostoyevsky, Смирнов=Smirnov",
            "{2} {0}",
            "{0} {2}",
        ),
        (
            "伟=Wei, 秀英=Xiuying, 建国=Jian Guo, 丽=Li, 志强=Zhi-qiang",
            "王=Wang, 张=Zhang, 欧阳=Ouyang, 李=Li",
            "{2}{0}",
            "{2} {0}",
        ),
    ],
    ids=["hangul", "arabic", "hebrew", "cyrillic", "chinese"],
)
def test_names_are_compared_across_scripts(given, family, own, latin):
    def columns(form, script):
        return {"name": lambda p: form.format(*(p[part][script] for part in ("given", "father", "family")))} | REST

    found = Compared(columns(own, 0), columns(latin, 1), in_scripts(given, family))
    assert found.agrees("given_name", "family_name")
    assert len(found.field("family_name").values.texts) == family.count("=") + 1


def test_arabic_compounds_with_and_without_their_space_and_a_dropped_part():
    persons = in_scripts(
        "عبد الله=عبدالله, عبد الرحمن=عبدالرحمن, أحمد=احمد, فاطمة=فاطمه", "أبو عمار=ابوعمار, حسين=حسين"
    )
    a = {"name": lambda p: f"{p['given'][0]} {p['father'][0]} محمود {p['family'][0]}"}
    found = Compared(a | REST, {"name": lambda p: f"{p['given'][1]} {p['father'][0]} {p['family'][1]}"} | REST, persons)
    assert found.levels("given_name").keys() == found.levels("family_name").keys() == {"same", "respelled"}
    assert found.levels("middle_name").keys() == {"part"}


def test_a_baby_with_no_name_and_a_title_alone_have_no_given_name():
    found = Compared(PARTS | REST, PARTS | REST | {"first_name": some(2, "Baby Boy A", some(3, "MRS", "given"))})
    levels = found.levels("given_name")
    assert levels.keys() == {"same", "missing"} and f"{levels['missing']} values of b.csv" in found.warnings


def test_a_surname_in_the_forename_box_with_the_surname_blank_is_a_swap():
    slipped = PARTS | REST | {"first_name": some(20, "family", "given"), "last_name": some(20, "", "family")}
    for a, b in ((PARTS | REST, slipped), (slipped, PARTS | REST)):
        assert Compared(a, b).levels("given_name").keys() == {"same", "swapped"}


def test_a_variant_is_learned_from_other_links_and_never_from_its_own():
    rare = {id(PEOPLE[0]): "Pepeta", id(PEOPLE[1]): "Pepeta"}
    a = PARTS | REST | {"first_name": lambda p: "Josefa" if id(p) in rare else some(50, "Pablo", "given")(p)}
    found = Compared(a, a | {"first_name": lambda p: rare.get(id(p)) or some(50, "Quim", "given")(p)})
    assert found.levels("given_name", ROWS[2:], ROWS[2:]).keys() == {"same", "variant"}
    assert found.levels("given_name", ROWS[:2], ROWS[:2]) == {"different": 2}


def day_number(day):
    return (day - datetime.date(1899, 12, 30)).days


def read_month_first(person):
    born = person["born"]
    return day_number(born.replace(month=born.day, day=born.month)) if born.day <= 12 else born.strftime("%d/%m/%Y")


@pytest.mark.parametrize(
    "written",
    [
        some(3, lambda p: day_number(p["born"]), lambda p: p["born"].strftime("%d/%m/%Y")),
        read_month_first,
        lambda p: f"{p['born']:%d/%m}/{p['born'].year + 543}",
        lambda p: f"{p['born'].year + 11}-{p['born']:%m-%d}",
    ],
    ids=["day numbers", "day numbers with day and month swapped", "Buddhist era", "another era"],
)
def test_dates_are_read_however_they_were_saved(written):
    assert Compared(PARTS | REST, PARTS | REST | {"dob": written}).levels("date").keys() <= {"same", "both_new_year"}


def test_two_digit_years_take_the_century_that_the_other_file_shows():
    persons = [p | {"born": p["born"] - datetime.timedelta(24_000)} for p in PEOPLE]
    found = Compared(
        PARTS | REST, PARTS | REST | {"dob": lambda p: f"{p['born']:%d/%m}/{p['born'].year % 100:02}"}, persons
    )
    assert found.levels("date").keys() <= {"same", "both_new_year"}


def test_years_of_another_era_are_shifted():
    a = PARTS | {"postcode": "postcode", "birth_year": lambda p: p["born"].year}
    assert Compared(a, a | {"birth_year": lambda p: p["born"].year + 543}).field("number").settings.shift == 543


@pytest.mark.parametrize("filler", ["9999-99-99", "00/00/0000", "nie podano"])
def test_a_filler_in_a_third_of_the_dates_is_a_blank(filler):
    found, blank = (Compared(PARTS | REST | {"dob": some(3, cell, "born")}) for cell in (filler, ""))
    assert found.levels("date") == blank.levels("date") and "'dob'" in found.warnings


def test_age_fills_in_for_a_blank_date_and_is_not_counted_twice():
    a = PARTS | REST | {"dob": some(7, "", "born"), "age": lambda p: 2021 - p["born"].year - (p["born"].month > 3)}
    found = Compared(a, a | {"dob": some(6, "", "born")})
    assert [field.kind for field in found.comparison.fields] == ["given_name", "family_name", "sex", "date", "postcode"]
    assert found.levels("date").keys() <= {"same", "both_new_year", "only_year", "about_year"}
    undated = np.flatnonzero([int(p["tax"]) % 7 == 0 and p["born"].year > 1980 for p in PEOPLE])
    assert found.levels("date", undated, np.full(len(undated), np.argmin([p["born"] for p in PEOPLE]))).keys() == {
        "different"
    }


def test_a_whole_name_beside_its_parts_changes_nothing_but_fills_their_blanks():
    found = Compared({"name": whole} | PARTS | REST)
    assert found.settings.fields == Compared(PARTS | REST).settings.fields
    assert reasons(found.settings) == {"name": "It is made from first_name, last_name."}
    gaps = {"name": whole, "first_name": some(5, "", "given"), "last_name": some(5, "", "family")}
    assert Compared(gaps | REST, PARTS | REST).agrees("given_name", "family_name")


def test_the_last_four_digits_agree_with_the_whole_number():
    found = Compared(PARTS | REST | {"ssn": "tax"}, PARTS | REST | {"ssn_last4": lambda p: p["tax"][-4:]})
    assert found.levels("identifier").keys() == {"last_four"}


@pytest.mark.parametrize("unknown", ["Unknown", "Not stated", "9"])
def test_unknown_in_one_files_codes_is_missing_and_is_never_recoded(unknown):
    a = PARTS | REST | {"marital": lambda p: STATES[p["state"]]}
    found = Compared(a, a | {"marital": lambda p: unknown if p["state"] == 3 and p["male"] else p["state"] + 1})
    assert found.levels("code").keys() == {"same", "missing"}
    assert unknown not in found.settings.b.recodes[0].table


@pytest.mark.parametrize("count", [61, 200])
def test_past_the_limit_on_fields_the_most_telling_are_kept(count):
    rng = np.random.default_rng(1)
    codes = {f"q{n}": rng.integers(1, 3 + n // 40, 120).astype(str).tolist() for n in range(count)}
    a, b = (Table(name, {**Table.of("", codes).columns, **table("", PEOPLE[:120], **PARTS).columns}) for name in "ab")
    settings, warnings = suggest_columns(a, b, Settings(), Progress())
    names = [field.name for field in settings.fields]
    assert len(names) == 60 and {"first_name", "last_name", f"q{count - 1}"} <= set(names)
    assert f"{count - 58} in all" in " ".join(warnings)
    assert len(encode(a, b, settings, Progress()).fields) == 60


def test_one_record_repeated_thirty_times_is_found():
    file = table("f", [*people(570), *people(1, seed=9) * 30], **PARTS, **REST, ssn="tax", phone=phone)
    found = find_duplicates(file, Settings(), "a", Progress())
    assert (found.pairs[found.probability > 0.5] >= 570).all(axis=1).sum() == 30 * 29 // 2
