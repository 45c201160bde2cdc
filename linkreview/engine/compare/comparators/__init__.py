"""One comparator for each kind of field."""

from linkreview.core.settings.fields_and_passes import Field, Kind
from linkreview.engine.compare.comparators import addresses, identifiers, names, quantities, texts
from linkreview.engine.compare.levels import Comparator, Level

COMPARATORS: dict[Kind, Comparator] = {
    "given_name": names.GIVEN_NAME,
    "family_name": names.FAMILY_NAME,
    "full_name": names.FULL_NAME,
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


def comparator_of(field: Field) -> Comparator:
    return COMPARATORS[field.kind or "text"]


def levels_of(field: Field) -> list[Level]:
    """From "same" to "different". No test of two values leads to the swapped level: it needs the other field."""
    *levels, last = comparator_of(field).levels(field)
    swapped = [Level("swapped", f"swapped with {field.swaps_with}", (), 0.5)] if field.swaps_with else []
    return [*levels, *swapped, last]


def level_names(field: Field) -> tuple[str, ...]:
    """From "same" to "different", without "missing" and before any split by how common a value is."""
    return tuple(level.label for level in levels_of(field))
