"""Telling a second record of the same person from a twin or a namesake, by the two records' values alone."""

from rapidfuzz.distance import OSA

from linkreview.engine.compare.clean_text import clean
from linkreview.engine.records.names.split import known_given_names
from linkreview.project.journal.decisions import WITHIN
from linkreview.review.differences import shown
from linkreview.review.session import Review

_SHORTEST_MISSPELT = 4


def is_copy(review: Review, side: int, one: int, other: int) -> bool:
    """A reviewer's word on the two records stands. Otherwise the names and the birth must agree, and nothing else of
    the person's may differ. One name may have a slip, unless both spellings are names in their own right.
    """
    journal = review.journal
    if said := journal.said[WITHIN[side]].get((min(one, other), max(one, other))):
        return said.state == "accept"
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
    if kind not in ("given_name", "family_name", "full_name") or min(len(one), len(other)) < _SHORTEST_MISSPELT:
        return False
    both_names = kind != "family_name" and all(
        word in known_given_names() for word in set(one.split()) ^ set(other.split())
    )
    return OSA.distance(one, other) == 1 and not both_names
