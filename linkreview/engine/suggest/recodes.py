"""Recode tables, for columns that say the same thing in different codes."""

from linkreview.core.settings.files import Recode
from linkreview.engine.records.dates import month_number
from linkreview.engine.suggest.anchors import Anchors
from linkreview.engine.suggest.column_pairs import Pairing, overlap
from linkreview.engine.suggest.headings import Role
from linkreview.engine.suggest.roles import KIND_OF_ROLE, SEX_OF_WORD
from linkreview.engine.suggest.sketch import Sketch, fold

_MOST_CODES = 500


def is_coded(sketch: Sketch) -> bool:
    return (
        len(sketch.columns) == 1
        and (sketch.role not in KIND_OF_ROLE or sketch.role in (Role.TOWN, Role.TEXT, Role.SEX))
        and (sketch.few_values or len(sketch.counts) <= 5)
        and len(sketch.table[sketch.name].values) <= _MOST_CODES
    )


def suggest_recodes(pairing: Pairing, anchors: Anchors) -> tuple[Recode | None, Recode | None]:
    """For A and for B."""
    a, b = pairing.a, pairing.b
    if not (is_coded(a) and is_coded(b)) and pairing.role != Role.MONTH:
        return None, None
    if pairing.role == Role.MONTH:
        return _months(a), _months(b)
    of_a, of_b = (_sexes(a), _sexes(b)) if pairing.role == Role.SEX else ({}, {})
    if of_a and of_b:
        table = {of_b[sex]: of_a[sex] for sex in of_a.keys() & of_b.keys()}
        return None, _recode(b, a, table, "The files write sex differently.")
    # Codes that both files use are taken to mean the same, unless the anchors all but rule that out.
    needed = 0.85 if overlap(a, b) > 0.5 else 0.6
    why = "On records that plainly match, these codes go with the other file's."
    b_to_a, agreement = anchors.translation(a, b)
    a_to_b, reverse_agreement = Anchors(anchors.b, anchors.a).translation(b, a)
    if max(agreement, reverse_agreement) > max(needed, anchors.agreement(a, b) + 0.25):
        # The finer list of codes is the one that can be turned into the other.
        if reverse_agreement > agreement + 0.05:
            return _recode(a, b, a_to_b, why), None
        return None, _recode(b, a, b_to_a, why)
    return None, None


def _sexes(sketch: Sketch) -> dict[str, str]:
    """The commonest word for each sex; none if a common word is not known, since it may be the other sex."""
    common = sketch.counts.most_common(2)
    if any(word not in SEX_OF_WORD and count > 0.1 * sketch.total for word, count in common):
        return {}
    words = {word: SEX_OF_WORD[word] for word, _ in reversed(common) if word in SEX_OF_WORD}
    if words.keys() in ({"h", "m"}, {"v", "m"}):  # hombre and mujer; man and vrouw, or varón and mujer
        return {"m": "h", "f": "m"} if "h" in words else {}
    return {sex: word for word, sex in words.items()}


def _months(sketch: Sketch) -> Recode | None:
    numbers = {value: month_number(value) for value in sorted(sketch.table[sketch.name].values)}
    table = {value: str(number) for value, number in numbers.items() if number and value != str(number)}
    return Recode(sketch.name, table, "Months are compared by their numbers.") if table else None


def _recode(source: Sketch, target: Sketch, folded: dict[str, str], why: str) -> Recode | None:
    as_typed = {fold(value): value for value in sorted(target.table[target.name].values)}
    table = {
        value: as_typed[folded[fold(value)]]
        for value in sorted(source.table[source.name].values)
        if folded.get(fold(value), fold(value)) != fold(value)
    }
    return Recode(source.name, table, why) if table else None
