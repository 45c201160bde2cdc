"""m: what true pairs look like, and its prior."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Floats, Levels
from linkreview.core.errors import InputError
from linkreview.core.settings.fields_and_passes import Field
from linkreview.engine.model.band_dependence import bands_only
from linkreview.engine.model.error_chain import ErrorChain
from linkreview.engine.model.further_parents import FurtherParents
from linkreview.engine.model.level_index import LevelIndex

# The prior is worth this many links, in which a field is rewritten at random at this rate.
_PRIOR_LINKS, _PRIOR_ERROR_RATE = 10.0, 0.1925
# How many links it takes to move the bands of one level away from their shares of the records.
_BAND_PRIOR_LINKS = 30.0


@dataclass(frozen=True, eq=False)
class LinkCounts:
    """How many links, real or of the prior, are at each level.

    `bands` is like `levels`, but with the prior on how a level divides among its frequency bands.
    """

    levels: Floats
    bands: Floats

    def by_level(self, layout: LevelIndex) -> Floats:
        """Each of the comparators' levels has its total from `levels`, divided as in `bands`."""
        return layout.base_totals(self.levels) * self.bands / layout.base_totals(self.bands)


@dataclass(frozen=True, eq=False)
class MDistribution:
    """`margins` holds each level's share of its field. With no `chain`, the fields are independent."""

    margins: Floats
    chain: ErrorChain | None = None
    bands: FurtherParents | None = None

    def log_density(self, layout: LevelIndex, patterns: Levels) -> Floats:
        """Of each pattern, given its blanks."""
        if self.chain:
            return self.chain.log_density(layout, patterns) + self.log_bands(layout, patterns)
        return layout.total(patterns, layout.log_known_shares(self.margins))

    def log_bands(self, layout: LevelIndex, patterns: Levels) -> Floats:
        """What the dependence between the fields' frequency bands adds."""
        if not self.bands:
            return np.zeros(len(patterns))
        bands, places = layout.distinct(bands_only(layout, patterns))
        return self.bands.log_corrections(layout, bands)[places]


def stated_prior(layout: LevelIndex, fields: Sequence[Field], which: str, otherwise: Floats) -> Floats:
    """The settings' `m_prior` or `u_prior`, which run from "different" to "same", as counts at each level."""
    counts = otherwise.copy()
    for number, field in enumerate(fields):
        if stated := getattr(field, which):
            span = layout.span(number)
            base = layout.base[span] - layout.base[span][0]
            if len(stated) != base[-1]:
                raise InputError(f"Field '{field.name}' has {base[-1]} levels, so its {which} needs that many counts.")
            counts[span][1:] = (np.array(stated)[::-1][base - 1] * layout.mass[span])[1:]
    return counts


def match_prior(layout: LevelIndex, fields: Sequence[Field], u: Floats) -> LinkCounts:
    """A link is blank as often as any pair, and otherwise mostly agrees."""
    blank, chance = u[layout.missing], layout.by_field(u * layout.same) / (1 - u[layout.missing])
    error = _PRIOR_ERROR_RATE * np.maximum(1 - chance, 0.01)[layout.field]
    partial = layout.normalised(layout.mass * layout.share * ~layout.same)
    known = np.where(layout.same, (1 - error) * layout.mass, error * partial)
    levels = _PRIOR_LINKS * np.where(layout.missing, u, (1 - blank[layout.field]) * known)
    return LinkCounts(stated_prior(layout, fields, "m_prior", levels), _BAND_PRIOR_LINKS * layout.mass)


def with_blanks_as(layout: LevelIndex, counts: Floats, u: Floats) -> Floats:
    """Shares of the known levels from `counts`, and of the blank from `u`, so that a blank weighs nothing."""
    known = layout.normalised(counts * ~layout.missing) * (1 - u[layout.missing])[layout.field]
    return np.where(layout.missing, u, known)
