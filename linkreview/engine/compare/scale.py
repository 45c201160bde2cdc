"""A field's levels as they are reported and modelled: the comparator's own, split into term-frequency bands."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Floats, Ints, Levels
from linkreview.engine.compare.levels import Agreement, Level

_BAND_NAMES = {
    2: ("rarer", "commoner"),
    3: ("rare", "middling", "common"),
    4: ("rare", "uncommon", "common", "very common"),
    5: ("very rare", "rare", "middling", "common", "very common"),
    6: ("very rare", "rare", "uncommon", "fairly common", "common", "very common"),
}
_NARROWEST_BAND = np.log(2.0)


@dataclass(frozen=True, eq=False)
class Scale:
    """One entry a level; level 0 is "missing".

    `base` numbers the comparator's level that it is a band of, counting "missing" as 0, and `ids` names that level.
    `mass` is the share of records whose value is in its band (1 if it is not banded). `share` is its base's prior.
    """

    ids: tuple[str, ...]
    names: tuple[str, ...]
    agreement: Ints
    base: Ints
    mass: Floats
    share: Floats


def frequency_bands(counts: Ints) -> tuple[Ints, Floats]:
    """Each value's band, from 0 for the rarest, and each band's share of records. Value 0, the blank, is ignored."""
    logs = np.log(np.maximum(counts, 2))  # a value that two records agree on is seen at least twice
    known = logs[1:]
    if not len(known):
        return np.zeros(len(counts), np.int64), np.ones(1)
    most = max(_BAND_NAMES)
    width = max(np.ptp(known) / most, _NARROWEST_BAND)
    rough = np.clip((known.max() - logs) // width, 0, most - 1).astype(np.int64)
    used = np.flatnonzero(np.bincount(rough[1:]))
    bands = np.maximum(len(used) - 1 - np.searchsorted(used, rough), 0)
    records = np.bincount(bands[1:], np.maximum(counts[1:], 1))
    return bands, records / records.sum()


def build_scale(levels: Sequence[Level], band_masses: Floats) -> tuple[Scale, Levels]:
    """The scale, and a table (comparator's levels, bands) of places on it."""
    bands = len(band_masses)
    rows = [("missing", "missing", Agreement.MISSING, 0, 1.0, 0.0)]
    outcomes = np.empty((len(levels), bands), np.uint8)
    for number, level in enumerate(levels):
        if level.banded and bands > 1:
            outcomes[number] = len(rows) + np.arange(bands)
            of = "" if level.agreement == Agreement.SAME else " value"
            named = zip((f"{level.label} ({word}{of})" for word in _BAND_NAMES[bands]), band_masses, strict=True)
        else:
            outcomes[number] = len(rows)
            named = zip([level.label], [1.0], strict=True)
        rows += [(level.id, name, level.agreement, number + 1, mass, level.share) for name, mass in named]
    ids, names, *columns = zip(*rows, strict=True)
    agreement, base, mass, share = map(np.array, columns)
    return Scale(ids, names, agreement, base, mass, share), outcomes
