"""The derived columns that hold the parts of a name."""

from collections.abc import Sequence
from functools import cached_property
from typing import get_args
from weakref import WeakKeyDictionary, ref

from linkreview.core.settings import Settings
from linkreview.core.settings.files import Derived, NamePart
from linkreview.engine.records.names.split import Layout, Parts, Vocabulary
from linkreview.engine.records.names.split_column import split_names
from linkreview.engine.records.table import Column, Table

NAME_PARTS = get_args(NamePart)
# Suggesting splits the names, and so does each preparing after it. The parts last as long as their column does.
_SPLIT: WeakKeyDictionary[Column, tuple[object, list[Column]]] = WeakKeyDictionary()


def layout_of(derived: Derived) -> Layout:
    return Layout(derived.order or "given_first", derived.family_names or 1)


class NameSplitter:
    """Splits each column of whole names once, for all its parts.

    It learns from the `wholes` among these derived columns, and from columns of `given` and `family` names.
    """

    def __init__(
        self, wholes: Sequence[tuple[Table, Derived]], given: Sequence[Column] = (), family: Sequence[Column] = ()
    ) -> None:
        named = ((table, own, name) for table, own in wholes if own.how in NAME_PARTS for name in own.columns)
        self._wholes = list({(table[name], layout_of(own)): 0 for table, own, name in named if name in table.columns})
        self._given, self._family = list(dict.fromkeys(given)), list(dict.fromkeys(family))

    @classmethod
    def of_linkage(cls, a: Table, b: Table, settings: Settings) -> "NameSplitter":
        wholes = [(table, own) for table, file in ((a, settings.a), (b, settings.b)) for own in file.derived or ()]
        given, family = (
            [
                table[name]
                for field in settings.fields or ()
                for table, names in ((a, field.a), (b, field.b))
                for name in names
                if field.kind == kind and name in table.columns
            ]
            for kind in ("given_name", "family_name")
        )
        return cls(wholes, given, family)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self._wholes, self._given, self._family)

    def part(self, table: Table, derived: Derived) -> Column:
        column, layout = table.joined(derived.columns), layout_of(derived)
        learned_from = (
            [(ref(whole), own) for whole, own in self._wholes],
            *({*map(ref, own)} for own in (self._given, self._family)),
        )
        made_with, parts = _SPLIT.get(column, (None, []))
        if made_with != (layout, learned_from):
            parts = [part.at(column.codes) for part in split_names(column.values, layout, self._vocabulary)]
            _SPLIT[column] = (layout, learned_from), parts
        named = dict(zip(Parts._fields, parts, strict=True))
        if derived.how == "given_names":
            return Table("", named).joined(Parts._fields[:2], skip_blanks=True)
        return named[derived.how]
