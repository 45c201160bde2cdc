"""All the settings of one linkage."""

from typing import Annotated

from msgspec import Meta

from linkreview.core.settings.design import Design, Side
from linkreview.core.settings.estimation import BlockSettings, ModelSettings, SamplerSettings
from linkreview.core.settings.fields_and_passes import Field, LeftOut, Pass
from linkreview.core.settings.files import FileSettings
from linkreview.core.settings.review import PrelinkRule, ReviewSettings
from linkreview.core.settings.section import Section


class Settings(Section, frozen=True):
    """`passes = ()` compares every pair. `design = None` means that none has been declared."""

    seed: Annotated[int, Meta(ge=0, le=2**32 - 1)] = 1
    a: FileSettings = FileSettings()
    b: FileSettings = FileSettings()
    fields: tuple[Field, ...] | None = None
    left_out: tuple[LeftOut, ...] = ()
    passes: tuple[Pass, ...] | None = None
    prelink_rules: tuple[PrelinkRule, ...] = ()
    model: ModelSettings = ModelSettings()
    blocks: BlockSettings = BlockSettings()
    sampler: SamplerSettings = SamplerSettings()
    review: ReviewSettings = ReviewSettings()
    design: Design | None = None

    def source_columns(self, field: Field, side: Side) -> set[str]:
        """The columns that a field reads in one file, and those that they are derived from."""
        names = set(field.columns(side))
        for derived in reversed((self.a if side == "a" else self.b).derived or ()):
            names.update(derived.columns if derived.name in names else ())
        return names
