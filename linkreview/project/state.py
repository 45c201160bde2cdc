"""Everything that a linkage knows, as one frozen value, and the rules for which of its results are current.

Each result remembers what it was made from, and is current while that equals the present inputs. The state is
stored, so its field names are part of the format.
"""

import uuid
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from linkreview.core.settings import Settings
from linkreview.core.settings.design import SIDES, Side
from linkreview.core.settings.files import FileSettings
from linkreview.engine.records.table import Table
from linkreview.project.aliases import Alias
from linkreview.project.inputs import Contents, GivenPairs, InputFile, Merged, NamedFile
from linkreview.project.stage_results import Blocked, Compared, Encoded, Fitted, Prepared, Read, Sampled
from linkreview.project.stages import DEPENDS_ON, ENCODING, READING, Stage, unchanged
from linkreview.project.weigher import Weigher

# The fields of the state that each stage fills.
RESULTS_OF = {
    Stage.READ: ("read_a", "read_b"),
    Stage.PREPARE: ("prepared",),
    Stage.COMPARE: ("compared",),
    Stage.FIT: ("fitted",),
    Stage.BLOCKS: ("blocked",),
    Stage.SAMPLE: ("sampled",),
}
_SUGGESTED_FOR_FILES = ("id", "household", "recodes")


def new_token() -> str:
    return uuid.uuid4().hex


