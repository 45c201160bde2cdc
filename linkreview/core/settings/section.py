"""The base of every part of the settings."""

from typing import Any, Self

import msgspec


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Immutable. Unless its section says otherwise, a value of None is to be suggested from the data."""

    def replace(self, **changes: Any) -> Self:
        return msgspec.structs.replace(self, **changes)
