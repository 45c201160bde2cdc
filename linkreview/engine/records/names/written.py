"""The names in a cell, and whether a comma, capitals or its script say outright which is the family name."""

import re
from collections.abc import Container
from typing import NamedTuple

from linkreview.engine.records.names.name_words import (
    bare,
    column_habits,
    is_initials,
    is_particle,
    is_plain,
    lexicon,
    with_particles_joined,
)

LONGEST_NAME = 200
is_east_asian = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3々 \u3000]+").fullmatch


class Written(NamedTuple):
    """The names in a cell. The first `marked` are plainly the family's; 0 if the cell does not say."""

    names: list[str]
    marked: int = 0


def read_names(values: list[str]) -> list[Written]:
    return list(map(read_name, map(column_habits(values), values)))


def unspaced_parts(name: str, family_names: Container[str] = ()) -> list[str]:
    """Of a Chinese, Japanese or Korean name with no space: the longest family name that is known, or the usual."""
    known = (size for size in (3, 2, 1) if name[:size] in family_names or name[:size] in lexicon()["long family name"])
    size = next((size for size in known if size < len(name)), 1 if len(name) < 4 else 2)
    return [part for part in (name[:size], name[size:]) if part]


def read_name(value: str) -> Written:
    words = bare(value[:LONGEST_NAME]).words
    if "," in words:
        comma = words.index(",")
        family, rest = words[:comma], [word for word in words[comma:] if word != ","]
        while len(rest) > 1 and is_particle(rest[-1]):
            family.insert(0, rest.pop())
        return Written([" ".join(family), *with_particles_joined(rest, 1)], 1)
    if not value.isascii() and is_east_asian(value):
        return Written(words, 1)
    names = words if len(words) < 3 or is_plain(value) else with_particles_joined(words, 2)
    if not (value.istitle() or value.isupper() or value.islower()):
        capitals = [name for name in names if len(name) > 2 and name[-2:].isupper() and not is_initials(name)]
        if 0 < len(capitals) < sum(not is_initials(name) for name in names):
            return Written(capitals + [name for name in names if name not in capitals], len(capitals))
    return Written(names)
