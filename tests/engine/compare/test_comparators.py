import numpy as np
import pytest
from rapidfuzz.distance import OSA, Levenshtein

from linkreview.core.progress import Progress
from linkreview.core.settings.estimation import ModelSettings
from linkreview.engine.compare.comparators import COMPARATORS, levels_of
from linkreview.engine.compare.memos import with_memos
from tests.engine.compare.made import compared, every_pair, field, named_levels

CASES = {
    "given_name": [
        ("José", "JOSE", "same"),
        ("William", "Bill", "nickname"),
        ("Wm", "William", "nickname"),
        ("Johannes", "Hans", "nickname"),
        ("W", "William", "initial agrees"),
        ("C. C.", "Carel Christiaan", "all initials agree"),
        ("Viky", "Victoria", "nickname"),
        ("Mª", "María", "nickname"),
        ("Dr. Ann", "Ann", "same"),
        ("MRS", "Ann", "missing"),
        ("Daniel", "Danielle", "look-alike of the other sex"),
        ("Mario", "Maria", "look-alike of the other sex"),
        ("Anne Marie", "Marie-Anne", "same but for spacing, order or accents"),
        ("Olivia", "Okivia", "one typo"),
        ("Olivia", "Robert", "different"),
        ("", "", "missing"),
    ],
    "family_name": [
        ("MÜLLER", "Muller", "same"),
        ("Müller", "Mu\u0308ller", "same"),
        ("Müller", "Mueller", "same but for spacing, order or accents"),
        ("O'Neil", "ONEIL", "same"),
        ("Smith", "Smyth", "one typo, sounds the same"),
        ("Canady", "Kennedy", "similar, but for the first letter"),
        ("Shuhan", "Sheehan", "sounds alike"),
        ("Vice", "Nice", "one typo, in the first letter"),
        ("Holm", "Holzbach", "starts alike"),
        ("Garcia", "Garcia Lopez", "one is part of the other"),
        ("Null", "NULL", "same"),
        ("Smith Jr.", "Smith", "same"),
        ("Herr", "HERR", "same"),
        ("van der Wal", "van der Poelgeest", "same first letter only"),
        ("王伟", "王薇", "one typo"),
    ],
    "full_name": [
        ("Rubeus Hagrid", "Hagrid, Rubeus", "same but for spacing, order or accents"),
        ("Daniel Reed", "Danielle Reed", "look-alike of the other sex"),
        ("Bill Walker", "William Walker", "nickname"),
    ],
    "date": [
        ("1955-04-23", "23 April 1955", "same"),
        ("1955-04-03", "1955-03-04", "day and month swapped"),
        ("1955-04-23", "1955-04-28", "one digit off"),
        ("1955-04-23", "Apr 1955", "same, but one part is missing"),
        ("1955-04-23", "1955", "same year, the rest is missing"),
        ("1955-04-23", "1955-01-01", "same year, one is 1 January"),
        ("1955-01-01", "1955-01-01", "both 1 January of one year"),
        ("1955-04-23", "1956", "year within 1, the rest is missing"),
        ("1955-04", "----0423", "the one part that both have agrees"),
        ("1955-04-23", "----0523", "one of the two parts that both have agrees"),
        ("1955-04", "----0523", "too few parts to compare"),
        ("1955-04-23", "1981-11-02", "different"),
    ],
    "number": [("40", "40.0", "same"), ("40", "41", "within 1"), ("40", "44", "within 5"), ("40", "?", "missing")],
    "address": [
        ("12 North Street", "12 N. St", "same"),
        ("5 100th Avenue", "5 one hundredth ave", "same"),
        ("Hauptstraße 7", "Hauptstr. 7", "same"),
        ("12 Orchard Road", "12 Orchrad Road", "typos in the words"),
        ("12 Orchard Road", "47 Orchard Road", "same street, other number"),
    ],
    "postcode": [
        ("SW1A 2AA", "sw1a2aa", "same"),
        ("01067", "1067.0", "same"),
        ("2615", "2651", "one character differs"),
    ],
    "phone": [
        ("+44 20 7946 0123", "020 7946-0123", "same"),
        ("212-555-0100", "312-555-0100", "different"),
        ("+1 212 555 0100 x12", "(212) 555-0100", "same"),
        ("0033 6 12 34 56 78", "06 12 34 56 78", "same"),
        ("212-555-0100", "212-555-0101", "one character differs"),
        ("7946 0123", "020 7946 0123", "one is part of the other"),
        ("", "", "missing"),
    ],
    "email": [
        ("Ann@x.example", "ann@x.example", "same"),
        ("ann.lee@x.example", "annlee@y.example", "same before the @"),
    ],
    "suffix": [("Jr.", "II", "same"), ("Jr", "", "only one has a suffix"), ("Jr", "Senior", "different")],
    "identifier": [
        ("XXX-XX-0789", "123-45-0789", "the last four agree"),
        ("123-45-6789", "123456789", "same"),
        ("123456789", "123456798", "one character differs"),
    ],
    "code": [("101", "101.0", "same"), ("07", "7", "same"), ("-1", "1", "different"), ("A+", "A-", "different")],
    "long_text": [("Joins &amp; caches, in depth", "Joins & Caches in Depth", "same")],
}


