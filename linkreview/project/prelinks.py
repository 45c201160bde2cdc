"""Links made beforehand, from a file or by exact-key rules, and whether the model believes them."""

from dataclasses import dataclass, replace

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints
from linkreview.core.errors import InputError
from linkreview.core.settings import Settings
from linkreview.core.settings.review import PrelinkRule
from linkreview.engine.compare.clean_text import clean
from linkreview.engine.records.prepare import Records
from linkreview.engine.records.table import Column, Table
from linkreview.project.inputs import GivenPairs
from linkreview.project.weigher import Weigher

# Having been linked beforehand is evidence that the model has not seen, so it takes long odds to doubt a link.
DOUBTED_BELOW = 0.05


@dataclass(frozen=True, eq=False)
class Prelinks:
    """One-to-one (n, 2) `pairs`, each made by `names[rule]`. `probability` is the model's own view; 1 before a fit."""

    pairs: Ints
    rule: Ints
    names: tuple[str, ...]
    probability: Floats
    warnings: tuple[str, ...] = ()

    @classmethod
    def none(cls) -> "Prelinks":
        return cls(np.empty((0, 2), np.int32), np.empty(0, np.int32), (), np.empty(0))

    @property
    def doubted(self) -> Flags:
        return self.probability < DOUBTED_BELOW

    @property
    def trusted(self) -> Ints:
        return self.pairs[~self.doubted]


def check_one_to_one(given: GivenPairs) -> None:
    for heading, keys in (("id_a", given.keys_a), ("id_b", given.keys_b)):
        column = Column.of(keys)
        repeated = column.values[column.counts() > 1]
        if len(repeated):
            raise InputError(
                f"{given.path.name} links {heading} '{repeated[0]}' to more than one record ({len(repeated):,} such "
                "ids in all). A record has one partner at most: keep one row for each id."
            )


def check_rule(rule: PrelinkRule, a: Table, b: Table) -> None:
    if not rule.a or len(rule.a) != len(rule.b):
        raise InputError(f"The rule '{rule.name}' must name as many columns of one file as of the other. Correct it.")
    for table, names in ((a, rule.a), (b, rule.b)):
        if absent := [name for name in names if name not in table.columns]:
            raise InputError(f"The rule '{rule.name}' uses '{absent[0]}', which {table.name} lacks. Correct the rule.")


def find_prelinks(a: Records, b: Records, given: GivenPairs | None, settings: Settings) -> Prelinks:
    """The file comes first, then each rule in turn; a later one never takes a record that is linked already."""
    made = [(given.path.name, given.rows(a, b))] if given else []
    warnings = []
    if given and (gone := len(given.keys_a) - len(made[0][1])):
        warnings.append(f"{given.path.name}: {gone:,} links made beforehand name records that are no longer there.")
    made += [(rule.name, _by_rule(a.compared, b.compared, rule, settings)) for rule in settings.prelink_rules]
    if not made:
        return Prelinks.none()
    taken_a, taken_b = np.zeros(len(a), bool), np.zeros(len(b), bool)
    kept = []
    for _, pairs in made:
        free = pairs[~taken_a[pairs[:, 0]] & ~taken_b[pairs[:, 1]]]
        taken_a[free[:, 0]] = taken_b[free[:, 1]] = True
        kept.append(free)
    rule = np.repeat(np.arange(len(kept), dtype=np.int32), [len(pairs) for pairs in kept])
    return Prelinks(np.concatenate(kept), rule, tuple(name for name, _ in made), np.ones(len(rule)), tuple(warnings))


def judged(prelinks: Prelinks, weigher: Weigher) -> Prelinks:
    """Each pair's odds, against no link at all and against the best other partner of either record."""
    a, b = np.ascontiguousarray(prelinks.pairs.T)
    fit = weigher.fit
    own = weigher.weights(a, b) - fit.theta
    partner = np.full(fit.n_a, -1)
    partner[a] = b
    rivals = partner[fit.a] != fit.b
    rival_odds = fit.weights[rivals] - fit.theta
    best_a, best_b = np.full(fit.n_a, -np.inf), np.full(fit.n_b, -np.inf)
    np.maximum.at(best_a, fit.a[rivals], rival_odds)
    np.maximum.at(best_b, fit.b[rivals], rival_odds)
    otherwise = np.logaddexp(0, np.maximum(best_a[a], best_b[b]))
    return replace(prelinks, probability=np.exp(own - np.logaddexp(own, otherwise)))


def _by_rule(a: Table, b: Table, rule: PrelinkRule, settings: Settings) -> Ints:
    check_rule(rule, a, b)
    key = np.zeros(len(a) + len(b), np.int64)
    usable = np.ones(len(key), bool)
    for name_a, name_b in zip(rule.a, rule.b, strict=True):
        left, right = a[name_a], b[name_b]
        values = Column.of(clean(np.concatenate([left.values, right.values])))
        codes = values.codes[np.concatenate([left.codes, right.codes + len(left.values)])]
        fields = [field for field in settings.fields or () if name_a in field.a or name_b in field.b]
        blanks = {"", *clean(np.array([value for field in fields for value in field.missing or ()], object))}
        usable &= ~np.fromiter(map(blanks.__contains__, values.values), bool, len(values.values))[codes]
        key = np.unique(key * len(values.values) + codes, return_inverse=True)[1]
    key_a, key_b = key[: len(a)], key[len(a) :]
    alone = (np.bincount(key_a, minlength=len(key)) == 1) & (np.bincount(key_b, minlength=len(key)) == 1)
    row_b = np.zeros(len(key), np.int32)
    row_b[key_b] = np.arange(len(b))
    rows_a = np.flatnonzero(alone[key_a] & usable[: len(a)])
    return np.column_stack([rows_a, row_b[key_a[rows_a]]]).astype(np.int32)
