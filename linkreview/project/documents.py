"""The typed documents that features keep in a project, and how they follow the records when the keys change."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from linkreview.project.record_map import RecordMaps
from linkreview.project.store.project_file import REPLACEABLE, Project

Value = TypeVar("Value")
_KINDS: dict[str, "Document[Any]"] = {}


class Holder(Protocol):
    """A linkage, or a bare project file."""

    def document(self, name: str, expected: Any) -> Any: ...
    def document_names(self, prefix: str = "") -> list[str]: ...
    def put_document(self, name: str, value: object) -> None: ...


@dataclass(frozen=True)
class Document(Generic[Value]):
    """A kind of document. A `name` that ends in a slash is a series, numbered from 1.

    A document that names records gives `rekeyed`, which is called whenever a new id or delivery changes their keys.
    If it `has_marks`, that is fingerprints too, it is called for every delivery.
    """

    name: str
    type: Any
    rekeyed: Callable[[Value, RecordMaps], Value] | None = None
    has_marks: bool = False

    def __post_init__(self) -> None:
        _KINDS[self.name] = self

    def read(self, holder: Holder, number: int | None = None) -> Value | None:
        value: Value | None = holder.document(f"{self.name}{number or ''}", self.type)
        return value

    def write(self, holder: Holder, value: Value, number: int | None = None) -> None:
        holder.put_document(f"{self.name}{number or ''}", value)

    def count(self, holder: Holder) -> int:
        return len(holder.document_names(self.name))


def rekeyed_documents(project: Project, maps: RecordMaps) -> dict[str, object]:
    """The documents to write along with the new records."""
    names = [name for name in project.document_names() if not name.startswith(REPLACEABLE)]
    if not (names and any(each.changes_marks for each in maps)):
        return {}
    # A kind that was never declared raises here, since passing over it would leave its keys on the wrong people.
    kinds = {name: _KINDS[name.rstrip("0123456789")] for name in names}
    new_keys = any(each.changes_keys for each in maps)
    return {
        name: kind.rekeyed(project.document(name, kind.type), maps)
        for name, kind in kinds.items()
        if kind.rekeyed and (new_keys or kind.has_marks)
    }
