"""The model, the post-hoc blocks and the sampler."""

from typing import Annotated

from msgspec import Meta

from linkreview.core.settings.section import Section

Weight = Annotated[float, Meta(ge=-500, le=500)]


class ModelSettings(Section, frozen=True):
    """With the first five switches off the model is McVeigh & Murray's, which has no households.

    `theta = None` learns the cost of a link.
    `traits_a`, `traits_b`: columns that are not compared but may tell which records have a partner, for `context`.
    """

    frequency: bool = True
    dependence: bool = True
    messiness: bool = True
    relatives: bool = True
    context: bool = True
    households: bool = True
    theta: Weight | None = None
    traits_a: tuple[str, ...] | None = None
    traits_b: tuple[str, ...] | None = None

    @property
    def is_plain(self) -> bool:
        return not (self.frequency or self.dependence or self.messiness or self.relatives or self.context)


class BlockSettings(Section, frozen=True):
    """`w0` wins; else the smallest w0 that keeps to `largest_block` records a side; else one that loses few links."""

    w0: Weight | None = None
    largest_block: Annotated[int, Meta(ge=1)] | None = None


class SamplerSettings(Section, frozen=True):
    """With `sweeps = None` the chains run until their diagnostics say stop."""

    chains: Annotated[int, Meta(ge=2, le=32)] = 2
    burn_in: Annotated[int, Meta(ge=0, le=1_000_000)] | None = None
    sweeps: Annotated[int, Meta(ge=10, le=1_000_000)] | None = None
