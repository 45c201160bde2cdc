"""Any pair of records as one fit sees it, even a fit that an earlier version made with other comparators."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, Levels
from linkreview.core.constraints import pair_keys
from linkreview.core.key_index import KeyIndex
from linkreview.engine.compare.comparison import Comparison
from linkreview.engine.compare.encoded_field import EncodedField
from linkreview.engine.compare.levels import Agreement
from linkreview.engine.model.fit_result import Fit
from linkreview.project.store.on_disk import brought_in, has_arrays_on_disk

_FEW_PAIRS = 200_000


@dataclass(frozen=True, eq=False)
class Weigher:
    """The pairs that the fit kept have the levels and the weights that it saved.

    Any other pair is compared afresh, and its levels are translated to the fit's. That changes nothing unless the
    comparators have changed since. The arrays of `stored` may be on disk.
    """

    fit: Fit
    stored: Comparison

    @cached_property
    def comparison(self) -> Comparison:
        """Whole and in memory, as a scan needs it."""
        return brought_in(self.stored)

    def comparing(self, a: Ints, b: Ints) -> tuple[Comparison, Ints, Ints]:
        """A comparison in memory that holds these pairs, and their rows in it. Few pairs need little reading."""
        if len(a) > _FEW_PAIRS or "comparison" in vars(self) or not self._is_on_disk:
            return self.comparison, a, b
        detached = (field.between("a", a, "b", b).detached() for field in self.stored.fields)
        fields = tuple(replace(field, matcher=brought_in(field.matcher)) for field in detached)
        rows = np.arange(len(a), dtype=np.int32)
        return Comparison(len(a), len(b), fields, (), self.stored.settings), rows, rows

    def agreement(self, field: int) -> tuple[Agreement, ...]:
        """Of each of the fit's levels of this field."""
        index = self.fit.model.layout
        return tuple(map(Agreement, index.agreement[index.span(field)]))

    def levels(self, a: Ints, b: Ints) -> Levels:
        """(pairs, the fit's fields)"""
        is_kept, patterns = self._kept(a, b)
        levels = np.empty((len(a), len(self.fit.model.names)), np.uint8)
        levels[is_kept] = self.fit.patterns[patterns]
        if not is_kept.all():
            comparison, *rows = self.comparing(a[~is_kept], b[~is_kept])
            levels[~is_kept] = self.translated(comparison.levels_by_field(*rows))
        return levels

    def translated(self, fresh: Levels) -> Levels:
        """From (the comparison's fields, pairs) to (pairs, the fit's fields)."""
        levels = np.zeros((fresh.shape[1], len(self.fit.model.names)), np.uint8)
        for field, (place, translation) in self._translations.items():
            levels[:, field] = translation[fresh[place]]
        return levels

    def weights(self, a: Ints, b: Ints) -> Floats:
        is_kept, patterns = self._kept(a, b)
        weights, fresh = np.empty(len(a)), (a[~is_kept], b[~is_kept])
        weights[is_kept] = self.fit.pattern_weights[patterns]
        if not is_kept.all():
            weights[~is_kept] = self.fit.weigh(self.levels(*fresh), *fresh)
        return weights

    def level_weights(self) -> list[Floats]:
        """For each field of the comparison, what each of its levels weighs by itself."""
        weights: list[Floats] = [np.zeros(len(field.level_names)) for field in self.comparison.fields]
        for field, (place, translation) in self._translations.items():
            weights[place] = self.fit.model.tables[field].weights[translation]
        return weights

    def _kept(self, a: Ints, b: Ints) -> tuple[Flags, Ints]:
        """Which of these pairs the fit kept, and their patterns."""
        places = self._kept_pairs.find(pair_keys(a, b))
        return places >= 0, self.fit.pattern[places[places >= 0]]

    @cached_property
    def _is_on_disk(self) -> bool:
        return has_arrays_on_disk(self.stored)

    @cached_property
    def _kept_pairs(self) -> KeyIndex:
        return KeyIndex(pair_keys(self.fit.a, self.fit.b))

    @cached_property
    def _translations(self) -> dict[int, tuple[int, Levels]]:
        """For each of the fit's fields, its place in the comparison and the fit's level for each level there."""
        model, found = self.fit.model, {}
        for place, encoded in enumerate(self.stored.fields):
            if encoded.name in model.names:
                field = model.names.index(encoded.name)
                found[field] = place, _translation(encoded, model.level_names[field], self.agreement(field))
        return found


def _translation(field: EncodedField, names: Sequence[str], agreement: Sequence[Agreement]) -> Levels:
    """A level goes to the one of its name, or else to the weakest that is like it, or else counts as missing."""

    def nearest(name: str, kind: Agreement) -> int:
        alike = [level for level, its in enumerate(agreement) if its == kind]
        in_other_bands = [level for level in alike if names[level].partition(" (")[0] == name.partition(" (")[0]]
        return names.index(name) if name in names else max(in_other_bands or alike, default=0)

    return np.array(list(map(nearest, field.level_names, field.agreement)), np.uint8)
