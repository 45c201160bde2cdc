"""What households add to the links of generated and planted people."""

import pytest

from linkreview.engine.model import expectation
from linkreview.example import Recipe, generate
from tests.engine.model.outcomes import TEN_YEARS_APART, appended, changed, generated, linked, switched_off

FAMILY = [("Ann", "F", "1961-03-09"), ("Tom", "M", "1958-11-21"), ("Ruth", "F", "1990-06-14")]
HOSTEL = {"household": "H", "address": "1 Barracks Lane", "postcode": "NN1 1ZZ"}
LOW_OVERLAP = {"overlap": 0.05, "successors": 0.5, "split_households": 0.6, "noise": 1.5}


def household(number, address, members, last_name="Smith"):
    home = {"household": number, "address": address, "last_name": last_name}
    columns = "first_name", "sex", "birth_date"
    return [dict(zip(columns, one, strict=True), id=number + one[0], **home) for one in members]


def planted(in_a, in_b):
    """The probabilities of the planted pairs, by their places among the planted."""
    made = generate(Recipe(800, 800, movers=0.2, leavers=0.05))
    a, b, probability, _ = linked(appended(made.a, *in_a), appended(made.b, *in_b)).candidates
    return {(x - 800, y - 800): p for x, y, p in zip(a.tolist(), b.tolist(), probability, strict=True)}


def test_households_halve_the_errors_where_only_initials_are_known():
    with_them, without = (
        generated(2000, settings=own, **TEN_YEARS_APART) for own in (None, switched_off("households"))
    )
    assert with_them.errors <= 0.6 * without.errors


def test_a_family_that_moved_vouches_for_a_member_of_whom_little_is_known():
    later = [*FAMILY[:2], ("R", "F", "")]
    probability = planted(household("X", "3 Quay Road", FAMILY), household("Y", "81 Larch Walk", later))
    assert min(probability[member, member] for member in range(3)) > 0.9


def test_a_lodger_is_not_linked_to_a_newborn():
    in_a = household("X", "3 Quay Road", FAMILY) + household("X", "3 Quay Road", [("Eva", "F", "1995-01-30")], "Kovacs")
    probability = planted(in_a, household("Y", "3 Quay Road", [*FAMILY, ("Isla", "F", "2020-08-02")]))
    assert min(probability[member, member] for member in range(3)) > 0.99
    assert probability.get((3, 3), 0) < 0.05


def test_a_large_institution_links_nobody_by_its_address():
    made = generate(Recipe(800, 800, overlap=0.5))
    a, b = (
        changed(own, **{name: [text] * 200 + list(own[name].cells()[200:]) for name, text in HOSTEL.items()})
        for own in (made.a, made.b)
    )
    assert linked(a, b, made.truth).false <= 4


@pytest.mark.parametrize(("seed", "initials_only"), [(1, False), (1, True), (7, True), (8, True)])
def test_the_same_homes_with_other_people_get_about_no_links(seed, initials_only):
    assert generated(2000, seed, overlap=0, successors=1, initials_only=initials_only).false < 0.005 * 2000


def test_relatives_are_kept_out_of_m_at_low_overlap(monkeypatch):
    usual = generated(2500, **LOW_OVERLAP).false
    monkeypatch.setattr(expectation, "_CAUTION", 0)
    assert usual < min(0.005 * 2500, generated(2500, **LOW_OVERLAP).false / 2)
