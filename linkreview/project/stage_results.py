"""What each stage made, and from what. These classes are stored, so their field names are part of the format."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from linkreview.core.arrays import Flags, Ints
from linkreview.core.settings import Settings
from linkreview.core.settings.estimation import BlockSettings
from linkreview.core.settings.files import Reading
from linkreview.engine.blocks import Blocks
from linkreview.engine.compare.comparison import Comparison
from linkreview.engine.model.fit_result import Fit
from linkreview.engine.posterior import Posterior
from linkreview.engine.records.column_profiles import Profile
from linkreview.engine.records.fingerprints import Hashes
from linkreview.engine.records.prepare import Records
from linkreview.engine.records.source import Source
from linkreview.project.households import Households
from linkreview.project.prelinks import Prelinks
from linkreview.project.store.on_disk import brought_in

_WORKED_OUT = ("fingerprints", "repeats", "profiles")


@dataclass(frozen=True, eq=False)
class Read:
    """`contents` is equal for two readings that give the same table."""

    file_token: str
    reading: Reading
    columns: tuple[str, ...] | None
    contents: str
    source: Source
    seconds: float


@dataclass(frozen=True, eq=False)
class Prepared:
    """`asked` are the settings that were chosen, and `settings` the same with the suggestions filled in.

    The last three fields are filled only in the project, because working them out would mean reading every record.
    """

    data: tuple[str, ...]
    asked: Settings
    settings: Settings
    warnings: tuple[str, ...]
    a: Records
    b: Records
    seconds: float
    fingerprints: tuple[Hashes, Hashes] | None = None
    repeats: tuple[Ints, Ints] | None = None
    profiles: tuple[dict[str, Profile], dict[str, Profile]] | None = None

    def __post_init__(self) -> None:
        for name in _WORKED_OUT:
            for records, known in zip((self.a, self.b), getattr(self, name) or (), strict=False):
                vars(records)[name] = known  # where its cached property keeps them

    def to_save(self) -> "Prepared":
        worked_out: dict[str, Any] = {name: (getattr(self.a, name), getattr(self.b, name)) for name in _WORKED_OUT}
        return replace(self, **worked_out)


@dataclass(frozen=True, eq=False)
class Compared:
    data: tuple[str, ...]
    asked: Settings
    settings: Settings
    seconds: float


@dataclass(frozen=True, eq=False)
class Encoded:
    """The arrays of `stored` may be on disk. The last two fields are filled only in the project."""

    data: tuple[str, ...]
    asked: Settings
    stored: Comparison
    version: str = ""
    saved_households: tuple[Households, Households] | None = None

    @cached_property
    def comparison(self) -> Comparison:
        """Whole and in memory, as a stage needs it."""
        return brought_in(self.stored)

    @cached_property
    def households(self) -> tuple[Households, Households]:
        return self.saved_households or (Households.of(self.stored.homes[0]), Households.of(self.stored.homes[1]))


@dataclass(frozen=True, eq=False)
class Fitted:
    """`version` is that of the program that made the fit. It is filled only in the project."""

    data: tuple[str, ...]
    asked: Settings
    token: str
    fit: Fit
    seconds: float
    version: str = ""


@dataclass(frozen=True, eq=False)
class Blocked:
    fit_token: str
    asked: BlockSettings
    blocks: Blocks
    seconds: float


@dataclass(frozen=True, eq=False)
class Sampled:
    """`actions` is how much of the log the sampler saw. `alone`: which candidates have enough evidence of their own."""

    fit_token: str
    candidates: int
    asked: Settings
    prior_token: str
    prelinks: Prelinks
    posterior: Posterior
    alone: Flags
    actions: int
    seconds: float
