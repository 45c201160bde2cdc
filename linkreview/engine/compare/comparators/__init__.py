"""One comparator for each kind of field."""

from linkreview.core.settings.fields_and_passes import Field, Kind
from linkreview.engine.compare.comparators import addresses, identifiers, names, quantities, texts
from linkreview.engine.compare.levels import Comparator, Level, crossing

COMPARATORS: dict[Kind, Comparator] = {
    "given_name": names.GIVEN_NAME,
    "middle_name": names.MIDDLE_NAME,
    "family_name": names.FAMILY_NAME,
    "suffix": names.SUFFIX,
    "full_name": names.FULL_NAME,
    "sex": identifiers.SEX,
    "date": quantities.DATE,
    "number": quantities.NUMBER,
    "address": addresses.ADDRESS,
    "postcode": addresses.POSTCODE,
    "phone": identifiers.PHONE,
    "email": identifiers.EMAIL,
    "identifier": identifiers.IDENTIFIER,
    "code": identifiers.CODE,
    "text": texts.TEXT,
    "long_text": texts.LONG_TEXT,
    "edit_distance": texts.EDIT_DISTANCE,
    "embedding": texts.EMBEDDING,
}
KIND_NAMES: dict[Kind, str] = {kind: comparator.title for kind, comparator in COMPARATORS.items()}

# Priors that were written for version 0.1 have no counts for these levels.
_NEWER_LEVELS = {
    "given_name": ("initials", "variant", "first_typo", "start", "other_start", "middle", "middle_initial"),
    "family_name": ("initial", "variant", "first_typo", "start", "other_start", "middle"),
    "date": ("about_year", "rough_year", "lone_part", "one_of_two", "too_little"),
    "identifier": ("last_four",),
}


def comparator_of(field: Field) -> Comparator:
    return COMPARATORS[field.kind or "text"]


def levels_of(field: Field) -> list[Level]:
    """From "same" to "different"."""
    *levels, last = comparator_of(field).levels(field)
    swapped = [crossing("swapped", f"swapped with {field.swaps_with}", 0.5)] if field.swaps_with else []
    return [*levels, *swapped, last]


def with_complete_priors(field: Field) -> Field:
    """A prior that leaves out just the newer levels gives each of them its smallest count."""
    is_newer = [level.id in _NEWER_LEVELS.get(field.kind or "", ()) for level in reversed(levels_of(field))]

    def completed(prior: tuple[float, ...] | None) -> tuple[float, ...] | None:
        if not prior or len(prior) != is_newer.count(False):
            return prior
        counts = iter(prior)
        return tuple(min(prior) if newer else next(counts) for newer in is_newer)

    return field.replace(m_prior=completed(field.m_prior), u_prior=completed(field.u_prior))


def level_names(field: Field) -> tuple[str, ...]:
    """From "same" to "different", without "missing" and before any split by how common a value is."""
    return tuple(level.label for level in levels_of(field))
