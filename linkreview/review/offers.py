"""The records of the other file that are offered for one record: its best candidates, or what a search finds."""

from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Ints, highest
from linkreview.core.progress import Progress
from linkreview.project.journal.decisions import NO_ROW, Subject, side_and_row
from linkreview.review.copies import is_copy
from linkreview.review.differences import summary
from linkreview.review.session import Review

# One for each of the keys 1 to 9.
NUMBERED_OPTIONS = 9
_SEARCH_RESULTS, _PEOPLE_OF_A_STREET = 50, 400


class Offer(NamedTuple):
    """`start` is the place in `rows` to look at first, and `note` says what was found, in a sentence.

    `household` is a member of the household to show first (NO_ROW for none), or None for each candidate's own.
    `copies` are the rows of the record's own file that look like the same person.
    """

    rows: Ints
    start: int = 0
    note: str = ""
    household: int | None = None
    copies: tuple[int, ...] = ()
    is_a_street: bool = False


def search_results(review: Review, record: Subject, text: str, progress: Progress) -> Offer:
    """An address or a postcode gives its street in order. Anything else gives the records with those words."""
    side, row = side_and_row(record)
    finder, area = review.finders[1 - side], review.finders[side].area_of(row)
    place = finder.places().find(text)
    if place is None:
        return Offer(finder.words(progress).search(text, _SEARCH_RESULTS, progress))
    # Of several streets of one name, the one in the record's own area is meant, if it has the number.
    if (near := finder.places().find(text, area=area)) and len(near.residents):
        place = near
    note, start = "", 0
    if place.exact is not None and place.exact.any():
        start = int(place.exact.argmax())
    elif not len(place.residents):
        others = " These are the others on that street." if len(place.rows) else ""
        note = f"Nobody in {_name_of(review, 1 - side)} is at “{text.strip()}”.{others}"
    first = max(start - _PEOPLE_OF_A_STREET // 2, 0)
    return Offer(place.rows[first : first + _PEOPLE_OF_A_STREET], start - first, note, is_a_street=True)


def best_offer(review: Review, record: Subject, best: Ints, blind: bool) -> Offer:
    """The `best` candidates, followed by any other members of the household in which the record would be expected."""
    side, _ = side_and_row(record)
    household, note = expected_household(review, record, blind)
    members = review.households[1 - side].members(NO_ROW if household is None else household)
    return Offer(np.concatenate([best, np.setdiff1d(members, best)]), 0, note, household)


def copies_of(review: Review, record: Subject) -> tuple[int, ...]:
    side, row = side_and_row(record)
    return tuple(other for other in lookalikes(review, record) if is_copy(review, side, row, other))


def lookalikes(review: Review, record: Subject) -> list[int]:
    """The rows of the record's own file that share most of its values, the closest first."""
    side, row = side_and_row(record)
    text = summary([records.table for records in review.journal.records], review.fields, side, row)
    return [other for other in review.finders[side].words().search(text, NUMBERED_OPTIONS + 1).tolist() if other != row]


def expected_household(review: Review, record: Subject, blind: bool) -> tuple[int | None, str]:
    """The household that the record's housemates are linked to, or else the one at its address, and which it is.

    With no address to go by and no housemate linked, nothing is expected: the result is None.
    """
    side, row = side_and_row(record)
    finder, homes = review.finders[1 - side], review.households[1 - side]
    addresses = review.finders[side].addresses_of(row) if finder.columns.address else []
    place = finder.places().find(*addresses[0]) if addresses else None
    residents = place.residents if place and place.exact is not None else np.empty(0, np.int32)
    partners = review.likely_partners(side, review.households[side].members(row))
    partners = homes.first(partners[partners != NO_ROW])
    if len(partners) and not blind:
        firsts, counts = np.unique(partners, return_counts=True)
        household = int(firsts[counts.argmax()])
        if household not in homes.first(residents):
            return household, "Housemates are linked to this household" + ", at another address" * bool(addresses)
        residents = homes.members(household)
    if not addresses:
        return None, ""
    if not len(residents):
        return NO_ROW, f"Nobody in {_name_of(review, 1 - side)} is at {', '.join(filter(None, addresses[0][:2]))}"
    weights = review.weights_with(record, residents)
    return int(residents[highest(weights, 1, np.arange(len(weights)))[0]]), f"The household at {addresses[0][0]}"


def _name_of(review: Review, side: int) -> str:
    return "this batch" if review.journal.batch else review.finders[side].table.name