@pytest.mark.parametrize("kind", CASES)
def test_levels_are_the_same_either_way_round(kind):
    left, right, expected = zip(*CASES[kind], strict=True)
    rows = range(len(left))
    for a, b in [(left, right), (right, left)]:
        comparison = compared({"x": a}, {"x": b}, field("x", kind))
        assert [names[0] for names in named_levels(comparison, rows, rows)] == list(expected)


def test_every_comparator_runs_from_same_to_different():
    for kind in COMPARATORS:
        ids, labels = zip(*((level.id, level.label) for level in levels_of(field("x", kind))), strict=True)
        assert (ids[0], ids[-1]) == ("same", "different")
        assert len(set(ids)) == len(set(labels)) == len(ids)


def random_words(seed, count):
    rng = np.random.default_rng(seed)
    return ["".join(rng.choice(list("abcde12"), rng.choice([1, 2, 4, 5, 6, 8, 20, 63]))) for _ in range(count)]


@pytest.mark.parametrize("remembered", [False, True])
def test_levenshtein_levels_match_rapidfuzz(remembered, monkeypatch):
    monkeypatch.setattr("linkreview.engine.compare.describe._SMALL_MEMO", 0)
    a, b = random_words(1, 150), [*random_words(2, 150), ""]
    comparison = compared({"x": a}, {"x": b}, field("x", "edit_distance", cuts=(0.25, 0.5, 0.7)))
    if remembered:
        comparison = with_memos(comparison, 10**9, Progress())
    assert bool(len(comparison.fields[0].memo)) == remembered
    shares = [Levenshtein.normalized_distance(x, y) - 1e-9 for x in a for y in b]
    expected = (np.searchsorted([0, 0.25, 0.5, 0.7], shares) + 1) * [y != "" for _ in a for y in b]
    assert np.array_equal(comparison.levels(*every_pair(comparison))[:, 0], expected)


def test_edit_counts_match_rapidfuzz():
    a, b = random_words(3, 150), random_words(4, 150)
    comparison = compared({"x": a}, {"x": b}, field("x", "identifier", cuts=(1, 2, 3, 5, 12)))
    expected = np.searchsorted([0, 1, 2, 3, 5, 12], [OSA.distance(x, y) for x in a for y in b]) + 1
    # The level after "same" is for a number's last four digits.
    expected += expected > 1
    expected[[x != y and min(len(x), len(y)) <= 4 and x[-4:].zfill(4) == y[-4:].zfill(4) for x in a for y in b]] = 2
    assert np.array_equal(comparison.levels(*every_pair(comparison))[:, 0], expected)


