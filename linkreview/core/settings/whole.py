"""All the settings of one linkage."""

from typing import Annotated

from msgspec import Meta

from linkreview.core.settings.design import Design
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
