"""From two files' sketches to the fields that compare them, and the reasons for leaving out the rest."""

from collections import Counter
from dataclasses import dataclass, replace

from linkreview.core.settings.files import Derived
from linkreview.engine.suggest.anchors import ENOUGH_ANCHORS, Anchors, find_anchors
from linkreview.engine.suggest.births import ages_beside_births, bridge_births, with_dates_joined
from linkreview.engine.suggest.column_pairs import Pairing, overlap, pair_up
from linkreview.engine.suggest.headings import NAMES, Role
from linkreview.engine.suggest.key_columns import is_serial
from linkreview.engine.suggest.recodes import is_coded, suggest_recodes
from linkreview.engine.suggest.redundancy import find_redundant
from linkreview.engine.suggest.sketch import Sketch, share

_NUMBERINGS = (Role.RECORD_ID, Role.HOUSEHOLD, Role.PERSON_NUMBER)
_ENOUGH_TO_JUDGE = 5
_MOST_TRIED_ON_ANCHORS = 900


@dataclass(frozen=True)
class Choice:
    """`warned` are the dropped fields that the analyst would expect to be compared."""

    kept: list[Pairing]
    dropped: dict[Pairing, str]
    warned: list[Pairing]
    anchors: Anchors


def why_unusable(sketch: Sketch, is_id: bool, id_was_given: bool) -> str | None:
    """The reason, if there is one, that a column is no evidence whatever the other file holds."""
    if not sketch.counts:
        return f"It is empty in {sketch.table.name}."
    says_what_it_is = sketch.heading.role not in (None, *_NUMBERINGS)
    if says_what_it_is:
        return None
    serial = is_serial(sketch)
    if is_id and (id_was_given or serial or sketch.heading.role):
        return "It is the record id."
    return "It only numbers the rows." if serial else None


def choose_fields(a: list[Sketch], b: list[Sketch], may_derive: bool) -> Choice:
    a, b = with_dates_joined(a), with_dates_joined(b)
    if may_derive:
        a, b = _with_names_run_together(a, b), _with_names_run_together(b, a)
    a, b = _with_parts_joined(a, b), _with_parts_joined(b, a)
    pairings = pair_up(a, b)
    anchors = find_anchors(pairings)
    if agreement := _agreement_of_doubtful(a, b, pairings, anchors):
        pairings = pair_up(a, b, agreement)
    if may_derive:
        pairings += bridge_births(a, b, pairings, anchors)
    dropped = {pairing: why for pairing in pairings if (why := _why_useless(pairing, anchors))}
    warned = list(dropped)
    dropped |= ages_beside_births([pairing for pairing in pairings if pairing not in dropped])
    dropped |= find_redundant([pairing for pairing in pairings if pairing not in dropped], anchors)
    return Choice([pairing for pairing in pairings if pairing not in dropped], dropped, warned, anchors)


def _with_names_run_together(own: list[Sketch], other: list[Sketch]) -> list[Sketch]:
    """A whole name in Chinese, Japanese or Korean is the family name and then the given name, with no space."""
    names, theirs = ([sketch for sketch in file if sketch.role in NAMES] for file in (own, other))
    parts = sorted(names, key=lambda sketch: sketch.role != Role.FAMILY)
    if [sketch.role for sketch in (*parts, *theirs)] != [Role.FAMILY, Role.GIVEN, Role.FULL_NAME]:
        return own
    if share(theirs[0].glance, lambda name: name.isalpha() and not name.isascii()) < 0.8:
        return own
    columns, why = tuple(part.name for part in parts), "The other file holds whole names, written with no space."
    joined = replace(parts[0], columns=columns, missing=())
    whole = joined.derive(Derived("whole name", "join", columns, separator="", why=why), Role.FULL_NAME)
    return [whole if sketch is parts[0] else sketch for sketch in own if sketch is not parts[1]]