@pytest.mark.parametrize("given", ["Rubeus", "Rubues"])
def test_swapped_names_are_not_two_disagreements(given):
    fields = field("given", "given_name", swaps_with="family"), field("family", "family_name", swaps_with="given")
    a, b = {"given": ["Hagrid"], "family": ["Rubeus"]}, {"given": [given], "family": ["Hagrid"]}
    assert named_levels(compared(a, b, *fields), [0], [0]) == [["swapped with family", "swapped with given"]]


def test_the_best_pair_of_two_lists_counts():
    a = {"x": ["555 0100; 555 0188", "555 0100", ""]}
    b = {"x": ["777 9999;555 0188", "777 9999; ;555 0101", "555 0100"]}
    comparison = compared(a, b, field("x", "phone", list_separator=";"))
    assert named_levels(comparison, range(3), range(3)) == [["same"], ["one character differs"], ["missing"]]


def test_numbers_lose_the_prefixes_of_their_commonest_country():
    typed = ["+1 212 555 0100", "1-212-555-0100", "212 555 0100", "011 1 212 555 0100"]
    assert COMPARATORS["phone"].tidy(typed).tolist() == ["2125550100"] * 4


def test_placeholders_are_missing_in_any_spelling():
    a, b = {"x": ["1900-01-01", "1950-06-17", "Unknown"]}, {"x": ["1 Jan 1900", "1950-06-17", "UNKNOWN"]}
    comparison = compared(a, b, field("x", "date", missing=("1900-01-01", "unknown")))
    assert named_levels(comparison, range(3), range(3)) == [["missing"], ["same"], ["missing"]]


def test_rare_and_common_values_agree_at_different_levels():
    names = {"x": ["Smith"] * 60 + ["Quennell"]}
    comparison = compared(names, names, field("x", "family_name"), model=ModelSettings())
    assert named_levels(comparison, [0, 60], [0, 60]) == [["same (commoner)"], ["same (rarer)"]]


@pytest.mark.parametrize("years", [0, 10])
def test_the_shift_in_age_is_learned(years):
    names, ages = random_words(5, 80), np.random.default_rng(5).integers(0, 80, 80)
    a, b = ({"name": names, "age": map(str, ages + later)} for later in (0, years))
    comparison = compared(a, b, field("name", "text"), field("age", "number"))
    assert comparison.settings.fields[1].shift == years
    assert {names[1] for names in named_levels(comparison, range(80), range(80))} == {"same"}


def test_a_name_among_the_other_records_middle_names_is_no_plain_difference():
    a = {"given": ["Jackson", "Jackson", "Ana"], "middle": ["", "", "Luz"], "family": ["Ash", "Ash", "Garcia"]}
    b = {
        "given": ["Andrew", "Andrew", "Ana"],
        "middle": ["Jackson", "J", "Luz Garcia"],
        "family": ["Ash", "Ash", "Lopez"],
    }
    comparison = compared(a, b, *(field(name, f"{name}_name") for name in a))
    assert [(names[0], names[2]) for names in named_levels(comparison, range(3), range(3))] == [
        ("is the other's middle name", "same"),
        ("fits the other's middle initial", "same"),
        ("same", "is the other's middle name"),
    ]


def test_priors_without_counts_for_the_newer_levels_are_still_taken():
    given = field("x", "identifier", m_prior=(2.0, 3.0, 4.0, 50.0))
    assert compared({"x": ["1", "2"]}, {"x": ["1"]}, given).fields[0].settings.m_prior == (2, 3, 4, 2, 50)


def test_a_huge_cell_is_compared_by_its_start():
    comparison = compared({"x": ["word " * 20_000, "a"]}, {"x": ["word " * 30_000, "b"]}, field("x", "text"))
    assert named_levels(comparison, [0], [0]) == [["same"]]
