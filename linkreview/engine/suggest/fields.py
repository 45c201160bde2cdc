"""From two files' sketches to the fields that compare them, and the reasons for leaving out the rest."""

from collections import Counter
from dataclasses import dataclass, replace

from linkreview.core.settings.design import SIDES, Side
from linkreview.engine.compare.encode import MOST_FIELDS
from linkreview.engine.suggest.alternatives import with_alternatives
from linkreview.engine.suggest.anchors import ENOUGH_ANCHORS, Anchors, find_anchors
from linkreview.engine.suggest.births import (
    ages_beside_births,
    bridge_births,
    with_blank_births_filled,
    with_dates_joined,
)
from linkreview.engine.suggest.column_pairs import Pairing, overlap, pair_up
from linkreview.engine.suggest.headings import NAMES, PERSONAL, Role
from linkreview.engine.suggest.key_columns import is_serial
from linkreview.engine.suggest.name_parts import NameColumns, with_names_in_parts
from linkreview.engine.suggest.recodes import is_coded, suggest_recodes
from linkreview.engine.suggest.redundancy import find_redundant
from linkreview.engine.suggest.sketch import Sketch, joined, share

_NUMBERINGS = (Role.RECORD_ID, Role.HOUSEHOLD, Role.PERSON_NUMBER)
OVER_THE_LIMIT = f"Only the {MOST_FIELDS} most telling fields are compared."
OWN_NUMBERING = "It seems to be each file's own numbering."
# The search for copies takes the square of the number of fields, so it sees only a few more than can be kept.
_SPARE_FIELDS = 15
_ENOUGH_TO_JUDGE = 5
_MOST_TRIED_ON_ANCHORS = 900


@dataclass(frozen=True)
class Choice:
    """`reasons` says, by file and column, why some are left out. `warned` are those that the analyst would miss."""

    kept: list[Pairing]
    anchors: Anchors
    reasons: dict[Side, dict[str, str]]
    warned: list[tuple[str, str]]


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


def choose_fields(a: list[Sketch], b: list[Sketch]) -> Choice:
    # Set against itself, a file only shows that each record is itself.
    one_file = a == b
    named = with_names_in_parts(with_dates_joined(a), with_dates_joined(b))
    a, b = (file.sketches for file in named)
    a, b = _with_address_joined(a, b), _with_address_joined(b, a)
    pairings = pair_up(a, b)
    anchors = find_anchors([] if one_file else pairings)
    if agreement := _agreement_of_doubtful(a, b, pairings, anchors):
        pairings = pair_up(a, b, agreement)
    pairings += bridge_births(a, b, pairings, anchors)
    dropped = {pairing: why for pairing in pairings if (why := _why_useless(pairing, anchors))}
    warned = list(dropped)

    def kept() -> list[Pairing]:
        return [pairing for pairing in pairings if pairing not in dropped]

    dropped |= ages_beside_births(kept())
    dropped |= _least_useful(kept(), MOST_FIELDS + _SPARE_FIELDS)
    dropped |= find_redundant(kept(), anchors)
    dropped |= _least_useful(kept(), MOST_FIELDS)
    fields = [
        replace(own, or_a=_fill(named[0], own.a), or_b=_fill(named[1], own.b)) if own.role in NAMES else own
        for own in with_blank_births_filled(kept(), a, b)
    ]
    if not one_file:
        used = {sketch for pairing in fields for sketch in (*pairing.sketches("a"), *pairing.sketches("b"))}
        fields = with_alternatives(fields, *([sketch for sketch in file if sketch not in used] for file in (a, b)))
    reasons = {
        side: {name: why for sketch, why in file.unused.items() for name in sketch.columns}
        | {name: why for pairing, why in dropped.items() for name in pairing.sketches(side)[0].columns}
        for side, file in zip(SIDES, named, strict=True)
    }
    return Choice(
        fields, anchors, reasons, [(pairing.a.name, dropped[pairing]) for pairing in warned if not pairing.a.derived]
    )


def _fill(file: NameColumns, sketch: Sketch) -> tuple[Sketch, ...]:
    return (file.fills[sketch],) if sketch in file.fills else ()


def _least_useful(pairings: list[Pairing], most: int) -> dict[Pairing, str]:
    ranked = sorted(pairings, key=lambda pairing: (pairing.role not in PERSONAL | {Role.SEX}, -pairing.information))
    return dict.fromkeys(ranked[most:], OVER_THE_LIMIT)


def _with_address_joined(own: list[Sketch], other: list[Sketch]) -> list[Sketch]:
    """A house number and its street are one address."""
    mine, theirs = ({sketch.role: sketch for sketch in reversed(file)} for file in (own, other))
    if Role.ADDRESS not in theirs or not {Role.ADDRESS, Role.HOUSE} <= mine.keys():
        return own
    addresses, parts = theirs[Role.ADDRESS].glance, [mine[Role.HOUSE], mine[Role.ADDRESS]]
    if Role.HOUSE not in theirs and share(addresses, lambda address: address[0].isdigit()) <= 0.5:
        if share(addresses, lambda address: address.rpartition(" ")[2][:1].isdigit()) <= 0.5:
            return own
        parts.reverse()
    return [joined(parts, Role.ADDRESS) if sketch is parts[0] else sketch for sketch in own if sketch is not parts[1]]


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
    if pairing.role == Role.SUFFIX:
        return None
    both: Counter[str] = a.counts + b.counts
    commonest = both.most_common(1)[0][0]
    if both.total() >= 2 * _ENOUGH_TO_JUDGE and all(s.counts[commonest] >= 0.97 * s.total for s in (a, b)):
        return "It is constant." if len(both) == 1 else "It is all but constant."
    unnamed_id = pairing.role == Role.IDENTIFIER and a.heading.role is None
    never_agrees = unnamed_id and len(anchors.filled(a, b)) >= 3 * ENOUGH_ANCHORS and anchors.agreement(a, b) < 0.02
    if never_agrees or (pairing.role in _NUMBERINGS and anchors.agreement(a, b) < 0.5):
        return OWN_NUMBERING
    if min(a.total, b.total) >= _ENOUGH_TO_JUDGE and not overlap(a, b):
        for sketch in (a, b):
            if len(sketch.counts) == 1:
                return f"It is constant in {sketch.table.name}."
        if a.few_values and b.few_values and is_coded(a) and is_coded(b) and not any(suggest_recodes(pairing, anchors)):
            return "The files use different codes for it. Add a recode table to compare it."
    return None
