"""Dates of birth, however each file holds them: whole, in three columns, as a year, or as an age."""

from dataclasses import replace
from itertools import islice
from statistics import median

from linkreview.core.settings.files import Derived
from linkreview.engine.suggest.anchors import ENOUGH_ANCHORS, Anchors
from linkreview.engine.suggest.column_pairs import Pairing
from linkreview.engine.suggest.headings import BIRTH, Role
from linkreview.engine.suggest.placeholders import with_placeholders
from linkreview.engine.suggest.sketch import Sketch, share

# With fewer dates than this, years are better compared as numbers than as dates with parts missing.
_ENOUGH_DATES = 0.25


def with_dates_joined(sketches: list[Sketch]) -> list[Sketch]:
    """A year, a month and a day of the same event become one date."""
    result = list(sketches)
    for year in (sketch for sketch in sketches if sketch.role == Role.YEAR or _is_short_year(sketch)):
        month, day = (
            next((s for s in result if s.role == role and _same_event(s, year)), None)
            for role in (Role.MONTH, Role.DAY)
        )
        if month and day:
            columns = (year.name, month.name, day.name)
            date = replace(year, columns=columns, role=Role.DATE, missing=())
            result[result.index(year)] = with_placeholders([date], sketches)[0]
            result.remove(month)
            result.remove(day)
    return result


def _is_short_year(sketch: Sketch) -> bool:
    return (
        sketch.heading.role == Role.YEAR
        and share(sketch.glance, lambda year: year.isdecimal() and len(year) <= 2) > 0.9
    )


def _of_birth(sketch: Sketch) -> bool:
    return sketch.heading.event in ("", BIRTH)


def _same_event(x: Sketch, y: Sketch) -> bool:
    return x.heading.event == y.heading.event or (_of_birth(x) and _of_birth(y))


def _tells_birth(sketch: Sketch, *roles: Role) -> bool:
    return sketch.role in roles and (sketch.role == Role.AGE or _of_birth(sketch))


def _fullest(sketches: list[Sketch], *roles: Role) -> Sketch | None:
    # An age is rougher than a year, so it has to be much better filled to be preferred.
    found = (sketch for sketch in sketches if _tells_birth(sketch, *roles))
    return max(found, key=lambda sketch: sketch.filled - 0.3 * (sketch.role == Role.AGE), default=None)


def bridge_births(a: list[Sketch], b: list[Sketch], pairings: list[Pairing], anchors: Anchors) -> list[Pairing]:
    """Years and months of birth, derived where the two files do not hold them in the same way."""
    free_a = [sketch for sketch in a if all(sketch is not pairing.a for pairing in pairings)]
    free_b = [sketch for sketch in b if all(sketch is not pairing.b for pairing in pairings)]
    timed = (Role.DATE, Role.YEAR, Role.AGE)
    bridges = []
    x, y = _fullest(free_a, *timed), _fullest(free_b, *timed)
    if x and y and not any(_tells_birth(p.a, *timed) and min(p.a.filled, p.b.filled) > _ENOUGH_DATES for p in pairings):
        together = [(_number(u), _number(v)) for u, v in anchors.filled(x, y)]
        why = "The files hold birth differently, so years of birth are compared."
        bridges.append(Pairing(_year(x, a, y, together), _year(y, b, x, together), why))
    x, y = _fullest(free_a, Role.DATE, Role.MONTH), _fullest(free_b, Role.DATE, Role.MONTH)
    if x and y and x.role != y.role:
        why = "One file holds only the month of birth."
        bridges.append(Pairing(_month(x), _month(y), why))
    return bridges


def _number(cell: str) -> int:
    """The year of an ISO date, or a year or age as it stands; 0 for anything else."""
    first = cell[:9].partition("-")[0]
    return int(first) if first.isdecimal() else 0


def _year(source: Sketch, beside: list[Sketch], other: Sketch, together: list[tuple[int, int]]) -> Sketch:
    if source.role == Role.YEAR:
        return source
    why = "Births are not all held in one way."
    if source.role == Role.DATE:
        return source.derive(Derived("year of birth", "year", source.columns, why=why), Role.YEAR)
    for event in beside:
        dated = event.role in (Role.DATE, Role.YEAR) and len(event.columns) == 1 and not _of_birth(event)
        if dated and event.heading.event == source.heading.event:
            columns = (event.name, source.name)
            return source.derive(Derived("year of birth", "year_minus_age", columns, why=why), Role.YEAR)
    if len(together) >= ENOUGH_ANCHORS:
        year = median(map(sum, together))
    else:
        year = sum(median(map(_number, sketch.counts.elements())) for sketch in (source, other))
    year = min(max(year, 1300), 2700)  # unreadable values must not give an impossible year; the shift is learned anyway
    why += f" The ages seem to be those of {round(year)}."
    return source.derive(Derived("year of birth", "year_minus_age", source.columns, round(year), why=why), Role.YEAR)


def _month(source: Sketch) -> Sketch:
    if source.role == Role.MONTH:
        return source
    why = "The other file holds only the month of birth."
    return source.derive(Derived("month of birth", "month", source.columns, why=why), Role.MONTH)


def ages_beside_births(pairings: list[Pairing]) -> dict[Pairing, str]:
    """Of an age, a year and a date of birth that say the same, those to leave out, with the reason."""
    timed = [
        pairing for role in (Role.DATE, Role.YEAR, Role.AGE) for pairing in pairings if _tells_birth(pairing.a, role)
    ]
    best = next((own for own in timed if min(own.a.filled, own.b.filled) > _ENOUGH_DATES), None)
    return {
        other: f"It follows from {best.a.name}, so it adds nothing."
        for other in timed
        if best and other is not best and _says_the_same(other.a, best.a) and _says_the_same(other.b, best.b)
        if not other.role == best.role == Role.DATE
    }


def with_blank_births_filled(pairings: list[Pairing], a: list[Sketch], b: list[Sketch]) -> list[Pairing]:
    """Where the date or year of birth is blank, a year or an age that no other field uses stands in for it."""
    used = {sketch for pairing in pairings for sketch in (pairing.a, pairing.b)}

    def fill(born: Sketch, file: list[Sketch]) -> tuple[Sketch, ...]:
        for source in (own for role in (Role.YEAR, Role.AGE) for own in file if _tells_birth(own, role)):
            rows = list(zip(source.cells, born.cells, strict=True))
            if source not in used and share(rows, lambda row: row[0] and not row[1]) >= 0.005:
                year = _year(source, file, born, [(_number(x), _number(y)) for x, y in rows if x and y])
                if _says_the_same(year, born):
                    return (year,)
        return ()

    born = next((own for own in pairings if _tells_birth(own.a, Role.DATE, Role.YEAR)), None)
    return [replace(own, or_a=fill(own.a, a), or_b=fill(own.b, b)) if own is born else own for own in pairings]


def _says_the_same(x: Sketch, y: Sketch) -> bool:
    """Whether two ages or years go together in the rows that have both, if any do."""
    sign = 1 if (x.role == Role.AGE) != (y.role == Role.AGE) else -1
    years = [_number(u) + sign * _number(v) for u, v in islice(filter(all, zip(x.cells, y.cells, strict=True)), 300)]
    usual = median(years or [0])
    return not years or share(years, lambda year: abs(year - usual) <= 3) > 0.7
