"""The stages of a linkage, and the settings that each one depends on.

A result remembers the settings that it was made with, and is stale once one that its stage claims here has changed.
A setting is named by its path. One that passes through a list, such as `passes.keys`, means that part of every entry.
"""

import enum
from collections.abc import Iterable
from typing import Any


class Stage(enum.IntEnum):
    READ = 1
    PREPARE = 2
    COMPARE = 3
    FIT = 4
    BLOCKS = 5
    SAMPLE = 6


def _in_both_files(*names: str) -> tuple[str, ...]:
    return tuple(f"{side}.{name}" for side in "ab" for name in names)


# Each file is read on its own, so these are paths within one file's settings.
READING = ("reading", "columns")
_RECORDS = (*_in_both_files("id", "date_orders", "recodes", "derived", "filter"), "fields")
# The encoded fields are the part of comparing that other blocking passes leave as it is.
ENCODING = (*_RECORDS, *_in_both_files("household"), "seed", "model.frequency")
DEPENDS_ON = {
    Stage.READ: _in_both_files(*READING),
    Stage.PREPARE: (*_RECORDS, "left_out"),
    Stage.COMPARE: (*ENCODING, "passes"),
    Stage.FIT: (*ENCODING, "passes.keys", "model"),
    Stage.BLOCKS: ("blocks",),
    Stage.SAMPLE: ("sampler", "prelink_rules"),
}
# No stored result depends on these: they are read afresh by whatever uses them.
READ_AFRESH = ("review", "design")


def unchanged(paths: Iterable[str], now: Any, *then: Any) -> bool:
    """Whether each of these settings has now a value that it had in one of `then`."""
    return all(_value(now, path) in [_value(earlier, path) for earlier in then] for path in paths)


def _value(section: Any, path: str) -> object:
    name, _, rest = path.partition(".")
    value = getattr(section, name)
    if not rest or value is None:
        return value
    return [_value(entry, rest) for entry in value] if isinstance(value, tuple) else _value(value, rest)