@dataclass(frozen=True, eq=False)
class State:
    """The fields hold the latest results, stale or not. The `current_` properties give only those that are current."""

    chosen: Settings = field(default_factory=Settings)
    file_a: NamedFile | None = None
    file_b: NamedFile | None = None
    merged_a: Merged | None = None
    merged_b: Merged | None = None
    truth: GivenPairs | None = None
    prior_links: GivenPairs | None = None
    aliases: tuple[Alias, ...] | None = None
    earlier_inputs: tuple[InputFile, ...] = ()
    read_a: Read | None = None
    read_b: Read | None = None
    prepared: Prepared | None = None
    encoded: Encoded | None = None
    compared: Compared | None = None
    fitted: Fitted | None = None
    blocked: Blocked | None = None
    sampled: Sampled | None = None
    # Whether the project held a result that this version could not read.
    results_unreadable: bool = False

    def replace(self, **changes: Any) -> "State":
        return replace(self, **changes)

    def file(self, side: Side) -> NamedFile | None:
        return self.file_a if side == "a" else self.file_b

    def last_read(self, side: Side) -> Read | None:
        return self.read_a if side == "a" else self.read_b

    def read(self, side: Side) -> Read | None:
        file, read = self.file(side), self.last_read(side)
        same_file = file and read and read.file_token == file.token
        return read if same_file and unchanged(READING, of_side(self.chosen, side), read) else None

    def merged(self, side: Side) -> Merged | None:
        merged, read = self.merged_a if side == "a" else self.merged_b, self.read(side)
        return merged if merged and read and merged.contents == read.contents else None

    def table(self, side: Side) -> Table | None:
        """What is linked: the file as read, or with its duplicates merged."""
        merged, read = self.merged(side), self.read(side)
        return merged.table if merged else read.source.table if read else None

    @property
    def inputs(self) -> list[InputFile]:
        """Every file that has ever been read into the linkage."""
        files = [read.source.understood for read in (self.read_a, self.read_b) if read]
        return [
            *self.earlier_inputs,
            *(InputFile(Path(file.path), Contents(file.size, file.checksum)) for file in files if file.checksum),
            *(InputFile(given.path, given.contents) for given in (self.truth, self.prior_links) if given),
        ]

    @cached_property
    def data(self) -> tuple[str, ...]:
        """Names the contents of both tables; () until both have been read."""
        names = []
        for side in SIDES:
            merged, read = self.merged(side), self.read(side)
            if not read:
                return ()
            names.append(merged.token if merged else read.contents)
        return tuple(names)

    @cached_property
    def current_prepared(self) -> Prepared | None:
        prepared = self.prepared
        if not prepared or prepared.data != self.data:
            return None
        # Choosing what was suggested changes nothing.
        alike = [prepared.asked, prepared.settings]
        if self.compared and self.compared.asked.fields == prepared.settings.fields:
            alike.append(self.compared.settings.replace(a=prepared.asked.a, b=prepared.asked.b))
        # A household key that has been cleared is to be suggested again.
        files = (self.chosen.a, prepared.asked.a), (self.chosen.b, prepared.asked.b)
        cleared = any(now.household is None and then.household is not None for now, then in files)
        return prepared if unchanged(DEPENDS_ON[Stage.PREPARE], self.chosen, *alike) and not cleared else None

    @cached_property
    def before_comparing(self) -> Settings:
        """The chosen settings with the suggested columns."""
        if not self.current_prepared:
            return self.chosen
        chosen, suggested = self.chosen, self.current_prepared.settings
        a, b = (_filled(of_side(chosen, side), of_side(suggested, side)) for side in SIDES)
        return chosen.replace(a=a, b=b, fields=suggested.fields, left_out=suggested.left_out)

    @cached_property
    def current_encoded(self) -> Encoded | None:
        encoded = self.encoded
        same_data = encoded and self.current_prepared and encoded.data == self.data
        return encoded if encoded and same_data and unchanged(ENCODING, self.before_comparing, encoded.asked) else None

    @cached_property
    def current_compared(self) -> Compared | None:
        compared = self.compared
        if not (compared and self.current_prepared and compared.data == self.data):
            return None
        alike = compared.asked, compared.asked.replace(passes=compared.settings.passes)
        return compared if unchanged(DEPENDS_ON[Stage.COMPARE], self.before_comparing, *alike) else None

    @cached_property
    def settings(self) -> Settings:
        """The chosen settings, completed as far as the current results allow."""
        if not self.current_compared:
            return self.before_comparing
        suggested = self.current_compared.settings
        return self.before_comparing.replace(fields=suggested.fields, passes=suggested.passes)

    @cached_property
    def current_fitted(self) -> Fitted | None:
        fitted, w0 = self.fitted, self.chosen.blocks.w0
        if not (fitted and self.current_compared and fitted.data == self.data):
            return None
        deep_enough = w0 is None or w0 >= fitted.fit.floor or w0 == fitted.asked.blocks.w0
        return fitted if deep_enough and unchanged(DEPENDS_ON[Stage.FIT], self.settings, fitted.asked) else None

    @cached_property
    def weigher(self) -> Weigher | None:
        fitted, encoded = self.current_fitted, self.current_encoded
        return Weigher(fitted.fit, encoded.stored) if fitted and encoded else None

    @cached_property
    def current_blocked(self) -> Blocked | None:
        blocked = self.blocked
        if not (blocked and self.current_fitted and blocked.fit_token == self.current_fitted.token):
            return None
        as_asked = unchanged(DEPENDS_ON[Stage.BLOCKS], self.chosen, Settings(blocks=blocked.asked))
        return blocked if as_asked or self.chosen.blocks.w0 == blocked.blocks.w0 else None

    @cached_property
    def current_sampled(self) -> Sampled | None:
        sampled, blocked = self.sampled, self.current_blocked
        if not (sampled and blocked):
            return None
        then = sampled.fit_token, sampled.candidates, sampled.prior_token
        now = blocked.fit_token, blocked.blocks.candidates, self.prior_token
        return sampled if then == now and unchanged(DEPENDS_ON[Stage.SAMPLE], self.settings, sampled.asked) else None

    @property
    def prior_token(self) -> str:
        return self.prior_links.token if self.prior_links else ""

    def current(self, name: str) -> Any:
        """The result in this field, if it is current."""
        side = next((side for side in SIDES if name == f"read_{side}"), None)
        return self.read(side) if side else getattr(self, f"current_{name}")

    def is_current(self, stage: Stage) -> bool:
        return all(map(self.current, RESULTS_OF[stage]))

    def has_run(self, stage: Stage) -> bool:
        return all(getattr(self, name) for name in RESULTS_OF[stage])


def of_side(settings: Settings, side: Side) -> FileSettings:
    return settings.a if side == "a" else settings.b


def _filled(chosen: FileSettings, suggested: FileSettings) -> FileSettings:
    blanks = [name for name in _SUGGESTED_FOR_FILES if getattr(chosen, name) is None]
    orders = suggested.date_orders | chosen.date_orders
    return chosen.replace(
        date_orders=orders, derived=suggested.derived, **{name: getattr(suggested, name) for name in blanks}
    )
