"""The state in the project: one document for each of its fields."""

from collections.abc import Mapping
from dataclasses import fields, replace

import msgspec

from linkreview.core.progress import Progress
from linkreview.project.journal.decisions import Action
from linkreview.project.state import Prepared, State
from linkreview.project.store.project_file import Packed, Project

PREFIX = "linkage/"
# The comparison is about as quick to build again as to read.
_KEPT = {field.name: field.type for field in fields(State) if field.name not in ("encoded", "results_unreadable")}
_MADE_AGAIN = ("compared", "fitted", "blocked", "sampled")


def differences(before: State, after: State) -> dict[str, object]:
    """The fields that were replaced, in the order of the stages."""
    values = ((field.name, getattr(after, field.name)) for field in fields(State))
    return {name: value for name, value in values if value is not getattr(before, name)}


def pack(project: Project, values: Mapping[str, object], progress: Progress) -> dict[str, Packed]:
    kept = {name: value for name, value in values.items() if name in _KEPT and value is not None}
    if kept:
        progress.report("Saving the project")
    return {name: project.pack(_as_stored(value), progress.check) for name, value in kept.items()}


def documents(values: Mapping[str, object]) -> dict[str, object]:
    return {PREFIX + name: _as_stored(value) for name, value in values.items() if name in _KEPT}


def _as_stored(value: object) -> object:
    if isinstance(value, Prepared):
        return replace(value, fingerprints=(value.a.fingerprints, value.b.fingerprints))
    return value


def load(project: Project) -> tuple[State, list[Action]]:
    with project.reading() as read:
        values = {}
        for name, expected in _KEPT.items():
            try:
                values[name] = read(PREFIX + name, expected)
            except msgspec.ValidationError:
                # A result in a shape that this version does not know must not lock anyone out of their decisions.
                if name not in _MADE_AGAIN:
                    raise
                values["results_unreadable"] = True
        return State(**{name: value for name, value in values.items() if value is not None}), project.log(Action)
