"""The derived columns that hold the parts of a name."""

from collections.abc import Sequence
from functools import cached_property
from typing import get_args

from linkreview.core.settings import Settings
from linkreview.core.settings.files import Derived, NamePart
from linkreview.engine.records.names.name_words import bare, is_plain, writes_monsieur
from linkreview.engine.records.names.split import Layout, Vocabulary, read_names
from linkreview.engine.records.table import Column, Table

NAME_PARTS = get_args(NamePart)


def layout_of(derived: Derived) -> Layout:
    return Layout(derived.order or "given_first", derived.family_names or 1)


class NameSplitter:
    """Splits each column of whole names once, for all its parts.

    It learns from the `wholes` among these derived columns, and from columns of `given` and `family` names.
    """

    def __init__(
        self, wholes: Sequence[tuple[Table, Derived]], given: Sequence[Column] = (), family: Sequence[Column] = ()
    ) -> None:
        self._sources = wholes, given, family
        self._split: dict[tuple[tuple[Column, ...], Layout], dict[str, Column]] = {}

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
        wholes, given, family = self._sources
        samples = {
            (table[name], layout_of(derived)): None
            for table, derived in wholes
            for name in derived.columns
            if derived.how in NAME_PARTS and name in table.columns
        }
        return Vocabulary(samples, given, family)

    def part(self, table: Table, derived: Derived) -> Column:
        key = tuple(table[name] for name in derived.columns), layout_of(derived)
        if key not in self._split:
            column = table.joined(derived.columns)
            split = [self._vocabulary.parts(written, key[1]) for written in read_names(column.values.tolist())]
            self._split[key] = {
                "given_name": column.mapped(parts.given_name for parts in split),
                "middle_names": column.mapped(parts.middle_names for parts in split),
                "given_names": column.mapped(f"{given} {middle}" if middle else given for given, middle, _ in split),
                "family_name": column.mapped(parts.family_name for parts in split),
            }
        return self._split[key][derived.how]


def beside_name(column: Column, what: str) -> Column:
    """The `suffix` of each name, or the `sex` that its title tells."""
    values = column.values.tolist()
    french = writes_monsieur(values)
    return column.mapped("" if is_plain(value) else getattr(bare(value, french), what) for value in values)
