"""Which column of one file goes with which column of the other."""

from collections import Counter
from dataclasses import dataclass
from math import log

from rapidfuzz.distance import Indel

from linkreview.core.settings.design import Side
from linkreview.engine.suggest.headings import BIRTH, NAMES, TIMES, Role
from linkreview.engine.suggest.sketch import Sketch

_ENOUGH = 0.6
# Roles that say too little to pair two columns, or to keep them apart.
_VAGUE = frozenset({Role.CODE, Role.TEXT, Role.LONG_TEXT, Role.NUMBER})


@dataclass(frozen=True, eq=False)
class Pairing:
    a: Sketch
    b: Sketch
    why: str
    or_a: tuple[Sketch, ...] = ()
    or_b: tuple[Sketch, ...] = ()

    def sketches(self, side: Side) -> tuple[Sketch, ...]:
        """The main columns in one file, then the alternatives."""
        return (self.a, *self.or_a) if side == "a" else (self.b, *self.or_b)

    @property
    def role(self) -> Role:
        """A role that a heading bears out wins, then one that says more, then that of the better-filled sample."""
        return max((self.a, self.b), key=lambda s: (s.role == s.heading.role, s.role not in _VAGUE, s.total)).role

    @property
    def settled_by_headings(self) -> bool:
        a, b = self.a.heading, self.b.heading
        return (a.words == b.words and not a.meaningless) or (a.role is not None and a.role == b.role)

    @property
    def information(self) -> float:
        return min(self.a.information, self.b.information)


def pair_up(
    a: list[Sketch], b: list[Sketch], agreement: dict[tuple[Sketch, Sketch], float] | None = None
) -> list[Pairing]:
    """Best first, each column once. `agreement` is how well two columns go together on records that plainly match."""
    scored = []
    for x in a:
        for y in b:
            score, why = _likeness(x, y)
            together = (agreement or {}).get((x, y), 0.0)
            if together > 0.5 and score < _ENOUGH:
                why = "Their values go together on records that plainly match."
            scored.append((score + 1.2 * together, x, y, why))
    pairings: list[Pairing] = []
    for score, x, y, why in sorted(scored, key=lambda entry: -entry[0]):
        if score >= _ENOUGH and all(x is not taken.a and y is not taken.b for taken in pairings):
            pairings.append(Pairing(x, y, why))
    return sorted(pairings, key=lambda pairing: a.index(pairing.a))


def _likeness(x: Sketch, y: Sketch) -> tuple[float, str]:
    values = overlap(x, y)
    shapes = _common_share(x.shapes, y.shapes)
    spread = 1 / (1 + abs(log(x.chance / y.chance))) if min(x.total, y.total) >= 100 else 0.5
    # Of two columns of one kind, the one that is mostly blank is the former name or address.
    alike = (
        0.5 * values
        + 0.2 * shapes
        + 0.1 * spread
        - 0.2 * (x.role == y.role and min(x.filled, y.filled) < 0.5 * max(x.filled, y.filled))
    )
    same_heading = "".join(x.heading.words) == "".join(y.heading.words) if x.heading.words else x.name == y.name
    meaningless = x.heading.meaningless or y.heading.meaningless
    same_role = x.role == y.role and x.role not in _VAGUE
    if x.role != y.role and {x.role, y.role} <= NAMES | TIMES and not (same_heading and values > 0.2):
        return 0.0, ""
    if same_heading and not meaningless:
        return 2 + alike, f"Same heading, and both hold {x.role}." if x.role == y.role else "Same heading."
    if x.role in TIMES and x.heading.event != y.heading.event and {x.heading.event, y.heading.event} - {"", BIRTH}:
        if BIRTH in (x.heading.event, y.heading.event) and not (x.role == Role.DATE and values > 0.2):
            return 0.0, ""
        same_role = False
    headings = 0.0 if meaningless else _heading_likeness(x, y)
    if same_role:
        return 0.8 + alike + 0.5 * headings + 0.1 * same_heading, f"Both hold {x.role}."
    if x.role == x.heading.role and y.role == y.heading.role and x.role != y.role:
        return 0.0, ""
    if same_heading:
        return 0.3 + alike, "Same heading, and similar values."
    if headings > 0.7:
        return 0.45 * headings + alike, "Similar headings and values."
    # Short lists of numbers look alike whatever they code, so under two unlike headings they need more to go on.
    mere_numbers = x.few_values and next(iter(x.counts)).isdecimal() and not meaningless
    return (0.5 if mere_numbers else 1.0) * (alike + 0.1 * (x.role == y.role)), "Similar values."


def overlap(x: Sketch, y: Sketch) -> float:
    """How far two columns hold the same values equally often, from 0 to 1, allowing for what small samples miss."""
    if not (x.counts and y.counts):
        return 0.0
    if x.few_values and y.few_values:
        return _common_share(*sorted((x.counts, y.counts), key=len))
    agree = sum(x.counts[value] * y.counts[value] for value in x.counts.keys() & y.counts.keys())
    return min(1.0, agree / (x.total * y.total) / (x.chance * y.chance) ** 0.5)


def _common_share(x: Counter[str], y: Counter[str]) -> float:
    in_x, in_y = x.total(), y.total()
    return sum(min(count / in_x, y[value] / in_y) for value, count in x.items() if value in y)


def _heading_likeness(x: Sketch, y: Sketch) -> float:
    left, right = "".join(x.heading.words), "".join(y.heading.words)
    if min(len(left), len(right)) >= 3 and (left in right or right in left):
        return 0.9
    return Indel.normalized_similarity(left, right)