def _with_parts_joined(own: list[Sketch], other: list[Sketch]) -> list[Sketch]:
    """A house number and its street are one address; names are joined if the other file holds them whole."""
    mine = {sketch.role: sketch for sketch in reversed(own)}
    theirs = {sketch.role: sketch for sketch in reversed(other)}
    if theirs.keys() & NAMES == {Role.FULL_NAME} and Role.FULL_NAME not in mine:
        three_words = share(theirs[Role.FULL_NAME].glance, lambda name: name.count(" ") > 1) > 0.15
        roles = (Role.GIVEN, Role.MIDDLE, Role.FAMILY) if three_words else (Role.GIVEN, Role.FAMILY)
        own = _joined(own, [mine[role] for role in roles if role in mine], Role.FULL_NAME)
    if Role.ADDRESS in theirs and {Role.ADDRESS, Role.HOUSE} <= mine.keys():
        addresses = theirs[Role.ADDRESS].glance
        parts = [mine[Role.HOUSE], mine[Role.ADDRESS]]
        if Role.HOUSE in theirs or share(addresses, lambda address: address[0].isdigit()) > 0.5:
            own = _joined(own, parts, Role.ADDRESS)
        elif share(addresses, lambda address: address.rpartition(" ")[2][:1].isdigit()) > 0.5:
            own = _joined(own, parts[::-1], Role.ADDRESS)
    return own


def _joined(sketches: list[Sketch], parts: list[Sketch], role: Role) -> list[Sketch]:
    if len(parts) < 2:
        return sketches
    missing = tuple(sorted({value for part in parts for value in part.missing}))
    heading = next((part.heading for part in parts if part.role == role), parts[0].heading)
    whole = replace(parts[0], heading=heading, columns=tuple(part.name for part in parts), role=role, missing=missing)
    return [whole if sketch is parts[0] else sketch for sketch in sketches if sketch not in parts[1:]]


def _agreement_of_doubtful(
    a: list[Sketch], b: list[Sketch], pairings: list[Pairing], anchors: Anchors
) -> dict[tuple[Sketch, Sketch], float]:
    """How well columns agree on the anchors, for those whose headings have not already settled their partners."""
    sure = [pairing for pairing in pairings if pairing.settled_by_headings]
    open_a = [sketch for sketch in a if all(sketch is not pairing.a for pairing in sure)]
    open_b = [sketch for sketch in b if all(sketch is not pairing.b for pairing in sure)]
    if not len(anchors) or len(open_a) * len(open_b) > _MOST_TRIED_ON_ANCHORS:
        return {}
    return {
        (x, y): max(anchors.agreement(x, y), 0.9 * anchors.translation(x, y)[1] if is_coded(x) and is_coded(y) else 0)
        for x in open_a
        for y in open_b
    }


def _why_useless(pairing: Pairing, anchors: Anchors) -> str | None:
    a, b = pairing.a, pairing.b
    if not a.counts or not b.counts:
        return "It is empty in one of the files."
    both: Counter[str] = a.counts + b.counts
    commonest = both.most_common(1)[0][0]
    if both.total() >= 2 * _ENOUGH_TO_JUDGE and all(s.counts[commonest] >= 0.97 * s.total for s in (a, b)):
        return "It is constant." if len(both) == 1 else "It is all but constant."
    unnamed_id = pairing.role == Role.IDENTIFIER and a.heading.role is None
    never_agrees = unnamed_id and len(anchors.filled(a, b)) >= 3 * ENOUGH_ANCHORS and anchors.agreement(a, b) < 0.02
    if never_agrees or (pairing.role in _NUMBERINGS and anchors.agreement(a, b) < 0.5):
        return "It seems to be each file's own numbering."
    if min(a.total, b.total) >= _ENOUGH_TO_JUDGE and not overlap(a, b):
        for sketch in (a, b):
            if len(sketch.counts) == 1:
                return f"It is constant in {sketch.table.name}."
        if a.few_values and b.few_values and is_coded(a) and is_coded(b) and not any(suggest_recodes(pairing, anchors)):
            return "The files use different codes for it. Add a recode table to compare it."
    return None
