"""Changes to the settings that keep their parts in step with each other."""

from collections.abc import Mapping, Sequence

from linkreview.core.settings import Settings
from linkreview.core.settings.design import Side
from linkreview.core.settings.fields_and_passes import Field
from linkreview.engine.compare.blocking import key_names
from linkreview.engine.suggest.columns import block_only_fields
from linkreview.project.linkage import Linkage


def editable_fields(linkage: Linkage) -> list[Field]:
    """The fields in use, without the shifts that were learned, so that those go on being learned."""
    chosen = {field.name: field.shift for field in linkage.chosen.fields or ()}
    return [field.replace(shift=chosen.get(field.name)) for field in linkage.settings.fields or ()]


def blocking_fields_on_offer(linkage: Linkage) -> dict[str, Field]:
    """By name: the fields that are switched off, and one for each unused column that both files have."""
    settings, a, b = linkage.settings, linkage.records("a"), linkage.records("b")
    fields = editable_fields(linkage)
    shared = block_only_fields(a.table.columns, b.table.columns, settings) if a and b else []
    return {field.name: field.replace(use="block") for field in (*(own for own in fields if own.use == "off"), *shared)}


def with_derived_kept(linkage: Linkage) -> Settings:
    """The chosen settings, with the suggested derived columns made the analyst's own, as fields may name them."""
    chosen, used = linkage.chosen, linkage.settings
    return chosen.replace(a=chosen.a.replace(derived=used.a.derived), b=chosen.b.replace(derived=used.b.derived))


def with_fields(settings: Settings, fields: Sequence[Field], renamed: Mapping[str, str] | None = None) -> Settings:
    """Swaps and blocking passes follow a field that is renamed, and go with one that is gone."""
    renamed = renamed or {}
    in_use = {field.name for field in fields if field.use != "off"}
    fields = [
        field.replace(swaps_with=partner if (partner := renamed.get(old, old)) in in_use else None)
        if (old := field.swaps_with)
        else field
        for field in fields
    ]
    passes = settings.passes
    if passes:
        known = {key for field in fields if field.use != "off" for key in key_names(field)}
        followed = (one.replace(keys=tuple(_renamed(key, renamed) for key in one.keys)) for one in passes)
        passes = tuple(one for one in followed if set(one.keys) <= known) or None
    return settings.replace(fields=tuple(fields) or None, passes=passes)


def fields_within(fields: Sequence[Field], side: Side, columns: set[str]) -> list[Field]:
    """The fields whose main columns are among these, each without the alternatives that are not."""
    return [
        field.replace(**{f"or_{side}": tuple(filter(columns.issuperset, field.groups(side)[1:])) or None})
        for field in fields
        if columns.issuperset(field.groups(side)[0])
    ]


def suggested_afresh(settings: Settings) -> Settings:
    """How the files are read and who is linked stay as they are."""
    a, b = (file.replace(id=None, household=None, recodes=None, derived=None) for file in (settings.a, settings.b))
    model = settings.model.replace(traits_a=None, traits_b=None)
    return settings.replace(a=a, b=b, fields=None, left_out=(), passes=None, model=model)


def _renamed(key: str, renamed: Mapping[str, str]) -> str:
    name, colon, part = key.partition(":")
    return renamed.get(key) or renamed.get(name, name) + colon + part
