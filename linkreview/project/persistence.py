"""The state in the project: one document for each of its fields."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

import msgspec

from linkreview.core.progress import Progress
from linkreview.core.version import version
from linkreview.project.journal.decisions import Action
from linkreview.project.journal.record_keys import KnownKeys, known_keys
from linkreview.project.stage_results import Encoded, Fitted, Prepared
from linkreview.project.state import State
from linkreview.project.store.chunks import Packed
from linkreview.project.store.on_disk import with_stored_columns
from linkreview.project.store.project_file import Project

PREFIX = "linkage/"
# The rows that the log's keys had when the project was closed. It goes when the records are prepared again.
_LOCATED = PREFIX + "located"
_KEPT = {field.name: field.type for field in fields(State) if field.name != "results_unreadable"}
_MADE_AGAIN = ("compared", "fitted", "blocked", "sampled")
# These have arrays with an entry for each record, or for each value, which stay on disk until they are needed.
_OF_RECORDS = ("merged_a", "merged_b", "read_a", "read_b", "prepared", "encoded")


@dataclass(frozen=True)
class _Maker:
    """The part of `Encoded` that every version can read."""

    version: str


def differences(before: State, after: State) -> dict[str, object]:
    """The fields that were replaced, in the order of the stages."""
    values = ((field.name, getattr(after, field.name)) for field in fields(State))
    return {name: value for name, value in values if value is not getattr(before, name)}


def pack(project: Project, values: Mapping[str, object], progress: Progress) -> dict[str, Packed]:
    kept = {name: value for name, value in values.items() if name in _KEPT and not isinstance(value, Packed | None)}
    if kept:
        progress.report("Saving the project")
    return {name: project.pack(_as_stored(value), progress, frozen=True) for name, value in kept.items()}


def documents(project: Project, values: Mapping[str, object], progress: Progress | None) -> dict[str, object]:
    """What to write for these fields, which may have been packed already."""
    packed = {**values, **pack(project, values, progress or Progress())}
    named = {PREFIX + name: value for name, value in packed.items() if name in _KEPT}
    return named | {_LOCATED: None} if "prepared" in values else named


def _as_stored(value: object) -> object:
    if isinstance(value, Prepared):
        return value.to_save()
    if isinstance(value, Encoded):
        return replace(value, version=version(), saved_households=value.households)
    if isinstance(value, Fitted):
        return replace(value, version=value.version or version())
    return value


def save_known_keys(project: Project, prepared: Prepared) -> None:
    known = tuple(dict(known_keys(records)) for records in (prepared.a, prepared.b))
    if any(known) and known != project.document(_LOCATED, tuple[KnownKeys, KnownKeys]):
        project.put_document(_LOCATED, known)


def load(project: Project) -> tuple[State, list[Action]]:
    with project.reading() as read:
        values = {}
        for name in _KEPT:
            try:
                values[name] = _value(read, name)
            except msgspec.ValidationError:
                # A result in a shape that this version does not know must not lock anyone out of their decisions.
                if name in _MADE_AGAIN:
                    values["results_unreadable"] = True
                elif name != "encoded":
                    raise
        values |= with_stored_columns({name: values.get(name) for name in _OF_RECORDS})
        state = State(**{name: value for name, value in values.items() if value is not None})
        if state.prepared and (located := read(_LOCATED, tuple[KnownKeys, KnownKeys])):
            for records, known in zip((state.prepared.a, state.prepared.b), located, strict=True):
                known_keys(records).update(known)
        return state, project.log(Action)


def _value(read: Callable[..., Any], name: str) -> Any:
    # The comparators differ between versions, so a comparison serves only the version that made it.
    if name == "encoded" and not ((maker := read(PREFIX + name, _Maker)) and maker.version == version()):
        return None
    if name != "fitted":
        return read(PREFIX + name, _KEPT[name], 0 if name in _OF_RECORDS else None)
    # Every screen needs the kept pairs. An array that is longer than they are has an entry for each record of a census.
    match read(PREFIX + name, Any):
        case {"fit": {"a": [_, [int(pairs)], *_]}}:
            return read(PREFIX + name, _KEPT[name], pairs)
        case _:
            return read(PREFIX + name, _KEPT[name])
