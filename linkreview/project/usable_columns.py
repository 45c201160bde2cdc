"""The columns that a decision rests on: those that a reviewer can set against the other file."""

from linkreview.core.settings import Settings
from linkreview.core.settings.design import Side
from linkreview.engine.records.table import Table


def usable_columns(settings: Settings, side: Side, own: Table, other: Table) -> set[str]:
    """The columns of every field, even one that is switched off, and the columns of words that both files have.

    Survey weights, ids and household numbers say nothing of who a person is, so they can change freely.
    """
    file, design = getattr(settings, side), settings.design
    used = {name for field in settings.fields or () for name in settings.source_columns(field, side)}
    survey = design if design and design.survey == side else None
    weight, areas = ({survey.weight}, {survey.stratum, survey.cluster}) if survey else (set(), set())
    others = set(other.columns) - used - areas - {*(file.id or ()), *(file.household or ())}
    shown_together = {name for name in others & set(own.columns) if _holds_words(own, name)}
    return (used | shown_together).intersection(own.columns) - weight


def _holds_words(table: Table, name: str) -> bool:
    values = table[name].values[:1000]
    return 2 * sum(any(map(str.isalpha, value)) for value in values) >= len(values)
