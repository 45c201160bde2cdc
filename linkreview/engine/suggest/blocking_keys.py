"""The keys that a blocking pass could use, and how often strangers agree on them."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints
from linkreview.core.progress import Progress
from linkreview.engine.compare.blocking import crossed_parts, key_names, key_source
from linkreview.engine.compare.comparison import Comparison
from linkreview.engine.compare.encoded_field import EncodedField
from linkreview.engine.compare.hashes import Numbering, combined


@dataclass(frozen=True, eq=False)
class Keys:
    """Every key on offer. `a` and `b` are (keys, sampled records) of hashes; `chance` is how often strangers agree.

    `lift[i, j]` is how many times more often they agree on key j when they agree on key i.
    """

    names: list[str]
    field: Ints
    a: Ints
    b: Ints
    chance: Floats
    lift: Floats
    all_pairs: int

    def pairs(self, chosen: tuple[int, ...]) -> float:
        a, b = self.a[chosen[0]], self.b[chosen[0]]
        for key in chosen[1:]:
            a, b = combined(a, self.a[key]), combined(b, self.b[key])
        return agreeing_share(a, b) * self.all_pairs

    def information(self, agrees: Flags) -> Floats:
        """Roughly the weight of pairs with these (keys, pairs) agreements: each field's best key counts."""
        each = agrees * -np.log(self.chance)[:, None].astype(np.float32)
        return np.sum([each[self.field == field].max(axis=0) for field in np.unique(self.field)], axis=0)


def sampled_rows(comparison: Comparison) -> tuple[Ints, Ints]:
    size = int(np.clip(np.sqrt(comparison.n_a * comparison.n_b) / 20, 6000, 100_000))
    return comparison.shuffled_a[:size], comparison.shuffled_b[-size:]


def offered_keys(comparison: Comparison, progress: Progress) -> Keys:
    progress.side_by_side(lambda: comparison.ranks_a, lambda: comparison.ranks_b)
    rows_a, rows_b = sampled_rows(comparison)
    offered = [
        (number, name)
        for number, field in enumerate(comparison.fields)
        for name in key_names(field.settings)
        if name[len(field.name) + 1 :] not in crossed_parts(field.settings)
    ]
    sources = [key_source(comparison, name) for _, name in offered]

    def sampled(source: tuple[EncodedField, str]) -> tuple[Ints, Ints, float]:
        a, b = source[0].key(source[1], "a", rows_a), source[0].key(source[1], "b", rows_b)
        return a, b, agreeing_share(a, b)

    a, b, chance = map(np.array, zip(*progress.map(sampled, sources), strict=True))
    chance = np.maximum(chance, 1 / max(comparison.n_a, comparison.n_b))
    some = np.arange(20_000)
    left, right = a[:, some % a.shape[1]], b[:, (some * 7 + some // b.shape[1]) % b.shape[1]]
    agrees = ((left == right) & (left != 0)).astype(np.float32)
    together, alone = agrees @ agrees.T, agrees.sum(axis=1)
    lift = np.maximum((together + 1) / (np.outer(alone, alone) / len(some) + 1), 1)
    field = np.array([number for number, _ in offered])
    return Keys([name for _, name in offered], field, a, b, chance, lift, comparison.n_a * comparison.n_b)


def agreeing_share(a: Ints, b: Ints) -> float:
    numbering = Numbering()
    sizes = np.bincount(numbering.add(a) + 1)
    sizes[0] = 0
    return float(sizes[numbering.find(b) + 1].sum()) / len(a) / len(b)
