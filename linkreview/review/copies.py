"""Telling a second record of the same person from a twin or a namesake, by the two records' values alone."""

from collections.abc import Iterator, Sequence

from rapidfuzz.distance import OSA

from linkreview.engine.compare.clean_text import clean
from linkreview.engine.records.names.split import known_given_names
from linkreview.project.journal.decisions import Subject, record_subject
from linkreview.review.columns import NAME_KINDS
from linkreview.review.differences import shown
from linkreview.review.session import Review

_SHORTEST_MISSPELT = 4
_FAINT, _SERIOUS = 0.0001, 0.05


def copies_among_rivals(review: Review, pairs: Sequence[Subject]) -> dict[Subject, int]:
    """The records that compete for these links only by being copies, each with the row that it repeats.

    Once one is known to be on a second return of a household, the serious rivals on that return are copies too.
    """
    found: dict[Subject, int] = {}
    for side in (0, 1):
        homes, own = review.homes[side], {pair[side] for pair in pairs}
        rivals = [
            (row, pair[side], chance)
            for pair in pairs
            for row, chance in _free_rivals(review, side, pair)
            if row not in own
        ]
        plain = [(row, original) for row, original, _ in rivals if is_copy(review, side, original, row)]
        returns = {(homes[row], homes[original]) for row, original in plain if homes[row] != homes[original]}
        likeliest_last = sorted(rivals, key=lambda rival: rival[2])
        mates = [
            (row, x)
            for row, x, chance in likeliest_last
            if chance >= _SERIOUS
            and (homes[row], homes[x]) in returns
            and not review.journal.state_within(side, row, x)
        ]
        found |= {record_subject(side, row): original for row, original in (*mates, *plain)}
    return found


def _free_rivals(review: Review, side: int, pair: Subject) -> Iterator[tuple[int, float]]:
    """The rows of this file that the pair's other record could have, and that have no likelier partner."""
    rivals = review.candidates.by_record[1 - side].of(pair[1 - side])
    rivals = rivals[review.probability[rivals] >= _FAINT]
    for row, chance in zip(
        review.candidates.rows[side][rivals].tolist(), review.probability[rivals].tolist(), strict=True
    ):
        if not (
            review.journal.is_settled(record_subject(side, row)) or review.link_elsewhere(side, row, pair[1 - side])
        ):
            yield row, chance


def is_copy(review: Review, side: int, one: int, other: int) -> bool:
    """Whether two rows of one file are one person. A reviewer's word on them stands.

    Otherwise the names and the birth must agree, and nothing else of the person's may differ. One name may have a
    slip, unless both spellings are names in their own right.
    """
    journal = review.journal
    if said := journal.state_within(side, one, other):
        return said == "accept"
    own, shared = review.household_columns
    kinds: dict[str, list[list[str]]] = {}
    for each in (*own, *shared):
        kind = "age" * each.essential if each.field is None else review.fields[each.field].kind
        values = clean(shown(journal.records[side].table, each.columns[side], row) for row in (one, other))
        if all(values) and kind and (each in own or kind == "address"):
            kinds.setdefault(kind, []).append(values)
    same_home = all(x == y for x, y in kinds.pop("address", [("", "?")]))
    ages = kinds.pop("age", [])
    if ages and "date" not in kinds:
        kinds["number"] = ages
    named = "full_name" in kinds or {"given_name", "family_name"} <= kinds.keys()
    if not (named and ({"date", "identifier"} & kinds.keys() or ("number" in kinds and same_home))):
        return False
    slips = [
        _is_slip(kind, *values)
        for kind, found in kinds.items()
        for values in found
        if values[0] != values[1] and kind != "text"
    ]
    return len(slips) <= 1 and all(slips)


def _is_slip(kind: str, one: str, other: str) -> bool:
    if kind not in NAME_KINDS or min(len(one), len(other)) < _SHORTEST_MISSPELT:
        return False
    both_names = kind != "family_name" and all(
        word in known_given_names() for word in set(one.split()) ^ set(other.split())
    )
    return OSA.distance(one, other) == 1 and not both_names
