import pytest

from linkreview.core.settings import Settings
from linkreview.core.settings.files import FileSettings
from linkreview.engine.compare.households import household_numbers
from linkreview.engine.records.table import Table
from tests.engine.compare.made import field
from tests.engine.suggest.made_up import USUAL, suggested


def homes(*fields, **columns):
    settings = Settings(a=FileSettings(household=tuple(columns)), fields=fields)
    return household_numbers(Table.of("a.csv", columns), settings, "a").tolist()


def test_an_address_is_one_household_however_it_is_typed():
    address, postcode = ["7 Kings Drive", "7 KINGS DR.", "7 Kings Drive"], ["NR7 4AS", "nr74as", "WR9 3QS"]
    assert homes(field("postcode", "postcode"), address=address, postcode=postcode) == [0, 0, 1]


def test_household_numbers_keep_their_marks():
    assert homes(number=["H1-12", "H11-2", "h1-12", "07", "7"]) == [0, 1, 0, 2, 2]


def test_a_blank_or_a_placeholder_is_a_household_of_one():
    address = ["", "", "Unknown", "Unknown", "1 High St", "1 High St"]
    assert homes(field("address", "address", missing=("unknown",)), address=address) == [1, 2, 3, 4, 0, 0]
    assert homes(area=["", "", "N", "N", "S"], number=["1"] * 5) == [2, 3, 0, 0, 1]


def test_houses_have_no_flat_number():
    assert homes(address=["1 High St"] * 2 + ["2 High St"] * 3, flat=["", "", "1", "1", "2"]) == [0, 0, 1, 1, 2]


@pytest.mark.parametrize(
    ("columns", "key"),
    [
        ({"x9": lambda p: f"K{p['home'] * 7919}"}, ("x9",)),
        ({"Straße": "street", "Hausnummer": "house"}, ("Hausnummer", "Straße", "PLZ")),
        ({}, ()),
    ],
)
def test_the_key_is_found_under_any_heading_or_made_from_the_address(columns, key):
    assert suggested(USUAL | columns)[0].a.household == key
