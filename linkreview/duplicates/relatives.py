"""Pairs that differ in a personal field, as the housemates, twins and generations of `look_alikes` do.

Such pairs are too few for the model to learn in many files, and merging one removes a real person from the count.
"""

from functools import partial

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, Levels
from linkreview.core.groups import tally
from linkreview.engine.compare.comparators.quantities import YEAR_LIKE_CUTS
from linkreview.engine.compare.comparison import Comparison
from linkreview.engine.compare.encoded_field import EncodedField
from linkreview.engine.compare.levels import Agreement
from linkreview.engine.model.link_model import LinkModel
from linkreview.engine.model.look_alikes import BIRTH, NAME, SUFFIX
from linkreview.engine.records.names.split import known_given_names

_GENERATION = 14
# A misspelling is rarer by this factor than the name that it comes from, or than most people's names.
_RARER_AS_A_TYPO = 8
_TYPOS = ("silent_typo", "typo", "first_typo")
_SURE_NAME = ("same", "respelled", "nickname", "swapped", *_TYPOS)
_ONE_NAME = ("missing", "same", "respelled", "initials", "initial", "nickname", "swapped", "extra_words", "part")
_FAINT = ("letters_0.5", "sound", "start", "other_start")
_TWO_NAMES = ("different", "first_letter", "other_sex", "other_name", "middle_initial", "word_and_initials", "word")


def agreements(comparison: Comparison, levels: Levels) -> Ints:
    """(pairs, fields): whether each is missing, the same, close or different."""
    return np.stack([np.array(field.agreement)[levels[:, n]] for n, field in enumerate(comparison.fields)], axis=1)


def name_and_birth(comparison: Comparison) -> tuple[int | None, int | None]:
    """The places of the fields that tell housemates apart."""
    return _most_varied(comparison.fields, *NAME), _most_varied(comparison.fields, *BIRTH, "number")


def could_be_relatives(comparison: Comparison, model: LinkModel, pairs: Ints, levels: Levels) -> Flags:
    """Whether the given name, the birth or a suffix tells two people apart, and no identifier says otherwise."""
    fields, agreement, (name, born) = comparison.fields, agreements(comparison, levels), name_and_birth(comparison)
    inexact = (agreement == Agreement.CLOSE) | (agreement == Agreement.DIFFERENT)
    apart = (agreement[:, [field.kind in SUFFIX for field in fields]] == Agreement.DIFFERENT).any(axis=1)
    if name is not None:
        sexes = [n for n, field in enumerate(fields) if _is_like_sex(field)]
        apart |= _two_names(fields[name], pairs, levels[:, name])
        apart |= (agreement[:, name] != Agreement.SAME) & inexact[:, sexes].any(axis=1)
    if born is not None:
        against = inexact[:, born] & (model.field_weights(levels)[:, born] < 0)
        gap = _years_apart(fields[born], pairs)
        apart |= (gap >= _GENERATION) | (against & ~np.isnan(gap))
        if name is not None:
            # With no birth to go by, only the name can tell one housemate from another.
            apart |= (agreement[:, born] == Agreement.MISSING) & ~_at(fields[name], levels[:, name], _SURE_NAME)
    return np.asarray(apart & ~_same_identifier(fields, agreement))


def are_two_housemates(comparison: Comparison, pairs: Ints, levels: Levels) -> Flags:
    """Whether one household lists both, and they have other given names or were born a generation apart.

    No reviewer would take them for one person, however a model has come to weigh housemates.
    """
    fields, agreement, (name, born) = comparison.fields, agreements(comparison, levels), name_and_birth(comparison)
    two = np.zeros(len(pairs), bool)
    if name is not None:
        two |= agreement[:, name] == Agreement.DIFFERENT
    if born is not None:
        two |= (agreement[:, born] == Agreement.DIFFERENT) & (_years_apart(fields[born], pairs) >= _GENERATION)
    return np.asarray(two & np.equal(*comparison.homes[0][pairs].T) & ~_same_identifier(fields, agreement))


def could_be_namesakes_at_home(comparison: Comparison, pairs: Ints, levels: Levels) -> Flags:
    """Whether one form lists both, and no birth or identifier shows that they are one.

    People are seldom listed twice on a form, but a parent and a child often share a name. Where households are known
    only by their address, two records of one household need not come from one form.
    """
    fields, key = comparison.fields, set(comparison.settings.a.household or ())
    if key <= {name for field in fields for name in field.settings.a}:
        return np.zeros(len(pairs), bool)
    agreement = agreements(comparison, levels)
    proven = _same_identifier(fields, agreement)
    if (born := name_and_birth(comparison)[1]) is not None:
        proven |= agreement[:, born] == Agreement.SAME
    return np.asarray(np.equal(*comparison.homes[0][pairs].T) & ~proven)


def _same_identifier(fields: tuple[EncodedField, ...], agreement: Ints) -> Flags:
    return np.asarray((agreement[:, [field.kind == "identifier" for field in fields]] == Agreement.SAME).any(axis=1))


def _counts(field: EncodedField) -> Ints:
    """How many records of the file, or of its two halves, have each value. The blank has none."""
    a, b, size = field.values.a[0], field.values.b[0], len(field.values.hashes)
    counts = tally(a, size) if field.values.a is field.values.b else tally(a, size) + tally(b, size)
    counts[0] = 0
    return counts


def _is_like_sex(field: EncodedField) -> bool:
    """Two codes, apart from a few strays."""
    counts = np.sort(_counts(field)[1:]) if field.kind in ("code", "sex") else np.empty(0)
    return len(counts) > 1 and bool(counts[-2:].sum() > 0.95 * counts.sum())


def _most_varied(fields: tuple[EncodedField, ...], *kinds: str) -> int | None:
    """Of the first of these kinds that the file has: a first name, say, and not a middle initial."""
    for kind in kinds:
        if found := [n for n, field in enumerate(fields) if field.kind == kind]:
            return max(found, key=lambda n: len(fields[n].values.texts))
    return None


def _at(field: EncodedField, levels: Levels, ids: tuple[str, ...]) -> Flags:
    return np.isin(field.scale.ids, ids)[levels]


def _two_names(field: EncodedField, pairs: Ints, levels: Levels) -> Flags:
    """Ella and Emma are two names, but Ella and Ecca are one: a list of names and the file's counts tell which."""
    at = partial(_at, field, levels)
    names, counts = np.array([field.values.a[0][pairs[:, 0]], field.values.b[0][pairs[:, 1]]]), _counts(field)
    rarer, commoner = np.sort(counts[names], axis=0)
    usual = np.quantile(counts, 0.5, weights=counts, method="inverted_cdf") if counts.any() else 0
    listed = np.fromiter(map(known_given_names().__contains__, field.values.texts), bool)[names].sum(axis=0)
    typo = _RARER_AS_A_TYPO * rarer < np.maximum(commoner, usual * ~(at(_FAINT) & (listed > 0)))
    typo |= at(_TYPOS) & (rarer < 3)
    typo &= listed < 2
    return at(_TWO_NAMES) | ~(at(_ONE_NAME) | typo)


def _years_apart(field: EncodedField, pairs: Ints) -> Floats:
    """NaN where a year is not known, or the field is a number that does not count years."""
    if field.kind == "number" and field.settings.cuts != YEAR_LIKE_CUTS:
        return np.full(len(pairs), np.nan)
    years, values = field.matcher.numbers, field.values
    return np.abs(years[values.a[0][pairs[:, 0]]] - years[values.b[0][pairs[:, 1]]])
