import numpy as np
import pytest

from linkreview.engine.records.table import Table
from linkreview.review.columns import AddressColumns
from linkreview.review.places import Places

PEOPLE = [
    ("77 Kings Drive", "WR9 3QS", "E1"),
    ("7 KINGS DR", "WR9 3QS", "E1"),
    ("10 King's Drive", "", "E1"),
    ("Flat 2, 9 Kings Drive", "WR9 3QS", "E1"),
    ("7 Kings Drive", "NR1 2EQ", "E2"),
    ("7 Church Road", "WR9 3QS", "E1"),
    ("", "", ""),
    ("7 Kings Drive", "WR93QS", "E1"),
]
TABLE = Table.of("t", dict(zip(("address", "postcode", "ea"), zip(*PEOPLE, strict=True), strict=True)))
PLACES = Places(TABLE, AddressColumns(("address",), ("postcode",), ()), "ea", np.arange(len(PEOPLE)))


@pytest.mark.parametrize(
    ("query", "street", "residents"),
    [
        (("7 Kings Drive, wr9 3qs",), [1, 7, 2, 0, 3], [1, 7]),
        (("7 kings dr.", "", "E2"), [4], [4]),
        (("7 Kings Drive",), [1, 7, 2, 0, 3, 4], [1, 7, 4]),
        (("9 Kings Drive", "WR9 3QS"), [1, 7, 2, 0, 3], [3]),
        (("8 Kings Drive", "NR1 2EQ"), [4], []),
        (("7 Kings Drive", "NR1 2EZ"), [4], [4]),
        (("7 Kings Drive", "ZZ9 9ZZ"), [], []),
        (("7 Chruch Road",), [5], [5]),
        (("nr12eq",), [4], [4]),
    ],
)
def test_a_place_gives_its_street_in_order_and_who_is_at_the_number(query, street, residents):
    place = PLACES.find(*query)
    assert (place.rows.tolist(), place.residents.tolist()) == (street, residents)


@pytest.mark.parametrize("text", ["Kings", "Ann Church", "Church 1960", "7", "", "%*["])
def test_other_words_name_no_place(text):
    assert PLACES.find(text) is None
